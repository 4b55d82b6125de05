package glob

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Set matches a name against many patterns at once. It is safe for concurrent use.
//
// The patterns hang in a radix tree by the literal text that they start with, so a name meets only those that
// agree with its own start: a few, however many there are.
type Set struct {
	nodes   []node // the root first; the children of a node are adjacent
	keys    []byte // the first byte of each node's label
	entries []entry
}

type node struct {
	label                string
	children, childEnd   int32
	entries, entriesStop int32 // the patterns whose literal start ends here, by rising index
}

type entry struct {
	start, rest string // the literal start, and what the shape needs of the remainder
	index       int32
	shape       shape
}

// shape is what follows a pattern's literal start.
type shape uint8

const (
	nothing shape = iota
	starThenText
	general
)

func literalLength(pattern string) int {
	for i := range len(pattern) {
		if c := pattern[i]; c == '*' || c == '?' || c == '[' || c == '\\' {
			return i
		}
	}
	return len(pattern)
}

// NewSet returns the set of the given patterns.
func NewSet(patterns []string) *Set {
	return newSet(len(patterns), func(i int) (string, int) { return patterns[i], i })
}

// NewSubset returns the set of the patterns with the given indexes, which they keep.
func NewSubset(patterns []string, indexes []int) *Set {
	return newSet(len(indexes), func(i int) (string, int) { return patterns[indexes[i]], indexes[i] })
}

func newSet(count int, item func(int) (pattern string, index int)) *Set {
	s := &Set{entries: make([]entry, count)}
	for i := range count {
		pattern, index := item(i)
		n := literalLength(pattern)
		e := entry{start: pattern[:n], rest: pattern[n:], index: int32(index), shape: general}
		if e.rest == "" {
			e.shape = nothing
		} else if e.rest[0] == '*' && literalLength(e.rest[1:]) == len(e.rest)-1 {
			e.shape, e.rest = starThenText, e.rest[1:]
		}
		s.entries[i] = e
	}
	slices.SortFunc(s.entries, func(a, b entry) int {
		return cmp.Or(strings.Compare(a.start, b.start), int(a.index-b.index))
	})
	s.nodes = make([]node, 1, 1+count*3/2)
	s.keys = make([]byte, 1, cap(s.nodes))
	if count > 0 {
		s.build(0, 0, 0, int32(count))
	}
	return s
}

// build fills in a node for the entries from lo to hi, which share their first depth bytes.
func (s *Set) build(at int32, depth int, lo, hi int32) {
	first, last := s.entries[lo].start, s.entries[hi-1].start
	end := depth
	for end < len(first) && first[end] == last[end] {
		end++
	}
	n := node{label: first[depth:end], entries: lo, children: int32(len(s.nodes))}
	for lo < hi && len(s.entries[lo].start) == end {
		lo++
	}
	n.entriesStop = lo
	for i := lo; i < hi; i++ {
		if key := s.entries[i].start[end]; i == lo || key != s.keys[len(s.keys)-1] {
			s.nodes, s.keys = append(s.nodes, node{entries: i}), append(s.keys, key)
		}
	}
	n.childEnd = int32(len(s.nodes))
	s.nodes[at] = n
	for child := n.children; child < n.childEnd; child++ {
		stop := hi
		if child+1 < n.childEnd {
			stop = s.nodes[child+1].entries
		}
		s.build(child, end, s.nodes[child].entries, stop)
	}
}

// Bits is a set of pattern indexes.
type Bits []uint64

// AllBits returns the set of the indexes below n.
func AllBits(n int) Bits { return slices.Repeat(Bits{math.MaxUint64}, n/64+1) }

// Remove takes an index out of the set.
func (b Bits) Remove(i int) { b[i>>6] &^= 1 << (i & 63) }

// Has reports whether the index is in the set.
func (b Bits) Has(i int) bool { return b[i>>6]>>(i&63)&1 != 0 }

// First returns the lowest index of a pattern that matches the name.
func (s *Set) First(name string) (index int, ok bool) {
	index, ok, _ = s.Next(name, 0, nil)
	return index, ok
}

// Next is First among the patterns whose index is at least from and, unless allowed is nil, in allowed.
// Every name that starts with the same first decisive bytes has the same answer. If there are more of those than
// the name has, it took the whole name.
func (s *Set) Next(name string, from int, allowed Bits) (index int, ok bool, decisive int) {
	best, whole := int32(math.MaxInt32), len(name)+1
	for n := &s.nodes[0]; n != nil; n = s.child(n, name) {
		// Labels are a few bytes long, too short to repay a call.
		agree := 0
		for agree < min(len(name), len(n.label)) && name[agree] == n.label[agree] {
			agree++
		}
		if name = name[agree:]; agree < len(n.label) {
			break
		}
		for i := n.entries; i < n.entriesStop; i++ {
			e := &s.entries[i]
			if e.index >= best {
				break
			}
			if e.shape == nothing && name != "" || int(e.index) < from || allowed != nil && !allowed.Has(int(e.index)) {
				continue
			}
			if e.rest != "" {
				decisive = whole
			}
			if e.rest == "" || e.shape == starThenText && strings.HasSuffix(name, e.rest) || e.shape == general && Match(e.rest, name) {
				best = e.index
			}
		}
	}
	return int(best), best != math.MaxInt32, max(decisive, whole-len(name))
}

func (s *Set) child(n *node, name string) *node {
	if name != "" {
		for i, key := range s.keys[n.children:n.childEnd] {
			if key == name[0] {
				return &s.nodes[int(n.children)+i]
			}
		}
	}
	return nil
}

// Overlaps calls found for each pattern that may share a name with a later, marked one.
// It judges by their literal starts, so it may find too many, but never too few.
func (s *Set) Overlaps(marked func(index int) bool, found func(index int)) {
	// above is the last marked wildcard on the way to the node; the result is the last marked pattern at or under it.
	var visit func(n *node, above int32) int32
	visit = func(n *node, above int32) int32 {
		entries := s.entries[n.entries:n.entriesStop]
		here, below := int32(-1), int32(-1)
		for _, e := range entries {
			if marked(int(e.index)) {
				here = e.index
				if e.shape != nothing {
					above = max(above, e.index)
				}
			}
		}
		for child := n.children; child < n.childEnd; child++ {
			below = max(below, visit(&s.nodes[child], above))
		}
		for _, e := range entries {
			if e.index < max(above, here) || e.shape != nothing && e.index < below {
				found(int(e.index))
			}
		}
		return max(here, below)
	}
	visit(&s.nodes[0], -1)
}
