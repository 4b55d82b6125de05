// Package parse builds trees from tokens. The grammar needs no symbol table, so the body of each function can be
// parsed on its own, later and on any core.
package parse

import (
	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
	"mc/mc-lower/source"
)

// MaxDepth is how deep a tree may be. Each operator of a chain such as a + b + c, and each else if, is a level.
const MaxDepth = 10000

// Parser parses one piece of a stream at a time.
type Parser struct {
	stream *scan.Stream
	arena  *ast.Arena
	errors *source.Errors

	tok     scan.Token
	at      int // the index of tok
	depth   int
	pending []*ast.Node // the lists being built, innermost last
}

// New returns a parser that allocates from arena and reports to errors.
func New(stream *scan.Stream, arena *ast.Arena, errors *source.Errors) *Parser {
	return &Parser{stream: stream, arena: arena, errors: errors}
}

// Body parses the body of a function.
func (p *Parser) Body(d *ast.Decl) (body *ast.Node) {
	p.seek(d.Body)
	p.attempt(func() { body = p.block() })
	return body
}

// syntaxError unwinds the parser to the nearest attempt.
type syntaxError struct{}

// attempt runs parse, and reports whether it came through without an error.
func (p *Parser) attempt(parse func()) (ok bool) {
	depth, pending := p.depth, len(p.pending)
	defer func() {
		if ok {
			return
		}
		if r := recover(); r != (syntaxError{}) {
			panic(r)
		}
		p.depth, p.pending = depth, p.pending[:pending]
	}()
	parse()
	return true
}

func (p *Parser) fail(at source.Span, format string, args ...any) {
	p.errors.Add(at, source.BadSyntax, format, args...)
	panic(syntaxError{})
}

func (p *Parser) expected(what string) {
	p.refuseHabits()
	p.fail(p.tok.Span(), "expected %s, found %s", what, p.tok.Kind)
}

// refuseHabits explains an unexpected token that another language would have here.
func (p *Parser) refuseHabits() {
	switch before, here, after := p.kindAt(max(p.at-1, 0)), p.tok.Kind, p.kindAt(p.at+1); {
	case before == scan.Minus && here == scan.Gt:
		p.fail(p.stream.Tokens[p.at-1].Span().To(p.tok.Span()), "there is no '->'; '.' follows a reference")
	case here == scan.Colon && after == scan.Colon:
		p.fail(p.tok.Span(), "there is no '::'; a variant is written Enum.Variant")
	case before == scan.Let && here == scan.Mut:
		p.fail(p.tok.Span(), "every variable can be assigned to, so let takes no 'mut'")
	}
}

func (p *Parser) deeper() {
	if p.depth++; p.depth > MaxDepth {
		p.errors.Add(p.tok.Span(), source.OverLimit, "this is nested more than %d deep", MaxDepth)
		panic(syntaxError{})
	}
}

func (p *Parser) seek(index int) {
	p.at = min(index, len(p.stream.Tokens)-1)
	p.tok = p.stream.Tokens[p.at]
}

// next returns the current token and moves past it.
func (p *Parser) next() scan.Token {
	t := p.tok
	p.seek(p.at + 1)
	return t
}

// kindAt returns the kind of the token with an index.
func (p *Parser) kindAt(index int) scan.Kind {
	return p.stream.Tokens[min(index, len(p.stream.Tokens)-1)].Kind
}

func (p *Parser) accept(kind scan.Kind) bool {
	if p.tok.Kind != kind {
		return false
	}
	p.next()
	return true
}

func (p *Parser) expect(kind scan.Kind) scan.Token {
	if p.tok.Kind != kind {
		p.refuseHabits()
		if p.tok.Kind >= scan.Assign && p.tok.Kind <= scan.Dec && (kind == scan.Semi || kind == scan.RParen || kind == scan.RBracket) {
			p.fail(p.tok.Span(), "expected %s; an assignment is a statement, and has no value", kind)
		}
		if kind == scan.Semi { // it is missing from the end of what came before
			end := p.stream.Tokens[p.at-1].Span().End
			p.fail(source.Span{Pos: end, End: end}, "expected ';' before %s", p.tok.Kind)
		}
		p.expected(kind.String())
	}
	return p.next()
}

// start returns a node that starts with the current token.
func (p *Parser) start(op ast.Op) *ast.Node { return p.arena.New(op, p.tok.Span()) }

// finish extends a node to the last token read.
func (p *Parser) finish(n *ast.Node) *ast.Node {
	n.End = p.stream.Tokens[p.at-1].Span().End
	return n
}

// named reads a name into a new node.
func (p *Parser) named(op ast.Op) *ast.Node {
	n := p.start(op)
	n.Name = scan.Name(p.expect(scan.Ident).Value)
	return n
}

// collect returns the nodes pushed since there were first of them.
func (p *Parser) collect(first int) []*ast.Node {
	list := p.arena.List(p.pending[first:]...)
	p.pending = p.pending[:first]
	return list
}

func (p *Parser) push(n *ast.Node) { p.pending = append(p.pending, n) }

// list parses items with commas between them, and perhaps one after, and then the closing token.
func (p *Parser) list(closing scan.Kind, item func(*Parser) *ast.Node) []*ast.Node {
	return p.listFrom(len(p.pending), closing, item)
}

// listFrom is list when some items have been pushed already.
func (p *Parser) listFrom(first int, closing scan.Kind, item func(*Parser) *ast.Node) []*ast.Node {
	for !p.accept(closing) {
		p.push(item(p))
		if !p.accept(scan.Comma) && p.tok.Kind != closing {
			p.expected("',' or " + closing.String())
		}
	}
	return p.collect(first)
}

// parenthesised parses (item), which is the item itself, or a tuple of items, which is a new node of kind op.
func (p *Parser) parenthesised(op ast.Op, item func(*Parser) *ast.Node) *ast.Node {
	open := p.next()
	first := item(p)
	if !p.accept(scan.Comma) {
		p.expect(scan.RParen)
		first.Pos = open.Pos
		return p.finish(first)
	}
	n := p.arena.New(op, open.Span())
	p.push(first)
	n.Tok, n.List = scan.LParen, p.listFrom(len(p.pending)-1, scan.RParen, item)
	return p.finish(n)
}
