package glob

import (
	"slices"
	"strings"
)

// Index finds all the patterns that match a name, where many start with a wildcard, as those for files do.
// It is safe for concurrent use.
//
// Each pattern is filed under a run of its literal text that few others have. A name is looked up by each of its runs.
type Index struct {
	patterns []string
	needles  []string // beside patterns: text that any match contains
	byRun    map[[runLength]byte][]int
	unfiled  []int
}

const (
	runLength = 4
	// Up to fewPatterns, trying each is faster than filing them.
	fewPatterns = 16
)

// needle returns the longest literal text in a pattern, before any bracket or escape.
func needle(pattern string) (longest string) {
	if i := strings.IndexAny(pattern, `[\`); i >= 0 {
		pattern = pattern[:i]
	}
	for pattern != "" {
		n := literalLength(pattern)
		if n > len(longest) {
			longest = pattern[:n]
		}
		pattern = pattern[min(n+1, len(pattern)):]
	}
	return longest
}

func runAt(text string, i int) [runLength]byte { return [runLength]byte([]byte(text[i : i+runLength])) }

// NewIndex returns the index of the given patterns.
func NewIndex(patterns []string) *Index {
	x := &Index{patterns: patterns, needles: make([]string, len(patterns))}
	if len(patterns) > fewPatterns {
		x.byRun = make(map[[runLength]byte][]int, len(patterns))
	}
	for i, pattern := range patterns {
		text := needle(pattern)
		x.needles[i] = text
		if x.byRun == nil || len(text) < runLength {
			x.unfiled = append(x.unfiled, i)
			continue
		}
		rarest := runAt(text, len(text)-runLength)
		for at := range len(text) - runLength {
			if run := runAt(text, at); len(x.byRun[run]) < len(x.byRun[rarest]) {
				rarest = run
			}
		}
		x.byRun[rarest] = append(x.byRun[rarest], i)
	}
	return x
}

// Matches returns the indexes of the patterns that match the name, in rising order.
func (x *Index) Matches(name string) (found []int) {
	try := func(candidates []int) {
		for _, i := range candidates {
			if strings.Contains(name, x.needles[i]) && Match(x.patterns[i], name) {
				found = append(found, i)
			}
		}
	}
	try(x.unfiled)
	for at := 0; x.byRun != nil && at+runLength <= len(name); at++ {
		try(x.byRun[runAt(name, at)])
	}
	slices.Sort(found)
	return slices.Compact(found)
}
