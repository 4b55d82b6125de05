package link

import (
	"debug/elf"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"mc/lib/elffile"
	"mc/lib/mem"
	"mc/lib/par"
	"mc/lib/printable"
	"mc/mc-ld/layout"
)

// marks is a set of sections that any core may add to.
type marks []atomic.Uint32

// add reports whether the section is new to the set.
func (m marks) add(id secID) bool {
	word, bit := &m[id/32], uint32(1)<<(id%32)
	return word.Load()&bit == 0 && word.Or(bit)&bit == 0
}

func (m marks) has(id secID) bool { return m[id/32].Load()>>(id%32)&1 != 0 }

// isRoot reports whether --gc-sections keeps a section that nothing refers to.
func (l *linker) isRoot(name string, sec *layout.Section, in *input, h *elf.Section64) bool {
	switch {
	case sec.Flags&elffile.FlagRetain != 0 || in.kind == frames || l.layout.Keeps(sec.Rule):
		return true
	case sec.Flags&elf.SHF_LINK_ORDER != 0 && h.Link != 0:
		return false
	case sec.Flags&elf.SHF_ALLOC == 0 || sec.Type == elf.SHT_NOTE:
		return elf.SectionFlag(h.Flags)&elf.SHF_GROUP == 0 // see tieGroups
	}
	return sec.Type == elf.SHT_INIT_ARRAY || sec.Type == elf.SHT_FINI_ARRAY || sec.Type == elf.SHT_PREINIT_ARRAY ||
		name == ".init" || name == ".fini" || strings.HasPrefix(name, ".ctors") || strings.HasPrefix(name, ".dtors")
}

// tie makes one section keep another of the same file alive.
func (l *linker) tie(f *file, from, to secID) {
	f.edges = append(f.edges, edge{to, l.inputs[from].edge})
	l.inputs[from].edge = uint32(len(f.edges))
}

// tieGroups makes the members of each group live or die together. One with nothing allocated in it lives.
func (l *linker) tieGroups(f *file) {
	for i := range f.groups {
		if f.groups[i].lost {
			continue
		}
		var first, last secID
		var flags elf.SectionFlag
		for _, shndx := range f.groupWords(&f.groups[i])[1:] {
			id := f.secs[shndx]
			switch {
			case id == 0:
				continue
			case first == 0:
				first = id
			default:
				l.tie(f, last, id)
			}
			last, flags = id, flags|l.secs[id].Flags
		}
		if first != last {
			l.tie(f, last, first)
		}
		if flags&elf.SHF_ALLOC == 0 && first != 0 {
			f.roots = append(f.roots, first)
		}
	}
}

// rootSymbols returns the symbols that the output needs whatever refers to them.
func (l *linker) rootSymbols() []symID {
	ids := append(slices.Concat(l.roots, l.optionalRoots()), l.initSymbol(), l.finiSymbol(), l.lifeSymbol())
	if l.dynamic || l.cfg.GCKeepExported {
		ids = append(ids, l.collectSymbols(func(id symID) bool {
			return l.syms[id].attrs&exported != 0 || l.cfg.GCKeepExported && l.syms[id].sec != 0 && !l.details[id].local
		})...)
	}
	return ids
}

// rootSections returns where marking starts.
func (l *linker) rootSections() []secID {
	var roots []secID
	for _, id := range l.rootSymbols() {
		roots = append(append(roots, l.syms[id].sec), l.bounds[id]...)
	}
	for _, ref := range l.overridden {
		roots = append(roots, l.files[ref.file].sectionOf(ref.index))
	}
	for _, f := range l.files {
		roots = append(roots, f.roots...)
	}
	return roots
}

// collectGarbage finds the live sections. The walk that marks them is also the scan of their relocations.
func (l *linker) collectGarbage(scanners []scanner) {
	live := make(marks, len(l.secs)/32+1)
	live.add(0)
	seed := slices.DeleteFunc(l.rootSections(), func(id secID) bool { return !live.add(id) })
	par.Drain(len(scanners), seed, func(stack *par.Stack[secID], first secID) {
		s := &scanners[stack.Worker]
		s.marks, s.stack = live, stack
		// Sections come in no order, so each misses the cache several times. In a batch the misses overlap.
		var room [2 * lookAhead]secID
		batch := stack.Fill(append(room[:0], first))
		for _, id := range batch {
			l.prefetchRelocs(id)
			if in := &l.inputs[id]; in.fde != 0 {
				mem.Prefetch(l.files[in.file].frames[in.fde-1:][:1])
			}
		}
		for _, id := range batch {
			l.prefetchReferents(id)
		}
		for _, id := range batch {
			s.scanSection(id)
			l.eachCompanion(id, s.markThrough)
		}
	})
	l.eachObject(func(_ *worker, f *file) {
		for id := f.firstSec; id < f.endSec && f != l.own; id++ {
			l.secs[id].Live = live.has(id) && (id != f.common || !l.layout.Discards(l.secs[id].Rule)) &&
				(id == f.common || f.secs[l.inputs[id].shndx] != 0)
		}
	})
	l.printRemoved()
	l.explainLive()
}

// eachCompanion visits what a live section keeps alive other than through its own relocations: the sections tied to it,
// and what its unwind records refer to. visit gets a section, or a symbol of the section's file.
func (l *linker) eachCompanion(id secID, visit func(f *file, sec secID, index uint32)) {
	in := &l.inputs[id]
	f := l.files[in.file]
	for n := in.edge; n != 0; n = f.edges[n-1].next {
		visit(f, f.edges[n-1].to, 0)
	}
	for n := in.fde; n != 0; n = f.frames[n-1].next {
		fde := &f.frames[n-1]
		cie, rels := &f.frames[fde.cie], l.inputs[fde.sec].rels
		for i := fde.firstRel + 1; i < fde.endRel; i++ {
			visit(f, 0, elf.R_SYM64(rels[i].Info))
		}
		for i := cie.firstRel; i < cie.endRel; i++ {
			visit(f, 0, elf.R_SYM64(rels[i].Info))
		}
	}
}

// sectionBehind returns the section that a file's symbol resolves to, or 0.
func (l *linker) sectionBehind(f *file, index uint32) secID {
	switch {
	case index < f.firstGlobal:
		return f.sectionOf(index)
	case int(index) < len(f.syms):
		return l.syms[f.ids[index-f.firstGlobal]].sec
	}
	return 0
}

func (s *scanner) markThrough(f *file, sec secID, index uint32) {
	if sec == 0 {
		sec = s.sectionBehind(f, index)
	}
	s.mark(sec)
}

func (s *scanner) mark(id secID) {
	if s.marks.add(id) {
		s.push(id)
	}
}

func (s *scanner) push(id secID) {
	mem.Prefetch(s.inputs[id:][:1])
	mem.Prefetch(s.secs[id:][:1])
	s.stack.Push(id)
}

func (l *linker) printRemoved() {
	if !l.cfg.PrintGC {
		return
	}
	var report strings.Builder
	for _, f := range l.files[1:] {
		for id := f.firstSec; id < f.endSec; id++ {
			if !l.secs[id].Live && l.secs[id].Size > 0 {
				fmt.Fprintf(&report, "%s: removing unused section '%s' in file '%s'\n", l.cfg.Program, l.sectionName(id), f)
			}
		}
	}
	fmt.Fprint(l.cfg.Stderr, printable.Text(report.String()))
}
