// Package printable makes names taken from files safe to show on a terminal.
package printable

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Is reports whether s is printable ASCII, which needs no escaping.
func Is(s string) bool {
	// Testing eight bytes at once matters when listing the symbols of a large C++ program.
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; len(s) >= 8; s = s[8:] {
		w := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		if (w|(w+ones)|(w-' '*ones))&highs != 0 {
			return false
		}
	}
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

// String returns s with ASCII control characters as ^A, and each byte of other control characters and of
// invalid UTF-8 as <0x9b>.
func String(s string) string {
	if Is(s) {
		return s
	}
	const hex = "0123456789abcdef"
	var b []byte
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r < ' ' || r == 0x7f:
			b = append(b, '^', byte(r)^0x40)
		case r == utf8.RuneError && size == 1, unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			for _, c := range []byte(s[:size]) {
				b = append(b, '<', '0', 'x', hex[c>>4], hex[c&15], '>')
			}
		default:
			b = append(b, s[:size]...)
		}
		s = s[size:]
	}
	return string(b)
}

// Text returns a message or a report with "?" for each control character other than a newline or a tab.
// Unlike String it keeps the columns.
func Text(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return '?'
		}
		return r
	}, s)
}
