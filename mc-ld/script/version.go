package script

import (
	"strings"

	"mc/lib/diag"
	"mc/mc-ld/glob"
)

// Version is a node of a version script.
type Version struct {
	Name          string // "" if anonymous
	Parents       []string
	Global, Local []Pattern
	At            diag.Span
}

// Pattern selects symbols in a version script or a dynamic list.
type Pattern struct {
	Text      string
	CPlusPlus bool // it is matched against demangled names
	Exact     bool // it was quoted, or has no wildcards
	At        diag.Span
}

// ParseVersions reads a version script.
func ParseVersions(src *diag.Source) (versions []Version, err error) {
	defer catch(&err)
	var p parser
	p.open(src)
	p.rest(func() { versions = append(versions, p.version()) })
	checkVersions(versions)
	return versions, nil
}

// ParseDynamicList reads the file of --dynamic-list.
func ParseDynamicList(src *diag.Source) (patterns []Pattern, err error) {
	defer catch(&err)
	var p parser
	p.open(src)
	p.rest(func() {
		v := p.version()
		if v.Name != "" {
			fail(v.At, "a dynamic list has no versions")
		} else if v.Local != nil {
			fail(v.Local[0].At, "a dynamic list has no local symbols")
		}
		patterns = append(patterns, v.Global...)
	})
	return patterns, nil
}

func (p *parser) version() Version {
	v := Version{At: p.span(p.pos, p.pos+1)}
	if p.peek() != '{' {
		name := p.name(nameWord, `the name of a version or "{"`)
		v.Name, v.At = name.Text, name.At
	}
	list := &v.Global
	p.expect('{')
	for !p.accept('}') {
		if p.label("global") {
			list = &v.Global
		} else if p.label("local") {
			list = &v.Local
		} else {
			p.symbols(list, false)
		}
	}
	for v.Name != "" && nameWord.has(p.peek()) {
		v.Parents = append(v.Parents, p.name(nameWord, "a version").Text)
	}
	p.expect(';')
	return v
}

// label moves past the word and a colon, if both are next.
func (p *parser) label(word string) bool {
	pos, end := p.pos, p.end
	if p.keyword(word) && !p.at("::") && p.accept(':') {
		return true
	}
	p.pos, p.end = pos, end
	return false
}

// symbols reads a pattern, or an extern block of them.
func (p *parser) symbols(list *[]Pattern, cPlusPlus bool) {
	quoted := p.peek() == '"'
	name := p.name(versionWord, `a symbol or "}"`)
	if !quoted && name.Text == "extern" && p.peek() == '"' {
		language := p.name(nameWord, "a language")
		if !strings.EqualFold(language.Text, "C") && !strings.EqualFold(language.Text, "C++") {
			fail(language.At, `unknown language %q: use "C" or "C++"`, language.Text)
		}
		p.nest()
		p.expect('{')
		for !p.accept('}') {
			p.symbols(list, language.Text[1:] == "++")
		}
		p.depth--
	} else {
		pattern := Pattern{Text: name.Text, CPlusPlus: cPlusPlus, Exact: quoted, At: name.At}
		if !quoted && !glob.HasWildcard(name.Text) {
			pattern.Text, pattern.Exact = strings.ReplaceAll(name.Text, `\`, ""), true
		}
		*list = append(*list, pattern)
	}
	if !p.accept(';') && p.peek() != '}' {
		fail(p.span(p.end, p.end), `expected ";" after the symbol`)
	}
}

func checkVersions(versions []Version) {
	seen := make(map[string]bool, len(versions))
	for _, v := range versions {
		if v.Name == "" && len(versions) > 1 {
			fail(v.At, "a version without a name must be the only one")
		} else if seen[v.Name] {
			fail(v.At, "version %s is defined twice", v.Name)
		}
		seen[v.Name] = true
	}
}
