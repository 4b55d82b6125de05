package opt

import (
	"slices"

	"mc/mc-as/arena"
	"mc/mc-as/ssa"
)

// A loop is unrolled if it goes round at most this often, and comes to at most this many instructions.
const (
	maxTrips    = 8
	maxUnrolled = 96
)

// unroll writes out the short loops that have one block for a body and a constant number of trips. Their indexes
// then fold, and a small array may become variables.
func unroll(f *ssa.Func) (changed bool) {
	g := f.Graph()
	var copies []ssa.Value
	for _, id := range g.Order {
		preds := g.Preds(id)
		if len(preds) != 2 || f.Blocks[id].Kind != ssa.Branch {
			continue
		}
		body := preds[1].From
		if into := g.Preds(body); f.Blocks[body].Kind != ssa.Jump || len(into) != 1 || into[0].From != id || len(f.Blocks[body].Params) > 0 {
			continue
		}
		trips, stay := countTrips(f, id, preds, g.Preds(body)[0].Succ), g.Preds(body)[0].Succ
		insts := [...][]ssa.Value{f.Blocks[id].Insts, f.Blocks[body].Insts}
		if trips == 0 || trips*(len(insts[0])+len(insts[1])+len(f.Blocks[id].Params)) > maxUnrolled+3*trips || !canRepeat(f, id, body) {
			continue
		}
		if copies == nil {
			copies = arena.Make[ssa.Value](f.Arena, len(f.Insts))
		}
		// The trips go before the header, which runs a last time for the sake of what follows the loop.
		first := f.NewBlock(ssa.Block{Kind: ssa.Jump, Line: f.Blocks[id].Line})
		args, header := f.Edge(preds[0]).Args, &f.Blocks[id]
		copyOf := func(v *ssa.Value) {
			if in := f.At(*v); !in.Op.IsUnplaced() && (in.Block == id || in.Block == body) {
				*v = copies[*v]
			}
		}
		for range trips {
			for i, param := range header.Params {
				copies[param] = args[i]
			}
			for _, v := range slices.Concat(insts[:]...) {
				in := *f.At(v)
				f.Operands(&in, copyOf)
				in.Block = first
				copies[v] = f.NewValue(in)
				f.Blocks[first].Insts = f.Values.Append(f.Blocks[first].Insts, copies[v])
			}
			args = f.Values.Copy(f.Edge(preds[1]).Args...)
			for i := range args {
				copyOf(&args[i])
			}
		}
		*f.Edge(preds[0]), f.Blocks[first].Succs = ssa.Edge{To: first}, f.JumpTo(id, args)
		header.Control, changed = f.Const(ssa.W, int64(stay)), true
	}
	return changed
}

// countTrips returns how often a header's branch takes the successor stay, or 0 if that is unknown or too often.
func countTrips(f *ssa.Func, id ssa.BlockID, preds []ssa.Pred, stay int32) int {
	test := f.At(f.Blocks[id].Control)
	counter := f.At(test.A)
	limit, limited := f.Number(test.B)
	if test.Op != ssa.Cmp || !limited || counter.Op != ssa.Phi || counter.Block != id || counter.Class.IsFloat() {
		return 0
	}
	next := f.At(f.Edge(preds[1]).Args[counter.Imm])
	n, known := f.Number(f.Edge(preds[0]).Args[counter.Imm])
	step, regular := f.Number(next.B)
	if !known || !regular || next.Op != ssa.Add || next.A != test.A {
		return 0
	}
	for trips := range maxTrips + 1 {
		if test.Cond().Holds(counter.Class, n, limit) != (stay == 0) {
			return trips
		}
		n = counter.Class.Wrap(n + step)
	}
	return 0
}

// canRepeat refuses calls, which outweigh the loop, and loads of one place, which would merge: it may be a device's.
func canRepeat(f *ssa.Func, header, body ssa.BlockID) bool {
	return !slices.ContainsFunc(slices.Concat(f.Blocks[header].Insts, f.Blocks[body].Insts), func(v ssa.Value) bool {
		in := f.At(v)
		if from := f.At(in.A); in.Op == ssa.Load {
			return from.Op != ssa.Slot && from.Block != header && from.Block != body
		}
		return !in.Op.IsPure() && in.Op != ssa.Store
	})
}
