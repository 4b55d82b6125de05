package object

import (
	"debug/elf"

	"mc/lib/elffile"
)

// Symbols is a symbol table. Several goroutines may read it.
type Symbols struct {
	Section uint32 // 0 for the table that the dynamic section points to
	List    []elf.Sym64

	file     *File
	strings  []byte
	extended []uint32 // section indexes too large for st_shndx
	versions *versionIndex
}

func (f *File) symbolSize() uint64 {
	if f.Is64 {
		return elf.Sym64Size
	}
	return elf.Sym32Size
}

// Symbols returns the symbol table in a section. That of section 0 is empty.
func (f *File) Symbols(index uint32) *Symbols {
	if t := f.symbols[index]; t != nil {
		return t
	}
	t := &Symbols{Section: index, file: f}
	if index == 0 {
		return t
	}
	if int(index) >= len(f.Sections) || f.Sections[index].Type != uint32(elf.SHT_SYMTAB) && f.Sections[index].Type != uint32(elf.SHT_DYNSYM) {
		f.warnf("section %d is not a symbol table", index)
		return t
	}
	s := &f.Sections[index]
	f.checkEntries(index, f.symbolSize())
	t.List, t.strings = f.File.Symbols(f.Contents(index)), f.Contents(s.Link)
	if section := f.extended[index]; section != 0 {
		t.extended = elffile.Records[uint32](&f.File, f.Contents(section))
	}
	if s.Type == uint32(elf.SHT_DYNSYM) {
		t.versions = f.versionIndex()
	}
	f.symbols[index] = t
	return t
}

func (f *File) checkEntries(index uint32, size uint64) {
	if s := &f.Sections[index]; s.Entsize != size || s.Size%size != 0 {
		f.warnf("section %d (%s) does not consist of entries of %d bytes", index, f.SectionName(index), size)
	}
}

// DynamicSymbols returns the symbol table as the loader finds it, without section headers.
func (f *File) DynamicSymbols() *Symbols {
	d, count := f.Dynamic(), 0
	for _, t := range f.HashTables() {
		count = max(count, t.symbols)
	}
	if count == 0 { // no symbol is defined, but relocations may use some
		for _, table := range f.dynamicRelocations() {
			for _, r := range table.List {
				count = max(count, int(elf.R_SYM64(r.Info))+1)
			}
		}
	}
	list := f.File.Symbols(d.table(elf.DT_SYMTAB, uint64(count)*f.symbolSize()))
	return &Symbols{List: list, file: f, strings: d.strings, versions: f.versionIndex()}
}

// BestSymbols returns the fullest symbol table that the file has.
func (f *File) BestSymbols() *Symbols {
	for _, kind := range []elf.SectionType{elf.SHT_SYMTAB, elf.SHT_DYNSYM} {
		if index := f.Find(kind); index != 0 {
			return f.Symbols(index)
		}
	}
	return f.DynamicSymbols()
}

// Name returns the name of a symbol. One that stands for a section has that section's.
func (t *Symbols) Name(i int) string {
	s := &t.List[i]
	if s.Name == 0 && elf.ST_TYPE(s.Info) == elf.STT_SECTION {
		if section, ok := t.SectionOf(i); ok {
			return t.file.SectionName(section)
		}
	}
	return t.file.name(t.strings, s.Name, "symbol")
}

// SectionOf returns the index of the section that a symbol is defined in, and reports whether there is one.
// If not, the index is 0, a reserved one or one that is out of range.
func (t *Symbols) SectionOf(i int) (uint32, bool) {
	index := uint32(t.List[i].Shndx)
	if index == uint32(elf.SHN_XINDEX) && i < len(t.extended) {
		index = t.extended[i]
	} else if index >= uint32(elf.SHN_LORESERVE) {
		return index, false
	}
	if int(index) >= len(t.file.Sections) && len(t.file.Sections) > 0 {
		t.file.warnf("a symbol is defined in section %d, which does not exist", index)
	}
	return index, index != 0 && int(index) < len(t.file.Sections)
}

// Place returns the index of a symbol's section, or else a name such as UND or ABS for where it is.
func (t *Symbols) Place(i int) (section uint32, special string) {
	section, ok := t.SectionOf(i)
	if section == 0 || !ok && t.List[i].Shndx >= uint16(elf.SHN_LORESERVE) {
		return 0, t.file.ReservedSection(elf.SectionIndex(section))
	}
	return section, ""
}

// Address returns a symbol's value without the bit that marks a Thumb function.
func (t *Symbols) Address(i int) uint64 {
	s := &t.List[i]
	if kind := elf.ST_TYPE(s.Info); t.file.Machine == elf.EM_ARM && (kind == elf.STT_FUNC || kind == elf.STT_GNU_IFUNC) {
		return s.Value &^ 1
	}
	return s.Value
}
