package ssa

import (
	"math"
	"math/bits"
)

func flag(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

func floatOf(class Class, n int64) float64 {
	if class == S {
		return float64(math.Float32frombits(uint32(n)))
	}
	return math.Float64frombits(uint64(n))
}

// Holds reports whether the condition is true of two constants of the class.
func (c Cond) Holds(class Class, m, n int64) bool {
	x, y := floatOf(class, m), floatOf(class, n)
	var holds bool
	switch c &^ 1 {
	case Eq:
		holds = m == n
	case Lt:
		holds = m < n
	case Le:
		holds = m <= n
	case Below:
		holds = uint64(m) < uint64(n)
	case BelowEq:
		holds = uint64(m) <= uint64(n)
	case FEq:
		holds = x == y
	case FLt:
		holds = x < y
	case FLe:
		holds = x <= y
	case Ordered:
		holds = !math.IsNaN(x) && !math.IsNaN(y)
	}
	return holds != (c&1 == 1)
}

// evaluate computes a pure operation on the constants m and n, of which m has the class from.
// It declines where the result would be the machine's own affair: a trap, an overflowing conversion, or a NaN.
func evaluate(in *Inst, from Class, m, n int64) (int64, bool) {
	switch in.Op {
	case Cmp:
		return flag(in.Cond().Holds(from, m, n)), true
	case Cast, Truncate:
		return m, true
	case ZeroExtend:
		return int64(uint32(m)), true
	case SignExtend:
		return m << (64 - 8*in.Aux) >> (64 - 8*in.Aux), true
	case Join:
		return n<<32 | int64(uint32(m)), true
	case Half:
		return m >> (32 * in.Aux), true
	case ToInt:
		x, limit := math.Trunc(floatOf(from, m)), math.Ldexp(1, int(in.Class.Width()))
		if in.IsSigned() {
			return int64(x), x >= -limit/2 && x < limit/2
		}
		return int64(uint64(x)), x >= 0 && x < limit
	}
	if in.Class.IsFloat() {
		return evaluateFloat(in, from, m, n)
	}
	return evaluateInt(in.Op, in.Class, m, n)
}

func evaluateFloat(in *Inst, from Class, m, n int64) (int64, bool) {
	// A double has more than twice the bits of a single, so rounding through one does no harm, except from an integer.
	x, y := floatOf(from, m), floatOf(from, n)
	switch in.Op {
	case Neg:
		return m ^ 1<<(from.Width()-1), true
	case Add:
		x += y
	case Sub:
		x -= y
	case Mul:
		x *= y
	case Div:
		x /= y
	case ToFloat:
		switch {
		case in.IsSigned() && in.Class == S:
			x = float64(float32(m))
		case in.IsSigned():
			x = float64(m)
		case in.Class == S:
			x = float64(float32(from.Unsigned(m)))
		default:
			x = float64(from.Unsigned(m))
		}
	}
	if in.Class == S {
		return int64(math.Float32bits(float32(x))), !math.IsNaN(x)
	}
	return int64(math.Float64bits(x)), !math.IsNaN(x)
}

func evaluateInt(op Op, class Class, m, n int64) (int64, bool) {
	x, y, width := class.Unsigned(m), class.Unsigned(n), class.Width()
	count := n & (width - 1)
	if op >= Div && n == 0 {
		return 0, false
	}
	switch op {
	case Add:
		return m + n, true
	case Sub:
		return m - n, true
	case Mul:
		return m * n, true
	case Neg:
		return -m, true
	case And:
		return m & n, true
	case Or:
		return m | n, true
	case Xor:
		return m ^ n, true
	case Shl:
		return m << count, true
	case Shr:
		return int64(x >> count), true
	case Sar:
		return m >> count, true
	case Rotr:
		return int64(x>>count | x<<(width-count)), true
	case Div:
		return m / n, true
	case Rem:
		return m % n, true
	case UDiv:
		return int64(x / y), true
	case URem:
		return int64(x % y), true
	case UMulHigh:
		high, _ := bits.Mul64(x<<(64-width), y)
		return int64(high), true
	}
	return 0, false
}
