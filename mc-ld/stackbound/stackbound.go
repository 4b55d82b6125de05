// Package stackbound works out the most stack that a program can use, from its functions' frames and calls.
// It never guesses: whatever the records cannot tell leaves the program unbounded.
package stackbound

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"mc/lib/stackinfo"
)

// Function is a function of the program, or one that it calls.
type Function struct {
	Name, File string
	Unknown    string // why there is no record to go by, as in "has no stack record"; if set, the rest means nothing
	Frame      uint64
	Doubts     stackinfo.Doubts
	Callees    []*Function

	state  state
	total  uint64    // with the deepest of its calls
	next   *Function // the callee that is deepest, or unbounded
	reason string    // why the function itself is unbounded
}

type state uint8

const (
	unseen state = iota
	open         // the search is inside it
	bounded
	unbounded
)

func (f *Function) ownReason() string {
	switch {
	case f.Unknown != "":
		return f.Unknown
	case f.Doubts&stackinfo.CallsIndirectly != 0:
		return "makes an indirect call"
	case f.Doubts&stackinfo.Allocates != 0:
		return "makes a dynamic allocation"
	case f.Doubts&stackinfo.HasRawCode != 0:
		return "has raw code with no stated stack use"
	case f.Doubts != 0:
		return "has a stack record from a later compiler"
	}
	return ""
}

// measure settles a function's state, and reports whether it is bounded.
func (f *Function) measure() bool {
	if f.state != unseen {
		return f.state == bounded
	}
	f.state, f.reason = open, f.ownReason()
	if f.reason == "" {
		f.next = deepest(f.Callees)
	}
	if f.reason != "" || f.next != nil && f.next.state != bounded {
		f.state = unbounded
		return false
	}
	f.state, f.total = bounded, f.Frame
	if f.next != nil {
		f.total += min(f.next.total, math.MaxUint64-f.Frame)
	}
	return true
}

// deepest returns the first of the functions that is not bounded, or else the one with the largest total.
func deepest(functions []*Function) (most *Function) {
	for _, f := range functions {
		if !f.measure() {
			return f
		}
		if most == nil || f.total > most.total {
			most = f
		}
	}
	return most
}

// Bound is the most stack that some functions use.
type Bound struct {
	Path   []*Function // of calls, to the deepest point or to what has no bound
	Total  uint64
	Reason string // why there is no bound, or ""
}

// Of returns the bound of the roots, of which there must be one.
func Of(roots []*Function) Bound {
	root := deepest(roots)
	b, onPath := Bound{Total: root.total}, map[*Function]bool{}
	for f := root; f != nil; f = f.next {
		b.Path = append(b.Path, f)
		if onPath[f] {
			b.Reason = "recursion through " + f.Name
			break
		}
		onPath[f] = true
		if f.reason != "" {
			b.Reason = f.Name + " " + f.reason
		}
	}
	return b
}

// Calls returns the path, as in "main -> parse -> next".
func (b *Bound) Calls() string {
	names := make([]string, len(b.Path))
	for i, f := range b.Path {
		names[i] = f.Name
	}
	return strings.Join(names, " -> ")
}

// Report lists the given functions and all that they call, the largest frame first, and then the bound.
func Report(w io.Writer, functions []*Function, b *Bound) {
	var rows []*Function
	seen := map[*Function]bool{}
	for queue := slices.Clone(functions); len(queue) > 0; queue = queue[1:] {
		if f := queue[0]; !seen[f] && f.Unknown == "" {
			seen[f], rows, queue = true, append(rows, f), append(queue, f.Callees...)
		}
	}
	slices.SortStableFunc(rows, func(f, g *Function) int { return cmp.Or(cmp.Compare(g.Frame, f.Frame), cmp.Compare(f.Name, g.Name)) })
	fmt.Fprintf(w, "%10s %10s  %s\n", "frame", "total", "function")
	for _, f := range rows {
		total := "unbounded"
		if f.measure() {
			total = strconv.FormatUint(f.total, 10)
		}
		fmt.Fprintf(w, "%10d %10s  %s (%s)\n", f.Frame, total, f.Name, f.File)
	}
	if b.Reason != "" {
		fmt.Fprintf(w, "path: %s\nstack bound: unbounded\n", b.Calls())
	} else {
		fmt.Fprintf(w, "deepest path: %s\nstack bound: %d bytes\n", b.Calls(), b.Total)
	}
}
