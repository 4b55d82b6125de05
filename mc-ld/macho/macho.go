// Package macho rewrites arm64 and x86-64 Mach-O objects as ELF objects, so that the linker knows only one format.
// Code and data carry over, with their symbols and relocations. Debug and unwind information is left out, and what
// only Darwin's runtime could serve is refused.
package macho

import (
	"debug/macho"
	"encoding/binary"
	"strings"

	"mc/lib/target"
)

// Is reports whether data starts as a Mach-O file does, of any kind.
func Is(data []byte) bool {
	return len(data) >= 4 && (le.Uint32(data) == macho.Magic64 || le.Uint32(data) == macho.Magic32 || binary.BigEndian.Uint32(data) == macho.MagicFat)
}

// ArchOf returns the architecture of a Mach-O object that can be linked.
func ArchOf(data []byte) (target.Arch, bool) {
	if !Is(data) {
		return 0, false
	}
	_, arch, err := readHeader(data)
	return arch, err == nil
}

// SymbolName returns ELF's spelling of a symbol. C's names lose their underscore, and the assembler's own gain ".L".
func SymbolName(name string) string {
	if c, ok := strings.CutPrefix(name, "_"); ok && c != "" {
		return c
	}
	return name
}

func localName(name string) string {
	if strings.HasPrefix(name, "l") || strings.HasPrefix(name, "L") {
		return ".L" + strings.TrimPrefix(name[1:], "_")
	}
	return SymbolName(name)
}

// ToELF returns the ELF object that means the same as a Mach-O object.
func ToELF(data []byte) ([]byte, error) {
	f, err := read(data)
	if err != nil {
		return nil, err
	}
	for _, s := range f.sections {
		if err := f.readFixups(s); err != nil {
			return nil, err
		}
	}
	return f.convert()
}
