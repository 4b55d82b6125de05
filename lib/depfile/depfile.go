// Package depfile writes dependency files for make, in which every file name stays a name.
package depfile

import (
	"fmt"
	"slices"
	"strings"
)

// Rule says that product is made from the sources and from the files that they led to.
// Each of those gets an empty rule too, so that make goes on when one has been deleted.
func Rule(product string, sources, found []string) (string, error) {
	for _, path := range slices.Concat([]string{product}, sources, found) {
		if strings.ContainsAny(path, "\n\r\t;") || strings.HasSuffix(path, `\`) {
			return "", fmt.Errorf("make has no way to name the file %q", path)
		}
	}
	var rule, empty strings.Builder
	rule.WriteString(target(product))
	for i, path := range slices.Concat(sources, found) {
		if i >= len(sources) {
			rule.WriteString(" \\\n ")
			empty.WriteString(target(path) + "\n")
		}
		path = quote(path, "|")
		if i == 0 {
			path = hideEquals(path)
		}
		rule.WriteString(" " + path)
	}
	return rule.String() + "\n" + empty.String(), nil
}

func target(path string) string { return hideEquals(quote(path, "%")) + ":" }

// hideEquals is for the two words of a rule in which make would see an assignment.
// Ninja reads these files too and knows no such escape, so the other words go without.
func hideEquals(word string) string { return strings.ReplaceAll(word, "=", "$(or =)") }

// quote escapes what is special anywhere in a rule, and the given characters.
func quote(path, special string) string {
	var b strings.Builder
	backslashes := 0
	for _, c := range []byte(path) {
		switch {
		case strings.IndexByte(" #:*?["+special, c) >= 0:
			b.WriteString(strings.Repeat(`\`, backslashes+1)) // those before it are doubled
		case c == '$':
			b.WriteByte('$')
		}
		b.WriteByte(c)
		if c == '\\' {
			backslashes++
		} else {
			backslashes = 0
		}
	}
	return b.String()
}
