package link

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"mc/lib/target"
	"mc/mc-ld/arch"
	"mc/mc-ld/config"
)

// Distances are drawn from around each power of two, where the limits of the fields lie.
func TestAFormDoesWhatItsRelocationDoes(t *testing.T) {
	l := newLinker(&config.Config{})
	l.arch = arch.For(target.AArch64, arch.Options{})
	l.chooseShortcuts()
	r, stored := rand.New(rand.NewPCG(5, 6)), 0
	for typ := range l.forms {
		for round := 0; round < 4000 && l.forms[typ].exists; round++ {
			kind, place := &l.arch.Relocs[typ], 1<<40+4*r.Uint64N(2048)
			sum := uint64(int64(1-2*r.IntN(2))<<r.IntN(36) + r.Int64N(17) - 8)
			if kind.From != arch.Zero {
				sum += place
			}
			want := binary.LittleEndian.AppendUint32(nil, r.Uint32())
			got := bytes.Clone(want)
			var fits bool
			if kind.Branch != nil {
				fits = kind.Branch.TryStraight(want, place, sum)
			} else {
				fits = l.store(kind, want, l.measure(kind, sum, place))
			}
			p := patch{targets: []relocTarget{0}, in: got, out: got, addr: place}
			n := p.putInstructions([]elf.Rela64{{Info: uint64(typ), Addend: int64(sum)}}, l.forms)
			if stored += n; (n == 1) != fits || !bytes.Equal(got, want) {
				t.Fatalf("%s from %#x to %#x: %d stored as %x, not %x", l.arch.RelocName(uint32(typ)), place, sum, n, got, want)
			}
		}
	}
	if stored == 0 {
		t.Error("no relocation was stored")
	}
}
