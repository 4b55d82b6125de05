// Package source gives every byte of a compilation one 32-bit position, and collects the errors found at them.
package source

import (
	"math"
	"slices"
	"sort"

	"mc/lib/diag"
)

// Pos is a place in one of a compilation's files.
type Pos uint32

// Span is the text from Pos up to End.
type Span struct{ Pos, End Pos }

// To returns the span that starts with s and ends with last.
func (s Span) To(last Span) Span { return Span{s.Pos, last.End} }

// MaxText is the most text that one compilation reads, in bytes.
const MaxText = math.MaxInt32

// File is one text of a compilation.
type File struct {
	*diag.Source
	Index  int   // in Files.List
	Base   Pos   // the position of the first byte
	Lines  []Pos // where each line after the first starts; the scanner fills it in
	System bool  // a header that is built into the compiler
}

// Line returns the line and column of pos, counted from 1.
func (f *File) Line(pos Pos) (line, column int) {
	n, _ := slices.BinarySearch(f.Lines, pos+1)
	start := f.Base
	if n > 0 {
		start = f.Lines[n-1]
	}
	return n + 1, int(pos-start) + 1
}

// Files are the texts of a compilation, in the order they were opened.
type Files struct {
	List []*File
	next Pos
}

// Add appends a text. It returns nil if that would pass MaxText.
func (fs *Files) Add(text *diag.Source, system bool) *File {
	if int64(fs.next)+int64(len(text.Text)) >= MaxText {
		return nil
	}
	f := &File{Source: text, Index: len(fs.List), Base: fs.next, System: system}
	fs.List = append(fs.List, f)
	fs.next += Pos(len(text.Text)) + 1 // the end of a file has a position of its own
	return f
}

// At returns the file that holds pos.
func (fs *Files) At(pos Pos) *File {
	return fs.List[sort.Search(len(fs.List), func(i int) bool { return fs.List[i].Base > pos })-1]
}

func (fs *Files) locate(s Span) diag.Span {
	f := fs.At(s.Pos)
	return diag.Span{Source: f.Source, Start: int(s.Pos - f.Base), End: int(s.End) - int(f.Base)}
}
