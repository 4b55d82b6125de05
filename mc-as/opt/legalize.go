package opt

import (
	"math"
	"slices"

	"mc/mc-as/ssa"
)

// Machine says which operations a target has instructions for. The rest are built from those.
// No 32-bit target divides or converts an L.
type Machine struct {
	Divide              bool // integers
	Remainder           bool
	UnsignedConversions bool
	OrdersLongs         bool // a 32-bit target needs only one branch to tell which of two Ls is less
	// DivideLongs emits a call that divides two unsigned Ls. Only 32-bit targets need it.
	DivideLongs func(b *ssa.Builder, x, y ssa.Value) ssa.Value
}

type legalizer struct {
	*ssa.Builder
	*Machine
}

func legalize(f *ssa.Func, machine *Machine) {
	defer f.Arena.Reset()
	concerned := func(v ssa.Value) bool {
		in := f.At(v)
		return in.Op == ssa.ToInt || in.Op == ssa.ToFloat || in.Op >= ssa.Div && in.Op <= ssa.URem && !in.Class.IsFloat()
	}
	if !slices.ContainsFunc(f.Graph().Order, func(id ssa.BlockID) bool { return slices.ContainsFunc(f.Blocks[id].Insts, concerned) }) {
		return
	}
	f.Rewrite(func(b *ssa.Builder, in ssa.Inst) ssa.Value {
		l := legalizer{b, machine}
		switch {
		case in.Op == ssa.ToInt:
			return l.toInt(in.Class, in.IsSigned(), in.A)
		case in.Op == ssa.ToFloat:
			return l.toFloat(in.Class, in.IsSigned(), in.A)
		case (in.Op == ssa.Div || in.Op == ssa.UDiv) && !in.Class.IsFloat():
			return l.quotient(in.Op == ssa.Div, in.A, in.B)
		case in.Op == ssa.Rem || in.Op == ssa.URem:
			return l.remainder(in.Op, in.A, in.B)
		}
		return 0
	})
	simplify(f)
}

// isWide reports whether a class takes two registers.
func (l legalizer) isWide(class ssa.Class) bool { return class.Size() > l.Pointer.Size() }

// sign returns -1 if x is negative, and 0 if not.
func (l legalizer) sign(x ssa.Value) ssa.Value { return l.OpImm(ssa.Sar, x, l.At(x).Class.Width()-1) }

// negateIf returns -x if sign is -1, and x if it is 0.
func (l legalizer) negateIf(sign, x ssa.Value) ssa.Value {
	return l.Op(ssa.Sub, l.Op(ssa.Xor, x, sign), sign)
}

func (l legalizer) toDouble(x ssa.Value) ssa.Value { return l.toClass(ssa.D, x) }

func (l legalizer) toClass(class ssa.Class, x ssa.Value) ssa.Value {
	if l.At(x).Class == class {
		return x
	}
	return l.Unary(ssa.Convert, class, 0, x)
}

func (l legalizer) toInt(class ssa.Class, signed bool, x ssa.Value) ssa.Value {
	from := l.At(x).Class
	switch {
	case l.isWide(class) && signed:
		bits := l.As(l.toDouble(x), ssa.L)
		return l.negateIf(l.sign(bits), l.toInt(class, false, l.As(l.OpImm(ssa.And, bits, math.MaxInt64), ssa.D)))
	case l.isWide(class):
		// Scaling by a power of two and taking away the upper half are both exact.
		x = l.toDouble(x)
		high := l.toInt(ssa.W, false, l.Op(ssa.Mul, x, l.Float(ssa.D, 0x1p-32)))
		rest := l.Op(ssa.Sub, x, l.Op(ssa.Mul, l.toFloat(ssa.D, false, high), l.Float(ssa.D, 0x1p32)))
		return l.Pair(l.toInt(ssa.W, false, rest), high)
	case signed:
		return l.Unary(ssa.ToInt, class, ssa.Signed, x)
	case l.UnsignedConversions:
		return l.Unary(ssa.ToInt, class, 0, x)
	case class != l.Pointer:
		return l.As(l.toInt(ssa.L, true, x), ssa.W)
	}
	top := class.Width() - 1
	half := l.Float(from, math.Ldexp(1, int(top)))
	large := l.OpImm(ssa.Xor, l.toInt(class, true, l.Op(ssa.Sub, x, half)), 1<<top)
	return l.Choose(l.Compare(ssa.FLt, x, half), l.toInt(class, true, x), large)
}

func (l legalizer) toFloat(class ssa.Class, signed bool, x ssa.Value) ssa.Value {
	from := l.At(x).Class
	switch {
	case l.isWide(from):
		if class == ssa.S {
			x = l.roundOnce(signed, x)
		}
		// Both halves convert exactly, so only their sum is rounded.
		high := l.Op(ssa.Mul, l.toFloat(ssa.D, signed, l.High(x)), l.Float(ssa.D, 0x1p32))
		return l.toClass(class, l.Op(ssa.Add, high, l.toFloat(ssa.D, false, l.As(x, ssa.W))))
	case signed:
		return l.Unary(ssa.ToFloat, class, ssa.Signed, x)
	case l.UnsignedConversions:
		return l.Unary(ssa.ToFloat, class, 0, x)
	case from != l.Pointer:
		return l.toFloat(class, true, l.As(x, ssa.L))
	case from == ssa.W:
		shifted := l.toFloat(ssa.D, true, l.OpImm(ssa.Xor, x, math.MinInt32))
		return l.toClass(class, l.Op(ssa.Add, shifted, l.Float(ssa.D, 0x1p31)))
	}
	// A number with its top bit set is halved, keeping its lowest bit for the rounding, and then doubled.
	large := l.CompareImm(ssa.Lt, x, 0)
	halved := l.Op(ssa.Or, l.OpImm(ssa.Shr, x, 1), l.OpImm(ssa.And, x, 1))
	return l.Op(ssa.Mul, l.toFloat(class, true, l.Choose(large, halved, x)), l.toFloat(class, true, l.OpImm(ssa.Add, large, 1)))
}

// roundOnce gathers the low bits of an L that a double cannot hold into one that it can. The way to a single
// through a double then rounds only once.
func (l legalizer) roundOnce(signed bool, x ssa.Value) ssa.Value {
	const lost = 1<<11 - 1
	gathered := l.OpImm(ssa.And, l.Op(ssa.Or, x, l.OpImm(ssa.Add, l.OpImm(ssa.And, x, lost), lost)), ^lost)
	fits := l.CompareImm(ssa.Below, l.High(x), 1<<21)
	if signed {
		fits = l.CompareImm(ssa.Below, l.OpImm(ssa.Add, l.High(x), 1<<21), 1<<22)
	}
	return l.Choose(fits, x, gathered)
}
