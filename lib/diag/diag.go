// Package diag reports faults in text files: the place, the reason, and the line with the fault underlined.
package diag

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"mc/lib/printable"
)

// Source is a text file. Positions in it are byte offsets into Text.
type Source struct {
	Name string
	Text string
}

// NewSource returns the file's text without its byte-order mark. Scanners treat '\r' as white space.
func NewSource(name, text string) *Source {
	return &Source{Name: name, Text: strings.TrimPrefix(text, "\ufeff")}
}

// Position returns the line and column of an offset, both counted from 1.
func (s *Source) Position(offset int) (line, column int) {
	before := s.Text[:min(offset, len(s.Text))]
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
}

// Span is a stretch of a source. The zero Span is no place.
type Span struct {
	Source     *Source
	Start, End int
}

// String returns "file:line:column".
func (p Span) String() string {
	if p.Source == nil {
		return ""
	}
	line, column := p.Source.Position(p.Start)
	return fmt.Sprintf("%s:%d:%d", p.Source.Name, line, column)
}

// Errorf returns an error at the span.
func (p Span) Errorf(format string, args ...any) *Error {
	return &Error{Span: p, Message: fmt.Sprintf(format, args...)}
}

// context is how much of a long line is shown on each side of a fault, in bytes.
const context = 100

// underline returns the span's first line, and under it a line that marks the span.
func (p Span) underline() string {
	text := p.Source.Text
	start := min(p.Start, len(text))
	from := max(strings.LastIndexByte(text[:start], '\n')+1, start-context)
	rest, _, _ := strings.Cut(text[start:min(len(text), start+context)], "\n")
	rest = strings.TrimSuffix(rest, "\r")
	blank := func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}
	width := utf8.RuneCountInString(rest[:min(len(rest), max(p.End-start, 0))])
	return "    " + printable.Text(text[from:start]+rest) +
		"\n    " + strings.Map(blank, text[from:start]) + "^" + strings.Repeat("~", max(width-1, 0))
}

// Note points at a second place that helps explain an error.
type Note struct {
	Span    Span
	Message string
}

// Error is a fault at a place. Join several with errors.Join.
type Error struct {
	Span    Span
	Code    string // a stable code such as "E5000", or empty
	Message string
	Notes   []Note
}

// Error returns the whole report, which has several lines and needs no prefix.
func (e *Error) Error() string {
	label := "error"
	if e.Code != "" {
		label += "[" + e.Code + "]"
	}
	text := render(e.Span, label, e.Message)
	for _, note := range e.Notes {
		text += "\n" + render(note.Span, "note", note.Message)
	}
	return text
}

func render(at Span, label, message string) string {
	if at.Source == nil {
		return label + ": " + message
	}
	return fmt.Sprintf("%s: %s: %s\n%s", at, label, message, at.underline())
}
