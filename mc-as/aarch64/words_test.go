package aarch64

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"

	"mc/mc-as/armfamily"
	"mc/mc-as/mach"
	"mc/mc-as/ssa"
)

func decode(t *testing.T, word uint32) arm64asm.Inst {
	t.Helper()
	in, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, word))
	if err != nil {
		t.Fatalf("%#08x: %v", word, err)
	}
	return in
}

func TestMasks(t *testing.T) {
	valid := map[uint64]bool{}
	for size := 2; size <= 64; size *= 2 {
		for ones := 1; ones < size; ones++ {
			var mask uint64
			for at := 0; at < 64; at += size {
				mask |= (1<<ones - 1) << at
			}
			for count := range size {
				valid[bits.RotateLeft64(mask, count)] = true
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 0))
	for mask := range valid {
		word, ok := withMask(and, ssa.L, int64(mask))
		if want := fmt.Sprintf("AND X0, X0, #%#x", mask); !ok || decode(t, word).String() != want {
			t.Fatalf("%s became %v, %v", want, decode(t, word), ok)
		}
		near := mask ^ 1<<random.IntN(64)
		if _, ok := withMask(and, ssa.L, int64(near)); ok != valid[near] {
			t.Fatalf("%#x: encodable is %v", near, ok)
		}
	}
}

func TestFloatImmediates(t *testing.T) {
	found := 0
	for top := range uint64(1 << 17) {
		x := math.Float64frombits(top << 47)
		n, ok := armfamily.FloatImmediate(ssa.D, int64(top<<47))
		if !ok {
			continue
		}
		found++
		single, ok := armfamily.FloatImmediate(ssa.S, int64(math.Float32bits(float32(x))))
		if text := decode(t, fmovConst|double|n<<13).String(); text != fmt.Sprintf("FMOV D0, #%.18e", x) || !ok || single != n {
			t.Errorf("%g became %s, and %#x as a single", x, text, single)
		}
	}
	if found != 256 {
		t.Errorf("%d doubles are immediates", found)
	}
}

func TestJumpsGrowToReach(t *testing.T) {
	for _, test := range []struct {
		code     uint32
		size     int
		distance int64
		want     string
	}{
		{tbz, 0, -1 << 15, "TBZ W0, #0, .+0xffffffffffff8000"},
		{tbz, 0, 1 << 15, "TBNZ W0, #0, .+0x8; B .+0x7ffc"},
		{cbz | nonzero, 0, 1<<20 - 4, "CBNZ W0, .+0xffffc"},
		{cbz | nonzero, 0, 1 << 20, "CBZ W0, .+0x8; B .+0xffffc"},
		{bCond | armfamily.LT, 8, 16, "B GE, .+0x8; B .+0xc"},
		{mach.Always, 0, 1<<27 - 4, "B .+0x7fffffc"},
		{mach.Always, 0, 1<<27 + 8, "ADR X17, .+0x0; MOV W16, #0x8; MOVK W16, #0x800, LSL #16; ADD X17, X17, W16, SXTW; BR X17"},
		{bCond, 0, -1 << 28, "B NE, .+0x18; ADR X17, .+0x0; MOV W16, #0xfffc; MOVK W16, #0xefff, LSL #16; ADD X17, X17, W16, SXTW; BR X17"},
	} {
		var got []string
		for text := (target{}).PutJump(nil, test.code, test.size, test.distance); len(text) > 0; text = text[4:] {
			got = append(got, decode(t, binary.LittleEndian.Uint32(text)).String())
		}
		if strings.Join(got, "; ") != test.want {
			t.Errorf("%#x over %d bytes is %q, not %q", test.code, test.distance, got, test.want)
		}
	}
}
