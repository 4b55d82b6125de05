package object

import (
	"cmp"
	"debug/elf"
	"slices"
)

// Sizes says what a file's size is made of. Each list has its largest part first.
type Sizes struct {
	File   uint64 `json:"file"`
	Memory uint64 `json:"memory"` // of the sections that are loaded
	// Sections has all of the file: what is in no section is a part of its own, and so is the sum of the smallest.
	Sections []Part `json:"sections"`
	Symbols  []Part `json:"symbols"`
}

// Part is a section or a symbol.
type Part struct {
	Name    string `json:"name"`
	Section string `json:"section,omitempty"` // of a symbol
	File    uint64 `json:"file"`
	Memory  uint64 `json:"memory"`
	Count   int    `json:"count"` // how many sections or symbols the part stands for
}

// Size returns the larger of the part's sizes.
func (p Part) Size() uint64 { return max(p.File, p.Memory) }

// Sizes returns up to limit of the largest sections and symbols, or all if limit is 0.
// Sections of one name count together, and symbols for the same bytes count once.
func (f *File) Sizes(limit int) Sizes {
	sizes := Sizes{File: uint64(len(f.Data)), Symbols: []Part{}}
	byName, rest := map[string]int{}, sizes.File
	for i := range f.Sections {
		s := &f.Sections[i]
		part := sized(s, f.SectionName(uint32(i)), s.Size)
		if part.Size() == 0 {
			continue
		}
		rest, sizes.Memory = rest-min(rest, part.File), sizes.Memory+part.Memory
		if at, seen := byName[part.Name]; seen {
			sizes.Sections[at].add(part)
		} else {
			byName[part.Name], sizes.Sections = len(sizes.Sections), append(sizes.Sections, part)
		}
	}
	sizes.Sections = largest(append(sizes.Sections, Part{Name: "(headers and padding)", File: rest}), limit)

	table := f.BestSymbols()
	seen := map[[3]uint64]bool{}
	for i := range table.List {
		s := &table.List[i]
		section, defined := table.SectionOf(i)
		place := [3]uint64{uint64(section), s.Value, s.Size}
		switch {
		case s.Size == 0:
		case s.Shndx == uint16(elf.SHN_COMMON):
			sizes.Symbols = append(sizes.Symbols, Part{Name: table.Name(i), Section: "COMMON", Memory: s.Size, Count: 1})
		case defined && !seen[place]:
			seen[place] = true
			part := sized(&f.Sections[section], table.Name(i), s.Size)
			part.Section = f.SectionName(section)
			sizes.Symbols = append(sizes.Symbols, part)
		}
	}
	sizes.Symbols = largest(sizes.Symbols, limit)
	for i := range sizes.Symbols {
		sizes.Symbols[i].Name = f.Display(sizes.Symbols[i].Name)
	}
	return sizes
}

// sized returns a part of some size that lies in a section.
func sized(s *elf.Section64, name string, size uint64) Part {
	part := Part{Name: name, Count: 1}
	if HasContents(s) {
		part.File = size
	}
	if s.Flags&uint64(elf.SHF_ALLOC) != 0 {
		part.Memory = size
	}
	return part
}

func (p *Part) add(other Part) {
	p.File, p.Memory, p.Count = p.File+other.File, p.Memory+other.Memory, p.Count+other.Count
}

// Others is the name of the part that sums up those past the limit.
const Others = "(others)"

func largest(parts []Part, limit int) []Part {
	slices.SortFunc(parts, func(a, b Part) int {
		if order := cmp.Compare(b.Size(), a.Size()); order != 0 {
			return order
		}
		return cmp.Compare(a.Name, b.Name)
	})
	if limit == 0 || len(parts) <= limit {
		return parts
	}
	others := Part{Name: Others}
	for _, part := range parts[limit:] {
		others.add(part)
	}
	return append(parts[:limit], others)
}
