package layout

import (
	"debug/elf"
	"errors"
	"fmt"
	"strings"

	"mc/mc-ld/script"
)

// An orphan is an input section that no script mentions. It joins an output section of its own name if there is a
// fitting one. Otherwise it gets a new one, just after the section that is most like it and in the same region and
// segment, so that it never lands ahead of a vector table or a boot header.

// orphanSet is the orphans that go to one output section. It is a group too.
type orphanSet struct {
	name  string
	group int
	alone bool        // it may not join another section
	ids   []SectionID // only if they are to be reported
}

// gatherOrphans gives each orphan a new rule, which it shares with those of the same name and kind.
func (l *Layout) gatherOrphans(shares []share) []orphanSet {
	type key struct {
		name   string
		typ    elf.SectionType
		flags  elf.SectionFlag
		linked Rule
	}
	var sets []orphanSet
	indexes := map[key]int{}
	keyFlags := elf.SHF_ALLOC | elf.SHF_TLS
	if l.relocatable {
		keyFlags |= elf.SHF_MASKOS | elf.SHF_MASKPROC | elf.SHF_LINK_ORDER
	}
	reported := l.cfg.Orphans == "warn" || l.cfg.Orphans == "error"
	gather := func(share *share, id SectionID) {
		in := &l.inputs[id]
		k := key{name: l.host.SectionName(id), typ: in.Type, flags: in.Flags & keyFlags}
		if k.typ == shtUnwind && in.Flags&elf.SHF_LINK_ORDER == 0 {
			k.typ = elf.SHT_PROGBITS
		}
		if k.flags&elf.SHF_LINK_ORDER != 0 { // an output section can follow only one other
			k.linked = l.inputs[l.host.LinkedTo(id)].Rule
		}
		alone := l.standsAlone(k.name, in.Flags)
		index, ok := indexes[k]
		if !ok || alone {
			if index = len(sets); !alone {
				indexes[k] = index
			}
			sets = append(sets, orphanSet{name: k.name, group: len(l.groups), alone: alone || k.linked != noRule})
			l.rules = append(l.rules, rule{group: uint32(len(l.groups)), result: Rule(len(l.rules))})
			l.groups = append(l.groups, group{rules: l.rules[len(l.rules)-1:]})
			for n := range shares {
				shares[n].groups = append(shares[n].groups, summary{})
			}
		}
		set := &sets[index]
		g := &l.groups[set.group]
		g.add(in)
		share.groups[set.group].count++
		in.Rule = in.Rule&keptRule | g.rules[0].result
		if reported {
			set.ids = append(set.ids, id)
		}
	}
	for _, follows := range [...]elf.SectionFlag{0, elf.SHF_LINK_ORDER} {
		for n := range shares {
			for _, id := range shares[n].orphans {
				if l.inputs[id].Flags&keyFlags&elf.SHF_LINK_ORDER == follows {
					gather(&shares[n], id)
				}
			}
		}
	}
	return sets
}

// shtUnwind is the type that some x86-64 assemblers give to .eh_frame. On ARM it is that of .ARM.exidx.
const shtUnwind elf.SectionType = 0x70000001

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

func (l *Layout) placeOrphans(sets []orphanSet) error {
	var lastOfKind [len(homes)]*section
	var errs []error
	for _, set := range sets {
		g := &l.groups[set.group]
		isCommon := set.name == "COMMON"
		if isCommon {
			set.name = ".bss"
		}
		s := l.namesakeFor(set, isCommon)
		isNew := s == nil
		if isNew {
			s = l.newSection(set.name, &plainSection)
		}
		g.section = s
		s.body = append(s.body, statement{Statement: (*script.InputSections)(nil), index: set.group})
		l.describeSection(s)
		if isNew {
			l.placeNew(s, &lastOfKind[kindOf(s)])
			if !set.alone {
				l.register(s)
			}
		}
		for _, id := range set.ids {
			switch path, _ := l.host.SectionFile(id); {
			case isCommon || path == "" && !s.traits.has(allocated): // a script written for GNU ld has no reason to mention these
			case l.cfg.Orphans == "error":
				errs = append(errs, fmt.Errorf("%s: unplaced orphan section", l.describe(id)))
			default:
				l.host.Warn(fmt.Errorf("%s: orphan section is placed in %s", l.describe(id), s.Name))
			}
		}
	}
	return errors.Join(errs...)
}

// namesakeFor returns the section of the orphans' name that they can join, or nil.
func (l *Layout) namesakeFor(set orphanSet, anyKind bool) (unused *section) {
	g := &l.groups[set.group]
	for s := l.byName[set.name]; s != nil && !set.alone; s = s.namesake {
		const same = loaded | threadLocal
		switch {
		case s.disabled:
		case !s.used:
			unused = s
		case anyKind || s.traits == 0:
			return s
		case (s.traits^g.traits())&same == 0 && !(l.relocatable && s.desc == &plainSection):
			return s
		}
	}
	return unused
}

// placeNew puts the new section of an orphan among the steps. last is the previous one of its kind.
func (l *Layout) placeNew(s *section, last **section) {
	k := kindOf(s)
	var model *section
	var at *step
	switch {
	case k == debugKind:
		at = l.steps.prev
	case *last != nil:
		model, at = *last, &(*last).step
	default:
		if model = l.byName[homes[k]]; model == nil || model.disabled {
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
	if *last = s; k == noteKind && !l.relocatable {
		if note, before := l.neighbourNote(s); before {
			model, at = note, note.step.prev
			if prev := l.previousSection(&note.step); prev != &l.steps {
				at = l.spotAfter(prev)
			}
		} else if note != nil {
			model, at = note, l.spotAfter(&note.step)
		}
	}
	s.step.insertAfter(at)
	if model != nil && s.traits.has(allocated) {
		s.region, s.loadRegion, s.segments = model.region, model.loadRegion, model.segments
	}
}

// neighbourNote finds the place of a note in the first run of notes, which is ordered by falling alignment
// so that few segments cover it.
func (l *Layout) neighbourNote(s *section) (note *section, before bool) {
	align := l.summarize(s).align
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

// mostLike returns the last section that shares the most with an orphan's, or nil.
func (l *Layout) mostLike(s *section) *section {
	last := func(mask, want traits, sameType bool) (found *section) {
		for other := range l.inOrder {
			if other.used && (other.traits^want)&mask == 0 && (!sameType || other.Type == s.Type) && kindOf(other) != debugKind {
				found = other
			}
		}
		return found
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
