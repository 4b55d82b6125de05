package opt

import (
	"slices"

	"mc/mc-as/ssa"
)

// maxCopiedArgs bounds how many arguments a pass copies for each edge that it redirects.
const maxCopiedArgs = 128

// tidy bypasses empty blocks, and joins blocks that always run together. Operands may be unresolved afterwards.
func tidy(f *ssa.Func) bool {
	bypassed := bypassEmpty(f)
	if bypassed {
		f.EdgesChanged()
		sweep(f)
	}
	if !joinBlocks(f) {
		return bypassed
	}
	f.EdgesChanged()
	sweep(f)
	return true
}

// through returns v as the edge into block b sees it.
func through(f *ssa.Func, v ssa.Value, b ssa.BlockID, args []ssa.Value) ssa.Value {
	if in := f.At(v); in.Op == ssa.Phi && in.Block == b {
		return args[in.Imm]
	}
	return v
}

// follow returns the edge that takes into, and then out of, a block in one step.
func follow(f *ssa.Func, into, out ssa.Edge) ssa.Edge {
	out.Args = f.Values.Copy(out.Args...)
	for i, arg := range out.Args {
		out.Args[i] = through(f, arg, into.To, into.Args)
	}
	return out
}

func sameEdge(x, y ssa.Edge) bool { return x.To == y.To && slices.Equal(x.Args, y.Args) }

// ownEdge returns a copy of an edge that shares no arguments with it.
func ownEdge(edge ssa.Edge) ssa.Edge { return ssa.Edge{To: edge.To, Args: slices.Clone(edge.Args)} }

func bypassEmpty(f *ssa.Func) (changed bool) {
	g, elsewhere := f.Graph(), usedElsewhere(f)
	// Going backwards, the target of an edge has already been redirected, so a chain takes one step.
	for _, id := range slices.Backward(g.Order) {
		block := &f.Blocks[id]
		for i, edge := range block.Succs {
			next := &f.Blocks[edge.To]
			if next.Kind == ssa.Jump && len(next.Insts) == 0 && !g.ClosesCycle(edge.To) &&
				len(next.Succs[0].Args) <= maxCopiedArgs &&
				!slices.ContainsFunc(next.Params, func(p ssa.Value) bool { return elsewhere[p] }) {
				block.Succs[i], changed = follow(f, edge, next.Succs[0]), true
			}
		}
		if block.Kind == ssa.Branch && sameEdge(block.Succs[0], block.Succs[1]) {
			block.Kind, block.Control, block.Succs, changed = ssa.Jump, 0, block.Succs[:1], true
		}
	}
	return changed
}

func joinBlocks(f *ssa.Func) (changed bool) {
	g := f.Graph()
	for _, id := range g.Order {
		block := &f.Blocks[id]
		for block.Kind == ssa.Jump && len(g.Preds(block.Succs[0].To)) == 1 {
			edge := block.Succs[0]
			next := &f.Blocks[edge.To]
			for i, param := range next.Params {
				f.Replace(param, edge.Args[i])
			}
			for _, v := range next.Insts {
				f.At(v).Block = id
			}
			next.Params, next.Insts = block.Params, f.Values.Append(block.Insts, next.Insts...)
			*block, *next, changed = *next, ssa.Block{}, true
		}
	}
	return changed
}

// thread gives a block that only tests one of its parameters to each predecessor that knows more about that
// parameter. Front ends make such blocks for && and ||, and so does inlining a predicate:
//
//	@1: jump @3(0)                      @1: jump @no
//	@2: jump @3(x < y)            =>    @2: branch x < y, @yes, @no
//	@3(p): branch p != 0, @yes, @no
//
// The block's parameters that later code uses become variables, so promote must follow.
func thread(f *ssa.Func) (changed bool) {
	g := f.Graph()
	var elsewhere []bool
	escapes := func(v ssa.Value) bool { return int(v) < len(elsewhere) && elsewhere[v] }
	for _, id := range slices.Backward(g.Order) {
		tested := testedParam(f, id)
		if tested == 0 || g.ClosesCycle(id) {
			continue
		}
		if elsewhere == nil {
			elsewhere = usedElsewhere(f)
		}
		index, prepared := f.At(tested).Imm, false
		for _, pred := range g.Preds(id) {
			arg := f.At(f.Edge(pred).Args[index])
			informed := arg.Op == ssa.Const ||
				f.Blocks[pred.From].Kind == ssa.Jump && (arg.Op == ssa.Cmp || arg.Op == ssa.Phi && arg.Block == pred.From)
			if !informed || escapes(f.Blocks[id].Control) {
				continue
			}
			if !prepared {
				paramsToVariables(f, id, escapes)
			}
			if f.Blocks[pred.From].Kind != ssa.Jump {
				for _, arg := range f.Edge(pred).Args {
					if int(arg) < len(elsewhere) {
						elsewhere[arg] = true
					}
				}
			}
			copyTest(f, id, pred)
			prepared, changed = true, true
		}
	}
	if changed {
		f.EdgesChanged()
	}
	return changed
}

// testedParam returns the parameter that a block compares with a constant, if it does nothing else but set variables.
func testedParam(f *ssa.Func, id ssa.BlockID) ssa.Value {
	block := &f.Blocks[id]
	if block.Kind != ssa.Branch || len(block.Params) == 0 ||
		len(block.Insts)+len(block.Params)+len(block.Succs[0].Args)+len(block.Succs[1].Args) > maxCopiedArgs {
		return 0
	}
	test := f.At(block.Control)
	if x := f.At(test.A); test.Op != ssa.Cmp || x.Op != ssa.Phi || x.Block != id || f.At(test.B).Op != ssa.Const ||
		slices.ContainsFunc(block.Insts, func(v ssa.Value) bool { return v != block.Control && f.At(v).Op != ssa.Set }) {
		return 0
	}
	return test.A
}

// paramsToVariables makes variables of the parameters that escape. The block sets them from new parameters.
func paramsToVariables(f *ssa.Func, id ssa.BlockID, escapes func(ssa.Value) bool) {
	block := &f.Blocks[id]
	for i, old := range block.Params {
		if !escapes(old) {
			continue
		}
		block.Params[i] = f.NewValue(*f.At(old))
		*f.At(old) = ssa.Inst{Op: ssa.Var, Class: f.At(old).Class, Aux: readAnywhere}
		block.Insts = slices.Insert(block.Insts, 0, f.NewValue(ssa.Inst{Op: ssa.Set, A: block.Params[i], B: old, Block: id}))
	}
}

// copyTest does what a block does on one of the edges that lead to it.
func copyTest(f *ssa.Func, id ssa.BlockID, pred ssa.Pred) {
	into, at := *f.Edge(pred), pred.From
	if f.Blocks[at].Kind != ssa.Jump {
		at = f.NewBlock(ssa.Block{})
		*f.Edge(pred) = ssa.Edge{To: at}
	}
	original, block := &f.Blocks[id], &f.Blocks[at]
	block.Kind, block.Line = ssa.Branch, original.Line
	block.Succs = f.Edges.Copy(follow(f, into, original.Succs[0]), follow(f, into, original.Succs[1]))
	for _, v := range original.Insts {
		in := *f.At(v)
		in.A, in.Block = through(f, in.A, id, into.Args), at
		clone := f.NewValue(in)
		block.Insts = f.Values.Append(block.Insts, clone)
		if v != original.Control {
			continue
		}
		block.Control = clone
		for _, edge := range block.Succs {
			for i, arg := range edge.Args {
				if arg == v {
					edge.Args[i] = clone
				}
			}
		}
	}
}
