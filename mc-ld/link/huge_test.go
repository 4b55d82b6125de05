package link

import (
	"debug/elf"
	"math/rand/v2"
	"testing"

	"mc/lib/target"
	"mc/mc-ld/arch"
	"mc/mc-ld/layout"
)

func TestNoRelocationReachesAcrossACut(t *testing.T) {
	const size = 1000
	r := rand.New(rand.NewPCG(7, 8))
	l := &linker{arch: arch.For(target.X86_64, arch.Options{}), secs: []layout.Section{{Size: size}, {Size: size, Flags: elf.SHF_ALLOC}}}
	types := []elf.R_X86_64{elf.R_X86_64_NONE, elf.R_X86_64_8, elf.R_X86_64_32, elf.R_X86_64_64}
	for round := range 2000 {
		var rels []elf.Rela64
		for at, gap := uint64(0), uint64(2)<<r.IntN(7); at <= size-8; at += r.Uint64N(gap) {
			rels = append(rels, elf.Rela64{Off: at, Info: uint64(types[r.IntN(len(types))])})
		}
		id, least := secID(round%2), 100+r.Uint64N(size)
		n, cut := l.findCut(id, rels, least)
		if cut < min(least, size) || cut > size {
			t.Fatalf("asked for a cut from %d, and got %d", least, cut)
		}
		clearance := 32 * uint64(id)
		for i, rel := range rels {
			if end := rel.Off + uint64(l.relocKind(&rel).Size); i < n && end+clearance > cut && cut < size || i >= n && rel.Off < cut+clearance {
				t.Fatalf("relocation %d covers %d to %d, but %d come before the cut at %d", i, rel.Off, end, n, cut)
			}
		}
	}
}
