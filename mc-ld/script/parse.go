package script

import (
	"debug/elf"
	"strings"

	"mc/lib/diag"
)

// Limits on INCLUDE, which could otherwise go on for ever.
const (
	maxIncludeDepth = 10
	maxIncludes     = 10000
)

type parser struct {
	scanner
	script  *Script
	include func(name string) (*diag.Source, error)

	includes, includeDepth int
	groups                 int
	binaryTarget           bool
	exprs                  []Expr
}

// Parse reads a linker script. It calls include for the file that an INCLUDE names. Its errors are *diag.Error.
func Parse(src *diag.Source, include func(name string) (*diag.Source, error)) (_ *Script, err error) {
	defer catch(&err)
	p := parser{script: &Script{}, include: include}
	p.open(src)
	p.rest(p.command)
	return p.script, nil
}

// ParseDefsym reads the "symbol=expression" of --defsym.
func ParseDefsym(text string) (_ *Script, err error) {
	defer catch(&err)
	var p parser
	p.open(diag.NewSource("--defsym", text))
	name := p.name(nameWord, "a symbol")
	p.expect('=')
	a := &Assignment{Name: name.Text, Value: p.expr(), At: p.since(name.At.Start)}
	if !p.done() {
		p.expected("the end of the expression")
	}
	return &Script{Statements: []Statement{a}}, nil
}

// rest reads items up to the end of the file.
func (p *parser) rest(item func()) {
	for !p.done() {
		p.item(item)
	}
}

// block reads items in braces.
func (p *parser) block(item func()) {
	start := p.pos
	p.expect('{')
	for !p.accept('}') {
		if p.done() {
			fail(p.span(start, start+1), "this brace is never closed")
		}
		p.item(item)
	}
}

// item reads one item, or a file of them, or a stray separator.
func (p *parser) item(item func()) {
	if p.accept(';') || p.accept(',') {
		return
	}
	if !p.keyword("INCLUDE") {
		item()
		return
	}
	name := p.name(patternWord, "a file name")
	p.includes++
	switch {
	case p.include == nil:
		fail(name.At, "INCLUDE cannot be used here")
	case p.includeDepth == maxIncludeDepth:
		fail(name.At, "INCLUDE is nested more than %d deep", maxIncludeDepth)
	case p.includes > maxIncludes:
		fail(name.At, "more than %d files are included", maxIncludes)
	}
	src, err := p.include(name.Text)
	if err != nil {
		fail(name.At, "%v", err)
	}
	outer := p.scanner
	p.includeDepth++
	p.open(src)
	p.rest(item)
	p.includeDepth--
	p.scanner = outer
}

func (p *parser) add(s Statement) { p.script.Statements = append(p.script.Statements, s) }

// command reads what may stand at the top of a script.
func (p *parser) command() {
	if s := p.commonStatement(); s != nil {
		p.add(s)
		return
	}
	s, start := p.script, p.pos
	word := p.name(symbolWord, "a command")
	switch word.Text {
	case "SECTIONS":
		s.HasSections = true
		p.block(p.sectionsCommand)
	case "MEMORY":
		p.block(p.region)
	case "PHDRS":
		p.block(p.segment)
	case "VERSION":
		p.block(func() { s.Versions = append(s.Versions, p.version()) })
		checkVersions(s.Versions)
	case "INSERT":
		before := p.keyword("BEFORE")
		if !before && !p.keyword("AFTER") {
			p.expected("AFTER or BEFORE")
		}
		s.HasInsert = true
		p.add(&Insert{Before: before, Section: p.name(nameWord, "the name of an output section")})
	case "ENTRY":
		s.Entry = p.argument(nameWord, "a symbol").Text
	case "EXTERN":
		p.expect('(')
		s.Externs = append(s.Externs, p.names(nameWord, "a symbol")...)
	case "INPUT":
		p.expect('(')
		p.inputs(Input{Binary: p.binaryTarget})
	case "GROUP":
		p.expect('(')
		p.groups++
		p.inputs(Input{Binary: p.binaryTarget, Group: p.groups})
	case "STARTUP":
		name := p.argument(patternWord, "a file name")
		s.Inputs = append(s.Inputs, Input{Name: name.Text, Startup: true, At: name.At})
	case "SEARCH_DIR":
		s.SearchDirs = append(s.SearchDirs, p.argument(patternWord, "a folder").Text)
	case "OUTPUT":
		s.Output = p.argument(patternWord, "a file name").Text
	case "MAP":
		s.Map = p.argument(patternWord, "a file name").Text
	case "OUTPUT_FORMAT":
		p.expect('(')
		formats := p.names(patternWord, "a format")
		if len(formats) != 1 && len(formats) != 3 {
			fail(p.since(start), "OUTPUT_FORMAT takes one format or three")
		}
		s.Format, s.FormatAt = formats[len(formats)-1], p.since(start) // the third is the little-endian one
	case "OUTPUT_ARCH":
		name := p.argument(patternWord, "an architecture")
		s.Arch, s.ArchAt = name.Text, name.At
	case "TARGET":
		p.binaryTarget = p.argument(patternWord, "a format").Text == "binary"
	case "REGION_ALIAS":
		p.expect('(')
		alias := p.name(nameWord, "a name")
		p.expect(',')
		s.RegionAliases = append(s.RegionAliases, RegionAlias{alias, p.name(nameWord, "a memory region")})
		p.expect(')')
	case "NOCROSSREFS", "NOCROSSREFS_TO":
		p.expect('(')
		sections := p.names(nameWord, "an output section")
		s.NoCrossRefs = append(s.NoCrossRefs, NoCrossRefs{sections, word.Text == "NOCROSSREFS_TO", p.since(start)})
	case "LD_FEATURE":
		if feature := p.argument(nameWord, "a feature"); !strings.EqualFold(feature.Text, "SANE_EXPR") {
			fail(feature.At, "unknown feature %q: the only one is SANE_EXPR", feature.Text)
		}
		s.SaneExpr = true
	case "FORCE_COMMON_ALLOCATION":
		s.ForceCommon = true
	case "INHIBIT_COMMON_ALLOCATION":
		s.InhibitCommon = true
	case "FORCE_GROUP_ALLOCATION":
		s.ForceGroups = true
	case "FLOAT", "NOFLOAT": // these four mean nothing to GNU ld either
	case "HLL", "SYSLIB":
		p.expect('(')
		p.names(patternWord, "a file name")
	default:
		fail(word.At, "unknown command %.60q", word.Text)
	}
}

// inputs reads the files of INPUT, GROUP or AS_NEEDED, and the closing parenthesis.
func (p *parser) inputs(like Input) {
	p.nest()
	for !p.accept(')') {
		in := like
		if p.call("AS_NEEDED") {
			in.AsNeeded = true
			p.inputs(in)
		} else {
			name := p.name(patternWord, `a file name or ")"`)
			in.Name, in.Library = strings.CutPrefix(name.Text, "-l")
			in.At = name.At
			p.script.Inputs = append(p.script.Inputs, in)
		}
		p.accept(',')
	}
	p.depth--
}

// commonStatement reads an assignment or an ASSERT, which may stand anywhere. It returns nil if neither is next.
func (p *parser) commonStatement() Statement {
	start, word := p.pos, p.look(symbolWord)
	switch word {
	case "ASSERT":
		check := p.primary()
		if check.Op != Assert {
			p.expected(`"("`)
		}
		return &Assertion{check}
	case "PROVIDE", "PROVIDE_HIDDEN", "HIDDEN":
		if p.call(word) {
			a := p.assignment()
			if a == nil {
				p.expected("an assignment")
			}
			p.expect(')')
			if a.Name == "." {
				fail(a.At, "%s cannot assign to the location counter", word)
			}
			a.Provide, a.Hidden, a.At = word != "HIDDEN", word != "PROVIDE", p.since(start)
			return a
		}
	}
	a := p.assignment()
	if a == nil {
		return nil
	}
	if !p.accept(';') && !p.accept(',') {
		fail(p.span(p.end, p.end), `expected ";" after the assignment`)
	}
	return a
}

// assignment reads an assignment, or nothing.
func (p *parser) assignment() *Assignment {
	start, end := p.pos, p.end
	if p.peek() != '"' && !symbolWord.has(p.peek()) {
		return nil
	}
	name := p.name(symbolWord, "a symbol")
	a := Assignment{Name: name.Text}
	if p.accept('=') {
		a.Value = p.expr()
	} else if i := p.operator(); i >= 0 && operators[i].op <= Xor && strings.HasPrefix(p.text[p.pos+len(operators[i].text):], "=") {
		p.advance(len(operators[i].text) + 1)
		old := Expr{Op: Symbol, Name: name.Text, At: name.At}
		if name.Text == "." {
			old = Expr{Op: Dot, At: name.At}
		}
		change := p.expr()
		a.Value = p.node(Expr{Op: operators[i].op, X: p.node(old), Y: change, At: p.since(start)})
	} else {
		p.pos, p.end = start, end
		return nil
	}
	a.At = p.since(start)
	return new(a)
}

// region reads an entry of MEMORY.
func (p *parser) region() {
	r := Region{Name: p.name(nameWord, "the name of a memory region")}
	if p.accept('(') {
		set, other := &r.Accept, &r.Reject
		for !p.accept(')') {
			if p.accept('!') {
				set, other = other, set
				continue
			}
			i := strings.IndexByte("rwxail", p.peek()|0x20)
			if i < 0 {
				p.expected(`one of the attributes "rwxail!", or ")"`)
			}
			*set |= min(1<<i, Initialized)
			p.advance(1)
		}
	}
	p.expect(':')
	field := func(long, short, letter string) *Expr {
		if !p.keyword(long) && !p.keyword(short) && !p.keyword(letter) {
			p.expected(long)
		}
		p.expect('=')
		return p.expr()
	}
	r.Origin = field("ORIGIN", "org", "o")
	p.accept(',')
	r.Length = field("LENGTH", "len", "l")
	p.script.Regions = append(p.script.Regions, r)
}

var segmentTypes = [...]elf.ProgType{
	elf.PT_NULL, elf.PT_LOAD, elf.PT_DYNAMIC, elf.PT_INTERP, elf.PT_NOTE, elf.PT_SHLIB, elf.PT_PHDR, elf.PT_TLS,
	elf.PT_GNU_EH_FRAME, elf.PT_GNU_STACK, elf.PT_GNU_RELRO, elf.PT_GNU_PROPERTY,
}

// segment reads an entry of PHDRS.
func (p *parser) segment() {
	s := Segment{Name: p.name(nameWord, "the name of a segment"), Type: p.expr()}
	if s.Type.Op == Symbol {
		for _, typ := range segmentTypes {
			if typ.String() == s.Type.Name {
				s.Type.Op, s.Type.Number = Number, uint64(typ)
			}
		}
		if s.Type.Op == Symbol {
			fail(s.Type.At, "unknown segment type %q: give its number", s.Type.Name)
		}
	}
	for !p.accept(';') {
		switch {
		case p.keyword("FILEHDR"):
			s.FileHeader = true
		case p.keyword("PHDRS"):
			s.ProgramHeaders = true
		case p.call("AT"):
			s.Load = p.closed()
		case p.call("FLAGS"):
			s.Flags = p.closed()
		default:
			p.expected(`FILEHDR, PHDRS, AT, FLAGS or ";"`)
		}
	}
	p.script.Segments = append(p.script.Segments, s)
}
