package parse

import (
	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
)

func (p *Parser) pattern() *ast.Node {
	p.deeper()
	n := p.rangePattern()
	if p.tok.Kind == scan.Pipe {
		first := len(p.pending)
		for p.push(n); p.accept(scan.Pipe); {
			p.push(p.rangePattern())
		}
		n = p.finish(p.arena.New(ast.Alternatives, n.Span))
		n.List = p.collect(first)
	}
	p.depth--
	return n
}

func (p *Parser) rangePattern() *ast.Node {
	x := p.simplePattern()
	if !p.accept(scan.DotDotEq) {
		return x
	}
	n := p.arena.New(ast.Range, x.Span)
	n.X, n.Y = x, p.simplePattern()
	return p.finish(n)
}

func (p *Parser) simplePattern() *ast.Node {
	switch p.tok.Kind {
	case scan.Underscore:
		return p.arena.New(ast.Wildcard, p.next().Span())
	case scan.Int, scan.Char, scan.True, scan.False:
		return p.literal()
	case scan.Minus:
		return p.unary()
	case scan.LParen:
		return p.parenthesised(ast.Destructure, (*Parser).pattern)
	case scan.LBracket:
		n := p.start(ast.Destructure)
		n.Tok = p.next().Kind
		n.List = p.list(scan.RBracket, (*Parser).pattern)
		return p.finish(n)
	case scan.Ident:
		return p.namedPattern()
	}
	p.expected("a pattern")
	return nil
}

// namedPattern parses a name, Enum.Variant with or without a payload, or Struct { fields }.
func (p *Parser) namedPattern() *ast.Node {
	n := p.named(ast.Name)
	switch {
	case p.accept(scan.Dot):
		variant := p.named(ast.Field)
		variant.X, variant.Pos = n, n.Pos
		n = p.arena.New(ast.Destructure, n.Span)
		n.Tok, n.X = scan.Dot, variant
		if p.accept(scan.LParen) {
			n.List = p.list(scan.RParen, (*Parser).pattern)
		}
	case p.accept(scan.LBrace):
		n.Op, n.Tok = ast.Destructure, scan.LBrace
		first := len(p.pending)
		for p.tok.Kind == scan.Ident {
			p.push(p.labeled((*Parser).pattern))
			if !p.accept(scan.Comma) {
				break
			}
		}
		if p.accept(scan.DotDot) {
			n.Flags = ast.Rest
		}
		n.List = p.collect(first)
		p.expect(scan.RBrace)
	}
	return p.finish(n)
}
