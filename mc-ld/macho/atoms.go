package macho

// A Mach-O object has no section for each function. Instead .subsections_via_symbols promises that a section may be cut
// at its symbols, and that every reference from one piece, or atom, to another has a relocation. Each atom becomes an ELF
// section, and --gc-sections does the rest.

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

// span is the offsets from low to high, both included.
type span struct{ low, high uint64 }

// weld keeps two offsets in one atom.
func (s *section) weld(a, b uint64) { s.welds = append(s.welds, span{min(a, b), max(a, b)}) }

// startsAtom reports whether a section may be cut at the symbol. The assembler does not count its own labels.
func (s *symbol) startsAtom() bool {
	return s.at.section != nil && !s.dropped() && s.Desc&descAltEntry == 0 && s.at.offset < s.at.section.Size &&
		(s.Type&typeGlobal != 0 || !strings.HasPrefix(s.name, "L"))
}

// cut settles where atoms start, and returns how many there are.
func (f *file) cut() (count int) {
	for i := range f.symbols {
		if s := &f.symbols[i]; f.atomised && s.startsAtom() {
			s.at.section.starts = append(s.at.section.starts, s.at.offset)
		}
	}
	for _, s := range f.sections {
		if !s.dropped() {
			s.firstAtom, s.starts = count, s.unwelded(append(s.starts, 0))
			count += len(s.starts)
		}
	}
	return count
}

// unwelded returns the cuts that part nothing that must stay together, in order.
func (s *section) unwelded(cuts []uint64) []uint64 {
	slices.Sort(cuts)
	slices.SortFunc(s.welds, func(a, b span) int { return cmp.Compare(a.low, b.low) })
	kept, welds, reach := cuts[:0], s.welds, uint64(0)
	for _, cut := range cuts {
		for ; len(welds) > 0 && welds[0].low < cut; welds = welds[1:] {
			reach = max(reach, welds[0].high)
		}
		if len(kept) == 0 || cut > reach && cut > kept[len(kept)-1] {
			kept = append(kept, cut)
		}
	}
	return kept
}

// atomAt returns the number of the atom that holds a place, and the place's offset in it.
func atomAt(p point) (atom int, offset uint64) {
	i, exact := slices.BinarySearch(p.section.starts, p.offset)
	if !exact {
		i--
	}
	return p.section.firstAtom + i, p.offset - p.section.starts[i]
}

// atom returns the bounds of a section's i-th atom, and the alignment that it had there.
func (s *section) atom(i int) (start, end, align uint64) {
	start, end = s.starts[i], s.Size
	if i+1 < len(s.starts) {
		end = s.starts[i+1]
	}
	return start, end, 1 << min(int(s.Align), bits.TrailingZeros64(start))
}
