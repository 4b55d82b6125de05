package aarch64

import (
	"math/bits"

	"mc/mc-as/armfamily"
	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

// load reads into a register of the class, which may be wider than the load's own if that is signed.
func (s selector) load(dst mach.Reg, in *ssa.Inst, class ssa.Class) {
	op := load
	if in.IsSigned() && class == ssa.L {
		op = loadSignedX
	} else if in.IsSigned() && in.Size() < 4 {
		op = loadSignedW
	}
	s.access(in, mach.Inst{Code: accessWord(op, mach.BankOf(class), in.Size()), Ops: [5]mach.Operand{mach.Out(dst)}})
}

func (s selector) store(in *ssa.Inst) {
	value, bank := s.orZero(in.B), mach.BankOf(s.At(in.B).Class)
	if value == zero {
		bank = mach.Ints
	}
	s.access(in, mach.Inst{Code: accessWord(store, bank, in.Size()), Ops: [5]mach.Operand{mach.A: value}})
}

// access gives a load or store its address, and emits it.
func (s selector) access(in *ssa.Inst, out mach.Inst) {
	out.Op = opAccess
	if place, inFrame := armfamily.FramePlace(s.Selector, in.A, in.Offset()); inFrame {
		out.Place = place
	} else if place, ok := s.inPage(in); ok {
		out.Place = place
	} else if base, other, ok := armfamily.IndexedAddress(s.Selector, in.A); ok {
		index, fields := s.index(other, in.Size())
		if swapped, swappedFields := s.index(base, in.Size()); fields == uxtx && swappedFields != uxtx {
			base, index, fields = other, swapped, swappedFields
		}
		out.Op, out.Code, out.Ops[mach.B], out.Ops[mach.Index] = opIndexed, out.Code|indexed|fields, s.Use(base), s.Use(index)
	} else {
		out.Place, out.Ops[mach.B] = mach.Place{Kind: mach.AtRegs, Disp: int32(in.Offset())}, s.Use(in.A)
	}
	s.Emit(out)
}

// inPage returns the symbol and offset of an access that is best made at its page plus a relocated offset.
// That offset counts in units of the access's size.
func (s selector) inPage(in *ssa.Inst) (mach.Place, bool) {
	place, direct := s.PlaceOf(s.At(in.A))
	place.Disp += int32(in.Offset())
	return place, direct && uint64(in.Offset()) < maxSymbolOffset && !s.HoistsConstants() &&
		armfamily.IsAlignedData(s.Selector, in, in.Size())
}

// index takes a scaling by the size of an access, and an extension, into an address.
func (s selector) index(v ssa.Value, size int64) (ssa.Value, uint32) {
	var fields uint32
	if shift, count, ok := armfamily.ConstantShift(s.Selector, v); ok && shift.Op == ssa.Shl && 1<<count == size && s.IsNear(v) {
		v, fields = shift.A, scaledIndex
	}
	if narrow, how := s.widened(v); s.IsNear(v) {
		return narrow, fields | how
	}
	return v, fields | uxtx
}

// maxUnrolled is the most bytes that a blit copies without a loop.
const maxUnrolled = 256

func (s selector) blit(in *ssa.Inst) {
	out := mach.Inst{Op: opBlit, Imm: in.Imm, Ops: [5]mach.Operand{mach.B: s.Use(in.B), mach.Index: s.Temp(mach.Floats)}}
	if place, inFrame := armfamily.FramePlace(s.Selector, in.A, 0); inFrame {
		out.Place = place
	} else {
		out.Place.Kind, out.Ops[mach.A] = mach.AtRegs, s.Use(in.A)
	}
	if in.Imm > maxUnrolled {
		out.Ops[mach.Extra] = s.Temp(mach.Ints)
	}
	s.Emit(out)
}

// access is a load or store at a known distance from a register.
type access struct {
	word      uint32
	reg, base mach.Reg
	offset    int64
}

func (e encoder) spill(op uint32, reg, slot mach.Reg) access {
	bank := mach.Ints
	if reg.IsFloat() {
		bank = mach.Floats
	}
	base, offset := e.locate(mach.SpillPlace(slot))
	return access{accessWord(op, bank, 8), reg, base, offset}
}

// accessOf returns the one access that an instruction is, if it is.
func (e encoder) accessOf(in *mach.Inst) (access, bool) {
	dst, src := in.Ops[mach.Dst].Reg, in.Ops[mach.A].Reg
	switch {
	case in.Op == opAccess && in.Place.Kind != mach.AtSymbol:
		base, offset := e.address(in, mach.B)
		return access{in.Code, dst | src, base, offset}, true
	case in.Op != mach.Move || dst.IsSpill() == src.IsSpill():
		return access{}, false
	case dst.IsSpill():
		return e.spill(store, src, dst), true
	}
	return e.spill(load, dst, src), true
}

// address resolves an instruction's Place, whose base, if it has one, is the given operand.
func (e encoder) address(in *mach.Inst, operand int) (base mach.Reg, offset int64) {
	if in.Place.InFrame() {
		return e.locate(in.Place)
	}
	return in.Ops[operand].Reg, int64(in.Place.Disp)
}

func (e encoder) access(a access) {
	word, scale := a.word|rd(a.reg), accessScale(a.word)
	aligned := a.offset&(1<<scale-1) == 0
	switch {
	case aligned && uint64(a.offset)>>scale < 1<<12:
		e.Word(word | scaledOffset | uint32(a.offset>>scale)<<10 | rn(a.base))
	case armfamily.Fits(a.offset, 9):
		e.Word(word | uint32(a.offset)&0x1ff<<12 | rn(a.base))
	case aligned && armfamily.Fits(a.offset, 24):
		e.addConst(farScratch, a.base, a.offset&^0xfff)
		e.access(access{a.word, a.reg, farScratch, a.offset & 0xfff})
	default:
		e.moveConst(ssa.L, farScratch, a.offset)
		e.Word(word | indexed | uxtx | rm(farScratch) | rn(a.base))
	}
}

// pairAccesses joins two loads or two stores that follow each other, and whose addresses do, into one instruction.
func (e encoder) pairAccesses() {
	for i := 0; i+1 < len(e.Insts); i++ {
		in, next := &e.Insts[i], &e.Insts[i+1]
		low, ok := e.accessOf(in)
		if !ok || in.Line != next.Line && in.Line != 0 && next.Line != 0 {
			continue
		}
		high, ok := e.accessOf(next)
		if !ok || low.word != high.word || low.base != high.base || low.word&loads != 0 && (low.reg == high.reg || low.reg == low.base) {
			continue
		}
		if high.offset < low.offset {
			low, high = high, low
		}
		word, ok := pairWord(pairAt, low.word, low.reg, high.reg, low.base, low.offset)
		if ok && high.offset-low.offset == 1<<accessScale(low.word) {
			*in, *next = mach.Inst{Op: opPlain, Code: word, Line: max(in.Line, next.Line)}, mach.Inst{}
		}
	}
}

// blit copies through two vector registers. What is left at the end is copied by a move that overlaps the one before.
func (e encoder) blit(in *mach.Inst) {
	from, other, size := in.Ops[mach.B].Reg, in.Ops[mach.Index].Reg, in.Imm
	to, offset := e.address(in, mach.A)
	if offset != 0 || size > maxUnrolled {
		e.addConst(farScratch, to, offset)
		to = farScratch
	}
	copyPair := func(mode uint32, at int64) {
		e.pair(mode, load|quad, floatScratch, other, from, at)
		e.pair(mode, store|quad, floatScratch, other, to, at)
	}
	step := min(16, int64(1)<<bits.Len64(uint64(size))>>1)
	if size > maxUnrolled {
		count := in.Ops[mach.Extra].Reg
		e.addConst(scratch, from, 0)
		e.moveConst(ssa.L, count, size/32)
		from, size = scratch, size%32
		again := e.Bind(e.NewLabel())
		copyPair(pairPost, 32)
		e.Word(sub ^ addImmediate | setsFlags | wide | 1<<10 | rn(count) | rd(count))
		e.JumpIf(bCond|armfamily.NE, again)
	}
	at := int64(0)
	for ; at+32 <= size; at += 32 {
		copyPair(pairAt, at)
	}
	for ; at < size; at += step {
		e.access(access{accessWord(load, mach.Floats, step), floatScratch, from, min(at, size-step)})
		e.access(access{accessWord(store, mach.Floats, step), floatScratch, to, min(at, size-step)})
	}
}

// pair writes a load or store of two registers whose offset is known to fit.
func (e encoder) pair(mode, access uint32, first, second, base mach.Reg, offset int64) {
	word, _ := pairWord(mode, access, first, second, base, offset)
	e.Word(word)
}
