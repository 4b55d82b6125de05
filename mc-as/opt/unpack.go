package opt

import "mc/mc-as/ssa"

// packedHalves returns the two values that v was put together from, if it was. A small structure travels in that form.
func packedHalves(f *ssa.Func, v ssa.Value) (h halves, packed bool) {
	uncast := func(v ssa.Value) ssa.Value {
		if f.At(v).Op == ssa.Cast {
			return f.At(v).A
		}
		return v
	}
	pair := f.At(uncast(v))
	low, shifted := f.At(pair.A), f.At(pair.B)
	if low.Op == ssa.Shl {
		low, shifted = shifted, low
	}
	if pair.Op != ssa.Or || low.Op != ssa.ZeroExtend || shifted.Op != ssa.Shl || !f.IsNumber(shifted.B, 32) || f.At(shifted.A).Op != ssa.ZeroExtend {
		return h, false
	}
	return halves{uncast(low.A), uncast(f.At(shifted.A).A)}, true
}

// partsOf returns the classes in which a parameter's arguments are really made, if that is not its own:
// two halves, or one of the other bank.
func partsOf(f *ssa.Func, param ssa.Value, preds []ssa.Pred) (low, high ssa.Class) {
	direct := false
	for _, pred := range preds {
		v := f.Edge(pred).Args[f.At(param).Imm]
		if h, packed := packedHalves(f, v); packed {
			return f.At(h.low).Class, f.At(h.high).Class
		}
		if arg := f.At(v); arg.Op == ssa.Cast {
			low = f.At(arg.A).Class
		} else {
			direct = direct || arg.Op != ssa.Const && v != param
		}
	}
	if direct {
		return ssa.Void, ssa.Void
	}
	return low, ssa.Void
}

// unpack replaces a parameter by the parts that it is made from. Packing and unpacking then cancel,
// which they cannot do across an edge.
func unpack(f *ssa.Func) (changed bool) {
	g, b := f.Graph(), ssa.NewBuilder(f)
	for _, id := range g.Order {
		for i, old := range f.Blocks[id].Params {
			low, high := partsOf(f, old, g.Preds(id))
			if low == ssa.Void || len(f.Blocks[id].Params) > maxCopiedArgs {
				continue
			}
			for _, pred := range g.Preds(id) {
				b.Start(pred.From)
				edge := f.Edge(pred)
				arg := f.Resolve(edge.Args[i])
				edge.Args = f.Values.Append(edge.Args, b.As(arg, low))
				if high != ssa.Void {
					edge.Args = f.Values.Append(edge.Args, b.As(b.High(arg), high))
				}
				b.Insert(len(f.Blocks[pred.From].Insts))
			}
			b.Start(id)
			whole := f.NewParam(id, low)
			if high != ssa.Void {
				whole = b.Pair(whole, f.NewParam(id, high))
			}
			whole = b.As(whole, f.At(old).Class)
			b.Insert(0)
			f.Blocks[id].Params[i] = f.NewValue(*f.At(old)) // which keeps the place until the sweep
			f.Replace(old, whole)
			changed = true
		}
	}
	return changed
}
