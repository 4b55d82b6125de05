// Package object holds a relocatable ELF or MELF file while its sections grow.
package object

import (
	"debug/elf"

	"mc/lib/elffile"
	"mc/lib/melf"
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
type Group struct {
	Signature SymbolID
	written   *elffile.Group
}

// Section is a section with contents.
type Section struct {
	Name  string
	Type  elf.SectionType
	Flags elf.SectionFlag
	Align int64
	Group *Group
	Link  *Section // an earlier section that this one describes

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

// Bytes returns the file. It is to be called once.
func (f *File) Bytes() []byte {
	o := elffile.Object{
		Machine: f.Target.Arch.Machine(), Is64: f.Target.Arch.PtrSize() == 8, Rela: f.HasAddends(), Flags: f.Flags,
		Sections: make([]elffile.Section, 0, len(f.Sections)), Symbols: make([]elffile.Symbol, len(f.Symbols)),
	}
	for _, s := range f.Sections {
		s.addTo(&o)
		if s.Flags&elffile.FlagRetain != 0 {
			o.OSABI = elf.ELFOSABI_LINUX // GNU ld heeds the flag only then
		}
	}
	if f.Target.OS == target.MELF {
		o.OSABI, o.ABIVersion = melf.OSABI, melf.ABIStatic
	}
	for i, s := range f.Symbols {
		o.Symbols[i] = elffile.Symbol{Name: s.Name, Bind: s.Bind, Type: s.Type, Other: uint8(s.Visibility), Value: uint64(s.Value), Size: uint64(s.Size)}
		if s.Common {
			o.Symbols[i].Section = elffile.Common
		} else if s.Section != nil {
			o.Symbols[i].Section = s.Section.index
		}
	}
	return o.Encode()
}

func (s *Section) addTo(o *elffile.Object) {
	out := elffile.Section{
		Name: s.Name, Type: s.Type, Flags: s.Flags, Align: uint64(max(s.Align, 1)), Data: s.Data, Zeros: uint64(s.Zeros),
		Relocs: make([]elf.Rela64, len(s.Relocs)),
	}
	for i, r := range s.Relocs {
		out.Relocs[i] = elf.Rela64{Off: uint64(r.Offset), Info: elf.R_INFO(uint32(r.Symbol+1), r.Type), Addend: r.Addend}
	}
	if s.Link != nil {
		out.Link = s.Link.index
	}
	if g := s.Group; g != nil {
		if g.written == nil {
			g.written = &elffile.Group{Flags: elffile.GroupCOMDAT, Signature: uint32(g.Signature + 1)}
			o.AddSection(elffile.Section{Name: ".group", Type: elf.SHT_GROUP, Group: g.written})
		}
		out.Flags, g.written.Members = out.Flags|elf.SHF_GROUP, append(g.written.Members, uint32(len(o.Sections)+1))
	}
	s.index = o.AddSection(out)
}
