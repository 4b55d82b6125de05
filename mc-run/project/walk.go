package project

// This file visits a TOML file's keys in order and with their places, both of which decoding into a struct would lose.

import (
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"mc/lib/diag"
)

// setting is a key with its value, or the start of a table.
type setting struct {
	path  []string
	at    diag.Span
	value *unstable.Node // nil for a table
}

func (s *setting) name() string { return s.path[len(s.path)-1] }

func isText(value *unstable.Node) bool {
	return value != nil && value.Kind == unstable.String && len(value.Data) > 0 && !slices.Contains(value.Data, 0)
}

func (s *setting) text(to *string) error {
	if !isText(s.value) {
		return s.at.Errorf("%s must be a string, not empty and with no NUL", s.name())
	}
	*to = string(s.value.Data)
	return nil
}

func (s *setting) list(to *[]string) error {
	if s.value == nil || s.value.Kind != unstable.Array {
		return s.at.Errorf("%s must be an array of strings", s.name())
	}
	*to = nil
	for items := s.value.Children(); items.Next(); {
		if !isText(items.Node()) {
			return s.at.Errorf("%s must hold strings, not empty and with no NUL", s.name())
		}
		*to = append(*to, string(items.Node().Data))
	}
	return nil
}

type walker struct {
	source *diag.Source
	visit  func(*setting) error
	seen   map[string]bool
}

// walk calls visit for each table and key until it fails.
func walk(source *diag.Source, visit func(*setting) error) (err error) {
	w := walker{source, visit, map[string]bool{}}
	var parser unstable.Parser
	var table []string
	for parser.Reset([]byte(source.Text)); err == nil && parser.NextExpression(); {
		switch node := parser.Expression(); node.Kind {
		case unstable.KeyValue:
			err = w.keyValue(table, node)
		case unstable.Table:
			s := w.setting(nil, node)
			table, err = s.path, w.once(s)
		default:
			err = w.setting(nil, node).at.Errorf("there are no arrays of tables here: use one pair of brackets")
		}
	}
	if fault, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok {
		at := parser.Range(fault.Highlight)
		return w.span(at, at).Errorf("%s", fault.Message)
	}
	return err
}

func (w *walker) span(first, last unstable.Range) diag.Span {
	return diag.Span{Source: w.source, Start: int(first.Offset), End: int(last.Offset + last.Length)}
}

func (w *walker) setting(table []string, node *unstable.Node) *setting {
	s := &setting{path: slices.Clone(table)}
	var first unstable.Range
	for parts := node.Key(); parts.Next(); {
		if len(s.path) == len(table) {
			first = parts.Node().Raw
		}
		s.path, s.at = append(s.path, string(parts.Node().Data)), w.span(first, parts.Node().Raw)
	}
	return s
}

func (w *walker) keyValue(table []string, node *unstable.Node) error {
	s := w.setting(table, node)
	if node.Value().Kind != unstable.InlineTable {
		s.value = node.Value()
		return w.once(s)
	}
	err := w.once(s)
	for entries := node.Value().Children(); err == nil && entries.Next(); {
		err = w.keyValue(s.path, entries.Node())
	}
	return err
}

func (w *walker) once(s *setting) error {
	name := strings.Join(s.path, ".")
	if w.seen[name] {
		return s.at.Errorf("%q is given twice", name)
	}
	w.seen[name] = true
	return w.visit(s)
}
