package elffile

import (
	"debug/elf"
	"encoding/binary"
	"slices"

	"mc/lib/mem"
)

// Records returns raw as records of type T in the file's byte order. Bytes after the last whole record are left out.
func Records[T any](f *File, raw []byte) []T {
	records := mem.View[T](raw)
	if f.Big {
		records = slices.Clone(records)
		_, _ = binary.Decode(raw, binary.BigEndian, records) // raw is long enough by construction
	}
	return records
}

// widen returns the 64-bit form of the records in raw.
func widen[Narrow, Wide any](f *File, raw []byte, convert func(*Narrow) Wide) []Wide {
	if f.Is64 {
		return Records[Wide](f, raw)
	}
	return convertAll(Records[Narrow](f, raw), convert)
}

func convertAll[From, To any](from []From, convert func(*From) To) []To {
	to := mem.Carve[To](len(from))
	for i := range from {
		to[i] = convert(&from[i])
	}
	return to
}

func (f *File) sectionHeaders(raw []byte) []elf.Section64 {
	return widen(f, raw, func(s *elf.Section32) elf.Section64 {
		return elf.Section64{
			Name: s.Name, Type: s.Type, Flags: uint64(s.Flags), Addr: uint64(s.Addr), Off: uint64(s.Off),
			Size: uint64(s.Size), Link: s.Link, Info: s.Info, Addralign: uint64(s.Addralign), Entsize: uint64(s.Entsize),
		}
	})
}

// Symbols returns the symbols in the contents of a symbol table.
func (f *File) Symbols(raw []byte) []elf.Sym64 {
	return widen(f, raw, func(s *elf.Sym32) elf.Sym64 {
		return elf.Sym64{Name: s.Name, Info: s.Info, Other: s.Other, Shndx: s.Shndx, Value: uint64(s.Value), Size: uint64(s.Size)}
	})
}

// SymbolTable returns the symbols of the section with the given index, and the table of their names.
func (f *File) SymbolTable(index uint32) (symbols []elf.Sym64, names []byte, err error) {
	raw, err := f.Contents(index)
	if err != nil {
		return nil, nil, err
	}
	names, err = f.Contents(f.Sections[index].Link)
	return f.Symbols(raw), names, err
}

func widenInfo(info uint32) uint64 { return elf.R_INFO(elf.R_SYM32(info), elf.R_TYPE32(info)) }

// Relas returns the relocations in the contents of a RELA section. Info has the 64-bit layout in either class.
func (f *File) Relas(raw []byte) []elf.Rela64 {
	return widen(f, raw, func(r *elf.Rela32) elf.Rela64 {
		return elf.Rela64{Off: uint64(r.Off), Info: widenInfo(r.Info), Addend: int64(r.Addend)}
	})
}

// Rels returns a copy of the relocations in the contents of a REL section, with addends of zero.
func (f *File) Rels(raw []byte) []elf.Rela64 {
	if f.Is64 {
		return convertAll(Records[elf.Rel64](f, raw), func(r *elf.Rel64) elf.Rela64 { return elf.Rela64{Off: r.Off, Info: r.Info} })
	}
	return convertAll(Records[elf.Rel32](f, raw), func(r *elf.Rel32) elf.Rela64 {
		return elf.Rela64{Off: uint64(r.Off), Info: widenInfo(r.Info)}
	})
}

// Dynamic returns the entries in the contents of a dynamic section.
func (f *File) Dynamic(raw []byte) []elf.Dyn64 {
	return widen(f, raw, func(d *elf.Dyn32) elf.Dyn64 { return elf.Dyn64{Tag: int64(d.Tag), Val: uint64(d.Val)} })
}
