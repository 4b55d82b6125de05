package object

import (
	"debug/elf"
	"math"
	"slices"

	"mc/lib/elffile"
)

// Dynamic is the dynamic section, up to its first DT_NULL. A file without one has no entries.
type Dynamic struct {
	Offset  uint64
	Entries []elf.Dyn64

	file    *File
	strings []byte
}

// Dynamic returns the file's dynamic section.
func (f *File) Dynamic() *Dynamic {
	if f.dynamic != nil {
		return f.dynamic
	}
	d := &Dynamic{file: f}
	f.dynamic = d
	segment := slices.IndexFunc(f.Segments, func(p elf.Prog64) bool { return p.Type == uint32(elf.PT_DYNAMIC) })
	if segment < 0 {
		return d
	}
	offset, size := f.Segments[segment].Off, f.Segments[segment].Filesz
	if s := f.sectionNamed(".dynamic"); s != nil && s.Type == uint32(elf.SHT_NOBITS) {
		return d // a file of debug information
	} else if s != nil && s.Size != 0 {
		offset, size = s.Off, s.Size
	}
	d.Offset, d.Entries = offset, f.File.Dynamic(f.part("the dynamic section", offset, size))
	if end := slices.IndexFunc(d.Entries, func(e elf.Dyn64) bool { return e.Tag == int64(elf.DT_NULL) }); end >= 0 {
		d.Entries = d.Entries[:end+1]
	}
	if s := f.sectionNamed(".dynstr"); s != nil && s.Type == uint32(elf.SHT_STRTAB) {
		d.strings = f.part("the dynamic string table", s.Off, s.Size)
	} else {
		d.strings = d.table(elf.DT_STRTAB, d.Value(elf.DT_STRSZ))
	}
	return d
}

func (f *File) sectionNamed(name string) *elf.Section64 {
	for i := range f.Sections {
		if f.Name(&f.Sections[i]) == name {
			return &f.Sections[i]
		}
	}
	return nil
}

// Value returns the value of the last entry with a tag, or 0.
func (d *Dynamic) Value(tag elf.DynTag) uint64 {
	for _, e := range slices.Backward(d.Entries) {
		if e.Tag == int64(tag) {
			return e.Val
		}
	}
	return 0
}

// unsized asks table for everything up to the end of the file.
const unsized = math.MaxUint64

// table returns the bytes at the address that an entry gives, or nil if there is no such entry.
func (d *Dynamic) table(tag elf.DynTag, size uint64) []byte {
	address, f := d.Value(tag), d.file
	if address == 0 {
		return nil
	}
	for _, p := range f.Segments {
		if p.Type == uint32(elf.PT_LOAD) && address-p.Vaddr < p.Filesz {
			if size == unsized {
				return f.tail(address - p.Vaddr + p.Off)
			}
			return f.part("the table of DT_"+f.DynamicTag(tag), address-p.Vaddr+p.Off, size)
		}
	}
	if size != 0 {
		f.warnf("the address in DT_%s is in no segment", f.DynamicTag(tag))
	}
	return nil
}

// String returns the text that an entry stands for, and reports whether it has any.
func (d *Dynamic) String(e elf.Dyn64) (string, bool) {
	switch elf.DynTag(e.Tag) {
	case elf.DT_NEEDED, elf.DT_SONAME, elf.DT_RPATH, elf.DT_RUNPATH, elf.DT_AUXILIARY, elf.DT_FILTER, elf.DT_CONFIG,
		elf.DT_DEPAUDIT, elf.DT_AUDIT:
		return d.file.name(d.strings, uint32(min(e.Val, math.MaxUint32)), "library or folder"), e.Val < uint64(len(d.strings))
	}
	return "", false
}

// IsPIE reports whether the file is marked as a position-independent executable.
func (f *File) IsPIE() bool {
	return f.Type() == elf.ET_DYN && f.Dynamic().Value(elf.DT_FLAGS_1)&uint64(elf.DF_1_PIE) != 0
}

// HashTable describes one of the tables by which the loader finds symbols.
type HashTable struct {
	GNU     bool
	Buckets int
	Counts  []int // how many buckets have each length of chain

	symbols int // how many entries the symbol table has, going by this table
}

func (t *HashTable) count(length int) {
	for len(t.Counts) <= length {
		t.Counts = append(t.Counts, 0)
	}
	t.Counts[length]++
}

// HashTables returns those of DT_HASH and DT_GNU_HASH that have symbols in them.
func (f *File) HashTables() []HashTable {
	var tables []HashTable
	for _, kind := range []struct {
		tag  elf.DynTag
		read func(*cursor) (HashTable, bool)
	}{{elf.DT_HASH, readHash}, {elf.DT_GNU_HASH, readGNUHash}} {
		data := f.Dynamic().table(kind.tag, unsized)
		if data == nil {
			continue
		}
		if t, ok := kind.read(f.cursor(data, 0)); !ok {
			f.warnf("the table of DT_%s is damaged", f.DynamicTag(kind.tag))
		} else if t.symbols > 0 && t.Buckets > 0 {
			tables = append(tables, t)
		}
	}
	return tables
}

func readHash(c *cursor) (HashTable, bool) {
	size, f := 4, c.file
	if f.Is64 && (f.Machine == elf.EM_S390 || f.Machine == elf.EM_ALPHA) {
		size = 8
	}
	buckets, chains := c.number(size), c.number(size)
	if room := uint64(len(c.rest) / size); c.short || buckets > room || chains > room-buckets {
		return HashTable{}, false
	}
	t := HashTable{Buckets: int(buckets), symbols: int(chains)}
	links, steps := c.rest[t.Buckets*size:], chains
	for range buckets {
		length := 0
		for i := c.number(size); i != 0; i = f.cursor(links, i*uint64(size)).number(size) {
			if i >= chains || steps == 0 { // a chain leaves the table or runs in a circle
				return t, false
			}
			length, steps = length+1, steps-1
		}
		t.count(length)
	}
	return t, true
}

func readGNUHash(c *cursor) (HashTable, bool) {
	f := c.file
	count, first, filterWords, _ := c.uint32(), c.uint32(), c.uint32(), c.uint32()
	c.bytes(uint64(filterWords) * uint64(f.WordSize()))
	buckets := elffile.Records[uint32](&f.File, c.bytes(4*uint64(count)))
	t := HashTable{GNU: true, Buckets: len(buckets)}
	steps := len(c.rest) / 4
	for _, start := range buckets {
		length := 0
		if start != 0 {
			chain := f.cursor(c.rest, 4*uint64(start-first))
			for last := false; !last; length++ {
				if last, steps = chain.uint32()&1 != 0, steps-1; chain.short || steps < 0 || start < first {
					return t, false
				}
			}
			t.symbols = max(t.symbols, int(start)+length)
		}
		t.count(length)
	}
	return t, !c.short
}
