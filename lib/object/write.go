package object

import (
	"debug/elf"
	"encoding/binary"
	"slices"

	"mc/lib/elffile"
	"mc/lib/melf"
	"mc/lib/target"
)

const comdatGroup = 1 // GRP_COMDAT

// entry is a section header and its contents.
type entry struct {
	elf.Section64
	data []byte
}

type writer struct {
	*File
	elffile.Encoder
	entries []entry
	names   []byte
	groups  map[*Group]uint32 // the index of each group's section
	order   []uint32          // the index of each symbol in the table
}

// Bytes returns the file.
func (f *File) Bytes() []byte {
	w := writer{
		File: f, Encoder: elffile.Encoder{Is64: f.Target.Arch.PtrSize() == 8},
		entries: make([]entry, 1, 2*len(f.Sections)+5), names: []byte{0}, groups: map[*Group]uint32{},
	}
	firstGlobal := w.orderSymbols()
	for _, s := range f.Sections {
		w.addSection(s)
	}
	for _, s := range f.Sections {
		if s.Link != nil {
			w.entries[s.index].Link = s.Link.index
		}
		if len(s.Relocs) > 0 {
			w.addRelocs(s)
		}
	}
	w.addSymbols(firstGlobal)
	last := w.add(".shstrtab", elf.SHT_STRTAB, nil, elf.Section64{Addralign: 1}, nil)
	w.entries[last].data = w.names
	return w.join()
}

func (w *writer) orderSymbols() (firstGlobal uint32) {
	w.order = make([]uint32, len(w.Symbols))
	next := uint32(1)
	for _, local := range [...]bool{true, false} {
		firstGlobal = next
		for i := range w.Symbols {
			if (w.Symbols[i].Bind == elf.STB_LOCAL) == local {
				w.order[i], next = next, next+1
			}
		}
	}
	return firstGlobal
}

// add appends a section header, and returns its index.
func (w *writer) add(name string, kind elf.SectionType, group *Group, header elf.Section64, data []byte) uint32 {
	index := uint32(len(w.entries))
	header.Name, header.Type, w.names = uint32(len(w.names)), uint32(kind), append(append(w.names, name...), 0)
	if group != nil {
		members := &w.entries[w.groups[group]].data
		header.Flags, *members = header.Flags|uint64(elf.SHF_GROUP), binary.LittleEndian.AppendUint32(*members, index)
	}
	w.entries = append(w.entries, entry{header, data})
	return index
}

func (w *writer) addSection(s *Section) {
	if s.Group != nil && w.groups[s.Group] == 0 {
		header := elf.Section64{Info: w.order[s.Group.Signature], Addralign: 4, Entsize: 4}
		w.groups[s.Group] = w.add(".group", elf.SHT_GROUP, nil, header, binary.LittleEndian.AppendUint32(nil, comdatGroup))
	}
	header := elf.Section64{Flags: uint64(s.Flags), Size: uint64(s.Zeros), Addralign: uint64(max(s.Align, 1))}
	if s.Type >= elf.SHT_INIT_ARRAY && s.Type <= elf.SHT_PREINIT_ARRAY {
		header.Entsize = uint64(w.WordSize())
	}
	s.index = w.add(s.Name, s.Type, s.Group, header, s.Data)
}

func (w *writer) addRelocs(s *Section) {
	prefix, kind, size := ".rel", elf.SHT_REL, w.RelocSize(w.HasAddends())
	if w.HasAddends() {
		prefix, kind = ".rela", elf.SHT_RELA
	}
	data := make([]byte, size*len(s.Relocs))
	for i, r := range s.Relocs {
		record := elf.Rela64{Off: uint64(r.Offset), Info: elf.R_INFO(w.order[r.Symbol], r.Type), Addend: r.Addend}
		w.PutReloc(data[i*size:], &record, kind == elf.SHT_RELA)
	}
	header := elf.Section64{Flags: uint64(elf.SHF_INFO_LINK), Info: s.index, Addralign: uint64(w.WordSize()), Entsize: uint64(size)}
	header.Flags |= uint64(s.Flags & elf.SHF_MASKPROC) // those of an excluded section are excluded too
	w.add(prefix+s.Name, kind, s.Group, header, data)
}

func (w *writer) addSymbols(firstGlobal uint32) {
	table, size := uint32(len(w.entries)), w.SymbolSize()
	for i := range w.entries {
		switch header := &w.entries[i]; elf.SectionType(header.Type) {
		case elf.SHT_GROUP, elf.SHT_REL, elf.SHT_RELA:
			header.Link = table
		}
	}
	symbols, names := make([]byte, size*(len(w.Symbols)+1)), make([]byte, 1, 16*len(w.Symbols)+1)
	var indexes []byte // of sections, where those outgrow 16 bits
	if table > uint32(elf.SHN_LORESERVE) {
		indexes = make([]byte, 4*(len(w.Symbols)+1))
	}
	for i := range w.Symbols {
		s := &w.Symbols[i]
		record := elf.Sym64{Info: elf.ST_INFO(s.Bind, s.Type), Other: uint8(s.Visibility), Value: uint64(s.Value), Size: uint64(s.Size)}
		if s.Name != "" {
			record.Name, names = uint32(len(names)), append(append(names, s.Name...), 0)
		}
		switch {
		case s.Common:
			record.Shndx = uint16(elf.SHN_COMMON)
		case s.Section == nil:
		case s.Section.index < uint32(elf.SHN_LORESERVE):
			record.Shndx = uint16(s.Section.index)
		default:
			record.Shndx = uint16(elf.SHN_XINDEX)
			binary.LittleEndian.PutUint32(indexes[4*w.order[i]:], s.Section.index)
		}
		w.PutSymbol(symbols[size*int(w.order[i]):], &record)
	}
	header := elf.Section64{Link: table + 1, Info: firstGlobal, Addralign: uint64(w.WordSize()), Entsize: uint64(size)}
	w.add(".symtab", elf.SHT_SYMTAB, nil, header, symbols)
	w.add(".strtab", elf.SHT_STRTAB, nil, elf.Section64{Addralign: 1}, names)
	if indexes != nil {
		w.add(".symtab_shndx", elf.SHT_SYMTAB_SHNDX, nil, elf.Section64{Link: table, Addralign: 4, Entsize: 4}, indexes)
	}
}

// maxFileAlign bounds the padding in the file. Only a linker has to honour a larger alignment, and it does so in memory.
const maxFileAlign = 64

func (w *writer) join() []byte {
	end := uint64(w.HeaderSize())
	place := func(align uint64, size int) uint64 {
		start := (end + align - 1) &^ (align - 1)
		end = start + uint64(size)
		return start
	}
	for i := 1; i < len(w.entries); i++ {
		e := &w.entries[i]
		e.Off, e.Size = place(min(e.Addralign, maxFileAlign), len(e.data)), e.Size+uint64(len(e.data))
	}
	count := len(w.entries)
	header := elf.Header64{
		Type: uint16(elf.ET_REL), Machine: uint16(w.Target.Arch.Machine()), Flags: w.Flags,
		Shoff: place(uint64(w.WordSize()), count*w.SectionSize()), Shnum: uint16(count), Shstrndx: uint16(count - 1),
	}
	if count >= int(elf.SHN_LORESERVE) {
		header.Shnum, header.Shstrndx, w.entries[0].Size, w.entries[0].Link = 0, uint16(elf.SHN_XINDEX), uint64(count), uint32(count-1)
	}
	switch {
	case w.Target.OS == target.MELF:
		header.Ident[elf.EI_OSABI], header.Ident[elf.EI_ABIVERSION] = byte(melf.OSABI), melf.ABIStatic
	case slices.ContainsFunc(w.Sections, func(s *Section) bool { return s.Flags&Retain != 0 }):
		header.Ident[elf.EI_OSABI] = byte(elf.ELFOSABI_LINUX) // GNU ld heeds the flag only then
	}
	out := make([]byte, end)
	w.PutHeader(out, header)
	for i := range w.entries {
		copy(out[w.entries[i].Off:], w.entries[i].data)
		w.PutSection(out[int(header.Shoff)+i*w.SectionSize():], &w.entries[i].Section64)
	}
	return out
}
