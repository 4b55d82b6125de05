package opt

import (
	"slices"

	"mc/mc-as/arena"
	"mc/mc-as/ssa"
)

// sweep resolves every operand, and removes the instructions and block parameters that no effect depends on.
func sweep(f *ssa.Func) {
	g := f.Graph()
	live, work := arena.Make[bool](f.Arena, len(f.Insts)), arena.List[ssa.Value](f.Arena, 256)
	mark := func(v *ssa.Value) {
		if *v = f.Resolve(*v); !live[*v] {
			live[*v], work = true, append(work, *v)
		}
	}
	for _, id := range g.Order {
		block := &f.Blocks[id]
		for _, v := range block.Insts {
			if f.At(v).Op.HasEffect() {
				mark(&v)
			}
		}
		for mark(&block.Control); len(work) > 0; {
			in := f.At(work[len(work)-1])
			work = work[:len(work)-1]
			f.Operands(in, mark)
			if in.Op == ssa.Phi {
				for _, pred := range g.Preds(in.Block) {
					mark(&f.Edge(pred).Args[in.Imm])
				}
			}
		}
	}
	dead := func(v ssa.Value) bool { return !live[v] }
	for _, id := range g.Order {
		block := &f.Blocks[id]
		block.Insts = slices.DeleteFunc(block.Insts, dead)
		if !slices.ContainsFunc(block.Params, dead) {
			continue
		}
		for _, pred := range g.Preds(id) {
			edge := f.Edge(pred)
			kept := edge.Args[:0]
			for i, arg := range edge.Args {
				if live[block.Params[i]] {
					kept = append(kept, arg)
				}
			}
			edge.Args = kept
		}
		block.Params = slices.DeleteFunc(block.Params, dead)
		for i, param := range block.Params {
			f.At(param).Imm = int64(i)
		}
	}
}

// usedElsewhere says of each value whether a block other than its own uses it.
func usedElsewhere(f *ssa.Func) []bool {
	elsewhere := arena.Make[bool](f.Arena, len(f.Insts))
	f.EachUse(func(v ssa.Value, in ssa.BlockID) {
		if f.At(v).Block != in {
			elsewhere[v] = true
		}
	})
	return elsewhere
}
