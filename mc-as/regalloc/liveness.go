package regalloc

import (
	"slices"

	"mc/mc-as/arena"
	"mc/mc-as/mach"
)

// The search for a register's life may visit any number of blocks while the function's budget lasts, and few after.
// Without that, a function with thousands of values live across thousands of blocks would take quadratic time;
// nearly all such values must live on the stack anyway.
const shortSearch = 32

// searchBudget is generous up to the size of a large interpreter's loop.
func searchBudget(insts int) int { return 10_000 + min(48*insts, 500_000+8*insts) }

// marks say, by holding its number, what the register at hand does in a block.
type marks struct{ defined, liveIn, liveOut, listed mach.Reg }

type liveness struct {
	*Allocator
	marks  []marks
	blocks []int32 // in which the register at hand is live
	work   []int32
	pool   []span
	budget int
}

func (a *Allocator) findSpans() {
	l := liveness{
		Allocator: a, marks: arena.Make[marks](a.Arena, len(a.Blocks)), budget: searchBudget(len(a.Insts)),
		blocks: arena.List[int32](a.Arena, len(a.Blocks)), work: arena.List[int32](a.Arena, len(a.Blocks)),
	}
	for reg := mach.FirstVirtual; int(reg) < len(a.Banks); reg++ {
		refs, b := a.refsOf(reg), &a.bundles[reg]
		if len(refs) == 0 {
			continue
		}
		b.remat = a.rematOf(refs)
		b.inMemory = !l.search(reg, refs)
		if room := len(refs) + len(l.blocks); room > cap(l.pool) {
			l.pool = arena.List[span](a.Arena, max(room, len(a.Banks)))
		}
		if b.inMemory {
			b.spans = l.operandSpans(refs)
		} else {
			b.spans = l.spans(reg, refs)
		}
		b.spans, l.pool = slices.Clip(b.spans), b.spans[len(b.spans):]
	}
}

// rematOf returns the one instruction that defines a register, plus one, if that can be repeated at will.
// It cannot be repeated into a spill slot, so a register that is copied to another virtual one does not qualify.
func (a *Allocator) rematOf(refs []ref) int32 {
	if !a.Insts[refs[0].inst()].Remat {
		return 0
	}
	for _, r := range refs[1:] {
		if in := &a.Insts[r.inst()]; a.operand(r).Mode == mach.Def || in.Op == mach.Move && in.Ops[mach.Dst].Reg.IsVirtual() {
			return 0
		}
	}
	return refs[0].inst() + 1
}

func reads(mode mach.Mode) bool { return mode <= mach.LateUse }

// search walks back from each use to the definitions, and reports whether it got there within the budget.
func (l *liveness) search(reg mach.Reg, refs []ref) bool {
	l.blocks, l.work = l.blocks[:0], l.work[:0]
	list := func(b int32) *marks {
		m := &l.marks[b]
		if m.listed != reg {
			m.listed, l.blocks = reg, append(l.blocks, b)
		}
		return m
	}
	liveIn := func(b int32, m *marks) {
		if m.defined != reg && m.liveIn != reg {
			m.liveIn, l.work = reg, append(l.work, b)
		}
	}
	for _, r := range refs {
		if b := l.blockOf[r.inst()]; reads(l.operand(r).Mode) {
			liveIn(b, list(b))
		} else {
			list(b).defined = reg
		}
	}
	for steps, limit := 0, max(l.budget, shortSearch*len(refs)); len(l.work) > 0; {
		preds := l.Blocks[l.work[len(l.work)-1]].Preds
		l.work = l.work[:len(l.work)-1]
		if steps, l.budget = steps+len(preds), l.budget-len(preds); steps > limit {
			return false
		}
		for _, b := range preds {
			m := list(b)
			m.liveOut = reg
			liveIn(b, m)
		}
	}
	return true
}

// extend adds positions to a list of spans, none of which starts after them.
func extend(spans []span, s span) []span {
	if last := len(spans) - 1; last >= 0 && spans[last].to >= s.from {
		spans[last].to = max(spans[last].to, s.to)
		return spans
	}
	return append(spans, s)
}

// positions returns where an operand is in its register.
func (a *Allocator) positions(r ref) span {
	early := 2 * r.inst()
	switch a.operand(r).Mode {
	case mach.Use:
		return span{early, early + 1}
	case mach.Def:
		return span{early + 1, early + 2}
	}
	return span{early, early + 2}
}

func (l *liveness) operandSpans(refs []ref) []span {
	spans := l.pool
	for _, r := range refs {
		spans = extend(spans, l.positions(r))
	}
	return spans
}

func (l *liveness) spans(reg mach.Reg, refs []ref) []span {
	l.sortBlocks(reg)
	spans := l.pool
	for _, b := range l.blocks {
		block := &l.Blocks[b]
		if l.marks[b].liveIn == reg {
			spans = extend(spans, span{2 * block.First, 2 * block.First})
		}
		for ; len(refs) > 0 && refs[0].inst() < block.End; refs = refs[1:] {
			if at := l.positions(refs[0]); reads(l.operand(refs[0]).Mode) {
				spans[len(spans)-1].to = max(spans[len(spans)-1].to, at.to)
			} else {
				spans = extend(spans, at)
			}
		}
		if l.marks[b].liveOut == reg {
			spans[len(spans)-1].to = 2 * block.End
		}
	}
	return spans
}

func (l *liveness) sortBlocks(reg mach.Reg) {
	if len(l.blocks) == 1 {
		return
	}
	first, last := slices.Min(l.blocks), slices.Max(l.blocks)
	if int(last-first) > 8*len(l.blocks) {
		slices.Sort(l.blocks)
		return
	}
	l.blocks = l.blocks[:0]
	for b := first; b <= last; b++ {
		if l.marks[b].listed == reg {
			l.blocks = append(l.blocks, b)
		}
	}
}
