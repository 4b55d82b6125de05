package check

import (
	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
	"mc/mc-lower/source"
	"mc/mc-lower/types"
)

func (c *Checker) blockExpr(n *ast.Node, want *types.Type) {
	outer, diverges := c.openScope(), false
	c.requireRelocUsed()
	for _, statement := range n.List {
		c.inSequence(statement, c.Void)
		diverges = diverges || statement.Type == c.Never
	}
	n.Type = c.Void
	if x := n.X; x != nil {
		c.inSequence(x, want)
		if len(n.List) == 0 && x.Op == ast.Const {
			replace(n, x)
		} else if diverges && !x.Type.HasValues() {
			n.List, n.X = append(n.List, x), nil
		} else {
			c.yield(n, []*ast.Node{x}, want)
		}
	}
	if diverges {
		n.Type = c.Never
	}
	c.requireRelocUsed()
	c.closeScope(outer)
}

// inSequence checks one statement of a block. A relocation waits only for the very next.
func (c *Checker) inSequence(n *ast.Node, want *types.Type) {
	waiting := c.reloc
	c.expr(n, want)
	if c.reloc == waiting {
		c.requireRelocUsed()
	}
}

func (c *Checker) ifElse(n *ast.Node, want *types.Type) {
	c.condition(n.X)
	if n.Z == nil {
		c.statement(n.Y)
		n.Type = c.Void
		return
	}
	c.expr(n.Y, want)
	c.expr(n.Z, want)
	literals := isWordLiteral(n.Y) && isWordLiteral(n.Z)
	c.yield(n, []*ast.Node{n.Y, n.Z}, want)
	if literals {
		n.Flags |= ast.Untyped
	}
	if n.X.Op == ast.Const && isConstant(n.Y) && isConstant(n.Z) {
		chosen := n.Z
		if n.X.Value != 0 {
			chosen = n.Y
		}
		chosen.Flags |= n.Flags & ast.Untyped
		replace(n, chosen)
	}
}

func isConstant(n *ast.Node) bool {
	return n.Op == ast.Const || n.Op == ast.String || n.Op == ast.Address
}

// loop is a loop whose body is being checked.
type loop struct {
	node   *ast.Node
	want   *types.Type
	values []*ast.Node // of its breaks
	plain  *ast.Node   // a break that has none
}

func (c *Checker) loop(n *ast.Node, want *types.Type) {
	if n.X != nil {
		c.condition(n.X)
	}
	if n.Y != nil {
		c.statement(n.Y)
	}
	l := &loop{node: n, want: want}
	c.loops = append(c.loops, l)
	c.statement(n.Z)
	c.loops = c.loops[:len(c.loops)-1]
	switch {
	case l.plain != nil && len(l.values) > 0:
		c.fail(l.plain, source.WrongType, "this break needs a value, as in 'break => value'").Note(l.values[0].Span, "another gives one here")
		n.Type = c.Invalid
	case l.plain != nil || !n.X.IsTrue():
		n.Type = c.Void
	default:
		c.yield(n, l.values, want)
	}
}

func (c *Checker) leaveLoop(n *ast.Node) {
	n.Type = c.Never
	keyword := "continue"
	if n.Op == ast.Break {
		keyword = "break"
	}
	switch {
	case len(c.loops) == 0:
		c.fail(n, source.MisplacedJump, "this %s is not inside a loop", keyword)
		return
	case n.Value == 0 || n.Value > uint64(len(c.loops)):
		c.fail(n, source.MisplacedJump, "this %s is inside %s, so it cannot count %d", keyword, plural(len(c.loops), "loop"), n.Value)
		return
	}
	switch l := c.loops[len(c.loops)-int(n.Value)]; {
	case n.Op == ast.Continue:
	case n.X == nil:
		l.plain = n
	case !l.node.X.IsTrue():
		c.fail(n, source.MisplacedJump, "only a loop with no condition can have a value")
	default:
		c.expr(n.X, l.want)
		l.values = append(l.values, n.X)
	}
}

func (c *Checker) returnStmt(n *ast.Node) {
	d := c.fn.Decl
	n.Type = c.Never
	switch {
	case d == nil:
		c.fail(n, source.MisplacedJump, "this return is not inside a function")
	case d.Type == c.Never:
		c.fail(n, source.MisplacedJump, "%s is declared never to return", c.Text(d.Name))
	case n.X == nil && d.Type.HasValues():
		c.errors.Add(n.Span, source.WrongType, "%s must return %s", c.Text(d.Name), d.Type)
	case n.X == nil:
	case d.Type != c.Void:
		c.expect(n.X, d.Type)
	default:
		c.expr(n.X, nil)
		if n.X.Type.HasValues() {
			c.fail(n.X, source.WrongType, "%s is void, so it cannot return a value", c.Text(d.Name))
		}
	}
}

func (c *Checker) variable(n *ast.Node) {
	t, raw := c.valueType(n.Y), n.Is(ast.RawArray)
	if raw {
		t = c.rawArray(n.Span, t, n.Z, n.X)
	}
	if n.X != nil {
		c.initialiser(n.X, t, raw)
	}
	n.Type, n.Local = c.Void, c.declare(n.Name, n.Span, t, c.block)
	n.Local.RawArray = raw && t != c.Invalid
}

func (c *Checker) let(n *ast.Node) {
	pattern := n.X
	c.value(n.Y)
	c.coerce(n.Y, n.Y.Type)
	if pattern.Op == ast.Name && n.Z == nil {
		n.Op, n.X, n.Type = ast.Declare, n.Y, c.Void
		n.Local = c.declare(pattern.Name, pattern.Span, n.X.Type, len(c.scope))
		return
	}
	if n.Z != nil {
		c.statement(n.Z)
		if n.Z.Type == c.Void {
			c.errors.Add(n.Z.ClosingBrace(), source.MissingReturn, "the else of a let must not reach its end: return, break, continue or exit")
		}
	}
	reported := len(*c.errors)
	c.subject(n.Y, pattern)
	c.wholePattern(pattern, n.Y.Type)
	n.Type = c.Void
	if n.Z == nil && len(*c.errors) == reported && n.Y.Type != c.Invalid {
		c.requireExhaustive(pattern.Span, []*ast.Node{pattern}, "this pattern does not cover %s; add an else")
	}
}

func (c *Checker) assign(n *ast.Node) {
	place := n.X
	c.storage(place, nil)
	switch {
	case place.Type == c.Invalid:
	case isRawArray(place):
		c.fail(place, source.NotWritable, "the name of a raw array is its address, and cannot be assigned to")
	case !place.IsPlace() || place.Owner().Op == ast.Temporary:
		c.fail(place, source.NotWritable, "this is not a variable, or part of one, so it cannot be assigned to")
	default:
		c.requireWritable(place, place.Span, "assign to")
	}
	if n.Tok == scan.Assign {
		c.expect(n.Y, place.Type)
	} else {
		c.operand(n.Y)
		operation := c.arena.New(ast.Binary, n.Span)
		operation.Tok, operation.X, operation.Y = n.Tok, c.arena.New(ast.Old, place.Span), n.Y
		operation.X.Type, operation.Flags = place.Type, n.Y.Flags&ast.Effects
		measure(operation.X)
		c.operation(operation)
		c.coerce(operation, place.Type)
		n.Y = operation
	}
	c.calls++
	c.assigns++
	n.Type = c.Void
}
