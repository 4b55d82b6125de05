package link

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"mc/lib/mem"
	"mc/lib/par"
	"mc/mc-ld/layout"
)

// A mergeable section is a run of strings or constants, called pieces. Of equal pieces bound for one output section,
// only the first stays, and tails.go may fit a string inside a longer one. Each input section shrinks in place, so the
// layout sees nothing special.

// mergeSection is a mergeable section that is in the output.
type mergeSection struct {
	data         []byte
	sec          secID
	first, count uint32 // its pieces
	align        uint8
	mergeClass
	// starts finds the piece at an offset without a search, which relocations in debug sections do by the million.
	starts []startBits
}

// mergeClass is what the sections of equal pieces have in common.
type mergeClass struct {
	strings      bool
	entsize, out uint32
}

// startBits marks where pieces start in 32 bytes of a section, and counts the pieces before those bytes.
type startBits struct{ bits, before uint32 }

// piece is a string or a constant.
type piece struct {
	offset uint32 // in its input
	// While merging, home is the index of the piece's mergeSection and out is its size.
	// Afterwards they are the section that holds its bytes, and their offset there.
	home, out uint32
}

type mergeState struct {
	merges []mergeSection
	pieces []piece
}

func canMerge(sec *layout.Section, in *input, entsize uint64) bool {
	size := uint64(len(in.data))
	return entsize != 0 && size != 0 && size%entsize == 0 && size < math.MaxUint32 && len(in.rels) == 0 &&
		sec.Flags&(elf.SHF_WRITE|elf.SHF_EXECINSTR) == 0 && (sec.Flags&elf.SHF_STRINGS == 0 || allZero(in.data[size-entsize:]))
}

func allZero(b []byte) bool { return bytes.Count(b, []byte{0}) == len(b) }

// shrinkSections drops what is duplicated or dead inside sections.
func (l *linker) shrinkSections() {
	par.Do(l.mergePieces, l.shrinkFrames)
}

// sizeAt returns the size of the piece at the start of data.
func (m *mergeClass) sizeAt(data []byte) int {
	size := int(m.entsize)
	switch {
	case m.strings && size == 1:
		return bytes.IndexByte(data, 0) + 1
	case m.strings:
		for !allZero(data[size-int(m.entsize) : size]) {
			size += int(m.entsize)
		}
	}
	return size
}

// alignAt returns the log2 of the alignment that the piece at an offset has, and so must keep.
func (m *mergeSection) alignAt(offset uint32) uint8 {
	return min(m.align, uint8(bits.TrailingZeros32(offset)))
}

func (l *linker) mergePieces() {
	total := l.listMerges()
	if total >= math.MaxUint32/2 {
		l.log.errorf("more than %d mergeable strings and constants", math.MaxUint32/2)
		return
	}
	l.pieces = mem.Large[piece](total)
	table := pieceTable{
		mergeState: &l.mergeState, seed: l.names.seed,
		slots: mem.Large[atomic.Uint64](1 << bits.Len(uint(total+total/4))), earlier: mem.Large[uint32](total),
	}
	each := func(body func(n int, m *mergeSection)) {
		l.eachSpan(len(l.merges), 1+len(l.merges)*4096/(total+1), func(_ *worker, from, to int) {
			for n := from; n < to; n++ {
				body(n, &l.merges[n])
			}
		})
	}
	each(table.enter)
	var tails []tail
	if l.sharesTails() {
		tails = table.findTails()
	}
	each(func(_ int, m *mergeSection) {
		size := uint64(0)
		for i := m.first; i < m.first+m.count; i++ {
			if p := &l.pieces[i]; table.earlier[i] == 0 && p.out != 0 {
				start := mem.AlignUp(size, 1<<m.alignAt(p.offset))
				p.home, p.out, size = uint32(m.sec), uint32(start), start+uint64(p.out)
			}
		}
		l.secs[m.sec].Size = size
		if size == 0 {
			l.secs[m.sec].Align = 0
		}
	})
	for _, t := range tails {
		l.pieces[t.piece].home, l.pieces[t.piece].out = l.pieces[t.of].home, l.pieces[t.of].out+t.offset
	}
	each(func(_ int, m *mergeSection) {
		for i := m.first; i < m.first+m.count; i++ {
			if leader := table.leader(i); leader != i {
				l.pieces[i].home, l.pieces[i].out = l.pieces[leader].home, l.pieces[leader].out
			}
		}
	})
}

// listMerges fills in l.merges, and returns the number of pieces.
func (l *linker) listMerges() (total int) {
	firsts := make([]int, len(l.files)+1)
	l.eachObject(func(_ *worker, f *file) {
		f.mergeable = slices.DeleteFunc(f.mergeable, func(id secID) bool { return l.secs[id].Out == 0 })
	})
	for i, f := range l.files {
		firsts[i+1] = firsts[i] + len(f.mergeable)
	}
	l.merges = mem.Large[mergeSection](firsts[len(l.files)])
	l.eachObject(func(w *worker, f *file) {
		for i, id := range f.mergeable {
			sec, in, m := &l.secs[id], &l.inputs[id], &l.merges[firsts[f.id]+i]
			in.extra = uint32(firsts[f.id] + i)
			m.data, m.sec, m.align, m.starts = in.data, id, sec.Align, w.starts.Make(len(in.data)/32+1)
			m.mergeClass = mergeClass{sec.Flags&elf.SHF_STRINGS != 0, uint32(l.entsize(id)), sec.Out}
			m.count = m.countIn(in.data)
		}
	})
	for n := range l.merges {
		l.merges[n].first = uint32(total)
		total += int(l.merges[n].count)
	}
	return total
}

func (m *mergeClass) countIn(data []byte) (count uint32) {
	if m.strings && m.entsize == 1 {
		return uint32(bytes.Count(data, []byte{0}))
	}
	for ; len(data) > 0; data = data[m.sizeAt(data):] {
		count++
	}
	return count
}

// entsize returns the size of a section's entries, or 0.
func (l *linker) entsize(id secID) uint64 {
	in := &l.inputs[id]
	if in.file == 0 {
		return l.made.all[id].entsize
	}
	return l.files[in.file].elf.Sections[in.shndx].Entsize
}

func (l *linker) pieceBytes(m *mergeSection, i uint32) []byte {
	data := m.data
	if i+1 < m.first+m.count {
		data = data[:l.pieces[i+1].offset]
	}
	return data[l.pieces[i].offset:]
}

// pieceAt returns the piece that holds an offset, or the nearest if it lies outside the section.
func (m *mergeSection) pieceAt(offset uint64) uint32 {
	if word := offset / 32; word < uint64(len(m.starts)) {
		return m.starts[word].before + uint32(bits.OnesCount32(m.starts[word].bits<<(31-offset%32))) - 1
	} else if int64(offset) > 0 {
		return m.first + m.count - 1
	}
	return m.first
}

func (l *linker) addressInPiece(p *piece, offset uint64) uint64 {
	return l.secs[p.home].Addr + uint64(p.out) + offset - uint64(p.offset)
}

// mergedAddress returns the address of what lay at an offset in a mergeable section.
func (l *linker) mergedAddress(id secID, offset uint64) uint64 {
	return l.addressInPiece(&l.pieces[l.merges[l.inputs[id].extra].pieceAt(offset)], offset)
}

// stringRef is a 32-bit reference to a piece. .debug_info has millions, in no order, and each misses the cache twice.
// Resolved together in short loops, the misses overlap, and they take two fifths less time.
type stringRef struct {
	rel    *elf.Rela64
	offset uint64
	piece  uint32
}

// deferString takes a reference into the first large mergeable section that a patch refers to.
func (l *linker) deferString(p *patch, id secID, offset uint64, r *elf.Rela64) bool {
	if p.strings == nil {
		if m := &l.merges[l.inputs[id].extra]; m.count > 256 {
			p.strings = m
		}
	}
	if p.strings == nil || p.strings.sec != id {
		return false
	}
	if p.w.deferred = append(p.w.deferred, stringRef{rel: r, offset: offset}); len(p.w.deferred) == 512 {
		l.relocateStrings(p)
	}
	return true
}

func (l *linker) relocateStrings(p *patch) {
	refs, m := p.w.deferred, p.strings
	for i := range refs {
		refs[i].piece = m.pieceAt(refs[i].offset)
	}
	for i := range refs {
		refs[i].offset = l.addressInPiece(&l.pieces[refs[i].piece], refs[i].offset)
	}
	for _, ref := range refs {
		if ref.offset>>32 == 0 {
			binary.LittleEndian.PutUint32(p.out[ref.rel.Off-p.base:], uint32(ref.offset))
		} else {
			l.relocateOne(p, []elf.Rela64{*ref.rel}, 0)
		}
	}
	p.w.deferred = refs[:0]
}

func (l *linker) writeMerged(id secID, out []byte) {
	m := &l.merges[l.inputs[id].extra]
	if m.align > 0 {
		clear(out)
	}
	for i := m.first; i < m.first+m.count; i++ {
		if p := &l.pieces[i]; secID(p.home) == id {
			copy(out[p.out:], l.pieceBytes(m, i))
		}
	}
}
