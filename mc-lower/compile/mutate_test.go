package compile

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mc/lib/target"
)

var mutants = flag.Uint64("mutants", 1000, "how many programs TestMutants tries")

var word = regexp.MustCompile(`//.*|#.*|\d[\w.]*\w|\w+|"[^"\n]*"|'[^'\n]+'+|[-+*/%&|^<>=!.]+|\S|\n`)

// snippets are expressions that programs seldom have where a plain value would do.
var snippets = []string{
	"trap()", "{ return 0; }", "{ return; }", "{ break; }", "{ continue; }", "(loop {})", "{}", "(0, 1)", "[0; 0]", "[1, 2]", `"s"`,
	"1.5", "true", "&1", "&mut 1", "(1 << 40)", "(1 / 0)", "sizeof(u8)", "callp(0)", "(loop { break => 1; })", "&main",
	"(ld8(0) ? ld8(0) + 1 : trap())", "match (ld8(0)) { 0 => 1, n => n * 2 }",
}

// mutate changes a few words of a program, mostly for others of their kind, so that it gets past the parser.
func mutate(random *rand.Rand, words []string) string {
	words = slices.Clone(words)
	isWord := func(w string) bool {
		return w != "" && (w[0] >= '0' && w[0] <= '9' || w[0]|0x20 >= 'a' && w[0]|0x20 <= 'z')
	}
	for range 1 + random.IntN(2) {
		at := random.IntN(len(words))
		near := words[max(at-60, 0):min(at+60, len(words))]
		other := near[random.IntN(len(near))]
		switch choice := random.IntN(8); {
		case !isWord(words[at]) && choice == 0:
			words[at] = ""
		case isWord(words[at]) && choice < 3:
			words[at] = snippets[random.IntN(len(snippets))]
		case isWord(words[at]) && choice == 3:
			words[at] = []string{"&", "&mut ", "*", "-", "!", "(u8) ", "(f32) ", "(uptr) "}[random.IntN(8)] + words[at]
		case isWord(words[at]) == isWord(other):
			words[at] = other
		}
	}
	return strings.Join(words, " ")
}

// TestMutants is FuzzFile for nearly right programs, which changing bytes seldom finds.
func TestMutants(t *testing.T) {
	var originals [][]string
	texts := programs(t)
	for _, s := range samples(t) {
		texts = append(texts, s.text)
	}
	for _, text := range texts {
		words := word.FindAllString(text, -1)
		words = slices.DeleteFunc(words, func(w string) bool { return strings.HasPrefix(w, "//") })
		originals = append(originals, words)
	}
	accepted := uint64(0)
	for seed := range *mutants {
		random := rand.New(rand.NewPCG(seed, 0))
		text := mutate(random, originals[random.IntN(len(originals))])
		t.Run("", func(t *testing.T) {
			defer func() {
				if r := recover(); r != nil || t.Failed() {
					t.Errorf("seed %d: %v\n%s", seed, r, text)
				}
			}()
			if _, err := compileText(t, text, Options{Target: target.Target{Arch: target.Arches[seed%4]}, Debug: seed%3 == 0}); err == nil {
				accepted++
			}
		})
	}
	if accepted < *mutants/10 {
		t.Errorf("only %d of %d were accepted, so little was tested", accepted, *mutants)
	}
}
