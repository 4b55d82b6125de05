package library

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"mc/lib/archive"
	"mc/lib/par"
	"mc/mc-ar/symbols"
)

// What the fields of a header can hold.
const (
	maxShortName = 15
	maxSize      = 9_999_999_999
)

// Format says how an archive is written.
type Format struct {
	NoIndex   bool
	IndexTime int64
	// Warn is told of each object whose symbols cannot be read.
	Warn func(error)

	wideFrom uint64 // if not 0, the offset that first needs the 64-bit index; tests lower it
}

// layout is everything about an archive's bytes that is not a member's contents.
type layout struct {
	fields    []string // the name field of each member's header
	longNames []byte
	indexName string // empty if there is no index
	index     []byte
	size      uint64
}

func (l *Library) layOut(format Format) (*layout, error) {
	if err := l.Load(l.Members); err != nil {
		return nil, err
	}
	out := &layout{}
	if err := l.nameMembers(out); err != nil {
		return nil, err
	}
	if !l.Thin {
		par.For(len(l.Members), func(i int) { l.Members[i].populate() })
	}
	var names [][]string
	if !format.NoIndex {
		names = l.findSymbols(format.Warn)
	}
	count, namesSize := 0, 0
	for _, list := range names {
		count += len(list)
		for _, name := range list {
			namesSize += len(name) + 1
		}
	}

	offsets := make([]uint64, len(l.Members)) // from the end of the index
	var end, last uint64
	if len(out.longNames) > 0 {
		end = archive.HeaderSize + uint64(len(out.longNames))
	}
	for i, m := range l.Members {
		if m.Size > maxSize {
			return nil, fmt.Errorf("%s is too large for an archive", m.Name)
		}
		offsets[i], last = end, end
		end += archive.HeaderSize
		if !l.Thin {
			end += m.Size + m.Size&1
		}
	}
	start := uint64(len(archive.Magic))
	if names != nil {
		if format.wideFrom == 0 {
			format.wideFrom = math.MaxUint32 + 1
		}
		word, size := 4, (4+4*count+namesSize+1)&^1
		out.indexName = "/"
		if start+archive.HeaderSize+uint64(size)+last >= format.wideFrom {
			out.indexName, word, size = "/SYM64/", 8, (8+8*count+namesSize+7)&^7
		}
		start += archive.HeaderSize + uint64(size)
		out.index = make([]byte, size)
		index := appendWord(out.index[:0], word, uint64(count))
		order := l.indexOrder(names)
		for _, i := range order {
			for range names[i] {
				index = appendWord(index, word, start+offsets[i])
			}
		}
		at := len(index)
		for _, i := range order {
			for _, name := range names[i] {
				at += copy(out.index[at:], name) + 1
			}
		}
	}
	out.size = start + end
	return out, nil
}

// indexOrder lists the members in their order, but those in Mach-O first. They spell names differently, and the
// linker then learns from the first entry whether any does, without paging in the whole archive.
func (l *Library) indexOrder(names [][]string) []int {
	var machO, others []int
	for i, m := range l.Members {
		if len(names[i]) > 0 && symbols.IsMachO(m.Data) {
			machO = append(machO, i)
		} else {
			others = append(others, i)
		}
	}
	return append(machO, others...)
}

func appendWord(b []byte, size int, value uint64) []byte {
	if size == 4 {
		return binary.BigEndian.AppendUint32(b, uint32(value))
	}
	return binary.BigEndian.AppendUint64(b, value)
}

// findSymbols returns each member's names for the index, or nil if no member is an object.
func (l *Library) findSymbols(warn func(error)) [][]string {
	names, errs := make([][]string, len(l.Members)), make([]error, len(l.Members))
	par.For(len(l.Members), func(i int) { names[i], errs[i] = symbols.Defined(l.Members[i].Data) })
	anyObject := false
	for i, m := range l.Members {
		switch {
		case errs[i] == nil:
		case m.indexed != nil: // the tool that added it could read it
			names[i] = m.indexed
		case errors.Is(errs[i], symbols.ErrNotObject):
			continue
		default:
			warn(fmt.Errorf("%s: %s is left out of the index: %w", l.Path, m.Name, errs[i]))
		}
		anyObject = true
	}
	if !anyObject {
		return nil
	}
	return names
}

// nameMembers fills in the name fields and the long names.
func (l *Library) nameMembers(out *layout) error {
	var paths locator
	var previous, place string
	for _, m := range l.Members {
		name := m.Name
		if l.Thin {
			if name = m.stored; name == "" {
				name = paths.storedPath(l.Path, m.path)
			}
		}
		if strings.ContainsAny(name, "\n\x00") || len(name) > archive.MaxName {
			return fmt.Errorf("an archive cannot hold the name %q", name)
		}
		if !l.Thin && name != "" && len(name) <= maxShortName && !strings.Contains(name, "/") {
			out.fields = append(out.fields, name+"/")
			continue
		}
		if !l.Thin || name != previous {
			previous, place = name, "/"+strconv.Itoa(len(out.longNames))
			out.longNames = append(append(out.longNames, name...), "/\n"...)
		}
		field := place
		if l.Thin && m.origin != 0 {
			field += ":" + strconv.FormatUint(m.origin, 10)
		}
		if len(field) > maxShortName+1 {
			return fmt.Errorf("%s lies too deep in %s for a thin archive to refer to it", m.Name, m.path)
		}
		if l.Thin && len(field) < maxShortName && len(filepath.Base(m.Name)) == maxShortName {
			field = fmt.Sprintf("%-*s/", maxShortName, field) // GNU ar writes the place over the name and misses its slash
		}
		out.fields = append(out.fields, field)
	}
	if len(out.longNames)%2 != 0 {
		out.longNames = append(out.longNames, '\n')
	}
	return nil
}
