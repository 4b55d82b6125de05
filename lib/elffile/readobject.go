package elffile

import (
	"debug/elf"
	"errors"
	"fmt"

	"mc/lib/mem"
)

// objectReader undoes what objectWriter does.
type objectReader struct {
	File
	Object
	symtab uint32
	number []uint32 // of each section, by its index in the file; 0 for a table
}

// ReadObject returns the contents of a little-endian relocatable object. Names and data stay in the given bytes.
func ReadObject(data []byte) (*Object, error) {
	var r objectReader
	if err := r.Parse(data); err != nil {
		return nil, err
	}
	h := &r.Header
	if elf.Type(h.Type) != elf.ET_REL || r.Big || len(r.File.Sections) == 0 {
		return nil, errors.New("not a little-endian relocatable object")
	}
	r.Object = Object{
		Machine: elf.Machine(h.Machine), Is64: r.File.Is64, OSABI: elf.OSABI(h.Ident[elf.EI_OSABI]), ABIVersion: h.Ident[elf.EI_ABIVERSION], Flags: h.Flags,
	}
	r.symtab, r.number = r.Find(elf.SHT_SYMTAB), make([]uint32, len(r.File.Sections))
	for _, step := range []func(uint32, *elf.Section64, []byte) error{r.readSection, r.readSymbols, r.readReferences} {
		for i := uint32(1); int(i) < len(r.number); i++ {
			contents, err := r.Contents(i)
			if err != nil {
				return nil, err
			}
			if err := step(i, &r.File.Sections[i], contents); err != nil {
				return nil, fmt.Errorf("section %d %w", i, err)
			}
		}
	}
	return &r.Object, nil
}

func (r *objectReader) readSection(index uint32, h *elf.Section64, contents []byte) error {
	s := Section{Name: r.Name(h), Type: elf.SectionType(h.Type), Flags: elf.SectionFlag(h.Flags), Align: h.Addralign, EntrySize: h.Entsize, Data: contents}
	switch s.Type {
	case elf.SHT_SYMTAB, elf.SHT_SYMTAB_SHNDX, elf.SHT_REL, elf.SHT_RELA:
		return nil
	case elf.SHT_STRTAB:
		if s.Name == ".strtab" || s.Name == ".shstrtab" {
			return nil
		}
	case elf.SHT_NOBITS:
		s.Zeros = h.Size
	}
	r.number[index] = r.AddSection(s)
	return nil
}

var errReference = errors.New("refers to a section or symbol that does not exist")

func (r *objectReader) numberOf(index uint32) uint32 {
	if int(index) >= len(r.number) {
		return 0
	}
	return r.number[index]
}

func (r *objectReader) readSymbols(index uint32, _ *elf.Section64, _ []byte) error {
	if index != r.symtab {
		return nil
	}
	symbols, names, err := r.SymbolTable(index)
	large, _ := r.Contents(r.Find(elf.SHT_SYMTAB_SHNDX)) // checked with the others, unless it is absent
	for i := 1; i < len(symbols); i++ {
		s := &symbols[i]
		section := r.numberOf(uint32(s.Shndx))
		if indexes := mem.View[uint32](large); elf.SectionIndex(s.Shndx) == elf.SHN_XINDEX && i < len(indexes) {
			section = r.numberOf(indexes[i])
		} else if elf.SectionIndex(s.Shndx) >= elf.SHN_LORESERVE {
			section = reserved | uint32(s.Shndx)
		}
		if section == 0 && s.Shndx != 0 || section == reserved|uint32(elf.SHN_XINDEX) {
			return errReference
		}
		r.AddSymbol(Symbol{mem.CString(names, s.Name), elf.ST_BIND(s.Info), elf.ST_TYPE(s.Info), s.Other, section, s.Value, s.Size})
	}
	return err
}

func (r *objectReader) readReferences(index uint32, h *elf.Section64, contents []byte) error {
	kind := elf.SectionType(h.Type)
	if kind == elf.SHT_REL || kind == elf.SHT_RELA {
		return r.readRelocs(r.numberOf(h.Info), kind == elf.SHT_RELA, contents)
	}
	if r.number[index] == 0 {
		return nil
	}
	s := &r.Object.Sections[r.number[index]-1]
	s.Link = r.numberOf(h.Link)
	if h.Link != 0 && h.Link == r.symtab {
		s.Link = SymbolTable
	}
	if kind != elf.SHT_GROUP {
		return nil
	}
	words := mem.View[uint32](contents)
	if len(words) == 0 || int(h.Info) > len(r.Object.Symbols) {
		return errReference
	}
	s.Data, s.Group = nil, &Group{Flags: words[0], Signature: h.Info}
	for _, member := range words[1:] {
		if number := r.numberOf(member); number != 0 {
			s.Group.Members = append(s.Group.Members, number)
		}
	}
	return nil
}

func (r *objectReader) readRelocs(section uint32, rela bool, contents []byte) error {
	relocs := r.Rels
	r.Rela = rela
	if rela {
		relocs = r.Relas
	}
	if section == 0 {
		return errReference
	}
	s := &r.Object.Sections[section-1]
	s.Relocs = relocs(contents)
	for i := range s.Relocs {
		if int(elf.R_SYM64(s.Relocs[i].Info)) > len(r.Object.Symbols) {
			return errReference
		}
	}
	return nil
}
