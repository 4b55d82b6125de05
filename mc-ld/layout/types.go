// Package layout decides where every section goes. It is the one engine behind linker scripts and the default layout,
// which is a built-in script. The linker drives it in four steps:
//
//	New      reads the scripts
//	Match    gives each input section its rule, from the linker's parallel loops, before garbage collection
//	Place    gathers the live sections into output sections, orphans included
//	Assign   gives out addresses, segments and file offsets; it runs again whenever a size changes, as thunks cause
package layout

import (
	"debug/elf"
)

// SectionID is an index into the linker's slice of Sections. 0 is no section.
type SectionID uint32

// Rule is the part of a script that takes an input section. 0 is none: the section is an orphan.
type Rule uint32

// Section is what layout knows of an input section, or of one that the linker makes. There may be millions.
type Section struct {
	Size  uint64 // may change between Place and Assign, and between one Assign and the next
	Addr  uint64 // set by Assign: its Output's Addr, which is 0 under -r and mostly where not allocated, plus its offset there
	Out   uint32 // set by Place: the ID of its Output, or of a neighbour if that is dropped as empty; 0 if it is dead or discarded
	Rule  Rule
	Type  elf.SectionType
	Flags elf.SectionFlag // with SHF_GROUP only under -r, where such a section gets an Output to itself
	Align uint8           // log2; like Size, it may change after Place
	Live  bool
}

// Output is an output section.
type Output struct {
	ID    uint32 // its index in Layout.ByID; never 0
	Name  string
	Type  elf.SectionType
	Flags elf.SectionFlag
	Align uint64
	Addr  uint64
	Load  uint64 // the load address
	Size  uint64
	// Offset is set for allocated sections. The linker places the others, which it may compress first, from Layout.FileEnd.
	Offset  uint64
	Members []SectionID // by rising address
	Data    []Data      // by rising offset
}

// Data is bytes that a script puts into an output section: BYTE and its kin, or a fill over a gap.
// The linker fills other gaps with no-ops in code and zeros elsewhere.
type Data struct {
	Offset, Size uint64
	Pattern      []byte // repeated to fill Size
}

// Value is the value of a symbol.
type Value struct {
	Addr uint64 // not relative to the section
	Out  uint32 // the ID of the Output that it belongs to, or 0 if it is absolute
}

// Symbol is a symbol that the scripts assign to.
type Symbol struct {
	Name    string
	Provide bool // every assignment to it is a PROVIDE
	Hidden  bool
	// Absolute says that the value will not move with the output. It is judged from the script alone,
	// since position-independent output must know before there are addresses.
	Absolute bool
	Alias    string   // the other symbol, if the value is exactly that
	Uses     []string // the symbols that its assignments read, other than through DEFINED
	// Enabled is set by the linker, before Place, if the scripts define the symbol in this link.
	// Assignments to other symbols are skipped.
	Enabled bool
	Value   Value // set by Assign
}

// Host answers layout's questions about the link. Its methods may be called from several goroutines.
type Host interface {
	SectionName(id SectionID) string
	// SectionFile returns the file of a section, with the member's name if the file is an archive.
	SectionFile(id SectionID) (path, member string)
	// LinkedTo returns the section that one with SHF_LINK_ORDER follows, or 0.
	LinkedTo(id SectionID) SectionID
	// Lookup returns the value of a symbol that an input or the linker defines, given the addresses in Sections now.
	// That includes an input's definition that a script's assignment overrides.
	Lookup(name string) (Value, bool)
	Warn(err error)
}
