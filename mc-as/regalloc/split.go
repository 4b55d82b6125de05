package regalloc

// A bundle that no one register suits is cut into atoms: each instruction that has it as an operand, and each
// stretch of a block between those. Every atom has a set of free registers. The flow from one atom to the next is a
// link, and a link between different places costs a load, a store or a move each time that it is followed.
//
// So links are fused, the most frequent first, for as long as both sides still have a free register in common
// (after Lueh, Gross and Adl-Tabatabai, "Fusion-based register allocation", 2000). Loops fuse first, and the cuts
// fall on the coldest links. Then the parts that do not earn their register go to the stack.

import (
	"slices"

	"mc/lib/mem"
	"mc/mc-as/arena"
	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

type atom struct {
	span
	firstRef, endRef int32 // its operands, among the bundle's; none in a stretch between instructions
	block            int32
	reads, writes    bool
	needsReg         bool // an operand cannot be in memory
	inReg            bool
	lasts            bool // it writes a value that the spill slot may need
	dirty            bool // its register may be newer than the spill slot

	piece int32 // the atom that it has fused with, or itself
	// These count for the whole piece, in the atom that stands for it.
	free    mach.RegSet
	balance float32 // the loads that its register saves, less those that it takes to get in
	wishes  wishes
	reg     mach.Reg
}

func (t *atom) isOperand() bool { return t.endRef > t.firstRef }

type link struct {
	from, to int32
	at       point
	freq     float32
}

type splitter struct {
	atoms []atom
	links []link
	order []ranked // of the links
	exit  []int32  // the last atom of each block

	adjacent, adjacentStart []int32
	work                    []int32
}

func (a *Allocator) resetSplitter() { a.exit = arena.Make[int32](a.Arena, len(a.Blocks)) }

// split places a bundle piece by piece. Between instructions it uses only the worthwhile registers.
func (a *Allocator) split(reg mach.Reg, worthwhile mach.RegSet) {
	a.cut(reg, worthwhile)
	a.fuse()
	a.trim()
	a.weigh()
	a.assign(reg)
	a.connect(reg)
}

func (a *Allocator) cut(reg mach.Reg, worthwhile mach.RegSet) {
	b, refs, next := &a.bundles[reg], a.refsOf(reg), int32(0)
	a.atoms, a.links = a.atoms[:0], a.links[:0]
	for _, s := range b.spans {
		for inst, end := s.insts(); inst < end; {
			id, index := a.blockOf[inst], int32(len(a.atoms))
			t, stop := atom{block: id, piece: index, firstRef: next}, min(end, a.Blocks[id].End)
			for ; int(next) < len(refs) && refs[next].inst() == inst; next++ {
				op := a.operand(refs[next])
				t.reads, t.writes = t.reads || reads(op.Mode), t.writes || !reads(op.Mode)
				t.needsReg = t.needsReg || !op.InMemory || b.remat != 0 && a.Insts[inst].Op != mach.Move
			}
			t.endRef = next
			if t.isOperand() {
				stop, t.free = inst+1, a.usable[a.Banks[reg]]&^a.during(s, inst)
			} else {
				if int(next) < len(refs) {
					stop = min(stop, refs[next].inst())
				}
				t.free = worthwhile &^ a.across(inst, stop)
			}
			t.span = span{max(s.from, 2*inst), min(s.to, 2*stop)}
			if t.from > s.from && inst > a.Blocks[id].First && !b.inMemory {
				a.links = mem.Append(a.links, link{index - 1, index, point{inst, betweenInsts}, a.Blocks[id].Freq})
			}
			a.atoms, a.exit[id], inst = mem.Append(a.atoms, t), index, stop
		}
	}
	if !b.inMemory {
		a.linkBlocks()
	}
}

func (a *Allocator) linkBlocks() {
	for index := range int32(len(a.atoms)) {
		t := &a.atoms[index]
		block := &a.Blocks[t.block]
		if t.from != 2*block.First || t.writes && !t.reads {
			continue
		}
		for _, id := range block.Preds {
			pred := &a.Blocks[id]
			if pred.Kind == ssa.Jump {
				a.links = mem.Append(a.links, link{a.exit[id], index, point{pred.End - 1, leavingBlock}, pred.Freq})
			} else {
				a.links = mem.Append(a.links, link{a.exit[id], index, point{block.First, enteringBlock}, block.Freq})
			}
		}
	}
}

func (a *Allocator) pieceOf(index int32) *atom {
	for a.atoms[index].piece != index {
		t := &a.atoms[index]
		t.piece = a.atoms[t.piece].piece
		index = t.piece
	}
	return &a.atoms[index]
}

func (a *Allocator) fuse() {
	for i := range a.atoms {
		a.atoms[i].inReg = a.atoms[i].free != 0
	}
	a.order = mem.Room(a.order, len(a.links))
	for i, l := range a.links {
		if a.atoms[l.from].free&a.atoms[l.to].free != 0 {
			a.order = append(a.order, rank(l.freq, int32(i)))
		}
	}
	slices.Sort(a.order)
	for _, next := range a.order {
		l := &a.links[next.index()]
		if x, y := a.pieceOf(l.from), a.pieceOf(l.to); x.free&y.free != 0 {
			x.free, y.piece = x.free&y.free, x.piece
		}
	}
}

// spread sets dirty in exactly those atoms in registers that can be reached from a seed, along or against the flow.
func (a *Allocator) spread(forward bool, seed func(*atom) bool) {
	ends := func(l link) (from, to int32) {
		if forward {
			return l.from, l.to
		}
		return l.to, l.from
	}
	start := arena.Resize(a.adjacentStart, len(a.atoms)+2)
	a.adjacentStart, a.adjacent, a.work = start, arena.Resize(a.adjacent, len(a.links)), a.work[:0]
	for _, l := range a.links {
		from, _ := ends(l)
		start[from+2]++
	}
	for i := 2; i < len(start); i++ {
		start[i] += start[i-1]
	}
	for _, l := range a.links {
		from, to := ends(l)
		a.adjacent[start[from+1]] = to
		start[from+1]++
	}
	for i := range a.atoms {
		t := &a.atoms[i]
		if t.dirty = t.inReg && seed(t); t.dirty {
			a.work = append(a.work, int32(i))
		}
	}
	for len(a.work) > 0 {
		from := a.work[len(a.work)-1]
		a.work = a.work[:len(a.work)-1]
		for _, to := range a.adjacent[start[from]:start[from+1]] {
			if t := &a.atoms[to]; t.inReg && !t.dirty {
				t.dirty, a.work = true, append(a.work, to)
			}
		}
	}
}

// trim keeps a stretch in a register only on the way from one operand to another.
// Loads then come as late as they can, and stores as early.
func (a *Allocator) trim() {
	keepReached := func() {
		for i := range a.atoms {
			t := &a.atoms[i]
			t.inReg = t.dirty || t.inReg && t.isOperand()
		}
	}
	a.spread(false, func(t *atom) bool { return t.reads })
	keepReached()
	a.spread(true, (*atom).isOperand)
	keepReached()
}

// weigh gives up the pieces that take more loads to enter than they save, except between operands of one block.
func (a *Allocator) weigh() {
	for i := range int32(len(a.atoms)) {
		if t := &a.atoms[i]; t.inReg && t.isOperand() {
			a.pieceOf(i).balance += a.Blocks[t.block].Freq
		}
	}
	for _, l := range a.links {
		switch from, to := &a.atoms[l.from], &a.atoms[l.to]; {
		case !to.inReg:
		case !from.inReg:
			a.pieceOf(l.to).balance -= l.freq
		case a.pieceOf(l.from) != a.pieceOf(l.to):
			a.pieceOf(l.to).balance -= l.freq / 4
		}
	}
	for i := range int32(len(a.atoms)) {
		t, piece := &a.atoms[i], a.pieceOf(i)
		block := &a.Blocks[t.block]
		local := !t.isOperand() && t.from > 2*block.First && t.to < 2*block.End &&
			a.pieceOf(i-1) == piece && a.pieceOf(i+1) == piece
		if piece.balance <= 0 && !t.isOperand() && !local {
			t.inReg = false
		}
		t.dirty = false
	}
	// An operand that can be in memory gains nothing from a register that it has to itself.
	for _, l := range a.links {
		if from, to := &a.atoms[l.from], &a.atoms[l.to]; from.inReg && to.inReg {
			from.dirty, to.dirty = true, true
		}
	}
	for i := range a.atoms {
		t := &a.atoms[i]
		t.inReg = t.inReg && (t.needsReg || t.dirty)
	}
}

// placeOf returns where an atom is, given its bundle's spill slot.
func (a *Allocator) placeOf(index int32, slot mach.Reg) mach.Reg {
	if a.atoms[index].inReg {
		return a.pieceOf(index).reg
	}
	return slot
}

// nextSlot returns the spill slot that the bundle at hand gets if it needs one.
func (a *Allocator) nextSlot() mach.Reg { return ^mach.Reg(len(a.spilled)) }

func (a *Allocator) assign(reg mach.Reg) {
	b, refs, bank, slot := &a.bundles[reg], a.refsOf(reg), a.Banks[reg], a.nextSlot()
	for i := range int32(len(a.atoms)) {
		t, piece := &a.atoms[i], a.pieceOf(i)
		t.reg = slot
		if b.remat != 0 && t.writes && !t.dirty {
			t.inReg = false // the value is made where it is wanted, so its first making goes
		} else if t.inReg {
			a.wish(&piece.wishes, refs[t.firstRef:t.endRef], piece.free)
		}
	}
	for i := range int32(len(a.atoms)) {
		t, piece := &a.atoms[i], a.pieceOf(i)
		if t.inReg && piece.reg == slot {
			piece.reg = a.choose(bank, piece.free, &piece.wishes)
		}
		a.settle(bank, refs[t.firstRef:t.endRef], a.placeOf(i, slot))
		if t.inReg {
			a.occupy(t.span, piece.reg)
		} else if t.isOperand() {
			a.refresh(t.from / 2)
		}
	}
}

// connect adds the transfers between a bundle's pieces. The spill slot is written either after each definition or
// wherever a changed value leaves the registers, whichever happens less often.
func (a *Allocator) connect(reg mach.Reg) {
	b, slot := &a.bundles[reg], a.nextSlot()
	a.spread(true, func(t *atom) bool { return t.writes })
	var atDefs, atExits float32
	overwritten := false // before it leaves the registers or the block
	for i := len(a.atoms) - 1; i >= 0; i-- {
		t := &a.atoms[i]
		overwritten = overwritten && t.inReg && a.atoms[i+1].block == t.block && !b.inMemory
		t.lasts = t.inReg && t.writes && !overwritten
		if t.inReg && t.writes {
			overwritten = true
		}
		if t.lasts {
			atDefs += a.Blocks[t.block].Freq
		}
	}
	for _, l := range a.links {
		if a.atoms[l.from].dirty && !a.atoms[l.to].inReg {
			atExits += l.freq
		}
	}
	storeAtDefs := b.remat == 0 && (atDefs <= atExits || b.inMemory)
	add := func(at point, dst, src mach.Reg) {
		a.transfers = mem.Append(a.transfers, transfer{at, dst, src, a.Banks[reg]})
	}
	for _, l := range a.links {
		src, dst := a.placeOf(l.from, slot), a.placeOf(l.to, slot)
		if src != dst && (dst != slot || a.atoms[l.from].dirty && !storeAtDefs && b.remat == 0) {
			add(l.at, dst, src)
		}
	}
	for i := range int32(len(a.atoms)) {
		t, inst := &a.atoms[i], a.atoms[i].from/2
		if t.inReg && t.reads && b.inMemory {
			add(point{inst, beforeInst}, a.placeOf(i, slot), slot)
		}
		if t.lasts && storeAtDefs {
			add(point{inst + 1, betweenInsts}, slot, a.placeOf(i, slot))
		}
	}
	if !b.inMemory && !slices.ContainsFunc(a.atoms, func(t atom) bool { return !t.inReg }) {
		return
	}
	home := spill{span: span{b.spans[0].from - 2, b.spans[len(b.spans)-1].to + 2}}
	if b.inMemory || a.Source.ReturnsTwice {
		home.span = span{0, 2 * int32(len(a.Insts))}
	}
	if b.remat != 0 {
		home.remat = a.Insts[b.remat-1]
	}
	a.spilled = append(a.spilled, home)
}
