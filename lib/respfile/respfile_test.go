package respfile

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for text, want := range map[string][]string{
		"":                      nil,
		"\ufeff-o a\r\n\tb\r\n": {"-o", "a", "b"},
		`a' 'b "" c\ d`:         {"a b", "", "c d"},
		`"it's" '"' "\""`:       {"it's", `"`, `"`},
		`"never closed`:         {"never closed"},
		`last\`:                 {`last\`},
	} {
		if got := Split(text); !slices.Equal(got, want) {
			t.Errorf("Split(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestExpand(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"outer": "b @inner e", "inner": "c @missing", "empty": "", "loop": "@loop"} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	got, _, err := Expand([]string{"a", "@outer", "@empty", "@", "@."})
	if want := []string{"a", "b", "c", "@missing", "e", "@", "@."}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	if _, _, err := Expand([]string{"@loop"}); err == nil || !strings.Contains(err.Error(), "loop") {
		t.Errorf("a file that names itself gave %v", err)
	}
}

// FuzzSplit checks that any text splits, and that its words survive being written as gcc writes them.
func FuzzSplit(f *testing.F) {
	f.Add("\ufeff-o 'my prog' a\\ b \"\" x\"y\r\n\\")
	f.Fuzz(func(t *testing.T, text string) {
		words := Split(text)
		var quoted []byte
		for _, word := range words {
			quoted = append(quoted, '"')
			for _, c := range []byte(word) {
				quoted = append(quoted, '\\', c)
			}
			quoted = append(quoted, '"', '\n')
		}
		if again := Split(string(quoted)); !slices.Equal(again, words) {
			t.Errorf("%q became %q", words, again)
		}
	})
}
