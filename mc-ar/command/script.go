package command

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"mc/lib/diag"
	"mc/lib/output"
	"mc/lib/printable"
	"mc/mc-ar/library"
)

// statement is one command of a script in the language of the MRI librarian.
type statement struct {
	place   diag.Span
	command string   // in capitals
	words   []string // outside parentheses
	members []string // inside them
}

// many stands for any number of words.
const many = math.MaxInt

// syntax gives each command's least and most words, and whether it takes members in parentheses.
var syntax = map[string]struct {
	least, most int
	members     bool
}{
	"ADDLIB": {1, 1, true}, "ADDMOD": {1, many, false}, "CLEAR": {}, "CREATE": {1, 1, false}, "CREATETHIN": {1, 1, false},
	"DELETE": {1, many, false}, "DIRECTORY": {1, 2, true}, "END": {}, "EXTRACT": {1, many, false}, "LIST": {},
	"OPEN": {1, 1, false}, "REPLACE": {1, many, false}, "SAVE": {}, "VERBOSE": {},
}

// parseScript reads a whole script, up to END, so that a mistake in it is found before anything is done.
func parseScript(source *diag.Source) ([]statement, error) {
	var script []statement
	var s statement
	var open, continued bool
	text := source.Text + "\n"
	for at := 0; at < len(text); {
		start, c := at, text[at]
		at++
		switch c {
		case ' ', '\t', '\r', ',':
		case '*', ';':
			at += strings.IndexByte(text[at:], '\n')
		case '(', ')':
			if open == (c == '(') || !syntax[s.command].members {
				return nil, diag.Span{Source: source, Start: start, End: at}.Errorf("unexpected %q", c)
			}
			open = !open
		case '\n':
			if s.command == "" || continued && at < len(text) {
				continued = false
				continue
			}
			if open {
				return nil, s.place.Errorf("%s lacks a closing parenthesis", s.command)
			}
			if rule := syntax[s.command]; len(s.words) < rule.least || len(s.words) > rule.most {
				return nil, s.place.Errorf("%s has the wrong number of names", s.command)
			}
			if s.command == "END" {
				return script, nil
			}
			script, s = append(script, s), statement{}
		default:
			at = start + strings.IndexAny(text[start:], " \t\r\n,();")
			word := text[start:at]
			if c == '"' {
				length := strings.IndexAny(text[start+1:], "\"\n")
				word, at = text[start+1:][:length], start+length+2
				if text[at-1] != '"' {
					return nil, diag.Span{Source: source, Start: start, End: at - 1}.Errorf("the quotes are not closed")
				}
			}
			continued = word == "+"
			switch {
			case continued:
			case s.command == "":
				s = statement{place: diag.Span{Source: source, Start: start, End: at}, command: strings.ToUpper(word)}
				if _, known := syntax[s.command]; !known {
					return nil, s.place.Errorf("unknown command %q", word)
				}
			case open:
				s.members = append(s.members, word)
			default:
				s.words = append(s.words, word)
			}
		}
	}
	return script, nil
}

// librarian is the state of a running script.
type librarian struct {
	// current holds its members last first while the script runs, since GNU ar puts new ones at the front.
	current *library.Library
	format  library.Format
	actual  bool
	verbose bool
}

func runScript(source *diag.Source, format library.Format, actual bool) error {
	script, err := parseScript(source)
	if err != nil {
		return err
	}
	state := librarian{format: format, actual: actual}
	for _, s := range script {
		if err := state.run(s); err != nil {
			return s.place.Errorf("%s", printable.String(err.Error()))
		}
	}
	return nil
}

func (b *librarian) run(s statement) (err error) {
	switch s.command {
	case "CREATE", "CREATETHIN":
		b.current = &library.Library{Path: s.words[0], Thin: s.command == "CREATETHIN"}
		return nil
	case "OPEN":
		if b.current, err = library.Read(s.words[0]); err == nil {
			slices.Reverse(b.current.Members)
		}
		return err
	case "VERBOSE":
		b.verbose = !b.verbose
		return nil
	case "DIRECTORY":
		return b.directory(s)
	}
	l := b.current
	if l == nil {
		return errors.New("no archive is open; start with CREATE or OPEN")
	}
	switch s.command {
	case "ADDLIB":
		other, err := library.Read(s.words[0])
		if err != nil {
			return err
		}
		other.Members, err = find(other, s.members, library.Naming{}, 0)
		l.Members = append(l.Members, l.Adopt(other)...)
		return err
	case "ADDMOD":
		members, err := l.ReadFiles(s.words, library.Naming{}, b.actual)
		slices.Reverse(members)
		l.Members = append(l.Members, members...)
		return err
	case "CLEAR":
		l.Members = nil
		return nil
	}
	slices.Reverse(l.Members)
	defer func() { slices.Reverse(l.Members) }()
	return b.runInOrder(l, s)
}

// runInOrder runs the commands that need the members in their true order.
func (b *librarian) runInOrder(l *library.Library, s statement) error {
	r := request{path: l.Path, names: s.words, format: b.format, thin: l.Thin, actual: b.actual}
	switch s.command {
	case "SAVE":
		b.current = nil
		return l.Save(b.format)
	case "LIST":
		fmt.Printf("Current open archive is %s\n", printable.String(l.Path))
		r.operation, r.verbose = 't', true
		return r.show(l, os.Stdout)
	case "EXTRACT":
		r.operation = 'x'
		return r.show(l, os.Stdout)
	case "DELETE":
		r.operation = 'd'
	case "REPLACE":
		r.operation = 'r'
	}
	if _, err := find(l, s.words, library.Naming{}, 0); err != nil {
		return err
	}
	_, err := r.change(l, true, new(strings.Builder))
	return err
}

func (b *librarian) directory(s statement) error {
	l, err := library.Read(s.words[0])
	if err != nil {
		return err
	}
	r := request{operation: 't', names: s.members, verbose: b.verbose}
	if len(s.words) == 1 {
		return r.show(l, os.Stdout)
	}
	var listing strings.Builder
	if err := r.show(l, &listing); err != nil {
		return err
	}
	return output.Write(s.words[1], []byte(listing.String()), 0o666)
}
