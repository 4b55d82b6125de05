package link

import (
	"cmp"
	"debug/elf"
	"slices"
	"sync/atomic"

	"mc/lib/par"
)

// hugeSection is the size from which several workers share one input section, as link-time optimisation and partial
// links make them.
const hugeSection = 8 << 20

// slicesOf returns chunks that each copy and relocate part of a section, unless its relocations are out of order.
func (l *linker) slicesOf(id secID, offset uint64) (chunks []chunk, ok bool) {
	in := &l.inputs[id]
	if !isInOrder(in.rels) {
		return nil, false
	}
	for start, rels := uint64(0), in.rels; start < uint64(len(in.data)); {
		n, end := l.findCut(id, rels, start+chunkSize)
		some, data, base := rels[:n], in.data[start:end], start
		chunks = append(chunks, chunk{offset + start, end - start, func(w *worker, out []byte) {
			copy(out, data)
			l.relocate(&patch{w: w, sec: id, file: l.files[in.file], in: data, out: out, addr: l.addr(id) + base, base: base}, some)
		}})
		start, rels = end, rels[n:]
	}
	return chunks, true
}

func byPlace(a, b elf.Rela64) int { return cmp.Compare(a.Off, b.Off) }

func isInOrder(rels []elf.Rela64) bool {
	const span = 1 << 14
	var disordered atomic.Bool
	par.For((len(rels)+span-1)/span, func(n int) {
		if !slices.IsSortedFunc(rels[n*span:min(len(rels), (n+1)*span+1)], byPlace) { // with the first of the next span
			disordered.Store(true)
		}
	})
	return !disordered.Load()
}

// findCut returns an offset from least on that no relocation reaches across, and how many come before it.
func (l *linker) findCut(id secID, rels []elf.Rela64, least uint64) (n int, cut uint64) {
	size, clearance := l.secs[id].Size, uint64(0)
	if l.secs[id].Flags&elf.SHF_ALLOC != 0 {
		clearance = 32 // code is rewritten up to that far from a relocation
	}
	const widest = 8
	n, _ = slices.BinarySearchFunc(rels, elf.Rela64{Off: least - widest - clearance}, byPlace)
	for cut = least; ; n++ {
		if n > 0 {
			if kind := l.relocKind(&rels[n-1]); kind != nil {
				cut = max(cut, min(rels[n-1].Off, size)+uint64(kind.Size)+clearance)
			}
		}
		if cut >= size {
			return len(rels), size
		} else if n == len(rels) || rels[n].Off >= cut+clearance {
			return n, cut
		}
	}
}
