package archive

import (
	"fmt"
	"sync"

	"mc/lib/mem"
)

// Loader reads the files that the members of thin archives stand for, and keeps them until Close.
// The zero Loader is ready, and several goroutines may share it.
type Loader struct {
	mu     sync.Mutex
	files  []mem.File
	nested map[string]*Archive
}

// Load returns a member of the thin archive at archivePath with its Data and Size filled in.
// One that lives inside a regular archive comes back as that archive's member, under its own name.
func (l *Loader) Load(archivePath string, m Member) (Member, error) {
	path := MemberPath(archivePath, m.Name)
	if m.Origin == 0 {
		file, err := mem.OpenRegular(path)
		m.Data, m.Size = file.Data, uint64(len(file.Data))
		l.mu.Lock()
		defer l.mu.Unlock()
		l.files = append(l.files, file)
		return m, err
	}
	a, err := l.open(path)
	if err != nil {
		return m, err
	}
	inner, err := a.MemberAt(m.Origin)
	if err != nil {
		return m, fmt.Errorf("%s: %w", path, err)
	}
	return inner, nil
}

func (l *Loader) open(path string) (*Archive, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if a := l.nested[path]; a != nil {
		return a, nil
	}
	file, err := mem.OpenRegular(path)
	if err != nil {
		return nil, err
	}
	l.files = append(l.files, file)
	a, err := Parse(file.Data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if a.Thin {
		return nil, fmt.Errorf("%s: a thin archive cannot hold the contents of another's member", path)
	}
	if l.nested == nil {
		l.nested = map[string]*Archive{}
	}
	l.nested[path] = a
	return a, nil
}

// Close releases every file that has been loaded. Nothing read in place from them may be used afterwards.
func (l *Loader) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, file := range l.files {
		file.Close()
	}
	l.files, l.nested = nil, nil
}
