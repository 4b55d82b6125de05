// Package object writes relocatable ELF and MELF files for the four architectures.
//
// The caller lists sections and symbols in the order that it likes. The writer puts local symbols before the others
// and each group before its first member, and adds the relocation sections and the three tables.
package object

import (
	"debug/elf"

	"mc/lib/target"
)

// File is an object being put together.
type File struct {
	Target   target.Target
	Flags    uint32 // e_flags
	Sections []*Section
	Symbols  []Symbol
}

// SymbolID indexes a file's Symbols.
type SymbolID int32

// Symbol is an entry of the symbol table.
type Symbol struct {
	Name        string
	Section     *Section // nil if it is undefined or common
	Value, Size int64    // a common symbol's Value is its alignment
	Bind        elf.SymBind
	Type        elf.SymType
	Visibility  elf.SymVis
	Common      bool
}

// Group is a set of sections of which a link keeps only the first copy. It is known by its symbol's name.
type Group struct{ Signature SymbolID }

// Section is a section with contents.
type Section struct {
	Name  string
	Type  elf.SectionType
	Flags elf.SectionFlag
	Align int64
	Group *Group
	Link  *Section // the section that this one describes

	Data   []byte
	Zeros  int64   // the size of a section of type SHT_NOBITS
	Relocs []Reloc // by rising offset

	index uint32
}

// Size returns how many bytes the section has in memory.
func (s *Section) Size() int64 { return int64(len(s.Data)) + s.Zeros }

// Reloc is a relocation. Unless the file has addends, the caller has put Addend into the section's Data.
type Reloc struct {
	Offset int64
	Type   uint32
	Symbol SymbolID
	Addend int64
}

// HasAddends reports whether the file's relocations are RELA, and not REL.
func (f *File) HasAddends() bool { return f.Target.OS == target.MELF || f.Target.Arch.PtrSize() == 8 }

// AddSymbol adds a symbol.
func (f *File) AddSymbol(s Symbol) SymbolID {
	f.Symbols = append(f.Symbols, s)
	return SymbolID(len(f.Symbols) - 1)
}

// Retain is SHF_GNU_RETAIN, which keeps a section from being collected as garbage.
const Retain elf.SectionFlag = 0x200000
