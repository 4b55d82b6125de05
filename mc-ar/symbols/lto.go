package symbols

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"math/bits"
	"strings"

	"mc/lib/elffile"
	"mc/lib/mem"
)

// Objects for link-time optimisation hold a compiler's IR. Both GCC and LLVM put a plain table of its symbols
// beside it, so neither compiler's plugin is needed.

var errLTOTable = errors.New("the symbol table of its LTO code is damaged")

// addLTO adds the definitions in GCC's LTO symbol tables, and reports whether there is such a table.
func addLTO(found *names, f *elffile.File) (isLTO bool, err error) {
	const (
		prefix        = ".gnu.lto_.symtab"
		fixedSize     = 14 // kind, visibility, size and slot, after the name and the COMDAT group
		undefined     = 2
		weakUndefined = 3
	)
	for i := range f.Sections {
		s := &f.Sections[i]
		if s.Type != uint32(elf.SHT_PROGBITS) || s.Flags&uint64(elf.SHF_ALLOC) != 0 ||
			int(s.Name) >= len(f.Names) || !bytes.HasPrefix(f.Names[s.Name:], []byte(prefix)) {
			continue
		}
		isLTO = true
		table, err := f.Contents(uint32(i))
		if err != nil {
			return true, err
		}
		if found.room -= len(table); found.room < 0 {
			return true, errTooLong
		}
		for rest := mem.String(table); rest != ""; rest = rest[fixedSize:] {
			var name string
			name, rest, _ = strings.Cut(rest, "\x00")
			if _, rest, _ = strings.Cut(rest, "\x00"); len(rest) < fixedSize {
				return true, errLTOTable
			}
			if kind := rest[0]; kind != undefined && kind != weakUndefined {
				found.list = append(found.list, name)
			}
		}
	}
	return isLTO, nil
}

const (
	bitcodeMagic = "BC\xc0\xde"
	wrapperMagic = "\xde\xc0\x17\x0b" // Apple's header ahead of the bitcode
)

func isBitcode(data []byte) bool {
	return bytes.HasPrefix(data, []byte(bitcodeMagic)) || bytes.HasPrefix(data, []byte(wrapperMagic))
}

// fromBitcode reads the table that LLVM calls irsymtab: a header of little-endian words that locates
// fixed-size symbols, whose names are in the string table.
func fromBitcode(data []byte) ([]string, error) {
	const (
		symbolsField = 7 // after the version, the producer, the modules and the COMDAT groups

		undefined      = 1 << 3
		global         = 1 << 10
		formatSpecific = 1 << 11
	)
	type symbol struct{ name, nameSize, _, _, _, flags uint32 }

	table, strtab := bitcodeTables(data)
	if table == nil {
		return nil, errors.New("it is LLVM bitcode with no symbol table")
	}
	header := mem.View[uint32](table)
	if len(header) < symbolsField+2 || uint64(header[symbolsField]) > uint64(len(table)) {
		return nil, errLTOTable
	}
	symbols, count := mem.View[symbol](table[header[symbolsField]:]), int(header[symbolsField+1])
	if count > len(symbols) {
		return nil, errLTOTable
	}
	found := newNames(data, count)
	for _, s := range symbols[:count] {
		if s.flags&(undefined|global|formatSpecific) != global {
			continue
		}
		if uint64(s.name)+uint64(s.nameSize) > uint64(len(strtab)) {
			return nil, errLTOTable
		}
		if err := found.add(mem.CString(strtab[s.name:][:s.nameSize], 0)); err != nil {
			return nil, err
		}
	}
	return found.list, nil
}

// bitcodeTables returns the symbol table and the string table. Each is a block at the top level, where a block starts
// with a word that holds its ID and the width of its abbreviation numbers, and a word that holds its length.
func bitcodeTables(data []byte) (symtab, strtab []byte) {
	const enterBlock, strtabBlock, symtabBlock = 1, 23, 25
	if len(data) >= 20 && bytes.HasPrefix(data, []byte(wrapperMagic)) {
		data = data[min(int(binary.LittleEndian.Uint32(data[8:])), len(data)):]
	}
	data = data[min(len(bitcodeMagic), len(data)):]
	for len(data) >= 8 {
		start, size := binary.LittleEndian.Uint32(data), 4*int(binary.LittleEndian.Uint32(data[4:]))
		if start&3 != enterBlock || size > len(data)-8 {
			break
		}
		block, width := data[8:8+size], int(start>>10&7)
		switch start >> 2 & 0xff {
		case symtabBlock:
			symtab = blob(block, width)
		case strtabBlock:
			strtab = blob(block, width)
		}
		data = data[8+size:]
	}
	return symtab, strtab
}

// blob returns the bytes in a block that defines the abbreviation [literal, blob] and then uses it once.
func blob(block []byte, width int) []byte {
	const definitionBits = 5 + 1 + 8 + 1 + 3 // the count of operands, a literal, and the blob's encoding
	at := width + definitionBits + width
	// The length comes in chunks of five bits and a sixth that says whether more follow.
	size := 0
	for shift, more := 0, true; more; shift, at = shift+5, at+6 {
		if at/8+2 > len(block) || shift > bits.Len(uint(len(block))) {
			return nil
		}
		chunk := int(binary.LittleEndian.Uint16(block[at/8:]) >> (at % 8))
		size, more = size|chunk&31<<shift, chunk&32 != 0
	}
	start := (at + 31) / 32 * 4
	if start+size > len(block) {
		return nil
	}
	return block[start : start+size]
}
