// Package scan turns source files into one stream of tokens. It carries out #include and #if on the way.
package scan

import (
	"math"
	"strings"
	"unicode/utf8"

	"mc/lib/diag"
	"mc/lib/mem"
	"mc/mc-lower/source"
)

// Loader finds the files that a program names.
type Loader interface {
	// Load returns a file named in the file from. angled tells <name> from "name".
	Load(name string, angled bool, from *source.File) (Loaded, error)
}

// Loaded is a file that a Loader found.
type Loaded struct {
	Path   string // as messages and dependency files name it
	Key    string // the same for every way of naming one file
	Text   string
	System bool
}

// Scanner builds a Stream.
type Scanner struct {
	Stream
	Errors source.Errors

	loader   Loader
	settings Settings
	included map[string]bool
	strings  map[string]uint32
	defined  map[Name]bool // by #define
	depth    int           // of #include
}

// Settings are what #if tests, in the program and in the built-in headers.
type Settings struct{ Program, System map[string]string }

// New returns a scanner that finds files with loader.
func New(loader Loader, settings Settings) *Scanner {
	s := &Scanner{loader: loader, settings: settings, included: map[string]bool{}, strings: map[string]uint32{}, defined: map[Name]bool{}}
	s.Names.init()
	return s
}

// headerTokens is room for the usual built-in headers.
const headerTokens = 2048

// Add appends a file's tokens, unless it was read before. It reports false if the compilation has grown too large.
func (s *Scanner) Add(file Loaded) bool {
	if s.included[file.Key] {
		return true
	}
	s.included[file.Key] = true
	f := s.Files.Add(diag.NewSource(file.Path, file.Text), file.System)
	if f == nil {
		return false
	}
	if room := len(s.Tokens) + len(f.Text)/2; room > cap(s.Tokens) { // few programs are denser
		s.reserve(max(room+headerTokens, 2*len(s.Tokens)))
	}
	f.Lines = make([]source.Pos, 0, strings.Count(f.Text, "\n"))
	l := &lexer{Scanner: s, file: f, text: f.Text, config: s.settings.Program}
	if file.System {
		l.config = s.settings.System
	}
	l.emit(EnterFile, 0, 0)
	l.run()
	l.emit(LeaveFile, l.at, 0)
	return true
}

func (s *Scanner) reserve(tokens int) { s.Tokens = append(mem.Large[Token](tokens)[:0], s.Tokens...) }

// Finish ends the stream and returns it.
func (s *Scanner) Finish() *Stream {
	s.Tokens = append(s.Tokens, Token{Kind: EOF, Pos: s.Tokens[len(s.Tokens)-1].Pos})
	return &s.Stream
}

// lexer reads one file.
type lexer struct {
	*Scanner
	file        *source.File
	text        string
	at          int
	config      map[string]string
	braces      []uint32 // the open ones, as indexes of tokens
	conditions  []condition
	inDirective bool
}

func (l *lexer) run() {
	for l.skipSpace(false); l.at < len(l.text); l.skipSpace(false) {
		if len(l.Tokens) == cap(l.Tokens) {
			// The rest has at most a token for each byte. Growing by append would leave four times that as garbage.
			l.reserve(len(l.Tokens) + len(l.text) - l.at + headerTokens)
		}
		if l.text[l.at] == '#' {
			l.directive()
		} else {
			l.token()
		}
	}
	for _, c := range l.conditions {
		l.Errors.Add(c.at, source.BadDirective, "this #if has no #endif")
	}
	for _, open := range l.braces {
		l.Tokens[open].Value = uint32(len(l.Tokens) - 1)
	}
	if len(l.braces) > 0 {
		l.Errors.Add(l.Tokens[l.braces[len(l.braces)-1]].Span(), source.BadSyntax, "this '{' is never closed")
	}
}

func (l *lexer) span(start int) source.Span {
	return source.Span{Pos: l.file.Base + source.Pos(start), End: l.file.Base + source.Pos(l.at)}
}

func (l *lexer) emit(kind Kind, start int, value uint32) { l.emitBetween(kind, start, l.at, value) }

func (l *lexer) emitBetween(kind Kind, start, end int, value uint32) {
	l.Tokens = append(l.Tokens, Token{kind, uint16(min(end-start, math.MaxUint16)), l.file.Base + source.Pos(start), value})
}

// peek returns the byte n ahead, or zero at the end.
func (l *lexer) peek(n int) byte {
	if l.at+n < len(l.text) {
		return l.text[l.at+n]
	}
	return 0
}

func (l *lexer) newline() {
	l.at++
	l.file.Lines = append(l.file.Lines, l.file.Base+source.Pos(l.at))
}

// restOfLine returns the text up to the next newline.
func (l *lexer) restOfLine() string {
	line, _, _ := strings.Cut(l.text[l.at:], "\n")
	return line
}

// skipSpace passes white space and comments. In a directive it stops at a newline that no backslash precedes.
func (l *lexer) skipSpace(inDirective bool) {
	for l.at < len(l.text) {
		switch c := l.text[l.at]; {
		case c == ' ' || c == '\t' || c == '\r' || c == '\f':
			l.at++
		case c > '/' && c != '\\':
			return
		case c == '\n' && !inDirective:
			l.newline()
		case c == '/' && l.peek(1) == '/':
			l.lineComment()
		case c == '/' && l.peek(1) == '*':
			l.blockComment()
		case c == '\\' && inDirective && (l.peek(1) == '\n' || l.peek(1) == '\r' && l.peek(2) == '\n'):
			l.at += len(l.restOfLine())
			l.newline()
		default:
			return
		}
	}
}

// lineComment refuses a carriage return that an editor would show as the end of the line, since code could hide behind it.
func (l *lexer) lineComment() {
	line := l.restOfLine()
	if i := strings.IndexByte(strings.TrimRight(line, "\r"), '\r'); i >= 0 {
		at := l.span(l.at + i).Pos
		l.Errors.Add(source.Span{Pos: at, End: at + 1}, source.BadToken, "a carriage return alone does not end a line; use LF or CRLF")
	}
	l.at += len(line)
}

func (l *lexer) blockComment() {
	l.at += 2
	opening := l.span(l.at - 2)
	for l.at < len(l.text) {
		switch c := l.text[l.at]; {
		case c == '\n':
			l.newline()
		case c == '*' && l.peek(1) == '/':
			l.at += 2
			return
		default:
			l.at++
		}
	}
	l.Errors.Add(opening, source.BadToken, "this comment is never closed")
}

var isWordByte = func() (table [256]bool) {
	for c := range table {
		table[c] = c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || isDigit(byte(c))
	}
	return table
}()

func isDigit(c byte) bool { return c-'0' < 10 }

// operators holds, for each first byte, the kinds that start with it, longest first.
var operators = func() (table [256][]Kind) {
	for length := 3; length > 0; length-- {
		for k := Plus; k < firstKeyword; k++ {
			if text := spellings[k]; len(text) == length {
				table[text[0]] = append(table[text[0]], k)
			}
		}
	}
	return table
}()

// token reads the token that starts here.
func (l *lexer) token() {
	text, start := l.text, l.at
	switch c := text[start]; {
	case isDigit(c):
		l.number()
	case isWordByte[c]:
		hash, end := uint32(hashSeed), start
		for ; end < len(text) && isWordByte[text[end]]; end++ {
			hash = hashStep(hash, text[end])
		}
		l.at = end
		if name := l.Names.add(text[start:end], hash); name < Name(kindCount) {
			l.emit(Kind(name), start, 0)
		} else {
			l.emit(Ident, start, uint32(name))
		}
	case c == '.' && isDigit(l.peek(1)) && !l.afterOperand():
		l.number()
	case c == '"':
		l.stringLiteral()
	case c == '\'':
		l.charLiteral()
	default:
		l.operator()
	}
}

// afterOperand tells the .0 that names a tuple's part from the .5 that is a number.
func (l *lexer) afterOperand() bool {
	switch last := l.Tokens[len(l.Tokens)-1]; last.Kind {
	case Ident, Int, RParen, RBracket, RBrace:
		return last.Span().End == l.file.Base+source.Pos(l.at) || last.Kind == Ident
	}
	return false
}

func (l *lexer) operator() {
	start := l.at
	for _, kind := range operators[l.text[start]] {
		spelling := spellings[kind]
		if len(spelling) > 1 && (l.peek(1) != spelling[1] || len(spelling) > 2 && l.peek(2) != spelling[2]) {
			continue
		}
		l.at += len(spelling)
		value := uint32(0)
		switch {
		case kind <= Shr && l.peek(0) == '=':
			l.at++
			kind, value = OpAssign, uint32(kind)
		case kind == LBrace:
			l.braces = append(l.braces, uint32(len(l.Tokens)))
		case kind == RBrace && len(l.braces) > 0:
			l.Tokens[l.braces[len(l.braces)-1]].Value = uint32(len(l.Tokens))
			l.braces = l.braces[:len(l.braces)-1]
		}
		l.emit(kind, start, value)
		return
	}
	r, size := utf8.DecodeRuneInString(l.text[start:])
	l.at += size
	l.Errors.Add(l.span(start), source.BadToken, "%q cannot appear outside a string or comment", r)
	l.at += len(l.restOfLine()) // one error is enough for a line of a binary file
}
