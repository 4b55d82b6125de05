package opt

// A branch tells the blocks behind it something about the values that it compared. That decides later comparisons,
// above all the checks of an index in a loop that counts:
//
//	@1(i): branch i < 100, @2, @3       i starts at 0 and only grows, so in @2 it lies between 0 and 99,
//	@2:    branch i below 100, ...      and this always holds.

import (
	"math"
	"math/bits"

	"mc/mc-as/arena"
	"mc/mc-as/ssa"
)

// fact says how a value compares with another, in the blocks that one block dominates.
type fact struct {
	within ssa.BlockID
	other  ssa.Value
	next   int32 // the value's fact before this one
	cond   ssa.Cond
}

// knowledge follows a walk of the dominator tree.
type knowledge struct {
	f     *ssa.Func
	dom   *ssa.Dominators
	at    ssa.BlockID
	heads []int32 // each value's latest fact
	facts []fact
}

// How many of a value's facts are consulted, and through how many instructions.
const (
	maxFacts     = 4
	maxFactDepth = 3
)

func newKnowledge(f *ssa.Func) knowledge {
	return knowledge{
		f: f, dom: f.Dominators(), heads: arena.Make[int32](f.Arena, len(f.Insts)), facts: arena.Make[fact](f.Arena, len(f.Blocks)+1)[:1],
	}
}

// latest returns a value's latest fact that holds here. Those that do not will never again, and are dropped.
func (k *knowledge) latest(v ssa.Value) int32 {
	if int(v) >= len(k.heads) {
		return 0
	}
	head := &k.heads[v]
	for *head != 0 && !k.dom.Dominates(k.facts[*head].within, k.at) {
		*head = k.facts[*head].next
	}
	return *head
}

func (k *knowledge) add(x ssa.Value, cond ssa.Cond, y ssa.Value) {
	if int(x) < len(k.heads) && !k.f.At(x).Op.IsUnplaced() {
		k.facts = append(k.facts, fact{k.at, y, k.latest(x), cond})
		k.heads[x] = int32(len(k.facts) - 1)
	}
}

// learn notes the outcome of a comparison, which holds from the current block down.
func (k *knowledge) learn(test *ssa.Inst, holds bool) {
	cond := test.Cond()
	if !holds {
		cond = cond.Not()
	}
	k.add(test.A, cond, test.B)
	if cond < ssa.FEq {
		k.add(test.B, cond.Swapped(), test.A)
	}
}

// interval holds the signed numbers from low to high.
type interval struct{ low, high int64 }

func whole(class ssa.Class) interval {
	high := int64(math.MaxInt64) >> (64 - class.Width())
	return interval{^high, high}
}

// narrowed returns the part of r that can compare with some number of other as cond says.
func (r interval) narrowed(cond ssa.Cond, other interval) interval {
	switch {
	case cond == ssa.Eq:
		return interval{max(r.low, other.low), min(r.high, other.high)}
	case cond == ssa.Ne && other.low == other.high && other.low == r.low && r.low < r.high:
		r.low++
	case cond == ssa.Ne && other.low == other.high && other.low == r.high && r.low < r.high:
		r.high--
	case cond == ssa.Lt && other.high > math.MinInt64:
		r.high = min(r.high, other.high-1)
	case cond == ssa.Le:
		r.high = min(r.high, other.high)
	case cond == ssa.Gt && other.low < math.MaxInt64:
		r.low = max(r.low, other.low+1)
	case cond == ssa.Ge:
		r.low = max(r.low, other.low)
	case cond < ssa.Below || other.low < 0:
	case cond == ssa.Below || cond == ssa.BelowEq || r.low >= 0:
		r.low = max(r.low, 0)
		return r.narrowed(cond-ssa.Below+ssa.Lt, other)
	}
	return r
}

// rangeOf returns the values that an integer can have here.
func (k *knowledge) rangeOf(v ssa.Value, depth int) interval {
	v = k.f.Resolve(v)
	in := k.f.At(v)
	if in.Op == ssa.Const {
		return interval{in.Imm, in.Imm}
	}
	r := whole(in.Class)
	if k.f.IsNonNegative(v) {
		r = interval{0, 1<<in.Bits - 1}
	}
	if depth == 0 {
		return r
	}
	switch {
	case in.Op == ssa.SignExtend && in.Class == ssa.L:
		r = k.rangeOf(in.A, depth-1)
	case in.Op == ssa.ZeroExtend, in.Op == ssa.Truncate:
		if x := k.rangeOf(in.A, depth-1); x.low >= 0 && x.high <= math.MaxInt32 {
			r = x
		}
	case in.Op == ssa.Add, in.Op == ssa.Mul, in.Op == ssa.Sub:
		r = r.narrowed(ssa.Eq, combine(in, k.rangeOf(in.A, depth-1), k.rangeOf(in.B, depth-1)))
	case in.Op == ssa.URem:
		r = r.narrowed(ssa.Below, k.rangeOf(in.B, depth-1))
	}
	for i, n := k.latest(v), 0; i != 0 && n < maxFacts; i, n = k.facts[i].next, n+1 {
		r = r.narrowed(k.facts[i].cond, k.rangeOf(k.facts[i].other, depth-1))
	}
	return r
}

// combine returns the range of a sum, a difference or a product.
func combine(in *ssa.Inst, x, y interval) interval {
	all, limit := whole(in.Class), int64(1)<<61
	if in.Op == ssa.Mul {
		limit = 1 << 31
	}
	if min(x.low, y.low) < -limit || max(x.high, y.high) > limit {
		return all
	}
	r := interval{x.low + y.low, x.high + y.high}
	switch {
	case in.Op == ssa.Sub:
		r = interval{x.low - y.high, x.high - y.low}
	case in.Op == ssa.Mul && min(x.low, y.low) >= 0:
		r = interval{x.low * y.low, x.high * y.high}
	case in.Op == ssa.Mul:
		return all
	}
	if r.low < all.low || r.high > all.high {
		return all
	}
	return r
}

// dropSign turns a signed operation on numbers that are not negative here into the cheaper unsigned one.
func (k *knowledge) dropSign(in *ssa.Inst) {
	switch {
	case in.Class.IsFloat():
	case in.Op == ssa.SignExtend && in.Class == ssa.L && k.rangeOf(in.A, maxFactDepth).low >= 0:
		in.Op, in.Aux = ssa.ZeroExtend, 0
	case (in.Op == ssa.Div || in.Op == ssa.Rem) && k.rangeOf(in.B, 1).low >= 0 && k.rangeOf(in.A, maxFactDepth).low >= 0:
		in.Op++ // to UDiv or URem
	}
}

// orders returns which of less (1), equal (2) and greater (4) an integer condition allows.
func orders(cond ssa.Cond) uint8 { return [...]uint8{2, 5, 1, 6, 3, 4, 1, 6, 3, 4}[cond] }

// decide returns the outcome of a comparison, if what is known here settles it.
func (k *knowledge) decide(test *ssa.Inst) (holds, known bool) {
	cond, x, y := test.Cond(), interval{}, interval{}
	if cond < ssa.FEq {
		x, y = k.rangeOf(test.A, maxFactDepth), k.rangeOf(test.B, maxFactDepth-1)
		if x.narrowed(cond, y).isEmpty() {
			return false, true
		} else if x.narrowed(cond.Not(), y).isEmpty() {
			return true, true
		}
	}
	for i, n := k.latest(test.A), 0; i != 0 && n < 2*maxFacts; i, n = k.facts[i].next, n+1 {
		switch old := k.facts[i].cond; {
		case k.facts[i].other != test.B:
		case old&^1 == cond&^1:
			return old == cond, true
		case cond >= ssa.FEq:
		case old > ssa.Ne && cond > ssa.Ne && old.IsSigned() != cond.IsSigned() && min(x.low, y.low) < 0:
		case orders(old)&^orders(cond) == 0:
			return true, true
		case orders(old)&orders(cond) == 0:
			return false, true
		}
	}
	return false, false
}

func (r interval) isEmpty() bool { return r.low > r.high }

// learnCounter recognises a parameter of a loop's header that goes one way, and that the header's own test stops
// before it can wrap round. It never passes its first value the other way.
func (k *knowledge) learnCounter(preds []ssa.Pred) {
	f, header := k.f, &k.f.Blocks[k.at]
	test := f.At(header.Control)
	if header.Kind != ssa.Branch || test.Op != ssa.Cmp || test.Cond() >= ssa.FEq || len(preds) < 2 {
		return
	}
	for side, v := range [...]ssa.Value{test.A, test.B} {
		counter, limit, cond := v, test.A+test.B-v, test.Cond()
		if f.At(counter).Op != ssa.Phi || f.At(counter).Block != k.at {
			continue
		}
		if side == 1 {
			cond = cond.Swapped()
		}
		for succ, edge := range header.Succs {
			if len(f.Graph().Preds(edge.To)) == 1 && k.dom.Dominates(edge.To, preds[1].From) {
				// Only what is known of the limit outside the loop holds every time round.
				bound := whole(f.At(limit).Class)
				if in := f.At(limit); in.Op == ssa.Const || in.Block != k.at {
					bound = k.rangeOf(limit, 1)
				}
				k.learnSteps(counter, whole(f.At(counter).Class).narrowed(cond^ssa.Cond(succ), bound), edge.To, preds)
			}
		}
	}
}

// learnSteps looks at what each way round a loop adds to a counter, which lies in the given range from body on.
func (k *knowledge) learnSteps(counter ssa.Value, inBody interval, body ssa.BlockID, preds []ssa.Pred) {
	f, in := k.f, k.f.At(counter)
	all, up, down, most := whole(in.Class), true, true, int64(0)
	for _, pred := range preds[1:] {
		next := f.At(f.Resolve(f.Edge(pred).Args[in.Imm]))
		step, fixed := f.Number(f.Resolve(next.B))
		if next.Op != ssa.Add || f.Resolve(next.A) != counter || !fixed || !k.dom.Dominates(body, pred.From) {
			return
		}
		up, down = up && step > 0 && inBody.high <= all.high-step, down && step < 0 && inBody.low >= all.low-step
		most = max(most, inBody.high+step)
	}
	switch first := f.Resolve(f.Edge(preds[0]).Args[in.Imm]); {
	case up:
		if start := k.rangeOf(first, maxFactDepth); start.low >= 0 {
			in.Bits = min(in.Bits, uint8(bits.Len64(uint64(max(most, start.high)))))
		}
		k.add(counter, ssa.Ge, first)
	case down:
		k.add(counter, ssa.Le, first)
	}
}
