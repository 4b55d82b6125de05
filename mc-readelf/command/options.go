package command

import (
	"errors"
	goflag "flag"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"mc/lib/tool"
	"mc/mc-readelf/view"
)

// defaultSizeLimit is how many rows --sizes shows.
const defaultSizeLimit = 20

// option is a row of the option table.
type option struct {
	names string // with spaces between them
	value string // what its value is called, in brackets if it may be left out
	usage string
	set   func(value string) error
}

// settings is what the command line asks for.
type settings struct {
	view.Options
	json bool
}

func (s *settings) table() []option {
	on := func(targets ...*bool) func(string) error {
		return func(string) error {
			for _, target := range targets {
				*target = true
			}
			return nil
		}
	}
	add := func(list *[]string) func(string) error {
		return func(value string) error { *list = append(*list, value); return nil }
	}
	return []option{
		{"all a", "", "show what -h -l -S -g -s -r -d -n -u -V -A -I do", on(&s.Header, &s.Segments, &s.Sections, &s.Groups,
			&s.Symbols, &s.Relocations, &s.Dynamic, &s.Notes, &s.Unwind, &s.Versions, &s.Attributes, &s.Histogram)},
		{"file-header h", "", "show the file header", on(&s.Header)},
		{"program-headers segments l", "", "show the segments", on(&s.Segments)},
		{"section-headers sections S", "", "show the sections", on(&s.Sections)},
		{"section-details t", "", "show the sections with whole names and flags", on(&s.Sections, &s.Details)},
		{"section-groups g", "", "show the section groups", on(&s.Groups)},
		{"headers e", "", "show what -h -l -S do", on(&s.Header, &s.Segments, &s.Sections)},
		{"symbols syms s", "", "show the symbol tables", on(&s.Symbols)},
		{"dyn-syms", "", "show the dynamic symbol table", on(&s.DynamicSymbols)},
		{"relocs r", "", "show the relocations", on(&s.Relocations)},
		{"dynamic d", "", "show the dynamic section", on(&s.Dynamic)},
		{"notes n", "", "show the notes", on(&s.Notes)},
		{"unwind u", "", "show ARM's unwinding tables", on(&s.Unwind)},
		{"version-info V", "", "show the symbol versions", on(&s.Versions)},
		{"arch-specific A", "", "show the build attributes", on(&s.Attributes)},
		{"histogram I", "", "show the lengths of hash chains", on(&s.Histogram)},
		{"archive-index c", "", "show an archive's index", on(&s.ArchiveIndex)},
		{"hex-dump x", "SECTION", "show the bytes of `SECTION`, a name or a number", add(&s.HexDumps)},
		{"string-dump p", "SECTION", "show the strings in `SECTION`", add(&s.StringDumps)},
		{"disassemble", "[SYMBOL]", "show the code with its relocations, or with =SYMBOL one function", func(value string) error {
			s.Disassemble, s.Function = true, value
			return nil
		}},
		{"sizes", "[COUNT]", "show the 20 largest sections and symbols, or with =COUNT that many (0 for all)", s.setSizes},
		{"json", "", "print the views as JSON", on(&s.json)},
		{"decompress z", "", "decompress sections for -x and -p", on(&s.Decompress)},
		{"use-dynamic D", "", "find symbols and relocations through the dynamic section", on(&s.UseDynamic)},
		{"demangle C", "[STYLE]", "decode C++ and Rust names", s.setDemangle},
		{"no-demangle", "", "leave names as they are (the default)", func(string) error { return s.setDemangle("none") }},
		{"wide W", "", "print whole names, on long lines", on(&s.Wide)},
		{"silent-truncation T", "", "do not mark a name that is cut short", on(&s.NoEllipsis)},
		{"help H", "", "show this help", nil},
		{"version v", "", "print the version", nil},
	}
}

func (s *settings) setSizes(value string) (err error) {
	s.Sizes, s.SizeLimit = true, defaultSizeLimit
	if value == "" {
		return nil
	}
	if s.SizeLimit, err = strconv.Atoi(value); err != nil || s.SizeLimit < 0 {
		return errors.New("it is not a count")
	}
	return nil
}

func (s *settings) setDemangle(style string) error {
	if !slices.Contains([]string{"", "auto", "gnu-v3", "rust", "none"}, style) {
		return errors.New("the styles are auto, gnu-v3, rust and none")
	}
	s.Demangle = style != "none"
	return nil
}

// flagValue lets package cli apply an option at its place on the line.
type flagValue struct{ option }

func (v flagValue) Set(value string) error { return v.set(value) }
func (flagValue) String() string           { return "" }

// flag is an option as package cli wants it.
type flag struct {
	*cli.GenericFlag
	names      []string
	takesValue bool
}

// Apply registers only the name that spellOut uses. Package cli would set the option again for each other one.
func (f flag) Apply(set *goflag.FlagSet) error {
	set.Var(f.Value, f.Name, f.Usage)
	return nil
}

// Names spares package cli a regular expression for each pair of options, which saves 0.1 ms a run.
func (f flag) Names() []string { return f.names }

// TakesValue decides whether the help shows one.
func (f flag) TakesValue() bool { return f.takesValue }
func (f flag) String() string   { return cli.FlagStringer(f) }

func flags(table []option) []cli.Flag {
	var list []cli.Flag
	for _, o := range table {
		names := strings.Fields(o.names)
		if o.set == nil {
			list = append(list, &cli.BoolFlag{Name: names[0], Aliases: names[1:], Usage: o.usage})
			continue
		}
		generic := &cli.GenericFlag{Name: names[0], Aliases: names[1:], Usage: o.usage, Value: flagValue{o}}
		list = append(list, flag{generic, names, o.needsValue()})
	}
	return list
}

func (o option) needsValue() bool { return o.value != "" && o.value[0] != '[' }

// find returns the option that has a name. A long name may be cut short as long as only one option fits.
func find(table []option, name string, long bool) (option, error) {
	var fits []option
	for _, o := range table {
		names := strings.Fields(o.names)
		if slices.Contains(names, name) {
			return o, nil
		}
		if long && slices.ContainsFunc(names, func(n string) bool { return strings.HasPrefix(n, name) }) {
			fits = append(fits, o)
		}
	}
	switch {
	case len(fits) == 1:
		return fits[0], nil
	case len(fits) > 1:
		return option{}, fmt.Errorf("option '--%s' is ambiguous", name)
	case long:
		return option{}, tool.UnknownOption("--" + name)
	}
	return option{}, tool.UnknownOption("-" + name)
}

// spellOut rewrites a command line in GNU's style, such as "-Wx.text file", as "--wide= --hex-dump=.text -- file".
func spellOut(table []option, args []string) ([]string, error) {
	var options, operands []string
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		if arg == "--" {
			operands = append(operands, args...)
			break
		}
		if len(arg) < 2 || arg[0] != '-' {
			operands = append(operands, arg)
			continue
		}
		for rest, long := arg[1:], arg[1] == '-'; rest != ""; {
			name, value, hasValue := rest[:1], rest[1:], len(rest) > 1
			if long {
				name, value, hasValue = strings.Cut(rest[1:], "=")
			}
			o, err := find(table, name, long)
			rest = ""
			switch {
			case err != nil:
				return nil, err
			case o.needsValue() && !hasValue && len(args) == 0:
				return nil, tool.MissingValue(arg)
			case o.needsValue() && !hasValue:
				value, args = args[0], args[1:]
			case !o.needsValue() && !long:
				rest, value = value, ""
			case o.value == "" && hasValue:
				return nil, fmt.Errorf("option --%s takes no value", name)
			}
			if o.set == nil {
				value = "true"
			}
			options = append(options, "--"+strings.Fields(o.names)[0]+"="+value)
		}
	}
	return slices.Concat(options, []string{"--"}, operands), nil
}
