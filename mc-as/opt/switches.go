package opt

// The IR has no switch, so front ends spell one as a chain or a tree of comparisons. This pass reads such a tree
// back into a list of ranges, each with the edge that it leads to, and builds it anew: a jump table for each dense
// stretch, and a balanced search between those.

import (
	"cmp"
	"slices"

	"mc/mc-as/arena"
	"mc/mc-as/ssa"
)

const (
	minCases      = 5  // fewer comparisons are left as they are
	maxSparseness = 8  // table entries for each range
	fullTable     = 64 // this many spare entries are cheaper than a bounds check
)

// span is a range of the tested value, from low to high inclusive, in keys: the order of the keys as unsigned
// numbers is the order in which the tree compares values.
type span struct {
	low, high uint64
	edge      ssa.Edge
}

type switchTree struct {
	f       *ssa.Func
	tested  ssa.Value
	bias    uint64 // what turns a value into its key: the sign bit, if the tree compares signed numbers
	taken   []bool // by block: it is part of a tree
	escapes []bool
	line    int32

	points, leaves []span
}

func recoverSwitches(f *ssa.Func) (changed bool) {
	order := f.Graph().Order
	if len(order) <= minCases {
		return false
	}
	t := switchTree{f: f, taken: arena.Make[bool](f.Arena, len(f.Blocks)), escapes: usedElsewhere(f)}
	type found struct {
		tree  switchTree
		root  ssa.BlockID
		spans []span
	}
	var trees []found
	for _, id := range order {
		if t.tested = comparedValue(f, id); t.tested != 0 && !t.taken[id] {
			if spans := t.read(id); spans != nil {
				trees = append(trees, found{t, id, spans})
			}
		}
	}
	for _, each := range trees {
		each.tree.build(each.root, each.spans)
	}
	if len(trees) == 0 {
		return false
	}
	f.EdgesChanged()
	return simplify(f)
}

// comparedValue returns the integer that a block's branch compares with a constant, or 0.
func comparedValue(f *ssa.Func, id ssa.BlockID) ssa.Value {
	block := &f.Blocks[id]
	test := f.At(block.Control)
	if block.Kind != ssa.Branch || test.Op != ssa.Cmp || test.Cond() >= ssa.FEq || f.At(test.B).Op != ssa.Const {
		return 0
	}
	return test.A
}

// isInner reports whether an edge leads to a block that does nothing but carry on the tree.
func (t *switchTree) isInner(edge ssa.Edge) bool {
	block := &t.f.Blocks[edge.To]
	if comparedValue(t.f, edge.To) != t.tested || len(block.Params) > 0 || len(t.f.Graph().Preds(edge.To)) > 1 {
		return false
	}
	test := block.Control
	return len(block.Insts) == 0 || len(block.Insts) == 1 && block.Insts[0] == test && !t.escapes[test] &&
		!slices.Contains(block.Succs[0].Args, test) && !slices.Contains(block.Succs[1].Args, test)
}

// read returns the ranges of the tree at root, in order and without gaps, or nil if it is too small to matter.
func (t *switchTree) read(root ssa.BlockID) []span {
	f, x := t.f, *t.f.At(t.tested)
	t.points, t.leaves, t.bias, t.line = t.points[:0], t.leaves[:0], 0, f.Blocks[root].Line
	work, tests, ordered := []span{{0, 1<<x.Bits - 1, ssa.Edge{To: root}}}, 0, false
	for len(work) > 0 {
		s := work[len(work)-1]
		work = work[:len(work)-1]
		block := &f.Blocks[s.edge.To]
		if tests > 0 && !t.isInner(s.edge) {
			t.leaves = append(t.leaves, s)
			continue
		}
		cond, n := f.At(block.Control).Cond(), x.Class.Unsigned(f.At(f.At(block.Control).B).Imm)
		yes, no := block.Succs[cond&1], block.Succs[cond&1^1]
		if cond &^= 1; cond != ssa.Eq {
			var bias uint64
			if cond.IsSigned() && (!f.IsNonNegative(t.tested) || n >= 1<<(x.Class.Width()-1)) {
				bias = 1 << (x.Class.Width() - 1)
			}
			if ordered && bias != t.bias || bias != 0 && f.IsNonNegative(t.tested) {
				t.leaves = append(t.leaves, s)
				continue
			}
			if !ordered {
				// Until now the one open range has been everything, which is the same in either order.
				for i := range t.points {
					t.points[i].low, t.points[i].high = t.points[i].low^bias, t.points[i].high^bias
				}
			}
			ordered, t.bias = true, bias
		}
		t.taken[s.edge.To], n, tests = true, n^t.bias, tests+1
		switch {
		case cond == ssa.Eq:
			work = append(work, span{s.low, s.high, no})
			if n >= s.low && n <= s.high {
				t.points = append(t.points, span{n, n, yes})
			}
		case cond.Unsigned() == ssa.Below && n <= s.low, n < s.low:
			work = append(work, span{s.low, s.high, no})
		default:
			if cond.Unsigned() == ssa.Below {
				n--
			}
			work = append(work, span{s.low, min(n, s.high), yes})
			if n < s.high {
				work = append(work, span{n + 1, s.high, no})
			}
		}
	}
	if tests < minCases {
		return nil
	}
	return t.overlay()
}

// overlay cuts the single values out of the ranges that surround them. Of two tests for one value, the first counts.
func (t *switchTree) overlay() (spans []span) {
	byLow := func(x, y span) int { return cmp.Compare(x.low, y.low) }
	slices.SortFunc(t.leaves, byLow)
	slices.SortStableFunc(t.points, byLow)
	points := slices.CompactFunc(t.points, func(x, y span) bool { return x.low == y.low })
	add := func(s span) {
		if last := len(spans) - 1; last >= 0 && sameEdge(spans[last].edge, s.edge) {
			spans[last].high = s.high
		} else {
			spans = append(spans, s)
		}
	}
	for _, leaf := range t.leaves {
		exhausted := false
		for ; len(points) > 0 && points[0].low <= leaf.high; points = points[1:] {
			if leaf.low < points[0].low {
				add(span{leaf.low, points[0].low - 1, leaf.edge})
			}
			add(points[0])
			leaf.low, exhausted = points[0].low+1, points[0].low == leaf.high
		}
		if !exhausted {
			add(leaf)
		}
	}
	return spans
}

// edgeTo returns an edge that leads to a search among the ranges.
func (t *switchTree) edgeTo(spans []span) ssa.Edge {
	if len(spans) == 1 {
		return ownEdge(spans[0].edge)
	}
	id := t.f.NewBlock(ssa.Block{Line: t.line})
	t.build(id, spans)
	return ssa.Edge{To: id}
}

func isDense(spans []span) bool {
	return len(spans) >= minCases-1 && spans[len(spans)-1].high-spans[0].low < uint64(maxSparseness*len(spans))
}

// build ends a block with a search among the ranges, which cover every value that gets there.
func (t *switchTree) build(id ssa.BlockID, spans []span) {
	last := len(spans) - 1
	b := ssa.NewBuilder(t.f)
	b.Resume(id)
	b.Line = t.line
	branch := func(test ssa.Value, yes, no ssa.Edge) {
		t.f.Blocks[id].Kind, t.f.Blocks[id].Control, t.f.Blocks[id].Succs = ssa.Branch, test, []ssa.Edge{yes, no}
	}
	from := func(low uint64) ssa.Value { return b.OpImm(ssa.Sub, t.tested, int64(low^t.bias)) }
	switch {
	case last == 0:
		t.f.Blocks[id].Kind, t.f.Blocks[id].Control, t.f.Blocks[id].Succs = ssa.Jump, 0, []ssa.Edge{t.edgeTo(spans)}
	case isDense(spans) || last >= minCases && spans[last].high-spans[0].low < fullTable:
		t.table(b, from(spans[0].low), spans)
	case last >= 2 && (last == 2 || isDense(spans[1:last])) && sameEdge(spans[0].edge, spans[last].edge):
		low, high := spans[1].low, spans[last-1].high
		test := b.CompareImm(ssa.BelowEq, from(low), int64(high-low))
		if low == high {
			test = b.CompareImm(ssa.Eq, t.tested, int64(low^t.bias))
		}
		branch(test, t.edgeTo(spans[1:last]), t.edgeTo(spans[:1]))
	default:
		cut, cond := cutPoint(spans), ssa.Below
		if t.bias != 0 {
			cond = ssa.Lt
		}
		branch(b.CompareImm(cond, t.tested, int64(spans[cut].low^t.bias)), t.edgeTo(spans[:cut]), t.edgeTo(spans[cut:]))
	}
	b.Finish()
}

// cutPoint returns where to divide ranges: just outside a dense run, or else at the widest range near the middle.
func cutPoint(spans []span) int {
	last := len(spans) - 1
	switch {
	case isDense(spans[:last]):
		return last
	case last > 1 && isDense(spans[1:last]):
		return 1
	}
	cut := len(spans) / 2
	for i := max(len(spans)/4, 1); i < len(spans)*3/4; i++ {
		if spans[i].high-spans[i].low > spans[cut].high-spans[cut].low {
			cut = i
		}
	}
	return cut
}

// table ends a block with a jump through a table. Each entry is the distance from the table to a block.
func (t *switchTree) table(b *ssa.Builder, index ssa.Value, spans []span) {
	var succs []ssa.Edge
	var cases []int32
	latest := map[ssa.BlockID]int{}
	for _, s := range spans {
		succ, seen := latest[s.edge.To]
		if !seen || !sameEdge(succs[succ], s.edge) {
			succ, succs = len(succs), append(succs, ownEdge(s.edge))
			latest[s.edge.To] = succ
		}
		cases = append(cases, slices.Repeat([]int32{int32(succ)}, int(s.high-s.low+1))...)
	}
	table := b.Address(ssa.Table, int64(len(b.Tables)), ssa.Direct)
	entry := b.Load(ssa.W, b.Op(ssa.Add, table, b.OpImm(ssa.Shl, b.As(index, b.Pointer), 2)), 0)
	block := &b.Blocks[b.Block]
	block.Kind, block.Control, block.Succs = ssa.Switch, b.Op(ssa.Add, table, b.Resize(entry, b.Pointer, true)), succs
	block.Table, b.Tables = int32(len(b.Tables)), append(b.Tables, cases)
}
