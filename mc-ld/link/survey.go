package link

import (
	"debug/elf"
	"slices"
	"sync"

	"mc/mc-ld/arch"
)

// This file finds the branches that need thunks, after each assignment of addresses. A large ARM program has a million,
// so it looks closely at as few as it can, and at most of those only once or twice.

const anywhere = 1 << 62

// destinations returns bounds on the loaded sections and the global symbols, which may lie outside them.
func (l *linker) destinations() (low, high uint64) {
	if l.layout.Scripted || l.absoluteBranch {
		return 0, anywhere
	}
	low = ^uint64(0)
	var mu sync.Mutex
	l.eachSymbol(func(_ *worker, from, to symID) {
		least, most := ^uint64(0), uint64(0)
		for _, s := range l.syms[from:to] {
			if s.sec != 0 && s.attrs&discarded == 0 {
				least, most = min(least, s.addr), max(most, s.addr)
			}
		}
		mu.Lock()
		defer mu.Unlock()
		low, high = min(low, least), max(high, most)
	})
	for id := range l.scripted {
		low, high = min(low, l.syms[id].addr), max(high, l.syms[id].addr)
	}
	for _, out := range l.layout.Outputs {
		if out.Flags&elf.SHF_ALLOC != 0 {
			low, high = min(low, out.Addr), max(high, out.Addr+out.Size)
		}
	}
	return min(low, high), high
}

// margin is how far a branch and its destination may drift apart before it is looked at again.
// Not looking at the others saves 4 of the 30 ms that it takes to lay out a 160 MB AArch64 program.
const margin = 256 << 10

// survey is what a look at every branch found.
type survey struct {
	watched []secID  // the sections with a branch that is not safely within reach
	bounds  []uint64 // the start and size of each output section at the time
	added   uint64   // the size of the thunks added since, which padding may hide from those
}

// isStale reports whether sections may have moved by more than the margin since the survey.
func (l *linker) isStale(s *survey) bool {
	if len(s.bounds) != 2*len(l.layout.Outputs) || s.added > margin/2 {
		return true
	}
	distance := func(a, b uint64) uint64 { return max(a, b) - min(a, b) }
	for i, out := range l.layout.Outputs {
		if out.Flags&elf.SHF_ALLOC != 0 && distance(out.Addr, s.bounds[2*i])+distance(out.Size, s.bounds[2*i+1]) > margin/2 {
			return true
		}
	}
	return false
}

// addThunks gives a thunk to each branch that lacks one. Looking is parallel; adding is in address order.
func (l *linker) addThunks() {
	low, high := l.destinations()
	if withinJump(low, high) && !l.arch.Interworks {
		return // as in nearly every AArch64 link, which then never looks at its branches twice
	}
	s := &l.survey
	fresh := l.isStale(s)
	if fresh {
		*s = survey{}
		for _, out := range l.layout.Outputs {
			s.bounds = append(s.bounds, out.Addr, out.Size)
			if isCode(out.Flags) {
				s.watched = append(s.watched, out.Members...)
			}
		}
	}
	const span = 256
	stranded := make([]strandedBranches, len(s.watched)/span+1)
	l.eachSpan(len(s.watched), span, func(w *worker, from, to int) {
		for i := from; i < to; i++ {
			id := s.watched[i]
			farthest := min(max(l.addr(id)+l.secs[id].Size-low, high-l.addr(id)), anywhere) + 2*margin
			// Code in the middle reaches both ends. That is 70% of a 150 MB AArch64 program.
			if (withinJump(0, farthest) && !l.arch.Interworks || l.findStranded(w, &stranded[from/span], id, farthest)) && fresh {
				s.watched[i] = 0
			}
		}
	})
	s.watched = slices.DeleteFunc(s.watched, func(id secID) bool { return id == 0 })
	for _, some := range stranded {
		for i := range some.list {
			l.serve(some.list[i])
		}
	}
}

// strandedBranches lists branches that need something that is not there yet. It holds only the first of neighbours
// that want the same thunk. That nearly always serves them all, and the next round looks at them again.
type strandedBranches struct {
	list   []site
	listed map[uint64]bool
}

func (s *strandedBranches) add(b *branch, want thunkKey) {
	if s.listed == nil {
		s.listed = map[uint64]bool{}
	}
	if id := mix(mix(want.digest(), uint64(b.Bits)), b.place>>(b.Bits-4)); !s.listed[id] {
		s.list, s.listed[id] = append(s.list, site{b.sec, b.rel, b.Branch}), true
	}
}

// findStranded lists the branches of a section that need something that is not there yet.
// It reports whether all are in reach with the margin to spare. No global symbol is further away than farthest.
func (l *linker) findStranded(w *worker, stranded *strandedBranches, id secID, farthest uint64) (safe bool) {
	in, kinds := &l.inputs[id], l.arch.Relocs
	if !l.isHost(id) {
		return true
	}
	f, addr, safe := l.files[in.file], l.addr(id), true
	for i := range in.rels {
		r := &in.rels[i]
		kind := &kinds[elf.R_TYPE64(r.Info)] // the scan has checked the type and the symbol
		if kind.Branch == nil || !kind.Branch.Extensible || !fits(r.Off, kind, in.data) {
			continue
		}
		if global := elf.R_SYM64(r.Info) - f.firstGlobal; int(global) < len(f.ids) {
			if uint64(r.Addend+margin) < 2*margin && kind.Branch.ReachesAll(in.data[r.Off:], farthest) {
				continue
			}
			if in.file != w.prefetched {
				l.prefetchGlobalsOf(w, f)
			}
			if to, ok := l.usualDestination(f.ids[global]); ok && kind.Branch.IsStraight(in.data[r.Off:], addr+r.Off, to+uint64(r.Addend), margin) {
				continue
			}
		}
		if b := l.branchAt(id, r, kind.Branch); !b.cancelled && l.goal(kind, b.symbol.attrs) == arch.AsIs {
			safe = l.isSafe(stranded, b) && safe
		}
	}
	return safe
}

// usualDestination returns where a branch to a global symbol goes, if that is simply its place or its PLT entry.
func (l *linker) usualDestination(id symID) (addr uint64, ok bool) {
	sym := &l.syms[id]
	if has := sym.attrs.standing(); has&hasPLT == 0 {
		return sym.addr, has == isPlace && sym.sec != 0
	}
	return l.pltAddress(l.slots[l.details[id].slots]), true
}

// isSafe lists a branch if it is stranded, and reports whether it is served with the margin to spare.
func (l *linker) isSafe(stranded *strandedBranches, b *branch) bool {
	to := b.to
	if !b.direct() {
		if l.impossible(b) != "" {
			return false
		}
		key := l.thunkFor(b)
		t := l.thunkInReach(b, key)
		pad, needed := l.padFor(b)
		if t == nil || needed && l.nearest(pad, b.to) == nil {
			stranded.add(b, key)
		}
		const near = 1 << 30 // much further, the distance may come to call for another form
		if t == nil || needed || b.to-b.place+near > 2*near {
			return false
		}
		to = l.entryOf(t)
	}
	return (b.symbol.sec != 0 || b.viaPLT) && b.Reaches(b.code, b.place-margin, to) && b.Reaches(b.code, b.place+margin, to)
}

func (l *linker) serve(at site) {
	b := l.branchAt(at.sec, at.rel, at.branch)
	if key := l.thunkFor(b); l.thunkInReach(b, key) == nil {
		l.addThunk(thunk{thunkKey: key, site: at}, b.sec, b.place, b.Bits)
	}
	if pad, needed := l.padFor(b); needed && l.nearest(pad, b.to) == nil {
		l.addThunk(thunk{thunkKey: pad, site: at}, b.symbol.sec, b.to, arch.ARM64Jump.Bits)
	}
}
