package link

import (
	"debug/elf"

	"mc/lib/mem"
)

// A large link waits for memory more than it computes. These ask for data a little before it is needed.

// lookAhead is how many sections, symbols or pieces ahead of its use something is asked for.
const lookAhead = 8

// prefetchBytes is how much of a stream is asked for. The processor finds the rest by itself.
const prefetchBytes = 512

func (l *linker) prefetchRelocs(id secID) {
	rels := l.inputs[id].rels
	mem.Prefetch(rels[:min(len(rels), prefetchBytes/24)])
}

func (l *linker) prefetchSection(id secID) {
	data := l.inputs[id].data
	mem.Prefetch(data[:min(len(data), prefetchBytes)])
	l.prefetchRelocs(id)
}

// prefetchReferents asks for the file's entries for the symbols of a section's first relocations.
func (l *linker) prefetchReferents(id secID) {
	in := &l.inputs[id]
	f := l.files[in.file]
	for i := range in.rels[:min(len(in.rels), lookAhead)] {
		if index := elf.R_SYM64(in.rels[i].Info); index < f.firstGlobal {
			mem.Prefetch(f.syms[index:][:1])
		} else if int(index) < len(f.syms) {
			mem.Prefetch(l.syms[f.ids[index-f.firstGlobal]:][:1])
		}
	}
}

// smallTable is the most that is asked for at once, so that it is still in the cache when it is used.
const smallTable = 256 << 10

func prefetchTable[T any](table []T) {
	if len(mem.Bytes(table)) <= smallTable {
		mem.Prefetch(table)
	}
}

// prefetchStrings asks for what a debug section with so many relocations will look up, in no particular order.
func (l *linker) prefetchStrings(f *file, relocs int) {
	for _, id := range f.mergeable {
		// In order, even tables that outgrow the nearest caches arrive ten times faster than entry by entry.
		if m := &l.merges[l.inputs[id].extra]; l.secs[id].Flags&elf.SHF_ALLOC == 0 && len(m.pieces) < 4*relocs {
			mem.Prefetch(m.stretches)
			mem.Prefetch(m.pieces)
		}
	}
}
