// Package regalloc gives each virtual register a machine register or a place on the stack.
//
// The trouble is that registers are few, and that calls destroy most of them. A value that is busy in a loop and
// also lives across a call that seldom runs should have a register in the loop, and go to the stack only around
// that call. So the allocator works in this way:
//
//  1. It finds where each virtual register is live (liveness.go). Instruction i reads at position 2i and writes at 2i+1.
//  2. It joins registers that are copied to one another, and never live together, into bundles (coalesce.go).
//     Those copies vanish.
//  3. It takes the bundles in order of how densely they are used, and gives each a register that is free for its
//     whole life (occupancy.go), if there is one.
//  4. If there is none, it cuts the bundle into pieces (split.go), which get registers where that pays.
//  5. It inserts the stores, loads and moves that join the pieces (rewrite.go).
//
// No decision is ever taken back, which keeps the time near linear. That is safe because values that merely pass an
// instruction are made to leave enough registers for the instruction's own operands.
package regalloc

import (
	"math"
	"slices"

	"mc/mc-as/arena"
	"mc/mc-as/mach"
)

// span is a stretch of positions, without its end.
type span struct{ from, to int32 }

// insts returns the instructions that the span touches.
func (s span) insts() (first, end int32) { return s.from / 2, (s.to + 1) / 2 }

// ref is an operand of an instruction.
type ref int32

func (r ref) inst() int32 { return int32(r >> 3) }

// bundle is a virtual register, and those that have been joined to it.
type bundle struct {
	spans  []span
	parent mach.Reg // the bundle that it has joined, or 0
	remat  int32    // the instruction that can make its value again, plus one
	// inMemory marks a value that lives on the stack between its operands. Its spans cover only those.
	inMemory bool
}

// Allocator can be used for one function after another.
type Allocator struct {
	regs *mach.Registers
	*mach.Func
	usable  [2]mach.RegSet
	blockOf []int32 // each instruction
	bundles []bundle
	// The operands of each register, in order. Within an instruction, its result comes last.
	refStart []int32
	refs     []ref

	occupancy
	splitter
	transfers []transfer
	spilled   []spill
	shuffler  mach.Shuffler
	spare     []mach.Inst
}

// New returns an allocator for a target's registers.
func New(regs *mach.Registers) *Allocator { return &Allocator{regs: regs} }

// Allocate replaces every virtual register of a function.
func (a *Allocator) Allocate(f *mach.Func) {
	a.Func, a.transfers, a.spilled = f, a.transfers[:0], a.spilled[:0]
	for bank, order := range a.regs.Order {
		a.usable[bank] = mach.SetOf(order...)
		if f.Frame.HasPointer {
			a.usable[bank] &^= mach.SetOf(a.regs.FramePointer)
		}
	}
	a.blockOf = arena.Make[int32](f.Arena, len(f.Insts))
	for b, block := range f.Blocks {
		for i := block.First; i < block.End; i++ {
			a.blockOf[i] = int32(b)
		}
	}
	a.bundles = arena.Resize(a.bundles, len(f.Banks))
	a.indexRefs()
	a.findSpans()
	if !f.Source.ReturnsTwice && a.coalesce() {
		a.indexRefs()
	}
	a.occupyFixed()
	a.resetSplitter()
	queue, weights := a.queue()
	for _, next := range queue {
		a.place(mach.Reg(next.index()), weights[next.index()])
	}
	a.rewrite()
}

func (a *Allocator) indexRefs() {
	start := arena.Make[int32](a.Arena, len(a.Banks)+2)
	for i := range a.Insts {
		for _, op := range a.Insts[i].Ops {
			if op.Reg.IsVirtual() {
				start[op.Reg+2]++
			}
		}
	}
	for i := 2; i < len(start); i++ {
		start[i] += start[i-1]
	}
	a.refStart, a.refs = start, arena.Make[ref](a.Arena, int(start[len(start)-1]))
	for i := range a.Insts {
		ops := &a.Insts[i].Ops
		for n := len(ops) - 1; n >= 0; n-- {
			if reg := ops[n].Reg; reg.IsVirtual() {
				a.refs[start[reg+1]] = ref(i<<3 | n)
				start[reg+1]++
			}
		}
	}
}

func (a *Allocator) refsOf(reg mach.Reg) []ref { return a.refs[a.refStart[reg]:a.refStart[reg+1]] }

func (a *Allocator) operand(r ref) *mach.Operand { return &a.Insts[r.inst()].Ops[r&7] }

func (a *Allocator) freq(inst int32) float32 { return a.Blocks[a.blockOf[inst]].Freq }

// queue orders the bundles by how often they are used for each instruction that runs during their life.
// It also returns how often each is used in all.
func (a *Allocator) queue() (queue []ranked, weights []float32) {
	elapsed := arena.Make[float64](a.Arena, len(a.Insts)+1)
	for i := range a.Insts {
		elapsed[i+1] = elapsed[i] + float64(a.freq(int32(i)))
	}
	queue, weights = arena.List[ranked](a.Arena, len(a.Banks)), arena.Make[float32](a.Arena, len(a.Banks))
	for reg := mach.FirstVirtual; int(reg) < len(a.Banks); reg++ {
		var weight, life float64
		for _, r := range a.refsOf(reg) {
			weight += float64(a.freq(r.inst()))
		}
		for _, s := range a.bundles[reg].spans {
			first, end := s.insts()
			life += elapsed[end] - elapsed[first]
		}
		if a.bundles[reg].remat != 0 {
			weight /= 2
		}
		if weight > 0 {
			queue, weights[reg] = append(queue, rank(float32(weight/max(life, weight)), int32(reg))), float32(weight)
		}
	}
	slices.Sort(queue)
	return queue, weights
}

// saveCost is what the first use of a callee-saved register costs, as a weight: a store and a load for each call.
const saveCost = 1.9

// place finds room for a bundle.
func (a *Allocator) place(reg mach.Reg, weight float32) {
	b, refs, bank := &a.bundles[reg], a.refsOf(reg), a.Banks[reg]
	worthwhile := a.usable[bank]
	if weight < saveCost {
		worthwhile &^= a.regs.CalleeSaved &^ a.Frame.Used
	}
	if free := worthwhile &^ a.conflicts(b.spans, refs); free != 0 && !b.inMemory {
		var wishes wishes
		a.wish(&wishes, refs, free)
		chosen := a.choose(bank, free, &wishes)
		a.settle(bank, refs, chosen)
		for _, s := range b.spans {
			a.occupy(s, chosen)
		}
		return
	}
	a.split(reg, worthwhile)
}

// wishes tallies the registers that would make moves vanish.
type wishes struct {
	reg    mach.Reg
	weight float32
}

// wish looks at the other ends of the moves and tied instructions among refs. It is a majority vote by frequency.
func (a *Allocator) wish(w *wishes, refs []ref, free mach.RegSet) {
	for _, r := range refs {
		in := &a.Insts[r.inst()]
		if in.Op != mach.Move && !in.Tied || r&7 > mach.A {
			continue
		}
		other, freq := in.Ops[r&7^1], a.freq(r.inst())
		switch {
		case other.Mode == 0 || !free.Has(other.Reg):
		case other.Reg == w.reg:
			w.weight += freq
		case freq > w.weight:
			*w = wishes{other.Reg, freq}
		}
	}
}

func (a *Allocator) choose(bank mach.Bank, free mach.RegSet, w *wishes) mach.Reg {
	if w.weight > 0 {
		return w.reg
	}
	if paidFor := free & (a.Frame.Used | ^a.regs.CalleeSaved); paidFor != 0 {
		free = paidFor
	}
	order := a.regs.Order[bank]
	return order[slices.IndexFunc(order, free.Has)]
}

// settle writes a place into operands, which then need no register kept for them.
func (a *Allocator) settle(bank mach.Bank, refs []ref, place mach.Reg) {
	for _, r := range refs {
		a.operand(r).Reg = place
		a.release(r.inst(), bank)
	}
}

// ranked is an index and a weight, packed so that sorting numbers puts the heaviest first.
// That takes a third of the time of sorting records with a function.
type ranked uint64

func rank(weight float32, index int32) ranked {
	return ranked(^math.Float32bits(weight))<<32 | ranked(index)
}

func (r ranked) index() int32 { return int32(r) }
