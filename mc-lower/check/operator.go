package check

import (
	"cmp"
	"math"

	"mc/mc-lower/ast"
	"mc/mc-lower/scan"
	"mc/mc-lower/source"
	"mc/mc-lower/types"
)

// operand checks the operand of an operator. &x there is an address, not a borrow.
func (c *Checker) operand(n *ast.Node) {
	c.value(n)
	if n.Op == ast.Borrow {
		c.toAddress(n)
	}
}

// condition checks an expression that is tested against zero.
func (c *Checker) condition(n *ast.Node) {
	c.expr(n, nil)
	if n.Type == c.Never {
		c.coerce(n, c.Bool)
	} else if n.Op == ast.Borrow {
		c.toAddress(n)
	} else if !n.Type.IsInteger() && n.Type != c.Invalid {
		c.fail(n, source.WrongType, "a condition must be a bool or an integer, not %s", n.Type)
	}
}

func boolBit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func (c *Checker) unary(n *ast.Node) {
	x := n.X
	if n.Tok == scan.Not {
		c.condition(x)
	} else {
		c.operand(x)
	}
	isFloat := x.Type.Kind == types.Float
	switch {
	case c.failed(n, x):
		return
	case !x.Type.IsNumber() || isFloat && n.Tok == scan.Tilde:
		c.fail(n, source.WrongType, "%s does not apply to %s%s", n.Tok, x.Type, operandHint(x))
		return
	case n.Tok == scan.Plus:
		replace(n, x)
		return
	case n.Tok == scan.Not:
		n.Type = c.Bool
	case x.Is(ast.Untyped) && !isFloat:
		n.Type = c.I64
	default:
		n.Type = c.arithmeticType(x)
	}
	switch {
	case x.Op != ast.Const:
	case n.Tok == scan.Not:
		setConst(n, c.Bool, boolBit(x.Value == 0), 0)
	case isFloat:
		setConst(n, n.Type, x.Value^1<<63, x.Flags)
	case n.Tok == scan.Minus:
		setConst(n, n.Type, -x.Value, x.Flags)
	default:
		setConst(n, n.Type, ^x.Value, x.Flags)
	}
	c.keepPointerWide(n)
}

func operandHint(x *ast.Node) string {
	if x.Type.Kind == types.Ref {
		return "; read through the reference with '*'"
	}
	return ""
}

func (c *Checker) binary(n *ast.Node) {
	if n.Tok != scan.AndAnd && n.Tok != scan.OrOr {
		c.operand(n.X)
		c.operand(n.Y)
		c.operation(n)
		return
	}
	c.condition(n.X)
	c.condition(n.Y)
	n.Type = c.Bool
	if !c.failed(n, n.X, n.Y) && n.X.Op == ast.Const && n.Y.Op == ast.Const {
		x, y := n.X.Value != 0, n.Y.Value != 0
		setConst(n, c.Bool, boolBit(x && y || n.Tok == scan.OrOr && (x || y)), 0)
	}
}

// operation gives a type to a binary operator whose operands are checked, and folds it if it can.
func (c *Checker) operation(n *ast.Node) {
	x, y := n.X.Type, n.Y.Type
	switch {
	case c.failed(n, n.X, n.Y):
	case x.IsInteger() && y.IsInteger():
		c.integerOperation(n)
	case x.IsNumber() && y.IsNumber() && (n.Tok <= scan.Slash || n.Tok.IsComparison()):
		c.floatOperation(n)
	case x == y && x.Kind == types.Enum && !x.IsAggregate() && (n.Tok == scan.Eq || n.Tok == scan.Ne):
		c.integerOperation(n)
	default:
		c.fail(n, source.WrongType, "%s does not apply to %s and %s%s", n.Tok, x, y, cmp.Or(operandHint(n.X), operandHint(n.Y)))
	}
	measure(n)
}

// arithmeticType returns the type that an operand has in arithmetic.
func (c *Checker) arithmeticType(n *ast.Node) *types.Type {
	switch {
	case n.Type == c.Bool:
		return c.I32
	case n.Type == c.Char && n.Is(ast.Untyped):
		return c.I64
	}
	return n.Type
}

// commonType returns the type of arithmetic on two numbers: the wider one's, or else the left one's.
// A literal takes the other's type if it fits, but does not make an operation on its right unsigned.
func (c *Checker) commonType(x, y *ast.Node) *types.Type {
	a, b := c.arithmeticType(x), c.arithmeticType(y)
	switch {
	case (a.Kind == types.Float) != (b.Kind == types.Float):
		if a.Kind == types.Float {
			return a
		}
		return b
	case a == c.Uptr || b == c.Uptr:
		return c.Uptr
	case y.Is(ast.Untyped) && literalFits(y, a):
		return a
	case x.Is(ast.Untyped) && literalFits(x, b) && (b.Signed || b.Size == 8) && a != c.U64, b.Size > a.Size:
		return b
	}
	return a
}

// literalFits reports whether a literal has no more bits than t, read as either signed or unsigned.
func literalFits(n *ast.Node, t *types.Type) bool {
	if t.Kind == types.Float || t.Size == 8 {
		return true
	}
	bits := 8 * t.Size
	return n.Op == ast.Const && (n.Value>>bits == 0 || int64(n.Value)>>(bits-1) == -1)
}

func (c *Checker) floatOperation(n *ast.Node) {
	t, untyped := c.commonType(n.X, n.Y), n.X.Flags&n.Y.Flags
	c.convertNumber(n.X, t)
	c.convertNumber(n.Y, t)
	n.Type = t
	if n.Tok.IsComparison() {
		n.Type = c.Bool
	}
	if n.X.Op != ast.Const || n.Y.Op != ast.Const {
		return
	}
	x, y := math.Float64frombits(n.X.Value), math.Float64frombits(n.Y.Value)
	if n.Tok.IsComparison() {
		holds := n.Tok.Holds(cmp.Compare(x, y))
		if math.IsNaN(x) || math.IsNaN(y) {
			holds = n.Tok == scan.Ne
		}
		setConst(n, c.Bool, boolBit(holds), 0)
		return
	}
	result := [...]float64{x + y, x - y, x * y, x / y}[n.Tok-scan.Plus]
	if math.IsNaN(result) {
		result = math.NaN() // the same bits on every host
	}
	setConst(n, t, floatBits(result, t), untyped)
}

func (c *Checker) integerOperation(n *ast.Node) {
	x, y := n.X, n.Y
	if c.offsetAddress(n) {
		return
	}
	unsigned, isShift := !c.arithmeticType(x).Signed, n.Tok == scan.Shl || n.Tok == scan.Shr
	n.Type = c.commonType(x, y)
	switch {
	case n.Tok.IsComparison():
		unsigned = n.Type == c.Uptr || isUnsigned64(x.Type) || isUnsigned64(y.Type)
	case isShift:
		n.Type = c.arithmeticType(x)
	case x.Type == c.Bool && y.Type == c.Bool && n.Tok >= scan.Amp:
		n.Type = c.Bool
	}
	if n.Type == c.Uptr && c.Uptr.Size == 4 && !isShift {
		word := c.I32
		if unsigned {
			word = c.Uptr
		}
		c.convertNumber(x, word)
		c.convertNumber(y, word)
	}
	if unsigned {
		n.Flags |= ast.Unsigned
	}
	if n.Tok.IsComparison() {
		n.Type = c.Bool
	}
	if x.Op == ast.Const && y.Op == ast.Const {
		untyped := x.Flags & y.Flags
		if n.Type == c.Bool {
			untyped = 0
		}
		if value, ok := fold(n.Tok, x.Value, y.Value, unsigned); ok {
			setConst(n, n.Type, value, untyped)
		}
	}
	c.keepPointerWide(n)
}

// keepPointerWide wraps the result of arithmetic on a 32-bit uptr at once.
func (c *Checker) keepPointerWide(n *ast.Node) {
	if n.Type == c.Uptr && c.Uptr.Size == 4 {
		n.Type = c.U32
		measure(n)
		c.convertNumber(n, c.Uptr)
	}
}

// offsetAddress folds the sum of a constant and an address that the linker knows.
func (c *Checker) offsetAddress(n *ast.Node) bool {
	base, offset := n.X, n.Y
	if n.Tok == scan.Plus && base.Op == ast.Const {
		base, offset = offset, base
	}
	if base.Op != ast.Address && base.Op != ast.String || offset.Op != ast.Const || n.Tok > scan.Minus {
		return false
	}
	sum, _ := fold(n.Tok, base.Value, offset.Value, false)
	if sum != uint64(int32(sum)) {
		return false
	}
	replace(n, base)
	n.Value = sum
	return true
}

// fold works out an operation on two 64-bit values. It reports false for one that must trap.
func fold(op scan.Kind, x, y uint64, unsigned bool) (value uint64, ok bool) {
	switch op {
	case scan.Plus:
		return x + y, true
	case scan.Minus:
		return x - y, true
	case scan.Star:
		return x * y, true
	case scan.Amp:
		return x & y, true
	case scan.Pipe:
		return x | y, true
	case scan.Caret:
		return x ^ y, true
	case scan.Shl:
		return x << y, y < 64
	case scan.Shr:
		if unsigned {
			return x >> y, y < 64
		}
		return uint64(int64(x) >> y), y < 64
	case scan.Slash, scan.Percent:
		if y == 0 {
			return 0, false
		}
		quotient := uint64(int64(x) / int64(y))
		if unsigned {
			quotient = x / y
		}
		if op == scan.Percent {
			return x - quotient*y, true
		}
		return quotient, true
	}
	if unsigned {
		return boolBit(op.Holds(cmp.Compare(x, y))), true
	}
	return boolBit(op.Holds(cmp.Compare(int64(x), int64(y)))), true
}

// measure notes whether an integer's 64-bit value surely fits in 32 bits. The language's arithmetic is 64 bits wide,
// and this lets most of it be done in 32.
func measure(n *ast.Node) {
	const fits = ast.FitsI32 | ast.FitsU32
	n.Flags &^= fits
	switch t := n.Type; {
	case !t.IsInteger() && (t.Kind != types.Enum || t.IsAggregate()):
	case n.Op == ast.Const:
		if n.Value == uint64(int32(n.Value)) {
			n.Flags |= ast.FitsI32
		}
		if n.Value <= math.MaxUint32 {
			n.Flags |= ast.FitsU32
		}
	case t.Kind == types.Bool || t.Kind == types.Enum:
		n.Flags |= fits
	case n.Op == ast.Binary:
		x, y := n.X.Flags&fits, n.Y.Flags&fits
		switch {
		case n.Tok == scan.Amp && (x == fits || y == fits):
			n.Flags |= fits
		case n.Tok == scan.Amp:
			n.Flags |= x&y | (x|y)&ast.FitsU32
		case n.Tok == scan.Pipe || n.Tok == scan.Caret:
			n.Flags |= x & y
		case n.Is(ast.Unsigned) && x&ast.FitsU32 == 0:
		case n.Tok == scan.Shr, n.Tok == scan.Percent, n.Tok == scan.Slash && (n.Is(ast.Unsigned) || y&ast.FitsU32 != 0):
			n.Flags |= x
		}
	case n.Op == ast.Unary:
	case t.Size == 8 && n.Op == ast.Convert:
		n.Flags |= n.X.Flags & fits
	case t.Size == 8:
	case t.Signed:
		n.Flags |= ast.FitsI32
	case t.Size == 4:
		n.Flags |= ast.FitsU32
	default:
		n.Flags |= fits
	}
}
