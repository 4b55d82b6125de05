package ssa

import (
	"slices"

	"mc/lib/mem"
	"mc/mc-as/arena"
)

// Reset makes f a function with no blocks and room for the given number of values. It keeps its memory and its arena,
// so that one Func can serve for one function after another.
func (f *Func) Reset(name string, pointer Class, room int) {
	*f = Func{
		Name: name, Pointer: pointer, Insts: append(mem.Room(f.Insts, room+1), Inst{}), Blocks: f.Blocks[:0],
		Slots: f.Slots[:0], Sites: f.Sites[:0], Arena: f.Arena, Values: f.Values, Edges: f.Edges, Locs: f.Locs,
		unplaced: valueTable{slots: arena.Resize(f.unplaced.slots, 64)}, graph: f.graph,
	}
	f.Values.Reset(room)
	f.Edges.Reset(0)
	f.Locs.Reset(0)
	f.EdgesChanged()
}

// Frozen is a copy of a function with no dead values or blocks, and its blocks in reverse postorder.
// Any goroutine may read it, and none may change it.
type Frozen struct{ Func }

// Freeze copies an optimised function that has no lines, raw code or variable arguments.
func (f *Func) Freeze() *Frozen {
	g := f.Graph()
	numbers, count := arena.Make[Value](f.Arena, len(f.Insts)), Value(1)
	var values, edges, sites, locs int
	number := func(v *Value) {
		values++
		if numbers[*v] == 0 {
			numbers[*v], count = count, count+1
		}
	}
	for _, id := range g.Order {
		block := &f.Blocks[id]
		for i := range block.Params {
			number(&block.Params[i])
		}
		for i, v := range block.Insts {
			in := f.At(v)
			f.Operands(in, number)
			if in.Op.HasSite() {
				sites, locs = sites+1, locs+len(f.Sites[in.Imm].Locs)
			}
			number(&block.Insts[i])
		}
		block.Operands(number)
		edges += len(block.Succs)
	}

	to := &Frozen{Func{
		Name: f.Name, Pointer: f.Pointer, Insts: make([]Inst, count), Blocks: make([]Block, len(g.Order)),
		Slots: slices.Clone(f.Slots), Sites: make([]Site, 0, sites), KeepsSlots: f.KeepsSlots,
	}}
	to.Values.Reset(values)
	to.Edges.Reset(edges)
	to.Locs.Reset(locs)
	list := func(old []Value) []Value {
		renumbered := to.Values.Copy(old...)
		for i, v := range old {
			renumbered[i] = numbers[v]
		}
		return renumbered
	}
	for v, n := range numbers {
		if n == 0 {
			continue
		}
		in := f.Insts[v]
		in.A, in.B, in.C, in.Block = numbers[in.A], numbers[in.B], numbers[in.C], BlockID(g.Rank[in.Block])
		if in.Op.HasSite() {
			site := f.Sites[in.Imm]
			site.Args, site.Locs = list(site.Args), to.Locs.Copy(site.Locs...)
			in.Imm = to.NewSite(site)
		}
		to.Insts[n] = in
	}
	for rank, id := range g.Order {
		from := &f.Blocks[id]
		block := Block{Kind: from.Kind, Control: numbers[from.Control], Params: list(from.Params), Insts: list(from.Insts), Succs: to.Edges.Copy(from.Succs...)}
		for i, edge := range from.Succs {
			block.Succs[i] = Edge{BlockID(g.Rank[edge.To]), list(edge.Args)}
		}
		to.Blocks[rank] = block
	}
	return to
}

// Thaw makes f the function that was frozen. It takes over that copy's lists, so nothing may read the copy again.
func (f *Func) Thaw(from *Frozen) {
	f.Reset(from.Name, from.Pointer, len(from.Insts))
	f.Insts, f.Blocks = append(f.Insts[:0], from.Insts...), append(f.Blocks, from.Blocks...)
	f.Slots, f.Sites, f.KeepsSlots = append(f.Slots, from.Slots...), append(f.Sites, from.Sites...), from.KeepsSlots
	for v := range f.Insts {
		if in := &f.Insts[v]; in.Op.IsUnplaced() {
			*f.unplaced.slot(f, in) = Value(v)
		}
	}
}
