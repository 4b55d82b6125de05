package library

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mc/lib/archive"
)

func example() *Library {
	l := &Library{}
	for _, name := range []string{"a.o", "a-name-of-many-bytes.o", "folder/b.o", "a.o"} {
		l.Members = append(l.Members, &Member{Name: name, Data: []byte(name), Size: uint64(len(name)), indexed: []string{"in " + name}})
	}
	return l
}

func (l *Library) bytes(format Format) ([]byte, uint64, error) {
	format.Warn = func(error) {}
	out, err := l.layOut(format)
	if err != nil {
		return nil, 0, err
	}
	return bytes.Join(l.encode(out, format), nil), out.size, nil
}

func TestGNUReadsTheWideIndex(t *testing.T) {
	l := example()
	l.Path = filepath.Join(t.TempDir(), "lib.a")
	if err := l.Save(Format{wideFrom: 1}); err != nil {
		t.Fatal(err)
	}
	listing, err := exec.Command("readelf", "-c", l.Path).CombinedOutput()
	if err != nil || !bytes.Contains(listing, []byte("(folder/b.o) at offset 0x196\n\tin folder/b.o\n")) {
		t.Errorf("%v\n%s", err, listing)
	}
	if data, _, _ := l.bytes(Format{wideFrom: 1}); !bytes.HasPrefix(data, []byte(archive.Magic+"/SYM64/ ")) {
		t.Errorf("the archive starts with %.16q", data)
	}
}

// FuzzRewrite checks that whatever is read keeps its members when it is written again.
func FuzzRewrite(f *testing.F) {
	for _, format := range []Format{{}, {NoIndex: true}, {wideFrom: 1}} {
		data, _, _ := example().bytes(format)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if strings.HasPrefix(string(data), archive.ThinMagic) { // it would name files to open
			return
		}
		before, err := Parse("lib.a", data)
		if err != nil {
			return
		}
		written, size, err := before.bytes(Format{})
		if err != nil {
			return
		}
		after, err := Parse("lib.a", written)
		if err != nil || uint64(len(written)) != size || len(after.Members) != len(before.Members) {
			t.Fatalf("wrote %q, planned as %d bytes: %v", written, size, err)
		}
		for i, m := range before.Members {
			if got := after.Members[i]; got.Name != m.Name || !bytes.Equal(got.Data, m.Data) || got.Attributes != m.Attributes {
				t.Fatalf("%+v became %+v", m, got)
			}
		}
	})
}
