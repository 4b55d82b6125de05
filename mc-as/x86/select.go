package x86

import (
	"math/bits"

	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

func (m *machine) SelectBranch(s *mach.Selector, test *ssa.Inst) {
	s.Emit(selector{s, m}.test(opBranch, test, true))
}

func (m *machine) SelectSwitch(s *mach.Selector, address ssa.Value) {
	out := mach.Inst{Op: opSwitch}
	out.Ops[mach.B] = s.Use(address).OrMemory()
	s.Emit(out)
}

func (m *machine) Select(from *mach.Selector, dst mach.Reg, in *ssa.Inst) {
	s := selector{from, m}
	switch in.Op {
	case ssa.Const:
		s.constant(dst, in)
	case ssa.Symbol, ssa.Slot, ssa.ArgArea, ssa.CallArea, ssa.Table:
		s.place(dst, in)
	case ssa.ThreadAddr:
		s.thread(dst, in)
	case ssa.Load:
		s.load(dst, in, 4)
	case ssa.Store:
		s.store(in)
	case ssa.Blit:
		s.blit(in)
	case ssa.Cmp:
		s.define(dst, s.test(opSet, in, true))
	case ssa.Select:
		s.choose(dst, in)
	case ssa.Alloca:
		s.tied(dst, in.A, mach.Inst{Op: opAlloca})
	case ssa.Syscall:
		site := &s.Sites[in.Imm]
		out := mach.Inst{Op: opSyscall, Imm: site.Stack, Uses: s.PassArgs(site), Clobbers: mach.SetOf(ax)}
		if s.is64() {
			out.Clobbers |= mach.SetOf(cx, r11)
		}
		s.Emit(out)
	default:
		switch {
		case in.Op >= ssa.SignExtend && in.Op <= ssa.Half:
			s.conversion(dst, in)
		case in.Class.IsFloat():
			s.float(dst, in)
		default:
			s.integer(dst, in)
		}
	}
}

func inst(op mach.Op, code opcode, size int64) mach.Inst {
	return mach.Inst{Op: op, Code: uint32(code), Size: uint8(size)}
}

func (s selector) define(dst mach.Reg, out mach.Inst) {
	out.Ops[mach.Dst] = mach.Out(dst)
	s.Emit(out)
}

// tied emits an instruction that overwrites a copy of x.
func (s selector) tied(dst mach.Reg, x ssa.Value, out mach.Inst) {
	// An addition of registers can be a lea, which needs no copy.
	adds := opcode(out.Code) == add.withImm() || opcode(out.Code) == add && out.Place.Kind == mach.NoPlace
	out.Ops[mach.A], out.Tied = s.Use(x), !adds
	s.define(dst, out)
}

// from emits an instruction that has x as its rm.
func (s selector) from(dst mach.Reg, x ssa.Value, out mach.Inst) {
	s.source(&out, x)
	s.define(dst, out)
}

func (s selector) constant(dst mach.Reg, in *ssa.Inst) {
	if in.Class.IsFloat() && in.Imm != 0 {
		out := inst(opLoad, loadVector|scalar(in.Class.Size()), 4)
		s.setPlace(&out, s.Pooled(in.Imm))
		s.define(dst, out)
		return
	}
	out := mach.Inst{Op: opConst, Size: uint8(in.Class.Size()), Imm: in.Imm}
	out.Ops[mach.Dst] = mach.Out(dst)
	out.Ops[mach.Dst].InMemory = in.Imm == int64(int32(in.Imm)) && in.Class.Size() <= s.word
	s.Emit(out)
}

func (s selector) place(dst mach.Reg, in *ssa.Inst) {
	out := inst(opLoad, lea, s.word)
	switch place, direct := s.PlaceOf(in); {
	case place.Kind == mach.AtSymbol && place.ID == mach.GOTSymbol:
		out.Op = opGOT
	case !direct:
		out.Op = opFromGOT
		fallthrough
	default:
		s.setPlace(&out, place)
	}
	s.define(dst, out)
}

func (s selector) thread(dst mach.Reg, in *ssa.Inst) {
	out := mach.Inst{Op: opThread, Code: uint32(in.Aux), Place: mach.Place{Kind: mach.AtSymbol, ID: int32(in.Imm)}}
	switch ssa.Access(in.Aux) {
	case ssa.GeneralDynamic:
		if !s.is64() {
			s.Move(bx, s.got().Reg)
			out.Uses = mach.SetOf(bx)
		}
		s.Out.Callees = append(s.Out.Callees, mach.TLSSymbol)
		s.EmitCall(out)
		s.Move(dst, ax)
		return
	case ssa.InitialExec:
		out.Ops[mach.B] = s.got().Late()
	}
	s.define(dst, out)
}

// extensions holds the instructions that read 1, 2 or 4 bytes, unsigned and signed.
var extensions = [2][5]opcode{{1: movzxb, 2: movzxw, 4: load}, {1: movsxb, 2: movsxw, 4: movsxd}}

// load reads memory. A narrow integer is extended to the given size.
func (s selector) load(dst mach.Reg, in *ssa.Inst, size int64) {
	out := inst(opLoad, load, in.Size())
	if in.Class.IsFloat() {
		out = inst(opLoad, loadVector|scalar(in.Size()), 4)
	} else if in.Size() < size {
		out = inst(opLoad, extensions[in.Aux/ssa.Signed][in.Size()], size)
	}
	s.address(&out, in.A, in.Offset())
	s.define(dst, out)
}

func (s selector) store(in *ssa.Inst) {
	out, x := inst(opStore, store, in.Size()), in.B
	code, operand := s.update(in)
	if code != 0 {
		out.Code, x = uint32(code.toRM()), operand
	}
	switch n, fixed := s.immediate(x); {
	case fixed && code != 0:
		out.Code, out.Imm = uint32(code.withImm()), n
	case fixed && in.Size() <= s.word:
		out.Code, out.Imm = uint32(storeImm), n
	case s.At(x).Class.IsFloat():
		out = inst(opStore, storeVector|scalar(in.Size()), 4)
		fallthrough
	default:
		out.Ops[mach.A] = s.Use(x)
	}
	s.address(&out, in.A, in.Offset())
	s.Emit(out)
}

// update recognises a store of what was loaded from the same place and then changed by one instruction.
func (s selector) update(in *ssa.Inst) (code opcode, operand ssa.Value) {
	x := s.At(in.B)
	if int(x.Op) >= len(integerOps) || x.Op == ssa.Mul || integerOps[x.Op] == 0 || x.Class.IsFloat() || !s.IsOwn(in.B) {
		return 0, 0
	}
	isOld := func(v ssa.Value) bool {
		old := s.ownLoad(v)
		return old != nil && old.A == in.A && old.Offset() == in.Offset() && old.Size() == in.Size()
	}
	switch {
	case isOld(x.A):
		return integerOps[x.Op], x.B
	case isOld(x.B) && x.Op != ssa.Sub:
		return integerOps[x.Op], x.A
	}
	return 0, 0
}

// maxOpenBlit is the most bytes that are copied without a loop.
const maxOpenBlit = 256

func (s selector) blit(in *ssa.Inst) {
	if in.Imm >= 4 {
		out := mach.Inst{Op: opBlit, Imm: in.Imm}
		out.Ops[mach.A], out.Ops[mach.B] = s.Use(in.A).Late(), s.Use(in.B).Late()
		if in.Imm > maxOpenBlit {
			out.Ops[mach.Index] = s.Temp(mach.Ints)
		}
		s.Emit(out)
		return
	}
	for at := range in.Imm {
		get, put, piece := inst(opLoad, movzxb, 4), inst(opStore, store, 1), s.NewReg(mach.Ints)
		s.base(&get, in.B, at)
		s.define(piece, get)
		s.base(&put, in.A, at)
		put.Ops[mach.A] = mach.In(piece)
		s.Emit(put)
	}
}

func (s selector) choose(dst mach.Reg, in *ssa.Inst) {
	out, yes, no := s.test(opSelect, s.Test(in.A), false), in.B, in.C
	if out.Cond == ssa.FEq || out.Cond != ssa.FNe && s.dies(yes) && !s.dies(no) {
		out.Cond, yes, no = out.Cond.Not(), no, yes
	}
	out.Scale, out.Ops[mach.Index] = uint8(in.Class.Size()), s.Use(yes)
	if out.Cond == ssa.FNe {
		out.Ops[mach.Index] = out.Ops[mach.Index].Late() // its two moves cannot be turned round
	}
	s.tied(dst, no, out)
}

func (s selector) conversion(dst mach.Reg, in *ssa.Inst) {
	size, from := in.Class.Size(), s.At(in.A).Class
	switch in.Op {
	case ssa.SignExtend:
		if x := s.ownLoad(in.A); x != nil && (x.Size() == in.Size() || x.Size() < in.Size() && x.IsSigned()) {
			signed := *x
			signed.Aux |= ssa.Signed
			s.load(dst, &signed, size)
		} else {
			s.from(dst, in.A, inst(opLoad, extensions[1][in.Aux], size))
		}
	case ssa.ZeroExtend:
		s.from(dst, in.A, inst(opLoad, load, 4))
	case ssa.Convert:
		s.from(dst, in.A, inst(opLoad, convert|scalar(from.Size()), 4))
	case ssa.ToInt:
		s.from(dst, in.A, inst(opLoad, toInt|scalar(from.Size()), size))
	case ssa.ToFloat:
		s.from(dst, in.A, inst(opLoad, fromInt|scalar(size), from.Size()))
	case ssa.Join:
		out := mach.Inst{Op: opJoin}
		out.Ops[mach.A], out.Ops[mach.B] = s.Use(in.A), s.Use(in.B).OrMemory()
		s.define(dst, out)
	default:
		if in.Class.IsFloat() {
			s.from(dst, in.A, inst(opLoad, toVector, size))
			return
		}
		out := mach.Inst{Op: opFromVector, Size: uint8(size), Imm: int64(in.Aux)}
		out.Ops[mach.A] = s.Use(in.A)
		s.define(dst, out)
	}
}

func (s selector) float(dst mach.Reg, in *ssa.Inst) {
	if in.Op == ssa.Neg {
		out := inst(opBinary, xorps, 4)
		out.Ops[mach.B] = s.Use(s.Const(in.Class, -1<<(in.Class.Width()-1))) // in memory it would need 16 bytes
		s.tied(dst, in.A, out)
		return
	}
	s.binary(dst, in, inst(opBinary, floatOps[in.Op]|scalar(in.Class.Size()), 4))
}

func (s selector) binary(dst mach.Reg, in *ssa.Inst, out mach.Inst) {
	x, y, swaps := in.A, in.B, opcode(out.Code)&commutes != 0
	if swaps && !s.isMemory(y) && (s.isMemory(x) || s.dies(y) && !s.dies(x)) {
		x, y = y, x
	}
	s.source(&out, y)
	if !swaps {
		out.Ops[mach.B], out.Ops[mach.Index] = out.Ops[mach.B].Late(), out.Ops[mach.Index].Late()
	}
	s.tied(dst, x, out)
}

func (s selector) integer(dst mach.Reg, in *ssa.Inst) {
	size := in.Class.Size()
	n, fixed := s.immediate(in.B)
	inPlace := func(code opcode) {
		out := inst(opInPlace, code, size)
		out.Imm = n
		s.tied(dst, in.A, out)
	}
	switch op := in.Op; {
	case op == ssa.Neg:
		inPlace(neg)
	case op >= ssa.Shl && op <= ssa.Rotr && fixed:
		inPlace(shiftByImm(op))
	case op >= ssa.Shl && op <= ssa.Rotr:
		out := inst(opInPlace, shiftByCount(op), size)
		out.Uses, out.Clobbers, out.Ops[mach.A], out.Tied = mach.SetOf(cx), mach.SetOf(cx), s.Use(in.A), true
		s.Put(cx, in.B)
		s.define(dst, out)
	case op > ssa.Xor && op != ssa.Sub:
		s.double(dst, in)
	case (op == ssa.Add || op == ssa.Sub) && s.carry(dst, in):
	case op == ssa.Add && s.wantsLea(in):
		out := inst(opLoad, lea, size)
		s.sum(&out, in.A, in.B, 0)
		s.define(dst, out)
	case !fixed:
		s.binary(dst, in, inst(opBinary, integerOps[op], size))
	case op == ssa.Mul:
		s.multiply(dst, in, n)
	case op == ssa.And && (n == 0xff || n == 0xffff):
		s.from(dst, in.A, inst(opLoad, extensions[0][bits.Len64(uint64(n))/8], 4))
	case op == ssa.Xor && n == -1:
		inPlace(not)
	default:
		inPlace(integerOps[op].withImm())
	}
}

// wantsLea reports whether an addition can take in a shift, a second addition or a constant address.
func (s selector) wantsLea(in *ssa.Inst) bool {
	_, fixed := s.immediate(in.B)
	absorbs := func(v ssa.Value) bool {
		var offset int64
		_, scale := s.scaled(v)
		place, isPlace := s.PlaceOf(s.At(v))
		if fixed {
			return isPlace || s.Own(v, ssa.Add) != nil && !s.isMemory(s.At(v).A) && !s.isMemory(s.At(v).B)
		}
		return scale > 0 && s.IsOwn(v) || place.InFrame() || s.peel(v, 0, &offset) != v
	}
	return absorbs(in.A) || !fixed && absorbs(in.B)
}

// carry adds or subtracts the outcome of an unsigned comparison straight from the flags, as long arithmetic on i386 does.
func (s selector) carry(dst mach.Reg, in *ssa.Inst) bool {
	x, y := in.A, in.B
	if in.Op == ssa.Add && s.At(x).Op == ssa.Cmp {
		x, y = y, x
	}
	test := s.Own(y, ssa.Cmp)
	if test == nil || test.Cond() != ssa.Below {
		return false
	}
	out := s.test(opCarry, test, false)
	if out.Cond != ssa.Below {
		out.Code, out.Cond = uint32(cmp.toRM()), ssa.Below
	}
	out.Scale = uint8(in.Class.Size())
	if in.Op == ssa.Sub {
		out.Cond = ssa.AboveEq
	}
	s.tied(dst, x, out)
	return true
}

func (s selector) multiply(dst mach.Reg, in *ssa.Inst, n int64) {
	out := inst(opLoad, imulImm, in.Class.Size())
	if n != 3 && n != 5 && n != 9 {
		out.Imm = n
		s.from(dst, in.A, out)
		return
	}
	x := s.Use(in.A)
	out.Code, out.Place.Kind, out.Ops[mach.B], out.Ops[mach.Index], out.Scale = uint32(lea), mach.AtRegs, x, x, uint8(bits.TrailingZeros64(uint64(n-1)))
	s.define(dst, out)
}

// double selects the multiplications and divisions that work on dx and ax.
func (s selector) double(dst mach.Reg, in *ssa.Inst) {
	out, result := inst(opDouble, onDouble(in.Op), in.Class.Size()), dx
	out.Uses, out.Clobbers = mach.SetOf(ax), mach.SetOf(ax, dx)
	x, y := in.A, in.B
	if in.Op < ssa.Div && s.At(y).Op == ssa.Const {
		x, y = y, x
	}
	out.Ops[mach.B] = s.Use(y).OrMemory()
	if in.Op >= ssa.Div {
		out.Ops[mach.B] = out.Ops[mach.B].Late()
	}
	s.Put(ax, x)
	s.Emit(out)
	if in.Op == ssa.Div || in.Op == ssa.UDiv {
		result = ax
	}
	s.Move(dst, result)
}
