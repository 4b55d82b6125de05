package layout

import (
	"debug/elf"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mc/lib/elffile"
	"mc/lib/mem"
	"mc/mc-ld/script"
)

// An orphan is an input section that no script mentions. It joins an output section of its own name if there is a
// fitting one. Otherwise it gets a new one, just after the section that is most like it and in the same region and
// segment, so that it never lands ahead of a vector table or a boot header.

// orphan is an input section that has no rule yet.
type orphan struct {
	name string
	id   SectionID
}

// orphanSet is the orphans that go to one output section. It is a group too.
type orphanSet struct {
	orphanKind
	name  string
	named *namesakes // nil if it may not join another section
	next  *orphanSet // of the same name
	group uint32
}

// orphanKind is what orphans must have in common, besides a name, to be a set.
type orphanKind struct {
	typ      elf.SectionType
	flags    elf.SectionFlag
	isCommon bool
}

// orphanage gathers the orphans into sets. A partial link of C++ has as many sets as sections,
// so it allocates once, and looks each name up once.
type orphanage struct {
	*Layout
	sets      []orphanSet // it never grows, so pointers into it hold
	followers map[followerKey]*orphanSet
	kindFlags elf.SectionFlag
}

// followerKey tells apart the sets with SHF_LINK_ORDER in a partial link, where an output section can follow only one other.
type followerKey struct {
	orphanKind
	name   string
	leader Rule
}

// gatherOrphans gives each orphan a new rule, which it shares with those of the same name and kind.
func (l *Layout) gatherOrphans(shares []share) []orphanSet {
	count := 0
	for n := range shares {
		count += len(shares[n].orphans)
	}
	o := orphanage{Layout: l, sets: withRoom([]orphanSet(nil), count), kindFlags: elf.SHF_ALLOC | elf.SHF_TLS}
	if l.relocatable {
		o.kindFlags |= elf.SHF_MASKOS | elf.SHF_MASKPROC | elf.SHF_LINK_ORDER
		o.followers = map[followerKey]*orphanSet{}
		byName := make(map[string]*namesakes, len(l.byName)+count/2)
		maps.Copy(byName, l.byName)
		l.byName, l.spareNames = byName, mem.Large[namesakes](count)
	}
	l.groups, l.rules = withRoom(l.groups, count), withRoom(l.rules, count)
	for n := range shares {
		shares[n].counts = withRoom(shares[n].counts, count)[:len(l.groups)+count]
	}
	for _, follows := range [...]elf.SectionFlag{0, elf.SHF_LINK_ORDER} {
		for _, share := range shares {
			for _, orphan := range share.orphans {
				if in := &l.inputs[orphan.id]; in.Flags&o.kindFlags&elf.SHF_LINK_ORDER == follows {
					index := o.setFor(orphan, in).group
					g := &l.groups[index]
					g.add(in)
					share.counts[index]++
					in.Rule = in.Rule&keptRule | g.rules[0].result
				}
			}
		}
	}
	return o.sets
}

// withRoom is slices.Grow, through mem.Large and with zeros in the new room.
func withRoom[T any](s []T, room int) []T {
	if cap(s)-len(s) >= room {
		return s
	}
	return append(mem.Large[T](len(s) + room)[:0], s...)
}

// setFor returns the set that an orphan belongs in, which may be new.
func (o *orphanage) setFor(orphan orphan, in *Section) *orphanSet {
	name, kind := orphan.name, orphanKind{typ: in.Type, flags: in.Flags & o.kindFlags}
	if kind.typ == elffile.SectionX86Unwind && in.Flags&elf.SHF_LINK_ORDER == 0 { // .ARM.exidx has the same number
		kind.typ = elf.SHT_PROGBITS
	}
	if name == "COMMON" {
		name, kind.isCommon = ".bss", true
	}
	if o.standsAlone(orphan.name, in.Flags) {
		return o.newSet(name, kind)
	}
	if kind.flags&elf.SHF_LINK_ORDER != 0 {
		key := followerKey{kind, name, o.inputs[o.host.LinkedTo(orphan.id)].Rule}
		if o.followers[key] == nil {
			o.followers[key] = o.newSet(name, kind)
		}
		return o.followers[key]
	}
	named := o.namesakesOf(name)
	for set := named.orphans; set != nil; set = set.next {
		if set.orphanKind == kind {
			return set
		}
	}
	set := o.newSet(name, kind)
	set.named, set.next, named.orphans = named, named.orphans, set
	return set
}

func (o *orphanage) newSet(name string, kind orphanKind) *orphanSet {
	index := uint32(len(o.groups))
	o.rules = append(o.rules, rule{group: index, result: Rule(len(o.rules))})
	o.groups = append(o.groups, group{rules: o.rules[len(o.rules)-1:]})
	o.sets = append(o.sets, orphanSet{orphanKind: kind, name: name, group: index})
	return &o.sets[len(o.sets)-1]
}

// kind is a class of orphans that are placed one after another.
type kind uint8

const (
	textKind kind = iota
	rodataKind
	tdataKind
	tbssKind
	dataKind
	bssKind
	relocKind
	noteKind
	commentKind
	debugKind
)

// homes holds the section that each kind follows if the script has it.
var homes = [debugKind + 1]string{
	textKind: ".text", rodataKind: ".rodata", tdataKind: ".tdata", tbssKind: ".tbss", dataKind: ".data", bssKind: ".bss",
	noteKind: ".interp", commentKind: ".comment",
}

func kindOf(s *section) kind {
	t := s.traits
	switch {
	case !t.has(allocated) && isDebug(s.Name):
		return debugKind
	case !t.has(allocated):
		return commentKind
	case s.Type == elf.SHT_NOTE:
		return noteKind
	case t.overlaid():
		return tbssKind
	case t.has(threadLocal):
		return tdataKind
	case !t.has(hasBytes):
		return bssKind
	case !t.has(readOnly):
		return dataKind
	case s.Type == elf.SHT_RELA || s.Type == elf.SHT_REL:
		return relocKind
	case !t.has(code):
		return rodataKind
	}
	return textKind
}

func isDebug(name string) bool {
	return strings.HasPrefix(name, ".debug") || strings.HasPrefix(name, ".zdebug") || strings.HasPrefix(name, ".stab") || name == ".line"
}

func (l *Layout) placeOrphans(sets []orphanSet) {
	var last lastOrphans
	l.sections, l.spareSections = withRoom(l.sections, len(sets)), mem.Large[section](len(sets))
	bodies := mem.Large[statement](len(sets))
	for i := range sets {
		set := &sets[i]
		s := l.namesakeFor(set)
		isNew := s == nil
		if isNew {
			s = l.newSection(set.name, &plainSection)
			s.body = bodies[i : i : i+1]
		}
		l.groups[set.group].section = s
		s.body = append(s.body, statement{Statement: (*script.InputSections)(nil), index: int(set.group)})
		l.describeSection(s)
		if isNew {
			l.placeNew(s, &last)
			if set.named != nil {
				set.named.add(s)
			}
		}
		l.census.add(s)
	}
}

// reportOrphans implements --orphan-handling=warn and error.
func (l *Layout) reportOrphans(shares []share) error {
	if l.cfg.Orphans != "warn" && l.cfg.Orphans != "error" {
		return nil
	}
	var errs []error
	for _, share := range shares {
		for _, orphan := range share.orphans {
			s := l.groups[l.rules[l.inputs[orphan.id].Rule&^keptRule].group].section
			switch path, _ := l.host.SectionFile(orphan.id); {
			case orphan.name == "COMMON" || path == "" && !s.traits.has(allocated): // a script for GNU ld has no reason to mention these
			case l.cfg.Orphans == "error":
				errs = append(errs, fmt.Errorf("%s: unplaced orphan section", l.describe(orphan.id)))
			default:
				l.host.Warn(fmt.Errorf("%s: orphan section is placed in %s", l.describe(orphan.id), s.Name))
			}
		}
	}
	return errors.Join(errs...)
}

// namesakeFor returns the section of the orphans' name that they can join, or nil.
func (l *Layout) namesakeFor(set *orphanSet) (unused *section) {
	if set.named == nil {
		return nil
	}
	g := &l.groups[set.group]
	for s := set.named.first; s != nil; s = s.namesake {
		const same = loaded | threadLocal
		switch {
		case s.disabled:
		case !s.used:
			unused = s
		case set.isCommon || s.traits == 0:
			return s
		case (s.traits^g.traits())&same == 0 && (!l.relocatable || s.desc != &plainSection):
			return s
		}
	}
	return unused
}

// lastOrphans holds the new sections that were placed last, which the next of their like follow.
type lastOrphans struct {
	ofKind [len(homes)]*section
	note   [64]*section // by alignment
}

// placeNew puts the new section of an orphan among the steps.
func (l *Layout) placeNew(s *section, last *lastOrphans) {
	k := kindOf(s)
	var model *section
	var at *step
	switch {
	case k == debugKind:
		at = l.steps.prev
	case last.ofKind[k] != nil:
		model, at = last.ofKind[k], &last.ofKind[k].step
	default:
		if model = l.firstNamed(homes[k]); model == nil || model.disabled {
			model = l.mostLike(s)
		}
		if model != nil {
			at = l.spotAfter(&model.step)
		} else if k == commentKind {
			at = l.steps.prev
		} else {
			at = l.spotAfter(&l.steps)
		}
	}
	last.ofKind[k] = s
	if k == noteKind && !l.relocatable {
		align := l.summarize(s).align & 63
		if note := last.note[align]; note != nil {
			model, at = note, &note.step
		} else if note, before := l.neighbourNote(align); before {
			model, at = note, note.step.prev
			if prev := l.previousSection(&note.step); prev != &l.steps {
				at = l.spotAfter(prev)
			}
		} else if note != nil {
			model, at = note, l.spotAfter(&note.step)
		}
		last.note[align] = s
	}
	s.step.insertAfter(at)
	if model != nil && s.traits.has(allocated) {
		s.region, s.loadRegion, s.segments = model.region, model.loadRegion, model.segments
	}
}

// neighbourNote finds the place of a note in the first run of notes, which is ordered by falling alignment
// so that few segments cover it.
func (l *Layout) neighbourNote(align uint8) (note *section, before bool) {
	for other := range l.inOrder {
		switch isNote := other.Type == elf.SHT_NOTE && other.traits.has(loaded) && other.hasInput; {
		case !other.used:
		case !isNote && note != nil:
			return note, before
		case isNote && l.summarize(other).align >= align:
			note, before = other, false
		case isNote && note == nil:
			note, before = other, true
		}
	}
	return note, before
}

// census lists the sorts of section that the layout has, so that a search for another sort need not pass every section.
type census []sortOfSection

type sortOfSection struct {
	typ    elf.SectionType
	traits traits
}

func (c *census) add(s *section) {
	if sort := (sortOfSection{s.Type, s.traits}); !slices.Contains(*c, sort) {
		*c = append(*c, sort)
	}
}

// mostLike returns the last section that shares the most with an orphan's, or nil.
func (l *Layout) mostLike(s *section) *section {
	last := func(mask, want traits, sameType bool) *section {
		fits := func(other sortOfSection) bool {
			return (other.traits^want)&mask == 0 && (!sameType || other.typ == s.Type)
		}
		if !slices.ContainsFunc(l.census, fits) {
			return nil
		}
		for other := range l.backwards {
			if other.used && fits(sortOfSection{other.Type, other.traits}) && kindOf(other) != debugKind {
				return other
			}
		}
		return nil
	}
	t := s.traits
	const exact = loaded | readOnly | code | threadLocal
	loose := allocated
	switch {
	case t.has(allocated | threadLocal):
		if found := last(exact, t, false); found != nil {
			return found
		} else if found := last(threadLocal, t, false); found != nil && t.overlaid() {
			return found
		} else if found != nil {
			return l.previousSection(&found.step).section
		}
		loose, t = loaded, loaded
	case t.has(allocated | code):
		loose = loaded | code | threadLocal
	case t.has(allocated | readOnly):
		loose = loaded | readOnly
	case t.has(loaded):
		loose = loaded | threadLocal
	case !t.has(allocated):
		return nil
	}
	for _, sameType := range [...]bool{true, false} {
		if found := last(exact, s.traits, sameType); found != nil {
			return found
		}
		if found := last(loose, t, sameType && !s.traits.has(threadLocal)); found != nil {
			return found
		}
	}
	return last(loaded|readOnly, loaded|readOnly, false)
}

// spotAfter returns the step after which a section goes that is to follow the given one. Assignments to symbols
// are taken to mark the end of the earlier section, and from the first assignment to "." on, the start of the next.
func (l *Layout) spotAfter(from *step) *step {
	var beforeDot *step
	setsOrigin := from == &l.steps
	at := from
	for ; at.next != &l.steps && at.next.section == nil; at = at.next {
		if beforeDot == nil && at.next.movesDot() {
			if !setsOrigin {
				beforeDot = at
			}
			setsOrigin = false
		}
	}
	if next := at.next.section; beforeDot != nil && next != nil && (!next.hasInput || next.traits.has(allocated)) {
		return beforeDot
	}
	return at
}
