package archive

import (
	"bytes"
	"encoding/binary"
	"errors"
	"iter"

	"mc/lib/mem"
)

// index is the symbol index. GNU's is a count, that many member offsets and that many names, in big-endian words.
// BSD's is pairs of name offset and member offset, then the names, each part after its size, in little-endian words.
type index struct {
	count   int
	word    int // 4 or 8
	bsd     bool
	entries []byte
	names   []byte
}

// maxSharing bounds the total of a BSD index's names, which may overlap, as a multiple of its size.
const maxSharing = 64

var errIndex = errors.New("the symbol index is damaged")

// indexFormat returns the empty index for a member name that is reserved for one.
func indexFormat(name string) (index, bool) {
	switch name {
	case "/":
		return index{word: 4}, true
	case "/SYM64/":
		return index{word: 8}, true
	case "__.SYMDEF", "__.SYMDEF SORTED":
		return index{word: 4, bsd: true}, true
	case "__.SYMDEF_64", "__.SYMDEF_64 SORTED":
		return index{word: 8, bsd: true}, true
	}
	return index{}, false
}

func isIndexName(name string) bool {
	_, ok := indexFormat(name)
	return ok
}

func parseIndex(name string, data []byte) (index, error) {
	x, _ := indexFormat(name)
	if len(data) < x.word {
		return x, errIndex
	}
	n, rest := x.read(data), data[x.word:]
	if !x.bsd {
		if n > uint64(len(rest)/x.word) {
			return x, errIndex
		}
		x.count = int(n)
		x.entries, x.names = rest[:x.count*x.word], rest[x.count*x.word:]
		if bytes.Count(x.names, []byte{0}) < x.count {
			return x, errIndex
		}
		return x, nil
	}
	if len(rest) < x.word || n > uint64(len(rest)-x.word) {
		return x, errIndex
	}
	x.count, x.entries, x.names = int(n)/(2*x.word), rest[:n], rest[int(n)+x.word:]
	room := maxSharing * len(data)
	for i := range x.count {
		at := x.read(x.entries[2*i*x.word:])
		if at >= uint64(len(x.names)) {
			return x, errIndex
		}
		if room -= len(mem.CString(x.names[at:], 0)); room < 0 {
			return x, errors.New("the names in the symbol index are out of proportion to its size")
		}
	}
	return x, nil
}

func (x *index) read(b []byte) uint64 {
	switch {
	case !x.bsd && x.word == 4:
		return uint64(binary.BigEndian.Uint32(b))
	case !x.bsd:
		return binary.BigEndian.Uint64(b)
	case x.word == 4:
		return uint64(binary.LittleEndian.Uint32(b))
	}
	return binary.LittleEndian.Uint64(b)
}

// NumSymbols returns how many names the index has.
func (a *Archive) NumSymbols() int { return a.index.count }

// IndexNamesSize returns how many bytes the index gives to names, with their padding.
func (a *Archive) IndexNamesSize() int { return len(a.index.names) }

// Symbols yields each name of the index in order, in place, with the offset of the header of the member that defines it.
func (a *Archive) Symbols() iter.Seq2[string, uint64] {
	return func(yield func(string, uint64) bool) {
		x := &a.index
		names, entries := x.names, x.entries
		for range x.count {
			var name string
			if x.bsd {
				name, entries = mem.CString(names[x.read(entries):], 0), entries[x.word:]
			} else {
				end := bytes.IndexByte(names, 0)
				name, names = mem.String(names[:end]), names[end+1:]
			}
			if !yield(name, x.read(entries)) {
				return
			}
			entries = entries[x.word:]
		}
	}
}
