package script

import (
	"slices"

	"github.com/ianlancetaylor/demangle"

	"mc/mc-ld/glob"
)

// VersionMatcher finds the version that a version script gives to a symbol. It is safe for concurrent use.
type VersionMatcher struct {
	outcomes  []outcome // by falling precedence
	plain     patternIndex
	demangled *patternIndex // nil unless there is an extern "C++"
	witnesses witnesses
}

type outcome struct {
	version int
	local   bool
}

// patternIndex maps names to the best of the outcomes that they match.
type patternIndex struct {
	exact    map[string]int
	patterns []string
	ranks    []int // of each pattern
	set      *glob.Set
}

// NewVersionMatcher follows GNU ld's precedence: an exact name, in the first version that has it; then a global
// wildcard, a local wildcard, a global "*" and a local "*", each in the last version that has it.
func NewVersionMatcher(versions []Version) *VersionMatcher {
	m := &VersionMatcher{}
	add := func(version int, local bool, want func(Pattern) bool) {
		patterns := versions[version].Global
		if local {
			patterns = versions[version].Local
		}
		for _, p := range patterns {
			if !want(p) {
				continue
			}
			index := &m.plain
			if p.CPlusPlus {
				if m.demangled == nil {
					m.demangled, m.witnesses = &patternIndex{}, witnesses{}
				}
				if witness := witnessOf(p); witness == "" {
					m.witnesses = nil
				} else if m.witnesses != nil {
					m.witnesses[witness] = true
				}
				index = m.demangled
			}
			index.add(p, len(m.outcomes))
		}
		m.outcomes = append(m.outcomes, outcome{version, local})
	}
	for version := range versions {
		add(version, false, func(p Pattern) bool { return p.Exact })
		add(version, true, func(p Pattern) bool { return p.Exact })
	}
	for _, star := range [...]bool{false, true} {
		for _, local := range [...]bool{false, true} {
			for version := range slices.Backward(versions) {
				add(version, local, func(p Pattern) bool { return !p.Exact && (p.Text == "*") == star })
			}
		}
	}
	m.plain.set = glob.NewSet(m.plain.patterns)
	if m.demangled != nil {
		m.demangled.set = glob.NewSet(m.demangled.patterns)
	}
	return m
}

func (x *patternIndex) add(p Pattern, rank int) {
	if !p.Exact {
		x.patterns, x.ranks = append(x.patterns, p.Text), append(x.ranks, rank)
	} else if x.exact == nil {
		x.exact = map[string]int{p.Text: rank}
	} else if _, taken := x.exact[p.Text]; !taken {
		x.exact[p.Text] = rank
	}
}

// rank returns the best rank that the name has, or worst if that is better.
func (x *patternIndex) rank(name string, worst int) int {
	if rank, ok := x.exact[name]; ok {
		return min(rank, worst)
	}
	if i, ok := x.set.First(name); ok {
		return min(x.ranks[i], worst)
	}
	return worst
}

// Match returns the index of the symbol's version and whether it is local there, or false if no pattern matches.
func (m *VersionMatcher) Match(name string) (version int, local, ok bool) {
	rank := m.plain.rank(name, len(m.outcomes))
	if m.demangled != nil && m.witnesses.mayMatch(name) {
		rank = m.demangled.rank(demangle.Filter(name), rank)
	}
	if rank == len(m.outcomes) {
		return 0, false, false
	}
	return m.outcomes[rank].version, m.outcomes[rank].local, true
}

// NewNameMatcher returns a matcher for a plain list of patterns.
func NewNameMatcher(patterns []Pattern) *VersionMatcher {
	return NewVersionMatcher([]Version{{Global: patterns}})
}

// Has reports whether any pattern matches.
func (m *VersionMatcher) Has(name string) bool {
	_, _, ok := m.Match(name)
	return ok
}
