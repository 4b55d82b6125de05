package parse

import (
	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
)

// precedence is C's. It is zero for a token that is no binary operator.
var precedence = [256]int{
	scan.OrOr: 1, scan.AndAnd: 2, scan.Pipe: 3, scan.Caret: 4, scan.Amp: 5, scan.Eq: 6, scan.Ne: 6,
	scan.Lt: 7, scan.Le: 7, scan.Gt: 7, scan.Ge: 7, scan.Shl: 8, scan.Shr: 8, scan.Plus: 9, scan.Minus: 9,
	scan.Star: 10, scan.Slash: 10, scan.Percent: 10,
}

func (p *Parser) expr() *ast.Node {
	x := p.binary(1)
	if !p.accept(scan.Question) {
		return x
	}
	p.deeper()
	n := p.arena.New(ast.If, x.Span)
	n.X, n.Y = x, p.value()
	p.expect(scan.Colon)
	n.Z = p.value()
	n.Flags = ast.Bare
	p.depth--
	return p.finish(n)
}

// value parses an expression that gives a branch its value.
func (p *Parser) value() *ast.Node {
	n := p.expr()
	n.Flags |= ast.Bare
	return n
}

// binary parses operands joined by operators of at least the given precedence.
func (p *Parser) binary(lowest int) *ast.Node {
	depth := p.depth
	x := p.unary()
	for precedence[p.tok.Kind] >= lowest {
		p.deeper()
		op := p.next().Kind
		y := p.binary(precedence[op] + 1)
		n := p.arena.New(ast.Binary, x.To(y.Span))
		n.Tok, n.X, n.Y = op, x, y
		x = n
	}
	p.depth = depth
	return x
}

func (p *Parser) unary() *ast.Node {
	depth := p.depth
	p.deeper()
	var n *ast.Node
	switch kind := p.tok.Kind; {
	case kind == scan.Minus || kind == scan.Plus || kind == scan.Not || kind == scan.Tilde:
		n = p.start(ast.Unary)
		n.Tok = p.next().Kind
		n.X = p.unary()
		n.End = n.X.End
	case kind == scan.Star:
		n = p.start(ast.Deref)
		p.next()
		n.X = p.unary()
		n.End = n.X.End
	case kind == scan.Amp || kind == scan.AndAnd:
		n = p.reference(ast.Borrow, (*Parser).unary)
	case kind == scan.LParen && p.atCast():
		n = p.start(ast.Cast)
		p.next()
		n.Y = p.typ()
		p.expect(scan.RParen)
		n.X = p.unary()
		n.End = n.X.End
	default:
		n = p.postfix(p.primary())
	}
	p.depth = depth
	return n
}

func (p *Parser) postfix(x *ast.Node) *ast.Node {
	for {
		var n *ast.Node
		switch p.tok.Kind {
		case scan.LParen:
			p.next()
			n = p.arena.New(ast.Call, x.Span)
			n.List = p.list(scan.RParen, (*Parser).argument)
		case scan.LBracket:
			p.next()
			n = p.arena.New(ast.Index, x.Span)
			n.Y = p.expr()
			p.expect(scan.RBracket)
		case scan.Dot:
			p.next()
			n = p.arena.New(ast.Field, x.Span)
			if p.tok.Kind == scan.Int {
				n.Value = p.stream.Numbers[p.next().Value]
			} else {
				n.Name = scan.Name(p.expect(scan.Ident).Value)
			}
		default:
			return x
		}
		p.deeper()
		n.X = x
		x = p.finish(n)
	}
}

func (p *Parser) argument() *ast.Node {
	if p.tok.Kind == scan.Ident && p.kindAt(p.at+1) == scan.Colon {
		return p.labeled((*Parser).expr)
	}
	if p.tok.Kind.IsType() { // as in va_arg(i32)
		return p.typ()
	}
	return p.expr()
}

// labeled parses "name: item", or a name alone, which is short for "name: name".
func (p *Parser) labeled(item func(*Parser) *ast.Node) *ast.Node {
	n := p.named(ast.Labeled)
	if p.accept(scan.Colon) {
		n.X = item(p)
	} else {
		n.X = p.arena.Copy(n)
		n.X.Op = ast.Name
	}
	return n
}

func (p *Parser) fieldValue() *ast.Node { return p.labeled((*Parser).expr) }

func (p *Parser) primary() *ast.Node {
	switch p.tok.Kind {
	case scan.Ident:
		n := p.named(ast.Name)
		if p.accept(scan.LBrace) {
			n.Op, n.Tok, n.List = ast.Compose, scan.LBrace, p.list(scan.RBrace, (*Parser).fieldValue)
			p.finish(n)
		}
		return n
	case scan.Int, scan.Float, scan.Single, scan.Char, scan.True, scan.False:
		return p.literal()
	case scan.String:
		n := p.start(ast.String)
		n.Name = scan.Name(p.next().Value)
		return n
	case scan.LParen:
		return p.parenthesised(ast.Compose, (*Parser).expr)
	case scan.LBracket:
		return p.array()
	case scan.Sizeof:
		return p.sizeof()
	case scan.LBrace:
		return p.block()
	case scan.If:
		return p.ifElse((*Parser).branchValue)
	case scan.Match:
		return p.match()
	case scan.Loop:
		return p.loop()
	case scan.Break, scan.Continue, scan.Return:
		return p.jump()
	}
	p.expected("an expression")
	return nil
}

// branchValue parses a branch of an if that stands inside an expression.
func (p *Parser) branchValue() *ast.Node {
	if p.tok.Kind == scan.LBrace {
		return p.block()
	}
	return p.value()
}

func (p *Parser) literal() *ast.Node {
	n := p.start(ast.Literal)
	t := p.next()
	n.Tok, n.Value = t.Kind, uint64(t.Value)
	switch t.Kind {
	case scan.Int, scan.Float, scan.Single:
		n.Value = p.stream.Numbers[t.Value]
	case scan.True:
		n.Value = 1
	}
	return n
}

func (p *Parser) array() *ast.Node {
	n := p.start(ast.Compose)
	n.Tok = p.next().Kind
	first := len(p.pending)
	if p.tok.Kind != scan.RBracket {
		x := p.expr()
		if p.accept(scan.Semi) {
			n.Op, n.X, n.Y = ast.Repeat, x, p.expr()
			p.expect(scan.RBracket)
			return p.finish(n)
		}
		p.push(x)
		if p.tok.Kind != scan.RBracket {
			p.expect(scan.Comma)
		}
	}
	n.List = p.listFrom(first, scan.RBracket, (*Parser).expr)
	return p.finish(n)
}

func (p *Parser) sizeof() *ast.Node {
	n := p.start(ast.Sizeof)
	p.next()
	p.expect(scan.LParen)
	if after := p.afterType(p.at, 0); after != 0 && p.kindAt(after) == scan.RParen {
		n.X = p.typ()
	} else {
		n.X = p.expr()
	}
	p.expect(scan.RParen)
	return p.finish(n)
}

// initialiser parses what follows the '=' of a variable.
func (p *Parser) initialiser(rawArray bool) *ast.Node {
	if !rawArray || p.tok.Kind != scan.LBrace {
		return p.expr()
	}
	n := p.start(ast.Braces)
	p.next()
	n.List = p.list(scan.RBrace, (*Parser).expr)
	return p.finish(n)
}
