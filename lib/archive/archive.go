// Package archive reads static libraries in place: GNU archives, thin or regular, and BSD ones.
//
// An archive is a magic string and then members, each a 60-byte text header and its contents, padded to an even
// length. The symbol index and the table of long names come first, as members with reserved names. A thin archive
// holds those two whole but only the headers of the others, whose names are the paths of their files.
//
// Nothing is copied, and a member's pages are not touched until it is asked for.
package archive

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"mc/lib/mem"
)

// The strings that start an archive.
const (
	Magic     = "!<arch>\n"
	ThinMagic = "!<thin>\n"
)

// HeaderSize is the size of a member's header.
const HeaderSize = 60

// MaxName is the length of the longest member name.
const MaxName = 4096

// Archive is an archive whose index and long names have been found.
type Archive struct {
	Thin     bool
	HasIndex bool

	data      []byte
	first     uint64 // the offset of the first ordinary member
	longNames []byte
	index     index
}

// Member is one file in an archive.
type Member struct {
	Name   string
	Offset uint64 // of its header
	Size   uint64
	Data   []byte // nil in a thin archive; see Loader
	// DataOffset is where Data starts in the archive.
	DataOffset uint64
	// Origin is not zero if a thin archive's member lives inside a regular archive.
	// Name is then that archive's path, and Origin the offset of the member's header there.
	Origin uint64

	header  *[HeaderSize]byte
	next    uint64
	special bool // an index or the long names
}

// Is reports whether data starts as an archive does.
func Is(data []byte) bool {
	return bytes.HasPrefix(data, []byte(Magic)) || bytes.HasPrefix(data, []byte(ThinMagic))
}

// Parse reads the index and the long names at the start of an archive.
func Parse(data []byte) (*Archive, error) {
	if !Is(data) {
		return nil, errors.New("not an archive")
	}
	a := &Archive{data: data, Thin: data[2] == ThinMagic[2], first: uint64(len(Magic))}
	for a.first < uint64(len(data)) && mayBeSpecial(data[a.first:]) {
		m, err := a.read(a.first)
		switch {
		case err != nil:
			return nil, err
		case !m.special:
			return a, nil
		case m.Name == longNamesName:
			a.longNames, a.first = m.Data, m.next
			return a, nil // it follows the index, so the next page can stay untouched
		case !a.HasIndex: // Microsoft's tools add a second one
			if a.index, err = parseIndex(m.Name, m.Data); err != nil {
				return nil, err
			}
			a.HasIndex = true
		}
		a.first = m.next
	}
	return a, nil
}

const longNamesName = "//"

func mayBeSpecial(header []byte) bool {
	return header[0] == '/' || header[0] == '#' || header[0] == '_'
}

func isSpecial(name string) bool { return name == longNamesName || isIndexName(name) }

// Members returns the ordinary members in order. On an error it returns those before the fault too.
func (a *Archive) Members() ([]Member, error) {
	var members []Member
	for offset := a.first; offset < uint64(len(a.data)); {
		m, err := a.read(offset)
		if err != nil {
			return members, err
		}
		if !m.special {
			members = append(members, m)
		}
		offset = m.next
	}
	return members, nil
}

// MemberAt returns the ordinary member whose header is at offset.
func (a *Archive) MemberAt(offset uint64) (Member, error) {
	if offset < a.first {
		return Member{}, fmt.Errorf("there is no member at offset %d", offset)
	}
	return a.read(offset)
}

func (a *Archive) read(offset uint64) (Member, error) {
	end := uint64(len(a.data))
	if offset > end || end-offset < HeaderSize {
		return Member{}, fmt.Errorf("the archive ends before the member header at offset %d does", offset)
	}
	header := (*[HeaderSize]byte)(a.data[offset:])
	size, ok := number(header[48:58], 10)
	if !ok || string(header[58:]) != "`\n" {
		return Member{}, fmt.Errorf("the member header at offset %d is damaged", offset)
	}
	start := offset + HeaderSize
	m := Member{Offset: offset, Size: size, header: header, next: start}
	field := strings.TrimRight(mem.String(header[:16]), " ")
	m.special = isSpecial(field)
	if !a.Thin || m.special {
		if size > end-start {
			return Member{}, fmt.Errorf("the archive ends before the member at offset %d does", offset)
		}
		m.Data, m.DataOffset = a.data[start:start+size:start+size], start
		m.next += size + size&1
	}
	if !a.readName(&m, field) {
		return Member{}, fmt.Errorf("the member at offset %d has a damaged name", offset)
	}
	return m, nil
}

// readName names m from the first field of its header: "name/", "/offset" into the long names,
// or BSD's "#1/length", which puts the name ahead of the contents.
func (a *Archive) readName(m *Member, field string) bool {
	switch {
	case m.special:
		m.Name = field
	case strings.HasPrefix(field, "/"):
		// GNU ar can leave the slash of a 15-byte name behind in a thin archive's field.
		field, _, _ = strings.Cut(field[1:], " ")
		place, origin, nested := strings.Cut(field, ":")
		at, err := strconv.ParseUint(place, 10, 64)
		if nested && err == nil {
			m.Origin, err = strconv.ParseUint(origin, 10, 64)
		}
		if err != nil || at >= uint64(len(a.longNames)) {
			return false
		}
		rest := a.longNames[at:]
		name, _, ended := strings.Cut(mem.String(rest[:min(len(rest), MaxName+2)]), "\n")
		name, _, endedByNUL := strings.Cut(name, "\x00")
		m.Name = strings.TrimSuffix(name, "/")
		return ended || endedByNUL
	case strings.HasPrefix(field, "#1/") && len(field) > len("#1/"):
		length, err := strconv.ParseUint(field[len("#1/"):], 10, 64)
		if err != nil || length > uint64(min(len(m.Data), MaxName+8)) {
			return false
		}
		m.Name, m.Data, m.Size = mem.CString(m.Data[:length], 0), m.Data[length:], m.Size-length
		m.DataOffset += length
		m.special = isIndexName(m.Name)
	default:
		m.Name = strings.TrimSuffix(field, "/")
	}
	return true
}

// number reads a header field. A blank one is zero.
func number(field []byte, base int) (uint64, bool) {
	digits := strings.Trim(mem.String(field), " ")
	if digits == "" {
		return 0, true
	}
	n, err := strconv.ParseUint(digits, base, 64)
	return n, err == nil
}

// Attributes is what a member's header says about the file it came from.
type Attributes struct {
	Time     int64 // seconds since 1970
	UID, GID int
	Mode     uint32
}

// Attributes returns the rest of the member's header.
func (m *Member) Attributes() (Attributes, error) {
	time, timeOK := number(m.header[16:28], 10)
	uid, uidOK := number(m.header[28:34], 10)
	gid, gidOK := number(m.header[34:40], 10)
	mode, modeOK := number(m.header[40:48], 8)
	if !timeOK || !uidOK || !gidOK || !modeOK {
		return Attributes{}, fmt.Errorf("the member header at offset %d has a damaged time, owner or mode", m.Offset)
	}
	return Attributes{Time: int64(time), UID: int(uid), GID: int(gid), Mode: uint32(mode)}, nil
}

// MemberPath returns the path of a thin archive's member, whose name is relative to the archive's folder.
// The result is not cleaned, since ".." after a symbolic link does not undo it.
func MemberPath(archivePath, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	dir, _ := filepath.Split(archivePath)
	return dir + name
}
