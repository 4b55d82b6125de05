package parse

import (
	"strings"

	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
	"mc/mc-lower/source"
)

// outline is the state of parsing what stands outside functions.
type outline struct {
	*Parser
	decls []*ast.Decl
	files []fileState // the open files, innermost last
}

type fileState struct {
	system  bool
	section *ast.Section
}

// Decls parses the whole stream, except for the bodies of functions.
func (p *Parser) Decls() []*ast.Decl {
	o := &outline{Parser: p}
	p.seek(0)
	start := 0
	for !p.attempt(func() {
		for p.tok.Kind != scan.EOF {
			start = p.at
			o.item()
		}
	}) {
		// Files must be entered and left in step, so skipping stops short of where one is.
		limit := start + 1
		for p.skipStatement(start, len(p.stream.Tokens)-1); limit < p.at; limit++ {
			if kind := p.kindAt(limit); kind == scan.EnterFile || kind == scan.LeaveFile {
				break
			}
		}
		p.seek(limit)
	}
	return o.decls
}

func (o *outline) file() *fileState { return &o.files[len(o.files)-1] }

// declare reads a name, and returns its declaration.
func (o *outline) declare(kind ast.DeclKind) *ast.Decl {
	name := o.expect(scan.Ident)
	d := &ast.Decl{Kind: kind, Span: name.Span(), Name: scan.Name(name.Value), System: o.file().system, Section: o.file().section}
	o.decls = append(o.decls, d)
	return d
}

func (o *outline) item() {
	switch start := o.tok; {
	case o.accept(scan.EnterFile):
		o.files = append(o.files, fileState{system: o.stream.Files.At(start.Pos).System})
	case o.accept(scan.LeaveFile):
		o.files = o.files[:len(o.files)-1]
	case o.accept(scan.Semi):
	case o.accept(scan.Struct):
		o.structDecl()
	case o.accept(scan.Enum):
		d := o.declare(ast.EnumDecl)
		o.expect(scan.LBrace)
		d.Members = o.list(scan.RBrace, (*Parser).variant)
	case start.Kind >= scan.Define && start.Kind <= scan.Opcode:
		o.next()
		o.directive(start)
		o.expect(scan.LineEnd)
	default:
		o.functionOrVariables()
	}
}

func (o *outline) directive(start scan.Token) {
	switch start.Kind {
	case scan.Define:
		d := o.declare(ast.ConstDecl)
		if o.tok.Kind == scan.LParen && o.tok.Pos == d.End && o.kindAt(o.at+1) == scan.Ident {
			o.fail(o.tok.Span(), "#define names a constant and takes no parameters; use a function")
		}
		d.Init = o.expr()
	case scan.Embed:
		bytes, size := o.declare(ast.VarDecl), o.declare(ast.ConstDecl)
		contents := o.primary()
		bytes.Modifiers, bytes.RawArray, bytes.Init = ast.Static|ast.ReadOnly, true, contents
		bytes.TypeExpr, size.Init = o.arena.New(ast.BasicType, bytes.Span), o.arena.New(ast.Literal, bytes.Span)
		bytes.TypeExpr.Tok = scan.U8
		size.Init.Tok, size.Init.Value = scan.Int, uint64(len(o.stream.Strings[contents.Name]))
	case scan.Opcode:
		d := o.declare(ast.OpcodeDecl)
		o.expect(scan.LParen)
		d.Members = o.list(scan.RParen, func(p *Parser) *ast.Node { return p.named(ast.Labeled) })
		d.Init = o.start(ast.Braces)
		first := len(o.pending)
		for o.push(o.expr()); o.accept(scan.Comma); {
			o.push(o.expr())
		}
		d.Init.List = o.collect(first)
	default:
		o.file().section = nil
		if o.tok.Kind != scan.LineEnd {
			o.file().section = o.section(start.Span())
		}
	}
}

// usualSections are the Mach-O names that have ELF names of their own.
var usualSections = map[string]string{
	".text.text": ".text", ".text.cstring": ".rodata", ".text.const": ".rodata", ".data.data": ".data", ".data.bss": ".bss",
}

func (o *outline) section(at source.Span) *ast.Section {
	s := &ast.Section{Span: at}
	if o.tok.Kind == scan.String {
		s.Name = o.stream.Strings[o.next().Value]
	} else {
		segment := o.sectionWord()
		o.accept(scan.Comma)
		s.Name, s.TextSegment = segment+o.sectionWord(), segment == ".text"
		if usual, ok := usualSections[s.Name]; ok {
			s.Name = usual
		}
	}
	if o.tok.Kind != scan.LineEnd {
		s.Flags = o.primary()
	}
	if o.tok.Kind != scan.LineEnd {
		s.Log2Align = o.primary()
	}
	return s
}

func (o *outline) sectionWord() string {
	word := o.stream.Names.Text(scan.Name(o.expect(scan.Ident).Value))
	return "." + strings.ToLower(strings.TrimLeft(word, "_"))
}

func (o *outline) structDecl() {
	d, first := o.declare(ast.StructDecl), len(o.pending)
	o.expect(scan.LBrace)
	for !o.accept(scan.RBrace) {
		for typ := o.typ(); ; typ = o.arena.Clone(typ) {
			o.refusePointer()
			field := o.named(ast.Labeled)
			field.X = typ
			if o.accept(scan.LBracket) {
				field.X = o.arena.New(ast.ArrayType, field.Span)
				field.X.X, field.X.Y = typ, o.expr()
				o.expect(scan.RBracket)
			}
			o.push(field)
			if !o.accept(scan.Comma) {
				break
			}
		}
		o.expect(scan.Semi)
	}
	d.Members = o.collect(first)
}

func (p *Parser) variant() *ast.Node {
	n := p.named(ast.Labeled)
	if p.accept(scan.LParen) {
		n.List = p.list(scan.RParen, (*Parser).typ)
	}
	if p.tok.Kind == scan.Assign {
		p.fail(p.tok.Span(), "a variant's tag is its position; name other numbers with #define")
	}
	return n
}

// The modifiers that are not keywords, and can be used as names too.
var modifierWords = map[string]ast.Modifiers{"weak": ast.Weak, "hidden": ast.Hidden, "inline": ast.Inline, "naked": ast.Naked}

func (o *outline) modifiers() (modifiers ast.Modifiers, stack *ast.Node) {
	for {
		word := ""
		if o.tok.Kind == scan.Ident {
			word = o.stream.Names.Text(scan.Name(o.tok.Value))
		}
		switch {
		case o.accept(scan.Static):
			modifiers |= ast.Static
		case o.accept(scan.Extern):
			modifiers |= ast.Extern
		case o.accept(scan.Const):
			modifiers |= ast.ReadOnly
		case modifierWords[word] != 0:
			modifiers |= modifierWords[word]
			o.next()
		case word == "stack" && o.kindAt(o.at+1) == scan.LParen:
			o.next()
			stack = o.condition()
		default:
			return modifiers, stack
		}
	}
}

func (o *outline) functionOrVariables() {
	modifiers, stack := o.modifiers()
	if o.afterType(o.at, 0) == 0 && o.tok.Kind != scan.LBracket && o.tok.Kind != scan.LParen && o.tok.Kind != scan.Amp {
		o.expected("a declaration")
	}
	for typ := o.typ(); ; typ = o.arena.Clone(typ) {
		o.refusePointer()
		d := o.declare(ast.VarDecl)
		d.Modifiers, d.Stack, d.TypeExpr = modifiers, stack, typ
		if o.accept(scan.LParen) {
			d.Kind = ast.FuncDecl
			o.parameters(d)
			if o.tok.Kind == scan.LBrace {
				d.Body = o.at
				o.seek(int(o.tok.Value) + 1)
				return
			}
		} else if d.Len, d.RawArray = o.arraySuffix(); o.accept(scan.Assign) {
			d.Init = o.initialiser(d.RawArray)
		}
		if !o.accept(scan.Comma) {
			break
		}
	}
	o.expect(scan.Semi)
}

func (o *outline) parameters(d *ast.Decl) {
	if o.tok.Kind == scan.Void && o.kindAt(o.at+1) == scan.RParen {
		o.next()
	}
	first := len(o.pending)
	for o.tok.Kind != scan.RParen {
		if d.Variadic = o.accept(scan.Ellipsis); d.Variadic {
			break
		}
		typ := o.typ()
		o.refusePointer()
		param := o.arena.New(ast.Labeled, typ.Span)
		if o.tok.Kind == scan.Ident {
			param = o.named(ast.Labeled)
		} else {
			o.accept(scan.Underscore)
		}
		param.X = typ
		o.push(param)
		if !o.accept(scan.Comma) {
			break
		}
	}
	d.Members = o.collect(first)
	o.expect(scan.RParen)
}
