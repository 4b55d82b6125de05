package object

import (
	"debug/elf"
	"iter"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"mc/lib/elffile"
	"mc/mc-readelf/names"
)

// Relocations is a table of relocations.
type Relocations struct {
	Section uint32 // 0 for one that the dynamic section points to
	Name    string
	Kind    elf.SectionType // SHT_REL, SHT_RELA or elffile.SectionRELR
	Offset  uint64          // in the file, or the address if Section is 0
	Size    uint64
	Count   int          // of entries
	List    []elf.Rela64 // empty for RELR; see Addresses
	Symbols *Symbols

	file   *File
	packed []byte
}

// Relocations yields the tables of relocations that are not empty, found through the dynamic section if asked.
func (f *File) Relocations(useDynamic bool) iter.Seq[*Relocations] {
	return func(yield func(*Relocations) bool) {
		if useDynamic {
			symbols := f.DynamicSymbols()
			for _, table := range f.dynamicRelocations() {
				table.Symbols = symbols
				if !yield(table) {
					return
				}
			}
			return
		}
		for _, index := range f.SectionsOf(elf.SHT_RELA, elf.SHT_REL, elffile.SectionRELR) {
			if f.Sections[index].Size != 0 && !yield(f.relocationSection(index)) {
				return
			}
		}
	}
}

// RelocationsFor returns the tables that apply to a section.
func (f *File) RelocationsFor(section uint32) []*Relocations {
	if f.relocated == nil {
		f.relocated = map[uint32][]uint32{}
		for _, index := range f.SectionsOf(elf.SHT_RELA, elf.SHT_REL) {
			if s := &f.Sections[index]; s.Size != 0 {
				f.relocated[s.Info] = append(f.relocated[s.Info], index)
			}
		}
	}
	var tables []*Relocations
	for _, index := range f.relocated[section] {
		tables = append(tables, f.relocationSection(index))
	}
	return tables
}

func (f *File) relocationSection(index uint32) *Relocations {
	s := &f.Sections[index]
	t := &Relocations{Section: index, Name: f.SectionName(index), Kind: elf.SectionType(s.Type), Offset: s.Off, Size: s.Size, file: f}
	t.Symbols = f.Symbols(s.Link)
	f.checkEntries(index, uint64(t.read(f.Contents(index))))
	return t
}

func (f *File) dynamicRelocations() []*Relocations {
	d := f.Dynamic()
	pltKind := elf.SHT_REL
	if d.Value(elf.DT_PLTREL) == uint64(elf.DT_RELA) {
		pltKind = elf.SHT_RELA
	}
	var tables []*Relocations
	for _, place := range []struct {
		name          string
		kind          elf.SectionType
		address, size elf.DynTag
	}{
		{"REL", elf.SHT_REL, elf.DT_REL, elf.DT_RELSZ}, {"RELA", elf.SHT_RELA, elf.DT_RELA, elf.DT_RELASZ},
		{"RELR", elffile.SectionRELR, elffile.TagRELR, elffile.TagRELRSize}, {"PLT", pltKind, elf.DT_JMPREL, elf.DT_PLTRELSZ},
	} {
		if size := d.Value(place.size); size != 0 {
			t := &Relocations{Name: place.name, Kind: place.kind, Offset: d.Value(place.address), Size: size, file: f}
			t.read(d.table(place.address, min(size, unsized-1)))
			tables = append(tables, t)
		}
	}
	return tables
}

// HasDynamicRelocations reports whether the dynamic section points to any relocations.
func (f *File) HasDynamicRelocations() bool { return len(f.dynamicRelocations()) > 0 }

// read fills in the entries and returns the size of one.
func (t *Relocations) read(data []byte) int {
	f := t.file
	size := f.WordSize()
	switch t.Kind {
	case elf.SHT_RELA:
		t.List, size = f.Relas(data), 3*size
	case elf.SHT_REL:
		t.List, size = f.Rels(data), 2*size
	default:
		t.packed = data
	}
	t.Count = len(data) / size
	if f.Machine == elf.EM_MIPS && f.Is64 && !f.Big { // r_info is a symbol and four bytes there, not one number
		list := make([]elf.Rela64, len(t.List))
		for i, r := range t.List {
			r.Info = r.Info<<32 | uint64(bits.ReverseBytes32(uint32(r.Info>>32)))
			list[i] = r
		}
		t.List = list
	}
	return size
}

// relocate returns a section's data with the addresses in it filled in, as if each section started at 0.
func (f *File) relocate(section uint32, data []byte) []byte {
	tables := f.RelocationsFor(section)
	if tables != nil {
		data = slices.Clone(data)
	}
	for _, t := range tables {
		for _, r := range t.List {
			name, size := names.Relocation(f.Machine, t.Type(&r)), uint64(f.WordSize())
			bits := strconv.Itoa(8 * f.WordSize())
			isAddress := strings.HasSuffix(name, "_"+bits) || strings.HasSuffix(name, "_ABS"+bits) || strings.HasSuffix(name, "_ADDR"+bits)
			symbol, ok := t.Symbol(&r)
			if !ok || !isAddress || r.Off > uint64(len(data)) || uint64(len(data))-r.Off < size {
				continue
			}
			value := t.Symbols.List[symbol].Value + uint64(r.Addend)
			if t.Kind == elf.SHT_REL {
				value += f.cursor(data, r.Off).word()
			}
			if f.Is64 {
				f.Order().PutUint64(data[r.Off:], value)
			} else {
				f.Order().PutUint32(data[r.Off:], uint32(value))
			}
		}
	}
	return data
}

// Addresses yields the places that a RELR table relocates.
func (t *Relocations) Addresses() iter.Seq[uint64] { return t.file.PackedPlaces(t.packed) }

// Type returns a relocation's type, without what some machines keep beside it.
func (t *Relocations) Type(r *elf.Rela64) uint32 {
	if t.file.Machine == elf.EM_MIPS || t.file.Machine == elf.EM_SPARCV9 {
		return uint32(r.Info & 0xff)
	}
	return elf.R_TYPE64(r.Info)
}

// Symbol returns the index of a relocation's symbol, and reports whether it is one of the table's and not 0.
func (t *Relocations) Symbol(r *elf.Rela64) (int, bool) {
	index := int(elf.R_SYM64(r.Info))
	if index != 0 && index >= len(t.Symbols.List) {
		t.file.warnf("a relocation in %s uses a symbol that does not exist", t.Name)
		return index, false
	}
	return index, index != 0
}
