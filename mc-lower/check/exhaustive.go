package check

// Patterns are exhaustive if no value escapes them all. The search for one follows Maranget's "Warnings for pattern
// matching": the patterns are the rows of a matrix, and each column stands for one part of the value. For the first
// column, try each form that its type has, keeping the rows that accept that form and putting the form's parts in
// the column's place. A matrix with no rows lets anything escape; one with rows but no columns lets nothing.

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"mc/mc-lower/ast"
	"mc/mc-lower/source"
	"mc/mc-lower/types"
)

// The problem is NP-hard, so the search gets a number of steps that grows with the patterns.
const (
	baseSteps       = 200_000
	stepsPerPattern = 1000
)

// row is a list of patterns, one for each column. Rows share their tails. A nil pattern accepts anything.
type row struct {
	pattern *ast.Node
	next    *row
}

type search struct{ steps int }

func (c *Checker) requireExhaustive(at source.Span, patterns []*ast.Node, format string) {
	var rows []*row
	for _, pattern := range patterns {
		if pattern.Is(ast.Total) {
			return
		}
		rows = append(rows, &row{pattern: pattern})
	}
	s := search{baseSteps + stepsPerPattern*len(patterns)}
	if example, found := s.escape(rows, 1); s.steps < 0 {
		c.errors.Add(at, source.OverLimit, "these patterns are too intricate to check; end them with '_'")
	} else if found {
		c.errors.Add(at, source.NotExhaustive, format, example[0])
	}
}

// escape looks for values of the columns that no row accepts. It returns them spelled out, last column first.
func (s *search) escape(rows []*row, columns int) (example []string, found bool) {
	s.steps -= 1 + len(rows)
	switch {
	case len(rows) == 0:
		return slices.Repeat([]string{"_"}, columns), true
	case columns == 0 || s.steps < 0:
		return nil, false
	}
	var general, specific []*row // by whether they accept anything in the first column; the former without it
	var sort func(pattern *ast.Node, next *row)
	sort = func(pattern *ast.Node, next *row) {
		switch {
		case pattern == nil || pattern.Is(ast.Total):
			general = append(general, next)
		case pattern.Op == ast.Alternatives:
			for _, alternative := range pattern.List {
				sort(alternative, next)
			}
		default:
			specific = append(specific, &row{pattern, next})
		}
	}
	for _, r := range rows {
		sort(r.pattern, r.next)
	}
	if len(specific) == 0 {
		example, found = s.escape(general, columns-1)
		return append(example, "_"), found
	}
	t := specific[0].pattern.Type
	if t.IsInteger() {
		return s.escapeInteger(t, specific, general, columns)
	}
	byTag := map[uint64][]*row{}
	for _, r := range specific {
		byTag[r.pattern.Value] = append(byTag[r.pattern.Value], r)
	}
	for tag := range max(len(t.Variants), 1) {
		form := &ast.Node{Type: t, Value: uint64(tag)}
		parts := len(form.Fields()) + int(t.Len)
		if example, found = s.escape(s.open(byTag[form.Value], general, parts), columns-1+parts); found {
			return append(example[:columns-1], spell(form, example[columns-1:])), true
		}
	}
	return nil, false
}

// open puts the parts of a form in the place of the first column.
func (s *search) open(specific, general []*row, parts int) []*row {
	if s.steps -= parts * (len(specific) + len(general)); s.steps < 0 {
		return general
	}
	var rows []*row
	add := func(patterns []*ast.Node, next *row) {
		cells := make([]row, parts)
		for _, part := range patterns {
			cells[part.Slot].pattern = part
		}
		for i := parts - 1; i >= 0; i-- {
			cells[i].next, next = next, &cells[i]
		}
		rows = append(rows, next)
	}
	for _, r := range specific {
		add(r.pattern.List, r.next)
	}
	for _, r := range general {
		add(nil, r)
	}
	return rows
}

// escapeInteger is escape for a column of integers. It tries one value from each stretch that the patterns divide
// the type into.
func (s *search) escapeInteger(t *types.Type, specific, general []*row, columns int) ([]string, bool) {
	tries := []uint64{0}
	var ranges []*row
	exact := map[uint64][]*row{}
	for _, r := range specific {
		low, high := r.pattern.Value, r.pattern.Value
		if r.pattern.Op == ast.Range {
			low, high, ranges = r.pattern.X.Value, r.pattern.Y.Value, append(ranges, r)
		} else {
			exact[low] = append(exact[low], r.next)
		}
		tries = append(tries, low, t.Wrap(high+1))
	}
	if t.Kind == types.Bool {
		tries = []uint64{0, 1}
	}
	slices.Sort(tries)
	for _, value := range slices.Compact(tries) {
		rows := slices.Concat(general, exact[value])
		for _, r := range ranges {
			if low, high := r.pattern.X.Value, r.pattern.Y.Value; value-low <= high-low {
				rows = append(rows, r.next)
			}
		}
		if s.steps -= len(ranges) / 16; s.steps < 0 {
			break
		}
		if example, found := s.escape(rows, columns-1); found {
			return append(example, spellInteger(t, value)), true
		}
	}
	return nil, false
}

func spellInteger(t *types.Type, value uint64) string {
	switch {
	case t.Kind == types.Bool:
		return strconv.FormatBool(value != 0)
	case t.Signed && value > math.MaxInt64:
		return strconv.FormatInt(int64(value), 10)
	}
	return strconv.FormatUint(value, 10)
}

// spell writes a form as a pattern, given its parts, last first.
func spell(form *ast.Node, parts []string) string {
	t := form.Type
	slices.Reverse(parts)
	switch t.Kind {
	case types.Struct:
		for i := range parts {
			parts[i] = t.Fields[i].Name + ": " + parts[i]
		}
		return t.Name + " { " + strings.Join(parts, ", ") + " }"
	case types.Array:
		return "[" + strings.Join(parts, ", ") + "]"
	}
	text := ""
	if t.Kind == types.Enum {
		text = t.Name + "." + t.Variants[form.Value].Name
	}
	if len(parts) > 0 {
		text += "(" + strings.Join(parts, ", ") + ")"
	}
	return text
}
