// Package arch holds what the linker knows about each architecture, mostly as tables.
// The code that scans and applies relocations asks an Arch for a fact, never which architecture it is.
package arch

import (
	"debug/elf"

	"mc/lib/target"
)

// Arch describes one architecture. For returns it.
type Arch struct {
	ID          target.Arch
	Is64        bool
	Rela        bool   // dynamic relocations carry their addends
	Base        uint64 // where a position-dependent executable starts
	MaxPageSize uint64
	Interpreter string
	Formats     []string // GNU's names for the format, the usual one first, as in OUTPUT_FORMAT
	Nop         []byte   // fills the gaps in code
	// SeparateCode is the default of -z separate-code.
	SeparateCode bool

	// Relocs is indexed by relocation type. An entry whose Of is Unknown is not supported.
	Relocs    []Reloc
	RelocName func(typ uint32) string
	// Dynamic holds the types of dynamic relocations.
	Dynamic struct {
		Absolute, Relative, IRelative, Copy, GlobDat, JumpSlot, DTPMod, DTPOff, TPOff, TLSDesc uint32
		Distance                                                                               uint32 // from the place to a symbol; 0 where the loader has none that can reach every library
	}
	// DescAddendWord is the word of a TLS descriptor that holds the addend of its REL relocation.
	DescAddendWord int

	// GOTBaseInPLT says that _GLOBAL_OFFSET_TABLE_ is the start of .got.plt rather than of .got.
	GOTBaseInPLT bool
	PLT          PLT
	// ThreadPointer returns the address in the TLS segment's terms that the thread pointer has.
	ThreadPointer func(tls *elf.Prog64) uint64
	// Thunk chooses the thunk for a branch that cannot reach. It is nil where no relocation has a Branch.
	Thunk func(Route) *Thunk
	// Interworks says that code has two states, so that even a short branch may need a thunk.
	Interworks bool
}

// PLT writes the procedure linkage table. .got.plt starts with three reserved words, then has one slot for each entry.
type PLT struct {
	HeaderSize, EntrySize int
	WriteHeader           func(b []byte, plt, gotPLT uint64)
	// WriteEntry writes an entry, and returns what its slot holds until the loader binds it.
	WriteEntry func(b []byte, e PLTEntry) (lazy uint64)
	// The mapping symbols of the header, and the one that covers all entries, where the architecture has them.
	HeaderMarks []Mark
	EntryMark   string
	// NeedsGOTBase says that an entry relies on its caller to hold the GOT's address in a register.
	// It then serves only calls that ask for it, and cannot be a function's address.
	NeedsGOTBase bool
	Thumb        bool // the entries are Thumb code, so their addresses are odd
}

// PLTEntry is one entry of .plt, or of .iplt, which has no header and is never bound lazily.
type PLTEntry struct {
	Addr, Slot  uint64
	Index       int    // of its relocation in .rela.plt
	RelocOffset int    // of the same, in bytes
	Table       uint64 // the address of .plt
	GOTBase     uint64
}

// Operand is the first term of a relocation's value, which is Of + addend - From.
type Operand uint8

// The operands.
const (
	Unknown     Operand = iota
	Nothing             // the relocation only marks a place or keeps a section alive
	Symbol              // the symbol's address
	Call                // the same, or its PLT entry if it has one
	GOTSlot             // the address of the GOT slot that holds the symbol's address
	GOTBase             // the address of _GLOBAL_OFFSET_TABLE_
	SymbolSize          // the symbol's st_size
	TPOffset            // local exec: the symbol's address less the thread pointer
	DTPOffset           // the symbol's offset in its module's TLS block
	BlockOffset         // the start of the executable's TLS block less the thread pointer; the symbol plays no part
	TPSlot              // initial exec: the address of the GOT slot that holds the TPOffset
	GDSlots             // general dynamic: the address of the GOT slots that hold the module and the DTPOffset
	LDSlots             // local dynamic: the address of the GOT slots that hold this module and 0
	DescSlots           // the address of the symbol's TLS descriptor
	DescMarker          // another instruction of a descriptor sequence: Nothing, unless the sequence is rewritten
)

// Origin is what a relocation's value is counted from.
type Origin uint8

// The origins.
const (
	Zero         Origin = iota
	Place               // the address being patched
	AlignedPlace        // the same, rounded down to 4
	Page                // both terms are rounded down to 4 KiB: Page(Of + addend) - Page(place)
	FromGOT             // _GLOBAL_OFFSET_TABLE_
	FromGOTPage         // the same, rounded down to 4 KiB
	StaticBase          // the start of the writable data
)

// Reloc describes a type of relocation.
type Reloc struct {
	Of   Operand
	From Origin
	Size uint8 // the bytes at the place that Put and Addend touch
	// Type is set in what a Rewrite makes of a GOTSlot: it is the type that --emit-relocs then writes.
	Type uint32
	// Negate stores the negative of the value.
	Negate bool
	// LowBits says that only the value's offset in a 4 KiB page is stored, which is the same wherever the output is loaded.
	LowBits bool
	// Align is the mask of the value's bits that must be zero.
	Align uint8
	// The value, taken as signed, must lie in [Min, Max]. It is not checked when both are zero.
	// On a 32-bit architecture it is first wrapped to 32 bits and sign-extended.
	Min, Max int64
	// Fits, which only comes with Put, replaces that check for a field whose values are not a range.
	Fits func(value int64) bool
	// Field, or else Put, stores the value at the start of b. If both are nil, it is a little-endian number of Size bytes.
	Field *Field
	Put   func(b []byte, value uint64)
	// Addend reads a REL addend at the start of b. If it is nil, that is a signed little-endian number of Size bytes.
	Addend func(b []byte) int64
	// PutAddend stores a REL addend, where that differs from storing a value.
	PutAddend func(b []byte, addend uint64)
	// Rewrite is set if the code around the place can be changed to do less work, or decides what the relocation means.
	// It returns false, having changed nothing, if the relocation is to be applied as it stands.
	Rewrite func(site *Site, goal Goal) bool
	// Branch is set for a jump or call that may need a thunk or a change of mode. It then stores the value, not Put.
	Branch *Branch
}

// IsNumber reports whether the place holds the value as it is, and is no part of an instruction.
func (r *Reloc) IsNumber() bool {
	return r.Field == nil && r.Put == nil && r.Branch == nil && !r.Negate
}

// Goal is the best that the linker's knowledge of a symbol allows a Rewrite to make of a reference.
type Goal uint8

// The goals.
const (
	AsIs        Goal = iota // nothing can be saved
	Direct                  // for a GOTSlot: the symbol lies at a fixed distance from the code
	DirectFixed             // the same, and the output is position-dependent, so its address is a constant too
	InitialExec             // for GDSlots, DescSlots and DescMarker: the symbol is in a library loaded at start-up
	LocalExec               // for those, TPSlot and LDSlots: the symbol is in this executable
)

// Site is one relocation in its code.
//
// A Rewrite is asked twice, and must answer the same: with no Out when the linker sizes the GOT, and with Out when it
// writes the section. If it returns true it has set Reloc, and may have changed Offset and Addend, to the relocation
// that the new code needs; one whose Of is Nothing if it needs none. Or it has set Fault.
type Site struct {
	In     []byte // the section, or a part, as it is in the input; Offset + Reloc.Size is within it, and nothing else is checked
	Out    []byte // the section's copy in the output, or nil
	Offset uint64
	Addend int64 // for REL input, already read from the place
	Reloc  *Reloc
	ToNext uint64 // the distance to the place of the next relocation, or 0 if there is none
	// Stacked says that the relocation before this one patches the same place.
	Stacked bool
	// TookNext is set by a Rewrite that has removed the instruction that the next relocation patches.
	TookNext bool
	// Fault is set by a Rewrite that must change code that it does not know.
	Fault string
}

// Options are the facts about a link that change an architecture's tables.
type Options struct {
	PIC        bool
	Landing    bool // every input is marked for BTI or IBT, or the user forces it: PLT entries need landing pads
	PACPLT     bool
	Target1Rel bool
	Target2    string
	Core       Core
}
