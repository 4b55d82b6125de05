package compile

import (
	"cmp"
	"slices"
)

// isLarge reports whether a function takes so long that it had better start early, and that no caller waits for it.
// It could not be inlined anyway.
func (f *function) isLarge() bool { return len(f.Temps) > 2000 }

// schedule returns the module's functions in an order in which each follows those that it waits for, and seldom directly.
// The large ones and what they need come first, so that none is left to run alone at the end.
func (c *compiler) schedule() []int32 {
	order := make([]int32, 0, len(c.module.Funcs))
	for _, large := range [...]bool{true, false} {
		first := len(order)
		for n := range int32(len(c.module.Funcs)) {
			if f := &c.funcs[n]; f.level == 0 && f.isLarge() == large {
				order = c.findLevels(order, n)
			}
		}
		slices.SortFunc(order[first:], func(x, y int32) int {
			f, g := &c.funcs[x], &c.funcs[y]
			return cmp.Or(int(f.level-g.level), len(g.Temps)-len(f.Temps), int(x-y))
		})
	}
	return order
}

// findLevels gives levels to a function and to those below it that have none, and appends them to order.
func (c *compiler) findLevels(order []int32, root int32) []int32 {
	const open = -1 // the level of a function that the search is inside
	type visit struct{ n, next, level int32 }
	c.funcs[root].level = open
	for stack := []visit{{n: root}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		f := &c.funcs[top.n]
		if int(top.next) == len(f.mentions) {
			f.optimised.Add(1)
			f.level, order, stack = top.level+1, append(order, top.n), stack[:len(stack)-1]
			continue
		}
		switch callee := &c.funcs[f.mentions[top.next]]; {
		case callee.isLarge() || callee.isHelper:
			top.next++
		case callee.level == 0:
			callee.level, stack = open, append(stack, visit{n: f.mentions[top.next]})
		default:
			top.level, top.next = max(top.level, callee.level), top.next+1
		}
	}
	return order
}
