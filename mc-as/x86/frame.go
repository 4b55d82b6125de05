package x86

import (
	"debug/elf"
	"slices"

	"mc/lib/mem"
	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

// saved returns the registers that the prologue pushes, in order.
func (e encoder) saved(room *[8]mach.Reg) []mach.Reg {
	regs, set := room[:0], e.Frame.Used&e.regs.CalleeSaved
	if e.Frame.HasPointer {
		regs = append(regs, bp)
	}
	for r := r15; r >= bx; r-- {
		if set.Has(r) {
			regs = append(regs, r)
		}
	}
	return regs
}

// depth records that the stack pointer is now the given distance below the stack arguments.
func (e encoder) depth(n int64) {
	if !e.Frame.HasPointer {
		e.CFI(mach.CFAIs, e.dwarf(sp), n)
	}
}

// pushed records that the stack pointer is, for a moment, n bytes lower than the prologue left it.
func (e encoder) pushed(n int64) {
	e.Frame.Extra = max(e.Frame.Extra, n)
	e.depth(e.Frame.Size + n)
}

func (e encoder) grow(n int64) { e.putImm(sub.withImm(), e.word, 0, direct(sp), n) }

// touch reads the top of the stack, which faults on a guard page.
func (e encoder) touch() { e.put(test, 4, ax, at(sp, 0)) }

func (m *machine) Prologue(to *mach.Emitter) {
	e, frame, depth := encoder{to, m}, &to.Frame, m.word
	for _, r := range e.saved(new([8]mach.Reg)) {
		e.short(0x50, 0, r)
		depth += e.word
		if r == bp && frame.HasPointer {
			e.CFI(mach.CFAIs, e.dwarf(sp), depth)
			e.CFI(mach.SavedAt, e.dwarf(bp), depth)
			e.put(store, e.word, sp, direct(bp))
			e.CFI(mach.CFAIs, e.dwarf(bp), depth)
			continue
		}
		e.depth(depth)
		e.CFI(mach.SavedAt, e.dwarf(r), depth)
	}
	frame.Size = depth
	switch {
	case frame.Calls || frame.Dynamic:
		frame.Size = mem.AlignUp(depth+frame.Locals, 16)
	case frame.Locals > 0:
		frame.Size = mem.AlignUp(depth+frame.Locals, frame.Align)
	}
	probed := frame.Size-depth > mach.MaxUnprobed
	if pages := (frame.Size - depth) &^ (mach.PageSize - 1); pages > 0 {
		depth += pages
		e.probe(pages, depth)
	}
	if frame.Size > depth {
		e.grow(frame.Size - depth)
		e.depth(frame.Size)
		if probed {
			e.touch()
		}
	}
	if frame.CallAlign != 0 {
		e.inPlace(and.withImm(), e.word, r11, sp, frame.CallAlign-1)
		e.take(r11)
		e.pushed(frame.CallAlign - 16)
	}
}

// probe takes whole pages of stack one at a time, which leaves the stack pointer at the given depth.
func (e encoder) probe(size, depth int64) {
	end, _ := e.CalleeReg(&ssa.Inst{}, nil) // no argument is in it
	e.put(lea, e.word, end, at(sp, -size))
	if !e.Frame.HasPointer {
		e.CFI(mach.CFAIs, e.dwarf(end), depth)
	}
	again := e.Bind(e.NewLabel())
	e.grow(mach.PageSize)
	e.touch()
	e.put(cmp, e.word, end, direct(sp))
	e.JumpIf(ifNotEqual, again)
	e.depth(depth)
}

func (e encoder) alloca(dst, size mach.Reg) {
	e.move(dst, size, e.word)
	if align := e.Frame.CallAlign; align != 0 {
		e.inPlace(add.withImm(), e.word, dst, dst, align-1)
		e.inPlace(and.withImm(), e.word, dst, dst, -align)
	}
	e.take(dst)
	e.put(lea, e.word, dst, at(sp, e.Frame.CallArgs))
}

// take lowers the stack pointer by the size in a register, which it changes, and touches each page.
func (e encoder) take(size mach.Reg) {
	again, done := e.Bind(e.NewLabel()), e.NewLabel()
	e.touch()
	e.putImm(cmp.withImm(), e.word, 0, direct(size), mach.PageSize)
	e.JumpIf(ifBelow, done)
	e.grow(mach.PageSize)
	e.putImm(sub.withImm(), e.word, 0, direct(size), mach.PageSize)
	e.JumpIf(mach.Always, again)
	e.Bind(done)
	e.put(sub, e.word, sp, direct(size))
	e.touch()
}

// x87 returns the instruction that pushes (digit 0) or pops (digit 3) a float on the x87 stack.
func x87(class ssa.Class, n opcode) opcode { return 0xd9 | opcode(class.Size()&8)>>1 | digit(n) }

func (e encoder) ret(site *ssa.Site) {
	if site.X87 != ssa.Void {
		e.put(storeVector|scalar(site.X87.Size()), 4, xmm0, at(sp, 0))
		e.put(x87(site.X87, 0), 4, 0, at(sp, 0))
	}
	framed := e.Frame.Size > e.word
	if framed {
		e.CFI(mach.Remember, 0, 0)
		e.leave()
	}
	if site.Pops > 0 {
		e.Bytes(0xc2, byte(site.Pops), 0)
	} else {
		e.Bytes(0xc3)
	}
	if framed {
		e.CFI(mach.Recall, 0, 0)
	}
}

// leave undoes the prologue.
func (e encoder) leave() {
	saved := e.saved(new([8]mach.Reg))
	depth := e.word * int64(1+len(saved))
	if e.Frame.HasPointer {
		e.put(lea, e.word, sp, at(bp, 2*e.word-depth))
	} else if e.Frame.Size > depth {
		e.putImm(add.withImm(), e.word, 0, direct(sp), e.Frame.Size-depth)
		e.depth(depth)
	}
	for _, r := range slices.Backward(saved) {
		e.short(0x58, 0, r)
		depth -= e.word
		if !e.Frame.HasPointer || r == bp {
			e.CFI(mach.CFAIs, e.dwarf(sp), depth)
		}
	}
}

func (e encoder) call(in *mach.Inst) {
	site := &e.Source.Sites[in.Imm]
	if site.Variadic && e.is64() {
		e.constant(ax, 4, int64(site.Floats))
	}
	if in.Place.Kind == mach.AtSymbol {
		e.Bytes(0xe8)
		e.field(e.pick(elf.R_X86_64_PLT32, elf.R_386_PC32), in.Place.ID, -4)
	} else {
		e.put(callRM, 4, 0, direct(mach.Reg(in.Place.Disp)))
	}
	if site.Pops > 0 {
		e.pushed(-site.Pops)
		e.grow(site.Pops)
		e.pushed(0)
	}
	if site.X87 != ssa.Void {
		e.put(x87(site.X87, 3), 4, 0, at(sp, 0))
		e.put(loadVector|scalar(site.X87.Size()), 4, xmm0, at(sp, 0))
	}
}

// syscall makes a system call. On i386 its sixth argument may be waiting on the stack.
func (e encoder) syscall(hasSixth bool) {
	switch {
	case e.is64():
		e.Bytes(0x0f, 0x05)
	case hasSixth:
		e.put(xchg, 4, bp, at(sp, 0))
		e.Bytes(0xcd, 0x80)
		e.put(load, 4, bp, at(sp, 0))
	default:
		e.Bytes(0xcd, 0x80)
	}
}
