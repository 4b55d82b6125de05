package check

import (
	"math"
	"slices"
	"strconv"

	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
	"mc/mc-lower/source"
	"mc/mc-lower/types"
)

// coerce converts a checked expression to a type, as a store, an argument or a return does.
func (c *Checker) coerce(n *ast.Node, to *types.Type) {
	switch from := n.Type; {
	case from == c.Invalid || to == c.Invalid:
	case from == c.Never:
		c.wrap(n, ast.Convert, to)
	case from == c.Void && n.Is(ast.Final):
		c.endWithoutValue(n, to)
	case from == to && !from.IsNumber():
	case from.IsInteger() && to.IsNumber() && (to != c.Bool || from == to), from.Kind == types.Float && to.Kind == types.Float:
		c.convertNumber(n, to)
	case from.Kind == types.Ref && (to == c.Uptr || n.Op == ast.Borrow && to.Kind == types.Int && to.Size >= c.Uptr.Size):
		c.toAddress(n)
		c.convertNumber(n, to)
	case from.Kind == types.Ref && to.Kind == types.Ref && from.Elem == to.Elem && from.Mut:
		c.givePlace(n) // &mut T becomes &T by lending, not by moving
		c.wrap(n, ast.Deref, from.Elem)
		c.wrap(n, ast.Borrow, to)
	case from == c.Void:
		c.fail(n, source.WrongType, "expected %s, but this has no value", to)
	default:
		c.fail(n, source.WrongType, "expected %s, found %s%s", to, from, conversionHint(from, to))
	}
}

func conversionHint(from, to *types.Type) string {
	switch {
	case from.IsNumber() && to.IsNumber():
		return "; convert it with a cast"
	case from.Kind == types.Ref && from.Elem == to:
		return "; read through it with '*'"
	case to.Kind == types.Ref && to.Elem == from && to.Mut:
		return "; borrow it with '&mut'"
	case to.Kind == types.Ref && to.Elem == from:
		return "; borrow it with '&'"
	}
	return ""
}

// endWithoutValue deals with a path that reaches the end of a function with no result. main then returns 0.
func (c *Checker) endWithoutValue(n *ast.Node, to *types.Type) {
	if c.fn.Decl != c.Main || !to.IsInteger() {
		if n.Op == ast.Block {
			n.Span = n.ClosingBrace()
		}
		c.fail(n, source.MissingReturn, "%s must return %s, but can end here without a value", c.Text(c.fn.Decl.Name), to)
		return
	}
	c.wrap(n, ast.Block, to)
	n.List, n.X = c.arena.List(n.X), c.newConst(c.fn.Body.ClosingBrace(), to, 0)
}

// isWrapped reports whether an integer's value is surely one of its type. Arithmetic is done in 64 bits, so the
// sum of two u8 is not.
func isWrapped(n *ast.Node) bool {
	if n.Op == ast.Const && n.Type.Kind == types.Int {
		return n.Type.Wrap(n.Value) == n.Value
	}
	return n.Op != ast.Binary && n.Op != ast.Unary || n.Type.Size == 8 || n.Type.Kind != types.Int
}

// convertNumber converts between any two numeric types, or from an enum's tag. to is bool only if n is.
func (c *Checker) convertNumber(n *ast.Node, to *types.Type) {
	if n.Op == ast.Const {
		if value, ok := convertConst(n, to); ok {
			setConst(n, to, value, 0)
			return
		}
	}
	n.Flags &^= ast.Untyped
	if n.Type != to || !isWrapped(n) {
		c.wrap(n, ast.Convert, to)
	}
}

func convertConst(n *ast.Node, to *types.Type) (value uint64, ok bool) {
	f := math.Float64frombits(n.Value)
	switch {
	case n.Type.Kind != types.Float && to.Kind != types.Float:
		return to.Wrap(n.Value), true
	case to.Kind != types.Float && f < 0:
		return to.Wrap(uint64(int64(f))), f >= math.MinInt64
	case to.Kind != types.Float:
		return to.Wrap(uint64(f)), f < math.MaxUint64
	case n.Type.Kind == types.Float:
	case isUnsigned64(n.Type) && to.Size == 4: // rounding twice could differ
		f = float64(float32(n.Value))
	case isUnsigned64(n.Type):
		f = float64(n.Value)
	case to.Size == 4:
		f = float64(float32(int64(n.Value)))
	default:
		f = float64(int64(n.Value))
	}
	return floatBits(f, to), true
}

func isUnsigned64(t *types.Type) bool { return t.Size == 8 && !t.Signed }

// floatBits returns the bits of a float64 after rounding it to the type t.
func floatBits(f float64, t *types.Type) uint64 {
	if t.Size == 4 {
		f = float64(float32(f))
	}
	return math.Float64bits(f)
}

func (c *Checker) cast(n *ast.Node) {
	to, x := c.typ(n.Y), n.X
	x.Type = to // for callp
	c.expr(x, nil)
	if x.Type.Kind == types.Ref && to.IsInteger() {
		c.toAddress(x)
	}
	switch from := x.Type; {
	case from == c.Invalid || to == c.Invalid:
		n.Op, n.Type = ast.Bad, c.Invalid
		return
	case to == c.Void:
		c.wrap(x, ast.Block, to)
		x.List, x.X = c.arena.List(x.X), nil
	case to == c.Bool && from.IsNumber() && from != to:
		c.wrap(x, ast.Binary, to)
		x.Tok, x.Y = scan.Ne, c.newConst(x.Span, x.X.Type, 0)
		c.operation(x)
	case from.IsNumber() && to.IsNumber(), from.Kind == types.Enum && !from.IsAggregate() && to.Kind == types.Int:
		c.convertNumber(x, to)
	case from == c.Uptr && to.Kind == types.Ref:
		c.wrap(x, ast.Convert, to)
		c.references++
	case from == to || from.Kind == types.Ref && to.Kind == types.Ref:
		c.coerce(x, to)
	default:
		c.fail(n, source.WrongType, "cannot cast %s to %s", from, to)
		return
	}
	replace(n, x)
}

// promote converts an argument for which no parameter is declared. It keeps its static type, with C's promotions,
// and a literal that fits takes one word.
func (c *Checker) promote(n *ast.Node) {
	c.value(n)
	if n.Type.Kind == types.Ref {
		c.toAddress(n)
	}
	switch t := n.Type; {
	case t.Kind == types.Float:
		c.convertNumber(n, c.F64)
	case t.IsAggregate() || t == c.Invalid:
	case isWordLiteral(n) && t.Size > c.Isize.Size:
		c.convertNumber(n, c.Isize)
	default:
		if t.Size < 4 || t.Kind == types.Enum {
			t = c.I32
		}
		// A callee that takes a whole register finds the value there too.
		c.convertNumber(n, t)
		if t.Size < c.Isize.Size {
			c.convertNumber(n, c.Isize)
		}
	}
}

// isWordLiteral reports whether n is a literal that fits in 32 bits, or a choice between such.
func isWordLiteral(n *ast.Node) bool {
	return n.Is(ast.Untyped) && (n.Op != ast.Const || n.Is(ast.FitsI32|ast.FitsU32))
}

// yield gives a block, if, match or loop the type of the values that its branches have. They have been checked with want.
func (c *Checker) yield(n *ast.Node, values []*ast.Node, want *types.Type) {
	t := c.join(values, want)
	carried := t
	// Leaving a branch is not a store, so a sum keeps all its bits, and a number its sign, until it is used.
	mayNotFit := func(x *ast.Node) bool {
		return x.Type.IsInteger() && x.Op != ast.Const && (!isWrapped(x) || !t.Holds(x.Type))
	}
	if want == nil && t.Kind == types.Int && t.Size < 8 && slices.ContainsFunc(values, mayNotFit) {
		carried = c.I64
	}
	n.Type = c.coerceAll(values, carried)
	if carried != t {
		c.wrap(n, ast.Unary, t)
		n.Tok = scan.Plus
	}
}

func (c *Checker) coerceAll(values []*ast.Node, t *types.Type) *types.Type {
	if t.HasValues() {
		for _, n := range values {
			c.coerce(n, t)
		}
	}
	return t
}

// join returns the one type for values that take one another's place.
func (c *Checker) join(values []*ast.Node, want *types.Type) *types.Type {
	var widest *ast.Node
	for _, n := range values {
		switch {
		case n.Type == c.Invalid && want != c.Void:
			return c.Invalid
		case n.Type == c.Never:
		case widest == nil:
			widest = n
		case n.Type == c.Bool:
		case widest.Type.IsNumber() && n.Type.IsNumber() && widest.Type != n.Type && (widest.Type == c.Bool || c.commonType(widest, n) == n.Type),
			widest.Is(ast.Untyped) && !n.Is(ast.Untyped) && widest.Type == n.Type,
			widest.Type.Mut && n.Type.Kind == types.Ref:
			widest = n
		}
	}
	switch {
	case widest == nil:
		return c.Never
	case want == nil:
		want = widest.Type
		for _, n := range values { // each literal must survive
			if n.Op == ast.Const && n.Type.IsInteger() && want.Kind == types.Int && want.Wrap(n.Value) != n.Value {
				want = c.I64
			}
		}
	}
	return want
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
