package link

import (
	"bytes"
	"debug/elf"
	"fmt"
	"strings"
	"sync"

	"mc/lib/elffile"
	"mc/lib/mem"
	"mc/mc-ld/macho"
)

// fileID is a file's place in the link order.
type fileID uint32

// file is a relocatable object or a shared object.
type file struct {
	syms        []elf.Sym64
	targets     []relocTarget // beside syms, once addresses are final
	ids         []symID       // of the global symbols, which start at firstGlobal
	secs        []secID       // by section index; 0 for a section that is dropped. While parsing, the number of its group.
	firstGlobal uint32
	id          fileID // 0 until the file joins the link

	path, member string
	raw          []byte
	elf          elffile.File
	strtab       []byte
	xindex       []uint32 // section indexes too large for a symbol's own field
	shared       *sharedInfo
	err          error // from parsing, which matters only if the file joins the link
	binary       bool  // -b binary
	irOnly       bool
	inLibrary    bool

	bindings  []binding // beside ids
	groups    []group
	versioned []uint32 // the indexes of symbols with a version in their names
	hasCommon bool

	firstSec, endSec secID
	common           secID
	sectionFacts

	slotsMu    sync.Mutex
	localSlots map[uint32]*slots
	symtab     symtabPart
	lines      *lineTable // read when a message needs it
}

// group is a section group. Of the COMDAT groups with one signature, all but the first are lost.
type group struct {
	shndx     uint32
	signature symID  // 0 if the group is not COMDAT
	sections  uint32 // how many of its members may need a secID
	lost      bool
}

func (f *file) String() string {
	if f.member != "" {
		return f.path + "(" + f.member + ")"
	}
	return f.path
}

// shnLargeCommon is x86-64's SHN_COMMON for the large code model.
const shnLargeCommon = 0xff02

func isBitcode(data []byte) bool {
	return bytes.HasPrefix(data, []byte("BC\xc0\xde")) || bytes.HasPrefix(data, []byte("\xde\xc0\x17\x0b"))
}

func isObject(data []byte) bool { return elffile.Is(data) || isBitcode(data) || macho.Is(data) }

func isShared(data []byte) bool {
	var f elffile.File
	return f.ParseHeader(data) == nil && elf.Type(f.Header.Type) == elf.ET_DYN
}

func isCommon(s *elf.Sym64) bool {
	return s.Shndx == uint16(elf.SHN_COMMON) || s.Shndx == shnLargeCommon
}

// shndx returns the index of the section that holds symbol i, or 0 if there is none.
func (f *file) shndx(i uint32) uint32 {
	switch shndx := f.syms[i].Shndx; {
	case shndx < uint16(elf.SHN_LORESERVE):
		return uint32(shndx)
	case shndx == uint16(elf.SHN_XINDEX) && int(i) < len(f.xindex):
		return f.xindex[i]
	}
	return 0
}

// sectionOf returns the section that holds symbol i in this file, or 0.
func (f *file) sectionOf(i uint32) secID {
	if shndx := f.shndx(i); int(shndx) < len(f.secs) {
		return f.secs[shndx]
	}
	return 0
}

// nearSections returns as much of f.secs as a symbol's own field can name.
func (f *file) nearSections() []secID { return f.secs[:min(len(f.secs), int(elf.SHN_LORESERVE))] }

// symbolName returns the name of symbol i as the file spells it, or its section's name for a section symbol.
func (f *file) symbolName(i uint32) string {
	s := &f.syms[i]
	if shndx := f.shndx(i); elf.ST_TYPE(s.Info) == elf.STT_SECTION && int(shndx) < len(f.elf.Sections) {
		return f.elf.Name(&f.elf.Sections[shndx])
	}
	return mem.CString(f.strtab, s.Name)
}

// groupWords returns a group's flags, then its members.
func (f *file) groupWords(g *group) []uint32 {
	data, _ := f.elf.Contents(g.shndx) // checked by readGroups
	return mem.View[uint32](data)
}

// readHeaders finds the file's symbols, and checks that it belongs in this link.
func (l *linker) readHeaders(f *file) error {
	if f.binary {
		f.raw = l.wrapBinary(f.path, f.raw)
	}
	if macho.Is(f.raw) {
		var err error
		if f.raw, err = macho.ToELF(f.raw); err != nil {
			return err
		}
	}
	if isBitcode(f.raw) {
		f.irOnly = true
		return nil
	}
	if err := f.elf.Parse(f.raw); err != nil {
		return err
	}
	h := &f.elf.Header
	if id, ok := archOfELF(&f.elf); !ok || id != l.archID {
		return fmt.Errorf("is for %s (%s), which is incompatible with %s output",
			elf.Machine(h.Machine), elf.Class(h.Ident[elf.EI_CLASS]), l.archID)
	}
	if err := l.checkProfile(h); err != nil && !f.binary {
		return err
	}
	table := elf.SHT_DYNSYM
	if f.shared == nil {
		table = elf.SHT_SYMTAB
		if elf.Type(h.Type) != elf.ET_REL {
			return fmt.Errorf("is of type %s, not a relocatable object", elf.Type(h.Type))
		}
	}
	index := len(f.elf.Sections) - 1 // an object's symbols are near its end
	for index > 0 && elf.SectionType(f.elf.Sections[index].Type) != table {
		index--
	}
	if index <= 0 {
		f.syms, f.firstGlobal = []elf.Sym64{{}}, 1
		return nil
	}
	var err error
	if f.syms, f.strtab, err = f.elf.SymbolTable(uint32(index)); err != nil {
		return err
	}
	if f.firstGlobal = f.elf.Sections[index].Info; f.firstGlobal == 0 || int(f.firstGlobal) > len(f.syms) {
		return fmt.Errorf("the symbol table's first global, %d, is out of range", f.firstGlobal)
	}
	return nil
}

// readSymbols numbers an object's global symbols and groups, and notes how each takes part in resolution.
// indexed lists the symbols that an archive's index gives for it.
func (l *linker) readSymbols(w *worker, f *file, indexed []symID) error {
	if err := f.readGroups(w); err != nil {
		return err
	}
	globals := f.syms[f.firstGlobal:]
	prefetchTable(f.strtab)
	prefetchTable(globals)
	f.ids, f.bindings = w.symIDs.Make(len(globals)), w.bindings.Make(len(globals))
	l.names.Begin()
	defer l.names.End(&w.names)
	for _, id := range indexed {
		mem.Prefetch(l.names.Text[id:][:1])
	}
	for i := range globals {
		s, index := &globals[i], f.firstGlobal+uint32(i)
		b := binding(mentioned | visibilityFlags[s.Other&3])
		weak := elf.ST_BIND(s.Info) == elf.STB_WEAK
		switch shndx := f.shndx(index); {
		case s.Shndx == uint16(elf.SHN_UNDEF) && weak:
		case s.Shndx == uint16(elf.SHN_UNDEF):
			b |= binding(wanted)
		case isCommon(s):
			b, f.hasCommon = b.withRank(commonDef), true
		case int(shndx) >= len(f.secs) || shndx == 0 && s.Shndx != uint16(elf.SHN_ABS):
			return fmt.Errorf("symbol %d is in section %d, which does not exist", index, s.Shndx)
		case weak:
			b = b.withRank(weakDef).withGroup(uint32(f.secs[shndx]))
		default:
			b = b.withRank(strongDef).withGroup(uint32(f.secs[shndx]))
		}
		f.bindings[i] = b
		// An index lists a member's definitions in order, so most need no hashing and no search.
		if b.rank() != undefined && len(indexed) > 0 {
			if len(indexed) > lookAhead {
				mem.PrefetchStart(l.names.Text[indexed[lookAhead]])
			}
			id := indexed[0]
			indexed = indexed[1:]
			if isCString(f.strtab, s.Name, l.names.Text[id]) {
				f.ids[i] = id
				continue
			}
		}
		name := mem.CString(f.strtab, s.Name)
		if strings.IndexByte(name, '@') >= 0 {
			f.versioned = append(f.versioned, index)
			name = resolvedName(name)
		}
		l.names.Add(&w.names, name, 0, &f.ids[i])
	}
	l.names.Flush(&w.names)
	for i := range f.groups {
		g := &f.groups[i]
		switch index := f.elf.Sections[g.shndx].Info; {
		case f.groupWords(g)[0]&elffile.GroupCOMDAT == 0:
		case index >= f.firstGlobal:
			g.signature = f.ids[index-f.firstGlobal]
		default:
			l.names.Add(&w.names, f.symbolName(index), 0, &g.signature)
		}
	}
	f.irOnly = f.hasCommon && bytes.Contains(f.strtab, []byte("\x00__gnu_lto_slim\x00"))
	return nil
}

// isCString reports whether table holds exactly name at offset.
func isCString(table []byte, offset uint32, name string) bool {
	end := int(offset) + len(name)
	return end < len(table) && table[end] == 0 && mem.String(table[offset:end]) == name
}

// readGroups lists the file's groups, leaves in f.secs the number of each section's group, counted from 1,
// and leaves in f.endSec how many sections may need a secID.
func (f *file) readGroups(w *worker) error {
	headers := f.elf.Sections
	f.secs = w.secIDs.Make(len(headers))
	found := w.indexes[:0]
	for i := range headers {
		switch elf.SectionType(headers[i].Type) {
		case elf.SHT_GROUP:
			found = append(found, uint32(i))
		case elf.SHT_SYMTAB_SHNDX:
			data, err := f.elf.Contents(uint32(i))
			if err != nil {
				return err
			}
			f.xindex = mem.View[uint32](data)
		default:
			f.endSec += secID(needsID(&headers[i]))
		}
	}
	w.indexes = found
	if len(found) > maxGroups {
		return fmt.Errorf("has more than %d section groups", maxGroups)
	}
	f.groups = w.groups.Make(len(found))
	for n, shndx := range found {
		f.groups[n].shndx = shndx
		words := f.groupWords(&f.groups[n])
		if len(words) == 0 || int(headers[shndx].Info) >= len(f.syms) {
			return fmt.Errorf("section group %d is damaged", shndx)
		}
		for _, member := range words[1:] {
			if member == 0 || int(member) >= len(headers) || f.secs[member] != 0 {
				return fmt.Errorf("section group %d has a bad member, %d", shndx, member)
			}
			f.secs[member] = secID(n + 1)
			f.groups[n].sections += needsID(&headers[member])
		}
	}
	return nil
}

// needsID returns 1 for a section that may have a place in the output, and 0 for one that only describes others.
func needsID(h *elf.Section64) uint32 {
	const describing = 1<<elf.SHT_NULL | 1<<elf.SHT_RELA | 1<<elf.SHT_REL | 1<<elf.SHT_SYMTAB | 1<<elf.SHT_SYMTAB_SHNDX | 1<<elf.SHT_GROUP
	return ^(uint32(describing) >> h.Type) & 1
}
