package attributes

import (
	"strings"
	"testing"

	"mc/mc-ld/arch"
)

// What gcc 12 writes for -mcpu=cortex-m0 -mfloat-abi=soft.
const cortexM0 = "A\x2b\x00\x00\x00aeabi\x00\x01\x21\x00\x00\x00\x056S-M\x00\x06\x0c\x07M\x09\x01\x12\x04\x14\x01\x15\x01\x17\x03\x18\x01\x19\x01\x1a\x02\x1e\x06"

func with(pairs ...uint8) *Set {
	s := new(Set)
	for i := 0; i < len(pairs); i += 2 {
		s.numbers[pairs[i]] = pairs[i+1]
	}
	return s
}

func TestRoundTrip(t *testing.T) {
	set, err := Parse([]byte(cortexM0))
	if err != nil {
		t.Fatal(err)
	}
	if got := string(set.Encode()); got != cortexM0 {
		t.Errorf("encoded as %q", got)
	}
	if got := set.Core(); got != (arch.Core{NoARM: true, NoMovW: true}) {
		t.Errorf("core is %+v", got)
	}
	for n := 2; n < len(cortexM0); n++ {
		if _, err := Parse([]byte(cortexM0[:n])); err == nil {
			t.Errorf("the first %d bytes were accepted", n)
		}
	}
}

func TestMerge(t *testing.T) {
	hard, soft := with(tagNumberModel, 3, tagVFPArgs, 1), with(tagNumberModel, 3)
	for name, c := range map[string]struct {
		a, b, want *Set
		err        string
	}{
		"v6T2 and v6K need v7":     {a: with(tagCPUArch, v6T2), b: with(tagCPUArch, v6K), want: with(tagCPUArch, v7)},
		"v7-M runs v6-M":           {a: with(tagCPUArch, v6SM), b: with(tagCPUArch, v7), want: with(tagCPUArch, v7)},
		"VFPv3 and VFPv4-D16":      {a: with(tagFPArch, 3), b: with(tagFPArch, 6), want: with(tagFPArch, 5)},
		"a promise needs all":      {a: with(tagBTIUse, 1), b: with(), want: with()},
		"classic code suits A":     {a: with(tagProfile, 'S'), b: with(tagProfile, 'A'), want: with(tagProfile, 'A')},
		"assembly suits any float": {a: with(), b: hard, want: hard},
		"hard and soft float":      {a: hard, b: soft, err: "passes floating-point arguments"},
		"A and M":                  {a: with(tagProfile, 'A'), b: with(tagProfile, 'M'), err: "profile"},
	} {
		for _, order := range [][2]*Set{{c.a, c.b}, {c.b, c.a}} {
			var m Merger
			if err := m.Add("a.o", order[0]); err != nil {
				t.Fatal(err)
			}
			switch err := m.Add("b.o", order[1]); {
			case c.err != "":
				if err == nil || !strings.Contains(err.Error(), c.err) {
					t.Errorf("%s: error %v, want %q", name, err, c.err)
				}
			case err != nil || *m.Set != *c.want:
				t.Errorf("%s: got %q, %v; want %q", name, m.Set.Encode(), err, c.want.Encode())
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(cortexM0))
	f.Add([]byte("A\x16\x00\x00\x00aeabi\x00\x01\x0c\x00\x00\x00\x20\x01gnu\x00\x06"))
	f.Fuzz(func(t *testing.T, data []byte) {
		set, err := Parse(data)
		if err != nil || set == nil {
			return
		}
		if again, err := Parse(set.Encode()); err != nil || *again != *set {
			t.Errorf("%q does not read back: %v", set.Encode(), err)
		}
	})
}
