package ssa

import (
	"slices"

	"mc/mc-as/arena"
)

// Profile is a guess at where a function spends its time. It lives in the function's arena.
type Profile struct {
	// Loop gives the header of each block's innermost loop, or 0. A header is in its own loop.
	Loop []BlockID
	// Outer gives, for a header, the header of the loop around its own.
	Outer []BlockID
	// Freq is how often each block runs for each call of the function.
	Freq []float32

	depth []int32 // of loops around each block
	// appeal rates each block by itself as the target of a branch, with 1 for an ordinary one.
	appeal []float32
}

// How often a loop goes round, and the bounds that keep frequencies comparable.
const (
	loopTrips = 8
	maxFreq   = 1e12
	minFreq   = 1e-6
)

// Profile finds the function's loops and estimates its frequencies.
func (f *Func) Profile() Profile {
	n := len(f.Blocks)
	p := Profile{
		Loop: arena.Make[BlockID](f.Arena, n), Outer: arena.Make[BlockID](f.Arena, n),
		depth: arena.Make[int32](f.Arena, n), Freq: arena.Make[float32](f.Arena, n),
	}
	p.findLoops(f)
	p.estimate(f)
	return p
}

// findLoops walks back from each back edge to its header, inner loops first. A loop that has been found
// stands for all its blocks from then on, so each edge is followed once. Cycles with two entries are not loops.
func (p *Profile) findLoops(f *Func) {
	g, dom := f.Graph(), f.Dominators()
	merged, work := arena.Make[BlockID](f.Arena, len(f.Blocks)), arena.List[BlockID](f.Arena, len(f.Blocks))
	outermost := func(b BlockID) BlockID {
		top := b
		for merged[top] != 0 {
			top = merged[top]
		}
		for b != top {
			b, merged[b] = merged[b], top
		}
		return top
	}
	for _, header := range slices.Backward(g.Order) {
		for _, pred := range g.Preds(header) {
			if dom.Dominates(header, pred.From) {
				p.Loop[header] = header
				work = append(work, pred.From)
			}
		}
		for len(work) > 0 {
			b := outermost(work[len(work)-1])
			work = work[:len(work)-1]
			if b == header {
				continue
			}
			merged[b] = header
			if p.Loop[b] == b {
				p.Outer[b] = header
			} else {
				p.Loop[b] = header
			}
			for _, pred := range g.Preds(b) {
				work = append(work, pred.From)
			}
		}
	}
	for _, b := range g.Order[1:] {
		p.depth[b] = p.depth[p.Loop[b]]
		if p.Loop[b] == b {
			p.depth[b] = p.depth[p.Outer[b]] + 1
		}
	}
}

func (p *Profile) estimate(f *Func) {
	g := f.Graph()
	p.rate(f)
	p.Freq[0] = 1
	for _, b := range g.Order {
		// A loop with many exits lets out more than came in, so no block may outrun the loop that it is in.
		if p.Loop[b] == b && b != 0 {
			p.Freq[b] = min(p.Freq[b], p.Freq[p.Outer[b]]) * loopTrips
		}
		p.Freq[b] = max(min(p.Freq[b], p.Freq[p.Loop[b]], maxFreq), minFreq)
		block := &f.Blocks[b]
		share := func(i int32, part float32) {
			if to := block.Succs[i].To; g.Rank[to] > g.Rank[b] {
				p.Freq[to] += float32(p.Freq[b] * part) // the conversion forbids a fused operation, which hosts differ in
			}
		}
		switch block.Kind {
		case Jump:
			share(0, 1)
		case Branch:
			yes, no := p.odds(f, b)
			share(0, yes/(yes+no))
			share(1, no/(yes+no))
		case Switch:
			for i := range block.Succs {
				share(int32(i), 1/float32(len(block.Succs)))
			}
		}
	}
}

// The appeal of a block that only leads to a trap or to a call that does not return.
const doomed = 1.0 / 4096

// IsDoomed reports whether a block only leads to a trap, unless all of the function does.
func (p *Profile) IsDoomed(b BlockID) bool { return p.appeal[b] == doomed && p.appeal[0] != doomed }

func (p *Profile) rate(f *Func) {
	appeal := arena.Make[float32](f.Arena, len(f.Blocks))
	for _, b := range slices.Backward(f.Graph().Order) {
		block, rating := &f.Blocks[b], float32(1)
		if block.Kind == Exit {
			rating = 0.5
		} else if !slices.ContainsFunc(block.Succs, func(e Edge) bool { return appeal[e.To] != doomed }) {
			rating = doomed
		}
		for _, v := range block.Insts {
			if in := &f.Insts[v]; in.Op == Call && f.Sites[in.Imm].NoReturn {
				rating = doomed
			} else if in.Op == Call {
				rating = min(rating, 0.4)
			}
		}
		if block.Kind == Switch {
			rating = float32(len(block.Succs))
		}
		appeal[b] = rating
	}
	p.appeal = appeal
}

// odds weighs the two ways out of a branch.
func (p *Profile) odds(f *Func, b BlockID) (yes, no float32) {
	block, appeal := &f.Blocks[b], p.appeal
	weigh := func(to BlockID) float32 {
		if p.depth[to] < p.depth[b] {
			return appeal[to] / (loopTrips - 1)
		}
		return appeal[to]
	}
	yes, no = weigh(block.Succs[0].To), weigh(block.Succs[1].To)
	if block.Likely {
		return yes, no / 64
	}
	// Addresses are seldom null, two variables seldom equal, and numbers seldom negative.
	test := f.At(block.Control)
	if test.Op != Cmp {
		return yes, no
	}
	n, isNumber := f.Number(test.B)
	cond, zero := test.Cond()&^1, isNumber && n == 0
	if cond == Eq && (!isNumber || zero && f.At(test.A).Class == L) || cond == Lt && zero || cond == FEq {
		if cond == test.Cond() {
			return yes / 2, no
		}
		return yes, no / 2
	}
	return yes, no
}
