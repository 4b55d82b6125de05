package opt

import (
	"mc/mc-as/arena"
	"mc/mc-as/ssa"
)

// memory names the contents of memory at some point: the instruction that last wrote to it, or ^b at the start of a
// block b whose predecessors differ.
type memory int32

type simplifier struct {
	*ssa.Builder
	graph  *ssa.Graph
	dom    *ssa.Dominators
	blocks []blockState
	before []memory // each store
	known  knowledge
}

type blockState struct {
	visited, reached bool
	memory           memory // at its end
}

// simplify folds constants and algebra, shares equal computations, forwards stores to loads, and decides branches
// whose outcome is known, all in one walk of the dominator tree.
func simplify(f *ssa.Func) bool {
	s := simplifier{
		Builder: ssa.NewSharingBuilder(f), graph: f.Graph(), dom: f.Dominators(),
		blocks: arena.Make[blockState](f.Arena, len(f.Blocks)),
		before: arena.Make[memory](f.Arena, len(f.Insts)), known: newKnowledge(f),
	}
	for _, id := range s.dom.Walk {
		s.block(id)
	}
	for _, id := range s.dom.Walk {
		if block := &f.Blocks[id]; block.Kind == ssa.Branch && f.At(block.Control).Op == ssa.Const {
			taken := 1 - f.At(block.Control).Imm
			block.Kind, block.Control, block.Succs = ssa.Jump, 0, block.Succs[taken:taken+1]
			f.EdgesChanged()
		}
	}
	sweep(f)
	return true
}

func (s *simplifier) block(id ssa.BlockID) {
	s.known.at = id
	now := s.enter(id)
	s.Start(id)
	for _, v := range s.Blocks[id].Insts {
		switch in := s.Resolved(v); in.Op {
		case ssa.Copy:
		case ssa.Load:
			s.load(v, in, now)
		default:
			s.known.dropSign(&in)
			s.Redo(v, in)
			if in.Op.HasEffect() {
				s.before[v], now = now, memory(v)
			}
		}
	}
	s.Finish()
	block := &s.Blocks[id]
	if block.Control = s.Resolve(block.Control); block.Kind == ssa.Branch && s.At(block.Control).Op == ssa.Cmp {
		if holds, known := s.known.decide(s.At(block.Control)); holds {
			block.Control = s.Const(ssa.W, 1)
		} else if known {
			block.Control = s.Const(ssa.W, 0)
		}
	}
	if s.graph.ClosesCycle(id) {
		s.known.learnCounter(s.graph.Preds(id))
	}
	s.blocks[id].visited, s.blocks[id].memory = true, now
}

// mayTake reports whether an edge may ever be followed, as far as the walk has seen.
func (s *simplifier) mayTake(pred ssa.Pred) bool {
	if state := s.blocks[pred.From]; !state.visited || !state.reached {
		return !state.visited
	}
	truth, fixed := s.Number(s.Blocks[pred.From].Control)
	return !fixed || int64(pred.Succ) == 1-truth
}

// enter merges what a block's predecessors know, and returns the memory at its start.
// Nothing about memory is carried round a loop, so a loop that waits for a flag keeps reading it.
func (s *simplifier) enter(id ssa.BlockID) memory {
	preds, state := s.graph.Preds(id), &s.blocks[id]
	unknown, now := ^memory(id+1), memory(0)
	for _, pred := range preds {
		if !s.mayTake(pred) {
			continue
		}
		from := s.blocks[pred.From]
		state.reached = state.reached || !s.dom.Dominates(id, pred.From)
		if !from.visited || now != 0 && now != from.memory {
			now = unknown
		} else {
			now = from.memory
		}
	}
	if state.reached = state.reached || id == 0; !state.reached || id == 0 {
		return unknown
	}
	for i, param := range s.Blocks[id].Params {
		s.param(param, i, preds)
	}
	if from := &s.Blocks[preds[0].From]; len(preds) == 1 && from.Kind == ssa.Branch && s.At(from.Control).Op == ssa.Cmp {
		s.known.learn(s.At(from.Control), preds[0].Succ == 0)
	}
	return now
}

// param replaces a parameter that always gets the same value.
func (s *simplifier) param(param ssa.Value, index int, preds []ssa.Pred) {
	var only ssa.Value
	var bits uint8
	same, settled := true, false
	for _, pred := range preds {
		if !s.mayTake(pred) {
			continue
		}
		if arg := s.Resolve(s.Edge(pred).Args[index]); arg != param {
			same, only, bits = same && (only == 0 || only == arg), arg, max(bits, s.At(arg).Bits)
			settled = settled || s.blocks[pred.From].visited
		}
	}
	if same && settled {
		s.Replace(param, only)
	} else if settled {
		s.At(param).Bits = bits
	}
}

// maxStoresSkipped bounds the search for the store that a load depends on.
const maxStoresSkipped = 16

func (s *simplifier) load(v ssa.Value, in ssa.Inst, now memory) {
	s.FoldAccess(&in)
	for range maxStoresSkipped {
		if now < 0 || s.At(ssa.Value(now)).Op != ssa.Store {
			break
		}
		store := *s.At(ssa.Value(now))
		if store.A == in.A && store.Offset() == in.Offset() && store.Size() == in.Size() {
			s.Replace(v, s.Narrow(s.As(store.B, in.Class), in.Size(), in.IsSigned()))
			return
		}
		if s.mayOverlap(&store, &in) {
			break
		}
		now = s.before[now]
	}
	// With the memory that it reads as part of it, a load can be shared like arithmetic.
	in.Imm = int64(now)<<32 | int64(uint32(in.Imm))
	s.Redo(v, in)
}

func (s *simplifier) mayOverlap(x, y *ssa.Inst) bool {
	if x.A == y.A {
		return x.Offset() < y.Offset()+y.Size() && y.Offset() < x.Offset()+x.Size()
	}
	// Two symbols may be one object under two names, but a slot is like nothing else.
	xBase, yBase := s.At(x.A).Op, s.At(y.A).Op
	return !xBase.IsUnplaced() || !yBase.IsUnplaced() || xBase != ssa.Slot && yBase != ssa.Slot
}
