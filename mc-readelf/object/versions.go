package object

import (
	"debug/elf"

	"mc/lib/elffile"
)

// Definition is a version that a file defines.
type Definition struct {
	Offset                 uint64
	Revision, Flags, Index uint16
	Count                  uint16
	Names                  []VersionName // its own, then those of its parents
}

// Need is the versions that a file needs from one library.
type Need struct {
	Offset          uint64
	Revision, Count uint16
	File            string
	Versions        []VersionName
}

// VersionName is a name in a Definition, or with flags and an index in a Need.
type VersionName struct {
	Offset       uint64
	Name         string
	Flags, Index uint16
}

// chain walks records that each end with the distance to the next one.
type chain struct {
	file   *File
	data   []byte
	budget int // of records: overlapping chains could otherwise take quadratic time
}

func (f *File) newChain(data []byte) *chain {
	return &chain{file: f, data: data, budget: len(data) / 4}
}

// walk calls read for up to count records of a size. It gets the fields before the distance.
func (ch *chain) walk(offset, count, size uint64, read func(offset uint64, c *cursor)) {
	for ; count > 0; count-- {
		record := ch.file.cursor(ch.data, offset).bytes(size)
		if ch.budget--; record == nil || ch.budget < 0 {
			ch.file.warnf("the version records are damaged")
			return
		}
		read(offset, ch.file.cursor(record, 0))
		next := ch.file.cursor(record, size-4).uint32()
		if next == 0 {
			return
		}
		offset += uint64(next)
	}
}

// Definitions returns the contents of a section of type SHT_GNU_VERDEF.
func (f *File) Definitions(index uint32) []Definition {
	s := &f.Sections[index]
	return f.definitions(f.Contents(index), uint64(s.Info), f.Contents(s.Link))
}

func (f *File) definitions(data []byte, count uint64, strings []byte) []Definition {
	var list []Definition
	ch := f.newChain(data)
	ch.walk(0, count, 20, func(offset uint64, c *cursor) {
		d := Definition{Offset: offset, Revision: c.uint16(), Flags: c.uint16(), Index: c.uint16(), Count: c.uint16()}
		c.uint32() // the hash
		ch.walk(offset+uint64(c.uint32()), max(uint64(d.Count), 1), 8, func(offset uint64, c *cursor) {
			d.Names = append(d.Names, VersionName{Offset: offset, Name: f.name(strings, c.uint32(), "version")})
		})
		if d.Names == nil {
			d.Names = []VersionName{{Name: corrupt}}
		}
		list = append(list, d)
	})
	return list
}

// Needs returns the contents of a section of type SHT_GNU_VERNEED.
func (f *File) Needs(index uint32) []Need {
	s := &f.Sections[index]
	return f.needs(f.Contents(index), uint64(s.Info), f.Contents(s.Link))
}

func (f *File) needs(data []byte, count uint64, strings []byte) []Need {
	var list []Need
	ch := f.newChain(data)
	ch.walk(0, count, 16, func(offset uint64, c *cursor) {
		n := Need{Offset: offset, Revision: c.uint16(), Count: c.uint16(), File: f.name(strings, c.uint32(), "library")}
		ch.walk(offset+uint64(c.uint32()), uint64(n.Count), 16, func(offset uint64, c *cursor) {
			c.uint32() // the hash
			n.Versions = append(n.Versions, VersionName{Offset: offset, Flags: c.uint16(), Index: c.uint16(), Name: f.name(strings, c.uint32(), "version")})
		})
		list = append(list, n)
	})
	return list
}

// Version is the version of a dynamic symbol.
type Version struct {
	Name   string // empty if the symbol has none
	Index  uint16
	Hidden bool // only a reference that names the version finds the symbol
	Needed bool // another file defines it
}

// Separator returns what stands between a symbol's name and its version.
func (v Version) Separator() string {
	switch {
	case v.Name == "":
		return ""
	case v.Hidden || v.Needed:
		return "@"
	}
	return "@@"
}

// versionIndex is what gives dynamic symbols their versions.
type versionIndex struct {
	bySymbol []byte
	byIndex  map[uint16]Version
}

func (f *File) versionIndex() *versionIndex {
	if f.versions != nil {
		return f.versions
	}
	d := f.Dynamic()
	x := &versionIndex{bySymbol: d.table(elf.DT_VERSYM, unsized), byIndex: map[uint16]Version{}}
	for _, need := range f.needs(d.table(elf.DT_VERNEED, unsized), d.Value(elf.DT_VERNEEDNUM), d.strings) {
		for _, v := range need.Versions {
			x.byIndex[v.Index] = Version{Name: v.Name, Needed: true}
		}
	}
	for _, definition := range f.definitions(d.table(elf.DT_VERDEF, unsized), d.Value(elf.DT_VERDEFNUM), d.strings) {
		x.byIndex[definition.Index] = Version{Name: definition.Names[0].Name}
	}
	f.versions = x
	return x
}

func (f *File) version(x *versionIndex, entry elf.VersionIndex) Version {
	var v Version
	if entry.Index() > 1 { // 0 and 1 mean local and global
		var known bool
		if v, known = x.byIndex[entry.Index()]; !known {
			f.warnf("a symbol has version %d, which does not exist", entry.Index())
			v.Name = corrupt
		}
	}
	v.Index, v.Hidden = entry.Index(), entry.IsHidden()
	return v
}

// SymbolVersions returns the contents of a section of type SHT_GNU_VERSYM.
func (f *File) SymbolVersions(index uint32) []Version {
	entries, x := elffile.Records[elf.VersionIndex](&f.File, f.Contents(index)), f.versionIndex()
	versions := make([]Version, len(entries))
	for i, entry := range entries {
		versions[i] = f.version(x, entry)
	}
	return versions
}

// Version returns the version of the i-th symbol, which has a name. The symbol that stands for a version has none.
func (t *Symbols) Version(i int, name string) Version {
	if t.versions == nil || 2*i+2 > len(t.versions.bySymbol) {
		return Version{}
	}
	v := t.file.version(t.versions, elf.VersionIndex(t.file.Order().Uint16(t.versions.bySymbol[2*i:])))
	if v.Name == name && !v.Needed {
		return Version{}
	}
	return v
}
