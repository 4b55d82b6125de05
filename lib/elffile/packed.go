package elffile

import (
	"iter"
	"math/bits"
)

// PackedPlaces yields the addresses that the contents of a RELR table relocate.
// An even word is a place; an odd one is a bitmap of the words that follow.
func (f *File) PackedPlaces(raw []byte) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		var next uint64
		size := f.pick(8, 4)
		for _, word := range widen(f, raw, func(w *uint32) uint64 { return uint64(*w) }) {
			bitmap, covered := word>>1, 8*size-1
			if word&1 == 0 {
				next, bitmap, covered = word, 1, 1
			}
			for ; bitmap != 0; bitmap &= bitmap - 1 {
				if !yield(next + size*uint64(bits.TrailingZeros64(bitmap))) {
					return
				}
			}
			next += size * covered
		}
	}
}
