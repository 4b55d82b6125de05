package aarch64

import (
	"math/bits"

	"mc/lib/stackinfo"
	"mc/mc-as/armfamily"
	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

type selector struct{ *mach.Selector }

// zero stands for the zero register, which the allocator need not know about.
var zero = mach.Operand{Reg: zr}

// none leaves a field of the instruction as it is.
var none mach.Operand

func (target) CalleeReg(callee *ssa.Inst, _ *ssa.Site) (mach.Reg, bool) {
	return 15, callee.Op != ssa.Symbol
}

// ClearsUpperHalf holds for every value that is computed here, since that is always by a 32-bit instruction.
func (target) ClearsUpperHalf(op ssa.Op) bool {
	return op.IsPure() && op != ssa.Truncate || op == ssa.Load
}

func (target) SelectSwitch(s *mach.Selector, address ssa.Value) {
	s.Emit(mach.Inst{Op: opPlain, Code: br, Ops: [5]mach.Operand{mach.A: s.Use(address)}})
}

func (target) Select(from *mach.Selector, dst mach.Reg, in *ssa.Inst) {
	s := selector{from}
	switch op := in.Op; {
	case op.IsUnplaced():
		s.constant(dst, in)
	case op == ssa.Load:
		s.load(dst, in, in.Class)
	case op == ssa.Store:
		s.store(in)
	case op == ssa.Blit:
		s.blit(in)
	case op == ssa.Cmp:
		s.flag(dst, in)
	case op == ssa.Select:
		s.choose(dst, in)
	case op >= ssa.SignExtend && op <= ssa.ToFloat:
		s.convert(dst, in)
	case op == ssa.ThreadAddr:
		s.thread(dst, in)
	case op == ssa.Alloca:
		s.Emit(mach.Inst{Op: opAlloca, Ops: [5]mach.Operand{mach.Out(dst), s.Use(in.A)}})
	case op == ssa.Syscall:
		s.Emit(mach.Inst{Op: opPlain, Code: svc, Uses: s.PassArgs(&s.Sites[in.Imm]), Clobbers: mach.SetOf(x0)})
	case in.Class.IsFloat() && op == ssa.Neg:
		s.plain(fneg|sized(in.Class), dst, s.Use(in.A), none)
	case in.Class.IsFloat():
		word := [...]uint32{ssa.Add: fadd, ssa.Sub: fsub, ssa.Mul: fmul, ssa.Div: fdiv}[op]
		s.plain(word|sized(in.Class), dst, s.Use(in.A), s.Use(in.B))
	default:
		s.integer(dst, in)
	}
}

func (s selector) plain(word uint32, dst mach.Reg, x, y mach.Operand) {
	s.Emit(mach.Inst{Op: opPlain, Code: word, Ops: [5]mach.Operand{mach.Out(dst), x, y}})
}

// orZero returns the operand for a field in which register 31 is zero.
func (s selector) orZero(v ssa.Value) mach.Operand {
	if s.IsNumber(v, 0) {
		return zero
	}
	return s.Use(v)
}

func (s selector) constant(dst mach.Reg, in *ssa.Inst) {
	out := mach.Inst{Op: opConst, Size: uint8(in.Class.Size()), Imm: in.Imm, Ops: [5]mach.Operand{mach.Out(dst)}}
	if place, direct := s.PlaceOf(in); direct {
		out.Op, out.Place = opAddress, place
	} else if in.Op == ssa.Symbol {
		out.Op, out.Place = opFromGOT, place
	} else if in.Class.IsFloat() {
		s.floatConstant(&out, in)
	}
	s.Emit(out)
}

func (s selector) floatConstant(out *mach.Inst, in *ssa.Inst) {
	var room [4]uint32
	switch immediate, ok := armfamily.FloatImmediate(in.Class, in.Imm); {
	case in.Imm == 0:
		out.Op, out.Code = opPlain, moviZero
	case ok:
		out.Op, out.Code = opPlain, fmovConst|sized(in.Class)|immediate<<13
	case len(moveWords(room[:0], in.Class.Int(), scratch, in.Imm)) > 2:
		out.Op, out.Code, out.Place = opAccess, accessWord(load, mach.Floats, 8), s.Pooled(in.Imm)
	default:
		out.Op = opFloatConst
	}
}

func (s selector) thread(dst mach.Reg, in *ssa.Inst) {
	out := mach.Inst{Op: opThread, Code: uint32(in.Aux), Place: mach.Place{Kind: mach.AtSymbol, ID: int32(in.Imm)}}
	if ssa.Access(in.Aux) == ssa.GeneralDynamic {
		// The function in a TLS descriptor keeps every other register.
		out.Clobbers, s.Out.Frame.Calls = mach.SetOf(x0, x1), true
		s.Out.Uncertain |= stackinfo.CallsIndirectly
		s.Emit(out)
		s.Move(dst, x0)
		return
	}
	out.Ops[mach.Dst] = mach.Out(dst)
	s.Emit(out)
}

func (s selector) convert(dst mach.Reg, in *ssa.Inst) {
	if in.Op == ssa.SignExtend {
		s.signExtend(dst, in)
		return
	}
	both := sized(in.Class) | sized(s.At(in.A).Class)
	either := func(first bool, x, y uint32) uint32 {
		if first {
			return x
		}
		return y
	}
	var word uint32
	switch in.Op {
	case ssa.ZeroExtend:
		s.plain(orr, dst, zero, s.Use(in.A))
		return
	case ssa.Cast:
		word = either(in.Class.IsFloat(), fmovToFloat, fmovToInt) | both
	case ssa.Convert:
		word = either(in.Class == ssa.D, fcvtToD, fcvtToS)
	case ssa.ToInt:
		word = either(in.IsSigned(), fcvtzs, fcvtzu) | both
	case ssa.ToFloat:
		word = either(in.IsSigned(), scvtf, ucvtf) | both
	}
	s.plain(word, dst, s.Use(in.A), none)
}

func (s selector) signExtend(dst mach.Reg, in *ssa.Inst) {
	if from := s.Own(in.A, ssa.Load); from != nil && (from.Size() == in.Size() || from.IsSigned() && from.Size() < in.Size()) {
		signed := *from
		signed.Aux |= ssa.Signed
		s.load(dst, &signed, in.Class)
		return
	}
	x, size := in.A, in.Size()
	if inner := s.Own(x, ssa.SignExtend); inner != nil {
		x, size = inner.A, min(size, inner.Size())
	}
	s.plain(bitfield(sbfm, in.Class, 0, uint32(8*size-1)), dst, s.Use(x), none)
}

func (s selector) integer(dst mach.Reg, in *ssa.Inst) {
	switch in.Op {
	case ssa.Add, ssa.Sub:
		s.sum(dst, in)
	case ssa.Neg:
		y, shift := s.shifted(in.A, ssa.Sar)
		s.plain(sub|sized(in.Class)|shift, dst, zero, s.Use(y))
	case ssa.Mul:
		if count, ok := s.oneAbovePower(in.B); ok {
			x := s.Use(in.A)
			s.plain(add|sized(in.Class)|count<<10, dst, x, x)
		} else {
			s.multiply(0, dst, in, zero)
		}
	case ssa.And, ssa.Or, ssa.Xor:
		s.logical(dst, in)
	case ssa.Shl, ssa.Shr, ssa.Sar, ssa.Rotr:
		s.shift(dst, in)
	default:
		word := [...]uint32{ssa.MulHigh: smulh, ssa.UMulHigh: umulh, ssa.Div: sdiv, ssa.UDiv: udiv}[in.Op]
		s.plain(word|sized(in.Class), dst, s.Use(in.A), s.Use(in.B))
	}
}

// oneAbovePower returns n if v is 2^n + 1, a factor that one shifted addition applies.
func (s selector) oneAbovePower(v ssa.Value) (uint32, bool) {
	n, fixed := s.Number(v)
	return uint32(bits.TrailingZeros64(uint64(n - 1))), fixed && n > 2 && (n-1)&(n-2) == 0
}

// shifted takes a shift of a kind up to last into the instruction at hand. It returns what is shifted, and the fields.
func (s selector) shifted(v ssa.Value, last ssa.Op) (ssa.Value, uint32) {
	if shift, count, ok := armfamily.ConstantShift(s.Selector, v); ok && shift.Op <= last && s.IsOwn(v) {
		return shift.A, armfamily.ShiftType(shift.Op)<<22 | count<<10
	}
	return v, 0
}

// widened returns the W that v extends to an L, and how. If v is no such thing it returns v and uxtx.
func (s selector) widened(v ssa.Value) (ssa.Value, uint32) {
	switch in := s.At(v); {
	case in.Op == ssa.SignExtend && in.Class == ssa.L && s.Own(in.A, ssa.Load) == nil:
		return in.A, sxtw
	case in.Op == ssa.ZeroExtend:
		return in.A, uxtw
	}
	return v, uxtx
}

// term takes a shift, an extension or both into an add or sub.
func (s selector) term(v ssa.Value) (ssa.Value, uint32) {
	x, shift := s.shifted(v, ssa.Sar)
	if narrow, how := s.widened(x); how != uxtx && shift <= 4<<10 && s.IsNear(x) {
		return narrow, extended | how | shift
	}
	return x, shift
}

// addition returns the word and the operands for x plus or minus y.
func (s selector) addition(op uint32, x, y ssa.Value) (word uint32, first, second mach.Operand) {
	op |= sized(s.At(x).Class)
	if n, fixed := s.Number(y); fixed {
		if word, ok := withImmediate(op, n); ok {
			return word, s.Use(x), none
		}
	}
	term, fields := s.term(y)
	if fields == 0 && op&negated == 0 {
		if other, otherFields := s.term(x); otherFields != 0 {
			x, term, fields = y, other, otherFields
		}
	}
	return op | fields, s.Use(x), s.Use(term)
}

// maxSymbolOffset bounds what is added to a symbol by its relocations.
const maxSymbolOffset = 1 << 20

func (s selector) sum(dst mach.Reg, in *ssa.Inst) {
	op, accumulate := add, uint32(0)
	if in.Op == ssa.Sub {
		op, accumulate = sub, msub
	}
	if n, fixed := s.Number(in.B); fixed && op == add && n >= 0 && n < maxSymbolOffset {
		if place, direct := s.PlaceOf(s.At(in.A)); direct {
			place.Disp += int32(n)
			s.Emit(mach.Inst{Op: opAddress, Place: place, Ops: [5]mach.Operand{mach.Out(dst)}})
			return
		}
	}
	if product, addend := armfamily.Product(s.Selector, in); product != nil && s.At(addend).Op != ssa.Const {
		if _, quicker := s.oneAbovePower(product.B); !quicker {
			s.multiply(accumulate, dst, product, s.Use(addend))
			return
		}
	}
	word, x, y := s.addition(op, in.A, in.B)
	s.plain(word, dst, x, y)
}

// multiply adds a product to a register or, given msub, takes it away. Factors of 32 bits need no extension.
func (s selector) multiply(accumulate uint32, dst mach.Reg, product *ssa.Inst, addend mach.Operand) {
	word, x, y := madd|sized(product.Class), product.A, product.B
	narrowX, howX := s.widened(x)
	narrowY, howY := s.widened(y)
	if n, fixed := s.Number(y); fixed && (howX == sxtw && armfamily.Fits(n, 32) || howX == uxtw && n>>32 == 0) {
		howY = howX
	}
	if howX == howY && howX == sxtw {
		word, x, y = smaddl, narrowX, narrowY
	} else if howX == howY && howX == uxtw {
		word, x, y = umaddl, narrowX, narrowY
	}
	s.Emit(mach.Inst{Op: opPlain, Code: word | accumulate, Ops: [5]mach.Operand{mach.Out(dst), s.Use(x), s.Use(y), addend}})
}

// bitwise returns the word and the operands for a logical instruction on x and y.
func (s selector) bitwise(op uint32, x, y ssa.Value) (word uint32, first, second mach.Operand) {
	class := s.At(x).Class
	if n, fixed := s.Number(y); fixed {
		if word, ok := withMask(op, class, n); ok {
			return word, s.Use(x), none
		}
	}
	flexible := func(v ssa.Value) (ssa.Value, uint32) {
		v, not := armfamily.Complemented(s.Selector, v)
		v, fields := s.shifted(v, ssa.Rotr)
		if not {
			fields |= complemented
		}
		return v, fields
	}
	term, fields := flexible(y)
	if other, otherFields := flexible(x); fields == 0 && otherFields != 0 {
		x, term, fields = y, other, otherFields
	}
	return op | sized(class) | fields, s.Use(x), s.Use(term)
}

func (s selector) logical(dst mach.Reg, in *ssa.Inst) {
	n, fixed := s.Number(in.B)
	if in.Op == ssa.Xor && fixed && n == -1 {
		y, shift := s.shifted(in.A, ssa.Rotr)
		s.plain(orr|complemented|sized(in.Class)|shift, dst, zero, s.Use(y))
		return
	}
	if shift, count, ok := armfamily.ConstantShift(s.Selector, in.A); ok && in.Op == ssa.And && fixed && n > 0 && n&(n+1) == 0 {
		end := count + uint32(bits.Len64(uint64(n)))
		if (shift.Op == ssa.Shr || shift.Op == ssa.Sar) && int64(end) <= in.Class.Width() && s.IsOwn(in.A) {
			s.plain(bitfield(ubfm, in.Class, count, end-1), dst, s.Use(shift.A), none)
			return
		}
	}
	word, x, y := s.bitwise([...]uint32{ssa.And: and, ssa.Or: orr, ssa.Xor: eor}[in.Op], in.A, in.B)
	s.plain(word, dst, x, y)
}

func (s selector) shift(dst mach.Reg, in *ssa.Inst) {
	n, fixed := s.Number(in.B)
	count, top := uint32(n), uint32(in.Class.Width()-1)
	switch {
	case !fixed:
		s.plain(lslv|sized(in.Class)|armfamily.ShiftType(in.Op)<<10, dst, s.Use(in.A), s.Use(in.B))
	case in.Op == ssa.Shl:
		op := ubfm
		x, how := s.widened(in.A)
		top -= count
		if how != uxtx {
			top = min(top, 31)
		}
		if how == sxtw {
			op = sbfm
		}
		s.plain(bitfield(op, in.Class, -count, top), dst, s.Use(x), none)
	case in.Op == ssa.Shr:
		s.plain(bitfield(ubfm, in.Class, count, top), dst, s.Use(in.A), none)
	case in.Op == ssa.Sar:
		s.plain(bitfield(sbfm, in.Class, count, top), dst, s.Use(in.A), none)
	default:
		x := s.Use(in.A)
		s.plain(bitfield(extr, in.Class, 0, count), dst, x, x)
	}
}
