package ir

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"mc/lib/diag"
)

// Tokens that are one punctuation mark or start with a sigil have that byte as their kind.
const (
	tokEnd byte = iota
	tokWord
	tokInt
	tokSingle
	tokDouble
	tokString
	tokEllipsis
)

var isNameByte = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_' || c == '.' || c == '$'
	}
	return table
}()

// scanner holds one token at a time. After a fault it gives only tokEnd, so that every loop of the parser stops.
type scanner struct {
	source     *diag.Source
	text       string
	start, end int // of the token
	kind       byte
	name       string // of a word, a name without its sigil, or a string without its escapes
	bits       int64
	joinLines  bool // line ends are white space
	err        *diag.Error
}

func (s *scanner) failAt(start, end int, format string, args ...any) {
	if s.err == nil {
		s.err = diag.Span{Source: s.source, Start: start, End: end}.Errorf(format, args...)
	}
	s.kind, s.end = tokEnd, len(s.text)
}

func (s *scanner) fail(format string, args ...any) { s.failAt(s.start, s.end, format, args...) }

// expected reports that the token is not what the grammar wants.
func (s *scanner) expected(what string) {
	found := fmt.Sprintf("%.40q", s.text[s.start:s.end])
	switch s.kind {
	case tokEnd:
		found = "the end of the file"
	case '\n':
		found = "the end of the line"
	}
	s.fail("expected %s, found %s", what, found)
}

func (s *scanner) accept(kind byte) bool {
	if s.kind != kind {
		return false
	}
	s.next()
	return true
}

func (s *scanner) acceptWord(word string) bool { return s.name == word && s.accept(tokWord) }

func (s *scanner) expect(mark byte) {
	if !s.accept(mark) {
		s.expected(strconv.Quote(string(mark)))
	}
}

// take returns the text of a token of the given kind.
func (s *scanner) take(kind byte, what string) string {
	name := s.name
	if !s.accept(kind) {
		s.expected(what)
	}
	return name
}

func (s *scanner) takeInt() int64 {
	bits := s.bits
	s.take(tokInt, "a number")
	return bits
}

func (s *scanner) next() {
	text, i := s.text, s.end
	for ; i < len(text); i++ {
		c := text[i]
		if c == '#' {
			line, _, _ := strings.Cut(text[i:], "\n")
			line, _, _ = strings.Cut(line, "\r")
			i += len(line) - 1
		} else if c == '\r' && i+1 < len(text) && text[i+1] != '\n' && text[i+1] != '\r' {
			s.failAt(i, i+1, "a line must end with LF or CRLF, not with CR alone")
			return
		} else if c != ' ' && c != '\t' && c != '\r' && (c != '\n' || !s.joinLines) {
			break
		}
	}
	s.start = i
	if i == len(text) {
		s.kind, s.end = tokEnd, i
		return
	}
	c := text[i]
	s.kind, s.end = c, i+1
	switch c {
	case '\n', ',', '=', '(', ')', '{', '}', '+':
	case '%', '@', ':', '$':
		s.sigilName()
	case '"':
		s.kind = tokString
		s.quoted()
	case '-', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		s.integer()
	default:
		s.word()
	}
}

func (s *scanner) skipName() {
	text, i := s.text, s.end
	for i < len(text) && isNameByte[text[i]] {
		i++
	}
	s.end = i
}

func (s *scanner) sigilName() {
	if s.kind == '$' && strings.HasPrefix(s.text[s.end:], `"`) {
		s.end++
		s.quoted()
	} else {
		s.skipName()
		s.name = s.text[s.start+1 : s.end]
	}
	if s.name == "" {
		s.fail("expected a name after %q", s.text[s.start:s.start+1])
	}
}

func (s *scanner) word() {
	rest := s.text[s.start:]
	switch {
	case !isNameByte[rest[0]]:
		c, size := utf8.DecodeRuneInString(rest)
		s.failAt(s.start, s.start+size, "unexpected character %q", c)
	case strings.HasPrefix(rest, "..."):
		s.kind, s.end = tokEllipsis, s.start+3
	case len(rest) > 1 && rest[1] == '_' && (rest[0] == 's' || rest[0] == 'd'):
		s.float()
	default:
		s.skipName()
		s.kind, s.name = tokWord, s.text[s.start:s.end]
	}
}

func (s *scanner) integer() {
	s.skipName()
	digits, negative := strings.CutPrefix(s.text[s.start:s.end], "-")
	base := 10
	if hex, ok := strings.CutPrefix(digits, "0x"); ok {
		digits, base = hex, 16
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if negative {
		n = -n
	}
	s.kind, s.bits = tokInt, int64(n)
	if errors.Is(err, strconv.ErrRange) {
		s.fail("the number does not fit in 64 bits")
	} else if err != nil {
		s.fail("malformed number")
	}
}

func (s *scanner) float() {
	for s.skipName(); s.end < len(s.text) && (s.text[s.end] == '-' || s.text[s.end] == '+'); s.skipName() {
		s.end++
	}
	size := 64
	if s.text[s.start] == 's' {
		size = 32
	}
	// The sign is set apart since C prints "-nan", which Go does not read.
	digits, negative := strings.CutPrefix(s.text[s.start+2:s.end], "-")
	x, err := strconv.ParseFloat(digits, size)
	if math.IsNaN(x) {
		x = math.Float64frombits(0x7ff8 << 48)
	}
	s.kind, s.bits = tokDouble, int64(math.Float64bits(x))
	if size == 32 {
		s.kind, s.bits = tokSingle, int64(math.Float32bits(float32(x)))
	}
	if negative {
		s.bits ^= 1 << (size - 1)
	}
	if errors.Is(err, strconv.ErrSyntax) {
		s.fail("malformed floating-point number")
	}
}

// quoted reads a string whose opening quote ends at s.end.
func (s *scanner) quoted() {
	text, first := s.text, s.end
	i := first
	for ; i < len(text) && text[i] != '"' && text[i] != '\n'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	if i >= len(text) || text[i] != '"' {
		s.failAt(s.start, i, "the string is not closed")
		return
	}
	s.name, s.end = unescape(text[first:i]), i+1
}

// unescape follows the GNU assembler, to which QBE hands strings unread.
func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); {
		c := text[i]
		i++
		if c == '\\' {
			c = text[i]
			i++
			if n := strings.IndexByte("bfnrtv", c); n >= 0 {
				c = "\b\f\n\r\t\v"[n]
			} else if c == 'x' {
				c, i = escapedNumber(text, i, 2, 16)
			} else if c >= '0' && c <= '7' {
				c, i = escapedNumber(text, i-1, 3, 8)
			}
		}
		out = append(out, c)
	}
	return string(out)
}

func escapedNumber(text string, i, digits, base int) (value byte, end int) {
	for end = i; end < min(len(text), i+digits); end++ {
		digit := strings.IndexByte("0123456789abcdef"[:base], text[end]|0x20)
		if digit < 0 || text[end] < '0' {
			break
		}
		value = value*byte(base) + byte(digit)
	}
	return value, end
}
