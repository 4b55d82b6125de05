package link

import (
	"debug/elf"

	"mc/lib/mem"
)

// A large link waits for memory as much as it computes. These ask for data a little before it is needed.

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

// cacheful returns as many of the items as may each ask for a cache line at once.
func cacheful[T any](items []T) []T { return items[:min(len(items), smallTable/64)] }

func prefetchTable[T any](table []T) {
	if len(mem.Bytes(table)) <= smallTable {
		mem.Prefetch(table)
	}
}

// prefetchGlobalsOf asks for where the global symbols of the file that a worker turns to are defined.
func (l *linker) prefetchGlobalsOf(w *worker, f *file) {
	w.prefetched = f.id
	mem.PrefetchEach(l.syms, cacheful(f.ids))
	mem.PrefetchEach(l.details, cacheful(f.ids))
}

// prefetchTargets asks for what relocating a section will look up, in no particular order.
// more says that the sections after it are from its file too.
func (l *linker) prefetchTargets(w *worker, in *input, flags elf.SectionFlag, more bool) {
	f, many := l.files[in.file], len(in.rels) > 256
	if in.file != w.prefetched && (many || more && isCode(flags)) {
		w.prefetched = in.file
		prefetchTable(f.targets)
	}
	if many {
		l.prefetchPieces(f, len(in.rels), flags&elf.SHF_ALLOC != 0)
	}
}

// prefetchPieces asks for what so many references into a file's loaded, or other, mergeable sections will look up.
// In order, even tables that outgrow the nearest caches arrive ten times faster than entry by entry.
func (l *linker) prefetchPieces(f *file, references int, loaded bool) {
	if len(f.mergeable) == 0 || len(f.mergeable) > references {
		return
	}
	merges, pieces := l.merges[l.inputs[f.mergeable[0]].extra:][:len(f.mergeable)], 0
	for i := range merges {
		if merges[i].loaded == loaded {
			pieces += len(merges[i].pieces) + len(merges[i].stretches)/8
		}
	}
	if pieces > 4*references {
		return
	}
	for i := range merges {
		if m := &merges[i]; m.loaded == loaded {
			mem.Prefetch(m.stretches)
			mem.Prefetch(m.pieces)
		}
	}
	for i := range merges {
		if m := &merges[i]; m.loaded && loaded {
			mem.PrefetchEach(l.homes, m.pieces)
		}
	}
}

// prefetchNames asks for the start of each symbol's name.
func prefetchNames(w *worker, f *file, syms []elf.Sym64) {
	names := w.indexes[:0]
	for i := range cacheful(syms) {
		names = append(names, syms[i].Name)
	}
	mem.PrefetchEach(f.strtab, names)
	w.indexes = names
}

const symbolsAhead = 64

// prefetchEntries asks for what writing up to symbolsAhead of a file's symbols will read.
func (l *linker) prefetchEntries(f *file, entries []symtabEntry) {
	var indexes [symbolsAhead]uint32
	var room [symbolsAhead]symID
	ids := room[:0]
	for i, e := range entries {
		if indexes[i] = e.index; e.index >= f.firstGlobal {
			ids = append(ids, f.ids[e.index-f.firstGlobal])
		}
	}
	mem.PrefetchEach(f.syms, indexes[:len(entries)])
	l.prefetchGlobals(ids)
}

func (l *linker) prefetchGlobals(ids []symID) {
	mem.PrefetchEach(l.syms, ids)
	mem.PrefetchEach(l.states, ids)
	mem.PrefetchEach(l.defs, ids)
	mem.PrefetchEach(l.details, ids)
}
