package ssa

import (
	"slices"

	"mc/mc-as/arena"
)

// Graph describes the reachable blocks of a function.
type Graph struct {
	Order []BlockID // reverse postorder: each block comes before those that it reaches without closing a cycle
	Rank  []int32   // each block's place in Order

	predStart []int32
	preds     []Pred

	// The depth-first search that found the order, by the number that it gave each block, from 1.
	visited []BlockID
	number  []int32
	parent  []int32

	dom           Dominators
	valid, hasDom bool
}

// Pred names an edge by the block that it leaves and its index there.
type Pred struct {
	From BlockID
	Succ int32
}

// Edge returns the edge that p names.
func (f *Func) Edge(p Pred) *Edge { return &f.Blocks[p.From].Succs[p.Succ] }

// Preds returns the edges that lead to a block from reachable ones, in the order of those.
func (g *Graph) Preds(b BlockID) []Pred { return g.preds[g.predStart[b]:g.predStart[b+1]] }

// ClosesCycle reports whether an edge leads back to b.
func (g *Graph) ClosesCycle(b BlockID) bool {
	preds := g.Preds(b)
	return len(preds) > 0 && g.Rank[preds[len(preds)-1].From] >= g.Rank[b]
}

// EdgesChanged makes the next call of Graph or Dominators look again. Until then, the old results stay as they are.
func (f *Func) EdgesChanged() { f.graph.valid, f.graph.hasDom = false, false }

// Graph returns the function's control flow.
func (f *Func) Graph() *Graph {
	g := &f.graph
	if !g.valid {
		g.search(f)
		g.findPreds(f)
		g.valid = true
	}
	return g
}

func (g *Graph) search(f *Func) {
	n := len(f.Blocks)
	g.Order, g.Rank = arena.Resize(g.Order, n)[:0], arena.Resize(g.Rank, n)
	g.visited, g.number, g.parent = arena.Resize(g.visited, n+1)[:2], arena.Resize(g.number, n), arena.Resize(g.parent, n+1)
	g.number[0] = 1
	stack := append(arena.List[Pred](f.Arena, n), Pred{0, int32(len(f.Blocks[0].Succs))})
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if top.Succ == 0 {
			g.Order, stack = append(g.Order, top.From), stack[:len(stack)-1]
			continue
		}
		// Taking the last successor first leaves the first one earliest in the order, as the source had it.
		top.Succ--
		if to := f.Edge(*top).To; g.number[to] == 0 {
			g.number[to], g.parent[len(g.visited)] = int32(len(g.visited)), g.number[top.From]
			g.visited = append(g.visited, to)
			stack = append(stack, Pred{to, int32(len(f.Blocks[to].Succs))})
		}
	}
	slices.Reverse(g.Order)
	for i, b := range g.Order {
		g.Rank[b] = int32(i)
	}
}

func (g *Graph) findPreds(f *Func) {
	start := arena.Resize(g.predStart, len(f.Blocks)+2)
	for _, b := range g.Order {
		for _, edge := range f.Blocks[b].Succs {
			start[edge.To+2]++
		}
	}
	for i := 2; i < len(start); i++ {
		start[i] += start[i-1]
	}
	g.predStart, g.preds = start, arena.Resize(g.preds, int(start[len(start)-1]))
	for _, b := range g.Order {
		for i, edge := range f.Blocks[b].Succs {
			g.preds[start[edge.To+1]] = Pred{b, int32(i)}
			start[edge.To+1]++
		}
	}
}

// Dominators is the dominator tree.
type Dominators struct {
	Parent []BlockID
	// Walk lists the tree in preorder. A block also comes after all its predecessors, but for those that close a cycle.
	Walk []BlockID

	first, size []int32 // each subtree's stretch of Walk
}

// Dominates reports whether every path to b passes through a.
func (d *Dominators) Dominates(a, b BlockID) bool {
	return uint32(d.first[b]-d.first[a]) < uint32(d.size[a])
}

// Dominators returns the function's dominator tree.
func (f *Func) Dominators() *Dominators {
	g := f.Graph()
	d := &g.dom
	if g.hasDom {
		return d
	}
	g.hasDom = true
	n := len(f.Blocks)
	d.Parent, d.Walk = arena.Resize(d.Parent, n), arena.Resize(d.Walk, len(g.Order))
	d.first, d.size = arena.Resize(d.first, n), arena.Resize(d.size, n)
	g.lengauerTarjan(f.Arena)
	for _, b := range slices.Backward(g.Order) {
		d.size[b]++
		if b != 0 {
			d.size[d.Parent[b]] += d.size[b]
		}
	}
	used := arena.Make[int32](f.Arena, n)
	for _, b := range g.Order[1:] {
		parent := d.Parent[b]
		d.first[b] = d.first[parent] + 1 + used[parent]
		used[parent] += d.size[b]
		d.Walk[d.first[b]] = b
	}
	return d
}

// lengauerTarjan finds immediate dominators. The simpler iterative method is quadratic when many blocks of a long
// function jump to one exit. All arrays are indexed by depth-first number.
func (g *Graph) lengauerTarjan(a *arena.Arena) {
	type node struct{ semi, idom, ancestor, best, bucket, next int32 }
	nodes, path := arena.Make[node](a, len(g.visited)), arena.List[int32](a, len(g.visited))
	for i := range nodes {
		nodes[i].semi, nodes[i].best = int32(i), int32(i)
	}
	// lowest returns the node with the lowest semidominator on the linked path above v, and compresses that path.
	lowest := func(v int32) int32 {
		path = path[:0]
		for u := v; nodes[nodes[u].ancestor].ancestor != 0; u = nodes[u].ancestor {
			path = append(path, u)
		}
		for i := len(path) - 1; i >= 0; i-- {
			u := &nodes[path[i]]
			above := &nodes[u.ancestor]
			if nodes[above.best].semi < nodes[u.best].semi {
				u.best = above.best
			}
			u.ancestor = above.ancestor
		}
		return nodes[v].best
	}
	for w := int32(len(nodes) - 1); w > 1; w-- {
		this, parent := &nodes[w], g.parent[w]
		for _, pred := range g.Preds(g.visited[w]) {
			this.semi = min(this.semi, nodes[lowest(g.number[pred.From])].semi)
		}
		this.next, nodes[this.semi].bucket = nodes[this.semi].bucket, w
		this.ancestor = parent
		for v := nodes[parent].bucket; v != 0; v = nodes[v].next {
			if nodes[v].idom = lowest(v); nodes[nodes[v].idom].semi == nodes[v].semi {
				nodes[v].idom = parent
			}
		}
		nodes[parent].bucket = 0
	}
	for w := 2; w < len(nodes); w++ {
		if nodes[w].idom != nodes[w].semi {
			nodes[w].idom = nodes[nodes[w].idom].idom
		}
		g.dom.Parent[g.visited[w]] = g.visited[nodes[w].idom]
	}
}

// SplitCriticalEdges gives each edge that leaves a fork for a join, or that carries arguments from a fork,
// a block of its own, where moves can go.
func (f *Func) SplitCriticalEdges() {
	g := f.Graph()
	for _, b := range g.Order {
		if f.Blocks[b].Kind == Jump {
			continue
		}
		succs := f.Blocks[b].Succs
		for i, edge := range succs {
			if len(g.Preds(edge.To)) > 1 || len(edge.Args) > 0 {
				succs[i] = Edge{To: f.NewBlock(Block{Kind: Jump, Succs: f.JumpTo(edge.To, edge.Args)})}
			}
		}
	}
}
