package layout

import (
	"debug/elf"
	"slices"
	"strings"

	"mc/lib/elffile"
	"mc/lib/par"
	"mc/mc-ld/script"
)

// traits are the properties of a section that decide its place, its region and its segment.
type traits uint8

const (
	allocated traits = 1 << iota
	hasBytes         // it is not NOBITS
	readOnly
	code
	threadLocal
	data // it holds loaded bytes that are not code

	loaded = allocated | hasBytes
)

func (t traits) has(all traits) bool { return t&all == all }

// overlaid reports whether the section is like .tbss, which takes no addresses from the sections after it.
func (t traits) overlaid() bool { return t&(threadLocal|hasBytes) == threadLocal }

// summary is what a set of input sections have between them.
type summary struct {
	count              int
	anyFlags, allFlags elf.SectionFlag
	typ                elf.SectionType // that of all with bytes, PROGBITS if they differ, or NULL if there are none
	align              uint8
	hasSize, hasData   bool
}

func (s *summary) add(in *Section) {
	one := summary{count: 1, anyFlags: in.Flags, allFlags: in.Flags, align: in.Align, hasSize: in.Size != 0}
	if in.Type != elf.SHT_NOBITS {
		one.typ, one.hasData = in.Type, in.Flags&elf.SHF_EXECINSTR == 0
	}
	s.merge(&one)
}

func (s *summary) merge(other *summary) {
	if s.count == 0 {
		*s = *other
		return
	}
	if other.count == 0 {
		return
	}
	s.count += other.count
	s.anyFlags |= other.anyFlags
	s.allFlags &= other.allFlags
	s.align = max(s.align, other.align)
	s.hasSize, s.hasData = s.hasSize || other.hasSize, s.hasData || other.hasData
	if s.typ == elf.SHT_NULL {
		s.typ = other.typ
	} else if other.typ != elf.SHT_NULL && other.typ != s.typ {
		s.typ = elf.SHT_PROGBITS
	}
}

func (s *summary) traits() traits {
	var t traits
	set := func(trait traits, holds bool) {
		if holds {
			t |= trait
		}
	}
	set(allocated, s.anyFlags&elf.SHF_ALLOC != 0)
	set(hasBytes, s.typ != elf.SHT_NULL)
	set(readOnly, s.anyFlags&elf.SHF_WRITE == 0)
	set(code, s.anyFlags&elf.SHF_EXECINSTR != 0)
	set(threadLocal, s.anyFlags&elf.SHF_TLS != 0)
	set(data, s.hasData && t.has(allocated))
	return t
}

// share is a run of the input sections that one goroutine looks after.
type share struct {
	first, end int
	counts     []uint32 // of its sections in each group
	orphans    []orphan
}

const (
	minShare    = 16384 // the number of sections that repays waking a core
	manyOrphans = 1024  // a share with this many probably has little else
)

// Place gathers the live sections, which are in link order from index 1, into output sections.
// Layout keeps the slice.
func (l *Layout) Place(sections []Section) error {
	l.inputs = sections
	shares := l.count()
	for s := range l.inOrder {
		if s.desc.Constraint != script.Always && l.applyConstraint(s) {
			shares = l.count()
		}
	}
	for s := range l.inOrder {
		l.describeSection(s)
		l.census.add(s)
	}
	l.placeOrphans(l.gatherOrphans(shares))
	err := l.reportOrphans(shares)
	l.inheritLoadRegions()
	for l.arrange(shares); l.cfg.NonContiguousMemory && l.spill(); l.arrange(shares) {
		shares = l.count()
		for s := range l.inOrder {
			l.describeSection(s)
		}
	}
	return err
}

func (l *Layout) arrange(shares []share) {
	l.distribute(shares)
	for i := range l.groups {
		l.sortGroup(&l.groups[i])
	}
	l.chooseOutputs()
}

// count sums up the sections of each group, and lists the orphans.
func (l *Layout) count() []share {
	shares := make([]share, max(1, min(par.Workers(), len(l.inputs)/minShare)))
	summaries := make([][]summary, len(shares))
	par.For(len(shares), func(n int) {
		s := share{first: max(1, len(l.inputs)*n/len(shares)), end: len(l.inputs) * (n + 1) / len(shares)}
		groups := make([]summary, len(l.groups))
		for id := s.first; id < s.end; id++ {
			in := &l.inputs[id]
			if !in.Live {
				continue
			}
			if r := in.Rule &^ keptRule; r == noRule {
				if len(s.orphans) == manyOrphans {
					s.orphans = withRoom(s.orphans, s.end-id)
				}
				s.orphans = append(s.orphans, orphan{l.host.SectionName(SectionID(id)), SectionID(id)})
			} else if rule := &l.rules[r]; !rule.discard {
				groups[rule.group].add(in)
			}
		}
		s.counts = make([]uint32, len(groups))
		for i := range groups {
			s.counts[i] = uint32(groups[i].count)
		}
		shares[n], summaries[n] = s, groups
	})
	for i := range l.groups {
		l.groups[i].summary = summary{}
		for _, groups := range summaries {
			l.groups[i].merge(&groups[i])
		}
	}
	return shares
}

// groupsOf yields the groups of a section in order.
func (l *Layout) groupsOf(s *section) func(func(*group) bool) {
	return func(yield func(*group) bool) {
		for i := range s.body {
			if _, ok := s.body[i].Statement.(*script.InputSections); ok && !yield(&l.groups[s.body[i].index]) {
				return
			}
		}
	}
}

func (l *Layout) summarize(s *section) (all summary) {
	for g := range l.groupsOf(s) {
		all.merge(&g.summary)
	}
	return all
}

// applyConstraint disables a section whose ONLY_IF does not hold, and reports whether that gave inputs other rules.
func (l *Layout) applyConstraint(s *section) bool {
	all := l.summarize(s)
	if writable := all.anyFlags&elf.SHF_WRITE != 0; writable == (s.desc.Constraint == script.OnlyIfWritable) {
		return false
	}
	s.disabled = true
	if all.count == 0 {
		return false
	}
	for id := range l.inputs {
		if in := &l.inputs[id]; in.Live && l.groups[l.rules[in.Rule&^keptRule].group].section == s {
			in.Rule = l.rematch(SectionID(id), 0)
		}
	}
	return true
}

// describeSection works out the traits, type and flags of a section from its contents.
func (l *Layout) describeSection(s *section) {
	if s.disabled {
		return
	}
	all := l.summarize(s)
	s.hasInput = all.count > 0
	s.used, s.traits = false, 0
	for i := range s.body {
		switch s.body[i].Statement.(type) {
		case *script.InputSections:
			continue
		case *script.Data:
			s.traits |= loaded
			if !s.used {
				s.traits |= readOnly
			}
		}
		s.used = true
	}
	if s.hasInput {
		s.used, s.traits = true, s.traits&^readOnly|all.traits()
	}
	switch {
	case s.desc.Kind == script.NoLoad:
		s.traits &^= hasBytes
	case s.desc.Kind == script.NoAlloc:
		s.traits &^= allocated
	case s.desc.ReadOnly:
		s.traits |= readOnly
	case l.cfg.OMagic && s.Name == ".text":
		s.traits &^= readOnly
	case s.Name == ".text" && s.region != nil: // firmware keeps its tables of constructors there
		s.traits |= readOnly
	}
	if s.desc.Type != nil && s.used {
		if all.typ = elf.SectionType(l.constant(s.desc.Type)); all.typ != elf.SHT_NOBITS {
			s.traits |= hasBytes
		}
	} else if typ := typeByName(s.Name); typ != elf.SHT_NULL && (typ != elf.SHT_NOTE || !s.hasInput) {
		all.typ = typ
	}
	s.Type = all.typ
	const fromAll = elf.SHF_MERGE | elf.SHF_STRINGS | elf.SHF_GROUP | elffile.FlagPureCode
	s.Flags = all.allFlags & fromAll
	if s.traits.has(loaded) && len(s.body) > 1 && s.hasData() {
		s.Flags &^= elf.SHF_MERGE | elf.SHF_STRINGS
	}
	s.Flags |= all.anyFlags & elffile.FlagLarge
	if l.relocatable {
		s.Flags |= all.anyFlags & (elf.SHF_LINK_ORDER | elf.SHF_MASKOS | elf.SHF_MASKPROC) &^ fromAll
	} else {
		s.Flags = s.Flags&^elf.SHF_GROUP | all.allFlags&elf.SHF_LINK_ORDER
	}
	s.publishTraits()
}

func (s *section) hasData() bool {
	for i := range s.body {
		if _, ok := s.body[i].Statement.(*script.Data); ok {
			return true
		}
	}
	return false
}

func typeByName(name string) elf.SectionType {
	switch {
	case name == ".init_array":
		return elf.SHT_INIT_ARRAY
	case name == ".fini_array":
		return elf.SHT_FINI_ARRAY
	case name == ".preinit_array":
		return elf.SHT_PREINIT_ARRAY
	case strings.HasPrefix(name, ".note"):
		return elf.SHT_NOTE
	}
	return elf.SHT_NULL
}

// publishTraits makes the type and flags agree with the traits.
func (s *section) publishTraits() {
	if !s.traits.has(hasBytes) && (s.traits.has(allocated) || s.desc.Kind == script.NoLoad || s.hasInput) {
		s.Type = elf.SHT_NOBITS
	} else if s.Type == elf.SHT_NULL || s.Type == elf.SHT_NOBITS {
		s.Type = elf.SHT_PROGBITS
	}
	set := func(flag elf.SectionFlag, holds bool) {
		if holds {
			s.Flags |= flag
		}
	}
	set(elf.SHF_ALLOC, s.traits.has(allocated))
	set(elf.SHF_WRITE, !s.traits.has(readOnly))
	set(elf.SHF_EXECINSTR, s.traits.has(code))
	set(elf.SHF_TLS, s.traits.has(threadLocal))
}

// distribute fills in the members of every group and section, which share one array.
func (l *Layout) distribute(shares []share) {
	total := 0
	for i := range l.groups {
		total += l.groups[i].count
	}
	members := make([]SectionID, total)
	outs := make([]uint32, len(l.groups))
	next := uint32(0)
	for _, s := range l.sections[1:] {
		first := next
		for g := range l.groupsOf(s) {
			index := g.rules[0].group
			g.members, outs[index] = members[next:][:g.count], s.ID
			for _, share := range shares { // each count becomes the place of the share's next member
				share.counts[index], next = next, next+share.counts[index]
			}
		}
		s.Members = members[first:next:next]
	}
	par.For(len(shares), func(n int) {
		places := shares[n].counts
		for id := shares[n].first; id < shares[n].end; id++ {
			in := &l.inputs[id]
			if !in.Live {
				continue
			}
			if rule := &l.rules[in.Rule&^keptRule]; !rule.discard {
				members[places[rule.group]], in.Out = SectionID(id), outs[rule.group]
				places[rule.group]++
			}
		}
	})
}

// chooseOutputs drops the empty sections. Their symbols go to a neighbour.
func (l *Layout) chooseOutputs() {
	l.ByID = make([]*Output, len(l.sections))
	l.Outputs = make([]*Output, 0, len(l.sections))
	order := slices.AppendSeq(make([]*section, 0, len(l.sections)), l.inOrder)
	var last, firstTLS *section
	for _, s := range order {
		l.ByID[s.ID] = &s.Output
		s.kept, s.counts = l.isNeeded(s)
		s.near = last
		if !s.kept {
			continue
		}
		s.near = s
		l.Outputs = append(l.Outputs, &s.Output)
		if s.traits.has(allocated) && !s.traits.has(threadLocal) {
			last = s
		}
		if s.traits.has(threadLocal) && firstTLS == nil && !l.relocatable {
			firstTLS = s
		}
	}
	var next *section
	for _, s := range slices.Backward(order) {
		if s.kept && s.traits.has(allocated) {
			next = s
		}
		if s.near == nil || !s.kept && next != nil && s.traits.has(threadLocal) && next.traits.has(threadLocal) {
			s.near = next
		}
		if !s.kept && s.near != nil {
			for _, id := range s.Members {
				l.inputs[id].Out = s.near.ID
			}
		}
	}
	l.firstTLS = firstTLS
}

// isNeeded reports whether a section reaches the output, and whether it takes part in the layout at least.
func (l *Layout) isNeeded(s *section) (kept, counts bool) {
	if s.disabled || !s.used {
		return false, false
	}
	for i := range s.body {
		switch st := s.body[i].Statement.(type) {
		case *script.Data:
			kept = true
		case *script.Assignment:
			if index := s.body[i].index; index >= 0 {
				counts = counts || l.Symbols[index].Enabled
			} else if !staysPut(st.Value) {
				kept = true
			}
		case *script.InputSections:
			g := &l.groups[s.body[i].index]
			kept = kept || g.hasSize || g.count > 0 && (l.relocatable || l.cfg.EmitRelocs)
		}
	}
	if !kept && len(s.Members) > 0 {
		// The linker's own sections may not have their sizes yet.
		for g := range l.groupsOf(s) {
			if len(g.members) > 0 {
				path, _ := l.host.SectionFile(g.members[0])
				kept = kept || path == ""
			}
		}
	}
	return kept, kept || counts
}

// staysPut recognises the values of "." that scripts use to leave an empty section empty:
// 0, ". + 0" and "ALIGN(. != 0 ? n : 1)".
func staysPut(e *script.Expr) bool {
	is := func(e *script.Expr, n uint64) bool { return e.Op == script.Number && e.Number == n }
	switch e.Op {
	case script.Add:
		return e.X.Op == script.Dot && is(e.Y, 0)
	case script.AlignDot:
		c := e.X
		return c.Op == script.Conditional && c.X.Op == script.NotEqual && c.X.X.Op == script.Dot && is(c.X.Y, 0) && is(c.Z, 1)
	}
	return is(e, 0)
}
