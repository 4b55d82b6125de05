package aarch64

// Below the function's stack arguments lie the saved registers, with x29 and x30 lowest, so that the store that saves
// those two also makes room for all. x29 then points at them, and the locals follow. A function that calls nothing
// saves only what it changes.

import (
	"math/bits"

	"mc/lib/mem"
	"mc/mc-as/armfamily"
	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

// saved is one or two registers that one instruction keeps.
type saved struct {
	regs   []mach.Reg
	offset int64
}

func (e encoder) locals() int64 { return mem.AlignUp(e.Frame.Locals, 16) }

// hasRecord reports whether x29 and x30 are saved. That store is also the first touch of a frame that is probed.
func (e encoder) hasRecord() bool {
	return e.Frame.Calls || e.Frame.HasPointer || e.locals() > mach.MaxUnprobed
}

func (e encoder) locate(place mach.Place) (mach.Reg, int64) {
	return armfamily.Locate(&e.Frame, place, e.locals(), sp, fp)
}

// saves lists the saved registers from the lowest address up, and returns the size of their area.
func (e encoder) saves() (list []saved, size int64) {
	set := e.Frame.Used & registers.CalleeSaved
	regs := make([]mach.Reg, 0, 2+bits.OnesCount64(uint64(set)))
	if e.hasRecord() {
		regs = append(regs, fp, lr)
	}
	for regs = append(regs, set.List()...); len(regs) > 0; {
		n := 1
		if len(regs) > 1 && regs[0].IsFloat() == regs[1].IsFloat() {
			n = 2
		}
		list, regs, size = append(list, saved{regs[:n], size}), regs[n:], size+8*int64(n)
	}
	return list, mem.AlignUp(size, 16)
}

// transfer stores or loads saved registers. Those at the bottom also take or give back the area.
func (e encoder) transfer(op uint32, s saved, area int64) {
	word := accessWord(op, e.Banks[s.regs[0]], 8)
	pairMode, mode, offset := pairAt, uint32(0), s.offset
	if offset == 0 && op == store {
		pairMode, mode, offset = pairPre, preIndexed, -area
	} else if offset == 0 {
		pairMode, mode, offset = pairPost, postIndexed, area
	}
	if len(s.regs) == 2 {
		e.pair(pairMode, word, s.regs[0], s.regs[1], sp, offset)
	} else if mode == 0 {
		e.access(access{word, s.regs[0], sp, offset})
	} else {
		e.Word(word | mode | uint32(offset)&0x1ff<<12 | rn(sp) | rd(s.regs[0]))
	}
}

// column returns a register's number in DWARF.
func column(r mach.Reg) uint8 {
	if r.IsFloat() {
		return uint8(64 + r - v0)
	}
	return uint8(r)
}

func (target) Prologue(to *mach.Emitter) {
	e := encoder{to}
	list, area := e.saves()
	e.Frame.Size = area + e.locals()
	for _, s := range list {
		e.transfer(store, s, area)
		if s.offset == 0 {
			e.CFI(mach.CFAIs, column(sp), area)
		}
		for i, r := range s.regs {
			e.CFI(mach.SavedAt, column(r), area-s.offset-8*int64(i))
		}
		if s.regs[0] == fp {
			e.addConst(fp, sp, 0)
			e.CFI(mach.CFAIs, column(fp), area)
		}
	}
	switch locals := e.locals(); {
	case locals > mach.PageSize:
		e.moveConst(ssa.L, scratch, locals)
		e.takeProbing()
	case locals > 0:
		e.addConst(sp, sp, -locals)
		if !e.hasRecord() {
			e.CFI(mach.CFAIs, column(sp), e.Frame.Size)
		}
		if locals > mach.MaxUnprobed {
			e.Word(probe)
		}
	}
	e.pairAccesses()
}

// probe reads the word at the stack pointer, and drops it.
const probe = loadX | uint32(sp)<<5 | uint32(zr)

// takeProbing lowers the stack pointer by the size in the scratch register, a page at a time.
func (e encoder) takeProbing() {
	const step = farScratch
	e.moveConst(ssa.L, step, mach.PageSize)
	again := e.Bind(e.NewLabel())
	e.Word(sub | setsFlags | wide | rd(zr) | rn(scratch) | rm(step))
	e.Word(csel | wide | armfamily.LO<<12 | rd(step) | rn(scratch) | rm(step))
	e.Word(sub | wide | extended | uxtx | rd(sp) | rn(sp) | rm(step))
	e.Word(probe)
	e.Word(sub | wide | rd(scratch) | rn(scratch) | rm(step))
	e.JumpIf(cbz|nonzero|wide|rd(scratch), again)
}

func (e encoder) alloca(dst, size mach.Reg) {
	e.Word(probe)
	e.move(scratch, size)
	e.takeProbing()
	e.addConst(dst, sp, e.Frame.CallArgs)
}

func (e encoder) epilogue() {
	if e.Frame.Size == 0 {
		e.Word(ret)
		return
	}
	list, area := e.saves()
	e.CFI(mach.Remember, 0, 0)
	if locals := e.locals(); e.Frame.HasPointer || locals >= mach.PageSize {
		e.addConst(sp, fp, 0)
	} else if locals > 0 {
		e.addConst(sp, sp, locals)
		if !e.hasRecord() {
			e.CFI(mach.CFAIs, column(sp), area)
		}
	}
	for i := len(list) - 1; i >= 0; i-- {
		e.transfer(load, list[i], area)
	}
	for _, s := range list {
		for _, r := range s.regs {
			e.CFI(mach.Restored, column(r), 0)
		}
	}
	if area > 0 {
		e.CFI(mach.CFAIs, column(sp), 0)
	}
	e.Word(ret)
	e.CFI(mach.Recall, 0, 0)
}
