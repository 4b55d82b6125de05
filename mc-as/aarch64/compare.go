package aarch64

import (
	"encoding/binary"
	"math/bits"

	"mc/mc-as/armfamily"
	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

// compare returns an instruction whose Code, A and B set the flags for its Cond.
func (s selector) compare(op mach.Op, test *ssa.Inst) mach.Inst {
	out, class := mach.Inst{Op: op, Cond: test.Cond()}, s.At(test.A).Class
	x, y := &out.Ops[mach.A], &out.Ops[mach.B]
	switch masked := s.Own(test.A, ssa.And); {
	case class.IsFloat() && s.IsNumber(test.B, 0):
		out.Code, *x = fcmpZero|sized(class), s.Use(test.A)
		return out
	case class.IsFloat():
		out.Code, *x, *y = fcmp|sized(class), s.Use(test.A), s.Use(test.B)
		return out
	case masked != nil && out.Cond <= ssa.Ne && s.IsNumber(test.B, 0):
		out.Code, *x, *y = s.bitwise(ands, masked.A, masked.B)
	default:
		out.Code, *x, *y = s.addition(sub|setsFlags, test.A, test.B)
	}
	out.Code |= rd(zr)
	return out
}

// flag is 0 if the test fails, and else zero plus one.
func (s selector) flag(dst mach.Reg, test *ssa.Inst) {
	out := s.compare(opChoose, test)
	out.Cond, out.Imm = out.Cond.Not(), int64(csinc)
	out.Ops[mach.Dst], out.Ops[mach.Index], out.Ops[mach.Extra] = mach.Out(dst), zero, zero
	s.Emit(out)
}

// alternative returns the kind of selection that can compute v as its second choice, and from what. That is 0 for zero.
func (s selector) alternative(v ssa.Value) (uint32, ssa.Value) {
	if x, not := armfamily.Complemented(s.Selector, v); not {
		return csinv, x
	}
	switch in := s.At(v); {
	case s.IsNumber(v, 1):
		return csinc, 0
	case s.IsNumber(v, -1):
		return csinv, 0
	case in.Op == ssa.Add && s.IsNumber(in.B, 1) && s.IsOwn(v):
		return csinc, in.A
	case in.Op == ssa.Neg && s.IsOwn(v):
		return csneg, in.A
	}
	return csel, v
}

func (s selector) choose(dst mach.Reg, in *ssa.Inst) {
	out, first := s.compare(opChoose, s.Test(in.A)), in.B
	op, second := s.alternative(in.C)
	if otherOp, other := s.alternative(in.B); op == csel && otherOp != csel {
		op, first, second, out.Cond = otherOp, in.C, other, out.Cond.Not()
	}
	out.Imm, out.Ops[mach.Dst] = int64(op|sized(in.Class)), mach.Out(dst)
	out.Ops[mach.Index], out.Ops[mach.Extra] = s.orZero(first), zero
	if second != 0 {
		out.Ops[mach.Extra] = s.orZero(second)
	}
	s.Emit(out)
}

func (target) SelectBranch(from *mach.Selector, test *ssa.Inst) {
	s, cond, class := selector{from}, test.Cond(), from.At(test.A).Class
	on := func(word uint32, cond ssa.Cond, v ssa.Value) {
		s.Emit(mach.Inst{Op: opBranchOn, Code: word, Cond: cond, Ops: [5]mach.Operand{mach.A: s.Use(v)}})
	}
	onBit := func(bit int, cond ssa.Cond, v ssa.Value) { on(tbz|uint32(bit>>5<<31|bit&31<<19), cond, v) }
	masked, withZero := s.Own(test.A, ssa.And), s.IsNumber(test.B, 0)
	var mask uint64
	if masked != nil && s.At(masked.B).Op == ssa.Const {
		mask = class.Unsigned(s.At(masked.B).Imm)
	}
	switch {
	case withZero && cond <= ssa.Ne && bits.OnesCount64(mask) == 1:
		onBit(bits.TrailingZeros64(mask), cond, masked.A)
	case withZero && cond <= ssa.Ne && masked == nil:
		on(cbz|sized(class), cond, test.A)
	case withZero && cond == ssa.Lt:
		onBit(int(class.Width()-1), ssa.Ne, test.A)
	case withZero && cond == ssa.Ge:
		onBit(int(class.Width()-1), ssa.Eq, test.A)
	default:
		s.Emit(s.compare(opBranch, test))
	}
}

// EncodeBranch gives each jump its whole instruction as its code, with no distance yet.
func (target) EncodeBranch(e *mach.Emitter, in *mach.Inst, cond ssa.Cond, to mach.Label) {
	switch x := in.Ops[mach.A].Reg; {
	case in.Op == opBranch:
		e.Word(in.Code | rn(x) | rm(in.Ops[mach.B].Reg))
		e.JumpIf(bCond|armfamily.Condition(cond), to)
	case cond == ssa.Eq:
		e.JumpIf(in.Code|rd(x), to)
	default:
		e.JumpIf(in.Code|nonzero|rd(x), to)
	}
}

// PutJump makes a conditional jump that does not reach into one that skips an unconditional jump.
func (target) PutJump(text []byte, code uint32, size int, distance int64) []byte {
	if code == mach.Always {
		return appendJump(text, size, distance)
	}
	width, opposite := 19, code^nonzero
	if code&^15 == bCond {
		opposite = code ^ 1
	} else if code&0x7e000000 == tbz {
		width = 14
	}
	if size <= 4 && armfamily.Fits(distance/4, width) {
		return binary.LittleEndian.AppendUint32(text, code|uint32(distance/4)&(1<<width-1)<<5)
	}
	start := len(text)
	text = appendJump(append(text, 0, 0, 0, 0), size-4, distance-4)
	binary.LittleEndian.PutUint32(text[start:], opposite|uint32(len(text)-start)/4<<5)
	return text
}

func appendJump(text []byte, size int, distance int64) []byte {
	if size <= 4 && armfamily.Fits(distance/4, 26) {
		return binary.LittleEndian.AppendUint32(text, b|uint32(distance/4)&(1<<26-1))
	}
	for _, word := range [...]uint32{
		adr | rd(farScratch),
		movz | uint32(uint16(distance))<<5 | rd(scratch),
		movk | 1<<21 | uint32(uint16(distance>>16))<<5 | rd(scratch),
		add | wide | extended | sxtw | rm(scratch) | rn(farScratch) | rd(farScratch),
		br | rn(farScratch),
	} {
		text = binary.LittleEndian.AppendUint32(text, word)
	}
	return text
}

func (target) PadLoop(text []byte, _ int) []byte { return text }
