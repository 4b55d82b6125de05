package link

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"mc/lib/mem"
	"mc/mc-ld/config"
	"mc/mc-ld/order"
)

// sharedInfo is what a shared object has beyond its symbols.
type sharedInfo struct {
	byValue  []uint32 // the indexes of its global symbols, once globalsAt has needed them
	soname   string
	needs    []string
	runpath  string
	audit    string
	searched bool     // found by -l, so that its file name alone stands in for a missing soname
	versym   []uint16 // beside syms, or nil
	versions []string // the names of the versions that it defines, by index
}

const (
	versionLocal  = 0
	versionGlobal = 1
	versionHidden = 0x8000
)

// versionOf returns the index of symbol i's version, with the bit that marks it as not the default.
func (s *sharedInfo) versionOf(i uint32) uint16 {
	if int(i) < len(s.versym) {
		return s.versym[i]
	}
	return versionGlobal
}

// versionName returns the name of the version that defines symbol i, or "".
func (s *sharedInfo) versionName(i uint32) string {
	if v := s.versionOf(i) &^ versionHidden; v > versionGlobal && int(v) < len(s.versions) {
		return s.versions[v]
	}
	return ""
}

// isUntypedCode reports whether a shared object's symbol is a label in code, as assembly without .type leaves it.
func (f *file) isUntypedCode(sym *elf.Sym64) bool {
	return elf.ST_TYPE(sym.Info) == elf.STT_NOTYPE && int(sym.Shndx) < len(f.elf.Sections) &&
		isCode(elf.SectionFlag(f.elf.Sections[sym.Shndx].Flags))
}

// readDynamic reads a shared object's name, dependencies and versions.
func (f *file) readDynamic() error {
	s := f.shared
	s.soname = f.path
	if s.searched {
		s.soname = filepath.Base(f.path)
	}
	for i := range f.elf.Sections {
		kind := elf.SectionType(f.elf.Sections[i].Type)
		if kind != elf.SHT_DYNAMIC && kind != elf.SHT_GNU_VERSYM && kind != elf.SHT_GNU_VERDEF {
			continue
		}
		data, err := f.elf.Contents(uint32(i))
		switch {
		case err != nil:
		case kind == elf.SHT_GNU_VERSYM:
			s.versym = mem.View[uint16](data)
		case kind == elf.SHT_GNU_VERDEF:
			err = f.readVersionNames(data)
		default:
			err = f.readTags(f.elf.Dynamic(data))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *file) readTags(entries []elf.Dyn64) error {
	s := f.shared
	for _, d := range entries {
		switch elf.DynTag(d.Tag) {
		case elf.DT_SONAME:
			s.soname = mem.CString(f.strtab, uint32(d.Val))
		case elf.DT_NEEDED:
			s.needs = append(s.needs, mem.CString(f.strtab, uint32(d.Val)))
		case elf.DT_RUNPATH, elf.DT_RPATH:
			s.runpath = mem.CString(f.strtab, uint32(d.Val))
		case elf.DT_AUDIT:
			s.audit = mem.CString(f.strtab, uint32(d.Val))
		case elf.DT_FLAGS_1:
			if d.Val&uint64(elf.DF_1_PIE) != 0 {
				return errors.New("is an executable, not a shared library")
			}
		}
	}
	return nil
}

func (f *file) readVersionNames(data []byte) error {
	s, le := f.shared, binary.LittleEndian
	for at := uint64(0); len(data) > 0; {
		if at+verdefSize > uint64(len(data)) || at+uint64(le.Uint32(data[at+12:]))+verdauxSize > uint64(len(data)) {
			return errors.New("the version definitions are cut short")
		}
		index, aux, next := le.Uint16(data[at+4:])&^versionHidden, le.Uint32(data[at+12:]), le.Uint32(data[at+16:])
		for len(s.versions) <= int(index) {
			s.versions = append(s.versions, "")
		}
		s.versions[index] = mem.CString(f.strtab, le.Uint32(data[at+uint64(aux):]))
		at += uint64(next)
		if next == 0 {
			break
		}
	}
	return nil
}

func (l *linker) readSharedSymbols(w *worker, f *file) error {
	if err := f.readDynamic(); err != nil {
		return err
	}
	globals := f.syms[f.firstGlobal:]
	f.ids, f.bindings = w.symIDs.Make(len(globals)), w.bindings.Make(len(globals))
	l.names.Begin()
	defer l.names.End(&w.names)
	for i := range globals {
		s, b := &globals[i], binding(inShared)
		switch version := f.shared.versionOf(f.firstGlobal + uint32(i)); {
		case s.Shndx == uint16(elf.SHN_UNDEF) && elf.ST_BIND(s.Info) == elf.STB_WEAK:
		case s.Shndx == uint16(elf.SHN_UNDEF) && version&^versionHidden > versionGlobal: // one of its dependencies has it
		case s.Shndx == uint16(elf.SHN_UNDEF):
			b |= binding(wantedByShared)
		case version&versionHidden != 0 || version == versionLocal:
			b |= binding(inOldVersion)
		default:
			b = b.withRank(sharedDef)
		}
		f.bindings[i] = b
		l.names.Add(&w.names, mem.CString(f.strtab, s.Name), 0, &f.ids[i])
	}
	return nil
}

// sharedNeeds is what the shared objects of a link need and cannot have.
type sharedNeeds struct {
	missing map[symID]*file // with the first object that needs each
	files   int             // how many the link had when this was worked out
}

func (l *linker) reportsSharedNeeds() bool { return l.cfg.ReportShlibUndef.Or(l.executable()) }

// followSharedNeeds follows the dependencies of the shared objects in an executable's link. What they define or refer to
// must be exported, and what the direct ones need must be defined somewhere.
// Indirect ones never serve the program itself.
func (l *linker) followSharedNeeds() {
	if l.sharedNeeds.files == len(l.files) || !l.reportsSharedNeeds() && !l.executable() {
		return
	}
	indirect, complete := l.indirectLibraries()
	missing := map[symID]*file{}
	l.sharedNeeds = sharedNeeds{missing, len(l.files)}
	for _, f := range l.needed {
		for i, id := range f.ids {
			if f.bindings[i].rank() != undefined {
				continue
			}
			sym := &f.syms[int(f.firstGlobal)+i]
			if s := l.states[id]; sym.Shndx == uint16(elf.SHN_UNDEF) && elf.ST_BIND(sym.Info) != elf.STB_WEAK && missing[id] == nil &&
				(s.rank == undefined && s.flags&inOldVersion == 0 || s.rank > sharedDef && s.flags&hidden != 0) {
				missing[id] = f
			}
		}
	}
	for _, f := range indirect {
		globals := f.syms[f.firstGlobal:]
		ids := make([]symID, len(globals))
		l.eachSpan(len(globals), 256, func(_ *worker, from, to int) {
			for i := from; i < to; i++ {
				ids[i] = l.names.Find(mem.CString(f.strtab, globals[i].Name))
			}
		})
		for i, id := range ids {
			if id == 0 {
				continue
			}
			if l.states[id].flags |= inShared; globals[i].Shndx != uint16(elf.SHN_UNDEF) {
				delete(missing, id)
			}
		}
	}
	if !complete || !l.reportsSharedNeeds() { // a dependency that was not found may have them
		clear(missing)
	}
	for _, name := range l.cfg.IgnoreUnresolved {
		delete(missing, l.names.Find(name))
	}
}

// markOwed flags the symbols that checkSharedNeeds would report, and says whether there are any.
func (l *linker) markOwed() bool {
	l.followSharedNeeds()
	for id := range l.sharedNeeds.missing {
		l.states[id].flags |= owed
	}
	return len(l.sharedNeeds.missing) > 0
}

func (l *linker) checkSharedNeeds() {
	l.followSharedNeeds()
	for id, f := range l.sharedNeeds.missing {
		switch state := l.states[id]; {
		case state.rank == undefined:
			l.reportUnresolved("%s: undefined reference to `%s'", f, l.nameOf(id))
		case state.rank > sharedDef && state.flags&hidden != 0 && !l.isInSharedObject(id):
			l.log.faultf("hidden symbol `%s' in %s is referenced by %s", l.nameOf(id), l.files[l.defs[id].file], f)
		}
	}
}

func (l *linker) isInSharedObject(id symID) bool {
	return slices.ContainsFunc(l.needed, func(f *file) bool {
		for i, candidate := range f.ids {
			if candidate == id && f.syms[int(f.firstGlobal)+i].Shndx != uint16(elf.SHN_UNDEF) {
				return true
			}
		}
		return false
	})
}

// indirectLibraries returns the shared objects that the loader will bring in besides those that the output names,
// and whether all were found.
func (l *linker) indirectLibraries() (indirect []*file, complete bool) {
	complete = true
	queue := slices.Clone(l.needed)
	seen := map[string]bool{}
	for _, f := range queue {
		seen[f.shared.soname] = true
	}
	for i := 0; i < len(queue); i++ {
		for _, name := range queue[i].shared.needs {
			if seen[name] {
				continue
			}
			seen[name] = true
			if f := l.findDependency(queue[i], name); f != nil {
				queue = append(queue, f)
			} else {
				complete = false
			}
		}
	}
	return queue[len(l.needed):], complete
}

func (l *linker) findDependency(of *file, name string) *file {
	for _, f := range l.listed {
		if f.shared != nil && f.shared.soname == name {
			return f
		}
	}
	origin := strings.NewReplacer("$ORIGIN", filepath.Dir(of.path), "${ORIGIN}", filepath.Dir(of.path))
	// The loader's folders are those of the machine that runs the program, which the sysroot stands for.
	loaderDirs := func(dirs []string) (found []string) {
		for _, dir := range dirs {
			if filepath.IsAbs(dir) {
				dir = l.cfg.Sysroot + dir
			}
			found = append(found, origin.Replace(dir))
		}
		return found
	}
	dirs := slices.Concat(l.cfg.RpathLinks, loaderDirs(l.cfg.Rpaths), filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")),
		loaderDirs(filepath.SplitList(of.shared.runpath)), []string{filepath.Dir(of.path)}, slices.Collect(l.searchPath()))
	paths := []string{name}
	if !strings.Contains(name, "/") {
		paths = nil
		for _, dir := range dirs {
			if dir != "" {
				paths = append(paths, l.cfg.InSysroot(dir)+"/"+name)
			}
		}
	}
	for _, path := range paths {
		if data, err := l.open(path); err == nil && isShared(data) {
			f := &file{path: path, raw: data, shared: &sharedInfo{searched: true}}
			if l.readHeaders(f) == nil && f.readDynamic() == nil {
				return f
			}
		}
	}
	return nil
}

// joinDependencies implements --copy-dt-needed-entries: a library's dependencies are searched as if --as-needed.
func (l *linker) joinDependencies(of *file) {
	for _, name := range of.shared.needs {
		f := l.findDependency(of, name)
		if f == nil || f.id != 0 || l.copiedNeeds[name] {
			continue
		}
		l.copiedNeeds[name] = true
		if f.ids == nil {
			l.numberFile(&l.workers[0], f, nil)
			l.fitSymbols()
		}
		l.offerShared(f, config.Input{AsNeeded: true})
		l.joinDependencies(f)
	}
}

// globalsAt returns the indexes of a shared object's global symbols that have a value.
func (f *file) globalsAt(value uint64) []uint32 {
	valueOf := func(index uint32) uint64 { return f.syms[index].Value }
	if f.shared.byValue == nil {
		f.shared.byValue = make([]uint32, len(f.ids))
		for i := range f.shared.byValue {
			f.shared.byValue[i] = f.firstGlobal + uint32(i)
		}
		order.ByKey(f.shared.byValue, valueOf)
	}
	all := f.shared.byValue
	from := sort.Search(len(all), func(i int) bool { return valueOf(all[i]) >= value })
	to := sort.Search(len(all), func(i int) bool { return valueOf(all[i]) > value })
	return all[from:to]
}
