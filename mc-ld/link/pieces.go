package link

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"sync/atomic"

	"mc/lib/mem"
)

// pieceTable finds, on all cores, the leader of each set of equal pieces: the lowest-numbered, whichever came first in time.
type pieceTable struct {
	*mergeState
	seed    maphash.Seed
	slots   []atomic.Uint64 // open addressing: hash<<32 | 1 + the leader so far
	earlier []uint32        // by piece: 1 + an equal piece with a lower number, or 0 for a leader
}

func (t *pieceTable) leader(i uint32) uint32 {
	for t.earlier[i] != 0 {
		i = t.earlier[i] - 1
	}
	return i
}

// enter splits section n into its pieces, and enters them. Finding an equal piece takes three loads that each miss
// the cache: its slot, its record and its bytes. Made for a batch at a time, they overlap.
func (t *pieceTable) enter(n int, m *mergeSection) {
	var hashes, found [32]uint32
	mask, offset := uint32(len(t.slots)-1), uint32(0)
	for first, end := m.first, m.first+m.count; first < end; first += uint32(len(hashes)) {
		batch := t.pieces[first:min(end, first+uint32(len(hashes)))]
		for i := range batch {
			size := uint32(m.sizeAt(m.data[offset:]))
			batch[i] = piece{offset, uint32(n), size}
			hashes[i] = uint32(maphash.Bytes(t.seed, m.data[offset:offset+size])) + m.out*0x9e3779b1 + uint32(m.alignAt(offset))
			mem.Prefetch(t.slots[hashes[i]&mask:][:1])
			m.starts[offset/32].bits |= 1 << (offset % 32)
			offset += size
		}
		count := 0
		for _, hash := range hashes[:len(batch)] {
			if slot := t.slots[hash&mask].Load(); uint32(slot>>32) == hash && slot != 0 {
				found[count], count = uint32(slot)-1, count+1
			}
		}
		for _, i := range found[:count] {
			p := &t.pieces[i]
			mem.Prefetch(t.merges[p.home].data[p.offset:][:min(p.out, 256)])
		}
		for i := range batch {
			t.insert(m, first+uint32(i), hashes[i])
		}
	}
	before := m.first
	for i := range m.starts {
		m.starts[i].before = before
		before += uint32(bits.OnesCount32(m.starts[i].bits))
	}
}

func (t *pieceTable) insert(m *mergeSection, i, hash uint32) {
	mask, entry := uint32(len(t.slots)-1), uint64(hash)<<32|uint64(i+1)
	for at := hash & mask; ; {
		switch slot := t.slots[at].Load(); {
		case slot != 0 && (uint32(slot>>32) != hash || !t.equal(m, &t.pieces[i], &t.pieces[uint32(slot)-1])):
			at = (at + 1) & mask
		case slot != 0 && slot < entry:
			t.earlier[i] = uint32(slot)
			return
		case t.slots[at].CompareAndSwap(slot, entry):
			if slot != 0 {
				t.earlier[uint32(slot)-1] = i + 1
			}
			return
		}
	}
}

func (t *pieceTable) equal(m *mergeSection, p, other *piece) bool {
	o := &t.merges[other.home]
	return o.mergeClass == m.mergeClass && o.alignAt(other.offset) == m.alignAt(p.offset) &&
		bytes.Equal(m.data[p.offset:][:p.out], o.data[other.offset:][:other.out])
}
