package archive

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func member(name, data string) string {
	return fmt.Sprintf("%-16s%-12d%-6d%-6d%-8o%-10d`\n%s", name, 7, 1, 2, 0o644, len(data), data) + "\n"[:len(data)%2]
}

const longName = "a-name-of-many-bytes.o"

// The same two members, with f in the second, in each format.
var (
	gnuBody = member("//", longName+"/\n") + member("a.o/", "odd") + member("/0", "even")
	gnu     = Magic + member("/", "\x00\x00\x00\x01\x00\x00\x00\xe2f\x00") + gnuBody
	gnu64   = Magic + member("/SYM64/", "\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\xeaf\x00") + gnuBody
	bsd     = Magic + member("#1/12", "__.SYMDEF\x00\x00\x00"+"\x08\x00\x00\x00\x00\x00\x00\x00\xa2\x00\x00\x00\x02\x00\x00\x00f\x00") +
		member("a.o", "odd") + member("#1/24", longName+"\x00\x00even")
	thin = ThinMagic + member("//", "lib.a/\n") + member("/0:8", "")
)

func TestFormats(t *testing.T) {
	for format, text := range map[string]string{"GNU": gnu, "64-bit": gnu64, "BSD": bsd} {
		a, err := Parse([]byte(text))
		if err != nil {
			t.Fatalf("%s: %v", format, err)
		}
		var got []string
		members, err := a.Members()
		for _, m := range members {
			got = append(got, m.Name+"="+string(m.Data))
		}
		for name, offset := range a.Symbols() {
			m, _ := a.MemberAt(offset)
			got = append(got, name+" in "+m.Name)
		}
		if want := []string{"a.o=odd", longName + "=even", "f in " + longName}; err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, %v", format, got, err)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	shared := "\x00\x10\x00\x00" + strings.Repeat("\x00", 0x1000) + "\x00\x10\x00\x00" + strings.Repeat("x", 0x1000)
	for text, want := range map[string]string{
		"text":                                  "not an archive",
		gnu[:len(gnu)-1]:                        "ends before the member at offset 226",
		gnu[:len(gnu)-10]:                       "ends before the member header at offset 226",
		strings.Replace(gnu, "3  ", "-3 ", 1):   "header at offset 162 is damaged",
		strings.Replace(gnu, "/0 ", "/99", 1):   "damaged name",
		strings.Replace(bsd, "1/24", "1/99", 1): "damaged name",
		Magic + member("/", "\xff\xff\xff\xff"): "index is damaged",
		Magic + member("__.SYMDEF", shared):     "out of proportion",
	} {
		a, err := Parse([]byte(text))
		if err == nil {
			_, err = a.Members()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{gnu, gnu64, bsd, thin} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		a, err := Parse(data)
		if err != nil {
			return
		}
		members, _ := a.Members()
		for _, m := range members {
			if again, err := a.MemberAt(m.Offset); err != nil || !reflect.DeepEqual(m, again) {
				t.Fatalf("member %+v is %+v at its offset: %v", m, again, err)
			}
			if !a.Thin && string(m.Data) != string(data[m.DataOffset:][:m.Size]) {
				t.Fatalf("the contents of %+v are not where it says", m)
			}
			_, _ = m.Attributes()
		}
		count := 0
		for _, offset := range a.Symbols() {
			_, _ = a.MemberAt(offset)
			count++
		}
		if count != a.NumSymbols() {
			t.Fatalf("%d symbols, want %d", count, a.NumSymbols())
		}
	})
}
