// Package isa says what the compiler needs to know about an instruction set. Each target's package has one Set.
package isa

import (
	"mc/mc-as/mach"
	"mc/mc-as/opt"
)

// Set describes an instruction set, and how its code is kept in an object.
type Set struct {
	// Target has no state: all goroutines share it.
	Target  mach.Target
	Machine opt.Machine

	FuncAlign int64
	InstAlign int64
	Fill      byte   // between functions
	Flags     uint32 // e_flags

	// The relocations of data: 32-bit and 64-bit addresses, and a 32-bit distance.
	Abs32, Abs64, Rel32 uint32
	// RawReloc returns the relocation that raw code names for a number of the given size, and whether it is a branch.
	RawReloc func(name string, number int64, size int) (kind uint32, isBranch bool, err error)
	// PutAddend writes an addend into the field at the start of code, or reports that it does not fit.
	// Only the targets whose objects use REL have it. It gets the relocations of data too.
	PutAddend func(kind uint32, code []byte, addend int64) bool

	// Entry is the state of the frame on entering a function, and ReturnColumn is the DWARF number of the return
	// address. A target with no Entry has arm's exception tables in place of .eh_frame.
	Entry        []mach.CFIAt
	ReturnColumn uint8

	CodeMark   string // the mapping symbol that starts code, if the target has those
	Attributes []byte // the contents of .ARM.attributes

	// Disassemble returns the instruction at the start of code, which is at the given address, and its size.
	// The size is 0 if it is not an instruction.
	Disassemble func(code []byte, address uint64) (text string, size int)
}

// RelocNamed returns the relocation type below limit that has the given name, such as "R_X86_64_PLT32".
func RelocNamed[R interface {
	~int
	String() string
}](name string, limit R) (uint32, bool) {
	for r := R(1); r < limit; r++ {
		if r.String() == name {
			return uint32(r), true
		}
	}
	return 0, false
}
