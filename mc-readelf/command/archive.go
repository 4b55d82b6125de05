package command

import (
	"errors"

	"mc/lib/archive"
	"mc/mc-readelf/view"
)

// library is an archive that is being shown.
type library struct {
	*archive.Archive
	path   string
	loader archive.Loader
}

// load returns what a member is called, and its contents.
func (l *library) load(m archive.Member) (view.Source, []byte, error) {
	source := view.Source{Path: l.path, Member: m.Name, Label: l.path + "(" + m.Name + ")"}
	if !l.Thin {
		return source, m.Data, nil
	}
	loaded, err := l.loader.Load(l.path, m)
	if m.Origin != 0 {
		source.Member = archive.MemberPath(l.path, m.Name) + "(" + loaded.Name + ")"
	}
	source.Label = l.path + "[" + source.Member + "]"
	return source, loaded.Data, err
}

func (r *reader) showArchive(path string, data []byte) error {
	a, err := archive.Parse(data)
	if err != nil {
		return err
	}
	l := &library{Archive: a, path: path}
	defer l.loader.Close()
	if r.options.ArchiveIndex && len(data) > len(archive.Magic) { // an empty archive needs no index
		if err := r.showIndex(l); err != nil {
			r.fail("error", path+": "+err.Error())
		}
	}
	if !r.options.OfObjects() {
		return nil
	}
	members, damage := a.Members()
	for _, m := range members {
		if source, data, err := l.load(m); err != nil {
			r.fail("error", path+": "+err.Error())
		} else {
			r.showObject(source, data)
		}
	}
	return damage
}

func (r *reader) showIndex(l *library) error {
	if l.NumSymbols() == 0 {
		return errors.New("the archive has no index")
	}
	index := view.Index{Path: l.path, NamesSize: l.IndexNamesSize()}
	sources := map[uint64]view.Source{} // so that no file is loaded twice, in whatever order the names come
	for symbol, offset := range l.Symbols() {
		if _, known := sources[offset]; !known {
			m, err := l.MemberAt(offset)
			if err != nil {
				return err
			}
			sources[offset], _, _ = l.load(m) // the name is enough
		}
		if n := len(index.Members); n == 0 || index.Members[n-1].Offset != offset {
			index.Members = append(index.Members, view.IndexedMember{Source: sources[offset], Offset: offset})
		}
		last := &index.Members[len(index.Members)-1]
		last.Symbols = append(last.Symbols, symbol)
	}
	r.printer.Index(index)
	return nil
}
