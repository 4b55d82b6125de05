package opt

import (
	"mc/mc-as/arena"
	"mc/mc-as/ssa"
)

// halves is an L as two Ws.
type halves struct{ low, high ssa.Value }

type splitter struct {
	*ssa.Builder
	split []halves
}

// splitBranches makes each branch on the order of two Ls ask first whether their upper halves are equal.
// That is shorter than computing the answer, and nearly always goes the same way.
func splitBranches(f *ssa.Func) bool {
	b := ssa.NewBuilder(f)
	for _, id := range f.Graph().Order {
		block := f.Blocks[id]
		test := *f.At(block.Control)
		if x, y := f.At(test.A), f.At(test.B); block.Kind != ssa.Branch || test.Op != ssa.Cmp || x.Class != ssa.L || test.Cond() <= ssa.Ne ||
			max(x.Bits, y.Bits) <= 32 || y.Op == ssa.Const && uint32(y.Imm) == 0 && test.Cond().Unsigned()&^1 == ssa.Below {
			continue
		}
		b.Line = block.Line
		ask := func(at ssa.BlockID, cond ssa.Cond, half func(ssa.Value) ssa.Value, yes, no ssa.Edge) ssa.Edge {
			b.Resume(at)
			f.Blocks[at].Control, f.Blocks[at].Succs = b.Compare(cond, half(test.A), half(test.B)), f.Edges.Copy(ownEdge(yes), ownEdge(no))
			b.Finish()
			return ssa.Edge{To: at}
		}
		branch := ssa.Block{Kind: ssa.Branch, Line: block.Line}
		byLow := ask(f.NewBlock(branch), test.Cond().Unsigned(), func(v ssa.Value) ssa.Value { return b.As(v, ssa.W) }, block.Succs[0], block.Succs[1])
		byHigh := ask(f.NewBlock(branch), test.Cond(), b.High, block.Succs[0], block.Succs[1])
		ask(id, ssa.Eq, b.High, byLow, byHigh)
		f.Blocks[id].Likely = true
	}
	return true
}

// splitLongs replaces each L by two Ws, for the 32-bit targets. Folding then drops the halves that are known or unused.
func splitLongs(f *ssa.Func) bool {
	s := splitter{ssa.NewSharingBuilder(f), arena.Make[halves](f.Arena, len(f.Insts))}
	for _, id := range f.Dominators().Walk {
		block := &f.Blocks[id]
		params := block.Params
		block.Params = nil
		for _, param := range params {
			if f.At(param).Class == ssa.L {
				s.split[param] = halves{f.NewParam(id, ssa.W), f.NewParam(id, ssa.W)}
			} else {
				f.Replace(param, f.NewParam(id, f.At(param).Class))
			}
		}
		s.Start(id)
		for _, v := range block.Insts {
			s.instruction(v)
		}
		// The comparison may have become a W that is 1 or 0.
		if block.Kind == ssa.Branch {
			block.Control = s.test(f.Resolve(block.Control))
		}
		s.Finish()
		for i, edge := range block.Succs {
			var args []ssa.Value
			for _, arg := range edge.Args {
				if f.At(arg).Class == ssa.L {
					args = append(args, s.of(arg).low, s.of(arg).high)
				} else {
					args = append(args, arg)
				}
			}
			block.Succs[i].Args = args
		}
	}
	return true
}

func (s *splitter) of(v ssa.Value) halves {
	if n, fixed := s.Number(v); fixed {
		return halves{s.Const(ssa.W, n), s.Const(ssa.W, n>>32)}
	}
	if s.At(v).Bits <= 32 {
		return halves{s.split[v].low, s.Const(ssa.W, 0)}
	}
	return s.split[v]
}

func (s *splitter) test(x ssa.Value) ssa.Value { return s.CompareImm(ssa.Ne, x, 0) }

func (s *splitter) instruction(v ssa.Value) {
	in := s.Resolved(v)
	if in.Op == ssa.Select {
		in.A = s.test(in.A)
	}
	switch {
	case in.Class == ssa.L:
		s.split[v] = s.long(&in)
	case in.Op == ssa.Store && s.At(in.B).Class == ssa.L:
		s.Store(in.A, in.Offset(), s.of(in.B).low)
		s.Store(in.A, in.Offset()+4, s.of(in.B).high)
	case s.At(in.A).Class != ssa.L:
		s.Redo(v, in)
	case in.Op == ssa.Truncate:
		s.Replace(v, s.of(in.A).low)
	case in.Op == ssa.Cast:
		s.Replace(v, s.Emit(ssa.Inst{Op: ssa.Join, Class: ssa.D, A: s.of(in.A).low, B: s.of(in.A).high}))
	default:
		s.Replace(v, s.compare(in.Cond(), s.of(in.A), s.of(in.B)))
	}
}

func (s *splitter) compare(cond ssa.Cond, x, y halves) ssa.Value {
	switch {
	case cond <= ssa.Ne:
		return s.CompareImm(cond, s.Op(ssa.Or, s.Op(ssa.Xor, x.low, y.low), s.Op(ssa.Xor, x.high, y.high)), 0)
	case (cond.Unsigned() == ssa.Below || cond.Unsigned() == ssa.AboveEq) && s.IsNumber(y.low, 0):
		return s.Compare(cond, x.high, y.high)
	}
	return s.Choose(s.Compare(ssa.Eq, x.high, y.high), s.Compare(cond.Unsigned(), x.low, y.low), s.Compare(cond, x.high, y.high))
}

// long computes an instruction whose value is an L.
func (s *splitter) long(in *ssa.Inst) halves {
	switch in.Op {
	case ssa.Load:
		return halves{s.Load(ssa.W, in.A, in.Offset()), s.Load(ssa.W, in.A, in.Offset()+4)}
	case ssa.ZeroExtend:
		return halves{in.A, s.Const(ssa.W, 0)}
	case ssa.SignExtend:
		return halves{in.A, s.OpImm(ssa.Sar, in.A, 31)}
	case ssa.Cast:
		return halves{s.Unary(ssa.Half, ssa.W, 0, in.A), s.Unary(ssa.Half, ssa.W, 1, in.A)}
	case ssa.Select:
		return s.choose(in.A, s.of(in.B), s.of(in.C))
	case ssa.Neg:
		return s.subtract(s.of(s.Const(ssa.L, 0)), s.of(in.A))
	case ssa.Shl, ssa.Shr, ssa.Sar:
		return s.shift(in.Op, s.of(in.A), in.B)
	}
	x, y := s.of(in.A), s.of(in.B)
	switch in.Op {
	case ssa.Add:
		low := s.Op(ssa.Add, x.low, y.low)
		return halves{low, s.Op(ssa.Add, s.Op(ssa.Add, x.high, y.high), s.Compare(ssa.Below, low, y.low))}
	case ssa.Sub:
		return s.subtract(x, y)
	case ssa.Mul:
		cross := s.Op(ssa.Add, s.Op(ssa.Mul, x.low, y.high), s.Op(ssa.Mul, x.high, y.low))
		return halves{s.Op(ssa.Mul, x.low, y.low), s.Op(ssa.Add, s.Op(ssa.UMulHigh, x.low, y.low), cross)}
	}
	return halves{s.Op(in.Op, x.low, y.low), s.Op(in.Op, x.high, y.high)}
}

func (s *splitter) subtract(x, y halves) halves {
	return halves{s.Op(ssa.Sub, x.low, y.low), s.Op(ssa.Sub, s.Op(ssa.Sub, x.high, y.high), s.Compare(ssa.Below, x.low, y.low))}
}

func (s *splitter) choose(test ssa.Value, yes, no halves) halves {
	return halves{s.Choose(test, yes.low, no.low), s.Choose(test, yes.high, no.high)}
}

// shift works out the results for counts below and from 32, and chooses. The bits that cross from one half to the
// other move by 32-n, which is done as 1 and then 31-n, since n may be 0.
func (s *splitter) shift(op ssa.Op, x halves, n ssa.Value) halves {
	far, rest, zero := s.test(s.OpImm(ssa.And, n, 32)), s.OpImm(ssa.Xor, n, 31), s.Const(ssa.W, 0)
	if op == ssa.Shl {
		low, crossing := s.Op(op, x.low, n), s.Op(ssa.Shr, s.OpImm(ssa.Shr, x.low, 1), rest)
		return s.choose(far, halves{zero, low}, halves{low, s.Op(ssa.Or, s.Op(op, x.high, n), crossing)})
	}
	high, crossing, fill := s.Op(op, x.high, n), s.Op(ssa.Shl, s.OpImm(ssa.Shl, x.high, 1), rest), zero
	if op == ssa.Sar {
		fill = s.OpImm(op, x.high, 31)
	}
	return s.choose(far, halves{high, fill}, halves{s.Op(ssa.Or, s.Op(ssa.Shr, x.low, n), crossing), high})
}
