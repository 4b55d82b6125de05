package library

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/blakesmith/ar"

	"mc/lib/archive"
	"mc/lib/par"
	"mc/mc-ar/symbols"
)

// What the fields of a header can hold.
const (
	maxShortName = 15
	maxSize      = 9_999_999_999
	maxOwner     = 999_999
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
		if end += archive.HeaderSize; !l.Thin {
			end += m.Size + m.Size&1
		}
	}
	start := uint64(len(archive.Magic))
	if names != nil {
		if format.wideFrom == 0 {
			format.wideFrom = math.MaxUint32 + 1
		}
		word, size := 4, (4+4*count+namesSize+1)&^1
		if out.indexName = "/"; start+archive.HeaderSize+uint64(size)+last >= format.wideFrom {
			out.indexName, word, size = "/SYM64/", 8, (8+8*count+namesSize+7)&^7
		}
		start += archive.HeaderSize + uint64(size)
		out.index = make([]byte, size)
		index := appendWord(out.index[:0], word, uint64(count))
		for i, list := range names {
			for range list {
				index = appendWord(index, word, start+offsets[i])
			}
		}
		at := len(index)
		for _, list := range names {
			for _, name := range list {
				at += copy(out.index[at:], name) + 1
			}
		}
	}
	out.size = start + end
	return out, nil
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

// encode writes the archive.
func (l *Library) encode(w io.Writer, out *layout, format Format) error {
	buffer := bufio.NewWriterSize(w, 64<<10)
	// The buffer keeps the first error, and Flush returns it.
	if l.Thin {
		_, _ = buffer.WriteString(archive.ThinMagic)
	} else {
		_, _ = buffer.WriteString(archive.Magic)
	}
	members := newMemberWriter(buffer)
	if out.indexName != "" {
		members.write(out.indexName, &archive.Attributes{Time: format.IndexTime}, uint64(len(out.index)), out.index)
	}
	if len(out.longNames) > 0 {
		members.write("//", nil, uint64(len(out.longNames)), out.longNames)
	}
	for i, m := range l.Members {
		data := m.Data
		if l.Thin {
			data = nil
		}
		members.write(out.fields[i], &m.Attributes, m.Size, data)
	}
	return buffer.Flush()
}

// memberWriter writes members through package ar, and stands between it and the output to amend its headers:
// it puts "100" before every mode and cannot leave fields blank.
type memberWriter struct {
	out    *bufio.Writer
	ar     *ar.Writer
	from   int    // where amends go in the next header
	amends []byte // empty while contents pass through
}

func newMemberWriter(out *bufio.Writer) *memberWriter {
	w := &memberWriter{out: out}
	w.ar = ar.NewWriter(w)
	return w
}

// write adds a member, with blank attributes if they are nil. Errors stay in w.out.
func (w *memberWriter) write(field string, attributes *archive.Attributes, size uint64, data []byte) {
	const timeField, modeField, sizeField = 16, 40, 48
	header := ar.Header{Name: field, Size: int64(size)}
	if attributes == nil {
		w.from, w.amends = timeField, fmt.Appendf(w.amends, "%*s", sizeField-timeField, "")
	} else {
		header.ModTime = time.Unix(max(attributes.Time, 0), 0)
		if attributes.UID <= maxOwner && attributes.GID <= maxOwner {
			header.Uid, header.Gid = attributes.UID, attributes.GID
		}
		w.from, w.amends = modeField, fmt.Appendf(w.amends, "%-*o", sizeField-modeField, attributes.Mode)
	}
	_ = w.ar.WriteHeader(&header)
	_, _ = w.ar.Write(data) // all at once, since each write of odd length gets padded
}

func (w *memberWriter) Write(b []byte) (int, error) {
	if len(w.amends) > 0 {
		copy(b[w.from:], w.amends)
		w.amends = w.amends[:0]
	}
	return w.out.Write(b)
}
