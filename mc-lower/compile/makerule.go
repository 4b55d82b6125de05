package compile

import (
	"fmt"
	"strings"
)

// MakeRule returns a rule that says product is made from main, which may be "-" for none, and the included files.
// Each of those gets an empty rule too, so that make goes on when one has been deleted.
func MakeRule(product, main string, included []string) ([]byte, error) {
	paths := append([]string{product, main}, included...)
	for i, path := range paths {
		if strings.ContainsAny(path, "\n\r\t;=") || strings.HasSuffix(path, `\`) {
			return nil, fmt.Errorf("make has no way to name the file %q", path)
		}
		paths[i] = quoteForMake(path)
	}
	asTarget := strings.NewReplacer("%", `\%`).Replace
	rule := asTarget(paths[0]) + ":"
	if main != "-" {
		rule += " " + paths[1]
	}
	var list, empty strings.Builder
	for _, path := range paths[2:] {
		list.WriteString(" \\\n  " + path)
		empty.WriteString(asTarget(path) + ":\n")
	}
	return []byte(rule + list.String() + "\n" + empty.String()), nil
}

func quoteForMake(path string) string {
	var b strings.Builder
	backslashes := 0
	for _, c := range []byte(path) {
		switch c {
		case ' ', '#', ':', '*', '?', '[':
			b.WriteString(strings.Repeat(`\`, backslashes+1)) // those before it are doubled
		case '$':
			b.WriteByte('$')
		}
		if b.WriteByte(c); c == '\\' {
			backslashes++
		} else {
			backslashes = 0
		}
	}
	return b.String()
}
