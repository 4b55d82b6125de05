package mach

import (
	"cmp"
	"slices"

	"mc/mc-as/arena"
	"mc/mc-as/ssa"
)

// shortcuts returns, for each block, the first block from there on that does more than jump.
// Most edge blocks have stayed empty.
func (f *Func) shortcuts() []int32 {
	to := arena.Make[int32](f.Arena, len(f.Blocks))
	for b := range to {
		to[b] = int32(b)
	}
	empty := func(b int32) bool { return b != 0 && f.Insts[f.Blocks[b].First].Op == Jump }
	for b := int32(len(to)) - 1; b > 0; b-- {
		// A jump backwards to another empty block is left, since the two may form an endless loop.
		if empty(b) && (f.Blocks[b].Succs[0] > b || !empty(f.Blocks[b].Succs[0])) {
			to[b] = to[f.Blocks[b].Succs[0]]
		}
	}
	return to
}

// isCold reports whether a block hardly ever runs, for the loop that it is in.
func (f *Func) isCold(b int32) bool {
	return f.Blocks[b].Doomed || 1024*f.Blocks[b].Freq < f.Blocks[f.Blocks[b].Loop].Freq
}

// order arranges the blocks so that the busiest edges need no jump, after Pettis and Hansen (1990): edges, by falling
// frequency, link blocks into chains. The chains keep their order from the source, but for the cold ones, which go last.
func (f *Func) order(shortcut []int32) []int32 {
	type edge struct {
		from, to int32
		freq     float32
	}
	edges := arena.List[edge](f.Arena, 2*len(f.Blocks))
	for b := range int32(len(f.Blocks)) {
		block := &f.Blocks[b]
		if shortcut[b] != b || block.Kind == ssa.Switch {
			continue
		}
		for _, succ := range block.Succs {
			// Only forward edges count, so chains cannot close on themselves.
			if to := shortcut[succ]; to > b && f.isCold(to) == f.isCold(b) {
				edges = append(edges, edge{b, to, min(block.Freq, f.Blocks[succ].Freq)})
			}
		}
	}
	slices.SortFunc(edges, func(x, y edge) int {
		return cmp.Or(cmp.Compare(y.freq, x.freq), int((x.to-x.from)-(y.to-y.from)), int(x.from-y.from))
	})
	next, follows := arena.Make[int32](f.Arena, len(f.Blocks)), arena.Make[bool](f.Arena, len(f.Blocks))
	for _, e := range edges {
		if next[e.from] == 0 && !follows[e.to] {
			next[e.from], follows[e.to] = e.to, true
		}
	}
	order := arena.List[int32](f.Arena, len(f.Blocks))
	for _, cold := range [...]bool{false, true} {
		for head := range int32(len(f.Blocks)) {
			if shortcut[head] == head && !follows[head] && f.isCold(head) == cold {
				for order = append(order, head); next[order[len(order)-1]] != 0; {
					order = append(order, next[order[len(order)-1]])
				}
			}
		}
	}
	return order
}
