package opt

import (
	"cmp"
	"slices"

	"mc/mc-as/arena"
	"mc/mc-as/ssa"
)

// access is a load from or a store to a stack slot.
type access struct {
	slot, start, end int32
	inst             ssa.Value
}

// cell is a stretch of a slot that has become a variable. Accesses that overlap share one.
type cell struct {
	variable   ssa.Value
	start, end int32
}

// findCells cuts each slot whose address goes nowhere but to loads and stores into variables,
// and returns the cell of each such access. It returns nil if there are none.
func findCells(f *ssa.Func) []cell {
	if len(f.Slots) == 0 || f.ReturnsTwice || f.KeepsSlots {
		return nil
	}
	accesses, escapes := slotAccesses(f)
	accesses = slices.DeleteFunc(accesses, func(a access) bool { return escapes[a.slot] })
	slices.SortFunc(accesses, func(a, b access) int { return cmp.Or(int(a.slot-b.slot), int(a.start-b.start)) })

	// overlapping returns the accesses at the start of the list that form one cell, and where that ends.
	overlapping := func(list []access) (group []access, end int32) {
		n, end := 1, list[0].end
		for ; n < len(list) && list[n].slot == list[0].slot && list[n].start < end; n++ {
			end = max(end, list[n].end)
		}
		return list[:n], end
	}
	for rest := accesses; len(rest) > 0; {
		group, end := overlapping(rest)
		rest = rest[len(group):]
		if end-group[0].start > 8 {
			escapes[group[0].slot] = true
		}
	}
	var cells []cell
	for rest := accesses; len(rest) > 0; {
		group, end := overlapping(rest)
		rest = rest[len(group):]
		if escapes[group[0].slot] {
			continue
		}
		if cells == nil {
			cells = arena.Make[cell](f.Arena, len(f.Insts))
		}
		c := cell{start: group[0].start, end: end}
		c.variable = f.NewValue(ssa.Inst{Op: ssa.Var, Class: cellClass(f, group, int64(end-c.start))})
		for _, a := range group {
			cells[a.inst] = c
		}
	}
	return cells
}

// slotAccesses lists the loads and stores of slots, and says of each slot whether its address has any other use.
func slotAccesses(f *ssa.Func) (accesses []access, escapes []bool) {
	accesses, escapes = arena.List[access](f.Arena, len(f.Insts)/2), arena.Make[bool](f.Arena, len(f.Slots))
	// An offset address that was folded into its accesses may still be listed. It counts only if something uses it.
	escape := func(v *ssa.Value) {
		in := f.At(*v)
		if in.Op == ssa.Add {
			in = f.At(in.A)
		}
		if in.Op == ssa.Slot {
			escapes[in.Imm] = true
		}
	}
	for _, id := range f.Graph().Order {
		for _, v := range f.Blocks[id].Insts {
			in := f.At(v)
			base := f.At(in.A)
			switch {
			case base.Op == ssa.Slot && (in.Op == ssa.Load || in.Op == ssa.Store):
				start, end := in.Offset(), in.Offset()+in.Size()
				if start < 0 || end > f.Slots[base.Imm].Size {
					escapes[base.Imm] = true
				}
				accesses = append(accesses, access{int32(base.Imm), int32(start), int32(end), v})
				escape(&in.B)
			case base.Op != ssa.Slot || in.Op != ssa.Add || f.At(in.B).Op != ssa.Const:
				f.Operands(in, escape)
			}
		}
		f.Blocks[id].Operands(escape)
	}
	return accesses, escapes
}

// cellClass makes a cell a float if anything treats the whole of it as one: the integer accesses are then mostly copies.
func cellClass(f *ssa.Func, group []access, size int64) ssa.Class {
	for _, a := range group {
		in := f.At(a.inst)
		if in.Op == ssa.Store {
			in = f.At(in.B)
		}
		if in.Class.IsFloat() && in.Class.Size() == size {
			return in.Class
		}
	}
	return ssa.IntClass(size)
}

// extract returns what a load reads from a cell that holds x. Bits of x beyond the cell mean nothing.
func (c cell) extract(b *ssa.Builder, load *ssa.Inst, x ssa.Value) ssa.Value {
	if shift := 8 * (load.Offset() - int64(c.start)); shift > 0 {
		x = b.OpImm(ssa.Shr, b.As(x, b.At(x).Class.Int()), shift)
	}
	return b.Narrow(b.As(x, load.Class), load.Size(), load.IsSigned())
}

// covers reports whether a store leaves nothing of the cell's old value.
func (c cell) covers(store *ssa.Inst) bool { return store.Size() == int64(c.end-c.start) }

// insert returns what a cell that held old holds after a store to a part of it.
func (c cell) insert(b *ssa.Builder, store *ssa.Inst, old ssa.Value) ssa.Value {
	class, shift := b.At(old).Class.Int(), 8*(store.Offset()-int64(c.start))
	part := b.OpImm(ssa.Shl, b.As(b.Narrow(b.As(store.B, ssa.W), store.Size(), false), class), shift)
	return b.Op(ssa.Or, b.OpImm(ssa.And, b.As(old, class), ^((1<<(8*store.Size())-1)<<shift)), part)
}
