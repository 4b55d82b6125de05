// Package listing lays a file's code out for reading: cut at its symbols, decoded, and with its relocations beside it.
package listing

import (
	"cmp"
	"debug/elf"
	"iter"
	"slices"
	"sort"

	"mc/mc-readelf/disasm"
	"mc/mc-readelf/names"
	"mc/mc-readelf/object"
)

// Section is a section of code. Several goroutines may decode its blocks.
type Section struct {
	Index  uint32
	Blocks []Block

	index       *index
	marks       []mark
	relocations []Relocation // by offset
}

// Block is the code from one symbol to the next.
type Block struct {
	Name    string
	Address uint64

	code []byte
	set  disasm.Set
}

// Instruction is an instruction, or a piece of data among instructions.
type Instruction struct {
	Address     uint64
	Code        []byte
	Unit        int // the size of the little-endian numbers that Code consists of
	Text        string
	Reference   object.Place // the address that it uses; Symbol is empty if none is known
	Relocations []Relocation
}

// Relocation is a relocation of code.
type Relocation struct {
	Offset uint64
	Type   string
	Symbol string // as it is stored, since demangled names can be far larger
	Addend int64  // 0 if it is kept in the code
}

// Supports reports whether there is a decoder for a file's code.
func Supports(f *object.File) bool {
	_, known := sets[f.Machine]
	return known && !f.Big
}

var sets = map[elf.Machine]disasm.Set{
	elf.EM_X86_64: disasm.X86_64, elf.EM_386: disasm.I386, elf.EM_AARCH64: disasm.A64, elf.EM_ARM: disasm.A32,
}

// Sections yields the sections of code. If only is not empty, they have just the blocks with that name.
func Sections(f *object.File, only string) iter.Seq[*Section] {
	return func(yield func(*Section) bool) {
		if !Supports(f) {
			return
		}
		x := newIndex(f, only)
		for i := range uint32(len(f.Sections)) {
			if !isCode(&f.Sections[i]) {
				continue
			}
			s := &Section{Index: i, index: x, marks: x.marks[i]}
			s.cut(only)
			if len(s.Blocks) == 0 {
				continue
			}
			s.readRelocations()
			if !yield(s) {
				return
			}
		}
	}
}

// Has reports whether a file has code with a name.
func Has(f *object.File, name string) bool {
	for range Sections(f, name) {
		return true
	}
	return false
}

func isCode(s *elf.Section64) bool {
	return s.Flags&uint64(elf.SHF_EXECINSTR) != 0 && object.HasContents(s)
}

func (s *Section) cut(only string) {
	f := s.index.file
	start, code := f.Sections[s.Index].Addr, f.Contents(s.Index)
	labels := s.index.labels[s.Index]
	for i, l := range labels {
		from, to := l.address-start, uint64(len(code))
		if i+1 < len(labels) {
			to = min(to, labels[i+1].address-start)
		}
		if only != "" && l.size > to-from { // the whole function, with any labels inside it
			to = min(uint64(len(code)), from+min(l.size, uint64(len(code))))
		}
		if from < to && (only == "" || l.rank == rankWanted) {
			s.Blocks = append(s.Blocks, Block{Name: l.name, Address: l.address, code: code[from:to], set: l.set})
		}
	}
}

func newRelocation(f *object.File, table *object.Relocations, r *elf.Rela64) Relocation {
	entry := Relocation{Offset: r.Off, Type: cmp.Or(names.Relocation(f.Machine, table.Type(r)), "unrecognized"), Addend: r.Addend}
	if i, ok := table.Symbol(r); ok {
		entry.Symbol = table.Symbols.Name(i)
	}
	return entry
}

func (s *Section) readRelocations() {
	f := s.index.file
	header := &f.Sections[s.Index]
	for _, table := range f.RelocationsFor(s.Index) {
		for i := range table.List {
			if r := &table.List[i]; r.Off-header.Addr < header.Size {
				s.relocations = append(s.relocations, newRelocation(f, table, r))
			}
		}
	}
	s.relocations = append(s.relocations, s.index.dynamic[s.Index]...)
	slices.SortStableFunc(s.relocations, func(a, b Relocation) int { return cmp.Compare(a.Offset, b.Offset) })
}

// Instructions decodes a block.
func (s *Section) Instructions(b *Block) iter.Seq[Instruction] {
	return func(yield func(Instruction) bool) {
		decoder := disasm.Decoder{Set: b.set}
		marks := s.marks[sort.Search(len(s.marks), func(i int) bool { return s.marks[i].address > b.Address }):]
		if passed := len(s.marks) - len(marks); passed > 0 {
			decoder.Set = s.marks[passed-1].set
		}
		relocations := s.relocations[sort.Search(len(s.relocations), func(i int) bool { return s.relocations[i].Offset >= b.Address }):]
		for address, code := b.Address, b.code; len(code) > 0; {
			for ; len(marks) > 0 && marks[0].address <= address; marks = marks[1:] {
				decoder = disasm.Decoder{Set: marks[0].set}
			}
			room := uint64(len(code))
			if len(marks) > 0 {
				room = min(room, marks[0].address-address)
			}
			decoded := decoder.Decode(code[:room], address)
			in := Instruction{Address: address, Code: code[:decoded.Size], Unit: decoded.Unit, Text: decoded.Text}
			address, code = address+uint64(decoded.Size), code[decoded.Size:]
			n := 0
			for n < len(relocations) && relocations[n].Offset < address {
				n++
			}
			in.Relocations, relocations = relocations[:n], relocations[n:]
			// Until an object is linked, a relocated operand points nowhere.
			if decoded.HasTarget && (n == 0 || s.index.file.Type() != elf.ET_REL) {
				in.Reference = s.index.place(s.Index, decoded.Target)
			}
			if !yield(in) {
				return
			}
		}
	}
}
