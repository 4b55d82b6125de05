package lower

// The language does integer arithmetic in 64 bits, which is slow on a 32-bit target and wordy on any. But the low
// half of a sum or product depends only on the low halves of its operands. So each expression is asked for a class:
// long for its whole value, or word if only the low half matters, as when it is stored in an i32. Division, right
// shifts and comparisons do depend on high halves, and use words when the checker has shown that their operands fit.

import (
	"math"

	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
	"mc/mc-lower/source"
	"mc/mc-lower/types"
)

// classFor returns the smaller class that holds all of an integer.
func classFor(n *ast.Node) class {
	if n.Is(ast.FitsI32 | ast.FitsU32) {
		return word
	}
	return long
}

// integer evaluates an integer. Asked for a word, it may give a long, which the IR takes in a word's place.
func (l *Lowerer) integer(n *ast.Node, c class) value {
	switch {
	case n.Op == ast.Const && c == word:
		return constant(int64(int32(n.Value)))
	case n.Op == ast.Const:
		return constant(int64(n.Value))
	case n.Op == ast.Convert && n.X.Type == l.Never:
		return l.unreachable(n.X)
	case c == long && n.Type.Size < 8 && classFor(n) == word:
		return l.extend(l.integer(n, word), !n.Is(ast.FitsU32))
	case n.Op == ast.Convert:
		return l.convert(n, c)
	case n.Op == ast.Binary:
		return l.binary(n, c)
	case n.Op != ast.Unary:
		return l.value(n)
	case n.Tok == scan.Not:
		return l.compare(equal, classFor(n.X), l.integer(n.X, classFor(n.X)), constant(0))
	case n.Tok == scan.Plus:
		return l.integer(n.X, c)
	case n.Tok == scan.Minus:
		return l.op(c, "neg", l.integer(n.X, c))
	}
	return l.op(c, "xor", l.integer(n.X, c), constant(-1))
}

func (l *Lowerer) extend(v value, signed bool) value {
	return l.op(long, extensions['w'][bit(signed)], v)
}

// integers evaluates both operands of n.
func (l *Lowerer) integers(n *ast.Node, c class) (x, y value) {
	x = l.steady(l.integer(n.X, c), n.Y.Flags)
	return x, l.integer(n.Y, c)
}

var truncations = map[class][2]string{single: {"stoui", "stosi"}, double: {"dtoui", "dtosi"}}

func (l *Lowerer) convert(n *ast.Node, c class) value {
	x, to := n.X, n.Type
	var v value
	if x.Type.Kind == types.Float {
		v = l.op(l.classOf(to), truncations[l.classOf(x.Type)][bit(to.Signed || to.Size < 4)], l.value(x))
	} else if v = l.integer(x, c); to.Holds(x.Type) && x.Op != ast.Binary && x.Op != ast.Unary || x.Type == l.Bool {
		return v
	}
	if to.Size >= 4 {
		return v
	}
	return l.op(word, extensions[l.storageOf(to)][bit(to.Signed)], v)
}

var integerOps = [...]string{scan.Plus: "add", scan.Minus: "sub", scan.Star: "mul", scan.Amp: "and", scan.Pipe: "or", scan.Caret: "xor"}

func (l *Lowerer) binary(n *ast.Node, c class) value {
	switch n.Tok {
	case scan.AndAnd, scan.OrOr:
		return l.logical(n)
	case scan.Shl, scan.Shr:
		return l.shift(n, c)
	case scan.Slash, scan.Percent:
		return l.divide(n, c)
	}
	if n.Tok.IsComparison() {
		return l.comparison(n)
	}
	x, y := l.integers(n, c)
	return l.op(c, integerOps[n.Tok], x, y)
}

// atMost returns a bound on an integer read as unsigned, from what shows at a glance.
func atMost(n *ast.Node) uint64 {
	switch isBinary := n.Op == ast.Binary; {
	case n.Op == ast.Const:
		return n.Value
	case isBinary && n.Y.Op == ast.Const && n.Tok == scan.Amp:
		return n.Y.Value
	case isBinary && n.Y.Op == ast.Const && n.Tok == scan.Percent && n.Is(ast.Unsigned):
		return n.Y.Value - 1
	case !isBinary && n.Op != ast.Unary && !n.Type.Signed:
		return n.Type.Wrap(math.MaxUint64)
	}
	return math.MaxUint64
}

// bounded evaluates an integer that must be from 0 to below limit, and traps if it is not.
func (l *Lowerer) bounded(n *ast.Node, limit uint64, c class, why fault, at source.Span) value {
	if atMost(n) < limit {
		return l.integer(n, c)
	}
	if classFor(n) == long {
		c = long
	}
	v := l.integer(n, c)
	l.require(l.compare(unsignedLess, c, v, constant(int64(limit))), why, at)
	return v
}

func (l *Lowerer) shift(n *ast.Node, c class) value {
	x, name, within := n.X, "shl", c
	if n.Tok == scan.Shr {
		name, within = [...]string{"sar", "shr"}[bit(n.Is(ast.Unsigned) || x.Is(ast.FitsU32))], long
		if x.Is(ast.FitsU32) || x.Is(ast.FitsI32) && !n.Is(ast.Unsigned) {
			within = word
		}
	}
	if atMost(n.Y) >= 32 {
		within = long
	}
	v := l.steady(l.integer(x, within), n.Y.Flags)
	v = l.op(within, name, v, l.bounded(n.Y, 64, word, badShift, n.Span))
	if within == word && c == long {
		return l.extend(v, name == "sar")
	}
	return v
}

func (l *Lowerer) divide(n *ast.Node, c class) value {
	both, signed, within := n.X.Flags&n.Y.Flags, !n.Is(ast.Unsigned), long
	if both&ast.FitsU32 != 0 {
		within, signed = word, false
	} else if both&ast.FitsI32 != 0 && signed {
		within = word
	}
	x, y := l.integers(n, within)
	widen := func(v value) value {
		if within == word && c == long {
			return l.extend(v, signed)
		}
		return v
	}
	name := [2][2]string{{"udiv", "div"}, {"urem", "rem"}}[bit(n.Tok == scan.Percent)][bit(signed)]
	switch {
	case y.kind == immediate && y.number != 0 && (y.number != -1 || !signed):
		return widen(l.op(within, name, x, y))
	case !signed:
		l.require(l.compare(notEqual, within, y, constant(0)), divisionByZero, n.Span)
		return widen(l.op(within, name, x, y))
	}

	// One test finds both 0 and -1, by which the processor cannot divide the most negative number.
	result, number := l.newTemp(c), l.construct()
	usual, rare, done := label{"divide", number}, label{"rare", number}, label{"divided", number}
	l.jumpIf(l.compare(unsignedGreater, within, l.op(within, "add", y, constant(1)), constant(1)), usual, rare)
	l.outOfLine(rare, func() {
		negate := label{"negate", number}
		l.jumpIf(y, negate, label{"trap", number})
		l.block(label{"trap", number})
		l.trap(divisionByZero, n.Span)
		l.block(negate)
		if n.Tok == scan.Percent {
			l.set(result, constant(0))
		} else {
			l.opTo(result, "neg", widen(x))
		}
		l.jump(done)
	})
	l.block(usual)
	l.set(result, widen(l.op(within, name, x, y)))
	l.block(done)
	return result
}
