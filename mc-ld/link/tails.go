package link

import (
	"bytes"
	"cmp"
	"slices"

	"mc/mc-ld/script"
)

// A string that ends another, as "error" ends "read error", needs no bytes of its own. Finding those takes a sort on
// one core, so it is done on request, and for firmware, which must fit wherever GNU ld's output did.

// tail is a piece that lies at an offset in another.
type tail struct{ piece, of, offset uint32 }

func (l *linker) sharesTails() bool {
	return l.cfg.ShareTails || slices.ContainsFunc(l.scripts, func(s *script.Script) bool { return len(s.Regions) > 0 })
}

// findTails returns the leaders that are tails of others, and sets their sizes to 0.
func (t *pieceTable) findTails() (tails []tail) {
	type candidate struct {
		backwards         []byte
		piece, out, align uint32
	}
	var all []candidate
	for i, p := range t.pieces {
		if m := &t.merges[p.home]; m.strings && m.entsize == 1 && t.earlier[i] == 0 {
			text := slices.Clone(m.data[p.offset:][:p.out])
			slices.Reverse(text)
			all = append(all, candidate{text, uint32(i), m.out, 1 << min(m.alignAt(p.offset), 31)})
		}
	}
	// Each string now follows those that it ends.
	slices.SortFunc(all, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.out, b.out), bytes.Compare(b.backwards, a.backwards), cmp.Compare(b.align, a.align))
	})
	var whole candidate
	for _, c := range all {
		offset := uint32(len(whole.backwards) - len(c.backwards))
		if c.out == whole.out && bytes.HasPrefix(whole.backwards, c.backwards) && (offset|whole.align)%c.align == 0 {
			tails, t.pieces[c.piece].out = append(tails, tail{c.piece, whole.piece, offset}), 0
		} else {
			whole = c
		}
	}
	return tails
}
