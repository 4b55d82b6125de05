package ssa

import (
	"math"
	"math/bits"
)

// fold applies the algebraic rules. It returns a value that computes the same as in, or else 0, and may have put in
// into its usual form: constants on the right, no subtraction of a constant, offsets inside loads and stores.
func (b *Builder) fold(in *Inst) Value {
	if in.Op == Load || in.Op == Store {
		b.FoldAccess(in)
	}
	if !in.Op.IsPure() || in.Op == ThreadAddr {
		return 0
	}
	if in.Op == Select {
		return b.foldSelect(in)
	}
	m, mFixed := b.Number(in.A)
	n, nFixed := b.Number(in.B)
	if mFixed && (nFixed || in.B == 0) {
		if result, ok := evaluate(in, b.Insts[in.A].Class, m, n); ok {
			return b.Const(in.Class, result)
		}
	}
	if in.Op.IsCommutative() && !nFixed && (mFixed || in.A > in.B) {
		in.A, in.B, n, nFixed = in.B, in.A, m, mFixed
	}
	switch {
	case in.Op == Cmp:
		return b.foldCompare(in)
	case in.B == 0:
		return b.foldUnary(in)
	case in.Class.IsFloat():
		return b.foldFloat(in)
	case nFixed:
		if v := b.foldImmediate(in, n); v != 0 {
			return v
		}
	}
	return b.foldBinary(in)
}

// MaxOffset bounds the offsets that are folded into loads and stores, which leaves room to add a frame's size.
const MaxOffset = 1 << 24

// FoldAccess moves a constant from the address of a Load or Store into its offset.
func (b *Builder) FoldAccess(in *Inst) {
	if sum := &b.Insts[in.A]; sum.Op == Add {
		if n, ok := b.Number(sum.B); ok && n > -MaxOffset && n < MaxOffset && max(n+in.Offset(), -n-in.Offset()) < MaxOffset {
			in.A, in.Imm = sum.A, in.Offset()+n
		}
	}
	if in.Op == Store && in.Aux < 4 {
		mask := int64(1)<<(8*in.Aux) - 1
		if x := &b.Insts[in.B]; x.Op == SignExtend && x.Aux >= in.Aux || x.Op == And && b.IsNumber(x.B, mask) {
			in.B = x.A
		}
	}
}

func (b *Builder) foldSelect(in *Inst) Value {
	switch n, fixed := b.Number(in.A); {
	case fixed && n != 0, in.B == in.C:
		return in.B
	case fixed:
		return in.C
	case b.IsNumber(in.B, 1) && b.IsNumber(in.C, 0):
		return b.As(in.A, in.Class)
	case b.IsNumber(in.B, 0) && b.IsNumber(in.C, 1):
		return b.As(b.CompareImm(Eq, in.A, 0), in.Class)
	}
	return 0
}

// foldFloat turns division by a power of two into multiplication, which gives the same bits.
func (b *Builder) foldFloat(in *Inst) Value {
	if n, fixed := b.Number(in.B); fixed && in.Op == Div {
		divisor := floatOf(in.Class, n)
		if fraction, exponent := math.Frexp(divisor); math.Abs(fraction) == 0.5 && exponent > -100 && exponent < 100 {
			return b.Op(Mul, in.A, b.Float(in.Class, 1/divisor))
		}
	}
	return 0
}

// IsNonNegative reports whether the integer v is known to have a clear sign bit.
func (f *Func) IsNonNegative(v Value) bool { return int64(f.Insts[v].Bits) < f.Insts[v].Class.Width() }

// foldImmediate has the rules for integer operations whose second operand is n.
func (b *Builder) foldImmediate(in *Inst, n int64) Value {
	x, class := b.Insts[in.A], in.Class
	inner, innerFixed := b.Number(x.B)
	unsigned := class.Unsigned(n)
	isPower, power := bits.OnesCount64(unsigned) == 1, int64(bits.TrailingZeros64(unsigned))
	possible := uint64(1)<<x.Bits - 1 // the bits of x that may be set
	switch op := in.Op; {
	case op >= Shl && op <= Rotr:
		return b.foldShift(in, n&(class.Width()-1))
	case op == Sub:
		return b.OpImm(Add, in.A, -n)
	case n == 0 && (op == Add || op == Or || op == Xor), n == 1 && (op == Div || op == UDiv),
		op == And && possible&^unsigned == 0:
		return in.A
	case n == 0 && op <= UMulHigh, op == And && possible&unsigned == 0, op == Rem && (n == 1 || n == -1):
		return b.Const(class, 0)
	case n == -1 && op == Or:
		return in.B
	case n == -1 && (op == Mul || op == Div):
		return b.Unary(Neg, class, 0, in.A)
	case op <= Xor && x.Op == op && innerFixed:
		return b.Op(op, x.A, b.Op(op, x.B, in.B))
	case op == Mul && isPower:
		return b.OpImm(Shl, in.A, power)
	case op == UDiv && isPower:
		return b.OpImm(Shr, in.A, power)
	case op == URem && isPower:
		return b.OpImm(And, in.A, n-1)
	case op == And && class == L && n == math.MaxUint32:
		return b.As(b.As(in.A, W), L)
	case op == And && x.Op == SignExtend && unsigned < 1<<(8*x.Aux):
		return b.As(b.OpImm(And, x.A, n), class)
	case op == And && x.Op == Or && innerFixed && inner&n == 0:
		return b.Op(And, x.A, in.B)
	case op == Xor && n == 1 && x.Op == Cmp:
		return b.Compare(x.Cond().Not(), x.A, x.B)
	case (op == Div || op == Rem) && x.Op == SignExtend && class == L && n == int64(int32(n)) && n != 0:
		return b.Resize(b.OpImm(op, x.A, n), L, true)
	}
	return 0
}

// count returns how far a shift goes, if that is constant. One whose count was a variable a moment ago has not been
// folded since, so the number may still be out of range.
func (b *Builder) count(shift *Inst) (int64, bool) {
	n, fixed := b.Number(shift.B)
	return n & (shift.Class.Width() - 1), fixed
}

func (b *Builder) foldShift(in *Inst, n int64) Value {
	x, width := b.Insts[in.A], in.Class.Width()
	inner, innerFixed := b.count(&x)
	in.B = b.Const(W, n)
	switch op := in.Op; {
	case n == 0:
		return in.A
	case op == Shr && n >= int64(x.Bits):
		return b.Const(in.Class, 0)
	case op == Shr && x.Op == Sar && n == width-1:
		return b.OpImm(Shr, x.A, n)
	case op == x.Op && op != Rotr && innerFixed && inner+n < width:
		return b.OpImm(op, x.A, inner+n)
	case op == Shr && x.Op == Shl && innerFixed && inner == n && (width-n < 32 || int64(b.Insts[x.A].Bits) <= width-n):
		return b.OpImm(And, x.A, 1<<(width-n)-1)
	case op == Shr && x.Op == ZeroExtend, op == Sar && x.Op == SignExtend && in.Class == L:
		return b.Resize(b.OpImm(op, x.A, min(n, 31)), L, op == Sar)
	case op == Shr && x.Op == Or && b.depth < maxRuleDepth:
		// This takes apart what Pair and the promotion of structures put together.
		if int64(b.Insts[x.A].Bits) <= n {
			return b.OpImm(Shr, x.B, n)
		} else if int64(b.Insts[x.B].Bits) <= n {
			return b.OpImm(Shr, x.A, n)
		}
	}
	return 0
}

// maxRuleDepth stops rules that descend into their operands, so that each instruction takes constant time.
const maxRuleDepth = 6

func (b *Builder) foldBinary(in *Inst) Value {
	x, y, class := b.Insts[in.A], b.Insts[in.B], in.Class
	switch op := in.Op; {
	case in.A == in.B && (op == And || op == Or):
		return in.A
	case in.A == in.B && (op == Sub || op == Xor):
		return b.Const(class, 0)
	case op == Sub && b.IsNumber(in.A, 0):
		return b.Unary(Neg, class, 0, in.B)
	case op == Add && y.Op == Neg:
		return b.Op(Sub, in.A, y.A)
	case op == Sub && x.Op == Add && x.A == in.B:
		return x.B
	case op == Sub && x.Op == Add && x.B == in.B:
		return x.A
	case op == Sar && b.IsNonNegative(in.A):
		return b.Op(Shr, in.A, in.B)
	case op >= Shl && op <= Rotr && y.Op == And && b.IsNumber(y.B, class.Width()-1):
		return b.Op(op, in.A, y.A)
	case (op == Div || op == Rem) && b.IsNonNegative(in.A) && b.IsNonNegative(in.B):
		return b.Op(op+1, in.A, in.B)
	case class == L && (op == UDiv || op == URem) && x.Bits <= 32 && y.Bits <= 32,
		op >= And && op <= Xor && x.Op == ZeroExtend && (y.Op == ZeroExtend || y.Op == Const && y.Bits <= 32):
		return b.As(b.Op(op, b.As(in.A, W), b.As(in.B, W)), L)
	case (op == Or || op == Xor) && x.A == y.A && class.Size() <= b.Pointer.Size():
		if x.Op == Shr {
			x, y = y, x
		}
		if left, fixed := b.count(&x); fixed && left > 0 && x.Op == Shl && y.Op == Shr && b.IsNumber(y.B, class.Width()-left) {
			return b.Op(Rotr, y.A, y.B)
		}
	}
	return 0
}

func (b *Builder) foldUnary(in *Inst) Value {
	x := b.Insts[in.A]
	switch op := in.Op; {
	case op == x.Op && (op == Neg || op == Cast):
		return x.A
	case op == Truncate:
		return b.foldTruncate(in.A)
	case op == ZeroExtend && x.Op == Truncate && b.Insts[x.A].Bits <= 32:
		return x.A
	case op == SignExtend && x.Bits < 8*in.Aux:
		return b.As(in.A, in.Class)
	case op == SignExtend && in.Class == W && (x.Op == SignExtend || x.Op == Load && x.IsSigned()) && x.Size() <= in.Size():
		return in.A
	case op == SignExtend && in.Class == W && x.Op == And && b.IsNumber(x.B, 1<<(8*in.Aux)-1):
		return b.Unary(SignExtend, W, in.Aux, x.A)
	case op == Half && x.Op == Join:
		return [...]Value{x.A, x.B}[in.Aux]
	case op == ToFloat && !in.IsSigned() && b.IsNonNegative(in.A):
		return b.Unary(ToFloat, in.Class, Signed, in.A)
	case op == ToFloat && in.IsSigned() && x.Op == SignExtend && x.Class == L:
		return b.Unary(ToFloat, in.Class, Signed, x.A)
	}
	return 0
}

// foldTruncate does 32-bit arithmetic in 32 bits when a front end has widened the operands and cut the result.
func (b *Builder) foldTruncate(v Value) Value {
	x := b.Insts[v]
	switch n, _ := b.count(&x); {
	case x.Op == SignExtend || x.Op == ZeroExtend:
		return x.A
	case !b.isWidened(v, maxRuleDepth-b.depth):
		return 0
	case x.Op == Shl && n >= 32:
		return b.Const(W, 0)
	case x.Op == Shl:
		return b.Op(Shl, b.As(x.A, W), x.B)
	case x.Op == Neg:
		return b.Unary(Neg, W, 0, b.As(x.A, W))
	}
	return b.Op(x.Op, b.As(x.A, W), b.As(x.B, W))
}

// isWidened reports whether the low half of v follows from Ws and constants in at most depth steps.
func (b *Builder) isWidened(v Value, depth int) bool {
	switch x := &b.Insts[v]; x.Op {
	case Const, SignExtend, ZeroExtend:
		return true
	case Add, Sub, Mul, And, Or, Xor:
		return depth > 0 && b.isWidened(x.A, depth-1) && b.isWidened(x.B, depth-1)
	case Shl:
		n, fixed := b.count(x)
		return depth > 0 && fixed && (n >= 32 || b.isWidened(x.A, depth-1))
	case Neg:
		return depth > 0 && b.isWidened(x.A, depth-1)
	}
	return false
}

func (b *Builder) foldCompare(in *Inst) Value {
	if in.Cond() >= FEq {
		return 0
	}
	if b.Insts[in.A].Op == Const {
		in.A, in.B, in.Aux = in.B, in.A, uint8(in.Cond().Swapped())
	}
	x, y, cond := b.Insts[in.A], b.Insts[in.B], in.Cond()
	n, fixed := y.Imm, y.Op == Const
	truth := func(m, n int64) int64 { return flag(cond.Holds(x.Class, m, n)) }
	largest := x.Class.Wrap(1<<x.Bits - 1)
	switch {
	case in.A == in.B:
		return b.Const(W, truth(0, 0))
	case fixed && cond <= Ne && x.Class.Unsigned(n) > x.Class.Unsigned(largest),
		fixed && cond > Ne && (largest >= 0 || !cond.IsSigned()) && truth(0, n) == truth(largest, n):
		return b.Const(W, truth(0, n))
	case fixed && x.Op == Cmp && truth(1, n) == 1:
		return in.A
	case fixed && x.Op == Cmp:
		return b.Compare(x.Cond().Not(), x.A, x.B)
	case x.Op == SignExtend && x.Class == L && (y.Op == SignExtend || y.Bits < 32 || fixed && n == int64(int32(n))):
		return b.Compare(cond, x.A, b.As(in.B, W))
	case y.Op == SignExtend && y.Class == L && x.Bits < 32:
		return b.Compare(cond, b.As(in.A, W), y.A)
	case x.Op == ZeroExtend && y.Bits <= 32:
		return b.Compare(cond.Unsigned(), x.A, b.As(in.B, W))
	case fixed && n == 0 && (cond == Above || cond == BelowEq):
		return b.Compare(Eq+cond-BelowEq, in.A, in.B)
	case fixed && n == 0 && cond <= Ne && x.Op == Rem:
		// Whether a power of two divides a number does not depend on the number's sign.
		if divisor, ok := b.Number(x.B); ok && divisor > 0 && divisor&(divisor-1) == 0 {
			return b.Compare(cond, b.OpImm(And, x.A, divisor-1), in.B)
		}
	}
	return 0
}

// significantBits returns how many low bits of an instruction's value may be set.
func (b *Builder) significantBits(in *Inst) uint8 {
	width := in.Class.Width()
	if in.Class.IsFloat() {
		return uint8(width)
	}
	x, y, most := int64(b.Insts[in.A].Bits), int64(b.Insts[in.B].Bits), width
	n, fixed := b.Number(in.B)
	switch in.Op {
	case And:
		most = min(x, y)
	case URem:
		most = y
	case Or, Xor:
		most = max(x, y)
	case Add:
		most = max(x, y) + 1
	case Mul:
		most = x + y
	case Shl:
		if fixed {
			most = x + n
		}
	case Shr:
		most = x
		if fixed {
			most = x - n
		}
	case UDiv, ZeroExtend, Truncate:
		most = x
	case Cmp:
		most = 1
	case Select:
		most = max(y, int64(b.Insts[in.C].Bits))
	case Load:
		if !in.IsSigned() {
			most = 8 * in.Size()
		}
	}
	return uint8(min(most, width))
}
