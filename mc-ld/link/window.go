package link

// Compilers assume that a program's data lies near its code, or, for position-dependent code, in the first 2 GiB.
// gcc's default objects for x86-64 even assume so of a library's variables:
//
//	mov stdout(%rip), %rax
//
// An executable makes that true by copying the variable and having the loader redirect the library. In a running
// process it is too late for that, so the image goes to the variable: each short reference narrows the window of
// addresses that it may occupy.

import (
	"cmp"
	"debug/elf"
	"math"

	"mc/mc-ld/arch"
)

// Window is the addresses from Start up to End.
type Window struct{ Start, End uint64 }

// limit is one side of the window, and the reference that sets it.
type limit struct {
	addr int64
	sec  secID
	rel  *elf.Rela64
}

// limits is what the references of one file allow.
type limits struct {
	low, high limit
	err       error
}

func (a *limits) narrow(b limits) {
	if b.low.addr > a.low.addr {
		a.low = b.low
	}
	if b.high.addr < a.high.addr {
		a.high = b.high
	}
	a.err = cmp.Or(a.err, b.err)
}

func unlimited() limits { return limits{high: limit{addr: math.MaxInt64}} }

func (m *memoryLink) window() (Window, error) {
	byFile := make([]limits, len(m.files))
	m.each(len(m.files), func(_ *worker, i int) { byFile[i] = m.limitsOf(m.files[i]) })
	all := unlimited()
	for _, found := range byFile {
		all.narrow(found)
	}
	if all.err == nil && all.low.addr >= all.high.addr {
		all.err = NeedsProcess("no address suits both %s and %s; recompile with -fPIC", m.describeLimit(all.low), m.describeLimit(all.high))
	}
	return Window{uint64(all.low.addr), uint64(all.high.addr)}, all.err
}

func (m *memoryLink) describeLimit(at limit) string {
	if at.rel == nil {
		return "the address space"
	}
	to := m.refer(m.files[m.inputs[at.sec].file], elf.R_SYM64(at.rel.Info))
	return "the reference to `" + m.referentName(to) + "' from " + m.at(at.sec, at.rel.Off)
}

func (m *memoryLink) limitsOf(f *file) limits {
	found := unlimited()
	for id := f.firstSec; id < f.endSec; id++ {
		if m.has(id) && m.secs[id].Flags&elf.SHF_ALLOC != 0 {
			for i := range m.inputs[id].rels {
				m.narrowFor(&found, f, id, &m.inputs[id].rels[i])
			}
		}
	}
	return found
}

func (m *memoryLink) narrowFor(found *limits, f *file, id secID, r *elf.Rela64) {
	kind, index := m.relocKind(r), elf.R_SYM64(r.Info)
	if kind == nil || int(index) >= len(f.syms) { // in a dropped unwind record, which was not checked
		return
	}
	short := kind.Of == arch.Symbol && kind.Max != 0
	if !short && kind.Of < arch.TPOffset {
		return
	}
	to := m.refer(f, index)
	between := func(low, high int64) { found.narrow(limits{low: limit{low, id, r}, high: limit{high, id, r}}) }
	refuse := func(why string) {
		if found.err == nil {
			found.err = NeedsProcess("%s %s", m.describeLimit(limit{0, id, r}), why)
		}
	}
	const slack = 0x1000 // for a distance counted in pages
	switch imported, addr := to.attrs&absolute != 0 && m.imports[to.id], int64(to.addr)+r.Addend; {
	case !short && imported:
		refuse("is to a library's thread-local variable")
	case !short || to.attrs&undefinedWeak != 0:
	case kind.From == arch.Zero && imported && !inRange(kind, uint64(addr)):
		refuse("cannot hold its address; recompile with -fPIC")
	case kind.From == arch.Zero && to.attrs&absolute == 0:
		between(0, kind.Max)
	case kind.From != arch.Zero && to.attrs&absolute != 0:
		between(addr-kind.Max+slack, addr-kind.Min-slack)
	}
}
