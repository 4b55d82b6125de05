package driver

import (
	"debug/elf"
	"errors"
	"fmt"
	"slices"

	"mc/lib/elffile"
	"mc/lib/mem"
	"mc/mc-ld/config"
)

// addJustSymbols puts an object of absolute symbols ahead of the inputs for each file of --just-symbols.
func (d *driver) addJustSymbols() error {
	for i, path := range d.JustSymbols {
		contents, err := mem.Open(path)
		if err != nil {
			return err
		}
		data, err := symbolsOnly(contents.Data)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		d.Inputs = slices.Insert(d.Inputs, i, config.Input{Name: path, Data: data})
	}
	return nil
}

// symbolsOnly returns an object that defines the global symbols of an ELF file at their addresses there.
// They are weak, so that the program may have a _start or a main of its own.
func symbolsOnly(data []byte) ([]byte, error) {
	var f elffile.File
	if err := f.Parse(data); err != nil {
		return nil, err
	}
	table := f.Find(elf.SHT_SYMTAB)
	if table == 0 {
		return nil, errors.New("it has no symbol table")
	}
	symbols, names, err := f.SymbolTable(table)
	if err != nil {
		return nil, err
	}
	kept := []elf.Sym64{{}}
	for _, s := range symbols {
		if kind := elf.ST_TYPE(s.Info); elf.ST_BIND(s.Info) != elf.STB_LOCAL && s.Shndx != uint16(elf.SHN_UNDEF) && kind <= elf.STT_FUNC {
			s.Info, s.Shndx = elf.ST_INFO(elf.STB_WEAK, kind), uint16(elf.SHN_ABS)
			kept = append(kept, s)
		}
	}

	enc := elffile.Encoder{Is64: f.Is64}
	sections := [3]elf.Section64{}
	symbolsAt := enc.HeaderSize() + len(sections)*enc.SectionSize()
	namesAt := symbolsAt + len(kept)*enc.SymbolSize()
	sections[1] = elf.Section64{Type: uint32(elf.SHT_SYMTAB), Off: uint64(symbolsAt), Size: uint64(namesAt - symbolsAt),
		Link: 2, Info: 1, Entsize: uint64(enc.SymbolSize())}
	sections[2] = elf.Section64{Type: uint32(elf.SHT_STRTAB), Off: uint64(namesAt), Size: uint64(len(names))}

	object := slices.Concat(make([]byte, namesAt), names)
	enc.PutHeader(object, elf.Header64{Ident: f.Header.Ident, Type: uint16(elf.ET_REL), Machine: f.Header.Machine,
		Flags: f.Header.Flags, Shoff: uint64(enc.HeaderSize()), Shnum: uint16(len(sections)), Shstrndx: 2})
	for i := range sections {
		enc.PutSection(object[enc.HeaderSize()+i*enc.SectionSize():], &sections[i])
	}
	for i := range kept {
		enc.PutSymbol(object[symbolsAt+i*enc.SymbolSize():], &kept[i])
	}
	return object, nil
}
