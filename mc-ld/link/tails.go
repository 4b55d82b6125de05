package link

import (
	"bytes"
	"cmp"
	"slices"

	"mc/mc-ld/intern"
	"mc/mc-ld/script"
)

// A string that ends another, as "error" ends "read error", needs no bytes of its own. Finding those takes a sort on
// one core, so it is done on request, and for firmware, which must fit wherever GNU ld's output did.

// tail is a piece that lies at an offset in another.
type tail struct {
	piece, of intern.ID
	offset    uint32
}

func (l *linker) sharesTails() bool {
	return l.cfg.ShareTails || slices.ContainsFunc(l.scripts, func(s *script.Script) bool { return len(s.Regions) > 0 })
}

// findTails returns the pieces that are tails of others, and marks them so that they get no room.
func (l *linker) findTails() (tails []tail) {
	type candidate struct {
		backwards  []byte
		piece      intern.ID
		out, align uint32
	}
	var all []candidate
	listed := make([]bool, len(l.homes)) // a section may have a string twice
	for n := range l.merges {
		m := &l.merges[n]
		l.eachUnplaced(m, func(id intern.ID, align uint8) {
			if m.isPlainText() && !listed[id] {
				text := []byte(l.pieces.Text[id])
				slices.Reverse(text)
				all, listed[id] = append(all, candidate{text, id, m.out, 1 << min(align, 31)}), true
			}
		})
	}
	// Each string now follows those that it ends.
	slices.SortFunc(all, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.out, b.out), bytes.Compare(b.backwards, a.backwards), cmp.Compare(b.align, a.align))
	})
	var whole candidate
	for _, c := range all {
		offset := uint32(len(whole.backwards) - len(c.backwards))
		if c.out == whole.out && bytes.HasPrefix(whole.backwards, c.backwards) && (offset|whole.align)%c.align == 0 {
			tails = append(tails, tail{c.piece, whole.piece, offset})
			l.homes[c.piece].Store(isTail)
		} else {
			whole = c
		}
	}
	return tails
}
