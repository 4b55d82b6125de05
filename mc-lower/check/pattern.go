package check

import (
	"slices"

	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
	"mc/mc-lower/source"
	"mc/mc-lower/types"
)

func (c *Checker) match(n *ast.Node, want *types.Type) {
	var patterns, unguarded, values []*ast.Node
	for _, arm := range n.List {
		patterns, values = append(patterns, arm.X), append(values, arm.Z)
		if arm.Y == nil {
			unguarded = append(unguarded, arm.X)
		}
	}
	c.value(n.X)
	c.subject(n.X, patterns...)
	sound, literals := n.X.Type != c.Invalid, true
	for _, arm := range n.List {
		outer, reported := c.openScope(), len(*c.errors)
		c.wholePattern(arm.X, n.X.Type)
		sound = sound && len(*c.errors) == reported
		if arm.Y != nil {
			c.condition(arm.Y)
		}
		c.expr(arm.Z, want)
		literals = literals && isWordLiteral(arm.Z)
		c.closeScope(outer)
	}
	c.yield(n, values, want)
	if literals {
		n.Flags |= ast.Untyped
	}
	if sound {
		c.requireExhaustive(n.Span, unguarded, "this match does not cover %s")
	}
}

// subject gives a place to what patterns will test. If one looks inside a reference, that is what it refers to.
func (c *Checker) subject(n *ast.Node, patterns ...*ast.Node) {
	if n.Type.Kind == types.Int && !isWrapped(n) {
		c.convertNumber(n, c.I64) // it compares as it would with ==
	}
	c.givePlace(n)
	if slices.ContainsFunc(patterns, func(p *ast.Node) bool { return p.Op != ast.Wildcard && p.Op != ast.Name }) {
		c.followReferences(n)
	}
}

// wholePattern checks a pattern for values of type t, and declares the names that it binds.
func (c *Checker) wholePattern(n *ast.Node, t *types.Type) {
	p := patternChecker{Checker: c, firstName: len(c.scope)}
	p.pattern(n, t)
}

type patternChecker struct {
	*Checker
	firstName int // in the scope
}

func (c patternChecker) pattern(n *ast.Node, t *types.Type) {
	switch d := c.global(n); {
	case n.Op == ast.Wildcard:
		n.Type, n.Flags = t, ast.Total
	case n.Op == ast.Name && (d == nil || d.Kind != ast.ConstDecl):
		n.Op, n.Type, n.Flags = ast.Bind, t, ast.Total
		n.Local = c.declare(n.Name, n.Span, t, c.firstName)
	case n.Op == ast.Destructure:
		c.destructure(n, t)
	case n.Op == ast.Alternatives:
		bound := len(c.scope)
		for _, alternative := range n.List {
			c.pattern(alternative, t)
			n.Flags |= alternative.Flags & ast.Total
		}
		n.Type = t
		if len(c.scope) > bound {
			c.errors.Add(c.scope[bound].local.Span, source.BadDeclaration, "a pattern with '|' cannot bind names")
		}
	case n.Op == ast.Range:
		c.constantPattern(n.X, t)
		c.constantPattern(n.Y, t)
		n.Type = t
		if c.failed(n, n.X, n.Y) {
			return
		}
		if empty, _ := fold(scan.Gt, n.X.Value, n.Y.Value, !t.Signed); empty != 0 || !t.IsInteger() {
			c.fail(n, source.WrongType, "a range must run from one integer up to another")
		}
	default:
		c.constantPattern(n, t)
	}
}

func (c patternChecker) constantPattern(n *ast.Node, t *types.Type) {
	if n.Op == ast.Literal || n.Op == ast.Unary || n.Op == ast.Name {
		c.value(n)
	}
	switch {
	case n.Op == ast.Bad:
	case t == c.Invalid:
		n.Op, n.Type = ast.Bad, t
	case n.Op != ast.Const || n.Type.Kind == types.Float:
		c.fail(n, source.NotConstant, "this pattern must be a constant integer")
	case n.Type != t && (!t.IsInteger() || !n.Type.IsInteger() || t == c.Bool):
		c.fail(n, source.WrongType, "this pattern is %s, but the value is %s", n.Type, t)
	case t.Wrap(n.Value) != n.Value:
		c.fail(n, source.WrongType, "no %s has this value", t)
	default:
		setConst(n, t, n.Value, 0)
	}
}

func (c patternChecker) destructure(n *ast.Node, t *types.Type) {
	switch n.Tok {
	case scan.Dot:
		c.variant(n, n.X, c.pattern)
	case scan.LBrace:
		c.labeledFields(n, c.namedType(n, types.Struct), n.Is(ast.Rest), c.pattern)
	default:
		c.sequence(n, t)
	}
	if n.Type != t && n.Type != c.Invalid && t != c.Invalid {
		c.fail(n, source.WrongType, "this pattern is %s, but the value is %s", n.Type, t)
	}
	if len(t.Variants) < 2 && !slices.ContainsFunc(n.List, func(part *ast.Node) bool { return !part.Is(ast.Total) }) {
		n.Flags |= ast.Total
	}
}

// sequence checks a tuple or array pattern.
func (c patternChecker) sequence(n *ast.Node, t *types.Type) {
	count := len(n.List)
	isArray := n.Tok == scan.LBracket && t.Kind == types.Array && t.Len == int64(count)
	isTuple := n.Tok == scan.LParen && t.Kind == types.Tuple && len(t.Fields) == count
	for i, part := range n.List {
		switch {
		case isArray:
			c.pattern(part, t.Elem)
		case isTuple:
			c.pattern(part, t.Fields[i].Type)
		default:
			c.pattern(part, c.Invalid)
		}
		part.Slot = i
	}
	n.Type = t
	if !isArray && !isTuple && t != c.Invalid {
		c.fail(n, source.WrongType, "this pattern of %s does not fit %s", plural(count, "part"), t)
	}
}
