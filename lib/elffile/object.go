package elffile

// This file holds a relocatable object as values, and writes it. readobject.go is the way back.

import (
	"debug/elf"
	"encoding/binary"

	"mc/lib/mem"
)

// Object is a little-endian relocatable object without its tables, which Encode makes.
// Sections and symbols are numbered from 1 in the order of their slices, and 0 means none.
type Object struct {
	Machine    elf.Machine
	Is64       bool
	Rela       bool // relocations carry their addends; otherwise those lie in the sections' data already
	OSABI      elf.OSABI
	ABIVersion uint8
	Flags      uint32
	Sections   []Section
	Symbols    []Symbol // in any order
}

// Section is a section with its relocations.
type Section struct {
	Name             string
	Type             elf.SectionType
	Flags            elf.SectionFlag
	Align, EntrySize uint64
	Data             []byte
	Zeros            uint64 // the size, if the type is SHT_NOBITS
	Link             uint32 // another section, or SymbolTable
	Relocs           []elf.Rela64
	Group            *Group // stands for the data, if the type is SHT_GROUP
}

// Group is the contents of a section group. The relocations of its members join it by themselves.
type Group struct {
	Flags     uint32
	Signature uint32 // a symbol
	Members   []uint32
}

// Symbol is a symbol.
type Symbol struct {
	Name        string
	Bind        elf.SymBind
	Type        elf.SymType
	Other       uint8
	Section     uint32 // 0 if it is undefined; or Absolute or Common
	Value, Size uint64
}

// Numbers that stand where a section's may. ELF's own reserved ones are moved up, out of the way of real sections.
const (
	reserved    = 0xffff0000
	Absolute    = reserved | uint32(elf.SHN_ABS)
	Common      = reserved | uint32(elf.SHN_COMMON)
	SymbolTable = reserved
)

// AddSection appends a section, and returns its number.
func (o *Object) AddSection(s Section) uint32 {
	o.Sections = append(o.Sections, s)
	return uint32(len(o.Sections))
}

// AddSymbol appends a symbol, and returns its number.
func (o *Object) AddSymbol(s Symbol) uint32 {
	o.Symbols = append(o.Symbols, s)
	return uint32(len(o.Symbols))
}

// objectWriter lays a file out: the sections in their order, then their relocations, then the tables.
type objectWriter struct {
	*Object
	Encoder
	relocsAt, symbolAt []uint32 // the index in the file, by number
	symtab             uint32
	headers            []elf.Section64
	contents           [][]byte // beside headers
	sectionNames       []byte
}

// Encode returns the object's file.
func (o *Object) Encode() []byte {
	count := uint32(len(o.Sections) + 1)
	w := objectWriter{Object: o, Encoder: Encoder{o.Is64}, relocsAt: make([]uint32, count), symtab: count, sectionNames: []byte{0}}
	for i := range o.Sections {
		if len(o.Sections[i].Relocs) > 0 {
			w.relocsAt[i+1] = w.symtab
			w.symtab++
		}
	}
	w.headers, w.contents = make([]elf.Section64, 1, w.symtab+4), make([][]byte, 1, w.symtab+4)
	firstGlobal := w.orderSymbols()
	for i := range o.Sections {
		w.addSection(&o.Sections[i])
	}
	for i := range o.Sections {
		if s := &o.Sections[i]; len(s.Relocs) > 0 {
			w.addRelocs(s, uint32(i+1))
		}
	}
	w.addSymbols(firstGlobal)
	name := addName(&w.sectionNames, ".shstrtab")
	w.add(elf.Section64{Name: name, Type: uint32(elf.SHT_STRTAB), Addralign: 1}, w.sectionNames)
	return w.file()
}

func addName(table *[]byte, name string) uint32 {
	if name == "" {
		return 0
	}
	at := len(*table)
	*table = append(append(*table, name...), 0)
	return uint32(at)
}

func (w *objectWriter) add(header elf.Section64, data []byte) {
	if elf.SectionType(header.Type) != elf.SHT_NOBITS {
		header.Size = uint64(len(data))
	}
	w.headers, w.contents = append(w.headers, header), append(w.contents, data)
}

// orderSymbols puts the local symbols first, and returns the index of the first other one.
func (w *objectWriter) orderSymbols() (firstGlobal uint32) {
	w.symbolAt = make([]uint32, len(w.Symbols)+1)
	next := uint32(1)
	for _, local := range []bool{true, false} {
		firstGlobal = next
		for i := range w.Symbols {
			if (w.Symbols[i].Bind == elf.STB_LOCAL) == local {
				w.symbolAt[i+1] = next
				next++
			}
		}
	}
	return firstGlobal
}

// relocKind returns the type of the relocation sections, and how their names start.
func (w *objectWriter) relocKind() (elf.SectionType, string) {
	if w.Rela {
		return elf.SHT_RELA, ".rela"
	}
	return elf.SHT_REL, ".rel"
}

func (w *objectWriter) addSection(s *Section) {
	if _, prefix := w.relocKind(); len(s.Relocs) > 0 { // the name of its relocations ends in its own
		w.sectionNames = append(w.sectionNames, prefix...)
	}
	header := elf.Section64{
		Name: uint32(len(w.sectionNames)), Type: uint32(s.Type), Flags: uint64(s.Flags), Size: s.Zeros, Link: w.symtab, Addralign: s.Align, Entsize: s.EntrySize,
	}
	w.sectionNames = append(append(w.sectionNames, s.Name...), 0)
	data := s.Data
	if g := s.Group; g != nil {
		words := []uint32{g.Flags}
		for _, member := range g.Members {
			words = append(words, member)
			if w.relocsAt[member] != 0 {
				words = append(words, w.relocsAt[member])
			}
		}
		header.Info, header.Addralign, header.Entsize, data = w.symbolAt[g.Signature], 4, 4, mem.Bytes(words)
	} else if s.Link != SymbolTable {
		header.Link = s.Link
	}
	w.add(header, data)
}

func (w *objectWriter) addRelocs(s *Section, index uint32) {
	kind, prefix := w.relocKind()
	size := w.RelocSize(w.Rela)
	table := make([]byte, len(s.Relocs)*size)
	for i, r := range s.Relocs {
		r.Info = elf.R_INFO(w.symbolAt[elf.R_SYM64(r.Info)], elf.R_TYPE64(r.Info))
		w.PutReloc(table[i*size:], &r, w.Rela)
	}
	w.add(elf.Section64{
		Name: w.headers[index].Name - uint32(len(prefix)), Type: uint32(kind), Flags: uint64(elf.SHF_INFO_LINK | s.Flags&elf.SHF_GROUP),
		Link: w.symtab, Info: index, Addralign: uint64(w.WordSize()), Entsize: uint64(size),
	}, table)
}

func (w *objectWriter) addSymbols(firstGlobal uint32) {
	size, names := w.SymbolSize(), []byte{0}
	table := make([]byte, (len(w.Symbols)+1)*size)
	var large []byte // the section indexes that a symbol's own field cannot hold
	for i := range w.Symbols {
		s, at := &w.Symbols[i], int(w.symbolAt[i+1])
		index := s.Section
		if index < reserved && index >= uint32(elf.SHN_LORESERVE) {
			if large == nil {
				large = make([]byte, (len(w.Symbols)+1)*4)
			}
			binary.LittleEndian.PutUint32(large[at*4:], index)
			index = uint32(elf.SHN_XINDEX)
		}
		w.PutSymbol(table[at*size:], &elf.Sym64{
			Name: addName(&names, s.Name), Info: elf.ST_INFO(s.Bind, s.Type), Other: s.Other, Shndx: uint16(index), Value: s.Value, Size: s.Size,
		})
	}
	w.add(elf.Section64{
		Name: addName(&w.sectionNames, ".symtab"), Type: uint32(elf.SHT_SYMTAB), Link: w.symtab + 1, Info: firstGlobal,
		Addralign: uint64(w.WordSize()), Entsize: uint64(size),
	}, table)
	w.add(elf.Section64{Name: addName(&w.sectionNames, ".strtab"), Type: uint32(elf.SHT_STRTAB), Addralign: 1}, names)
	if large != nil {
		name := addName(&w.sectionNames, ".symtab_shndx")
		w.add(elf.Section64{Name: name, Type: uint32(elf.SHT_SYMTAB_SHNDX), Link: w.symtab, Addralign: 4, Entsize: 4}, large)
	}
}

func (w *objectWriter) file() []byte {
	const maxPadding = 16 // an object is never mapped as it lies, so more would only waste room
	end := uint64(w.HeaderSize())
	place := func(size, align uint64) uint64 {
		align = min(max(align, 1), maxPadding)
		start := (end + align - 1) / align * align
		end = start + size
		return start
	}
	for i := 1; i < len(w.headers); i++ {
		w.headers[i].Off = place(uint64(len(w.contents[i])), w.headers[i].Addralign)
	}
	count := len(w.headers)
	h := elf.Header64{
		Type: uint16(elf.ET_REL), Machine: uint16(w.Machine), Flags: w.Flags,
		Shoff: place(uint64(count*w.SectionSize()), uint64(w.WordSize())), Shnum: uint16(count), Shstrndx: uint16(count - 1),
	}
	h.Ident[elf.EI_OSABI], h.Ident[elf.EI_ABIVERSION] = byte(w.OSABI), w.ABIVersion
	if count >= int(elf.SHN_LORESERVE) {
		h.Shnum, h.Shstrndx = 0, uint16(elf.SHN_XINDEX)
		w.headers[0].Size, w.headers[0].Link = uint64(count), uint32(count-1)
	}
	out := make([]byte, end)
	w.PutHeader(out, h)
	for i := range w.headers {
		copy(out[w.headers[i].Off:], w.contents[i])
		w.PutSection(out[h.Shoff+uint64(i*w.SectionSize()):], &w.headers[i])
	}
	return out
}
