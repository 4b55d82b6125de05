package regalloc

import (
	"slices"
	"sort"

	"mc/mc-as/arena"
	"mc/mc-as/mach"
)

// maxSpans stops a bundle from growing once adding to it would take long.
const maxSpans = 2048

// coalesce joins the two registers of moves and tied instructions, the most frequent first, and reports whether it did.
func (a *Allocator) coalesce() (changed bool) {
	candidates := arena.List[ranked](a.Arena, len(a.Insts))
	for i := range int32(len(a.Insts)) {
		in := &a.Insts[i]
		if !in.Ops[mach.Dst].Reg.IsVirtual() || !in.Ops[mach.A].Reg.IsVirtual() {
			continue
		}
		if in.Op == mach.Move {
			// A move on an edge may also cost a jump.
			candidates = append(candidates, rank(4*a.freq(i), i))
		} else if in.Tied {
			candidates = append(candidates, rank(a.freq(i), i))
		}
	}
	slices.Sort(candidates)
	for _, c := range candidates {
		ops := &a.Insts[c.index()].Ops
		changed = a.join(a.root(ops[mach.Dst].Reg), a.root(ops[mach.A].Reg)) || changed
	}
	if !changed {
		return false
	}
	for i := range a.Insts {
		in := &a.Insts[i]
		for n := range in.Ops {
			if op := &in.Ops[n]; op.Reg.IsVirtual() {
				op.Reg = a.root(op.Reg)
			}
		}
		if in.Op == mach.Move && in.Ops[mach.Dst].Reg == in.Ops[mach.A].Reg {
			*in = mach.Inst{}
		}
	}
	return true
}

func (a *Allocator) root(reg mach.Reg) mach.Reg {
	top := reg
	for a.bundles[top].parent != 0 {
		top = a.bundles[top].parent
	}
	for reg != top {
		b := &a.bundles[reg]
		reg, b.parent = b.parent, top
	}
	return top
}

// firstAfter returns the index of the first span that ends after a position.
func firstAfter(spans []span, position int32) int {
	return sort.Search(len(spans), func(i int) bool { return spans[i].to > position })
}

func (a *Allocator) join(x, y mach.Reg) bool {
	if len(a.bundles[x].spans) < len(a.bundles[y].spans) {
		x, y = y, x
	}
	large, small := &a.bundles[x], &a.bundles[y]
	if x == y || large.remat != 0 || small.remat != 0 || large.inMemory || small.inMemory || len(large.spans) > maxSpans {
		return false
	}
	for _, s := range small.spans {
		if i := firstAfter(large.spans, s.from); i < len(large.spans) && large.spans[i].from < s.to {
			return false
		}
	}
	for _, s := range small.spans {
		end := firstAfter(large.spans, s.from)
		first := end
		if first > 0 && large.spans[first-1].to == s.from {
			first--
			s.from = large.spans[first].from
		}
		if end < len(large.spans) && large.spans[end].from == s.to {
			s.to = large.spans[end].to
			end++
		}
		large.spans = slices.Replace(large.spans, first, end, s)
	}
	*small = bundle{parent: x}
	return true
}
