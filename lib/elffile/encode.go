package elffile

import (
	"debug/elf"
	"encoding/binary"

	"mc/lib/mem"
)

// Encoder writes little-endian records of one class from their 64-bit form.
// Each Put method fills the start of b, which must have room for the record.
type Encoder struct{ Is64 bool }

func (e Encoder) size(size64, size32 int) int {
	if e.Is64 {
		return size64
	}
	return size32
}

// WordSize returns the size of an address.
func (e Encoder) WordSize() int { return e.size(8, 4) }

// HeaderSize returns the size of the file header.
func (e Encoder) HeaderSize() int { return e.size(64, 52) }

// SectionSize returns the size of a section header.
func (e Encoder) SectionSize() int { return e.size(64, 40) }

// SegmentSize returns the size of a program header.
func (e Encoder) SegmentSize() int { return e.size(56, 32) }

// SymbolSize returns the size of a symbol.
func (e Encoder) SymbolSize() int { return e.size(24, 16) }

// RelocSize returns the size of a relocation, with or without an addend.
func (e Encoder) RelocSize(rela bool) int {
	if rela {
		return 3 * e.WordSize()
	}
	return 2 * e.WordSize()
}

// PutWord writes an address.
func (e Encoder) PutWord(b []byte, v uint64) {
	if e.Is64 {
		binary.LittleEndian.PutUint64(b, v)
	} else {
		binary.LittleEndian.PutUint32(b, uint32(v))
	}
}

// PutHeader writes the file header. It fills in the magic number, class, byte order, versions and record sizes.
func (e Encoder) PutHeader(b []byte, h elf.Header64) {
	copy(h.Ident[:], elf.ELFMAG)
	h.Ident[elf.EI_CLASS] = byte(e.size(int(elf.ELFCLASS64), int(elf.ELFCLASS32)))
	h.Ident[elf.EI_DATA] = byte(elf.ELFDATA2LSB)
	h.Ident[elf.EI_VERSION], h.Version = byte(elf.EV_CURRENT), uint32(elf.EV_CURRENT)
	h.Ehsize, h.Shentsize = uint16(e.HeaderSize()), uint16(e.SectionSize())
	if h.Phnum != 0 {
		h.Phentsize = uint16(e.SegmentSize())
	}
	if e.Is64 {
		mem.View[elf.Header64](b)[0] = h
		return
	}
	mem.View[elf.Header32](b)[0] = elf.Header32{
		Ident: h.Ident, Type: h.Type, Machine: h.Machine, Version: h.Version, Entry: uint32(h.Entry),
		Phoff: uint32(h.Phoff), Shoff: uint32(h.Shoff), Flags: h.Flags, Ehsize: h.Ehsize, Phentsize: h.Phentsize,
		Phnum: h.Phnum, Shentsize: h.Shentsize, Shnum: h.Shnum, Shstrndx: h.Shstrndx,
	}
}

// PutSection writes a section header.
func (e Encoder) PutSection(b []byte, s *elf.Section64) {
	if e.Is64 {
		mem.View[elf.Section64](b)[0] = *s
		return
	}
	mem.View[elf.Section32](b)[0] = elf.Section32{
		Name: s.Name, Type: s.Type, Flags: uint32(s.Flags), Addr: uint32(s.Addr), Off: uint32(s.Off),
		Size: uint32(s.Size), Link: s.Link, Info: s.Info, Addralign: uint32(s.Addralign), Entsize: uint32(s.Entsize),
	}
}

// PutSegment writes a program header.
func (e Encoder) PutSegment(b []byte, p *elf.Prog64) {
	if e.Is64 {
		mem.View[elf.Prog64](b)[0] = *p
		return
	}
	mem.View[elf.Prog32](b)[0] = elf.Prog32{
		Type: p.Type, Flags: p.Flags, Off: uint32(p.Off), Vaddr: uint32(p.Vaddr), Paddr: uint32(p.Paddr),
		Filesz: uint32(p.Filesz), Memsz: uint32(p.Memsz), Align: uint32(p.Align),
	}
}

// PutSymbol writes a symbol.
func (e Encoder) PutSymbol(b []byte, s *elf.Sym64) {
	if e.Is64 {
		to := &mem.View[elf.Sym64](b[:24])[0] // field by field: a wide load of fields just stored would stall
		to.Name, to.Info, to.Other, to.Shndx, to.Value, to.Size = s.Name, s.Info, s.Other, s.Shndx, s.Value, s.Size
		return
	}
	mem.View[elf.Sym32](b[:16])[0] = elf.Sym32{
		Name: s.Name, Info: s.Info, Other: s.Other, Shndx: s.Shndx, Value: uint32(s.Value), Size: uint32(s.Size),
	}
}

// PutReloc writes a relocation, with or without its addend.
func (e Encoder) PutReloc(b []byte, r *elf.Rela64, rela bool) {
	info, word := r.Info, e.WordSize()
	if !e.Is64 {
		info = uint64(elf.R_INFO32(elf.R_SYM64(info), elf.R_TYPE64(info)))
	}
	e.PutWord(b, r.Off)
	e.PutWord(b[word:], info)
	if rela {
		e.PutWord(b[2*word:], uint64(r.Addend))
	}
}
