package link

import (
	"debug/elf"
	"strings"

	"mc/lib/elffile"
)

// wrapBinary returns an object whose .data holds a file's bytes, with GNU's _binary_NAME_start, _end and _size.
func (l *linker) wrapBinary(path string, data []byte) []byte {
	stem := "_binary_" + strings.Map(func(r rune) rune {
		if r < 0x80 && isCIdentifier("_"+string(r)) {
			return r
		}
		return '_'
	}, path)
	o := elffile.Object{Machine: l.archID.Machine(), Is64: l.arch.Is64}
	section := o.AddSection(elffile.Section{Name: ".data", Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC | elf.SHF_WRITE, Data: data})
	size := uint64(len(data))
	o.Symbols = []elffile.Symbol{
		{Name: stem + "_start", Bind: elf.STB_GLOBAL, Section: section},
		{Name: stem + "_end", Bind: elf.STB_GLOBAL, Section: section, Value: size},
		{Name: stem + "_size", Bind: elf.STB_GLOBAL, Section: elffile.Absolute, Value: size},
	}
	return o.Encode()
}
