package link

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"mc/lib/mem"
	"mc/mc-ld/intern"
)

// pieceShape says how a mergeable section divides into pieces.
type pieceShape struct {
	strings bool
	entsize uint32
}

func (s pieceShape) isPlainText() bool { return s.strings && s.entsize == 1 }

// sizeAt returns the size of the piece at the start of data.
func (s pieceShape) sizeAt(data []byte) int {
	size := int(s.entsize)
	switch {
	case s.isPlainText():
		return bytes.IndexByte(data, 0) + 1
	case s.strings:
		for !allZero(data[size-int(s.entsize) : size]) {
			size += int(s.entsize)
		}
	}
	return size
}

// stretch describes 64 bytes of a mergeable section. It finds the piece at an offset without a search,
// which relocations in debug sections do by the million.
type stretch struct {
	ends  uint64 // a bit for each byte that is the last of its piece
	first uint32 // the index of the piece that holds the first byte,
	start uint32 // and that piece's offset
}

const stretchSize = 64

// divide fills in the stretches of data, and returns the number of pieces.
func (s pieceShape) divide(data []byte, stretches []stretch) int {
	at := 0
	if s.isPlainText() {
		for ; at+stretchSize <= len(data); at += stretchSize {
			stretches[at/stretchSize].ends = zeroBytes((*[stretchSize]byte)(data[at:]))
		}
	}
	for at < len(data) {
		at += s.sizeAt(data[at:])
		stretches[(at-1)/stretchSize].ends |= 1 << ((at - 1) % stretchSize)
	}
	count, start := 0, 0
	for i := range stretches {
		s := &stretches[i]
		s.first, s.start = uint32(count), uint32(start)
		count += bits.OnesCount64(s.ends)
		if next := i*stretchSize + bits.Len64(s.ends); s.ends != 0 {
			start = next
		}
	}
	return count
}

// zeroBytes returns a bit for each byte that is zero.
func zeroBytes(b *[stretchSize]byte) uint64 {
	eight := func(at int) uint64 {
		const low, gather = 0x7f7f7f7f7f7f7f7f, 0x0002040810204081
		x := binary.LittleEndian.Uint64(b[at:])
		return ^(x&low + low | x | low) * gather >> 56 << at
	}
	return eight(0) | eight(8) | eight(16) | eight(24) | eight(32) | eight(40) | eight(48) | eight(56)
}

// split divides a section into its pieces, and numbers them. Equal pieces get one number if they are bound for the same
// output section and have the same alignment.
func (m *mergeSection) split(w *worker, table *intern.Table) {
	m.stretches = w.stretches.Make((len(m.data) + stretchSize - 1) / stretchSize)
	m.pieces = w.symIDs.Make(m.divide(m.data, m.stretches))
	text, n, start := mem.String(m.data), 0, 0
	for i := range m.stretches {
		for ends := m.stretches[i].ends; ends != 0; ends &= ends - 1 {
			end := i*stretchSize + bits.TrailingZeros64(ends) + 1
			table.Add(&w.pieces, text[start:end], m.out<<6|uint32(m.alignAt(start)), &m.pieces[n])
			n, start = n+1, end
		}
	}
}

// alignAt returns the log2 of the alignment that the piece at an offset has, and so must keep.
func (m *mergeSection) alignAt(offset int) uint8 {
	return min(m.align, uint8(bits.TrailingZeros32(uint32(offset))))
}

// pieceAt returns the piece that holds an offset, or the nearest if it lies outside the section,
// and the distance from that piece's start.
func (m *mergeSection) pieceAt(offset uint64) (id intern.ID, inside uint64) {
	at := uint64(min(max(int64(offset), 0), int64(len(m.data)-1)))
	s := &m.stretches[at/stretchSize]
	before, start := s.ends&(1<<(at%stretchSize)-1), uint64(s.start)
	if here := at&^(stretchSize-1) + uint64(bits.Len64(before)); before != 0 {
		start = here
	}
	return m.pieces[int(s.first)+bits.OnesCount64(before)], offset - start
}
