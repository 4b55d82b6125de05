// Package glob matches names against the shell-style patterns of linker scripts and version scripts.
// As in fnmatch without flags, a wildcard matches any byte, slashes and leading dots included.
package glob

import "strings"

// HasWildcard reports whether the pattern has a *, a ? or a [.
func HasWildcard(pattern string) bool { return strings.ContainsAny(pattern, "*?[") }

// Match reports whether the whole name matches the pattern, which may hold *, ?, [...] and backslash escapes.
// It takes time proportional to the product of their lengths at worst.
func Match(pattern, name string) bool {
	// Only the latest star need ever take more of the name.
	p, n, afterStar, taken := 0, 0, -1, 0
	for n < len(name) {
		if p < len(pattern) {
			if pattern[p] == '*' {
				p++
				if p == len(pattern) {
					return true
				}
				afterStar, taken = p, n
				continue
			}
			if width, ok := matchByte(pattern[p:], name[n]); ok {
				p, n = p+width, n+1
				continue
			}
		}
		if afterStar < 0 {
			return false
		}
		taken++
		p, n = afterStar, taken
	}
	return strings.TrimLeft(pattern[p:], "*") == ""
}

// matchByte matches c against the first element of the pattern, and returns that element's width.
func matchByte(pattern string, c byte) (width int, ok bool) {
	switch pattern[0] {
	case '?':
		return 1, true
	case '\\':
		return 2, len(pattern) > 1 && pattern[1] == c
	case '[':
		if width, ok := matchClass(pattern, c); width > 0 {
			return width, ok
		}
	}
	return 1, pattern[0] == c
}

// matchClass is matchByte for [...]. The width is 0 if the bracket is never closed, which makes it an ordinary byte.
func matchClass(pattern string, c byte) (width int, ok bool) {
	i := 1
	negated := i < len(pattern) && (pattern[i] == '!' || pattern[i] == '^')
	if negated {
		i++
	}
	next := func() byte {
		if pattern[i] == '\\' && i+1 < len(pattern) {
			i++
		}
		i++
		return pattern[i-1]
	}
	for first := i; i < len(pattern); {
		if pattern[i] == ']' && i > first {
			return i + 1, ok != negated
		}
		low := next()
		high := low
		if i+1 < len(pattern) && pattern[i] == '-' && pattern[i+1] != ']' {
			i++
			high = next()
		}
		ok = ok || low <= c && c <= high
	}
	return 0, false
}

// Quote returns the pattern that matches only the given name.
func Quote(name string) string {
	if literalLength(name) == len(name) {
		return name
	}
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name)
}
