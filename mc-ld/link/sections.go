package link

import (
	"debug/elf"
	"errors"
	"fmt"
	"math/bits"
	"strings"

	"mc/lib/elffile"
	"mc/lib/mem"
	"mc/mc-ld/config"
	"mc/mc-ld/layout"
)

// secID is the number of an input section, or of one that the linker makes. 0 is no section.
type secID = layout.SectionID

// inputKind says how a section's bytes get to the output.
type inputKind uint8

const (
	copied    inputKind = iota // for an ARM unwind index, extra is the code that it describes
	merged                     // split into pieces, of which duplicates are dropped; extra indexes l.merges
	frames                     // .eh_frame; extra is its first record in the file's frames
	generated                  // made by the linker; its number indexes l.made.all
)

// input is what the linker knows of a section beyond what layout does.
type input struct {
	data  []byte
	rels  []elf.Rela64
	file  fileID
	shndx uint32
	extra uint32
	fde   uint32 // its first unwind record, counted from 1, in the file's frames
	edge  uint32 // its first companion, counted from 1, in the file's edges
	kind  inputKind
	// packed says that data is still compressed.
	packed bool
	// foldable says that nothing finds it by its name, and unwindOnly that only unwinding reads it. Only --icf asks.
	foldable, unwindOnly bool
}

// edge says that a section is live if the one that heads its list is, with no relocation between them.
type edge struct {
	to   secID
	next uint32
}

// sectionFacts is what reading a file's sections finds out about the file.
type sectionFacts struct {
	frames       []frameRecord
	edges        []edge
	roots        []secID // for garbage collection
	cNamed       []secID // sections whose names are C identifiers, which have __start_ and __stop_ symbols
	mergeable    []secID
	linkWarnings []linkWarning
	groupedDebug []groupedSection
	loadedSize   uint64
	execStack    bool
	addrsig      uint32 // the index of the table of symbols whose addresses matter
	property     []byte // .note.gnu.property
	attributes   []byte // the architecture's build attributes
}

// linkWarning is a .gnu.warning section: a message for users of a symbol.
type linkWarning struct{ symbol, text string }

const (
	shtAddrsig     elf.SectionType = 0x6fff4c03
	shtCrel        elf.SectionType = 0x40000014
	maxAlignment                   = 1 << 32
	maxSectionSize                 = 1 << 47
)

// readSections gives the sections of every object their numbers, and asks the layout which rule takes each.
func (l *linker) readSections() {
	next := secID(maxMadeSections)
	for _, f := range l.files[1:] {
		if f.hasCommon {
			f.endSec++
		}
		f.firstSec, f.endSec = next, next+f.endSec
		next = f.endSec
	}
	l.secs, l.inputs = mem.Large[layout.Section](int(next)), mem.Large[input](int(next))
	l.makeSections()
	l.each(len(l.files)-1, func(w *worker, i int) {
		if f := l.files[i+1]; f.shared != nil {
			f.readLinkWarnings()
		} else if err := l.readFileSections(w, f); err != nil {
			l.log.errorf("%s: %w", f, err)
		}
	})
	if !l.log.failed() {
		l.mergeFileFacts()
	}
}

func (l *linker) readFileSections(w *worker, f *file) error {
	rules := l.layout.File(f.path, f.member)
	headers := f.elf.Sections
	next := f.firstSec
	relocs, contents, names, later := w.indexes[:0], w.shndxs[:0], w.nameOffsets[:0], []secID(nil)
	for i := range headers {
		group := f.secs[i]
		f.secs[i] = 0
		if h := &headers[i]; group != 0 && elf.SectionFlag(h.Flags)&elf.SHF_ALLOC == 0 && elf.SectionType(h.Type) == elf.SHT_PROGBITS {
			f.groupedDebug = append(f.groupedDebug, groupedSection{uint32(i), uint32(group - 1)})
		}
		if group != 0 && f.groups[group-1].lost {
			continue
		}
		switch elf.SectionType(headers[i].Type) {
		case elf.SHT_NULL, elf.SHT_GROUP, elf.SHT_SYMTAB, elf.SHT_SYMTAB_SHNDX:
		case shtCrel:
			return errors.New("compact relocations (CREL) are not supported; compile without -Wa,--crel")
		case elf.SHT_RELA, elf.SHT_REL:
			relocs = append(relocs, uint32(i))
		default:
			contents, names = append(contents, uint32(i)), append(names, headers[i].Name)
		}
	}
	w.indexes, w.shndxs, w.nameOffsets = relocs, contents, names
	for n, shndx := range contents {
		if n%symbolsAhead == 0 {
			mem.PrefetchEach(f.elf.Names, names[n:min(n+symbolsAhead, len(names))])
		}
		kept, err := l.readSection(w, f, shndx, next, rules)
		if err != nil {
			return err
		}
		if kept {
			if l.inputs[next].kind != copied || l.secs[next].Flags&elf.SHF_LINK_ORDER != 0 {
				later = append(later, next)
			}
			f.secs[shndx] = next
			next++
		}
	}
	if f.hasCommon {
		f.common = next
		l.secs[next] = layout.Section{Type: elf.SHT_NOBITS, Flags: elf.SHF_ALLOC | elf.SHF_WRITE}
		l.secs[next].Rule = rules.Match("COMMON", l.secs[next].Flags, &w.recent)
		l.inputs[next].file = f.id
		next++
	}
	f.endSec = next
	for _, shndx := range relocs {
		if err := l.attachRelocations(w, f, shndx); err != nil {
			return err
		}
	}
	if l.cfg.GCSections {
		l.tieGroups(f)
	}
	return l.finishSections(w, f, later)
}

// readSection fills in section id from a file's header, unless the section has no place in the output.
func (l *linker) readSection(w *worker, f *file, shndx uint32, id secID, rules layout.FileMatcher) (kept bool, err error) {
	h := &f.elf.Sections[shndx]
	name := f.elf.Name(h)
	sec := layout.Section{Size: h.Size, Type: elf.SectionType(h.Type), Flags: elf.SectionFlag(h.Flags)}
	in := input{file: f.id, shndx: shndx}
	if in.data, err = f.elf.Contents(shndx); err != nil {
		return false, err
	}
	if sec.Flags&elf.SHF_EXECINSTR == 0 || len(in.data) == 0 {
		if l.consumes(f, name, &sec, &in) {
			return false, nil
		}
	}
	align := h.Addralign
	if sec.Flags&elf.SHF_COMPRESSED != 0 || sec.Flags&elf.SHF_ALLOC == 0 && strings.HasPrefix(name, ".zdebug") {
		header, _, err := f.compression(shndx, in.data)
		if err != nil {
			return false, fmt.Errorf("section %s: %w", name, err)
		}
		name, sec.Size, align, in.packed = plainName(name), header.Size, header.Addralign, true
		if !l.staysPacked(name, &sec) {
			l.unpackForGood(w, &in, sec.Size)
		}
	}
	if align&(align-1) != 0 || align > maxAlignment || sec.Size > maxSectionSize {
		return false, fmt.Errorf("section %s has an impossible alignment or size", name)
	}
	sec.Align = uint8(bits.Len64(max(align, 1)) - 1)
	sec.Flags &^= elf.SHF_COMPRESSED
	if !l.keepsGroups() {
		sec.Flags &^= elf.SHF_GROUP
	}
	if sec.Rule = rules.Match(name, sec.Flags, &w.recent); l.layout.Discards(sec.Rule) {
		return false, nil
	}
	if sec.Flags&elf.SHF_MERGE != 0 && !l.relocatable() {
		in.kind = merged
	}
	if sec.Flags&elf.SHF_ALLOC != 0 {
		f.loadedSize += sec.Size
	}
	if len(name) > 0 && name[0] != '.' && isCIdentifier(name) {
		f.cNamed = append(f.cNamed, id)
	}
	if l.cfg.ICF != config.ICFNone {
		in.foldable = strings.HasPrefix(name, ".") && name != ".init" && name != ".fini"
		in.unwindOnly = strings.HasPrefix(name, ".gcc_except_table")
	}
	sec.Live = !l.cfg.GCSections
	if l.cfg.GCSections && l.isRoot(name, &sec, &in, h) {
		f.roots = append(f.roots, id)
	}
	l.secs[id], l.inputs[id] = sec, in
	return true, nil
}

func (l *linker) keepsGroups() bool {
	if !l.relocatable() || l.cfg.ResolveGroup {
		return false
	}
	for _, s := range l.scripts {
		if s.ForceGroups {
			return false
		}
	}
	return true
}

// consumes takes the sections that speak to the linker and do not go into the output, and marks .eh_frame.
func (l *linker) consumes(f *file, name string, sec *layout.Section, in *input) bool {
	switch {
	case sec.Type == shtAddrsig:
		f.addrsig = in.shndx
	case sec.Type == elffile.SectionAttributes:
		f.attributes = in.data
	case sec.Type == elf.SHT_NOTE && name == ".note.gnu.property":
		f.property = in.data
	case sec.Type == elf.SHT_NOTE && name == ".note.gnu.build-id":
		return l.cfg.BuildID.Style != ""
	case sec.Flags&elffile.FlagExclude != 0:
		return !l.relocatable() || sec.Type > elf.SHT_LOOS
	case name == ".eh_frame" && sec.Type != elf.SHT_NOBITS:
		in.kind, sec.Type = frames, elf.SHT_PROGBITS
		return false
	case sec.Flags&elf.SHF_ALLOC != 0:
		return name == ".sframe" // an index for profilers, which is wrong unless it is rebuilt
	case name == ".note.GNU-stack":
		f.execStack = sec.Flags&elf.SHF_EXECINSTR != 0
	case sec.Type == elf.SHT_STRTAB && name != ".stabstr":
	case strings.HasPrefix(name, ".gnu.warning") && !l.relocatable():
		f.addLinkWarning(name, in.data)
	default:
		return (l.cfg.StripAll || l.cfg.StripDebug) && isDebug(name)
	}
	return true
}

func (f *file) addLinkWarning(section string, text []byte) {
	symbol := strings.TrimPrefix(strings.TrimPrefix(section, ".gnu.warning"), ".")
	f.linkWarnings = append(f.linkWarnings, linkWarning{symbol, mem.CString(text, 0)})
}

func (f *file) readLinkWarnings() {
	for i := range f.elf.Sections {
		if name := f.elf.Name(&f.elf.Sections[i]); strings.HasPrefix(name, ".gnu.warning.") {
			text, _ := f.elf.Contents(uint32(i)) // without its text, the warning still names the symbol
			f.addLinkWarning(name, text)
		}
	}
}

func isDebug(name string) bool {
	return strings.HasPrefix(name, ".debug") || strings.HasPrefix(name, ".zdebug") || strings.HasPrefix(name, ".stab")
}

func isCIdentifier(name string) bool {
	for i, c := range []byte(name) {
		if c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return true
}

// attachRelocations hands a relocation section to the section that it patches.
// REL records are converted, with their addends read here, so that nothing later needs to tell the two apart.
func (l *linker) attachRelocations(w *worker, f *file, shndx uint32) error {
	h := &f.elf.Sections[shndx]
	if int(h.Info) >= len(f.secs) {
		return fmt.Errorf("relocation section %d applies to section %d, which does not exist", shndx, h.Info)
	}
	if f.secs[h.Info] == 0 {
		return nil
	}
	in := &l.inputs[f.secs[h.Info]]
	raw, err := f.elf.Contents(shndx)
	if err != nil {
		return err
	}
	var rels []elf.Rela64
	if elf.SectionType(h.Type) == elf.SHT_RELA {
		rels = f.elf.Relas(raw)
	} else {
		l.unpackForGood(w, in, l.secs[f.secs[h.Info]].Size)
		rels = f.elf.Rels(raw)
		for i := range rels {
			if kind := l.relocKind(&rels[i]); kind != nil && fits(rels[i].Off, kind, in.data) {
				rels[i].Addend = implicitAddend(kind, in.data[rels[i].Off:])
			}
		}
	}
	if in.rels != nil {
		rels = append(in.rels[:len(in.rels):len(in.rels)], rels...)
	}
	in.rels = rels
	return nil
}

// finishSections does what needs a file's relocations, or the numbers of its other sections.
func (l *linker) finishSections(w *worker, f *file, ids []secID) error {
	for _, id := range ids {
		sec, in := &l.secs[id], &l.inputs[id]
		switch {
		case in.kind == frames:
			if err := l.splitFrames(w, f, id); err != nil {
				return fmt.Errorf(".eh_frame: %w", err)
			}
		case in.kind == merged && canMerge(sec, in, f.elf.Sections[in.shndx].Entsize):
			f.mergeable = append(f.mergeable, id)
		case in.kind == merged:
			in.kind, sec.Flags = copied, sec.Flags&^(elf.SHF_MERGE|elf.SHF_STRINGS)
		}
		if link := f.elf.Sections[in.shndx].Link; sec.Flags&elf.SHF_LINK_ORDER != 0 && link != 0 {
			if to := l.linkedTo(id); to != 0 {
				l.tie(f, to, id)
			} else {
				sec.Live, f.secs[in.shndx] = false, 0 // it describes a section that is gone
			}
		}
	}
	return nil
}

// linkedTo returns the section that one with SHF_LINK_ORDER describes, or 0.
func (l *linker) linkedTo(id secID) secID {
	in := &l.inputs[id]
	if f := l.files[in.file]; in.shndx != 0 && l.secs[id].Flags&elf.SHF_LINK_ORDER != 0 {
		if link := f.elf.Sections[in.shndx].Link; int(link) < len(f.secs) {
			return f.secs[link]
		}
	}
	return 0
}

// mergeFileFacts settles what depends on every object at once.
func (l *linker) mergeFileFacts() {
	l.layout.ExecStack = l.cfg.ExecStack.Or(false)
	for _, f := range l.files {
		if f.execStack && l.cfg.ExecStack.Or(true) && !l.layout.ExecStack {
			l.layout.ExecStack = true
			if !l.cfg.NoWarnExecStack && !l.relocatable() {
				l.log.reportf(l.cfg.ErrorExecStack, "%s: requires executable stack (because its .note.GNU-stack section is executable)", f)
			}
		}
	}
	if l.relocatable() {
		id := l.make(".note.GNU-stack", elf.SHT_PROGBITS, 0, 1, 0)
		l.secs[id].Live = !l.layout.Discards(l.secs[id].Rule)
		if l.layout.ExecStack {
			l.secs[id].Flags = elf.SHF_EXECINSTR
		}
	}
	l.mergeArchFacts()
}

// sectionName returns the name of a section as the output knows it.
func (l *linker) sectionName(id secID) string {
	in := &l.inputs[id]
	f := l.files[in.file]
	switch {
	case f == l.own:
		return l.made.all[id].name
	case id == f.common:
		return "COMMON"
	}
	return plainName(f.elf.Name(&f.elf.Sections[in.shndx]))
}

// describe returns "file:(section)".
func (l *linker) describe(id secID) string {
	return fmt.Sprintf("%s:(%s)", l.files[l.inputs[id].file], l.sectionName(id))
}

// at returns "file:(section+offset)".
func (l *linker) at(id secID, offset uint64) string {
	return fmt.Sprintf("%s:(%s+%#x)", l.files[l.inputs[id].file], l.sectionName(id), offset)
}
