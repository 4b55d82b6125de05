package property

import (
	"bytes"
	"maps"
	"testing"

	"mc/lib/target"
)

// What gcc writes for -fcf-protection on x86-64.
const cet = "\x04\x00\x00\x00\x10\x00\x00\x00\x05\x00\x00\x00GNU\x00\x02\x00\x00\xc0\x04\x00\x00\x00\x03\x00\x00\x00\x00\x00\x00\x00"

func TestRoundTrip(t *testing.T) {
	set := Set{}
	if err := set.Read(target.X86_64, []byte(cet)); err != nil || !maps.Equal(set, Set{X86Features: IBT | ShadowStack}) {
		t.Fatalf("got %x, %v", set, err)
	}
	if got := string(set.Encode(target.X86_64)); got != cet {
		t.Errorf("encoded as %q", got)
	}
	for n := 1; n < len(cet); n++ {
		if err := set.Read(target.X86_64, []byte(cet[:n])); err == nil {
			t.Errorf("the first %d bytes were accepted", n)
		}
	}
}

func TestMerge(t *testing.T) {
	const isaUsed, featuresUsed = 0xc0010002, 0xc0010001
	a := Set{X86Features: IBT | ShadowStack, isaUsed: 1, featuresUsed: 1}
	b := Set{X86Features: ShadowStack, X86ISANeeded: 4, isaUsed: 2}
	want := Set{X86Features: ShadowStack, X86ISANeeded: 4, isaUsed: 3}
	for _, order := range [][2]Set{{a, b}, {b, a}} {
		got := maps.Clone(order[0])
		got.Merge(target.I386, order[1])
		if !maps.Equal(got, want) {
			t.Errorf("got %x, want %x", got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(cet))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, arch := range target.Arches {
			set, again := Set{}, Set{}
			if set.Read(arch, data) != nil {
				continue
			}
			if err := again.Read(arch, set.Encode(arch)); err != nil || !bytes.Equal(again.Encode(arch), set.Encode(arch)) {
				t.Errorf("%x does not read back: %v", set, err)
			}
		}
	})
}
