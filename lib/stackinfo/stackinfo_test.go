package stackinfo

import (
	"slices"
	"testing"
)

// stored is two records as objects hold them. Later versions must still read these bytes.
const stored = "\x01\x00\x00\x00\x02\x00\x00\x00\x30\x00\x00\x00\x00\x00\x00\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" +
	"\x01\x00\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00" + "\x00\x00\x00\x00"

func TestStoredForm(t *testing.T) {
	want := []Record{{Frame: 48, Callees: 2}, {Frame: 1 << 32, Doubts: CallsIndirectly | Allocates}}
	if section := Append(Append(nil, &want[0]), &want[1]); string(section) != stored {
		t.Errorf("wrote %q", section)
	}
	if got, err := Parse([]byte(stored)); err != nil || !slices.Equal(got, want) {
		t.Errorf("read %v, %v; want %v", got, err, want)
	}
}

func TestDamage(t *testing.T) {
	for _, section := range []string{stored[:10], stored[:24], stored[:len(stored)-1], "\x02" + stored[1:]} {
		if _, err := Parse([]byte(section)); err == nil {
			t.Errorf("%q was accepted", section)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(stored))
	f.Fuzz(func(t *testing.T, section []byte) {
		records, _ := Parse(section)
		for _, r := range records {
			if r.CalleeAt(r.Callees) > len(section) {
				t.Fatalf("%v passes the end of %d bytes", r, len(section))
			}
		}
	})
}
