package object

import (
	"cmp"
	"debug/elf"
	"slices"
	"sort"
)

// Loaded finds sections by address.
type Loaded struct {
	sections []elf.Section64
	order    []uint32
}

// TakesAddresses reports whether a section has addresses of its own. Thread-local ones only seem to.
func TakesAddresses(s *elf.Section64) bool {
	return s.Flags&uint64(elf.SHF_ALLOC|elf.SHF_TLS) == uint64(elf.SHF_ALLOC) && s.Size != 0
}

// Loaded sorts the sections that take addresses.
func (f *File) Loaded() Loaded {
	l := Loaded{sections: f.Sections}
	for i := range uint32(len(f.Sections)) {
		if TakesAddresses(&f.Sections[i]) {
			l.order = append(l.order, i)
		}
	}
	slices.SortStableFunc(l.order, func(a, b uint32) int { return cmp.Compare(f.Sections[a].Addr, f.Sections[b].Addr) })
	return l
}

// At returns the index of the section that holds an address, or 0.
func (l Loaded) At(address uint64) uint32 {
	n := sort.Search(len(l.order), func(i int) bool { return l.sections[l.order[i]].Addr > address })
	if n == 0 {
		return 0
	}
	if s := &l.sections[l.order[n-1]]; address-s.Addr < s.Size {
		return l.order[n-1]
	}
	return 0
}
