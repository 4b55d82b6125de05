package layout

import (
	"slices"
	"strings"

	"mc/mc-ld/glob"
)

// fileIndex holds the file patterns of the scripts, which have these forms:
//
//	name            a file, or a member of any archive; or all of an archive, if it is exact or in EXCLUDE_FILE
//	archive:member  a member of an archive; either part may be a wildcard
//	archive:        all of an archive
//	:name           a file that is not in an archive
type fileIndex struct {
	patterns  []filePattern
	known     map[fileKey]int
	byName    *glob.Index // matched against "name" and "archive:member" alike
	hasColons bool
}

type fileKey struct {
	text     string
	excludes bool
}

// filePattern gives rules to the files that it matches, or withholds them.
type filePattern struct {
	fileKey
	rules []int // as indexes of section patterns
}

func (x *fileIndex) add(text string, excludes bool, rule int) {
	key := fileKey{text, excludes}
	i, ok := x.known[key]
	if !ok {
		if x.known == nil {
			x.known = map[fileKey]int{}
		}
		i, x.known[key] = len(x.patterns), len(x.patterns)
		x.patterns = append(x.patterns, filePattern{fileKey: key})
	}
	x.patterns[i].rules = append(x.patterns[i].rules, rule)
}

func (x *fileIndex) finish() {
	texts := make([]string, len(x.patterns))
	for i, p := range x.patterns {
		texts[i] = p.text
		if strings.HasSuffix(p.text, ":") {
			texts[i] += "*"
		}
		x.hasColons = x.hasColons || strings.Contains(p.text, ":")
	}
	x.byName = glob.NewIndex(texts)
}

// match returns the indexes of the patterns that match a file, which is an archive if member is not empty.
func (x *fileIndex) match(path, member string) (matched []int) {
	try := func(name string, counts func(p *filePattern, colon int) bool) {
		for _, i := range x.byName.Matches(name) {
			if p := &x.patterns[i]; counts(p, strings.IndexByte(p.text, ':')) {
				matched = append(matched, i)
			}
		}
	}
	try(path, func(p *filePattern, colon int) bool {
		return colon < 0 && (member == "" || p.excludes || p.text == glob.Quote(path))
	})
	switch {
	case member != "":
		try(member, func(_ *filePattern, colon int) bool { return colon < 0 })
		if x.hasColons {
			try(path+":"+member, func(_ *filePattern, colon int) bool { return colon > 0 })
		}
	case x.hasColons:
		try(":"+path, func(_ *filePattern, colon int) bool { return colon == 0 })
	}
	slices.Sort(matched)
	return slices.Compact(matched)
}
