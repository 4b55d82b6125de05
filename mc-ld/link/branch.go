package link

import (
	"debug/elf"
	"fmt"
	"slices"
	"sync"

	"mc/lib/elffile"
	"mc/lib/mem"
	"mc/mc-ld/arch"
)

// This file decides where a branch goes. Package arch says why that is not always its symbol.
// Nothing is remembered about a branch: planning and writing ask the same questions of the same addresses.

// branch is a relocation whose Branch is set, with addresses as they stand.
type branch struct {
	*arch.Branch
	sec       secID
	rel       *elf.Rela64
	code      []byte // the instruction, in the input
	place, to uint64
	symbol    referent
	viaPLT    bool
	cancelled bool // there is nothing to go to
}

// branchAt is small enough to inline, so that the branch is filled in where it lies.
func (l *linker) branchAt(sec secID, rel *elf.Rela64, kind *arch.Branch) *branch {
	b := &branch{Branch: kind, sec: sec, rel: rel}
	l.follow(b)
	return b
}

func (l *linker) follow(b *branch) {
	in := &l.inputs[b.sec]
	b.code, b.place = in.data[b.rel.Off:], l.addr(b.sec)+b.rel.Off
	b.symbol.file, b.symbol.index = l.files[in.file], elf.R_SYM64(b.rel.Info)
	l.lookUpAddress(&b.symbol, b.rel.Addend)
	addr, attrs := b.symbol.addr, b.symbol.attrs
	if attrs&(preemptible|ifunc) != 0 {
		if s := l.slotsOf(&b.symbol); s.needs&needsPLT != 0 {
			addr, b.viaPLT = l.pltAddress(s), true
		}
	}
	b.cancelled = b.Via == nil && !b.viaPLT && attrs&(undefinedWeak|preemptible|discarded) != 0
	// An odd address can only be a Thumb function, whether or not its symbol says so, as one from a script does not.
	b.to = b.Destination(b.code, addr+uint64(b.rel.Addend), b.viaPLT || attrs&isFunc != 0 || addr&1 != 0)
}

func (b *branch) direct() bool { return b.Via == nil && b.Reaches(b.code, b.place, b.to) }

// impossible returns why no thunk could make the branch work, or "".
func (l *linker) impossible(b *branch) string {
	switch {
	case b.Via != nil:
	case !b.Aligned(b.to):
		return "needs an address aligned to 4 bytes"
	case l.options.Core.NoARM && b.to&1 == 0:
		return "leads to ARM code, but this core has only Thumb"
	case !b.Extensible && b.Changes(b.to):
		return "leads to ARM code, which so short a jump cannot enter"
	}
	return ""
}

// thunkFor returns the key of the thunks that can serve a branch.
func (l *linker) thunkFor(b *branch) thunkKey {
	key := thunkKey{form: b.Via, out: l.secs[b.sec].Out}
	if key.form != nil {
		return key
	}
	key.form = l.arch.Thunk(arch.Route{
		Thumb: b.Thumb, Distance: int64(b.to - b.place), Relative: l.cfg.PIC() || l.cfg.PICVeneer,
		PureCode: l.secs[b.sec].Flags&elffile.FlagPureCode != 0,
	})
	key.symbol, key.offset = symbolRef{0, uint32(b.symbol.id)}, b.to-b.symbol.addr
	if b.viaPLT {
		key.offset = uint64(b.rel.Addend)
	}
	if b.symbol.id == 0 {
		key.symbol = symbolRef{b.symbol.file.id, b.symbol.index}
	}
	return key
}

// thunkInReach returns a thunk with the key that serves a branch, or nil.
func (l *linker) thunkInReach(b *branch, key thunkKey) *thunk {
	for _, t := range l.thunks[key.digest()] {
		if t.thunkKey == key && b.Reaches(b.code, b.place, l.entryOf(t)) {
			return t
		}
	}
	return nil
}

// padFor returns the key of the landing pads for a branch's destination, if a thunk may not jump straight there.
func (l *linker) padFor(b *branch) (key thunkKey, needed bool) {
	if !l.options.Landing || b.viaPLT {
		return key, false
	}
	sec := b.symbol.sec
	data, offset := l.inputs[sec].data, b.to-l.addr(sec)
	if !l.isHost(sec) || offset >= uint64(len(data)) || arch.IsLandingPad(data[offset:]) {
		return key, false
	}
	key = l.thunkFor(b)
	key.form, key.out = &arch.LandingPad, l.secs[sec].Out
	return key, true
}

// withinJump reports whether an AArch64 jump can go either way between two addresses.
func withinJump(a, b uint64) bool { return arch.ARM64Jump.Reaches(nil, min(a, b), max(a, b)) }

// nearest returns a thunk with a key that is withinJump of an address, or nil.
func (l *linker) nearest(key thunkKey, addr uint64) *thunk {
	for _, t := range l.thunks[key.digest()] {
		if t.thunkKey == key && withinJump(addr, l.entryOf(t)) {
			return t
		}
	}
	return nil
}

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

func isCode(flags elf.SectionFlag) bool {
	return flags&(elf.SHF_ALLOC|elf.SHF_EXECINSTR) == elf.SHF_ALLOC|elf.SHF_EXECINSTR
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
				w.prefetched = in.file
				mem.PrefetchEach(l.syms, cacheful(f.ids))
				mem.PrefetchEach(l.details, cacheful(f.ids))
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

// thunkDestination returns where a branch's thunk or landing pad goes.
func (l *linker) thunkDestination(t *thunk) uint64 {
	b := l.branchAt(t.sec, t.rel, t.branch)
	if key, needed := l.padFor(b); needed && t.form != &arch.LandingPad {
		if pad := l.nearest(key, b.to); pad != nil {
			return l.entryOf(pad)
		}
	}
	return b.to
}

// putBranch applies the current relocation, whose Branch is set.
func (l *linker) putBranch(p *patch, site *arch.Site) {
	if in := &l.inputs[p.sec]; in.kind != copied || in.packed {
		l.log.errorf("%s: a branch has no place in this section", l.at(p.sec, p.current.Off))
		return
	}
	b, code := l.branchAt(p.sec, p.current, site.Reloc.Branch), p.out[site.Offset:]
	fail := func(reason string) {
		l.log.faultf("%s: relocation %s against `%s' %s", l.at(p.sec, b.rel.Off), l.arch.RelocName(elf.R_TYPE64(b.rel.Info)), l.referentName(&b.symbol), reason)
	}
	if b.cancelled {
		b.Cancel(code)
	} else if reason := l.impossible(b); reason != "" {
		fail(reason)
	} else if b.direct() {
		b.Aim(code, b.place, b.to)
	} else if t := l.thunkInReach(b, l.thunkFor(b)); t != nil && b.Extensible {
		b.Aim(code, b.place, l.entryOf(t))
	} else {
		reach := int64(1) << (b.Bits - 1)
		reason = fmt.Sprintf("is out of range: %d is not in [%d, %d]", b.Offset(b.place, b.to), -reach, reach-1)
		if b.Extensible {
			reason = fmt.Sprintf("needs a thunk, but no section of code ends within %d bytes of it", reach)
		}
		fail(reason)
	}
}
