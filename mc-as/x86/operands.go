package x86

import (
	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

// selector chooses instructions for one of the two targets.
type selector struct {
	*mach.Selector
	*machine
}

// immediate returns v if it is a number that fits in an instruction.
func (s selector) immediate(v ssa.Value) (int64, bool) {
	n, fixed := s.Number(v)
	return n, fixed && n == int64(int32(n))
}

// got returns the operand that holds the address of the global offset table on i386, and none on x86-64.
func (s selector) got() mach.Operand {
	if s.is64() {
		return mach.Operand{}
	}
	return mach.In(s.Shared(s.Address(ssa.Symbol, mach.GOTSymbol, ssa.Direct)))
}

func (s selector) setPlace(out *mach.Inst, place mach.Place) {
	out.Place = place
	if place.Kind == mach.AtSymbol {
		out.Ops[mach.B] = s.got()
	}
}

// addOffset adds to an address's displacement, if that stays small.
func addOffset(offset *int64, n int64) bool {
	fits := n > -ssa.MaxOffset && n < ssa.MaxOffset && max(*offset+n, -*offset-n) < 2*ssa.MaxOffset
	if fits {
		*offset += n
	}
	return fits
}

// scaled returns what v shifts, and by how much, if an address can do that.
func (s selector) scaled(v ssa.Value) (ssa.Value, uint8) {
	if in := s.At(v); in.Op == ssa.Shl && s.IsNear(v) {
		if n, fixed := s.Number(in.B); fixed && n <= 3 {
			return in.A, uint8(n)
		}
	}
	return v, 0
}

// peel moves a constant that v adds, times 1<<scale, into an offset, and returns the rest of v.
func (s selector) peel(v ssa.Value, scale uint8, offset *int64) ssa.Value {
	if sum := s.At(v); sum.Op == ssa.Add && (s.IsOwn(v) || s.At(sum.A).Op.IsUnplaced()) {
		if n, fixed := s.immediate(sum.B); fixed && addOffset(offset, n<<scale) {
			return sum.A
		}
	}
	return v
}

// address makes an instruction's rm the memory at v plus offset.
func (s selector) address(out *mach.Inst, v ssa.Value, offset int64) {
	if sum := s.At(v); sum.Op == ssa.Add && s.IsOnlyAddress(v) {
		s.sum(out, sum.A, sum.B, offset)
	} else {
		s.base(out, v, offset)
	}
}

// base gives an address, which may have an index already, its base.
func (s selector) base(out *mach.Inst, v ssa.Value, offset int64) {
	place, isPlace := s.PlaceOf(s.At(v))
	if isPlace && (place.InFrame() || !s.is64() || out.Ops[mach.Index].Mode == 0) {
		place.Disp += int32(offset)
		s.setPlace(out, place)
		return
	}
	out.Place, out.Ops[mach.B] = mach.Place{Kind: mach.AtRegs, Disp: int32(offset)}, s.Use(v)
}

// sum makes an instruction's rm the memory at x plus y plus offset.
func (s selector) sum(out *mach.Inst, x, y ssa.Value, offset int64) {
	if n, fixed := s.immediate(y); fixed && addOffset(&offset, n) {
		inner := s.Own(x, ssa.Add)
		if inner == nil || s.At(inner.B).Op == ssa.Const {
			s.base(out, x, offset)
			return
		}
		x, y = inner.A, inner.B
	}
	x, y = s.peel(x, 0, &offset), s.peel(y, 0, &offset)
	if _, scale := s.scaled(x); scale > 0 || s.At(y).Op.IsUnplaced() && s.At(y).Op != ssa.Const {
		x, y = y, x
	}
	y, out.Scale = s.scaled(y)
	out.Ops[mach.Index] = s.Use(s.peel(y, out.Scale, &offset))
	s.base(out, x, offset)
}

// ownLoad returns the load that gives v, if the current instruction may read that memory itself.
func (s selector) ownLoad(v ssa.Value) *ssa.Inst { return s.Own(v, ssa.Load) }

// isMemory reports whether all of v can be an operand in memory.
func (s selector) isMemory(v ssa.Value) bool {
	in := s.At(v)
	return in.Op == ssa.Const && in.Class.IsFloat() && in.Imm != 0 || s.ownLoad(v) != nil && in.Size() == in.Class.Size()
}

// source makes v an instruction's rm.
func (s selector) source(out *mach.Inst, v ssa.Value) {
	switch in := *s.At(v); {
	case !s.isMemory(v):
		out.Ops[mach.B] = s.Use(v).OrMemory()
	case in.Op == ssa.Const:
		s.setPlace(out, s.Pooled(in.Imm))
	default:
		s.address(out, in.A, in.Offset())
	}
}

// dies guesses whether the current instruction is the last to need v.
func (s selector) dies(v ssa.Value) bool {
	return !s.At(v).Op.IsUnplaced() && !s.IsLiveLater(v) && s.IsNear(v)
}

// test returns an instruction that makes a comparison, with or without operands in memory.
func (s selector) test(op mach.Op, in *ssa.Inst, inMemory bool) mach.Inst {
	x, y, class := in.A, in.B, s.At(in.A).Class
	out := mach.Inst{Op: op, Cond: in.Cond(), Size: uint8(class.Size())}
	code := cmp
	n, fixed := s.immediate(y)
	switch mask := s.Own(x, ssa.And); {
	case class.IsFloat():
		x, y, code, out.Size = y, x, ucomiss, 4
		if class == ssa.D {
			code |= prefix66
		}
		fixed = false
	case fixed && n == 0 && mask != nil:
		x, y, code = mask.A, mask.B, test
		n, fixed = s.immediate(y)
	case !fixed && s.isMemory(x) && !s.isMemory(y):
		x, y, out.Cond = y, x, out.Cond.Swapped()
	}
	if !fixed {
		out.Ops[mach.Extra], x = s.Use(x), y
	} else if out.Imm = n; code == cmp {
		code = cmp.withImm()
	} else {
		code = testImm
	}
	out.Code = uint32(code)
	switch narrow := s.ownLoad(x); {
	case !inMemory:
		out.Ops[mach.B] = s.Use(x).OrMemory()
	case fixed && narrow != nil && narrow.Aux == 1 && n >= 0 && n <= 0xff && (code != testImm || out.Cond <= ssa.Ne):
		out.Size, out.Cond = 1, out.Cond.Unsigned()
		s.address(&out, narrow.A, narrow.Offset())
	default:
		s.source(&out, x)
	}
	return out
}
