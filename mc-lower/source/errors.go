package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"mc/lib/diag"
)

// Code is the stable number of a kind of error. mc-lower(1) lists them.
type Code int

// The codes. None may change its meaning.
const (
	BadToken         Code = 1000
	BadSyntax        Code = 1001
	BadDirective     Code = 1002
	RefusedDirective Code = 1003
	MissingFile      Code = 1004
	ErrorDirective   Code = 1005
	UnknownName      Code = 2000
	Duplicate        Code = 2001
	Cycle            Code = 2002
	NotConstant      Code = 2003
	BadDeclaration   Code = 2004
	WrongType        Code = 3000
	WrongArguments   Code = 3001
	NotWritable      Code = 3002
	MissingReturn    Code = 3003
	MisplacedJump    Code = 3004
	NotExhaustive    Code = 3005
	BadRawCode       Code = 3006
	UseAfterMove     Code = 4000
	BorrowConflict   Code = 4001
	OutlivesOwner    Code = 4002
	BadMove          Code = 4003
	WrongTarget      Code = 5000
	OverLimit        Code = 6000
)

// Error is a fault in the program.
type Error struct {
	Span
	Code    Code
	Message string
	notes   []note
}

type note struct {
	Span
	message string
}

// Note adds a second place that helps explain the error.
func (e *Error) Note(at Span, format string, args ...any) *Error {
	e.notes = append(e.notes, note{at, fmt.Sprintf(format, args...)})
	return e
}

// Errors collects errors. Each goroutine has its own.
type Errors []*Error

// Add records an error.
func (list *Errors) Add(at Span, code Code, format string, args ...any) *Error {
	e := &Error{Span: at, Code: code, Message: fmt.Sprintf(format, args...)}
	*list = append(*list, e)
	return e
}

// maxShown is how many errors one run prints.
const maxShown = 50

// Report returns the errors as one, in source order with one for each place, or nil if there are none.
func (list Errors) Report(files *Files) error {
	slices.SortStableFunc(list, func(a, b *Error) int { return cmp.Compare(a.Pos, b.Pos) })
	list = slices.CompactFunc(list, func(a, b *Error) bool { return a.Pos == b.Pos })
	var all []error
	for _, e := range list[:min(len(list), maxShown)] {
		located := &diag.Error{Span: files.locate(e.Span), Code: fmt.Sprintf("E%d", e.Code), Message: e.Message}
		for _, n := range e.notes {
			located.Notes = append(located.Notes, diag.Note{Span: files.locate(n.Span), Message: n.message})
		}
		all = append(all, located)
	}
	if len(list) > maxShown {
		all = append(all, fmt.Errorf("%d more errors are not shown", len(list)-maxShown))
	}
	return errors.Join(all...)
}
