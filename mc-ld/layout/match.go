package layout

import (
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"mc/lib/mem"
	"mc/mc-ld/glob"
	"mc/mc-ld/script"
)

// Each section pattern of the scripts is a rule, and the first rule that matches takes the section. The patterns for
// any file are in one glob.Set. What depends on the file is worked out once for the file.

const (
	noRule      Rule = iota
	discardRule      // for --orphan-handling=discard
	firstRule

	// keptRule is set in a Rule if a KEEP matches the section, which need not be the statement that takes it.
	keptRule Rule = 1 << 31
)

type rule struct {
	group   uint32
	result  Rule
	discard bool
	simple  bool // its name and file are all that need be asked
	order   script.Order
}

type matcher struct {
	rules    []rule
	patterns []string  // pattern i is rule firstRule + i
	general  *glob.Set // the patterns that are for any file
	unique   *glob.Set // of --unique, or nil

	files     fileIndex
	plainFile fileRules // for a file that matches no file pattern
	byMatches sync.Map  // from a list of file patterns to *fileRules
}

func (l *Layout) addGroup(desc *script.InputSections, s *section) int {
	index := len(l.groups)
	for _, pattern := range desc.Patterns {
		r := rule{
			group: uint32(index), result: Rule(len(l.rules)), discard: s.Name == script.Discard,
			order: l.withSortOption(pattern.Order, s.Name), simple: desc.With|desc.Without == 0,
		}
		if desc.Keep {
			r.result |= keptRule
		}
		l.rules = append(l.rules, r)
	}
	l.groups = append(l.groups, group{desc: desc, section: s, rules: l.rules[len(l.rules)-len(desc.Patterns):]})
	return index
}

func (l *Layout) buildMatcher() {
	l.rules[discardRule].discard = true
	l.patterns = make([]string, 0, len(l.rules))
	general := make([]int, 0, len(l.rules))
	for i := 1; i < len(l.groups); i++ {
		desc := l.groups[i].desc
		for _, pattern := range desc.Patterns {
			if desc.File == "*" {
				general = append(general, len(l.patterns))
			} else {
				l.files.add(desc.File, false, len(l.patterns))
			}
			for _, file := range slices.Concat(desc.Exclude, pattern.Exclude) {
				l.files.add(file, true, len(l.patterns))
			}
			l.patterns = append(l.patterns, pattern.Name)
		}
	}
	l.files.finish()
	l.general = glob.NewSubset(l.patterns, general)
	if len(l.cfg.UniqueSections) > 0 {
		l.unique = glob.NewSet(l.cfg.UniqueSections)
	}
	all, rules := l.general, l.rules[firstRule:]
	if len(general) < len(l.patterns) {
		all = glob.NewSet(l.patterns)
	}
	all.Overlaps(func(i int) bool { return rules[i].result&keptRule != 0 }, func(i int) {
		rules[i].simple = rules[i].simple && rules[i].result&keptRule != 0
	})
}

// FileMatcher gives rules to the sections of one file.
type FileMatcher struct {
	layout *Layout
	*fileRules
}

// fileRules is what the file patterns that match a file do to the rules.
type fileRules struct {
	own     *glob.Set // the patterns that are only for such files, or nil
	allowed glob.Bits // the patterns that do not exclude it, or nil for all
}

// File returns the matcher for a file. It is safe for concurrent use.
func (l *Layout) File(path, member string) FileMatcher {
	matched := l.files.match(path, member)
	if matched == nil {
		return FileMatcher{l, &l.plainFile}
	}
	key := string(mem.Bytes(matched))
	if known, ok := l.byMatches.Load(key); ok {
		return FileMatcher{l, known.(*fileRules)}
	}
	var rules fileRules
	var own []int
	for _, index := range matched {
		f := &l.files.patterns[index]
		if !f.excludes {
			own = append(own, f.rules...)
			continue
		}
		for _, i := range f.rules {
			if rules.allowed == nil {
				rules.allowed = glob.AllBits(len(l.patterns))
			}
			rules.allowed.Remove(i)
		}
	}
	if own != nil {
		rules.own = glob.NewSubset(l.patterns, own)
	}
	l.byMatches.Store(key, &rules)
	return FileMatcher{l, &rules}
}

// found is the first pattern that matches a name, if any does.
type found struct {
	pattern int
	ok      bool
}

// next returns the first pattern, from the given one on, that matches a section of the file, as glob.Set.Next does.
func (m FileMatcher) next(name string, from int) (f found, decisive int) {
	f.pattern, f.ok, decisive = m.layout.general.Next(name, from, m.allowed)
	if m.own != nil {
		i, ok, more := m.own.Next(name, from, m.allowed)
		if decisive = max(decisive, more); ok && (!f.ok || i < f.pattern) {
			f = found{i, true}
		}
	}
	return f, decisive
}

// Recent remembers how names were matched. A million sections have a few dozen starts between them, such as ".text._".
// It belongs to one goroutine.
type Recent [64]struct {
	start string
	whole bool // start is all of the name
	rules *fileRules
	found
}

func (r *Recent) first(m FileMatcher, name string) found {
	var key [8]byte
	if len(name) >= len(key) {
		key = [8]byte([]byte(name[:len(key)]))
	} else {
		copy(key[:], name)
	}
	e := &r[(binary.LittleEndian.Uint64(key[:])+uint64(min(len(name), 20)))*0x9e3779b97f4a7c15>>58]
	if e.rules != m.fileRules || !strings.HasPrefix(name, e.start) || e.whole && len(name) > len(e.start) {
		f, decisive := m.next(name, 0)
		e.start, e.whole, e.rules, e.found = name[:min(decisive, len(name))], decisive > len(name), m.fileRules, f
	}
	return e.found
}

// rematch returns the rule for a section among the patterns from the given one on.
func (l *Layout) rematch(id SectionID, from int) Rule {
	m, name := l.File(l.host.SectionFile(id)), l.host.SectionName(id)
	f, _ := m.next(name, from)
	return m.matchFrom(f, name, l.inputs[id].Flags)
}

// Match returns the rule that takes a section of the file.
func (m FileMatcher) Match(name string, flags elf.SectionFlag, recent *Recent) Rule {
	l, f := m.layout, recent.first(m, name)
	if f.ok {
		if r := &l.rules[int(firstRule)+f.pattern]; r.simple && l.unique == nil && !l.isGrouped(flags) {
			return r.result
		}
	}
	return m.matchFrom(f, name, flags)
}

func (l *Layout) isGrouped(flags elf.SectionFlag) bool {
	return l.relocatable && flags&elf.SHF_GROUP != 0
}

// standsAlone reports whether an input section must have an output section to itself.
func (l *Layout) standsAlone(name string, flags elf.SectionFlag) bool {
	if l.unique != nil {
		if _, ok := l.unique.First(name); ok {
			return true
		}
	}
	return l.isGrouped(flags)
}

// matchFrom goes through every pattern that matches, from the first.
func (m FileMatcher) matchFrom(f found, name string, flags elf.SectionFlag) Rule {
	l := m.layout
	alone := l.standsAlone(name, flags)
	var taker, kept Rule
	for ; f.ok && (taker == noRule || kept == 0); f, _ = m.next(name, f.pattern+1) {
		r := &l.rules[int(firstRule)+f.pattern]
		g := &l.groups[r.group]
		if flags&g.desc.With != g.desc.With || flags&g.desc.Without != 0 {
			continue
		}
		kept |= r.result & keptRule
		if taker == noRule && (r.discard || !alone && !g.section.disabled) {
			taker = r.result
		}
	}
	if taker == noRule && l.cfg.Orphans == "discard" && name != "COMMON" {
		return discardRule
	}
	return taker | kept
}

// MatchOwn is Match for a section that the linker makes. Its line in .comment is taken only by a section of that name
// or by /DISCARD/, since a "*(*)" written for GNU ld must not add it to a boot sector.
func (l *Layout) MatchOwn(name string, flags elf.SectionFlag) Rule {
	m := l.File("", "")
	f, _ := m.next(name, 0)
	r := m.matchFrom(f, name, flags)
	if g := l.rules[r&^keptRule].group; name == ".comment" && g != 0 && !l.Discards(r) && l.groups[g].section.Name != name {
		return noRule
	}
	return r
}

// Keeps reports whether a section with the rule is safe from garbage collection.
func (l *Layout) Keeps(r Rule) bool { return r&keptRule != 0 && !l.Discards(r) }

// Discards reports whether a section with the rule is thrown away.
func (l *Layout) Discards(r Rule) bool { return l.rules[r&^keptRule].discard }
