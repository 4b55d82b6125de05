package link

import (
	"debug/elf"

	"mc/lib/mem"
)

// relocTarget is what a file's symbol stands for once addresses are final. Nearly always that is just an address.
// A file has a table of them by symbol index, so that a relocation takes one load where it would take three or four.
type relocTarget uint64

// The high bits mark the others. An address that looks like one of them is entered as notPlain.
const (
	notPlain   relocTarget = 1 << 63
	gone                   = notPlain | 1     // a local symbol of a section that is not in the output, with no twin that is
	firstMerge             = notPlain | 2     // and up: the symbol of a section in l.merges, where the addend picks the piece
	firstPLT               = notPlain | 1<<32 // and up: a preemptible symbol, and the offset of its entry in .plt
)

func (t relocTarget) isPlain() bool { return t>>33 != notPlain>>33 }

func plainTarget(addr uint64) relocTarget {
	if relocTarget(addr).isPlain() {
		return relocTarget(addr)
	}
	return notPlain
}

func (l *linker) findTargets(w *worker, f *file) {
	targets := w.targets.Make(len(f.syms))
	mem.PrefetchEach(l.syms, cacheful(f.ids))
	prefetchTable(f.syms[:f.firstGlobal])
	prefetchTable(f.secs)
	prefetchTable(l.secs[f.firstSec:f.endSec])
	l.prefetchPieces(f, int(f.firstGlobal), true)
	for i := uint32(0); i < f.firstGlobal; i++ {
		if i += l.findPlainLocals(targets[i:f.firstGlobal], f.syms[i:], f.nearSections()); i < f.firstGlobal {
			targets[i] = l.localTarget(f, i)
		}
	}
	targets[0] = notPlain
	syms, globals := l.syms, targets[f.firstGlobal:]
	for i, id := range f.ids {
		switch s := &syms[id]; {
		case s.attrs&unusual == 0:
			globals[i] = plainTarget(s.addr)
		case s.attrs.standing()&hasPLT != 0:
			globals[i] = firstPLT + relocTarget(l.pltOffset(l.slots[l.details[id].slots]))
		default:
			globals[i] = notPlain
		}
	}
	f.targets = targets
}

// findPlainLocals fills in targets for as long as the symbols simply move with their sections, and returns how many it has.
//
//go:noinline
func (l *linker) findPlainLocals(targets []relocTarget, syms []elf.Sym64, secs []secID) uint32 {
	syms = syms[:len(targets)]
	for i := range syms {
		sym := &syms[i]
		if int(sym.Shndx) >= len(secs) || elf.ST_TYPE(sym.Info) == elf.STT_GNU_IFUNC {
			return uint32(i)
		}
		sec := &l.secs[secs[sym.Shndx]]
		if sec.Out == 0 || sec.Flags&elf.SHF_MERGE != 0 {
			return uint32(i)
		}
		targets[i] = plainTarget(sec.Addr + sym.Value)
	}
	return uint32(len(syms))
}

func (l *linker) localTarget(f *file, i uint32) relocTarget {
	id, sym := f.sectionOf(i), &f.syms[i]
	switch sec := &l.secs[id]; {
	case elf.ST_TYPE(sym.Info) == elf.STT_GNU_IFUNC || sym.Shndx == uint16(elf.SHN_ABS):
	case sec.Out == 0 && f.mayHaveTwin(f.shndx(i)):
	case sec.Out == 0:
		return gone
	case sec.Flags&elf.SHF_MERGE == 0 || elf.ST_TYPE(sym.Info) != elf.STT_SECTION:
		return plainTarget(l.addressIn(id, sym.Value))
	case sym.Value == 0:
		return firstMerge + relocTarget(l.inputs[id].extra)
	}
	return notPlain
}
