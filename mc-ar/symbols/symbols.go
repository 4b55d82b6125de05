// Package symbols finds the names that an object file contributes to an archive's index.
package symbols

import (
	"debug/elf"
	"errors"
	"slices"
	"strings"

	"mc/lib/elffile"
	"mc/lib/mem"
)

// ErrNotObject reports a file in none of the formats that have symbols to index.
var ErrNotObject = errors.New("not an object file")

// Defined returns the names that an object defines for other files, in place.
// It reads ELF and MELF, Mach-O, GCC's LTO objects and LLVM bitcode.
func Defined(data []byte) ([]string, error) {
	var names []string
	var err error
	switch {
	case elffile.Is(data):
		names, err = fromELF(data)
	case IsMachO(data):
		names, err = fromMachO(data)
	case isBitcode(data):
		names, err = fromBitcode(data)
	default:
		err = ErrNotObject
	}
	return names, err
}

// names collects an object's names. Since they may overlap in a string table, a small file could ask for an
// enormous index; their total is held to a multiple of the file's size.
type names struct {
	list []string
	room int
}

const maxGrowth = 64

var errTooLong = errors.New("its symbol names are out of proportion to its size")

func newNames(data []byte, count int) names {
	return names{list: make([]string, 0, count), room: maxGrowth * len(data)}
}

func (n *names) add(name string) error {
	if n.room -= len(name); n.room < 0 {
		return errTooLong
	}
	n.list = append(n.list, name)
	return nil
}

func fromELF(data []byte) ([]string, error) {
	var f elffile.File
	if err := f.Parse(data); err != nil {
		return nil, err
	}
	var symbols []elf.Sym64
	var table []byte
	if index := f.Find(elf.SHT_SYMTAB); index != 0 {
		var err error
		if symbols, table, err = f.SymbolTable(index); err != nil {
			return nil, err
		}
	}
	found := newNames(data, len(symbols))
	isLTO, err := addLTO(&found, &f)
	if err != nil {
		return nil, err
	}
	var inIR []string
	if isLTO {
		inIR = slices.Sorted(slices.Values(found.list))
	}
	for i := range symbols {
		s := &symbols[i]
		bind := elf.ST_BIND(s.Info)
		if s.Shndx == uint16(elf.SHN_UNDEF) || bind != elf.STB_GLOBAL && bind != elf.STB_WEAK && bind != elffile.BindUnique {
			continue
		}
		name := mem.CString(table, s.Name)
		if name == "__gnu_lto_slim" && !isLTO {
			return nil, errors.New("it holds only LTO code, and has no table of that code's symbols")
		}
		if isLTO {
			// Machine code adds what top-level assembly defines. Its hidden names are the compiler's own.
			_, listed := slices.BinarySearch(inIR, name)
			if listed || elf.ST_VISIBILITY(s.Other) == elf.STV_HIDDEN || strings.HasPrefix(name, "__gnu_lto_") {
				found.room -= len(name)
				name = ""
			}
		}
		if name != "" || found.room < 0 {
			if err := found.add(name); err != nil {
				return nil, err
			}
		}
	}
	return found.list, nil
}
