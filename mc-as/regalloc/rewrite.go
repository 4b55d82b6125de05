package regalloc

import (
	"cmp"
	"slices"

	"mc/lib/mem"
	"mc/mc-as/arena"
	"mc/mc-as/mach"
)

// point is a place for transfers, before an instruction. Those of one point happen as if all at once.
type point struct {
	inst  int32
	phase uint8
}

// The phases, in order.
const (
	enteringBlock = iota
	betweenInsts
	beforeInst
	leavingBlock
)

// transfer takes a value from one place to another. At most one of them is a spill slot.
type transfer struct {
	at       point
	dst, src mach.Reg
	bank     mach.Bank
}

// spill is a bundle's home outside the registers: a slot of the frame, or an instruction that makes it again.
type spill struct {
	span  // from its first position to its last
	remat mach.Inst
	slot  int32
}

// shareSlots lets bundles whose lives do not interleave share a slot of the frame.
func (a *Allocator) shareSlots() {
	starts := arena.List[int32](a.Arena, len(a.spilled))
	for i := range a.spilled {
		if !a.spilled[i].remat.Remat {
			starts = append(starts, int32(i))
		}
	}
	ends := append(arena.List[int32](a.Arena, len(starts)), starts...)
	slices.SortFunc(starts, func(x, y int32) int { return cmp.Or(int(a.spilled[x].from-a.spilled[y].from), int(x-y)) })
	slices.SortFunc(ends, func(x, y int32) int { return cmp.Or(int(a.spilled[x].to-a.spilled[y].to), int(x-y)) })
	free := arena.List[int32](a.Arena, len(starts))
	for _, i := range starts {
		for ; a.spilled[ends[0]].to <= a.spilled[i].from; ends = ends[1:] {
			free = append(free, a.spilled[ends[0]].slot)
		}
		if len(free) == 0 {
			free = append(free, a.Frame.Spills)
			a.Frame.Spills++
		}
		a.spilled[i].slot, free = free[len(free)-1], free[:len(free)-1]
	}
}

// rewrite makes the final list of instructions: with the transfers, and without the moves that do nothing.
func (a *Allocator) rewrite() {
	a.shareSlots()
	slices.SortFunc(a.transfers, func(x, y transfer) int {
		return cmp.Or(int(x.at.inst-y.at.inst), int(x.at.phase)-int(y.at.phase), int(x.dst-y.dst), int(x.src-y.src))
	})
	old, transfers := a.Insts, a.transfers
	a.Insts = mem.Room(a.spare, len(old)+len(transfers))
	for b := range a.Blocks {
		block, first := &a.Blocks[b], int32(len(a.Insts))
		for i := block.First; i < block.End; i++ {
			for len(transfers) > 0 && transfers[0].at.inst == i {
				n := 1
				for n < len(transfers) && transfers[n].at == transfers[0].at {
					n++
				}
				a.shuffle(transfers[:n])
				transfers = transfers[n:]
			}
			a.keep(&old[i])
		}
		block.First, block.End = first, int32(len(a.Insts))
	}
	a.spare = old
}

// shuffle stores first and loads last, so that only moves between registers can get in each other's way.
func (a *Allocator) shuffle(transfers []transfer) {
	move := func(bank mach.Bank, dst, src mach.Reg) {
		in := a.NewMove(bank, dst, src)
		a.keep(&in)
	}
	for _, t := range transfers {
		if t.dst.IsSpill() {
			move(t.bank, t.dst, t.src)
		} else if !t.src.IsSpill() {
			a.shuffler.Add(t.dst, t.src)
		}
	}
	var bank mach.Bank // of the cycle at hand; its spare register may be of the other
	a.shuffler.Run(func(dst, src mach.Reg) {
		if dst != a.regs.Scratch[bank] && src != a.regs.Scratch[bank] {
			bank = a.Banks[dst]
		}
		move(bank, dst, src)
	}, func(like mach.Reg) mach.Reg {
		bank = a.Banks[like]
		a.Frame.Used |= 1 << a.regs.Scratch[bank]
		return a.regs.Scratch[bank]
	})
	for _, t := range transfers {
		if t.src.IsSpill() {
			move(t.bank, t.dst, t.src)
		}
	}
}

// keep appends an instruction, with its spilled operands in their final homes.
func (a *Allocator) keep(in *mach.Inst) {
	for n := range in.Ops {
		op := &in.Ops[n]
		if !op.Reg.IsSpill() {
			continue
		}
		home := &a.spilled[^op.Reg]
		if !home.remat.Remat {
			op.Reg = ^mach.Reg(home.slot)
			continue
		}
		if n != mach.Dst {
			again := home.remat
			again.Ops[mach.Dst].Reg, again.Line = in.Ops[mach.Dst].Reg, in.Line
			a.Insts = append(a.Insts, again)
		}
		return
	}
	if in.Op != mach.Nop && (in.Op != mach.Move || in.Ops[mach.Dst].Reg != in.Ops[mach.A].Reg) {
		a.Insts = append(a.Insts, *in)
	}
}
