package link

import (
	"bytes"
	"debug/elf"
	"math"
	"slices"
	"sync/atomic"

	"mc/lib/mem"
	"mc/lib/par"
	"mc/mc-ld/intern"
	"mc/mc-ld/layout"
)

// A mergeable section is a run of strings or constants, called pieces. Of equal pieces bound for one output section,
// only the first stays, and tails.go may fit a string inside a longer one. Each input section shrinks in place, so the
// layout sees nothing special.

// mergeSection is a mergeable section that is in the output.
type mergeSection struct {
	stretches []stretch
	pieces    []intern.ID
	sec       secID
	out, size uint32
	pieceShape
	align  uint8
	loaded bool
}

// pieceHome says where the one copy of a piece lies: its section in the high half, and its offset there in the low.
type pieceHome struct{ atomic.Uint64 }

// Until a piece has its offset, that is one of these.
const (
	unplaced = math.MaxUint32 - iota
	isTail
)

func homeAt(sec secID, offset uint32) uint64 { return uint64(sec)<<32 | uint64(offset) }

type mergeState struct {
	merges []mergeSection
	pieces intern.Table
	homes  []pieceHome // by piece
}

func canMerge(sec *layout.Section, in *input, entsize uint64) bool {
	size := sec.Size
	return entsize != 0 && len(in.data) != 0 && size%entsize == 0 && size < isTail && len(in.rels) == 0 &&
		sec.Flags&(elf.SHF_WRITE|elf.SHF_EXECINSTR) == 0 && (sec.Flags&elf.SHF_STRINGS == 0 || in.packed || allZero(in.data[size-entsize:]))
}

func allZero(b []byte) bool { return bytes.Count(b, []byte{0}) == len(b) }

// shrinkSections drops what is duplicated or dead inside sections.
func (l *linker) shrinkSections() {
	par.Do(l.mergePieces, l.shrinkFrames)
}

func (l *linker) mergePieces() {
	spans, distinct := l.listMerges()
	each := func(body func(m *mergeSection)) {
		par.For(len(spans), func(n int) {
			for i := range spans[n] {
				body(&spans[n][i])
			}
		})
	}
	l.pieces.Init(distinct, len(l.workers))
	l.each(len(spans), func(w *worker, n int) {
		l.pieces.Begin()
		defer l.pieces.End(&w.pieces)
		for i := range spans[n] {
			l.splitSection(w, &spans[n][i])
		}
	})
	l.numberHugeSections()
	l.homes = mem.Large[pieceHome](l.pieces.Count())
	each(l.claimPieces)
	var tails []tail
	if l.sharesTails() {
		tails = l.findTails()
	}
	each(l.placePieces)
	for _, t := range tails {
		l.homes[t.piece].Store(l.homes[t.of].Load() + uint64(t.offset))
	}
}

// splitSection divides a section into pieces, and numbers them unless that is left to numberHugeSections.
func (l *linker) splitSection(w *worker, m *mergeSection) {
	in := &l.inputs[m.sec]
	if !in.packed {
		if m.split(w, in.data); m.size < hugeSection {
			m.number(w, in.data, &l.pieces, 0, len(m.stretches))
		}
		return
	}
	w.buffer = l.unpack(in, w.buffer)
	if m.strings && !allZero(w.buffer[m.size-m.entsize:]) { // too late for canMerge to refuse it, so it is one piece
		m.pieceShape = pieceShape{entsize: m.size}
	}
	m.split(w, w.buffer)
	l.pieces.Copying(&w.pieces, func() { m.number(w, w.buffer, &l.pieces, 0, len(m.stretches)) })
}

func (l *linker) numberHugeSections() {
	for i := range l.merges {
		m := &l.merges[i]
		if m.size < hugeSection || l.inputs[m.sec].packed {
			continue
		}
		l.eachSpan(len(m.stretches), blockSize/stretchSize, func(w *worker, from, to int) {
			l.pieces.Begin()
			defer l.pieces.End(&w.pieces)
			m.number(w, l.inputs[m.sec].data, &l.pieces, from, to)
		})
	}
}

// guessDistinct returns about how many pieces a section adds. Most debug strings are in many objects,
// and a table that fits the cache is worth having to grow.
func (m *mergeSection) guessDistinct() int {
	if m.loaded {
		return int(m.size) / 32
	}
	return int(m.size) / 256
}

// listMerges fills in l.merges. It returns them in spans that are worth a worker's while,
// and a guess at the number of distinct pieces.
func (l *linker) listMerges() (spans [][]mergeSection, distinct int) {
	firsts := make([]int, len(l.files)+1)
	l.eachObject(func(_ *worker, f *file) {
		f.mergeable = slices.DeleteFunc(f.mergeable, func(id secID) bool { return l.secs[id].Out == 0 })
	})
	for i, f := range l.files {
		firsts[i+1] = firsts[i] + len(f.mergeable)
	}
	l.merges = mem.Large[mergeSection](firsts[len(l.files)])
	l.eachObject(func(_ *worker, f *file) {
		for i, id := range f.mergeable {
			sec, in := &l.secs[id], &l.inputs[id]
			in.extra = uint32(firsts[f.id] + i)
			l.merges[in.extra] = mergeSection{
				sec: id, out: sec.Out, size: uint32(sec.Size), pieceShape: l.shapeOf(id), align: sec.Align, loaded: sec.Flags&elf.SHF_ALLOC != 0,
			}
		}
	})
	const spanSize = 32 << 10
	start, size := 0, 0
	for n := range l.merges {
		distinct += l.merges[n].guessDistinct()
		if size += int(l.merges[n].size); size >= spanSize || n == len(l.merges)-1 {
			spans, start, size = append(spans, l.merges[start:n+1]), n+1, 0
		}
	}
	return spans, distinct
}

func (l *linker) shapeOf(id secID) pieceShape {
	return pieceShape{l.secs[id].Flags&elf.SHF_STRINGS != 0, uint32(l.entsize(id))}
}

// entsize returns the size of a section's entries, or 0.
func (l *linker) entsize(id secID) uint64 {
	in := &l.inputs[id]
	if in.file == 0 {
		return l.made.all[id].entsize
	}
	return l.files[in.file].elf.Sections[in.shndx].Entsize
}

// claimPieces makes a section the home of its pieces, but for those that an earlier section has too.
func (l *linker) claimPieces(m *mergeSection) {
	homes, claim := l.homes, homeAt(m.sec, unplaced)
	for _, id := range m.pieces {
		for old := homes[id].Load(); old-1 >= claim && !homes[id].CompareAndSwap(old, claim); { // 0 is unclaimed
			old = homes[id].Load()
		}
	}
}

// eachUnplaced visits the pieces that wait for an offset in the section, with the log2 of their alignments.
func (l *linker) eachUnplaced(m *mergeSection, visit func(id intern.ID, align uint8)) {
	homes, claim, offset := l.homes, homeAt(m.sec, unplaced), 0
	for _, id := range m.pieces {
		if homes[id].Load() == claim {
			visit(id, m.alignAt(offset))
		}
		if m.align > 0 {
			offset += len(l.pieces.Text[id])
		}
	}
}

func (l *linker) placePieces(m *mergeSection) {
	size := uint64(0)
	l.eachUnplaced(m, func(id intern.ID, align uint8) {
		start := mem.AlignUp(size, 1<<align)
		l.homes[id].Store(homeAt(m.sec, uint32(start)))
		size = start + uint64(len(l.pieces.Text[id]))
	})
	l.secs[m.sec].Size = size
	if size == 0 {
		l.secs[m.sec].Align = 0
	}
}

func (l *linker) pieceAddress(id intern.ID) uint64 {
	home := l.homes[id].Load()
	return l.secs[home>>32].Addr + uint64(uint32(home))
}

// mergedAddress returns the address of what lay at an offset in a mergeable section.
func (l *linker) mergedAddress(id secID, offset uint64) uint64 {
	piece, inside := l.merges[l.inputs[id].extra].pieceAt(offset)
	return l.pieceAddress(piece) + inside
}

func (l *linker) writeMerged(id secID, out []byte) {
	m := &l.merges[l.inputs[id].extra]
	if m.align > 0 {
		clear(out)
	}
	for _, piece := range m.pieces {
		if home := l.homes[piece].Load(); secID(home>>32) == id {
			copy(out[uint32(home):], l.pieces.Text[piece])
		}
	}
}
