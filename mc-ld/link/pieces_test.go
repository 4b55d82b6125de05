package link

import (
	"math/rand/v2"
	"testing"

	"mc/mc-ld/intern"
)

// randomPieces returns a section's contents, and the offset of each piece.
func randomPieces(r *rand.Rand, shape pieceShape) (data []byte, starts []int) {
	longest := 1 << r.IntN(9)
	for range 1 + r.IntN(40) {
		starts = append(starts, len(data))
		entries := 1
		if shape.strings {
			entries = r.IntN(longest)
		}
		for range entries * int(shape.entsize) {
			data = append(data, []byte{1, 0x7f, 0x80, 0xff}[r.IntN(4)])
		}
		if shape.strings {
			data = append(data, make([]byte, shape.entsize)...)
		}
	}
	return data, starts
}

func TestEveryOffsetFindsItsPiece(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for round := range 600 {
		shape := []pieceShape{{true, 1}, {true, 1}, {true, 4}, {false, 8}, {false, 100}}[round%5]
		data, starts := randomPieces(r, shape)
		m := mergeSection{size: uint32(len(data)), pieceShape: shape}
		var table intern.Table
		var w worker
		table.Init(0, 1)
		table.Begin()
		m.split(&w, data)
		middle := r.IntN(len(m.stretches))
		m.number(&w, data, &table, middle, len(m.stretches))
		m.number(&w, data, &table, 0, middle)
		table.End(&w.pieces)
		starts = append(starts, len(data))
		for n := range len(starts) - 1 {
			for at := starts[n]; at < starts[n+1]; at++ {
				piece, inside := m.pieceAt(uint64(at))
				if table.Text[piece] != string(data[starts[n]:starts[n+1]]) || inside != uint64(at-starts[n]) {
					t.Fatalf("%+v: offset %d of %q is %d bytes into %q", shape, at, data, inside, table.Text[piece])
				}
				var found [1]intern.ID
				if inside != 0 {
					piece = 0
				}
				if m.piecesAt(found[:], []uint64{uint64(at)}); found[0] != piece {
					t.Fatalf("%+v: piece %d starts at offset %d of %q, not %d", shape, piece, at, data, found[0])
				}
			}
		}
		if piece, inside := m.pieceAt(uint64(len(data))); piece != m.pieces[len(starts)-2] || int(inside) != len(table.Text[piece]) {
			t.Fatalf("%+v: the end of %q is %d bytes into %q", shape, data, inside, table.Text[piece])
		}
	}
}
