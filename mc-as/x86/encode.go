package x86

import (
	"debug/elf"
	"math"

	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

func (m *machine) Encode(to *mach.Emitter, in *mach.Inst) {
	e := encoder{to, m}
	dst, a, code, size := in.Ops[mach.Dst].Reg, in.Ops[mach.A].Reg, opcode(in.Code), int64(in.Size)
	switch in.Op {
	case mach.Move:
		e.move(dst, a, size)
	case mach.Call:
		e.call(in)
	case mach.Return:
		e.ret(&e.Source.Sites[in.Imm])
	case mach.Trap:
		e.Bytes(0x0f, 0x0b)
	case opConst:
		e.constant(dst, size, in.Imm)
	case opLoad:
		e.load(code, size, dst, e.rm(in), in.Imm)
	case opStore:
		e.store(code, size, a, e.rm(in), in.Imm)
	case opBinary:
		e.binary(code, size, dst, a, e.rm(in))
	case opInPlace:
		e.inPlace(code, size, dst, a, in.Imm)
	case opFromVector:
		if in.Imm == 1 {
			e.putImm(pshufd, 4, e.scratch(), direct(a), 1)
			a = e.scratch()
		}
		e.put(fromVector, size, a, direct(dst))
	case opJoin:
		e.put(toVector, 4, dst, direct(a))
		e.put(toVector, 4, e.scratch(), e.rm(in))
		e.put(punpckldq, 4, dst, direct(e.scratch()))
	case opDouble:
		e.double(code, size, e.rm(in))
	case opSet:
		e.set(dst, in)
	case opSelect:
		e.choose(dst, a, in.Ops[mach.Index].Reg, in)
	case opCarry:
		e.test(in)
		e.move(dst, a, int64(in.Scale))
		e.put([...]opcode{adc, sbb}[in.Cond&1].withImm(), int64(in.Scale), 0, direct(dst))
	case opSwitch:
		e.put(jumpRM, 4, 0, e.rm(in))
	case opFromGOT:
		rm := e.rm(in)
		// In a fixed executable, GNU ld makes a 32-bit number of GOTPCRELX, and fails if a script puts data above 2 GiB.
		rm.reloc = e.pick(elf.R_X86_64_GOTPCREL, elf.R_386_GOT32X)
		if e.PIC {
			rm.reloc = e.pick(elf.R_X86_64_REX_GOTPCRELX, elf.R_386_GOT32X)
		}
		e.put(load, e.word, dst, rm)
	case opGOT:
		e.findGOT(dst)
	case opThread:
		e.thread(dst, in)
	case opBlit:
		e.blit(a, in.Ops[mach.B].Reg, in.Ops[mach.Index].Reg, in.Imm)
	case opAlloca:
		e.alloca(dst, a)
	case opSyscall:
		e.syscall(in.Imm > 0)
	}
}

func (e encoder) scratch() mach.Reg { return e.regs.Scratch[mach.Floats] }

// move copies between registers of either bank and spill slots. It leaves the flags as they are.
func (e encoder) move(dst, src mach.Reg, size int64) {
	switch {
	case dst == src:
	case dst.IsSpill() && src.IsSpill():
		e.move(e.scratch(), src, size)
		e.move(dst, e.scratch(), size)
	case dst.IsFloat() && src.IsFloat():
		e.put(movaps, 4, dst, direct(src))
	case dst.IsFloat() && src.IsSpill():
		e.put(loadVector|scalar(size), 4, dst, e.home(src))
	case dst.IsSpill() && src.IsFloat():
		e.put(storeVector|scalar(size), 4, src, e.home(dst))
	case dst.IsFloat():
		e.put(toVector, size, dst, direct(src))
	case src.IsFloat():
		e.put(fromVector, size, src, direct(dst))
	case dst.IsSpill():
		e.put(store, size, src, e.home(dst))
	default:
		e.put(load, size, dst, e.home(src))
	}
}

func (e encoder) constant(dst mach.Reg, size, n int64) {
	switch {
	case dst.IsSpill():
		e.putImm(storeImm, e.word, 0, e.home(dst), n)
	case dst.IsFloat():
		e.put(xorps, 4, dst, direct(dst))
	case n == 0:
		e.put(xor, 4, dst, direct(dst))
	case size == 4 || n > 0 && n <= math.MaxUint32:
		e.short(0xb8, 0, dst)
		e.Word(uint32(n))
	case n == int64(int32(n)):
		e.putImm(storeImm, 8, 0, direct(dst), n)
	default:
		e.short(0xb8, 8, dst)
		e.Word(uint32(n))
		e.Word(uint32(n >> 32))
	}
}

// lacksByte reports whether a register's low byte has no name.
func (e encoder) lacksByte(r mach.Reg) bool { return !e.is64() && r >= sp }

func (e encoder) load(code opcode, size int64, dst mach.Reg, rm operand, imm int64) {
	if code&merges != 0 && !rm.is(dst) {
		e.put(xorps, 4, dst, direct(dst))
	}
	switch {
	case code&fromByte == 0 || rm.inMemory || !e.lacksByte(rm.base):
		e.putImm(code, size, dst, rm, imm)
	case code == movzxb:
		e.inPlace(and.withImm(), 4, dst, rm.base, 0xff)
	default:
		e.inPlace(shiftByImm(ssa.Shl), 4, dst, rm.base, 24)
		e.inPlace(shiftByImm(ssa.Sar), 4, dst, dst, 24)
	}
}

func (e encoder) store(code opcode, size int64, src mach.Reg, rm operand, imm int64) {
	if size > 1 || code&hasDigit != 0 || !e.lacksByte(src) {
		e.putImm(code, size, src, rm, imm)
		return
	}
	// The value changes places with a register that has a low byte, and that the address does not need.
	other := ax
	for rm.uses(other) {
		other++
	}
	for _, part := range [...]*mach.Reg{&rm.base, &rm.index} {
		if *part == src {
			*part = other
		}
	}
	e.put(xchg, 4, other, direct(src))
	e.put(code, 1, other, rm)
	e.put(xchg, 4, other, direct(src))
}

func (e encoder) binary(code opcode, size int64, dst, a mach.Reg, rm operand) {
	switch {
	case dst == a:
	case rm.is(dst):
		rm = direct(a)
	case rm.uses(dst):
		e.put(load, size, dst, rm)
		rm = direct(a)
	case code == add && !rm.inMemory:
		code, rm = lea, at(a, 0).plus(rm.base)
	default:
		e.move(dst, a, size)
	}
	e.put(code, size, dst, rm)
}

func (e encoder) inPlace(code opcode, size int64, dst, a mach.Reg, imm int64) {
	switch {
	case dst != a && code == add.withImm():
		e.put(lea, size, dst, at(a, imm))
	case dst != a && code == shiftByImm(ssa.Shl) && imm == 1:
		e.put(lea, size, dst, at(a, 0).plus(a))
	default:
		e.move(dst, a, size)
		e.putImm(code, size, 0, direct(dst), imm)
	}
}

func (e encoder) double(code opcode, size int64, rm operand) {
	switch code {
	case onDouble(ssa.UDiv):
		e.constant(dx, 4, 0)
	case onDouble(ssa.Div):
		e.short(0x98, byte(size&8), cx) // cdq or cqo
	}
	e.put(code, size, 0, rm)
}

// test sets the flags.
func (e encoder) test(in *mach.Inst) {
	code, rm := opcode(in.Code), e.rm(in)
	if code == cmp.withImm() && in.Imm == 0 && !rm.inMemory {
		e.put(test, int64(in.Size), rm.base, rm)
	} else {
		e.putImm(code, int64(in.Size), in.Ops[mach.Extra].Reg, rm, in.Imm)
	}
}

// Floats that are not ordered set the flags as if they were equal, and set the parity flag too.
func (m *machine) EncodeBranch(to *mach.Emitter, in *mach.Inst, cond ssa.Cond, label mach.Label) {
	encoder{to, m}.test(in)
	if cond == ssa.FEq {
		unordered := to.NewLabel()
		to.JumpIf(ifParity, unordered)
		to.JumpIf(ifEqual, label)
		to.Bind(unordered)
		return
	}
	to.JumpIf(conditions[cond], label)
	if cond == ssa.FNe {
		to.JumpIf(ifParity, label)
	}
}

func (e encoder) set(dst mach.Reg, in *mach.Inst) {
	code := setcc | opcode(conditions[in.Cond])
	switch {
	case e.lacksByte(dst):
		e.test(in)
		e.move(dst, ax, 4)
		e.put(code, 4, 0, direct(ax))
		e.put(movzxb, 4, ax, direct(ax))
		e.put(xchg, 4, ax, direct(dst))
	case e.rm(in).uses(dst) || regOf(in.Ops[mach.Extra]) == dst:
		e.test(in)
		e.put(code, 4, 0, direct(dst))
		e.put(movzxb, 4, dst, direct(dst))
	default:
		e.constant(dst, 4, 0)
		e.test(in)
		e.put(code, 4, 0, direct(dst))
	}
	if in.Cond == ssa.FEq || in.Cond == ssa.FNe {
		ordered := e.NewLabel()
		e.JumpIf(ifParity^1, ordered)
		e.constant(dst, 4, int64(in.Cond&1))
		e.Bind(ordered)
	}
}

func (e encoder) choose(dst, no, yes mach.Reg, in *mach.Inst) {
	cond, size := conditions[in.Cond], int64(in.Scale)
	e.test(in)
	if dst == yes {
		cond, yes, no = cond^1, no, yes
	}
	e.move(dst, no, size)
	e.put(cmov|opcode(cond), size, dst, direct(yes))
	if in.Cond == ssa.FNe {
		e.put(cmov|ifParity, size, dst, direct(yes))
	}
}

// blit copies through the scratch register. The last piece may overlap the one before.
func (e encoder) blit(to, from, counter mach.Reg, size int64) {
	step := int64(16)
	for step > size {
		step /= 2
	}
	piece := func(offset int64, index mach.Reg) {
		e.put(loadVector|scalar(step), 4, e.scratch(), at(from, offset).plus(index))
		e.put(storeVector|scalar(step), 4, e.scratch(), at(to, offset).plus(index))
	}
	if size <= maxOpenBlit {
		for offset := int64(0); offset < size; offset += step {
			piece(min(offset, size-step), noReg)
		}
		return
	}
	e.constant(counter, 4, size-step)
	again := e.Bind(e.NewLabel())
	piece(0, counter)
	e.putImm(sub.withImm(), 4, 0, direct(counter), step)
	e.JumpIf(ifGreater, again)
	piece(0, noReg)
}

// findGOT learns its own address by calling the next instruction, which processors know not to take for a call.
func (e encoder) findGOT(dst mach.Reg) {
	e.Bytes(0xe8, 0, 0, 0, 0)
	e.pushed(4)
	e.short(0x58, 0, dst)
	e.pushed(0)
	e.Bytes(0x81, 0xc0|byte(dst))
	e.field(uint32(elf.R_386_GOTPC), mach.GOTSymbol, 3)
}

// thread writes the exact sequences of "ELF Handling For Thread-Local Storage", which linkers recognise and shorten.
func (e encoder) thread(dst mach.Reg, in *mach.Inst) {
	access, symbol := ssa.Access(in.Code), in.Place.ID
	switch {
	case access == ssa.GeneralDynamic && e.is64():
		e.Bytes(0x66, 0x48, 0x8d, 0x3d)
		e.field(uint32(elf.R_X86_64_TLSGD), symbol, -4)
		e.Bytes(0x66, 0x66, 0x48, 0xe8)
		e.field(uint32(elf.R_X86_64_PLT32), mach.TLSSymbol, -4)
		return
	case access == ssa.GeneralDynamic:
		e.Bytes(0x8d, 0x04, 0x1d)
		e.field(uint32(elf.R_386_TLS_GD), symbol, 0)
		e.Bytes(0xe8)
		e.field(uint32(elf.R_386_PLT32), mach.TLSSymbol, -4)
		return
	case e.is64():
		e.Bytes(0x64, 0x48|highBit(dst)<<2, 0x8b, byte(dst&7)<<3|4, 0x25, 0, 0, 0, 0) // from %fs:0
	default:
		e.Bytes(0x65, 0x8b, byte(dst)<<3|5, 0, 0, 0, 0) // from %gs:0
	}
	rm := e.rm(in)
	if access == ssa.LocalExec {
		rm.base, rm.reloc = dst, e.pick(elf.R_X86_64_TPOFF32, elf.R_386_TLS_LE)
		e.put(lea, e.word, dst, rm)
	} else {
		rm.reloc = e.pick(elf.R_X86_64_GOTTPOFF, elf.R_386_TLS_GOTIE)
		e.put(add, e.word, dst, rm)
	}
}
