package arch

import (
	"debug/elf"
	"math/rand/v2"
	"strings"
	"testing"

	"mc/lib/target"
)

// The scripts in tests/testdata/arch compare fields with GNU ld's and run what is linked. These tests cover the edges.

func TestEveryTypeHasAName(t *testing.T) {
	for _, id := range target.Arches {
		a, seen := For(id, Options{}), map[string]bool{}
		for typ, r := range a.Relocs {
			if name := a.RelocName(uint32(typ)); r.Of != Unknown && (!strings.HasPrefix(name, "R_") || seen[name]) {
				t.Errorf("%s: type %d is called %q", id, typ, name)
			} else {
				seen[name] = true
			}
		}
	}
}

// A branch holds every offset up to its limits, whatever its field held before, and none beyond them.
func TestARMBranchLimits(t *testing.T) {
	const place = 0x40000000
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		typ   elf.R_ARM
		core  Core
		code  string
		reach int64
	}{
		{elf.R_ARM_CALL, Core{}, "\xfe\xff\xff\xeb", 32 << 20},
		{elf.R_ARM_JUMP24, Core{}, "\xfe\xff\xff\x0a", 32 << 20},
		{armThumbCall, Core{}, "\xff\xf7\xfe\xff", 16 << 20},
		{armThumbCall, Core{ShortBL: true}, "\xff\xf7\xfe\xff", 4 << 20},
		{elf.R_ARM_THM_JUMP24, Core{}, "\xff\xf7\xfe\xbf", 16 << 20},
		{elf.R_ARM_THM_JUMP19, Core{}, "\x3f\xf4\xfe\xaf", 1 << 20},
		{elf.R_ARM_THM_JUMP11, Core{}, "\xfe\xe7", 2048},
		{elf.R_ARM_THM_JUMP8, Core{}, "\xfe\xd0", 256},
	} {
		r, code := For(target.ARM, Options{Core: c.core}).Relocs[c.typ], []byte(c.code)
		b, step, state := r.Branch, int64(4), int64(0)
		if b.Thumb {
			step, state = 2, 1
		}
		if got := r.Addend(code); got != -int64(b.bias) {
			t.Errorf("%s: a branch to itself has addend %d", c.typ, got)
		}
		offsets := []int64{-c.reach - step, -c.reach, 0, c.reach - step, c.reach}
		for range 200 {
			offsets = append(offsets, (random.Int64N(2*c.reach)-c.reach)&-step)
		}
		for _, offset := range offsets {
			to := uint64(place + int64(b.bias) + offset + state)
			if want := offset >= -c.reach && offset < c.reach; b.Reaches(code, place, to) != want {
				t.Errorf("%s: Reaches(%d) is not %t", c.typ, offset, want)
			} else if b.Aim(code, place, to); want && r.Addend(code) != offset {
				t.Errorf("%s: %d reads back as %d", c.typ, offset, r.Addend(code))
			}
		}
	}
}

// A Rewrite stays inside its section however little code there is, and decides the same with and without an output.
func TestRewritesAtEdges(t *testing.T) {
	sequences := []string{
		"\x66\x48\x8d\x3d\x00\x00\x00\x00\x66\x66\x48\xe8\x00\x00\x00\x00",
		"\x48\x8d\x3d\x00\x00\x00\x00\x48\xb8\x00\x00\x00\x00\x00\x00\x00\x00\x48\x01\xd8\xff\xd0",
		"\x48\x8d\x3d\x00\x00\x00\x00\xff\x15\x00\x00\x00\x00",
		"\xd5\x48\x8d\x05\x00\x00\x00\x00\xff\x10",
		"\x8d\x04\x1d\x00\x00\x00\x00\xe8\x00\x00\x00\x00",
		"\x8d\x83\x00\x00\x00\x00\xe8\x00\x00\x00\x00\x90",
		"\x00\x00\x00\x90\x00\x00\x00\x91\x00\x00\x00\x94\x1f\x20\x03\xd5",
	}
	var codes []string
	for _, code := range sequences {
		for n := range len(code) {
			codes = append(codes, code[n:], code[:n])
		}
	}
	for _, id := range target.Arches {
		a := For(id, Options{})
		for typ := range a.Relocs {
			for i := 0; a.Relocs[typ].Rewrite != nil && i < len(codes); i++ {
				if !rewritesAgree(&a.Relocs[typ], []byte(codes[i])) {
					t.Errorf("%s misbehaves in % x", a.RelocName(uint32(typ)), codes[i])
				}
			}
		}
	}
}

func rewritesAgree(r *Reloc, code []byte) bool {
	for offset := uint64(0); int(offset)+int(r.Size) <= len(code); offset++ {
		for _, gap := range []uint64{4, 5, 6, 8} {
			for goal := AsIs; goal <= LocalExec; goal++ {
				asked := Site{In: code, Offset: offset, Reloc: r, ToNext: gap}
				written := asked
				written.Out = append([]byte{}, code...)
				changed := r.Rewrite(&written, goal)
				if r.Rewrite(&asked, goal) != changed || asked.Reloc != written.Reloc || asked.Offset != written.Offset ||
					int(written.Offset)+int(written.Reloc.Size) > len(code) || !changed && string(written.Out) != string(code) {
					return false
				}
			}
		}
	}
	return true
}
