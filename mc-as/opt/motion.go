package opt

import (
	"slices"

	"mc/mc-as/arena"
	"mc/mc-as/ssa"
)

// moveCode takes computations out of loops that do not change them, and down into the one branch that uses them.
// Critical edges must be split, so that there is a block before each loop.
func moveCode(f *ssa.Func) bool {
	profile := f.Profile()
	hoist(f, &profile)
	sink(f, &profile)
	return true
}

// isMovable reports whether an instruction can run where it might not have. Division can trap.
func isMovable(in *ssa.Inst) bool { return in.Op.IsPure() && (in.Op < ssa.Div || in.Class.IsFloat()) }

// maxLoopsLeft bounds how many loops one instruction is tried against.
const maxLoopsLeft = 4

func hoist(f *ssa.Func, profile *ssa.Profile) {
	dom := f.Dominators()
	for _, id := range f.Graph().Order {
		if profile.Loop[id] == 0 {
			continue
		}
		block := &f.Blocks[id]
		block.Insts = slices.DeleteFunc(block.Insts, func(v ssa.Value) bool {
			in := f.At(v)
			// A comparison is made again by each branch on it, so there is nothing to gain.
			if !isMovable(in) || in.Op == ssa.Cmp {
				return false
			}
			for loop, n := profile.Loop[id], 0; loop != 0 && n < maxLoopsLeft; loop, n = profile.Outer[loop], n+1 {
				above := dom.Parent[loop]
				known := func(x ssa.Value) bool { return dom.Dominates(f.At(x).Block, above) }
				if !known(in.A) || !known(in.B) || !known(in.C) {
					break
				}
				// What seldom runs is not worth a register through the whole loop.
				if 2*profile.Freq[above] <= profile.Freq[in.Block] && 16*profile.Freq[in.Block] >= profile.Freq[loop] {
					in.Block = above
				}
			}
			if in.Block != id {
				f.Blocks[in.Block].Insts = append(f.Blocks[in.Block].Insts, v)
			}
			return in.Block != id
		})
	}
}

// usage sums up where a value is used.
type usage struct {
	block           ssa.BlockID // the one block that uses it
	used, scattered bool
	byInst          bool // not only by the jump
}

// sink visits uses before definitions, so a whole expression follows its root.
func sink(f *ssa.Func, profile *ssa.Profile) {
	uses, order := arena.Make[usage](f.Arena, len(f.Insts)), f.Graph().Order
	var at ssa.BlockID
	var byInst bool
	note := func(v *ssa.Value) {
		u := &uses[*v]
		*u = usage{at, true, u.scattered || u.used && u.block != at, u.byInst || byInst}
	}
	arrivals, late := newLists(f.Arena, len(f.Blocks), 64), arena.List[ssa.Value](f.Arena, 16)
	for _, id := range slices.Backward(order) {
		block := &f.Blocks[id]
		at, byInst = id, false
		block.Operands(note)
		late = late[:0]
		kept := len(block.Insts)
		for _, v := range slices.Backward(block.Insts) {
			in, u := f.At(v), uses[v]
			free := in.Op.IsPure() && u.used && !u.scattered
			switch {
			case free && u.block != id && profile.Loop[u.block] == profile.Loop[id] && profile.Freq[u.block] < profile.Freq[id] &&
				(in.B == 0 || f.At(in.B).Op.IsUnplaced() || 8*profile.Freq[u.block] < profile.Freq[id]):
				in.Block = u.block
				arrivals.push(int32(u.block), int32(v))
			case free && u.block == id && !u.byInst && in.Op == ssa.Add && f.At(in.B).Op == ssa.Const:
				// Stepping a counter last lets its old and new values share a register.
				late = append(late, v)
			default:
				kept--
				block.Insts[kept] = v
			}
			at, byInst = in.Block, true
			f.Operands(in, note)
		}
		block.Insts = append(append(block.Insts[:0], block.Insts[kept:]...), late...)
	}
	for _, id := range order {
		if arrivals.heads[id] != 0 {
			var first []ssa.Value
			for v := range arrivals.all(int32(id)) {
				first = append(first, ssa.Value(v))
			}
			f.Blocks[id].Insts = append(first, f.Blocks[id].Insts...)
		}
	}
}
