package parse

import (
	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
)

func (p *Parser) typ() *ast.Node {
	p.deeper()
	var n *ast.Node
	switch kind := p.tok.Kind; {
	case kind.IsType():
		n = p.start(ast.BasicType)
		n.Tok = p.next().Kind
	case kind == scan.Ident:
		n = p.named(ast.Name)
	case kind == scan.Amp || kind == scan.AndAnd:
		n = p.reference(ast.RefType, (*Parser).typ)
	case kind == scan.LBracket:
		n = p.start(ast.ArrayType)
		p.next()
		n.X = p.typ()
		p.expect(scan.Semi)
		n.Y = p.expr()
		p.expect(scan.RBracket)
	case kind == scan.LParen:
		n = p.parenthesised(ast.TupleType, (*Parser).typ)
	default:
		p.expected("a type")
	}
	p.depth--
	return p.finish(n)
}

// reference parses '&', perhaps 'mut', and an operand. The token '&&' is two of '&'.
func (p *Parser) reference(op ast.Op, operand func(*Parser) *ast.Node) *ast.Node {
	outer := p.start(op)
	n := outer
	if p.next().Kind == scan.AndAnd {
		n = p.arena.Copy(outer)
		n.Pos++
		outer.X = n
	}
	if p.accept(scan.Mut) {
		n.Flags = ast.Mutable
	}
	n.X = operand(p)
	p.finish(n)
	return p.finish(outer)
}

// Looking ahead for a type is bounded, so that parsing takes linear time.
const (
	lookaheadDepth  = 64
	lookaheadLength = 256 // tokens in an array's length
)

// afterType returns the index of the token after a type that starts at index i, or zero if none starts there.
func (p *Parser) afterType(i, depth int) int {
	kind := p.kindAt(i)
	switch {
	case kind.IsType() || kind == scan.Ident:
		return i + 1
	case depth == lookaheadDepth:
	case kind == scan.Amp || kind == scan.AndAnd:
		if p.kindAt(i+1) == scan.Mut {
			i++
		}
		return p.afterType(i+1, depth+1)
	case kind == scan.LParen:
		for {
			if i = p.afterType(i+1, depth+1); i == 0 {
				return 0
			}
			if p.kindAt(i) == scan.Comma && p.kindAt(i+1) == scan.RParen {
				i++
			}
			if p.kindAt(i) == scan.RParen {
				return i + 1
			}
			if p.kindAt(i) != scan.Comma {
				return 0
			}
		}
	case kind == scan.LBracket:
		if i = p.afterType(i+1, depth+1); i == 0 || p.kindAt(i) != scan.Semi {
			return 0
		}
		for open, limit := 1, i+lookaheadLength; i < limit; i++ {
			switch p.kindAt(i) {
			case scan.LBracket:
				open++
			case scan.RBracket:
				if open--; open == 0 {
					return i + 1
				}
			}
		}
	}
	return 0
}

// atDeclaration reports whether a statement that starts here declares variables.
func (p *Parser) atDeclaration() bool {
	if p.tok.Kind.IsType() {
		return true
	}
	after := p.afterType(p.at, 0)
	if after == 0 || p.kindAt(after) != scan.Ident {
		return false
	}
	return p.tok.Kind != scan.LParen || p.afterType(p.at+1, 0) != after-1 // (T) x is a cast, and (T, U) x is not
}

// atCast reports whether the '(' here opens a cast. (a) could be a type or a value, but no value is followed by an
// operand, and only a name can be called.
func (p *Parser) atCast() bool {
	after := p.afterType(p.at+1, 0)
	if after == 0 || p.kindAt(after) != scan.RParen {
		return false
	}
	switch p.kindAt(after + 1) {
	case scan.Ident, scan.Int, scan.Float, scan.Single, scan.Char, scan.String, scan.LParen:
		return true
	}
	return p.kindAt(after - 1).IsType()
}
