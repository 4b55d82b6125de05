package compile

import (
	"cmp"
	"debug/elf"
	"slices"
	"strings"

	"mc/lib/elffile"
	"mc/lib/ir"
	"mc/lib/mem"
	"mc/lib/stackinfo"
	"mc/mc-as/object"
)

const (
	progbits = elf.SHT_PROGBITS

	readOnly    = elf.SHF_ALLOC
	writable    = elf.SHF_ALLOC | elf.SHF_WRITE
	executable  = elf.SHF_ALLOC | elf.SHF_EXECINSTR
	threadLocal = writable | elf.SHF_TLS
)

// kind is what sections of one name share.
type kind struct {
	name  string
	typ   elf.SectionType
	flags elf.SectionFlag
}

// The usual sections. Every object starts with the first four, and SplitSections divides the first six.
var (
	text   = kind{".text", progbits, executable}
	rodata = kind{".rodata", progbits, readOnly}
	data   = kind{".data", progbits, writable}
	bss    = kind{".bss", elf.SHT_NOBITS, writable}
	tdata  = kind{".tdata", progbits, threadLocal}
	tbss   = kind{".tbss", elf.SHT_NOBITS, threadLocal}

	usual = [...]kind{
		text, rodata, data, bss, tdata, tbss, {".init", progbits, executable}, {".fini", progbits, executable},
		{".init_array", elf.SHT_INIT_ARRAY, writable}, {".fini_array", elf.SHT_FINI_ARRAY, writable},
		{".preinit_array", elf.SHT_PREINIT_ARRAY, writable}, {".note", elf.SHT_NOTE, readOnly},
	}
)

// sectionTypes follows the order of ir.SectionTypes.
var sectionTypes = [...]elf.SectionType{progbits, elf.SHT_NOBITS, elf.SHT_NOTE, elf.SHT_INIT_ARRAY, elf.SHT_FINI_ARRAY, elf.SHT_PREINIT_ARRAY}

// sectionFlags has the flag of each letter. G, M and S have none: the IR cannot give the group or the entry size that
// they need, and without those an assembler neither groups nor merges.
var sectionFlags = [128]elf.SectionFlag{
	'a': elf.SHF_ALLOC, 'w': elf.SHF_WRITE, 'x': elf.SHF_EXECINSTR, 'e': elffile.FlagExclude, 'T': elf.SHF_TLS, 'R': elffile.FlagRetain,
}

// reserved holds the names of the sections that the compiler fills.
var reserved = []string{
	".eh_frame", ".ARM.exidx", ".ARM.extab", ".ARM.attributes", ".note.GNU-stack", stackinfo.SectionName,
	".symtab", ".strtab", ".shstrtab",
}

// cutName returns what follows a usual name in a section's name, if that is nothing or starts with a dot.
func cutName(name, usual string) (string, bool) {
	rest, found := strings.CutPrefix(name, usual)
	return rest, found && (rest == "" || rest[0] == '.')
}

func (k kind) isArray() bool { return k.typ >= elf.SHT_INIT_ARRAY }

// kindOf returns the section that a definition belongs in, given where it goes if it names none.
func (c *compiler) kindOf(d *ir.Decl, k kind, hasAddresses bool) kind {
	if d.Section != "" {
		k = namedKind(d, k)
	}
	if rest, found := cutName(k.name, rodata.name); found && hasAddresses {
		k.name, k.flags = ".data.rel.ro"+rest, k.flags|writable
	}
	if c.isMELF() {
		k = c.melfKind(d, k, hasAddresses)
	}
	if d.Comdat && d.Section == "" || c.options.SplitSections && slices.Contains(usual[:6], k) {
		k.name += "." + d.Name
	}
	if d.Thread != (k.flags&elf.SHF_TLS != 0) {
		c.fail(d, "and its section %s must both be thread-local, or neither", k.name)
	} else if slices.Contains(reserved, k.name) {
		c.fail(d, "cannot be in %s, which the compiler fills", k.name)
	}
	return k
}

func namedKind(d *ir.Decl, unnamed kind) kind {
	k := kind{d.Section, progbits, unnamed.flags}
	for _, known := range usual {
		if _, found := cutName(d.Section, known.name); found {
			k.typ, k.flags = known.typ, known.flags
		}
	}
	if d.SectionType != "" {
		k.typ = sectionTypes[slices.Index(ir.SectionTypes, d.SectionType)]
	}
	if d.SectionFlags != "" {
		k.flags = unnamed.flags & elf.SHF_TLS
		for _, letter := range d.SectionFlags {
			k.flags |= sectionFlags[letter]
		}
	}
	return k
}

// melfKind returns the one of MELF's three sections that suits another.
func (c *compiler) melfKind(d *ir.Decl, k kind, hasAddresses bool) kind {
	switch {
	case k.flags&elf.SHF_TLS != 0:
		c.fail(d, "is thread-local, and MELF has no threads")
	case k.isArray():
		c.fail(d, "is in %s, and MELF runs no such arrays", k.name)
	case k.typ == elf.SHT_NOBITS:
		return bss
	case k.flags&elf.SHF_WRITE == 0 && !hasAddresses:
		return text
	}
	return data
}

// placer finds sections by name.
type placer struct {
	byName  map[string]*object.Section
	anchors map[*object.Section]object.SymbolID
	total   int64 // of all sections
}

func (c *compiler) addSection(s *object.Section) *object.Section {
	c.file.Sections = append(c.file.Sections, s)
	return s
}

func (c *compiler) newSection(k kind) *object.Section {
	return c.addSection(&object.Section{Name: k.name, Type: k.typ, Flags: k.flags})
}

// shared returns the section of a kind's name that is in no group.
func (c *compiler) shared(k kind) *object.Section {
	s := c.byName[k.name]
	if s == nil {
		s = c.newSection(k)
		c.byName[k.name] = s
	}
	return s
}

// sectionOf returns the section that symbol n is defined in.
func (c *compiler) sectionOf(n int32, k kind) *object.Section {
	d := c.all[n].Decl
	if d.Comdat {
		s := c.newSection(k)
		s.Group = &object.Group{Signature: c.entry(n)}
		return s
	}
	s := c.shared(k)
	// As with an assembler, the first to name a section settles what a later one leaves unsaid.
	if differs := (s.Flags^k.flags)&^elffile.FlagRetain != 0; differs && (d.SectionFlags != "" || k.flags&^s.Flags&^elf.SHF_WRITE != 0) ||
		(s.Flags^k.flags)&elf.SHF_TLS != 0 || s.Type != k.typ && d.SectionType != "" {
		c.fail(d, "needs other flags or another type than the section %s already has", k.name)
	}
	s.Flags |= k.flags & elffile.FlagRetain
	return s
}

// anchor returns the symbol that stands for the start of a section.
func (c *compiler) anchor(s *object.Section) object.SymbolID {
	id, known := c.anchors[s]
	if !known {
		id = c.file.AddSymbol(object.Symbol{Section: s, Type: elf.STT_SECTION})
		c.anchors[s] = id
	}
	return id
}

// maxObject bounds the sections of an object together.
const maxObject = 1<<32 - 1<<24

// reserve makes room at the end of a section, and returns its offset. After a fault there is no room.
func (c *compiler) reserve(d *ir.Decl, s *object.Section, size, align int64) int64 {
	start := mem.AlignUp(s.Size(), align)
	grown := start + size - s.Size()
	s.Align = max(s.Align, align)
	if s.Type != elf.SHT_NOBITS || c.file.Target.Arch.PtrSize() == 4 {
		c.total += grown
	}
	if c.total > maxObject {
		c.fail(d, "makes the object larger than 4 GiB")
	}
	switch {
	case c.err != nil:
	case s.Type == elf.SHT_NOBITS:
		s.Zeros += grown
	default:
		padding := len(s.Data)
		s.Data = append(s.Data, make([]byte, grown)...)
		for ; s.Flags&elf.SHF_EXECINSTR != 0 && int64(padding) < start; padding++ {
			s.Data[padding] = c.set.Fill
		}
	}
	return start
}

// defaultAlign returns the alignment of data. The arrays of start-up functions must have no gaps.
func (c *compiler) defaultAlign(d *ir.Decl, k kind) int64 {
	if k.isArray() {
		return cmp.Or(d.Align, int64(c.file.Target.Arch.PtrSize()))
	}
	return cmp.Or(d.Align, 8)
}
