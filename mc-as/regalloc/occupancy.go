package regalloc

import (
	"math/bits"

	"mc/mc-as/arena"
	"mc/mc-as/mach"
)

// occupancy knows which registers are taken at each position. Since it keeps them as sets, one question answers
// for every register at once; since a register is taken at a position only once, all updates together are linear.
type occupancy struct {
	taken []mach.RegSet // by position
	// owed counts, by instruction and bank, the operands that have no place yet.
	owed [][2]uint8
	// barred[0] holds, by instruction, what a value that lives across it cannot have. That is every register of a
	// bank once only those owed are left. Each further level sums up sixteen entries of the one before.
	barred [][]mach.RegSet
}

const fanBits = 4

// occupyFixed takes the physical registers that instructions name, from where they are set to where they are read.
func (a *Allocator) occupyFixed() {
	a.taken, a.owed = arena.Make[mach.RegSet](a.Arena, 2*len(a.Insts)), arena.Make[[2]uint8](a.Arena, len(a.Insts))
	a.barred = a.barred[:0]
	for n := len(a.Insts); n > 0; n >>= fanBits {
		a.barred = append(a.barred, arena.Make[mach.RegSet](a.Arena, n+1))
	}
	var live mach.RegSet
	for i := int32(len(a.Insts)) - 1; i >= 0; i-- {
		in := &a.Insts[i]
		read, written := in.Uses, in.Clobbers
		for _, op := range in.Ops {
			switch {
			case op.Mode == 0:
			case op.Reg.IsVirtual() && in.Op == mach.Move: // it needs no register, since both ends may be in memory
			case op.Reg.IsVirtual():
				a.owed[i][a.Banks[op.Reg]]++
			case reads(op.Mode):
				read |= 1 << op.Reg
			default:
				written |= 1 << op.Reg
			}
		}
		a.taken[2*i+1] = live | written
		live = live&^written | read
		a.taken[2*i] = live
		a.Frame.Used |= written
		a.refresh(i)
	}
}

// refresh brings barred up to date for an instruction.
func (a *Allocator) refresh(i int32) {
	barred := a.taken[2*i] | a.taken[2*i+1]
	if owed := a.owed[i]; owed != [2]uint8{} {
		for bank, usable := range a.usable {
			if bits.OnesCount64(uint64(usable&^barred)) <= int(owed[bank]) {
				barred |= usable
			}
		}
	}
	reopened := a.barred[0][i]&^barred != 0
	a.barred[0][i] = barred
	for level := 1; level < len(a.barred); level++ {
		i >>= fanBits
		sum := &a.barred[level][i]
		if reopened {
			below := a.barred[level-1][i<<fanBits:]
			*sum = union(below[:min(len(below), 1<<fanBits)])
		} else if barred&^*sum == 0 {
			break
		} else {
			*sum |= barred
		}
	}
}

func union(sets []mach.RegSet) (all mach.RegSet) {
	for _, set := range sets {
		all |= set
	}
	return all
}

// across returns the registers that a value cannot have while it passes the instructions from first to before end.
func (a *Allocator) across(first, end int32) (barred mach.RegSet) {
	for _, level := range a.barred {
		up, down := (first+1<<fanBits-1)>>fanBits, end>>fanBits
		if up >= down {
			return barred | union(level[first:max(first, end)])
		}
		barred |= union(level[first:up<<fanBits]) | union(level[down<<fanBits:end])
		first, end = up, down
	}
	return barred
}

// during returns the registers that are taken in the part of a span that lies in one instruction.
func (a *Allocator) during(s span, inst int32) mach.RegSet {
	return union(a.taken[max(s.from, 2*inst):min(s.to, 2*inst+2)])
}

// conflicts returns the registers that a bundle cannot have for its whole life.
func (a *Allocator) conflicts(spans []span, refs []ref) (barred mach.RegSet) {
	for _, s := range spans {
		next, end := s.insts()
		for ; len(refs) > 0 && refs[0].inst() < end; refs = refs[1:] {
			inst := refs[0].inst()
			barred |= a.during(s, inst)
			if inst > next {
				barred |= a.across(next, inst)
			}
			next = inst + 1
		}
		if end > next {
			barred |= a.across(next, end)
		}
	}
	return barred
}

func (a *Allocator) occupy(s span, reg mach.Reg) {
	a.Frame.Used |= 1 << reg
	for p := s.from; p < s.to; p++ {
		a.taken[p] |= 1 << reg
	}
	for i, end := s.insts(); i < end; i++ {
		a.refresh(i)
	}
}

// release notes that an operand of an instruction has its place.
func (a *Allocator) release(inst int32, bank mach.Bank) {
	if a.owed[inst][bank] > 0 {
		a.owed[inst][bank]--
	}
}
