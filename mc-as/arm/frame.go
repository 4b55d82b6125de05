package arm

// Below the function's stack arguments lie r0 to r3 if it has a va_list, the saved integer registers, the saved
// doubles, and the locals. The frame pointer, if there is one, points just above the locals.

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"mc/lib/mem"
	"mc/mc-as/armfamily"
	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

const (
	argRegs  = 0b1111
	homeSize = 16
)

func (e encoder) locals() int64 { return mem.AlignUp(e.Frame.Locals, 8) }

func (e encoder) locate(place mach.Place) (mach.Reg, int64) {
	return armfamily.Locate(&e.Frame, place, e.locals(), sp, fp)
}

// saves lists the saved registers: a bit for each integer one, and a run of doubles.
type saves struct {
	ints           uint32
	first, doubles uint32
}

func (e encoder) saves() (s saves) {
	used := e.Frame.Used & (registers.CalleeSaved | mach.SetOf(lr))
	if floats := uint32(used >> d0); floats != 0 {
		s.first = uint32(bits.TrailingZeros32(floats))
		s.doubles = uint32(bits.Len32(floats)) - s.first
	}
	// Popping a saved lr into pc returns for nothing, and that push is the first touch of a frame that is probed.
	if s.ints = uint32(used); s.ints != 0 || e.Frame.Calls || e.locals() > mach.MaxUnprobed {
		s.ints |= 1 << lr
	}
	if bits.OnesCount32(s.ints)%2 == 1 && (e.Frame.Calls || e.Frame.Dynamic || e.locals() > 0) {
		s.ints |= 1 << scratch // only to align the stack
	}
	return s
}

func (e encoder) takesEnv() bool {
	return slices.ContainsFunc(e.Source.Blocks[0].Insts, func(v ssa.Value) bool {
		return e.Source.At(v).Op == ssa.Param && mach.Reg(e.Source.At(v).Aux) == env
	})
}

// claimRegisters notes the registers that the frame and the encoder need, besides those that were allocated.
func (e encoder) claimRegisters() {
	if e.takesEnv() {
		e.Frame.Used |= mach.SetOf(env)
	}
	if e.Frame.HasPointer {
		e.Frame.Used |= mach.SetOf(fp)
	}
	for i := range e.Insts {
		if in := &e.Insts[i]; in.Op == mach.Move && in.Ops[mach.Dst].Reg.IsSpill() && in.Ops[mach.A].Reg.IsSpill() {
			e.Frame.Used |= mach.SetOf(e.carrier(in.Size))
		}
	}
}

func (target) Prologue(to *mach.Emitter) {
	e := encoder{to}
	e.claimRegisters()
	s, locals := e.saves(), e.locals()
	e.Frame.Size = 4*int64(bits.OnesCount32(s.ints)) + 8*int64(s.doubles) + locals
	if e.Source.HomesArgs {
		e.Frame.Size += homeSize
		e.Word(push | argRegs)
	}
	if s.ints != 0 {
		e.Word(pushWord(s.ints))
	}
	if s.doubles > 0 {
		e.Word(vpush | s.first<<12 | 2*s.doubles)
	}
	if e.Frame.HasPointer {
		e.move(fp, sp, 4)
	}
	if e.takesEnv() {
		e.move(env, scratch, 4)
	}
	if locals > probeStep {
		e.moveConst(scratch, uint32(locals))
		e.takeProbing()
	} else if e.addConst(sp, sp, -locals); locals > mach.MaxUnprobed {
		e.probe()
	}
	e.Code.Unwind = e.unwinding(s)
}

// pushWord uses a plain store for one register, where push is deprecated.
func pushWord(regs uint32) uint32 {
	if regs == 1<<lr {
		return withOffset(str|updates, -4) | rd(lr) | rn(sp)
	}
	return push | regs
}

func popWord(regs uint32) uint32 {
	if bits.OnesCount32(regs) == 1 {
		return withOffset(ldr&^early, 4) | rd(mach.Reg(bits.TrailingZeros32(regs))) | rn(sp)
	}
	return pop | regs
}

// probeStep is the largest part of a page that a store can step over, and a subtraction name.
const probeStep = mach.PageSize - 16

func (e encoder) probe() { e.access(ldr, scratch, sp, 0) }

// takeProbing lowers the stack pointer by the size in the scratch register, touching each page.
func (e encoder) takeProbing() {
	step, _ := rotated(probeStep)
	again := e.Bind(e.NewLabel())
	e.Word(sub | setsFlags | rd(scratch) | rn(scratch) | step)
	e.Word(when(armfamily.HI, withOffset(str|updates, -probeStep)|rd(scratch)|rn(sp)))
	e.JumpIf(armfamily.HI, again)
	e.addConst(scratch, scratch, probeStep)
	e.Word(sub | rd(sp) | rn(sp) | rm(scratch))
	e.probe()
}

// alloca aligns its result to 16 bytes, which is more than the stack has on entry.
func (e encoder) alloca(dst, size mach.Reg) {
	e.Word(bic | immediate | rd(sp) | rn(sp) | 15)
	e.probe()
	e.move(scratch, size, 4)
	e.takeProbing()
	e.addConst(dst, sp, e.Frame.CallArgs)
}

func (e encoder) epilogue() {
	if e.Source.Naked {
		e.Word(bx | rm(lr))
		return
	}
	s := e.saves()
	if e.Frame.HasPointer {
		e.move(sp, fp, 4)
	} else {
		e.addConst(sp, sp, e.locals())
	}
	if s.doubles > 0 {
		e.Word(vpop | s.first<<12 | 2*s.doubles)
	}
	if s.ints != 0 && !e.Source.HomesArgs {
		e.Word(popWord(s.ints&^(1<<lr) | 1<<pc))
		return
	}
	if s.ints != 0 {
		e.Word(popWord(s.ints))
	}
	if e.Source.HomesArgs {
		e.addConst(sp, sp, homeSize)
	}
	e.Word(bx | rm(lr))
}

// unwinding returns the instructions of the exception ABI, section 10.3, that undo the prologue.
func (e encoder) unwinding(s saves) []byte {
	const setSP, addLarge, popDoubles, popRun, popSet = 0x90, 0xb2, 0xc9, 0xa8, 0x80
	code := []byte{}
	release := func(size int64) {
		if size >= 0x204 {
			code = binary.AppendUvarint(append(code, addLarge), uint64(size-0x204)/4)
			return
		}
		for ; size > 0; size -= 0x100 {
			code = append(code, byte(min(size, 0x100)/4-1))
		}
	}
	if e.Frame.HasPointer {
		code = append(code, setSP|byte(fp))
	} else {
		release(e.locals())
	}
	if s.doubles > 0 {
		code = append(code, popDoubles, byte(s.first<<4|(s.doubles-1)))
	}
	if run := s.ints &^ (1 << lr) >> r4; run != 0 && run < 1<<8 && run&(run+1) == 0 {
		code = append(code, popRun|byte(bits.Len32(run)-1))
	} else if s.ints != 0 {
		code = append(code, popSet|byte(s.ints>>12), byte(s.ints>>4))
	}
	if e.Source.HomesArgs {
		release(homeSize)
	}
	return code
}
