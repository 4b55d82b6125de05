package script

import (
	"strings"
	"unicode/utf8"

	"mc/lib/diag"
)

// The language has no one set of tokens: "a*b" is a product in an expression and a pattern in an output section.
// So the parser reads the text itself, and says each time what kind of word it wants.

// maxDepth limits the nesting of expressions and lists, and so the stack that parsing and evaluation use.
const maxDepth = 1000

type scanner struct {
	src   *diag.Source
	text  string
	pos   int // always at the start of a token, or at the end
	end   int // of the last token
	depth int
}

// failure carries a syntax error up to catch.
type failure struct{ err *diag.Error }

func catch(err *error) {
	if r := recover(); r != nil {
		f, ok := r.(failure)
		if !ok {
			panic(r)
		}
		*err = f.err
	}
}

func fail(at diag.Span, format string, args ...any) { panic(failure{at.Errorf(format, args...)}) }

func (s *scanner) open(src *diag.Source) {
	s.src, s.text, s.pos = src, src.Text, 0
	s.advance(0)
}

// advance moves past n bytes, and the white space and comments after them.
func (s *scanner) advance(n int) {
	s.end = s.pos + n
	i, text := s.end, s.text
	for i < len(text) {
		switch c := text[i]; {
		case c == ' ' || '\t' <= c && c <= '\r':
			i++
		case c == '#':
			line, _, _ := strings.Cut(text[i:], "\n")
			i += len(line)
		case c == '/' && strings.HasPrefix(text[i:], "/*"):
			length := strings.Index(text[i+2:], "*/")
			if length < 0 {
				fail(s.span(i, i+2), "this comment is never closed")
			}
			i += length + 4
		default:
			s.pos = i
			return
		}
	}
	s.pos = i
}

func (s *scanner) span(start, end int) diag.Span {
	return diag.Span{Source: s.src, Start: start, End: end}
}

// since returns the span from start to the end of the last token.
func (s *scanner) since(start int) diag.Span { return s.span(start, s.end) }

func (s *scanner) done() bool { return s.pos == len(s.text) }

// peek returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	if s.done() {
		return 0
	}
	return s.text[s.pos]
}

func (s *scanner) at(text string) bool { return strings.HasPrefix(s.text[s.pos:], text) }

func (s *scanner) accept(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.advance(1)
	return true
}

func (s *scanner) expect(c byte) {
	if !s.accept(c) {
		s.expected(`"` + string(c) + `"`)
	}
}

func (s *scanner) expected(what string) {
	if s.done() {
		fail(s.span(s.end, s.end), "expected %s, but the script ends here", what)
	}
	found := s.look(symbolWord)
	if found == "" {
		_, size := utf8.DecodeRuneInString(s.text[s.pos:])
		found = s.text[s.pos : s.pos+size]
	}
	fail(s.span(s.pos, s.pos+len(found)), "expected %s, found %.60q", what, found)
}

func (s *scanner) nest() {
	if s.depth++; s.depth > maxDepth {
		fail(s.span(s.pos, s.pos+1), "nested more than %d deep", maxDepth)
	}
}

// wordKind says which bytes make a word.
type wordKind uint8

const (
	symbolWord  wordKind = iota // a symbol, keyword or number
	nameWord                    // an output section, region or segment
	patternWord                 // a file or a pattern
	versionWord                 // a pattern of a version script
)

func (k wordKind) has(c byte) bool {
	if 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c >= utf8.RuneSelf {
		return true
	}
	switch c {
	case '_', '.', '$', '\\':
		return true
	case '-', '/', '+', '~', '@', '[', ']':
		return k != symbolWord
	case '*', '?', '!', '^':
		return k >= patternWord
	case ':', '=', '%':
		return k == patternWord
	}
	return false
}

// look returns the word that is next, which may be empty.
func (s *scanner) look(kind wordKind) string {
	rest := s.text[s.pos:]
	n := 0
	for n < len(rest) {
		if kind == versionWord && strings.HasPrefix(rest[n:], "::") {
			n += 2
		} else if kind.has(rest[n]) && (rest[n] != '/' || kind == patternWord || !strings.HasPrefix(rest[n:], "/*")) {
			n++
		} else {
			break
		}
	}
	return rest[:n]
}

// name reads a word of the given kind, or any text in quotes.
func (s *scanner) name(kind wordKind, what string) Name {
	start := s.pos
	if s.peek() == '"' {
		text, _, closed := strings.Cut(s.text[start+1:], `"`)
		if !closed {
			fail(s.span(start, start+1), "this quote is never closed")
		}
		s.advance(len(text) + 2)
		return Name{text, s.since(start)}
	}
	text := s.look(kind)
	if text == "" {
		s.expected(what)
	}
	s.advance(len(text))
	return Name{text, s.since(start)}
}

// keyword moves past the word if it is next.
func (s *scanner) keyword(word string) bool {
	if s.peek() != word[0] || s.look(symbolWord) != word {
		return false
	}
	s.advance(len(word))
	return true
}

// call moves past the word and an opening parenthesis, if both are next.
func (s *scanner) call(word string) bool {
	pos, end := s.pos, s.end
	if s.keyword(word) && s.accept('(') {
		return true
	}
	s.pos, s.end = pos, end
	return false
}

// argument reads a name in parentheses.
func (s *scanner) argument(kind wordKind, what string) Name {
	s.expect('(')
	name := s.name(kind, what)
	s.expect(')')
	return name
}

// names reads names, with or without commas between them, and the parenthesis that closes the list.
func (s *scanner) names(kind wordKind, what string) []string {
	var list []string
	for !s.accept(')') {
		list = append(list, s.name(kind, what+` or ")"`).Text)
		s.accept(',')
	}
	return list
}
