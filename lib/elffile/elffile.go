// Package elffile reads ELF files of either class and byte order.
//
// Records always come back in their 64-bit form. Those of a 64-bit little-endian file are the file's own bytes,
// read in place; others are converted. debug/elf would copy every name and section.
package elffile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"

	"mc/lib/mem"
)

// File is an ELF file whose header has been read.
type File struct {
	Data     []byte
	Header   elf.Header64
	Sections []elf.Section64
	Names    []byte // the table of section names
	Is64     bool
	Big      bool // big-endian
}

// Is reports whether data starts as an ELF file does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(elf.ELFMAG)) }

// Parse reads the file header and the section headers. On an error, f holds what could be read before it.
func (f *File) Parse(data []byte) error {
	if err := f.ParseHeader(data); err != nil {
		return err
	}
	h := &f.Header
	if h.Shoff == 0 {
		return nil
	}
	size := f.pick(64, 40)
	if uint64(h.Shentsize) != size {
		return fmt.Errorf("section headers have size %d, not %d", h.Shentsize, size)
	}
	first, ok := f.Range(h.Shoff, size)
	if !ok {
		return errors.New("the section headers lie past the end of the file")
	}
	count, names := uint64(h.Shnum), uint32(h.Shstrndx)
	if count == 0 {
		count = f.sectionHeaders(first)[0].Size
	}
	raw, ok := f.Range(h.Shoff, min(count, uint64(len(data)))*size)
	if !ok {
		return errors.New("the section headers lie past the end of the file")
	}
	f.Sections = f.sectionHeaders(raw)
	if names == uint32(elf.SHN_XINDEX) && count > 0 {
		names = f.Sections[0].Link
	}
	if names == 0 {
		return nil
	}
	var err error
	f.Names, err = f.Contents(names)
	return err
}

// ParseHeader reads the file header alone.
func (f *File) ParseHeader(data []byte) error {
	*f = File{Data: data}
	if !Is(data) {
		return errors.New("not an ELF file")
	}
	if len(data) < elf.EI_NIDENT {
		return errors.New("the ELF header is cut short")
	}
	class, order := elf.Class(data[elf.EI_CLASS]), elf.Data(data[elf.EI_DATA])
	if class != elf.ELFCLASS32 && class != elf.ELFCLASS64 || order != elf.ELFDATA2LSB && order != elf.ELFDATA2MSB {
		return fmt.Errorf("unknown ELF class %d or byte order %d", class, order)
	}
	f.Is64, f.Big = class == elf.ELFCLASS64, order == elf.ELFDATA2MSB
	raw, ok := f.Range(0, f.pick(64, 52))
	if !ok {
		return errors.New("the ELF header is cut short")
	}
	f.Header = widen(f, raw, func(h *elf.Header32) elf.Header64 {
		return elf.Header64{
			Ident: h.Ident, Type: h.Type, Machine: h.Machine, Version: h.Version, Entry: uint64(h.Entry),
			Phoff: uint64(h.Phoff), Shoff: uint64(h.Shoff), Flags: h.Flags, Ehsize: h.Ehsize, Phentsize: h.Phentsize,
			Phnum: h.Phnum, Shentsize: h.Shentsize, Shnum: h.Shnum, Shstrndx: h.Shstrndx,
		}
	})[0]
	return nil
}

// Order returns the file's byte order.
func (f *File) Order() binary.ByteOrder {
	if f.Big {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// Range returns size bytes at offset, or false if the file ends before they do.
func (f *File) Range(offset, size uint64) ([]byte, bool) {
	if n := uint64(len(f.Data)); offset > n || size > n-offset {
		return nil, false
	}
	return f.Data[offset : offset+size : offset+size], true
}

// Name returns the name of a section.
func (f *File) Name(s *elf.Section64) string { return mem.CString(f.Names, s.Name) }

// Contents returns the bytes of the section with the given index. A section that takes no room in the file has none.
func (f *File) Contents(index uint32) ([]byte, error) {
	if uint64(index) >= uint64(len(f.Sections)) {
		return nil, fmt.Errorf("there is no section %d", index)
	}
	s := &f.Sections[index]
	if elf.SectionType(s.Type) == elf.SHT_NOBITS {
		return nil, nil
	}
	data, ok := f.Range(s.Off, s.Size)
	if !ok {
		return nil, fmt.Errorf("section %d lies past the end of the file", index)
	}
	return data, nil
}

// Find returns the index of the first section of a type, or 0.
func (f *File) Find(kind elf.SectionType) uint32 {
	for i := range f.Sections {
		if elf.SectionType(f.Sections[i].Type) == kind {
			return uint32(i)
		}
	}
	return 0
}

// Segments returns the program headers.
func (f *File) Segments() ([]elf.Prog64, error) {
	h := &f.Header
	count, size := uint64(h.Phnum), f.pick(56, 32)
	if count == 0xffff && len(f.Sections) > 0 {
		count = uint64(f.Sections[0].Info)
	}
	if count == 0 {
		return nil, nil
	}
	raw, ok := f.Range(h.Phoff, count*size)
	if !ok || uint64(h.Phentsize) != size {
		return nil, errors.New("the program headers are cut short or have the wrong size")
	}
	return widen(f, raw, func(p *elf.Prog32) elf.Prog64 {
		return elf.Prog64{
			Type: p.Type, Flags: p.Flags, Off: uint64(p.Off), Vaddr: uint64(p.Vaddr), Paddr: uint64(p.Paddr),
			Filesz: uint64(p.Filesz), Memsz: uint64(p.Memsz), Align: uint64(p.Align),
		}
	}), nil
}

func (f *File) pick(size64, size32 uint64) uint64 {
	if f.Is64 {
		return size64
	}
	return size32
}
