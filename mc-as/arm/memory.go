package arm

// Integer loads and stores take any address, but vldr and vstr fault on one that is not a multiple of 4. So a float
// goes through integer registers, unless its address is known to be aligned.

import (
	"mc/mc-as/armfamily"
	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

func (s selector) isAligned(in *ssa.Inst) bool {
	place, inFrame := armfamily.FramePlace(s.Selector, in.A, in.Offset())
	return inFrame && place.Disp%4 == 0 || armfamily.IsAlignedData(s.Selector, in, 4)
}

func (s selector) load(dst mach.Reg, in *ssa.Inst) {
	into := func(dst mach.Reg, word uint32, at int64) mach.Operand {
		s.access(in, at, mach.Inst{Code: word | loads, Ops: [5]mach.Operand{mach.Out(dst)}})
		return mach.In(dst)
	}
	switch {
	case in.Class.IsFloat() && s.isAligned(in):
		into(dst, vstr|sized(in.Class), 0)
	case in.Class == ssa.S:
		s.toSingle(dst, into(s.NewReg(mach.Ints), str, 0))
	case in.Class == ssa.D:
		s.join(dst, into(s.NewReg(mach.Ints), str, 0), into(s.NewReg(mach.Ints), str, 4))
	case in.IsSigned():
		into(dst, [...]uint32{1: ldrsb, 2: ldrsh, 4: ldr}[in.Size()], 0)
	default:
		into(dst, stores[in.Size()], 0)
	}
}

var stores = [...]uint32{1: strb, 2: strh, 4: str}

func (s selector) store(in *ssa.Inst) {
	from := func(x mach.Operand, word uint32, at int64) {
		s.access(in, at, mach.Inst{Code: word, Ops: [5]mach.Operand{mach.A: x}})
	}
	switch value := *s.At(in.B); {
	case !value.Class.IsFloat():
		from(s.Use(in.B), stores[in.Size()], 0)
	case s.isAligned(in):
		from(s.Use(in.B), vstr|sized(value.Class), 0)
	default:
		for at := int64(0); at < in.Size(); at += 4 {
			part := s.NewReg(mach.Ints)
			if value.Op == ssa.Const {
				s.constant(part, &ssa.Inst{Op: ssa.Const, Class: ssa.W, Imm: value.Imm >> (8 * at)})
			} else {
				s.plain(vmovToInt|uint32(at/4)*upperSingle, part, s.Use(in.B), none)
			}
			from(mach.In(part), str, at)
		}
	}
}

// access gives an instruction the address of a load or store, plus at, and emits it.
func (s selector) access(in *ssa.Inst, at int64, out mach.Inst) {
	out.Op = opAccess
	if place, inFrame := armfamily.FramePlace(s.Selector, in.A, in.Offset()); inFrame {
		place.Disp += int32(at)
		out.Place = place
	} else if base, index, ok := armfamily.IndexedAddress(s.Selector, in.A); ok && in.Size() < 8 {
		out.Op, out.Code = opIndexed, withIndex(out.Code)
		for _, pair := range [...][2]ssa.Value{{base, index}, {index, base}} {
			shift, count, ok := armfamily.ConstantShift(s.Selector, pair[1])
			if ok && offsetLimit(out.Code) == 1<<12 && s.IsNear(pair[1]) {
				base, index, out.Code = pair[0], shift.A, out.Code|armfamily.ShiftType(shift.Op)<<5|count<<7
				break
			}
		}
		out.Ops[mach.B], out.Ops[mach.Index] = s.Use(base), s.Use(index)
	} else {
		out.Place, out.Ops[mach.B] = mach.Place{Kind: mach.AtRegs, Disp: int32(in.Offset() + at)}, s.Use(in.A)
	}
	s.Emit(out)
}

// A blit of more than maxUnrolled bytes is a loop that copies loopStep at a time.
const (
	maxUnrolled = 64
	loopStep    = 16
)

func (s selector) blit(in *ssa.Inst) {
	out := mach.Inst{Op: opBlit, Imm: in.Imm, Ops: [5]mach.Operand{mach.A: s.Use(in.A), mach.B: s.Use(in.B)}}
	if in.Imm > maxUnrolled {
		out.Ops[mach.Dst], out.Ops[mach.Index], out.Ops[mach.Extra] = s.Temp(mach.Ints), s.Temp(mach.Ints), s.Temp(mach.Ints)
	}
	s.Emit(out)
}

func (e encoder) blit(in *mach.Inst) {
	to, from, size := in.Ops[mach.A].Reg, in.Ops[mach.B].Reg, in.Imm
	if size > maxUnrolled {
		count := in.Ops[mach.Dst].Reg
		e.move(in.Ops[mach.Index].Reg, to, 4)
		e.move(in.Ops[mach.Extra].Reg, from, 4)
		e.moveConst(count, uint32(size/loopStep))
		to, from, size = in.Ops[mach.Index].Reg, in.Ops[mach.Extra].Reg, size%loopStep
		again := e.Bind(e.NewLabel())
		for range loopStep / 4 {
			e.Word(withOffset(ldr&^early, 4) | rd(scratch) | rn(from))
			e.Word(withOffset(str&^early, 4) | rd(scratch) | rn(to))
		}
		e.Word(sub | setsFlags | immediate | rd(count) | rn(count) | 1)
		e.JumpIf(armfamily.NE, again)
	}
	for at, step := int64(0), int64(4); at < size; at += step {
		for step > size-at {
			step /= 2
		}
		e.access(stores[step]|loads, scratch, from, at)
		e.access(stores[step], scratch, to, at)
	}
}

// access writes a load or store. It takes the scratch register if the offset is far.
func (e encoder) access(word uint32, reg, base mach.Reg, offset int64) {
	if near := offset % offsetLimit(word); near != offset {
		e.addConst(scratch, base, offset-near)
		base, offset = scratch, near
	}
	e.Word(withOffset(word, offset) | rd(reg) | rn(base))
}

// spill loads or stores a register in a spill slot.
func (e encoder) spill(direction uint32, reg, slot mach.Reg) {
	word := str
	if reg.IsFloat() {
		word = vstr | double
	}
	base, offset := e.locate(mach.SpillPlace(slot))
	e.access(word|direction, reg, base, offset)
}

// carrier returns the register through which one spill slot is copied to another. The scratch register serves for an
// integer, unless it may be needed for the address.
func (e encoder) carrier(size uint8) mach.Reg {
	if size == 4 && e.locals() < offsetLimit(str) {
		return scratch
	}
	return floatScratch
}

func (e encoder) move(dst, src mach.Reg, size uint8) {
	switch {
	case dst.IsSpill() && src.IsSpill():
		e.spill(loads, e.carrier(size), src)
		e.spill(0, e.carrier(size), dst)
	case dst.IsSpill():
		e.spill(0, src, dst)
	case src.IsSpill():
		e.spill(loads, dst, src)
	case dst.IsFloat():
		e.Word(vmov | double | rd(dst) | rm(src))
	default:
		e.Word(mov | rd(dst) | rm(src))
	}
}
