package options

import (
	"errors"
	"fmt"
	"strings"

	"mc/mc-ld/config"
)

// Parse reads a command line without the program's name. Response files must have been expanded.
func Parse(args []string) (*Command, error) {
	c := &Command{Config: config.Config{ErrorLimit: 20, SpareDynamicTags: 5}}
	c.Inputs = make([]config.Input, 0, len(args))
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		switch {
		case arg == "--":
			for _, name := range args {
				c.add(config.File, name)
			}
			args = nil
		case len(arg) < 2 || arg[0] != '-':
			c.add(config.File, arg)
		case arg == "-h" && len(args) == 0:
			c.Query = Help
		default:
			var err error
			if args, err = c.option(arg, args); err != nil {
				return nil, err
			}
		}
	}
	for ; c.groups > 0; c.groups-- {
		c.add(config.EndGroup, "")
	}
	return c, nil
}

// match is the option that an argument spells.
type match struct {
	*Option
	name     string // as the table has it
	on       bool
	value    string
	hasValue bool
}

// takesNext reports whether the option's value is the next argument.
func (m match) takesNext() bool { return m.on && m.needsValue() && !m.hasValue }

// option applies the option arg, and returns the arguments that it leaves.
func (c *Command) option(arg string, rest []string) ([]string, error) {
	m, err := identify(arg)
	if err != nil {
		return rest, c.letters(arg, err)
	}
	if m.takesNext() {
		if len(rest) == 0 {
			return nil, fmt.Errorf("option '%s' needs a value: %s", arg, m.Value)
		}
		m.value, rest = rest[0], rest[1:]
	}
	return rest, c.apply(m)
}

func (c *Command) apply(m match) error {
	if m.hasValue && (m.Value == "" || !m.on) {
		return fmt.Errorf("unrecognized option '%s=%s': it takes no value", m.name, m.value)
	}
	err := m.apply(c, m.on, m.value)
	if err != nil && m.name != "-z" {
		return fmt.Errorf("%s: %w", m.name, err)
	}
	return err
}

// letters applies a run of one-letter switches such as -sX, or returns refusal if arg is not one.
func (c *Command) letters(arg string, refusal error) error {
	var run []match
	for i := 1; i < len(arg); i++ {
		m, ok := find(Table, arg[i:i+1])
		if !ok || m.Value != "" {
			return refusal
		}
		run = append(run, m)
	}
	for _, m := range run {
		if err := c.apply(m); err != nil {
			return err
		}
	}
	return nil
}

// identify finds the option that arg spells. As in GNU ld, a long name wins over a letter with its value joined on,
// except that after one dash "l" always names a library and "o" the output.
func identify(arg string) (match, error) {
	body, twoDashes := strings.CutPrefix(arg[1:], "-")
	name, value, hasValue := strings.Cut(body, "=")
	if len(name) > 1 && (twoDashes || !strings.Contains("lLo", name[:1])) {
		if m, ok := find(Table, name); ok {
			m.value, m.hasValue = value, hasValue
			return m, nil
		}
		if reason, ok := whyRefused(name); ok {
			return match{}, fmt.Errorf("unrecognized option '%s': %s", arg, reason)
		}
	}
	if twoDashes {
		if m, ok := findAbbreviated(name); ok {
			m.value, m.hasValue = value, hasValue
			return m, nil
		}
	} else if m, ok := find(Table, body[:1]); ok && (len(body) == 1 || m.needsValue()) {
		m.value, m.hasValue = body[1:], len(body) > 1
		return m, nil
	}
	return match{}, fmt.Errorf("unrecognized option '%s'; see mc-ld --help", arg)
}

// spellings yields each spelling in a table, in order.
func spellings(table []Group) func(yield func(match) bool) {
	return func(yield func(match) bool) {
		for _, group := range table {
			for i := range group.Options {
				o := &group.Options[i]
				for _, name := range o.Names {
					if !yield(match{Option: o, name: name, on: true}) {
						return
					}
				}
				for _, name := range o.Off {
					if !yield(match{Option: o, name: name}) {
						return
					}
				}
			}
		}
	}
}

func undashed(name string) string { return strings.TrimPrefix(strings.TrimPrefix(name, "-"), "-") }

// find looks a name up without its dashes. A search costs less than building a map would.
func find(table []Group, name string) (match, bool) {
	for m := range spellings(table) {
		if extra := len(m.name) - len(name); extra >= 0 && extra <= 2 && undashed(m.name) == name {
			return m, true
		}
	}
	return match{}, false
}

// findAbbreviated finds the one option whose long name starts with prefix.
func findAbbreviated(prefix string) (found match, ok bool) {
	if len(prefix) < 2 {
		return found, false
	}
	for m := range spellings(Table) {
		if !strings.HasPrefix(undashed(m.name), prefix) {
			continue
		}
		if ok && (m.Option != found.Option || m.on != found.on) {
			return found, false
		}
		found, ok = m, true
	}
	return found, ok
}

// keyword applies the value of -z.
func (c *Command) keyword(text string) error {
	name, value, hasValue := strings.Cut(text, "=")
	m, ok := find(Keywords, name)
	if !ok {
		return fmt.Errorf("unrecognized option '-z %s'; see mc-ld --help", text)
	}
	if m.needsValue() && !hasValue {
		return fmt.Errorf("option '-z %s' needs a value: %s=%s", name, name, m.Value)
	}
	m.name, m.value, m.hasValue = "-z "+name, value, hasValue
	return c.apply(m)
}

// add appends an input, with the options now in force.
func (c *Command) add(kind config.InputKind, name string) {
	input := c.state
	input.Kind, input.Name = kind, name
	c.Inputs = append(c.Inputs, input)
}

// setKind chooses the kind of output. The last choice wins, but a partial link cannot also be a final one.
func (c *Command) setKind(kind config.Kind) error {
	if c.Kind != config.Executable && (c.Kind == config.Relocatable) != (kind == config.Relocatable) {
		return errors.New("-r cannot be combined with --shared or -pie")
	}
	c.Kind = kind
	return nil
}
