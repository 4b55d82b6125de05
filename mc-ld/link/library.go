package link

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"

	"mc/lib/archive"
	"mc/lib/mem"
	"mc/lib/par"
	"mc/mc-ld/macho"
)

// library is an archive, or the objects between --start-lib and --end-lib.
type library struct {
	path    string
	data    []byte // nil for --start-lib
	archive *archive.Archive
	members []member
	whole   bool // --whole-archive applies somewhere, so every member is read
	indexed bool // members come from the archive's index, and are read only when they look needed
	// versioned says that the index has names with versions, which readSymbols must see for itself.
	versioned bool
	// irOnly is a member that may define anything, since there is no index to speak for its IR.
	irOnly *file
}

type member struct {
	library *library
	offset  uint64
	defines []symID
	file    *file // nil until it is read
	queued  atomic.Bool
	joined  bool
}

// parseInputs numbers the names of everything that is likely to join the link, on all cores.
// Which members do join is for resolveSymbols to say; reading one too many or too few changes only the time.
func (l *linker) parseInputs() {
	l.each(len(l.libraries), func(_ *worker, i int) {
		if err := l.openLibrary(l.libraries[i]); err != nil {
			l.log.errorf("%s: %w", l.libraries[i].path, err)
		}
	})
	if l.log.failed() {
		return
	}
	files := slices.Clone(l.listed)
	count := 256
	for _, lib := range l.libraries {
		if lib.indexed {
			count += lib.archive.NumSymbols()
		}
		for i := range lib.members {
			files = append(files, lib.members[i].file)
		}
	}
	l.each(len(files), func(_ *worker, i int) { l.readFile(files[i]) })
	for _, f := range files {
		count += max(len(f.syms)-int(f.firstGlobal), 0) + 1
	}
	l.names.Init(count, len(l.workers))
	l.each(len(l.libraries)+len(files), func(w *worker, i int) {
		if i >= len(l.libraries) {
			l.numberFile(w, files[i-len(l.libraries)], nil)
		} else if l.libraries[i].indexed {
			l.readIndex(w, l.libraries[i])
		}
	})
	for _, lib := range l.libraries {
		if !lib.indexed {
			lib.indexByHand()
		}
	}
	l.readAhead()
}

func (l *linker) readFile(f *file) {
	if f.err == nil {
		f.err = l.readHeaders(f)
	}
}

func (l *linker) numberFile(w *worker, f *file, indexed []symID) {
	switch {
	case f.err != nil || f.irOnly:
	case f.shared != nil:
		f.err = l.readSharedSymbols(w, f)
	default:
		f.err = l.readSymbols(w, f, indexed)
	}
}

// openLibrary finds an archive's index or, if that will not be used, its members.
func (l *linker) openLibrary(lib *library) (err error) {
	if lib.data == nil {
		return nil
	}
	if lib.archive, err = archive.Parse(lib.data); err != nil {
		return err
	}
	if lib.indexed = lib.archive.HasIndex && !lib.whole; lib.indexed {
		return nil
	}
	all, err := lib.archive.Members()
	lib.members = make([]member, len(all))
	l.eachSpan(len(all), 256, func(_ *worker, from, to int) {
		for i := from; i < to; i++ {
			lib.members[i].library, lib.members[i].file = lib, l.memberFile(lib, all[i], nil)
		}
	})
	return err
}

func (l *linker) memberAt(lib *library, offset uint64) *file {
	m, err := lib.archive.MemberAt(offset)
	return l.memberFile(lib, m, err)
}

func (l *linker) memberFile(lib *library, m archive.Member, err error) *file {
	f := &file{path: lib.path, member: m.Name, inLibrary: true}
	if err == nil && lib.archive.Thin {
		l.noteOpened(archive.MemberPath(lib.path, m.Name), mem.File{})
		m, err = l.thin.Load(lib.path, m)
	}
	f.raw, f.err = m.Data, err
	return f
}

func (l *linker) readIndex(w *worker, lib *library) {
	n := lib.archive.NumSymbols()
	l.names.Begin()
	defer l.names.End(&w.names)
	type run struct {
		offset   uint64
		from, to int
	}
	var runs []run
	ids := w.symIDs.Make(n)[:0]
	// An index spells names as its members do. Looking at each member of every archive would page it in, which
	// adds 7% to a small static link, so the first entry speaks for the rest: mc-ar puts those of Mach-O first.
	var hasMachO, isMachO bool
	for name, offset := range lib.archive.Symbols() {
		if len(runs) == 0 || runs[len(runs)-1].offset != offset {
			isMachO = (hasMachO || len(runs) == 0) && macho.Is(l.memberAt(lib, offset).raw)
			hasMachO = hasMachO || isMachO
			runs = append(runs, run{offset, len(ids), len(ids)})
		}
		runs[len(runs)-1].to++
		if isMachO {
			name = macho.SymbolName(name)
		}
		if strings.IndexByte(name, '@') >= 0 {
			name, lib.versioned = resolvedName(name), true
		}
		ids = ids[:len(ids)+1]
		l.names.Add(&w.names, name, 0, &ids[len(ids)-1])
	}
	l.names.Flush(&w.names)
	slices.SortStableFunc(runs, func(a, b run) int { return cmp.Compare(a.offset, b.offset) }) // BSD sorts by name
	lib.members = make([]member, 0, len(runs))
	for _, r := range runs {
		if last := len(lib.members) - 1; last >= 0 && lib.members[last].offset == r.offset {
			lib.members[last].defines = append(lib.members[last].defines, ids[r.from:r.to]...)
		} else {
			lib.members = append(lib.members, member{library: lib, offset: r.offset, defines: ids[r.from:r.to:r.to]})
		}
	}
}

// indexByHand lists what each member defines, for a library whose members have all been read.
func (lib *library) indexByHand() {
	if lib.whole {
		return
	}
	for i := range lib.members {
		m := &lib.members[i]
		if m.file.irOnly && lib.irOnly == nil {
			lib.irOnly = m.file
		}
		for n, b := range m.file.bindings {
			if b.rank() != undefined {
				m.defines = append(m.defines, m.file.ids[n])
			}
		}
	}
}

// read returns a member's object, reading it if that has not been done.
func (l *linker) read(w *worker, m *member) *file {
	if m.file == nil {
		f := l.memberAt(m.library, m.offset)
		l.readFile(f)
		if m.library.versioned {
			l.numberFile(w, f, nil)
		} else {
			l.numberFile(w, f, m.defines)
		}
		m.file = f
	}
	return m.file
}

// readAhead reads the members that the listed objects lead to, taking each symbol from the first that offers it.
func (l *linker) readAhead() {
	var members []*member
	provider := mem.Large[uint32](l.names.Count()) // an index into members, plus 1
	for _, it := range slices.Backward(l.items) {
		if it.file != nil && it.file.shared != nil {
			it.file.eachDefinition(func(id symID) { provider[id] = 0 })
		} else if it.library != nil && it.library.indexed {
			for i := range slices.Backward(it.library.members) {
				members = append(members, &it.library.members[i])
				for _, id := range it.library.members[i].defines {
					provider[id] = uint32(len(members))
				}
			}
		}
	}
	if len(members) == 0 {
		return
	}
	var certain []*file
	for _, f := range l.listed {
		if f.shared == nil {
			certain = append(certain, f)
		}
	}
	for _, lib := range l.libraries {
		for i := 0; lib.whole && i < len(lib.members); i++ {
			certain = append(certain, lib.members[i].file)
		}
	}
	for _, f := range certain {
		f.eachDefinition(func(id symID) { provider[id] = 0 })
	}
	follow := func(f *file, push func(*member)) {
		for i, b := range f.bindings {
			if id := f.ids[i]; flag(b)&wanted != 0 && int(id) < len(provider) && provider[id] != 0 {
				if m := members[provider[id]-1]; !m.queued.Load() && !m.queued.Swap(true) {
					push(m)
				}
			}
		}
	}
	var seed []*member
	for _, f := range certain {
		follow(f, func(m *member) { seed = append(seed, m) })
	}
	par.Drain(len(l.workers), seed, func(stack *par.Stack[*member], m *member) {
		follow(l.read(&l.workers[stack.Worker], m), stack.Push)
	})
}

func (f *file) eachDefinition(visit func(symID)) {
	for i, b := range f.bindings {
		if b.rank() != undefined {
			visit(f.ids[i])
		}
	}
}
