package scan

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"mc/mc-lower/source"
)

func (l *lexer) word() string {
	start := l.at
	for isWordByte[l.peek(0)] {
		l.at++
	}
	return l.text[start:l.at]
}

func (l *lexer) number() {
	start := l.at
	first := l.word()
	base := 10
	if len(first) > 1 && first[0] == '0' {
		switch first[1] | 0x20 {
		case 'x':
			base = 16
		case 'o':
			base = 8
		case 'b':
			base = 2
		}
	}
	// In t.0.1 the numbers name the parts of tuples.
	if base == 10 && l.Tokens[len(l.Tokens)-1].Kind != Dot {
		if l.peek(0) == '.' && l.peek(1) != '.' {
			l.at++
			l.word()
		}
		if sign := l.peek(0); l.text[l.at-1]|0x20 == 'e' && (sign == '+' || sign == '-') {
			l.at++
			l.word()
		}
	}
	digits := strings.ReplaceAll(l.text[start:l.at], "_", "")
	kind := Int
	var bits uint64
	var err error
	switch {
	case base != 10:
		bits, err = strconv.ParseUint(digits[2:], base, 64)
	case len(digits) == 1:
		bits = uint64(digits[0] - '0')
	case strings.ContainsAny(digits, ".eE"):
		var f float64
		if short, isSingle := strings.CutSuffix(digits, "f"); isSingle {
			kind = Single
			f, err = strconv.ParseFloat(short, 32)
		} else {
			kind = Float
			f, err = strconv.ParseFloat(digits, 64)
		}
		bits = math.Float64bits(f)
	case digits[0] == '0': // octal, as in C
		bits, err = strconv.ParseUint(digits, 8, 64)
	default:
		bits, err = strconv.ParseUint(digits, 10, 64)
	}
	if errors.Is(err, strconv.ErrRange) {
		l.Errors.Add(l.span(start), source.BadToken, "this number is too large")
	} else if err != nil {
		l.Errors.Add(l.span(start), source.BadToken, "this is not a well-formed number")
	}
	l.emit(kind, start, uint32(len(l.Numbers)))
	l.Numbers = append(l.Numbers, bits)
}

func (l *lexer) stringLiteral() {
	start := l.at
	var text []byte
	end := start
	for ; l.peek(0) == '"'; l.skipSpace(l.inDirective) { // adjacent strings are one
		text = append(text, l.quoted()...)
		end = l.at
	}
	index, seen := l.strings[string(text)]
	if !seen {
		index = uint32(len(l.Strings))
		l.Strings = append(l.Strings, string(text))
		l.strings[l.Strings[index]] = index
	}
	l.emitBetween(String, start, end, index)
}

func (l *lexer) charLiteral() {
	start, before := l.at, len(l.Errors)
	text := l.quoted()
	if len(text) != 1 && len(l.Errors) == before {
		l.Errors.Add(l.span(start), source.BadToken, "a character is one byte, and this has %d; use a string", len(text))
	}
	l.emit(Char, start, uint32(append(text, 0)[0]))
}

// quoted reads up to the match of the quotation mark here, and returns the bytes between the two.
func (l *lexer) quoted() []byte {
	start, quote := l.at, l.text[l.at]
	var text []byte
	for l.at++; l.at < len(l.text) && l.text[l.at] != '\n'; {
		c := l.text[l.at]
		l.at++
		switch c {
		case quote:
			return text
		case '\\':
			text = l.escape(text)
		default:
			text = append(text, c)
		}
	}
	l.Errors.Add(l.span(start), source.BadToken, "the closing %c is missing from this line", quote)
	return text
}

// escape reads what follows a backslash, and appends its meaning to text.
func (l *lexer) escape(text []byte) []byte {
	const letters, meanings = `abefnrtv\'"`, "\a\b\x1b\f\n\r\t\v\\'\""
	start, c := l.at-1, l.peek(0)
	if i := strings.IndexByte(letters, c); i >= 0 {
		l.at++
		return append(text, meanings[i])
	}
	switch c {
	case 'x':
		l.at++
		if value, count := l.digits(16, 2); count > 0 {
			return append(text, byte(value))
		}
	case 'u':
		l.at++
		if value, count := l.digits(16, 4); count == 4 && utf8.ValidRune(rune(value)) {
			return utf8.AppendRune(text, rune(value))
		}
	default:
		if value, count := l.digits(8, 3); count > 0 && value <= math.MaxUint8 {
			return append(text, byte(value))
		}
	}
	l.Errors.Add(l.span(start), source.BadToken, "unknown escape sequence")
	return text
}

// digits reads at most limit digits.
func (l *lexer) digits(base, limit int) (value, count int) {
	for ; count < limit; count++ {
		digit, err := strconv.ParseUint(string(rune(l.peek(0))), base, 8)
		if err != nil {
			break
		}
		value = value*base + int(digit)
		l.at++
	}
	return value, count
}
