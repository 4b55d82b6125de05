package arm

import (
	"debug/elf"
	"math/bits"

	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

type encoder struct{ *mach.Emitter }

func (target) Encode(to *mach.Emitter, in *mach.Inst) {
	e := encoder{to}
	dst, x, y, index := in.Ops[mach.Dst].Reg, in.Ops[mach.A].Reg, in.Ops[mach.B].Reg, in.Ops[mach.Index].Reg
	switch in.Op {
	case opPlain:
		e.Word(in.Code | rd(dst) | rn(x) | rm(y))
	case mach.Move:
		e.move(dst, x, in.Size)
	case opAccess:
		base, offset := y, int64(in.Place.Disp)
		if in.Place.InFrame() {
			base, offset = e.locate(in.Place)
		}
		e.access(in.Code, dst|x, base, offset)
	case opIndexed:
		e.Word(in.Code | rd(dst|x) | rn(y) | rm(index))
	case opMultiply:
		e.Word(in.Code | rn(dst) | rm(x) | rs(y) | rd(index))
	case opJoin:
		e.Word(vmovJoin | rm(dst) | rd(x) | rn(y))
	case opMaskedShift:
		e.Word(and | immediate | rd(scratch) | rn(x) | 31)
		e.Word(in.Code | rd(dst) | rs(scratch) | rm(y))
	case opConst:
		e.moveConst(dst, uint32(in.Imm))
	case opFloatConst:
		e.floatConst(dst, in)
	case opAddress:
		e.addressOf(dst, in.Place)
	case opFromGOT:
		e.fromLiteral(elf.R_ARM_GOT_PREL, in.Place, dst, withIndex(ldr))
	case opThread:
		e.thread(dst, ssa.Access(in.Code), in.Place)
	case opChoose:
		e.choose(in)
	case opCarry:
		e.compare(in)
		e.Word(uint32(in.Imm) | rd(dst) | rn(index) | rm(in.Ops[mach.Extra].Reg))
	case opBlit:
		e.blit(in)
	case opAlloca:
		e.alloca(dst, x)
	case mach.Call:
		e.call(in)
	case mach.Return:
		e.epilogue()
	case mach.Trap:
		e.Word(udf)
	}
}

func (e encoder) callSymbol(symbol int32) {
	e.Reloc(uint32(elf.R_ARM_CALL), symbol, -ahead)
	e.Word(bl)
}

func (e encoder) call(in *mach.Inst) {
	if in.Place.Kind == mach.AtSymbol {
		e.callSymbol(in.Place.ID)
		return
	}
	callee := mach.Reg(in.Place.Disp)
	if callee != env {
		e.move(scratch, env, 4)
	}
	e.Word(blx | rm(callee))
}

func (e encoder) moveConst(dst mach.Reg, n uint32) {
	word, ok := withImmediate(mov, n)
	if !ok {
		e.Word(movw | rd(dst) | half(n))
		word = movt | half(n>>16)
	}
	e.Word(word | rd(dst))
}

// addConst adds a number to a register, 8 bits at a time.
func (e encoder) addConst(dst, src mach.Reg, n int64) {
	op := add
	if n < 0 {
		op, n = sub, -n
	}
	for rest := uint32(n); rest != 0 || dst != src; src = dst {
		part := rest & (0xff << (bits.TrailingZeros32(rest) &^ 1))
		word, _ := withImmediate(op, part)
		e.Word(word | rd(dst) | rn(src))
		rest -= part
	}
}

// skip jumps over so many words of data.
func (e encoder) skip(words uint32) { e.Word(b | (words - 1)) }

func (e encoder) floatConst(dst mach.Reg, in *mach.Inst) {
	switch low, high := uint32(in.Imm), uint32(in.Imm>>32); {
	case in.Size == 4:
		e.moveConst(scratch, low)
		e.Word(vmovToFloat | rn(dst) | rd(scratch))
	case low == high:
		e.moveConst(scratch, low)
		e.Word(vmovJoin | rm(dst) | rd(scratch) | rn(scratch))
	default:
		e.access(vstr|double|loads, dst, pc, 8-ahead)
		e.skip(2)
		e.Literal(low)
		e.Literal(high)
	}
}

func (e encoder) addressOf(dst mach.Reg, place mach.Place) {
	switch {
	case place.InFrame():
		base, offset := e.locate(place)
		e.addConst(dst, base, offset)
	case place.Disp != 0: // a REL object has only 16 bits for the addend of a movw
		e.fromLiteral(elf.R_ARM_REL32, place, dst, add)
	default:
		e.Reloc(uint32(elf.R_ARM_MOVW_PREL_NC), place.ID, -8-ahead)
		e.Word(movw | rd(dst))
		e.Reloc(uint32(elf.R_ARM_MOVT_PREL), place.ID, -4-ahead)
		e.Word(movt | rd(dst))
		e.Word(add | rd(dst) | rn(pc) | rm(dst))
	}
}

// fromLiteral loads a relocated distance, and applies an add or a load to pc and that. The distance lies in the code,
// at the very place that pc then points to, so no function is too large to reach it.
func (e encoder) fromLiteral(kind elf.R_ARM, symbol mach.Place, dst mach.Reg, word uint32) {
	e.access(ldr, dst, pc, 12-ahead)
	e.Word(word | rd(dst) | rn(pc) | rm(dst))
	e.literal(kind, symbol)
}

func (e encoder) literal(kind elf.R_ARM, symbol mach.Place) {
	e.skip(1)
	e.Reloc(uint32(kind), symbol.ID, int64(symbol.Disp))
	e.Literal(0)
}

func (e encoder) thread(dst mach.Reg, access ssa.Access, symbol mach.Place) {
	switch access {
	case ssa.LocalExec:
		e.access(ldr, dst, pc, 8-ahead)
		e.literal(elf.R_ARM_TLS_LE32, symbol)
	case ssa.InitialExec:
		e.fromLiteral(elf.R_ARM_TLS_IE32, symbol, dst, withIndex(ldr))
	default:
		e.fromLiteral(elf.R_ARM_TLS_GD32, symbol, r0, add)
		e.callSymbol(mach.TLSSymbol)
		return
	}
	e.Word(mrcTP | rd(scratch))
	e.Word(add | rd(dst) | rn(scratch) | rm(dst))
}
