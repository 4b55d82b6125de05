package arm

import (
	"math/bits"
	"slices"

	"mc/mc-as/abi"
	"mc/mc-as/armfamily"
	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

type selector struct{ *mach.Selector }

// none leaves a field of the instruction as it is.
var none mach.Operand

// CalleeReg never lets a call with an environment name its callee: the linker might send it through a stub that uses r12.
func (target) CalleeReg(callee *ssa.Inst, site *ssa.Site) (mach.Reg, bool) {
	if slices.Contains(site.Locs, abi.Loc{Reg: abi.ARMEnv}) {
		return r4, true
	}
	return lr, callee.Op != ssa.Symbol
}

func (target) ClearsUpperHalf(ssa.Op) bool { return false }

func (target) SelectSwitch(s *mach.Selector, address ssa.Value) {
	s.Emit(mach.Inst{Op: opPlain, Code: bx, Ops: [5]mach.Operand{mach.B: s.Use(address)}})
}

func (target) Select(from *mach.Selector, dst mach.Reg, in *ssa.Inst) {
	s := selector{from}
	switch op := in.Op; {
	case op.IsUnplaced():
		s.constant(dst, in)
	case op == ssa.Load:
		s.load(dst, in)
	case op == ssa.Store:
		s.store(in)
	case op == ssa.Blit:
		s.blit(in)
	case op == ssa.Cmp:
		s.flag(dst, s.compare(opChoose, in))
	case op == ssa.Select:
		s.choose(dst, in)
	case op >= ssa.SignExtend && op <= ssa.Half:
		s.convert(dst, in)
	case op == ssa.ThreadAddr:
		s.thread(dst, in)
	case op == ssa.Alloca:
		s.Emit(mach.Inst{Op: opAlloca, Ops: [5]mach.Operand{mach.Out(dst), s.Use(in.A)}})
	case op == ssa.Syscall:
		s.Emit(mach.Inst{Op: opPlain, Code: svc, Uses: s.PassArgs(&s.Sites[in.Imm]), Clobbers: mach.SetOf(r0)})
	case in.Class.IsFloat() && op == ssa.Neg:
		s.plain(vneg|sized(in.Class), dst, none, s.Use(in.A))
	case in.Class.IsFloat():
		word := [...]uint32{ssa.Add: vadd, ssa.Sub: vsub, ssa.Mul: vmul, ssa.Div: vdiv}[op]
		s.plain(word|sized(in.Class), dst, s.Use(in.A), s.Use(in.B))
	default:
		s.integer(dst, in)
	}
}

func (s selector) plain(word uint32, dst mach.Reg, x, y mach.Operand) {
	s.Emit(mach.Inst{Op: opPlain, Code: word, Ops: [5]mach.Operand{mach.Out(dst), x, y}})
}

func (s selector) multiply(word uint32, dst mach.Reg, x, y, addend mach.Operand) {
	s.Emit(mach.Inst{Op: opMultiply, Code: word, Ops: [5]mach.Operand{mach.Out(dst), x, y, addend}})
}

func (s selector) constant(dst mach.Reg, in *ssa.Inst) {
	out := mach.Inst{Op: opConst, Size: uint8(in.Class.Size()), Imm: in.Imm, Ops: [5]mach.Operand{mach.Out(dst)}}
	if place, direct := s.PlaceOf(in); direct {
		out.Op, out.Place = opAddress, place
	} else if in.Op == ssa.Symbol {
		out.Op, out.Place = opFromGOT, place
	} else if n, ok := armfamily.FloatImmediate(in.Class, in.Imm); ok && in.Class.IsFloat() {
		out.Op, out.Code = opPlain, vmovConst|sized(in.Class)|n>>4<<16|n&15
	} else if in.Class.IsFloat() {
		out.Op = opFloatConst
	}
	s.Emit(out)
}

func (s selector) thread(dst mach.Reg, in *ssa.Inst) {
	out := mach.Inst{Op: opThread, Code: uint32(in.Aux), Place: mach.Place{Kind: mach.AtSymbol, ID: int32(in.Imm)}}
	if ssa.Access(in.Aux) == ssa.GeneralDynamic {
		s.Out.Callees = append(s.Out.Callees, mach.TLSSymbol)
		s.EmitCall(out)
		s.Move(dst, r0)
		return
	}
	out.Ops[mach.Dst] = mach.Out(dst)
	s.Emit(out)
}

// toSingle moves an integer register to the lower half of dst.
func (s selector) toSingle(dst mach.Reg, x mach.Operand) { s.multiply(vmovToFloat, dst, none, none, x) }

func (s selector) join(dst mach.Reg, low, high mach.Operand) {
	s.Emit(mach.Inst{Op: opJoin, Ops: [5]mach.Operand{mach.Out(dst), low, high}})
}

// convert goes through a single between integers and floats, since vcvt works on floating-point registers alone.
func (s selector) convert(dst mach.Reg, in *ssa.Inst) {
	from, signed := s.At(in.A).Class, uint32(in.Aux/ssa.Signed)
	switch op := in.Op; {
	case op == ssa.SignExtend:
		s.signExtend(dst, in)
	case op == ssa.Join:
		s.join(dst, s.Use(in.A), s.Use(in.B))
	case op == ssa.Half, op == ssa.Cast && from == ssa.S:
		s.plain(vmovToInt|uint32(in.Aux)*upperSingle, dst, s.Use(in.A), none)
	case op == ssa.Cast:
		s.toSingle(dst, s.Use(in.A))
	case op == ssa.Convert:
		s.plain(vcvt|sized(from), dst, none, s.Use(in.A))
	case op == ssa.ToInt:
		single := s.NewReg(mach.Floats)
		s.plain([...]uint32{vcvtToU, vcvtToS}[signed]|sized(from), single, none, s.Use(in.A))
		s.plain(vmovToInt, dst, mach.In(single), none)
	case op == ssa.ToFloat:
		single := s.NewReg(mach.Floats)
		s.toSingle(single, s.Use(in.A))
		s.plain([...]uint32{vcvtFromU, vcvtFromS}[signed]|sized(in.Class), dst, none, mach.In(single))
	}
}

func (s selector) signExtend(dst mach.Reg, in *ssa.Inst) {
	if from := s.Own(in.A, ssa.Load); from != nil && from.Size() == in.Size() {
		signed := *from
		signed.Aux |= ssa.Signed
		s.load(dst, &signed)
		return
	}
	s.plain([...]uint32{1: sxtb, 2: sxth}[in.Aux], dst, none, s.Use(in.A))
}

// second gives an instruction v as its second operand: an immediate, or a register that may be shifted.
func (s selector) second(op uint32, v ssa.Value) (uint32, mach.Operand) {
	if n, fixed := s.Number(v); fixed {
		if word, ok := withImmediate(op, uint32(n)); ok {
			return word, none
		}
	}
	if shift, count, ok := armfamily.ConstantShift(s.Selector, v); ok && s.IsOwn(v) {
		return op | armfamily.ShiftType(shift.Op)<<5 | count<<7, s.Use(shift.A)
	}
	return op, s.Use(v)
}

// wantsSecond reports whether v would cost an instruction as a first operand that it saves as a second.
func (s selector) wantsSecond(v ssa.Value) bool {
	_, _, isShift := armfamily.ConstantShift(s.Selector, v)
	return isShift && s.IsOwn(v) || s.At(v).Op == ssa.Const
}

// binary returns the word and the operands for x op y. swapped does the same with the operands exchanged.
func (s selector) binary(op, swapped uint32, x, y ssa.Value) (word uint32, first, second mach.Operand) {
	if s.wantsSecond(x) && !s.wantsSecond(y) {
		op, x, y = swapped, y, x
	}
	word, second = s.second(op, y)
	return word, s.Use(x), second
}

func (s selector) emitBinary(op, swapped uint32, dst mach.Reg, x, y ssa.Value) {
	word, first, second := s.binary(op, swapped, x, y)
	s.plain(word, dst, first, second)
}

func (s selector) emitUnary(op uint32, dst mach.Reg, x ssa.Value) {
	word, operand := s.second(op, x)
	s.plain(word, dst, none, operand)
}

func (s selector) integer(dst mach.Reg, in *ssa.Inst) {
	switch in.Op {
	case ssa.Add, ssa.Sub:
		s.sum(dst, in)
	case ssa.Neg:
		s.plain(rsb|immediate, dst, s.Use(in.A), none)
	case ssa.Mul:
		if word, ok := s.byShifting(in.B); ok {
			x := s.Use(in.A)
			s.plain(word, dst, x, x)
		} else {
			s.multiply(mul, dst, s.Use(in.A), s.Use(in.B), none)
		}
	case ssa.MulHigh:
		s.multiply(smmul, dst, s.Use(in.A), s.Use(in.B), none)
	case ssa.UMulHigh:
		s.multiply(umull|rd(scratch), dst, s.Use(in.A), s.Use(in.B), none)
	case ssa.And:
		s.mask(dst, in)
	case ssa.Or:
		s.emitBinary(orr, orr, dst, in.A, in.B)
	case ssa.Xor:
		if s.IsNumber(in.B, -1) {
			s.emitUnary(mvn, dst, in.A)
		} else {
			s.emitBinary(eor, eor, dst, in.A, in.B)
		}
	default:
		s.shift(dst, in)
	}
}

// byShifting returns the one shifted addition or subtraction that multiplies by v, if v is next to a power of two.
func (s selector) byShifting(v ssa.Value) (uint32, bool) {
	n, fixed := s.Number(v)
	if power := uint32(n - 1); bits.OnesCount32(power) == 1 {
		return add | uint32(bits.TrailingZeros32(power))<<7, fixed
	}
	return rsb | uint32(bits.TrailingZeros32(uint32(n+1)))<<7, fixed && bits.OnesCount32(uint32(n+1)) == 1
}

func (s selector) sum(dst mach.Reg, in *ssa.Inst) {
	op, swapped, accumulate := add, add, mla
	if in.Op == ssa.Sub {
		op, swapped, accumulate = sub, rsb, mls
	}
	if n, fixed := s.Number(in.B); fixed && op == add {
		if place, inFrame := armfamily.FramePlace(s.Selector, in.A, n); inFrame {
			s.Emit(mach.Inst{Op: opAddress, Place: place, Ops: [5]mach.Operand{mach.Out(dst)}})
			return
		}
	}
	if s.withCarry(dst, in.Op, in.A, in.B) || op == add && s.withCarry(dst, in.Op, in.B, in.A) {
		return
	}
	if product, addend := armfamily.Product(s.Selector, in); product != nil && s.At(addend).Op != ssa.Const {
		s.multiply(accumulate, dst, s.Use(product.A), s.Use(product.B), s.Use(addend))
		return
	}
	s.emitBinary(op, swapped, dst, in.A, in.B)
}

func (s selector) mask(dst mach.Reg, in *ssa.Inst) {
	if n, fixed := s.Number(in.B); fixed && n > 0 && n&(n+1) == 0 {
		x, start, width := in.A, uint32(0), uint32(bits.Len64(uint64(n)))
		shift, count, ok := armfamily.ConstantShift(s.Selector, x)
		if ok && (shift.Op == ssa.Shr || shift.Op == ssa.Sar) && count+width <= 32 && s.IsOwn(x) {
			x, start = shift.A, count
		}
		if start > 0 || width > 8 {
			s.plain(ubfx|(width-1)<<16|start<<7, dst, none, s.Use(x))
			return
		}
	}
	for _, pair := range [...][2]ssa.Value{{in.A, in.B}, {in.B, in.A}} {
		if y, not := armfamily.Complemented(s.Selector, pair[1]); not && s.At(pair[0]).Op != ssa.Const {
			word, second := s.second(bic, y)
			s.plain(word, dst, s.Use(pair[0]), second)
			return
		}
	}
	s.emitBinary(and, and, dst, in.A, in.B)
}

// shift must mask a count in a register, since the machine goes by the whole of its low byte.
func (s selector) shift(dst mach.Reg, in *ssa.Inst) {
	word := mov | armfamily.ShiftType(in.Op)<<5
	if n, fixed := s.Number(in.B); fixed {
		s.plain(word|uint32(n)<<7, dst, none, s.Use(in.A))
	} else {
		s.Emit(mach.Inst{Op: opMaskedShift, Code: word | byCount, Ops: [5]mach.Operand{mach.Out(dst), s.Use(in.B), s.Use(in.A)}})
	}
}
