package aarch64

import (
	"debug/elf"

	"mc/mc-as/armfamily"
	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

type encoder struct{ *mach.Emitter }

func (target) Encode(to *mach.Emitter, in *mach.Inst) {
	e, class := encoder{to}, ssa.IntClass(int64(in.Size))
	dst, x, y, index := in.Ops[mach.Dst].Reg, in.Ops[mach.A].Reg, in.Ops[mach.B].Reg, in.Ops[mach.Index].Reg
	if a, ok := e.accessOf(in); ok {
		e.access(a)
		return
	}
	switch in.Op {
	case opPlain:
		e.Word(in.Code | rd(dst) | rn(x) | rm(y) | ra(index))
	case mach.Move:
		e.move(dst, x)
	case opIndexed:
		e.Word(in.Code | rd(dst|x) | rn(y) | rm(index))
	case opAccess:
		e.relocated(elf.R_AARCH64_ADR_PREL_PG_HI21, in.Place, adrp|rd(farScratch))
		e.relocated(lowRelocs[accessScale(in.Code)], in.Place, in.Code|scaledOffset|rn(farScratch)|rd(dst|x))
	case opConst:
		e.moveConst(class, dst, in.Imm)
	case opFloatConst:
		e.moveConst(class, scratch, in.Imm)
		e.Word(fmovToFloat | sized(class) | sized(class+ssa.S-ssa.W) | rn(scratch) | rd(dst))
	case opAddress:
		e.addressOf(dst, in.Place)
	case opFromGOT:
		e.relocated(elf.R_AARCH64_ADR_GOT_PAGE, in.Place, adrp|rd(dst))
		e.relocated(elf.R_AARCH64_LD64_GOT_LO12_NC, in.Place, loadX|rn(dst)|rd(dst))
	case opThread:
		e.thread(dst, ssa.Access(in.Code), in.Place)
	case opChoose:
		e.Word(in.Code | rn(x) | rm(y))
		e.Word(uint32(in.Imm) | armfamily.Condition(in.Cond)<<12 | rd(dst) | rn(index) | rm(in.Ops[mach.Extra].Reg))
	case opBlit:
		e.blit(in)
	case opAlloca:
		e.alloca(dst, x)
	case mach.Call:
		if in.Place.Kind == mach.AtSymbol {
			e.relocated(elf.R_AARCH64_CALL26, in.Place, bl)
		} else {
			e.Word(blr | rn(mach.Reg(in.Place.Disp)))
		}
	case mach.Return:
		e.epilogue()
	case mach.Trap:
		e.Word(udf)
	}
}

// These two have an immediate of zero, for a relocation to fill.
const (
	loadX = load | 3<<30 | scaledOffset
	addX  = add ^ addImmediate | wide
)

func (e encoder) relocated(kind elf.R_AARCH64, symbol mach.Place, word uint32) {
	e.Reloc(uint32(kind), symbol.ID, int64(symbol.Disp))
	e.Word(word)
}

// move copies between two registers or two spill slots. Vector registers are copied whole, which most processors do
// by renaming, and which keeps a variadic argument of 16 bytes intact.
func (e encoder) move(dst, src mach.Reg) {
	switch {
	case dst.IsSpill():
		e.access(e.spill(load, scratch, src))
		e.access(e.spill(store, scratch, dst))
	case dst.IsFloat():
		e.Word(orrVector | rd(dst) | rn(src) | rm(src))
	default:
		e.Word(orr | wide | rd(dst) | rn(zr) | rm(src))
	}
}

func (e encoder) moveConst(class ssa.Class, dst mach.Reg, n int64) {
	var room [4]uint32
	for _, word := range moveWords(room[:0], class, dst, n) {
		e.Word(word)
	}
}

// addConst adds a number to a register. Either register may be the stack pointer.
func (e encoder) addConst(dst, src mach.Reg, n int64) {
	if word, ok := withImmediate(add|wide, n); ok {
		e.Word(word | rn(src) | rd(dst))
	} else if low := n % (1 << 12); armfamily.Fits(n, 24) {
		e.addConst(dst, src, n-low)
		e.addConst(dst, dst, low)
	} else {
		e.moveConst(ssa.L, farScratch, n)
		e.Word(add | wide | extended | uxtx | rm(farScratch) | rn(src) | rd(dst))
	}
}

func (e encoder) addressOf(dst mach.Reg, place mach.Place) {
	if place.InFrame() {
		base, offset := e.locate(place)
		e.addConst(dst, base, offset)
		return
	}
	e.relocated(elf.R_AARCH64_ADR_PREL_PG_HI21, place, adrp|rd(dst))
	e.relocated(elf.R_AARCH64_ADD_ABS_LO12_NC, place, addX|rn(dst)|rd(dst))
}

// thread writes the sequences of the System V ABI for AArch64, which linkers recognise and shorten.
func (e encoder) thread(dst mach.Reg, access ssa.Access, symbol mach.Place) {
	switch access {
	case ssa.LocalExec:
		e.Word(mrsTP | rd(dst))
		e.relocated(elf.R_AARCH64_TLSLE_ADD_TPREL_HI12, symbol, addX|1<<22|rn(dst)|rd(dst))
		e.relocated(elf.R_AARCH64_TLSLE_ADD_TPREL_LO12_NC, symbol, addX|rn(dst)|rd(dst))
		return
	case ssa.InitialExec:
		e.relocated(elf.R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21, symbol, adrp|rd(dst))
		e.relocated(elf.R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC, symbol, loadX|rn(dst)|rd(dst))
	default:
		e.relocated(elf.R_AARCH64_TLSDESC_ADR_PAGE21, symbol, adrp|rd(x0))
		e.relocated(elf.R_AARCH64_TLSDESC_LD64_LO12_NC, symbol, loadX|rn(x0)|rd(x1))
		e.relocated(elf.R_AARCH64_TLSDESC_ADD_LO12_NC, symbol, addX|rn(x0)|rd(x0))
		e.relocated(elf.R_AARCH64_TLSDESC_CALL, symbol, blr|rn(x1))
		dst = x0
	}
	e.Word(mrsTP | rd(scratch))
	e.Word(add | wide | rd(dst) | rn(scratch) | rm(dst))
}
