package script

import (
	"debug/elf"
	"encoding/hex"
	"strconv"
	"strings"

	"mc/lib/elffile"
)

// sectionsCommand reads what may stand in SECTIONS.
func (p *parser) sectionsCommand() {
	if s := p.commonStatement(); s != nil {
		p.add(s)
	} else if p.call("ENTRY") {
		p.script.Entry = p.name(nameWord, "a symbol").Text
		p.expect(')')
	} else if p.keyword("OVERLAY") {
		p.overlay()
	} else {
		p.add(p.outputSection())
	}
}

func (p *parser) outputSection() *OutputSection {
	o := &OutputSection{Name: p.name(nameWord, "an output section or an assignment")}
	if !p.sectionKind(o) && p.peek() != ':' {
		o.Addr = p.expr()
		p.sectionKind(o)
	}
	p.expect(':')
	for p.peek() != '{' {
		switch {
		case p.call("AT"):
			o.Load = p.closed()
		case p.call("ALIGN"):
			o.Align = p.closed()
		case p.call("SUBALIGN"):
			o.SubAlign = p.closed()
		case p.keyword("ALIGN_WITH_INPUT"):
			o.AlignWithInput = true
		case p.keyword("ONLY_IF_RO"):
			o.Constraint = OnlyIfReadOnly
		case p.keyword("ONLY_IF_RW"):
			o.Constraint = OnlyIfWritable
		default:
			p.expected(`"{"`)
		}
	}
	if o.AlignWithInput && o.Align != nil {
		fail(o.Align.At, "a section cannot have both ALIGN and ALIGN_WITH_INPUT")
	}
	p.body(o)
	p.placement(o)
	return o
}

// sectionKind reads a type such as "(NOLOAD)", unless the parenthesis opens an address instead.
func (p *parser) sectionKind(o *OutputSection) bool {
	pos, end := p.pos, p.end
	if !p.accept('(') {
		return false
	}
	switch {
	case p.peek() == ')':
	case p.keyword("NOLOAD"):
		o.Kind = NoLoad
	case p.keyword("INFO"), p.keyword("COPY"), p.keyword("DSECT"), p.keyword("OVERLAY"):
		o.Kind = NoAlloc
	case p.keyword("READONLY"):
		o.ReadOnly = true
		if p.accept('(') {
			if !p.keyword("TYPE") {
				p.expected("TYPE")
			}
			o.Type = p.sectionType()
			p.expect(')')
		}
	case p.keyword("TYPE"):
		o.Type = p.sectionType()
	default:
		p.pos, p.end = pos, end
		return false
	}
	p.expect(')')
	return true
}

var sectionTypes = [...]elf.SectionType{
	elf.SHT_PROGBITS, elf.SHT_STRTAB, elf.SHT_NOTE, elf.SHT_NOBITS, elf.SHT_INIT_ARRAY, elf.SHT_FINI_ARRAY, elf.SHT_PREINIT_ARRAY,
}

func (p *parser) sectionType() *Expr {
	p.expect('=')
	e := p.expr()
	if e.Op != Symbol {
		return e
	}
	for _, typ := range sectionTypes {
		if typ.String() == e.Name {
			e.Op, e.Number = Number, uint64(typ)
			return e
		}
	}
	fail(e.At, "unknown section type %q: give its number", e.Name)
	return nil
}

// placement reads what may follow the body of an output section or an overlay.
func (p *parser) placement(o *OutputSection) {
	if p.accept('>') {
		o.Region = p.name(nameWord, "a memory region")
	}
	if p.keyword("AT") {
		p.expect('>')
		o.LoadRegion = p.name(nameWord, "a memory region")
		if o.Load != nil {
			fail(o.LoadRegion.At, "a section cannot have both a load address and a load region")
		}
	}
	for p.accept(':') {
		o.Segments = append(o.Segments, p.name(nameWord, "the name of a segment"))
	}
	if p.accept('=') {
		o.Fill = p.fill()
	}
}

// fill reads a fill. A bare hexadecimal number stands for its digits, however many they are.
func (p *parser) fill() *Fill {
	pos, end, word := p.pos, p.end, p.look(symbolWord)
	if len(word) > 2 && strings.EqualFold(word[:2], "0x") {
		p.advance(len(word))
		if bytes, err := hex.DecodeString("0"[:len(word)%2] + word[2:]); err == nil && p.operator() < 0 && p.peek() != '?' {
			return &Fill{Bytes: bytes}
		}
		p.pos, p.end = pos, end
	}
	return &Fill{Value: p.expr()}
}

// overlay reads an OVERLAY, and adds the sections and symbols that it is short for.
func (p *parser) overlay() {
	start := p.pos
	var all OutputSection
	if p.peek() != ':' {
		all.Addr = p.expr()
	}
	p.expect(':')
	noCrossRefs := p.keyword("NOCROSSREFS")
	if p.call("AT") {
		all.Load = p.closed()
	}
	if p.call("SUBALIGN") {
		all.SubAlign = p.closed()
	}
	var sections []*OutputSection
	var names []string
	p.block(func() {
		o := &OutputSection{Name: p.name(nameWord, "the name of a section"), Kind: LaterOverlay, SubAlign: all.SubAlign}
		p.body(o)
		p.placement(o)
		sections, names = append(sections, o), append(names, o.Name.Text)
	})
	p.placement(&all)
	if len(sections) == 0 {
		return
	}
	if noCrossRefs {
		p.script.NoCrossRefs = append(p.script.NoCrossRefs, NoCrossRefs{Sections: names, At: p.span(start, start+1)})
	}

	of := func(op Op, o *OutputSection) *Expr { return p.node(Expr{Op: op, Name: o.Name.Text, At: o.Name.At}) }
	join := func(op Op, x, y *Expr) *Expr { return p.node(Expr{Op: op, X: x, Y: y, At: y.At}) }
	var largest func([]*OutputSection) *Expr
	largest = func(list []*OutputSection) *Expr {
		if len(list) == 1 {
			return of(SizeOf, list[0])
		}
		return join(Max, largest(list[:len(list)/2]), largest(list[len(list)/2:]))
	}
	first := sections[0]
	sections[len(sections)-1].DotAfter = join(Add, of(Addr, first), largest(sections))
	for _, o := range sections {
		o.Addr, o.Region, o.LoadRegion = of(Addr, first), all.Region, all.LoadRegion
		if o.Segments == nil {
			o.Segments = all.Segments
		}
		if o.Fill == nil {
			o.Fill = all.Fill
		}
		id := strings.Map(func(r rune) rune {
			if r == '.' || r == '$' || r > 'z' || !symbolWord.has(byte(r)) {
				return -1
			}
			return r
		}, o.Name.Text)
		p.add(o)
		p.add(&Assignment{Name: "__load_start_" + id, Value: of(LoadAddr, o), Provide: true, At: o.Name.At})
		p.add(&Assignment{Name: "__load_stop_" + id, Value: join(Add, of(LoadAddr, o), of(SizeOf, o)), Provide: true, At: o.Name.At})
	}
	first.Kind, first.Addr, first.Load = FirstOverlay, all.Addr, all.Load
}

func (p *parser) body(o *OutputSection) {
	p.block(func() {
		if s := p.bodyStatement(); s != nil {
			o.Body = append(o.Body, s)
		}
	})
}

// bodyStatement reads what may stand in an output section. It returns nil for a command that does nothing in ELF.
func (p *parser) bodyStatement() Statement {
	if s := p.commonStatement(); s != nil {
		return s
	}
	start, word := p.pos, p.look(patternWord)
	size := 8
	switch word {
	case "BYTE":
		size = 1
	case "SHORT":
		size = 2
	case "LONG":
		size = 4
	case "QUAD", "SQUAD":
	case "ASCIZ":
		p.advance(len(word))
		name := p.name(patternWord, "a string")
		text, err := strconv.Unquote(`"` + name.Text + `"`)
		if err != nil {
			fail(name.At, "this string has a line break or an unknown escape")
		}
		return &Data{Size: len(text) + 1, Text: text + "\x00", At: p.since(start)}
	case "FILL":
		p.advance(len(word))
		p.expect('(')
		fill := p.fill()
		p.expect(')')
		return fill
	case "CONSTRUCTORS", "CREATE_OBJECT_SYMBOLS", "LINKER_VERSION":
		p.advance(len(word))
		return nil
	default:
		return p.inputSections()
	}
	p.advance(len(word))
	return &Data{Size: size, Value: p.parenthesized(), At: p.since(start)}
}

func (p *parser) inputSections() Statement {
	start := p.pos
	in := &InputSections{Keep: p.call("KEEP")}
	if p.call("INPUT_SECTION_FLAGS") {
		p.sectionFlags(in)
	}
	file := p.pattern("an input section description or an assignment")
	in.File, in.FileOrder, in.Exclude = file.Name, file.Order, file.Exclude
	if file.Order.First > ByName || file.Order.Second != Unsorted {
		fail(p.since(start), "files can only be sorted by name")
	}
	if p.accept('(') {
		for in.Patterns == nil || !p.accept(')') {
			in.Patterns = append(in.Patterns, p.pattern("a section pattern"))
			p.accept(',')
		}
	} else {
		in.Patterns = []SectionPattern{{Name: "*"}}
	}
	if in.Keep {
		p.expect(')')
	}
	in.At = p.since(start)
	if in.File == "CONSTRUCTORS" { // inside SORT
		return nil
	}
	return in
}

// pattern reads a file or section pattern, with the SORT and EXCLUDE_FILE commands around it.
func (p *parser) pattern(what string) SectionPattern {
	var pattern SectionPattern
	for open := 0; ; {
		start, key := p.pos, Unsorted
		switch {
		case p.call("EXCLUDE_FILE"):
			pattern.Exclude = append(pattern.Exclude, p.names(patternWord, "a file pattern")...)
			continue
		case p.call("REVERSE"):
			pattern.Order.Reverse = true
		case p.call("SORT"), p.call("SORT_BY_NAME"):
			key = ByName
		case p.call("SORT_BY_ALIGNMENT"):
			key = ByAlignment
		case p.call("SORT_BY_INIT_PRIORITY"):
			key = ByPriority
		case p.call("SORT_NONE"):
			key = NeverSorted
		default:
			pattern.Name = p.name(patternWord, what).Text
			for range open {
				p.expect(')')
			}
			if pattern.Order.Reverse && pattern.Order.First == Unsorted {
				pattern.Order.First = ByName
			}
			return pattern
		}
		open++
		switch order := &pattern.Order; {
		case key == Unsorted || key == order.First:
		case order.First == Unsorted:
			order.First = key
		case order.Second == Unsorted:
			order.Second = key
		default:
			fail(p.since(start), "SORT commands nest only two deep")
		}
	}
}

var sectionFlags = [...]struct {
	name string
	flag elf.SectionFlag
}{
	{"SHF_WRITE", elf.SHF_WRITE}, {"SHF_ALLOC", elf.SHF_ALLOC}, {"SHF_EXECINSTR", elf.SHF_EXECINSTR},
	{"SHF_MERGE", elf.SHF_MERGE}, {"SHF_STRINGS", elf.SHF_STRINGS}, {"SHF_INFO_LINK", elf.SHF_INFO_LINK},
	{"SHF_LINK_ORDER", elf.SHF_LINK_ORDER}, {"SHF_OS_NONCONFORMING", elf.SHF_OS_NONCONFORMING},
	{"SHF_GROUP", elf.SHF_GROUP}, {"SHF_TLS", elf.SHF_TLS}, {"SHF_MASKOS", elf.SHF_MASKOS},
	{"SHF_GNU_RETAIN", elffile.FlagRetain}, {"SHF_ARM_PURECODE", elffile.FlagPureCode}, {"SHF_EXCLUDE", elffile.FlagExclude},
}

// sectionFlags reads the argument of INPUT_SECTION_FLAGS.
func (p *parser) sectionFlags(in *InputSections) {
	for more := true; more; more = p.accept('&') {
		set := &in.With
		if p.accept('!') {
			set = &in.Without
		}
		*set |= sectionFlag(p.name(symbolWord, "a section flag"))
	}
	p.expect(')')
}

func sectionFlag(name Name) elf.SectionFlag {
	for _, f := range sectionFlags {
		if f.name == name.Text {
			return f.flag
		}
	}
	if strings.HasPrefix(name.Text, "0") {
		return elf.SectionFlag(number(name.Text, name.At))
	}
	fail(name.At, "unknown section flag %q", name.Text)
	return 0
}
