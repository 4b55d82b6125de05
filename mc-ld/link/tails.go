package link

import (
	"slices"
	"strings"

	"mc/mc-ld/intern"
	"mc/mc-ld/order"
	"mc/mc-ld/script"
)

// A string that ends another, as "error" ends "read error", needs no bytes of its own. Finding those takes a sort,
// so it is done on request, and for firmware, which must fit wherever GNU ld's output did.

// tail is a piece that lies at an offset in another.
type tail struct {
	piece, of intern.ID
	offset    uint32
}

func (l *linker) sharesTails() bool {
	return l.cfg.ShareTails || slices.ContainsFunc(l.scripts, func(s *script.Script) bool { return len(s.Regions) > 0 })
}

// tailCandidate is a string that may be a tail, or have some.
type tailCandidate struct {
	piece      intern.ID
	out, align uint32
}

// findTails returns the pieces that are tails of others, and marks them so that they get no room.
func (l *linker) findTails() (tails []tail) {
	all := make([]tailCandidate, 0, len(l.homes))
	listed := make([]bool, len(l.homes)) // a section may have a string twice
	for n := range l.merges {
		m := &l.merges[n]
		l.eachUnplaced(m, func(id intern.ID, align uint8) {
			if m.isPlainText() && !listed[id] {
				all, listed[id] = append(all, tailCandidate{id, m.out, 1 << min(align, 31)}), true
			}
		})
	}
	order.ByKey(all, func(c tailCandidate) uint64 { return uint64(c.align) })
	order.ByTextBackwards(all, func(c tailCandidate) string { return l.pieces.Text[c.piece] })
	order.ByKey(all, func(c tailCandidate) uint64 { return uint64(c.out) })
	var whole tailCandidate
	for _, c := range slices.Backward(all) { // each after those that it ends, and after equal ones with more alignment
		long, short := l.pieces.Text[whole.piece], l.pieces.Text[c.piece]
		offset := uint32(len(long) - len(short))
		if c.out == whole.out && strings.HasSuffix(long, short) && (offset|whole.align)%c.align == 0 {
			tails = append(tails, tail{c.piece, whole.piece, offset})
			l.homes[c.piece].Store(isTail)
		} else {
			whole = c
		}
	}
	return tails
}
