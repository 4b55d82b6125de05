package layout

import (
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"mc/mc-ld/glob"
	"mc/mc-ld/script"
)

// Each section pattern of the scripts is a rule, and the first rule that matches takes the section. All the patterns
// are in one glob.Set. What depends on the file is worked out once for the file, as the set of rules open to it.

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
	patterns *glob.Set // pattern i is rule firstRule + i
	unique   *glob.Set // of --unique, or nil

	files     []filePattern
	anyFile   glob.Bits // the rules open to a file that matches none of files
	openRules sync.Map  // from a list of indexes in files to glob.Bits
}

// filePattern is a pattern that opens rules to a file, or closes them.
type filePattern struct {
	text               string
	archive, member    string // if text has a colon
	needle             string // text that any match contains
	hasColon, excludes bool
	rules              []int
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
	patterns := make([]string, 0, len(l.rules))
	l.anyFile = glob.NewBits(len(l.rules))
	type key struct {
		text     string
		excludes bool
	}
	indexes := map[key]int{}
	note := func(text string, excludes bool) {
		i, ok := indexes[key{text, excludes}]
		if !ok {
			i, indexes[key{text, excludes}] = len(l.files), len(l.files)
			f := filePattern{text: text, excludes: excludes, needle: glob.Needle(text)}
			if archive, member, ok := strings.Cut(text, ":"); ok {
				f.archive, f.member, f.needle, f.hasColon = archive, member, glob.Needle(archive), true
			}
			l.files = append(l.files, f)
		}
		l.files[i].rules = append(l.files[i].rules, len(patterns))
	}
	for i := 1; i < len(l.groups); i++ {
		desc := l.groups[i].desc
		for _, pattern := range desc.Patterns {
			if desc.File == "*" {
				l.anyFile.Set(len(patterns), true)
			} else {
				note(desc.File, false)
			}
			for _, file := range slices.Concat(desc.Exclude, pattern.Exclude) {
				note(file, true)
			}
			patterns = append(patterns, pattern.Name)
		}
	}
	l.patterns = glob.NewSet(patterns)
	if len(l.cfg.UniqueSections) > 0 {
		l.unique = glob.NewSet(l.cfg.UniqueSections)
	}
	rules := l.rules[firstRule:]
	l.patterns.Overlaps(func(i int) bool { return rules[i].result&keptRule != 0 }, func(i int) {
		rules[i].simple = rules[i].simple && rules[i].result&keptRule != 0
	})
}

// matches reports whether the pattern matches a file, which is an archive if member is not empty.
func (f *filePattern) matches(path, member string) bool {
	switch {
	case f.hasColon:
		if f.archive == "" {
			return member == "" && (f.member == "" || glob.Match(f.member, path))
		}
		return member != "" && strings.Contains(path, f.needle) && glob.Match(f.archive, path) &&
			(f.member == "" || glob.Match(f.member, member))
	case member != "" && strings.Contains(member, f.needle) && glob.Match(f.text, member):
		return true
	case member != "" && !f.excludes:
		return f.text == path // a wildcard is not tried on the archive's own name
	}
	return strings.Contains(path, f.needle) && glob.Match(f.text, path)
}

// FileMatcher gives rules to the sections of one file.
type FileMatcher struct {
	layout *Layout
	open   glob.Bits
}

// File returns the matcher for a file, or for the linker's own sections if path is empty. It is safe for concurrent use.
func (l *Layout) File(path, member string) FileMatcher {
	var matched []byte
	for i := range l.files {
		if l.files[i].matches(path, member) {
			matched = binary.LittleEndian.AppendUint32(matched, uint32(i))
		}
	}
	if matched == nil {
		return FileMatcher{l, l.anyFile}
	}
	if open, ok := l.openRules.Load(string(matched)); ok {
		return FileMatcher{l, open.(glob.Bits)}
	}
	open := slices.Clone(l.anyFile)
	for _, excludes := range [...]bool{false, true} {
		for index := range slices.Chunk(matched, 4) {
			if f := &l.files[binary.LittleEndian.Uint32(index)]; f.excludes == excludes {
				for _, i := range f.rules {
					open.Set(i, !excludes)
				}
			}
		}
	}
	l.openRules.Store(string(matched), open)
	return FileMatcher{l, open}
}

// Match returns the rule that takes a section of the file.
func (m FileMatcher) Match(name string, flags elf.SectionFlag) Rule {
	l := m.layout
	i, ok := l.patterns.Next(name, 0, m.open)
	if ok {
		if r := &l.rules[int(firstRule)+i]; r.simple && l.unique == nil && !l.isGrouped(flags) {
			return r.result
		}
	}
	return m.matchFrom(i, ok, name, flags)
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
func (m FileMatcher) matchFrom(i int, ok bool, name string, flags elf.SectionFlag) Rule {
	l := m.layout
	alone := l.standsAlone(name, flags)
	var taker, kept Rule
	for ; ok && (taker == noRule || kept == 0); i, ok = l.patterns.Next(name, i+1, m.open) {
		r := &l.rules[int(firstRule)+i]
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

// Keeps reports whether a section with the rule is safe from garbage collection.
func (l *Layout) Keeps(r Rule) bool { return r&keptRule != 0 && !l.Discards(r) }

// Discards reports whether a section with the rule is thrown away.
func (l *Layout) Discards(r Rule) bool { return l.rules[r&^keptRule].discard }
