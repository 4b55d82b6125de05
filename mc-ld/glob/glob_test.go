package glob

import (
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"", "", true}, {"*", "", true}, {"?", "", false}, {"*", "a/.b", true}, {".text.*", ".text", false},
		{"*crtbegin?.o", "/lib/crtbeginS.o", true}, {"a*b*c", "abbbc", true}, {"a*b*c", "abcb", false},
		{"[a-c]x", "bx", true}, {"[!a-c]", "b", false}, {"[^a-c]", "d", true}, {"[]]", "]", true}, {"[a-]", "-", true},
		{"[a", "[a", true}, {`\*`, "*", true}, {`\*`, "a", false}, {`[\]]`, "]", true}, {`a\`, `a\`, false},
		{strings.Repeat("a*", 500) + "b", strings.Repeat("a", 2000), false},
	} {
		if got := Match(c.pattern, c.name); got != c.want {
			t.Errorf("Match(%.20q, %.20q) = %v", c.pattern, c.name, got)
		}
	}
	if name := `a*[b]?\`; !Match(Quote(name), name) || Match(Quote("a*"), "ab") {
		t.Error("a quoted name must match itself alone")
	}
}

func randomText(r *rand.Rand, longest int, parts ...string) string {
	var text strings.Builder
	for range r.IntN(longest + 1) {
		text.WriteString(parts[r.IntN(len(parts))])
	}
	return text.String()
}

// checkAgreement holds sets and indexes to trying each pattern in turn.
func checkAgreement(t *testing.T, patterns []string, names ...string) {
	t.Helper()
	set, index := NewSet(patterns), NewIndex(patterns)
	overlapping := map[int]bool{}
	set.Overlaps(func(int) bool { return true }, func(i int) { overlapping[i] = true })
	for _, name := range names {
		var want, got []int
		for i, pattern := range patterns {
			if Match(pattern, name) {
				want = append(want, i)
			}
		}
		for i, ok := set.First(name); ok; i, ok, _ = set.Next(name, i+1, nil) {
			got = append(got, i)
		}
		if first, _, decisive := set.Next(name, 0, nil); decisive <= len(name) {
			for _, rest := range names[:min(len(names), 5)] {
				if other, _ := set.First(name[:decisive] + rest); other != first {
					t.Fatalf("in %q, %q should decide, but does not before %q", patterns, name[:decisive], rest)
				}
			}
		}
		if indexed := index.Matches(name); !slices.Equal(got, want) || !slices.Equal(indexed, want) {
			t.Fatalf("%q in %q: the set finds %v and the index %v, want %v", name, patterns, got, indexed, want)
		}
		for _, i := range want[:max(len(want)-1, 0)] {
			if !overlapping[i] {
				t.Fatalf("Overlaps misses %q, which shares %q with a later pattern of %q", patterns[i], name, patterns)
			}
		}
	}
}

func TestRandomPatterns(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		patterns, names := make([]string, r.IntN(40)), make([]string, 50)
		for i := range patterns {
			patterns[i] = randomText(r, 6, "a", "b", "abab", ".", "*", "?", "[ab]", `\a`)
		}
		for i := range names {
			names[i] = randomText(r, 6, "a", "b", "abab", ".")
			for _, pattern := range patterns {
				if want, _ := path.Match(pattern, names[i]); Match(pattern, names[i]) != want {
					t.Fatalf("Match(%q, %q) disagrees with path.Match", pattern, names[i])
				}
			}
		}
		checkAgreement(t, patterns, names...)
	}
}

func FuzzSet(f *testing.F) {
	f.Add(".text .text.* *.o [!a-z]? \\*", ".text.a")
	f.Fuzz(func(t *testing.T, patterns, name string) { checkAgreement(t, strings.Split(patterns, " "), name) })
}
