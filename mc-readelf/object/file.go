// Package object decodes what an ELF file holds, once for every way of showing it.
//
// Nothing here fails on a damaged file: a fault is reported as a warning, and whatever can still be read is returned.
package object

import (
	"debug/elf"
	"fmt"
	"slices"
	"sync"

	"mc/lib/elffile"
	"mc/lib/mem"
	"mc/mc-readelf/names"
)

// maxWarnings is how many different faults are reported for one file.
const maxWarnings = 20

// corrupt stands for a name that cannot be read.
const corrupt = "<corrupt>"

// File is an ELF file.
type File struct {
	elffile.File
	names.Platform
	Segments []elf.Prog64
	// Demangle makes Display decode C++ and Rust names.
	Demangle bool

	mu       sync.Mutex
	warnings []string

	dynamic   *Dynamic
	symbols   map[uint32]*Symbols
	extended  map[uint32]uint32 // the SHT_SYMTAB_SHNDX section for each symbol table
	tangled   map[uint32]bool   // the sections that are not read; see maxOverlap
	versions  *versionIndex
	relocated map[uint32][]uint32 // the relocation sections for each section
}

// Open reads a file's headers. It fails only if there is no ELF header.
func Open(data []byte) (*File, error) {
	f := &File{}
	if err := f.ParseHeader(data); err != nil {
		return nil, err
	}
	f.Platform = names.Platform{Machine: elf.Machine(f.Header.Machine), OSABI: elf.OSABI(f.Header.Ident[elf.EI_OSABI])}
	err := f.Parse(data)
	if err != nil && f.Sections != nil {
		err = fmt.Errorf("the section names cannot be read: %w", err)
	}
	f.check(err)
	if f.Header.Shoff == 0 && f.Header.Shnum != 0 {
		f.warnf("the header counts %d sections but does not say where they are", f.Header.Shnum)
	}
	f.Segments, err = f.File.Segments()
	f.check(err)
	f.surveySections()
	return f, nil
}

// maxOverlap is how many times over sections, or note segments, may cover the file. Thousands of headers for the
// same bytes would otherwise take time and memory as the square of its size.
const maxOverlap = 8

// surveySections warns of sections that do not fit in the file, whichever views follow.
func (f *File) surveySections() {
	f.symbols, f.extended, f.tangled = map[uint32]*Symbols{}, map[uint32]uint32{}, map[uint32]bool{}
	room := maxOverlap * len(f.Data)
	for i := range uint32(len(f.Sections)) {
		s := &f.Sections[i]
		if !HasContents(s) {
			continue
		}
		if size := len(f.Contents(i)); size <= room {
			room -= size
		} else {
			f.warnf("sections cover the file more than %d times, so some are not read", maxOverlap)
			f.tangled[i] = true
		}
		if s.Type == uint32(elf.SHT_SYMTAB_SHNDX) && f.extended[s.Link] == 0 {
			f.extended[s.Link] = i
		}
	}
}

// warnf records a fault. Several goroutines may call it.
func (f *File) warnf(format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.warnings) > maxWarnings {
		return
	}
	warning := fmt.Sprintf(format, args...)
	if slices.Contains(f.warnings, warning) {
		return
	}
	if len(f.warnings) == maxWarnings {
		warning = "there are more faults"
	}
	f.warnings = append(f.warnings, warning)
}

// Warnings returns the faults that have been found.
func (f *File) Warnings() []string { return f.warnings }

func (f *File) check(err error) {
	if err != nil {
		f.warnf("%v", err)
	}
}

// Type returns e_type.
func (f *File) Type() elf.Type { return elf.Type(f.Header.Type) }

// WordSize returns the size of an address.
func (f *File) WordSize() int {
	if f.Is64 {
		return 8
	}
	return 4
}

// HasContents reports whether a section takes room in the file.
func HasContents(s *elf.Section64) bool {
	return s.Size != 0 && s.Type != uint32(elf.SHT_NOBITS) && s.Type != uint32(elf.SHT_NULL)
}

// Contents returns as much of a section as the file has.
func (f *File) Contents(index uint32) []byte {
	data, err := f.File.Contents(index)
	switch {
	case f.tangled[index]:
		return nil
	case err == nil:
		return data
	case int(index) >= len(f.Sections):
		f.check(err)
		return nil
	}
	f.warnf("section %d (%s) reaches past the end of the file", index, f.SectionName(index))
	return f.tail(f.Sections[index].Off)
}

func (f *File) tail(offset uint64) []byte { return f.Data[min(offset, uint64(len(f.Data))):] }

// part returns as much as the file has of some bytes, which a warning calls what.
func (f *File) part(what string, offset, size uint64) []byte {
	data, ok := f.Range(offset, size)
	if !ok && size != 0 {
		f.warnf("%s reaches past the end of the file", what)
		return f.tail(offset)
	}
	return data
}

// SectionName returns the name of the section with an index.
func (f *File) SectionName(index uint32) string {
	switch {
	case int(index) >= len(f.Sections):
		f.warnf("there is no section %d", index)
		return corrupt
	case f.Names == nil:
		return "<no-strings>"
	}
	return f.name(f.Names, f.Sections[index].Name, "section")
}

// name returns the string at offset in table, which a warning calls the name of a what.
func (f *File) name(table []byte, offset uint32, what string) string {
	if int(offset) >= len(table) && offset != 0 {
		f.warnf("the name of a %s lies outside its string table", what)
		return corrupt
	}
	return mem.CString(table, offset)
}

// SectionsOf returns the indexes of the sections that have one of some types.
func (f *File) SectionsOf(kinds ...elf.SectionType) []uint32 {
	var found []uint32
	for i := range f.Sections {
		if slices.Contains(kinds, elf.SectionType(f.Sections[i].Type)) {
			found = append(found, uint32(i))
		}
	}
	return found
}

// Interpreter returns the path in a PT_INTERP segment, or "".
func (f *File) Interpreter(p *elf.Prog64) string {
	if p.Type != uint32(elf.PT_INTERP) {
		return ""
	}
	return mem.CString(f.part("the interpreter's name", p.Off, p.Filesz), 0)
}

// SectionsIn returns the indexes of the sections that lie in a segment.
func (f *File) SectionsIn(p *elf.Prog64) []uint32 {
	var found []uint32
	for i := 1; i < len(f.Sections); i++ {
		if contains(p, &f.Sections[i]) {
			found = append(found, uint32(i))
		}
	}
	return found
}

func contains(p *elf.Prog64, s *elf.Section64) bool {
	kind, flags := elf.ProgType(p.Type), elf.SectionFlag(s.Flags)
	inFile, inMemory := s.Type != uint32(elf.SHT_NOBITS), flags&elf.SHF_ALLOC != 0
	switch tls := flags&elf.SHF_TLS != 0; kind {
	case elf.PT_TLS:
		if !tls {
			return false
		}
	case elf.PT_PHDR:
		return false
	case elf.PT_LOAD, elf.PT_GNU_RELRO:
		if !inMemory || tls && !inFile { // .tbss takes no addresses here
			return false
		}
	case elf.PT_DYNAMIC, elf.PT_GNU_EH_FRAME, elf.PT_GNU_STACK, names.ProgSFrame:
		if !inMemory || tls {
			return false
		}
	default:
		if tls {
			return false
		}
	}
	// An empty section at the very start of a note or the dynamic section belongs to what comes before.
	notFirst := s.Size == 0 && p.Memsz != 0 && (kind == elf.PT_DYNAMIC || kind == elf.PT_NOTE)
	within := func(at, start, size uint64) bool {
		return at >= start && at-start <= size-1 && at-start+s.Size <= size && (!notFirst || at > start)
	}
	return (!inFile || within(s.Off, p.Off, p.Filesz)) && (!inMemory || within(s.Addr, p.Vaddr, p.Memsz))
}

// Group is a set of sections that a linker keeps or drops together.
type Group struct {
	Section   uint32
	Signature string
	Flags     uint32
	Members   []uint32
}

// Group returns the group in a section of type SHT_GROUP.
func (f *File) Group(index uint32) Group {
	s := &f.Sections[index]
	g := Group{Section: index, Signature: corrupt}
	if words := elffile.Records[uint32](&f.File, f.Contents(index)); len(words) > 0 {
		g.Flags, g.Members = words[0], words[1:]
	} else {
		f.warnf("the group in section %d is empty", index)
	}
	if table := f.Symbols(s.Link); int(s.Info) < len(table.List) {
		g.Signature = table.Name(int(s.Info))
	} else {
		f.warnf("the group in section %d has no symbol to name it", index)
	}
	return g
}
