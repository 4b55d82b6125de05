package link

import (
	"cmp"
	"debug/elf"
	"slices"
	"sync"
)

// gcc -g3 puts the macros of each header into a COMDAT group, and refers to it through a local symbol.
// Where the group is lost, such a reference must lead to the same section of the group that won: its twin.

// groupedSection is a section of a group that is not allocated.
type groupedSection struct{ shndx, group uint32 }

type twinKey struct {
	signature symID
	name      string
}

type twins struct {
	once sync.Once
	kept map[twinKey]secID
}

func (f *file) twinKey(s groupedSection) twinKey {
	return twinKey{f.groups[s.group].signature, f.elf.Name(&f.elf.Sections[s.shndx])}
}

func (f *file) mayHaveTwin(shndx uint32) bool {
	return len(f.groupedDebug) > 0 && int(shndx) < len(f.elf.Sections) && elf.SectionFlag(f.elf.Sections[shndx].Flags)&elf.SHF_ALLOC == 0
}

// keptTwin returns the section that stands in for a debug section of a lost group, or 0.
func (l *linker) keptTwin(f *file, shndx uint32) secID {
	i, ok := slices.BinarySearchFunc(f.groupedDebug, shndx, func(s groupedSection, shndx uint32) int { return cmp.Compare(s.shndx, shndx) })
	if !ok {
		return 0
	}
	t := &l.twins
	t.once.Do(func() {
		t.kept = map[twinKey]secID{}
		for _, f := range l.files {
			for _, s := range f.groupedDebug {
				if id := f.secs[s.shndx]; l.has(id) {
					t.kept[f.twinKey(s)] = id
				}
			}
		}
	})
	return t.kept[f.twinKey(f.groupedDebug[i])]
}
