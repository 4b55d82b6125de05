package listing

import (
	"cmp"
	"debug/elf"
	"slices"
	"sort"
	"strings"

	"mc/mc-readelf/disasm"
	"mc/mc-readelf/object"
)

// index finds the names of addresses.
type index struct {
	file    *object.File
	labels  [][]label // for each section, by address, one to an address
	marks   [][]mark  // likewise
	loaded  object.Loaded
	got     uint64                  // the address in DT_PLTGOT
	dynamic map[uint32][]Relocation // those that the loader applies to each section of code
	slots   map[uint64]string       // the symbol whose address the loader stores at an address
}

type label struct {
	address, size uint64
	name          string
	rank          int // among the labels of one address, the highest is shown
	set           disasm.Set
}

const rankWanted = 100

// mark is a mapping symbol, by which ARM and AArch64 say where instructions of a set, or data, start.
type mark struct {
	address uint64
	set     disasm.Set
}

var markSets = map[string]disasm.Set{"$a": disasm.A32, "$t": disasm.T32, "$x": disasm.A64, "$d": disasm.Data}

func newIndex(f *object.File, wanted string) *index {
	x := &index{
		file: f, labels: make([][]label, len(f.Sections)), marks: make([][]mark, len(f.Sections)), loaded: f.Loaded(),
		got: f.Dynamic().Value(elf.DT_PLTGOT), dynamic: map[uint32][]Relocation{}, slots: map[uint64]string{},
	}
	x.addSymbols()
	x.addDynamicRelocations()
	for i := range uint32(len(f.Sections)) {
		if s := &f.Sections[i]; isCode(s) || object.TakesAddresses(s) {
			x.order(i, wanted)
		}
	}
	return x
}

func (x *index) addSymbols() {
	f := x.file
	usual := sets[f.Machine]
	table := f.BestSymbols()
	for i := range table.List {
		s := &table.List[i]
		section, defined := table.SectionOf(i)
		kind := elf.ST_TYPE(s.Info)
		if !defined || kind == elf.STT_SECTION || kind == elf.STT_TLS || s.Name == 0 {
			continue
		}
		l := label{address: table.Address(i), size: s.Size, name: table.Name(i), set: usual}
		prefix, _, _ := strings.Cut(l.name, ".")
		if set, ok := markSets[prefix]; ok && (usual == disasm.A32 || usual == disasm.A64) {
			x.marks[section] = append(x.marks[section], mark{l.address, set})
			continue
		}
		if l.address != s.Value {
			l.set = disasm.T32
		}
		l.rank = 1 + int(elf.ST_BIND(s.Info)*2%3) // local, then weak, then global
		if kind != elf.STT_NOTYPE {
			l.rank += 3
		}
		x.labels[section] = append(x.labels[section], l)
	}
}

func (x *index) addDynamicRelocations() {
	f := x.file
	for t := range f.Relocations(true) {
		for _, r := range t.List {
			if i, ok := t.Symbol(&r); ok {
				x.slots[r.Off] = t.Symbols.Name(i)
			}
			if section := x.loaded.At(r.Off); section != 0 && isCode(&f.Sections[section]) {
				x.dynamic[section] = append(x.dynamic[section], newRelocation(f, t, &r))
			}
		}
	}
}

// order completes and sorts a section's labels and marks.
func (x *index) order(section uint32, wanted string) {
	f := x.file
	s, name := &f.Sections[section], f.SectionName(section)
	first := label{address: s.Addr, name: name, set: sets[f.Machine]}
	labels := x.labels[section]
	if strings.HasPrefix(name, ".plt") {
		labels = append(labels, x.stubs(section)...)
	} else if f.Machine == elf.EM_ARM && name == ".text" && f.Header.Entry&1 != 0 {
		first.set = disasm.T32 // all there is to go by in a stripped program
	}
	labels = slices.DeleteFunc(append(labels, first), func(l label) bool { return l.address-s.Addr >= s.Size })
	for i, l := range labels {
		if wanted != "" && isCode(s) && (l.name == wanted || f.Display(l.name) == wanted) {
			labels[i].rank = rankWanted
		}
	}
	slices.SortFunc(labels, func(a, b label) int {
		if order := cmp.Or(cmp.Compare(a.address, b.address), b.rank-a.rank); order != 0 {
			return order
		}
		return cmp.Or(len(a.name)-len(b.name), strings.Compare(a.name, b.name))
	})
	x.labels[section] = slices.CompactFunc(labels, func(a, b label) bool { return a.address == b.address })
	slices.SortStableFunc(x.marks[section], func(a, b mark) int { return cmp.Compare(a.address, b.address) })
}

// stubs names the entries of a procedure linkage table after the slots that they jump through.
func (x *index) stubs(section uint32) []label {
	f := x.file
	var labels []label
	set := sets[f.Machine]
	for start, slot := range disasm.Stubs(set, f.Contents(section), f.Sections[section].Addr, x.got) {
		if name := x.slots[slot]; name != "" {
			labels = append(labels, label{address: start, name: f.Display(name) + "@plt", rank: 1, set: set})
		}
	}
	return labels
}

// place names an address that code in a section uses.
func (x *index) place(section uint32, address uint64) object.Place {
	f := x.file
	at := object.Place{Address: address}
	if s := &f.Sections[section]; address-s.Addr >= s.Size {
		if section = x.loaded.At(address); section == 0 || f.Type() == elf.ET_REL {
			return at
		}
	}
	labels := x.labels[section]
	l := labels[max(sort.Search(len(labels), func(i int) bool { return labels[i].address > address })-1, 0)]
	at.Symbol, at.Offset = f.Display(l.name), address-l.address
	if name := x.slots[address]; name != "" && strings.HasPrefix(f.SectionName(section), ".got") {
		at.Symbol, at.Offset = f.Display(name)+"@got", 0
	}
	return at
}
