package link

import (
	"debug/elf"
	"strings"

	"mc/lib/elffile"
)

// wrapBinary returns an object whose .data holds a file's bytes, with GNU's _binary_NAME_start, _end and _size.
func (l *linker) wrapBinary(path string, data []byte) []byte {
	enc := elffile.Encoder{Is64: l.arch.Is64}
	stem := "_binary_" + strings.Map(func(r rune) rune {
		if r < 0x80 && isCIdentifier("_"+string(r)) {
			return r
		}
		return '_'
	}, path)
	var names stringTable
	size, global := uint64(len(data)), elf.ST_INFO(elf.STB_GLOBAL, elf.STT_NOTYPE)
	syms := []elf.Sym64{
		{},
		{Name: names.add(stem + "_start"), Info: global, Shndx: 1},
		{Name: names.add(stem + "_end"), Info: global, Shndx: 1, Value: size},
		{Name: names.add(stem + "_size"), Info: global, Shndx: uint16(elf.SHN_ABS), Value: size},
	}
	sections := []elf.Section64{
		{},
		{Name: names.add(".data"), Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_ALLOC | elf.SHF_WRITE), Size: size},
		{Type: uint32(elf.SHT_SYMTAB), Size: uint64(len(syms) * enc.SymbolSize()), Link: 3, Info: 1},
		{Type: uint32(elf.SHT_STRTAB), Size: uint64(len(names.data))},
	}
	end := uint64(enc.HeaderSize() + len(sections)*enc.SectionSize())
	for i := range sections {
		sections[i].Off, end = end, end+sections[i].Size
	}
	out := make([]byte, end)
	enc.PutHeader(out, elf.Header64{
		Type: uint16(elf.ET_REL), Machine: uint16(l.archID.Machine()), Shoff: uint64(enc.HeaderSize()), Shnum: uint16(len(sections)), Shstrndx: 3,
	})
	for i := range sections {
		enc.PutSection(out[enc.HeaderSize()+i*enc.SectionSize():], &sections[i])
	}
	for i := range syms {
		enc.PutSymbol(out[int(sections[2].Off)+i*enc.SymbolSize():], &syms[i])
	}
	copy(out[sections[1].Off:], data)
	copy(out[sections[3].Off:], names.data)
	return out
}
