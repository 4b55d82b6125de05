package opt

// Dividing by a constant d is multiplying by 2^k/d, rounded up, and dropping k bits, for a k large enough that the
// rounding never shows. See Granlund and Montgomery, "Division by Invariant Integers using Multiplication", 1994.

import (
	"math/bits"

	"mc/mc-as/ssa"
)

func (l legalizer) remainder(op ssa.Op, x, y ssa.Value) ssa.Value {
	if n, fixed := l.Number(y); l.Remainder && !l.isWide(l.At(x).Class) && (!fixed || n == 0) {
		return l.Op(op, x, y)
	}
	return l.Op(ssa.Sub, x, l.Op(ssa.Mul, l.quotient(op == ssa.Rem, x, y), y))
}

func (l legalizer) quotient(signed bool, x, y ssa.Value) ssa.Value {
	class := l.At(x).Class
	n, fixed := l.Number(y)
	switch {
	case fixed && n != 0 && signed:
		return l.signedByConstant(x, n)
	case fixed && n != 0:
		return l.unsignedByConstant(x, class.Unsigned(n))
	case l.isWide(class) && signed:
		xSign, ySign := l.sign(x), l.sign(y)
		return l.negateIf(l.Op(ssa.Xor, xSign, ySign), l.quotient(false, l.negateIf(xSign, x), l.negateIf(ySign, y)))
	case l.isWide(class):
		return l.DivideLongs(l.Builder, x, y)
	case !l.Divide:
		// A double holds a W exactly, and the quotient of two is never so near an integer as to be rounded onto it.
		return l.toInt(class, signed, l.Op(ssa.Div, l.toFloat(ssa.D, signed, x), l.toFloat(ssa.D, signed, y)))
	case signed:
		return l.Op(ssa.Div, x, y)
	}
	return l.Op(ssa.UDiv, x, y)
}

// reciprocal returns 2^k/d rounded up, modulo 2^64, and by how much d times that exceeds 2^k.
func reciprocal(k int, d uint64) (m, excess uint64) {
	high, low := uint64(0), uint64(1)<<k
	if k >= 64 {
		high = uint64(1) << (k - 64) % d
	}
	m, rest := bits.Div64(high, low, d)
	return m + 1, d - rest
}

func (l legalizer) unsignedByConstant(x ssa.Value, d uint64) ssa.Value {
	class := l.At(x).Class
	width, log := int(class.Width()), bits.Len64(d)-1
	switch {
	case d&(d-1) == 0:
		return l.OpImm(ssa.Shr, x, int64(log))
	case log == width-1:
		return l.As(l.CompareImm(ssa.AboveEq, x, int64(d)), class)
	}
	if m, excess := reciprocal(width+log, d); bits.Len64(excess)+int(l.At(x).Bits) <= width+log {
		return l.productHigh(false, x, int64(m), log)
	}
	// The multiplier needs one bit more than a register has. Adding x stands for that bit, halved so as not to overflow.
	m, _ := reciprocal(width+log+1, d)
	high := l.productHigh(false, x, int64(m), 0)
	return l.OpImm(ssa.Shr, l.Op(ssa.Add, l.OpImm(ssa.Shr, l.Op(ssa.Sub, x, high), 1), high), int64(log))
}

func (l legalizer) signedByConstant(x ssa.Value, n int64) ssa.Value {
	class, d := l.At(x).Class, uint64(max(n, -n))
	width, log := int(class.Width()), bits.Len64(d)-1
	var q ssa.Value
	if m, excess := reciprocal(max(width+log-1, 0), d); d == 1 {
		q = x
	} else if d&(d-1) == 0 {
		q = l.OpImm(ssa.Sar, l.Op(ssa.Add, x, l.OpImm(ssa.Shr, l.sign(x), int64(width-log))), int64(log))
	} else if excess < 1<<log {
		q = l.Op(ssa.Sub, l.productHigh(true, x, int64(m), log-1), l.sign(x))
	} else {
		// This multiplier has its top bit set, so it counts as 2^width too little.
		m, _ = reciprocal(width+log, d)
		q = l.Op(ssa.Sub, l.OpImm(ssa.Sar, l.Op(ssa.Add, l.productHigh(true, x, int64(m), 0), x), int64(log)), l.sign(x))
	}
	if n < 0 {
		return l.Unary(ssa.Neg, class, 0, q)
	}
	return q
}

// productHigh returns the upper half of x times m, shifted right.
func (l legalizer) productHigh(signed bool, x ssa.Value, m int64, shift int) ssa.Value {
	class := l.At(x).Class
	multiply, right, y := ssa.UMulHigh, ssa.Shr, l.Const(class, m)
	if signed {
		multiply, right = ssa.MulHigh, ssa.Sar
	}
	switch class {
	case l.Pointer:
		return l.OpImm(right, l.Op(multiply, x, y), int64(shift))
	case ssa.W:
		return l.As(l.OpImm(right, l.Op(ssa.Mul, l.Resize(x, ssa.L, signed), l.Resize(y, ssa.L, signed)), int64(32+shift)), ssa.W)
	}
	low := func(v ssa.Value) ssa.Value { return l.As(l.As(v, ssa.W), ssa.L) }
	high := func(v ssa.Value) ssa.Value { return l.OpImm(ssa.Shr, v, 32) }
	first := l.Op(ssa.Add, l.Op(ssa.Mul, high(x), low(y)), high(l.Op(ssa.Mul, low(x), low(y))))
	second := l.Op(ssa.Add, l.Op(ssa.Mul, low(x), high(y)), low(first))
	product := l.Op(ssa.Add, l.Op(ssa.Add, l.Op(ssa.Mul, high(x), high(y)), high(first)), high(second))
	if signed {
		product = l.Op(ssa.Sub, l.Op(ssa.Sub, product, l.Op(ssa.And, l.sign(x), y)), l.Op(ssa.And, l.sign(y), x))
	}
	return l.OpImm(right, product, int64(shift))
}
