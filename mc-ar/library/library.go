// Package library holds an archive that is being made or changed, and writes it in GNU's format.
package library

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"mc/lib/archive"
	"mc/lib/mem"
)

// Library is an archive's members. Nothing reaches the disk before Save.
type Library struct {
	Path    string
	Thin    bool
	Members []*Member

	loader archive.Loader
}

// Member is a file in an archive, or one on its way there.
type Member struct {
	// Name is what the member is listed and asked for as. In a thin archive that is its path from the working folder.
	Name string
	Data []byte // nil for a thin archive's member until Load
	Size uint64
	// Offset is where its contents start in the archive that it was read from, or 0 if they are not in one.
	Offset uint64
	archive.Attributes

	path    string          // of the file that holds the contents, unless they came with a regular archive
	origin  uint64          // the offset of its header in that file, if that is an archive
	stored  string          // the name that a thin archive has for path
	pending *archive.Member // set while the contents are still to be read
	indexed []string        // its names in the index that it came with
}

// DefaultMode is the mode of every member that is added deterministically.
const DefaultMode = 0o644

// Read returns the archive at path. One that is damaged part of the way comes with the error, as far as it goes.
func Read(path string) (*Library, error) {
	file, err := mem.Open(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, file.Data)
}

// Parse returns the archive in data. An empty file, as mktemp leaves, is an empty archive.
func Parse(path string, data []byte) (*Library, error) {
	l := &Library{Path: path}
	if len(data) == 0 {
		return l, nil
	}
	if err := l.parse(data); err != nil {
		return l, fmt.Errorf("%s: %w", path, err)
	}
	return l, nil
}

func (l *Library) parse(data []byte) error {
	a, err := archive.Parse(data)
	if err != nil {
		return err
	}
	members, damage := a.Members()
	l.Thin = a.Thin
	byOffset := make(map[uint64]*Member, len(members))
	for i := range members {
		from := &members[i]
		m := &Member{Name: from.Name, Data: from.Data, Size: from.Size, origin: from.Offset}
		if m.Attributes, err = from.Attributes(); err != nil {
			return err
		}
		if a.Thin {
			m.path, m.origin, m.stored, m.pending = archive.MemberPath(l.Path, from.Name), from.Origin, from.Name, from
			m.Name = m.path
		} else {
			m.Offset = from.DataOffset
		}
		if a.Thin && m.origin != 0 { // only the archive that holds it knows its name
			if err := l.load(m); err != nil {
				return err
			}
		}
		l.Members, byOffset[from.Offset] = append(l.Members, m), m
	}
	for name, offset := range a.Symbols() {
		if m := byOffset[offset]; m != nil {
			m.indexed = append(m.indexed, name)
		}
	}
	return damage
}

// Load reads the contents of those members that are files of their own.
func (l *Library) Load(members []*Member) error {
	for _, m := range members {
		if err := l.load(m); err != nil {
			return fmt.Errorf("%s: %w", l.Path, err)
		}
	}
	return nil
}

func (l *Library) load(m *Member) error {
	if m.pending == nil {
		return nil
	}
	from := *m.pending
	from.Name = m.path
	loaded, err := l.loader.Load("", from)
	if err != nil {
		return err
	}
	m.Data, m.Size, m.pending = loaded.Data, loaded.Size, nil
	if m.origin != 0 {
		m.Name, m.Offset = loaded.Name, loaded.DataOffset
	}
	return nil
}

// Naming says how a file's path becomes a member's name.
type Naming struct {
	FullPath bool // keep the folders
	Truncate bool // cut the name to what fits in a header
}

// Name returns the name that the file at path gets in a regular archive.
func (n Naming) Name(path string) string {
	if !n.FullPath {
		path = filepath.Base(path)
	}
	if n.Truncate {
		path = path[:min(len(path), maxShortName)]
	}
	return path
}

// ReadFiles returns the files at paths as members for l. With actual, they keep their times, owners and modes.
// A thin archive takes the members of an archive in place of the archive itself.
func (l *Library) ReadFiles(paths []string, naming Naming, actual bool) ([]*Member, error) {
	// One at a time: threads that map files wait for each other, and two took 4.5 ms over 227 objects where one takes 3.
	members := make([]*Member, 0, len(paths))
	for _, path := range paths {
		read, err := l.readFile(path, naming, actual)
		if err != nil {
			return nil, err
		}
		members = append(members, read...)
	}
	return members, nil
}

func (l *Library) readFile(path string, naming Naming, actual bool) ([]*Member, error) {
	file, err := mem.Open(path)
	if err != nil {
		return nil, err
	}
	if l.Thin && archive.Is(file.Data) {
		other, err := Parse(path, file.Data)
		if err != nil {
			return nil, err
		}
		return l.Adopt(other), nil
	}
	m := &Member{Name: path, Data: file.Data, Size: uint64(len(file.Data)), path: path}
	if !l.Thin {
		m.Name = naming.Name(path)
	}
	m.Mode = DefaultMode
	if actual {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		stat := info.Sys().(*syscall.Stat_t)
		//nolint:unconvert // the mode has 16 bits on macOS
		m.Attributes = archive.Attributes{Time: info.ModTime().Unix(), UID: int(stat.Uid), GID: int(stat.Gid), Mode: uint32(stat.Mode)}
	}
	return []*Member{m}, nil
}

// Adopt returns the members of another archive, made ready to join l.
func (l *Library) Adopt(other *Library) []*Member {
	for _, m := range other.Members {
		m.stored = ""
		switch {
		case l.Thin && !other.Thin:
			m.path = other.Path
		case !l.Thin && other.Thin:
			m.Name = filepath.Base(m.Name)
		}
	}
	return other.Members
}

// Path returns the path of the file that the member was read from, or its name if it came with an archive.
func (m *Member) Path() string {
	if m.path == "" || m.origin != 0 {
		return m.Name
	}
	return m.path
}
