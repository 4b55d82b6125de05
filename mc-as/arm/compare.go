package arm

// An instruction that compares has the comparison's word in Code, and its operands in A and B. One of 64 bits has
// a Size of 8, and the upper halves in Index and Extra.

import (
	"encoding/binary"

	"mc/mc-as/armfamily"
	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

// compare returns an instruction that sets the flags for its Cond.
func (s selector) compare(op mach.Op, test *ssa.Inst) mach.Inst {
	out, class := mach.Inst{Op: op, Cond: test.Cond()}, s.At(test.A).Class
	x, y := &out.Ops[mach.A], &out.Ops[mach.B]
	inner, withZero := *s.At(test.A), s.IsNumber(test.B, 0)
	asksZero := withZero && out.Cond <= ssa.Ne && s.IsOwn(test.A)
	switch {
	case class.IsFloat() && withZero:
		out.Code, *x = vcmpZero|sized(class), s.Use(test.A)
	case class.IsFloat():
		out.Code, *x, *y = vcmp|sized(class), s.Use(test.A), s.Use(test.B)
	case asksZero && inner.Op == ssa.And:
		out.Code, *x, *y = s.binary(tst, tst, inner.A, inner.B)
	case asksZero && inner.Op == ssa.Xor:
		out.Code, *x, *y = s.binary(teq, teq, inner.A, inner.B)
	case asksZero && inner.Op == ssa.Or:
		out.Code, *x, *y = s.binary(orr, orr, inner.A, inner.B)
		out.Code |= setsFlags | rd(scratch)
	default:
		out.Code, *y = s.second(cmp, test.B)
		*x = s.Use(test.A)
	}
	return out
}

// compareLongs recognises how package opt orders two Ls: by their low halves if the high ones are equal, and else by
// those. A subtraction with borrow does that, for "less" and its opposite.
func (s selector) compareLongs(op mach.Op, choice *ssa.Inst) (mach.Inst, bool) {
	same, low, high := *s.At(choice.A), *s.At(choice.B), *s.At(choice.C)
	if low.Op != ssa.Cmp || high.Op != ssa.Cmp || same.Cond() != ssa.Eq || same.A != high.A || same.B != high.B ||
		high.Cond() <= ssa.Ne || low.Cond() != high.Cond().Unsigned() {
		return mach.Inst{}, false
	}
	cond := high.Cond()
	if low.Cond() == ssa.BelowEq || low.Cond() == ssa.Above {
		cond, low.A, low.B, high.A, high.B = cond.Swapped(), low.B, low.A, high.B, high.A
	}
	return mach.Inst{
		Op: op, Size: 8, Cond: cond, Code: cmp,
		Ops: [5]mach.Operand{none, s.Use(low.A), s.Use(low.B), s.Use(high.A), s.Use(high.B)},
	}, true
}

func (e encoder) compare(in *mach.Inst) {
	x, y := in.Ops[mach.A].Reg, in.Ops[mach.B].Reg
	if in.Cond >= ssa.FEq {
		e.Word(in.Code | rd(x) | rm(y))
		e.Word(vmrs)
		return
	}
	e.Word(in.Code | rn(x) | rm(y))
	if in.Size == 8 {
		e.Word(sbc | setsFlags | rd(scratch) | rn(in.Ops[mach.Index].Reg) | rm(in.Ops[mach.Extra].Reg))
	}
}

// choices packs the two moves of an opChoose.
func choices(yes, no uint32) int64 { return int64(yes)<<32 | int64(no) }

func (s selector) flag(dst mach.Reg, comparison mach.Inst) {
	comparison.Ops[mach.Dst], comparison.Imm = mach.Out(dst), choices(mov|immediate|1, mov|immediate)
	s.Emit(comparison)
}

func (s selector) choose(dst mach.Reg, in *ssa.Inst) {
	if out, ok := s.compareLongs(opChoose, in); ok {
		s.flag(dst, out)
		return
	}
	out := s.compare(opChoose, s.Test(in.A))
	yes, first := s.second(mov, in.B)
	no, second := s.second(mov, in.C)
	out.Imm, out.Ops[mach.Dst], out.Ops[mach.Index], out.Ops[mach.Extra] = choices(yes, no), mach.Out(dst), first, second
	s.Emit(out)
}

func (e encoder) choose(in *mach.Inst) {
	e.compare(in)
	dst, condition := in.Ops[mach.Dst].Reg, armfamily.Condition(in.Cond)
	for i, word := range [...]uint32{uint32(in.Imm >> 32), uint32(in.Imm)} {
		if in.Size != 8 {
			word |= rm(in.Ops[mach.Index+i].Reg)
		}
		if word != mov|rm(dst) {
			e.Word(when(condition^uint32(i), word|rd(dst)))
		}
	}
}

// withCarry selects x plus a carry or minus a borrow, in the form that package opt gives to the upper half of an L.
// The carry of p + q is that the sum is below q; the borrow of p - q, that p is below q.
func (s selector) withCarry(dst mach.Reg, op ssa.Op, x, bit ssa.Value) bool {
	test := *s.At(bit)
	if test.Op != ssa.Cmp || test.Cond() != ssa.Below {
		return false
	}
	out, word, flags, p := mach.Inst{Op: opCarry}, sbc, cmp, test.A
	if sum := s.At(test.A); op == ssa.Add {
		word, flags, p = adc, cmn, sum.A
		if sum.A == test.B {
			p = sum.B
		}
		if sum.Op != ssa.Add || sum.A != test.B && sum.B != test.B {
			return false
		}
	}
	out.Code, out.Ops[mach.B] = s.second(flags, test.B)
	if inner := s.Own(x, op); inner != nil {
		x = inner.A
		word, out.Ops[mach.Extra] = s.second(word, inner.B)
	} else {
		word |= immediate
	}
	out.Imm, out.Ops[mach.Dst], out.Ops[mach.A], out.Ops[mach.Index] = int64(word), mach.Out(dst), s.Use(p), s.Use(x)
	s.Emit(out)
	return true
}

func (target) SelectBranch(from *mach.Selector, test *ssa.Inst) {
	s := selector{from}
	if choice := s.Own(test.A, ssa.Select); choice != nil && test.Cond() <= ssa.Ne && s.IsNumber(test.B, 0) {
		if out, ok := s.compareLongs(opBranch, choice); ok {
			if test.Cond() == ssa.Eq {
				out.Cond = out.Cond.Not()
			}
			s.Emit(out)
			return
		}
	}
	s.Emit(s.compare(opBranch, test))
}

// EncodeBranch gives each jump its condition as its code.
func (target) EncodeBranch(e *mach.Emitter, in *mach.Inst, cond ssa.Cond, to mach.Label) {
	encoder{e}.compare(in)
	e.JumpIf(armfamily.Condition(cond), to)
}

func (target) PutJump(text []byte, code uint32, size int, distance int64) []byte {
	condition := min(code, armfamily.AL)
	if size <= 4 && armfamily.Fits(distance-ahead, 26) {
		return binary.LittleEndian.AppendUint32(text, when(condition, b|uint32(distance-ahead)>>2&(1<<24-1)))
	}
	rest := uint32(distance - 8 - ahead)
	text = binary.LittleEndian.AppendUint32(text, movw|rd(scratch)|half(rest))
	text = binary.LittleEndian.AppendUint32(text, movt|rd(scratch)|half(rest>>16))
	return binary.LittleEndian.AppendUint32(text, when(condition, add|rd(pc)|rn(pc)|rm(scratch)))
}

func (target) PadLoop(text []byte, _ int) []byte { return text }
