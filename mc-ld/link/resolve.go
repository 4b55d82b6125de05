package link

import (
	"debug/elf"
	"slices"
	"strings"

	"mc/lib/mem"
	"mc/mc-ld/config"
	"mc/mc-ld/glob"
	"mc/mc-ld/intern"
)

// Resolution walks the command line once, as GNU ld does, so that the same members are extracted in the same order.
// That order cannot be had in parallel, but the walk sees only integers that the parse phase has prepared,
// and takes a few nanoseconds a symbol.

// symID is the number of a global symbol's name. 0 is no symbol.
type symID = intern.ID

// rank orders definitions: a higher one replaces a lower.
type rank uint8

const (
	undefined rank = iota
	sharedDef
	weakDef
	commonDef
	strongDef
)

// flag is something that a file in the link says about a symbol.
type flag uint16

const (
	mentioned      flag = 1 << iota // by a relocatable object
	wanted                          // by a reference in one that is not weak
	hidden                          // its visibility there is hidden or internal
	protected                       // or protected, which hidden overrides
	inShared                        // a shared object defines it or refers to it
	wantedByShared                  // by a reference that is not weak, and names no version
	inOldVersion                    // a shared object defines it, but not as its default version

	groupTaken // a COMDAT group has this signature
	assigned   // a script defines it, so nothing is extracted for it
	provided   // a script would define it, so there is no looking back for it
	watched    // it has an entry in wraps or in traced
	lostDef    // a lost COMDAT group defines it
	forced     // the command line refers to it
	owed       // a shared object needs it, and the link fails unless looking back finds it
	tentative  // it is or was common, so a library may have its value

	bindingFlags = groupTaken - 1
	// ownOnly says that no shared object may define it.
	ownOnly = hidden | protected
	// anyReason is what a library serves in its own place on the command line. Looking back serves less.
	anyReason = wanted | wantedByShared | tentative
)

var visibilityFlags = [4]flag{elf.STV_INTERNAL: hidden, elf.STV_HIDDEN: hidden, elf.STV_PROTECTED: protected}

// binding packs one symbol of one file: its flags, its rank, and the number of its section's group.
type binding uint32

const (
	rankShift  = 7
	groupShift = 10
	maxGroups  = 1<<(32-groupShift) - 1
)

func (b binding) rank() rank                 { return rank(b >> rankShift & 7) }
func (b binding) group() uint32              { return uint32(b >> groupShift) }
func (b binding) withRank(r rank) binding    { return b | binding(r)<<rankShift }
func (b binding) withGroup(n uint32) binding { return b | binding(n)<<groupShift }

type symbolState struct {
	flags flag
	rank  rank
}

// symbolRef is a symbol of a file, by its index in that file's table.
type symbolRef struct {
	file  fileID
	index uint32
}

func (r symbolRef) order() uint64 { return uint64(r.file)<<32 | uint64(r.index) }

// resolution is what the resolve phase settles.
type resolution struct {
	states []symbolState
	// defs holds the winning definition of each symbol or, if there is none, the first reference from an object.
	defs        []symbolRef
	needed      []*file // the shared objects that the output names
	commons     map[symID]commonRoom
	duplicates  []symbolRef
	wraps       map[symID]symID
	traced      map[symID]bool
	copiedNeeds map[string]bool
	extractions []extraction
	entryName   string
	sharedNeeds sharedNeeds
}

// extraction records why a member joined the link.
type extraction struct {
	member *file
	symbol symID
	by     symbolRef
}

func (l *linker) resolveSymbols() {
	l.commons, l.wraps, l.traced, l.copiedNeeds = map[symID]commonRoom{}, map[symID]symID{}, map[symID]bool{}, map[string]bool{}
	l.fitSymbols()
	l.seedSymbols()
	var ordinary, lastResort []item
	for _, it := range l.items {
		if it.options.LastResort {
			lastResort = append(lastResort, it)
		} else {
			ordinary = append(ordinary, it)
		}
	}
	l.walk(ordinary)
	l.resolveGlobs(ordinary)
	l.lookBack(ordinary)
	for before := 0; before != len(l.files); {
		before = len(l.files)
		l.walk(lastResort)
		if before == len(l.files) && l.markOwed() {
			l.searchAgain(ordinary, owed, assigned|provided)
		}
		if before != len(l.files) {
			l.lookBack(ordinary)
		}
	}
	if l.log.failed() || l.needsLTO != nil {
		return
	}
	l.resolveVersioned()
	l.dynamic = l.cfg.PIC() || len(l.needed) > 0 || l.cfg.MELF != nil && l.cfg.MELF.Dynamic && !l.relocatable()
	l.printExtractions()
}

// fitSymbols makes room for the symbols that have been numbered.
func (l *linker) fitSymbols() {
	if n := l.names.Count(); n > len(l.states) {
		states, defs := l.states, l.defs
		n += n/8 + 256
		l.states, l.defs = mem.Large[symbolState](n), mem.Large[symbolRef](n)
		copy(l.states, states)
		copy(l.defs, defs)
	}
}

// intern numbers one name outside the parallel loops, before bindSymbols.
func (l *linker) intern(name string) symID {
	id := l.names.Number(&l.workers[0].names, name)
	l.fitSymbols()
	return id
}

func (l *linker) flagName(name string, flags flag) symID {
	id := l.intern(name)
	l.states[id].flags |= flags
	return id
}

// want refers to a symbol on behalf of the command line or a script.
func (l *linker) want(name string) {
	id := l.flagName(name, mentioned|wanted|forced)
	if l.defs[id] == (symbolRef{}) {
		l.defs[id] = l.addOwnSymbol(id, elf.Sym64{Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_NOTYPE)}, nil)
	}
	l.roots = append(l.roots, id)
}

// seedSymbols enters what the command line and the scripts say about symbols before any file does.
func (l *linker) seedSymbols() {
	names := slices.Concat(l.cfg.Undefined, l.cfg.RequireDefined, l.layout.Uses)
	l.entryName = l.cfg.Entry
	for _, s := range l.scripts {
		names = append(names, s.Externs...)
		if s.Entry != "" && l.cfg.Entry == "" {
			l.entryName = s.Entry
		}
	}
	if _, isNumber := parseAddress(l.entryName); l.entryName != "" && !isNumber {
		names = append(names, l.entryName)
	} else if l.entryName == "" && l.executable() {
		l.entryName = "_start"
		l.roots = append(l.roots, l.flagName(l.entryName, wanted))
	}
	for _, s := range l.layout.Symbols {
		if s.Provide {
			if id := l.names.Find(s.Name); id != 0 {
				l.states[id].flags |= provided
			}
		} else {
			l.flagName(s.Name, assigned)
			names = append(names, s.Uses...)
		}
	}
	for _, name := range names {
		l.want(name)
	}
	for _, name := range l.cfg.Wrap {
		id := l.flagName(name, watched)
		l.wraps[id] = l.intern("__wrap_" + name)
		l.wraps[l.flagName("__real_"+name, watched)] = id
	}
	for _, name := range l.cfg.TraceSymbols {
		l.traced[l.flagName(name, watched)] = true
	}
}

// walk takes the items in order. A group is searched again until it yields nothing new.
func (l *linker) walk(items []item) {
	var starts []int
	for i, it := range items {
		switch {
		case it.group > 0:
			starts = append(starts, i)
		case it.group < 0 && len(starts) > 0:
			l.searchAgain(items[starts[len(starts)-1]:i], anyReason, assigned)
			starts = starts[:len(starts)-1]
		case it.library != nil && it.options.WholeArchive:
			for n := range it.library.members {
				l.extract(&it.library.members[n], 0)
			}
		case it.library != nil:
			l.searchLibrary(it.library, anyReason, assigned)
		case it.file != nil && it.file.shared != nil:
			l.offerShared(it.file, it.options)
			if it.options.CopyNeeded {
				l.joinDependencies(it.file)
			}
		case it.file != nil:
			l.join(it.file)
		}
	}
	if len(starts) > 0 { // GNU ld closes a group that is left open
		l.searchAgain(items[starts[0]:], anyReason, assigned)
	}
}

func (l *linker) searchAgain(items []item, by, except flag) {
	for before := 0; before != len(l.files); {
		before = len(l.files)
		for _, it := range items {
			if it.library != nil {
				l.searchLibrary(it.library, by, except)
			} else if it.file != nil && it.file.shared != nil && it.file.id == 0 && l.serves(it.file, by, except) {
				l.joinShared(it.file)
			}
		}
	}
}

// lookBack lets earlier libraries serve the references that would otherwise fail the link.
func (l *linker) lookBack(items []item) {
	if !l.cfg.LookBack && !l.cfg.ReportUndefined.Or(l.executable()) {
		return
	}
	before := len(l.extractions)
	l.searchAgain(items, wanted, assigned|provided)
	if e := l.extractions[before:]; l.cfg.WarnBackrefs && len(e) > 0 { // the rest may only follow from the first
		l.log.warnf("%s refers back to `%s' in %s, which GNU ld would not find", l.extractor(e[0]), l.nameOf(e[0].symbol), e[0].member)
	}
}

// resolveGlobs implements --undefined-glob.
func (l *linker) resolveGlobs(items []item) {
	if len(l.cfg.UndefinedGlobs) == 0 {
		return
	}
	patterns := glob.NewSet(l.cfg.UndefinedGlobs)
	var names []string
	consider := func(id symID) {
		if _, ok := patterns.First(l.names.Text[id]); ok {
			names = append(names, l.names.Text[id])
		}
	}
	// Only what an object defines: wanting a weak reference would make it an error.
	for id, s := range l.states {
		if s.rank > sharedDef {
			consider(symID(id))
		}
	}
	for _, it := range items {
		for i := 0; it.library != nil && i < len(it.library.members); i++ {
			for _, id := range it.library.members[i].defines {
				consider(id)
			}
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		l.want(name)
	}
	l.searchAgain(items, wanted, assigned)
}

func (l *linker) admit(f *file) bool {
	switch {
	case f.irOnly:
		l.needsLTO = f
	case f.err != nil:
		l.log.errorf("%s: %w", f, f.err)
	default:
		f.id = fileID(len(l.files))
		l.files = append(l.files, f)
		if l.cfg.Trace {
			l.printf("%s", f)
		}
		return true
	}
	return false
}

// join adds a file's symbols to the link.
func (l *linker) join(f *file) bool {
	if !l.admit(f) {
		return false
	}
	states, defs := l.states, l.defs
	for i := range f.groups {
		if g := &f.groups[i]; g.signature != 0 {
			g.lost = states[g.signature].flags&groupTaken != 0
			states[g.signature].flags |= groupTaken
			if g.lost {
				f.endSec -= secID(g.sections)
			}
		}
	}
	for i, b := range f.bindings {
		id, ref := f.ids[i], symbolRef{f.id, f.firstGlobal + uint32(i)}
		if states[id].flags&watched != 0 {
			id = l.watch(f, i)
		}
		s, r := &states[id], b.rank()
		s.flags |= flag(b) & bindingFlags
		if n := b.group(); n != 0 && f.groups[n-1].lost {
			r = undefined
			if s.rank == undefined {
				s.flags |= lostDef | wanted
			}
		}
		switch {
		case r == undefined:
			if s.rank == undefined && f.shared == nil && defs[id].index == 0 {
				defs[id] = ref
			}
		case r == commonDef || s.rank == commonDef:
			l.meetCommon(id, ref, r)
		case r > s.rank:
			s.rank, defs[id] = r, ref
		case r == strongDef:
			l.duplicates = append(l.duplicates, ref)
		}
	}
	return true
}

// watch applies --wrap and --trace-symbol to a file's i-th global symbol.
func (l *linker) watch(f *file, i int) symID {
	defines := f.bindings[i].rank() != undefined
	if to, ok := l.wraps[f.ids[i]]; ok && !defines && f.shared == nil {
		f.ids[i] = to
	}
	id := f.ids[i]
	if l.traced[id] && defines {
		l.printf("%s: definition of %s", f, l.nameOf(id))
	} else if l.traced[id] {
		l.printf("%s: reference to %s", f, l.nameOf(id))
	}
	return id
}

func (l *linker) elfSymbol(ref symbolRef) *elf.Sym64 { return &l.files[ref.file].syms[ref.index] }

func (l *linker) offerShared(f *file, options config.Input) {
	if f.id == 0 && (f.err != nil || !options.AsNeeded || l.serves(f, anyReason, assigned)) {
		l.joinShared(f)
	}
}

func (l *linker) joinShared(f *file) {
	if !slices.ContainsFunc(l.needed, func(g *file) bool { return g.shared.soname == f.shared.soname }) && l.join(f) {
		l.needed = append(l.needed, f)
	}
}

// serves reports whether --as-needed keeps a shared object: it defines what an object wants, or what a kept library
// wants without listing it as a dependency.
func (l *linker) serves(f *file, by, except flag) bool {
	for _, kept := range l.needed {
		if slices.Contains(kept.shared.needs, f.shared.soname) {
			by &^= wantedByShared
		}
	}
	for i, b := range f.bindings {
		if s := l.states[f.ids[i]]; b.rank() != undefined && s.flags&ownOnly == 0 &&
			(s.isOpen(by, except) || s.lacksValue(by) && f.givesValue(f.firstGlobal+uint32(i))) {
			return true
		}
	}
	return false
}

// resolvedName returns the name that a symbol with a version is resolved under.
// A default version, name@@V, defines the plain name.
func resolvedName(name string) string {
	plain, _, _ := strings.Cut(name, "@@")
	return plain
}
