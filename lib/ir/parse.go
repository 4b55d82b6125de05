package ir

import (
	"slices"
	"strings"

	"mc/lib/diag"
	"mc/lib/par"
	"mc/lib/target"
)

// Parse reads a module. It checks the syntax alone: see Verify. The module's names point into the source's text.
// An error is a *diag.Error.
func Parse(source *diag.Source) (*Module, error) {
	if len(source.Text) > MaxSource {
		return nil, diag.Span{Source: source}.Errorf("the file is larger than 2 GiB")
	}
	p := parser{
		scanner: scanner{source: source, text: source.Text, joinLines: true},
		module:  &Module{Source: source},
		types:   map[string][]Type{},
	}
	for p.next(); p.kind != tokEnd; {
		p.definition()
	}

	// Bodies are most of a file and do not depend on each other, so they were skipped and are now read in parallel.
	workers := make([]bodyParser, par.Workers())
	faults := make([]*diag.Error, len(p.bodies), len(p.bodies)+1)
	par.ForWorker(len(p.bodies), func(worker, i int) {
		faults[i] = workers[worker].parse(&p, p.module.Funcs[i], p.bodies[i])
	})
	for _, fault := range append(faults, p.err) {
		if fault != nil {
			return nil, fault
		}
	}
	return p.module, nil
}

type parser struct {
	scanner
	module *Module
	types  map[string][]Type // every definition of a name, in order: a later one hides the others
	file   string
	bodies []extent // of each function, from its parameters to its closing brace
	items  []Item
}

type extent struct{ start, end int }

func (p *parser) definition() {
	start := p.start
	switch {
	case p.acceptWord("target"):
		p.target(start)
	case p.acceptWord("type"):
		p.aggregate()
	case p.acceptWord("dbgfile"):
		p.file = p.take(tokString, "a file name in quotes")
	default:
		linkage := p.linkage()
		switch {
		case p.acceptWord("function"):
			p.function(linkage)
		case p.acceptWord("data"):
			p.data(linkage)
		case p.acceptWord("declare"):
			p.module.Decls = append(p.module.Decls, p.decl(linkage))
		default:
			p.expected("a definition")
		}
	}
}

func (p *parser) target(start int) {
	m, at := p.module, extent{p.start, p.end}
	t, err := target.Parse(p.take(tokString, "a target in quotes"))
	switch {
	case m.Target != nil || len(m.Aggregates)+len(m.Decls)+len(m.Data)+len(m.Funcs) > 0:
		p.failAt(start, at.end, "the target must be named once, before every definition")
	case err != nil:
		p.failAt(at.start, at.end, "%v", err)
	}
	m.Target, m.TargetPos = &t, Pos(at.start)
}

// flags pairs the words of linkage that stand alone with their fields.
func (l *Linkage) flags() [8]linkageFlag {
	return [...]linkageFlag{
		{"export", &l.Export}, {"weak", &l.Weak}, {"hidden", &l.Hidden}, {"comdat", &l.Comdat},
		{"common", &l.Common}, {"thread", &l.Thread}, {"noinline", &l.NoInline}, {"naked", &l.Naked},
	}
}

type linkageFlag struct {
	word string
	set  *bool
}

func (p *parser) linkage() (l Linkage) {
	flags := l.flags()
	for p.kind == tokWord {
		switch i := slices.IndexFunc(flags[:], func(f linkageFlag) bool { return f.word == p.name }); {
		case i >= 0:
			*flags[i].set = true
			p.next()
		case p.acceptWord("align"):
			l.Align = p.alignment()
		case p.acceptWord("stack"):
			l.HasStack, l.Stack = true, p.takeInt()
		case p.name == "section":
			p.section(&l)
		default:
			return l
		}
	}
	return l
}

func (p *parser) section(l *Linkage) {
	if l.Section != "" {
		p.fail("a definition can have only one section")
	}
	p.next()
	if p.kind != tokString || p.name == "" {
		p.expected("a section name in quotes")
	}
	for _, field := range []*string{&l.Section, &l.SectionFlags, &l.SectionType} {
		if p.kind == tokString {
			*field = p.take(tokString, "")
		}
	}
	// An assembler needs no more than this to make a symbol thread-local, so some front ends say no more.
	name, _, _ := strings.Cut(strings.TrimPrefix(l.Section, "."), ".")
	l.Thread = l.Thread || strings.Contains(l.SectionFlags, "T") || l.SectionFlags == "" && (name == "tdata" || name == "tbss")
}

func (p *parser) alignment() int64 {
	if p.kind == tokInt && (p.bits == 0 || !validAlign(p.bits)) {
		p.fail("an alignment must be a power of two, at most %d", MaxAlign)
	}
	return p.takeInt()
}

func (p *parser) decl(linkage Linkage) Decl {
	pos := Pos(p.start)
	return Decl{Name: p.take('$', "a symbol"), Linkage: linkage, Pos: pos}
}

// typeName reads any type. Verify knows which are allowed where.
func (p *parser) typeName(s *scanner) Type {
	t := Void
	switch s.kind {
	case tokWord:
		t = Type(max(slices.Index(typeNames[:], s.name), 0))
	case ':':
		defined := p.types[s.name]
		n, _ := slices.BinarySearchFunc(defined, s.start, func(t Type, at int) int {
			return int(p.module.Aggregates[t.Index()].Pos) - at
		})
		if n == 0 {
			s.fail("type :%s is not defined before this use", s.name)
			return Void
		}
		t = defined[n-1]
	}
	if t == Void {
		s.expected("a type")
	}
	s.next()
	return t
}

func (p *parser) aggregate() {
	a := Aggregate{Pos: Pos(p.start)}
	a.Name = p.take(':', "the name of a type")
	p.expect('=')
	if p.acceptWord("align") {
		a.Align = p.alignment()
	}
	p.expect('{')
	switch p.kind {
	case tokInt:
		a.Size = p.takeInt()
	case '{':
		for p.accept('{') {
			a.Variants = append(a.Variants, p.fields())
			p.expect('}')
			p.accept(',')
		}
	default:
		a.Variants = [][]Field{p.fields()}
	}
	p.expect('}')
	p.types[a.Name] = append(p.types[a.Name], p.module.AddAggregate(a))
}

func (p *parser) fields() (fields []Field) {
	for p.kind != '}' {
		field := Field{Type: p.typeName(&p.scanner), Count: 1}
		if p.kind == tokInt {
			field.Count = p.takeInt()
		}
		fields = append(fields, field)
		if !p.accept(',') {
			break
		}
	}
	return fields
}

func (p *parser) data(linkage Linkage) {
	d := &Data{Decl: p.decl(linkage)}
	p.expect('=')
	if p.acceptWord("align") {
		d.Align = p.alignment()
	}
	p.expect('{')
	p.items = p.items[:0]
	for p.kind != '}' {
		if pos := Pos(p.start); p.acceptWord("z") {
			p.items = append(p.items, Item{Kind: ZeroItem, Pos: pos, Bits: p.takeInt()})
		} else {
			p.values(p.typeName(&p.scanner))
		}
		if !p.accept(',') {
			break
		}
	}
	p.expect('}')
	d.Items = slices.Clone(p.items)
	p.module.Data = append(p.module.Data, d)
}

func (p *parser) values(t Type) {
	for first := true; ; first = false {
		item := Item{Type: t, Pos: Pos(p.start)}
		switch p.kind {
		case tokInt, tokSingle, tokDouble:
			item.Bits = p.bits
			p.next()
		case tokString:
			item.Kind, item.Text = StringItem, p.take(tokString, "")
		case '$':
			item.Kind, item.Text = AddressItem, p.take('$', "")
			if p.accept('+') {
				item.Bits = p.takeInt()
			}
		default:
			if first {
				p.expected("a number, a string or a symbol")
			}
			return
		}
		p.items = append(p.items, item)
	}
}

func (p *parser) function(linkage Linkage) {
	f := &Func{File: p.file}
	if p.kind != '$' {
		f.Result = p.typeName(&p.scanner)
	}
	f.Decl = p.decl(linkage)
	if p.err != nil {
		return
	}
	p.end = bodyEnd(p.text, p.start)
	p.bodies = append(p.bodies, extent{p.start, p.end})
	p.module.Funcs = append(p.module.Funcs, f)
	p.next()
}

// bodyEnd returns the offset after the first closing brace that is not in a comment or a quoted name.
func bodyEnd(text string, from int) int {
	for {
		brace := strings.IndexByte(text[from:], '}')
		if brace < 0 {
			return len(text)
		}
		i, quoted, comment := from+strings.LastIndexByte(text[from:from+brace], '\n')+1, false, false
		for ; i < len(text) && text[i] != '\n'; i++ {
			switch c := text[i]; {
			case comment:
			case c == '"':
				quoted = !quoted
			case quoted && c == '\\':
				i++
			case quoted:
			case c == '#':
				comment = true
			case c == '}':
				return i + 1
			}
		}
		from = min(i, len(text))
	}
}
