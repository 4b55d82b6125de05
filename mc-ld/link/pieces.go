package link

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"sort"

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
	starts [8]byte // a bit for each byte that starts a piece; as bytes, so that there is no padding
	before uint32  // how many pieces start earlier
}

const stretchSize = 64

func (s *stretch) bits() uint64 { return binary.LittleEndian.Uint64(s.starts[:]) }

// divide fills in the stretches of data, and returns the number of pieces.
func (s pieceShape) divide(data []byte, stretches []stretch) (count int) {
	at, startsHere := 0, uint64(1)
	for ; s.isPlainText() && len(data)-at > stretchSize; at += stretchSize {
		ends := zeroBytes((*[stretchSize]byte)(data[at:]))
		next := &stretches[at/stretchSize]
		binary.LittleEndian.PutUint64(next.starts[:], ends<<1|startsHere)
		next.before = uint32(count)
		count, startsHere = count+bits.OnesCount64(ends<<1|startsHere), ends>>63
	}
	rest := stretches[at/stretchSize:]
	if startsHere == 0 {
		at += s.sizeAt(data[at:])
	}
	for ; at < len(data); at += s.sizeAt(data[at:]) {
		stretches[at/stretchSize].starts[at%stretchSize/8] |= 1 << (at % 8)
	}
	for i := range rest {
		rest[i].before = uint32(count)
		count += bits.OnesCount64(rest[i].bits())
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

// split divides a section into its pieces.
func (m *mergeSection) split(w *worker, data []byte) {
	m.stretches = w.stretches.Make((len(data) + stretchSize - 1) / stretchSize)
	m.pieces = w.symIDs.Make(m.divide(data, m.stretches))
}

// number numbers the pieces that the next one follows in stretches from..to, and with the last stretch the last piece.
// Equal pieces get one number if they are bound for the same output section and have the same alignment.
func (m *mergeSection) number(w *worker, data []byte, table *intern.Table, from, to int) {
	text, pieces, start, first := mem.String(data), m.pieces, 0, uint64(1)
	if from > 0 {
		n, offset := m.pieceIndexAt(uint64(from*stretchSize - 1))
		pieces, start, first = pieces[n:], int(offset), 0
	}
	add := func(end int) {
		class := m.out << 6
		if m.align > 0 {
			class |= uint32(m.alignAt(start))
		}
		table.Add(&w.pieces, text[start:end], class, &pieces[0])
		pieces, start = pieces[1:], end
	}
	for i := from; i < to; i++ {
		for starts := m.stretches[i].bits() &^ first; starts != 0; starts &= starts - 1 {
			add(i*stretchSize + bits.TrailingZeros64(starts))
		}
		first = 0
	}
	if to == len(m.stretches) {
		add(len(text))
	}
}

// alignAt returns the log2 of the alignment that the piece at an offset has, and so must keep.
func (m *mergeSection) alignAt(offset int) uint8 {
	return min(m.align, uint8(bits.TrailingZeros32(uint32(offset))))
}

// pieceAt returns the piece that holds an offset, or the nearest if it lies outside the section,
// and the distance from that piece's start.
func (m *mergeSection) pieceAt(offset uint64) (id intern.ID, inside uint64) {
	n, start := m.pieceIndexAt(uint64(min(max(int64(offset), 0), int64(m.size)-1)))
	return m.pieces[n], offset - start
}

// pieceIndexAt returns the place in m.pieces, and the start, of the piece that holds an offset in the section.
func (m *mergeSection) pieceIndexAt(at uint64) (index int, start uint64) {
	n := int(at / stretchSize)
	starts := m.stretches[n].bits() & (2<<(at%stretchSize) - 1)
	if starts == 0 { // the piece starts in the last stretch that has fewer before it
		n = sort.Search(n, func(i int) bool { return m.stretches[i].before == m.stretches[n].before }) - 1
		starts = m.stretches[n].bits()
	}
	return int(m.stretches[n].before) + bits.OnesCount64(starts) - 1, uint64(n*stretchSize + bits.Len64(starts) - 1)
}

// piecesAt finds the pieces that start at the offsets, and 0 where none does.
func (m *mergeSection) piecesAt(found []intern.ID, offsets []uint64) {
	stretches, pieces := m.stretches, m.pieces
	found = found[:len(offsets)]
	for i, at := range offsets {
		found[i] = 0
		if n := at / stretchSize; n < uint64(len(stretches)) {
			if starts := stretches[n].bits() << (^at % stretchSize); int64(starts) < 0 {
				found[i] = pieces[int(stretches[n].before)+bits.OnesCount64(starts)-1]
			}
		}
	}
}
