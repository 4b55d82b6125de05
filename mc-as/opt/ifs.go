package opt

import (
	"slices"

	"mc/mc-as/arena"
	"mc/mc-as/ssa"
)

// maxSpeculation is how many instructions, selections included, may take the place of a branch.
const maxSpeculation = 5

// convertIfs replaces a branch between two short, harmless arms by selections. Both arms then always run,
// which costs less than a mispredicted branch.
func convertIfs(f *ssa.Func) (changed bool) {
	g, b := f.Graph(), ssa.NewBuilder(f)
	entries := arena.Make[int32](f.Arena, len(f.Blocks))
	for _, id := range g.Order {
		entries[id] = int32(len(g.Preds(id)))
	}
	// arm returns the instructions that lie along an edge, and the edge that follows them.
	arm := func(edge ssa.Edge) ([]ssa.Value, ssa.Edge) {
		block := &f.Blocks[edge.To]
		if block.Kind != ssa.Jump || entries[edge.To] > 1 || len(block.Params) > 0 || len(block.Insts) >= maxSpeculation ||
			slices.ContainsFunc(block.Insts, func(v ssa.Value) bool { return !isCheap(f.At(v)) }) {
			return nil, edge
		}
		return block.Insts, block.Succs[0]
	}
	for _, id := range slices.Backward(g.Order) {
		block := &f.Blocks[id]
		if block.Kind != ssa.Branch {
			continue
		}
		yesInsts, yes := arm(block.Succs[0])
		noInsts, no := arm(block.Succs[1])
		if yes.To != no.To || len(yesInsts)+len(noInsts)+selectionCost(f, yes.Args, no.Args) > maxSpeculation {
			continue
		}
		b.Resume(id)
		b.Line = block.Line
		for _, v := range slices.Concat(yesInsts, noInsts) {
			b.Keep(v)
		}
		for i := range yes.Args {
			yes.Args[i] = b.Choose(block.Control, yes.Args[i], no.Args[i])
		}
		b.Finish()
		block.Kind, block.Control, block.Succs, changed = ssa.Jump, 0, []ssa.Edge{yes}, true
	}
	if changed {
		f.EdgesChanged()
	}
	return changed
}

func isCheap(in *ssa.Inst) bool {
	return in.Op >= ssa.Add && in.Op <= ssa.Truncate && !in.Class.IsFloat()
}

func selectionCost(f *ssa.Func, yes, no []ssa.Value) (cost int) {
	for i := range yes {
		switch class := f.At(yes[i]).Class; {
		case yes[i] == no[i]:
		case class.IsFloat():
			return maxSpeculation + 1
		default:
			cost += int(max(class.Size()/f.Pointer.Size(), 1))
		}
	}
	return cost
}
