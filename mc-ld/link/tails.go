package link

import (
	"encoding/binary"
	"slices"
	"strings"

	"mc/lib/par"
	"mc/mc-ld/intern"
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
	key        uint64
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
				all, listed[id] = append(all, tailCandidate{0, id, m.out, 1 << min(align, 31)}), true
			}
		})
	}
	l.sortFromEnd(all, 0)
	sortByKey(all, func(c tailCandidate) uint64 { return uint64(c.out) })
	var whole tailCandidate
	for _, c := range all {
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

// sortFromEnd puts each string after those that it ends, and after equal ones with more alignment.
// It takes eight bytes at a time. All have the same last depth bytes.
func (l *linker) sortFromEnd(all []tailCandidate, depth int) {
	for i := range all {
		var word [8]byte
		text := l.pieces.Text[all[i].piece]
		text = text[max(len(text)-depth-len(word), 0) : len(text)-depth]
		copy(word[len(word)-len(text):], text)
		all[i].key = ^binary.LittleEndian.Uint64(word[:])
	}
	sortByKey(all, func(c tailCandidate) uint64 { return c.key })
	var ties [][]tailCandidate
	for start, end := 0, 1; start < len(all); start, end = end, end+1 {
		for end < len(all) && all[end].key == all[start].key {
			end++
		}
		if tied := all[start:end]; len(tied) > 1 && len(l.pieces.Text[tied[0].piece]) >= depth+8 {
			ties = append(ties, tied)
		} else if len(tied) > 1 {
			sortByKey(tied, func(c tailCandidate) uint64 { return uint64(^c.align) })
		}
	}
	if len(all) > 1024 {
		par.For(len(ties), func(i int) { l.sortFromEnd(ties[i], depth+8) })
		return
	}
	for _, tied := range ties {
		l.sortFromEnd(tied, depth+8)
	}
}
