package command

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"mc/lib/tool"
	"mc/mc-ar/library"
)

const operations = "dmpqrtx"

// help shows modifiers in brackets and response files as @<file>: Meson and libtool look for those spellings.
const help = `Letters come in any order, with or without a dash: mc-ar rcs libfoo.a a.o b.o
Archives are deterministic [D] unless [U] is given, and thin with [T].
@<file> stands for the arguments in that file.`

func arFlags() []cli.Flag {
	var flags []cli.Flag
	add := func(category, name, usage string, aliases ...string) {
		flags = append(flags, &cli.BoolFlag{Category: category, Name: name, Aliases: aliases, Usage: usage})
	}
	addValue := func(name, usage string, aliases ...string) {
		flags = append(flags, &cli.StringFlag{Category: "With a value:", Name: name, Aliases: aliases, Usage: usage})
	}
	const operation, modifier = "Operations:", "Modifiers:"
	add(operation, "d", "delete members")
	add(operation, "m", "move members")
	add(operation, "p", "print the contents of members")
	add(operation, "q", "append files")
	add(operation, "r", "replace members by files, or add the files")
	add(operation, "s", "write the index")
	add(operation, "t", "list members")
	add(operation, "x", "extract members")
	add(operation, "M", "run a script from standard input")
	add(operation, "V", "print the version", "version")
	add(modifier, "a", "put members after POSITION")
	add(modifier, "b", "put members before POSITION", "i")
	add(modifier, "c", "create the archive without saying so")
	add(modifier, "D", "record zeros for times and owners (the default)")
	add(modifier, "f", "cut names to 15 bytes")
	add(modifier, "N", "use the COUNT-th member of that name")
	add(modifier, "o", "give extracted files their recorded times")
	add(modifier, "O", "list each member's offset")
	add(modifier, "P", "keep and match whole paths")
	add(modifier, "S", "write no index")
	add(modifier, "T", "make a thin archive", "thin")
	add(modifier, "u", "with U, replace only members older than their files")
	add(modifier, "U", "record actual times, owners and modes")
	add(modifier, "v", "say what is done")
	addValue("l", "record the `OPTIONS` that linking with this library needs", "record-libdeps")
	addValue("output", "extract into `FOLDER`")
	addValue("plugin", "ignore `NAME`; LTO objects are indexed without one")
	addValue("target", "ignore `NAME`; every format is recognised")
	return flags
}

func ranlibFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "D", Usage: "record zero as the time of the index (the default)"},
		&cli.BoolFlag{Name: "U", Usage: "record the actual time"},
		&cli.BoolFlag{Name: "t", Usage: "write the index all the same"},
		&cli.BoolFlag{Name: "V", Aliases: []string{"v", "version"}, Usage: "print the version"},
		&cli.StringFlag{Name: "plugin", Usage: "ignore `NAME`; LTO objects are indexed without one"},
	}
}

// spellOut rewrites a command line with one option to a word, each under one name, and the operands last.
// The first operand is a word of option letters unless an operation has been named by then.
func spellOut(flags []cli.Flag, args []string, keyed bool) ([]string, error) {
	known := map[string]cli.Flag{"h": cli.HelpFlag, "H": cli.HelpFlag, "help": cli.HelpFlag}
	for _, flag := range flags {
		for _, name := range flag.Names() {
			known[name] = flag
		}
	}
	opposite := map[string]string{"D": "--U", "U": "--D", "s": "--S", "S": "--s", "a": "--b", "b": "--a"}
	var options, operands []string
	add := func(name, value string, hasValue bool) error {
		flag := known[name]
		if flag == nil {
			return tool.UnknownOption(tool.Spell(name))
		}
		if _, wantsValue := flag.(*cli.StringFlag); wantsValue && !hasValue {
			if len(args) == 0 {
				return tool.MissingValue(tool.Spell(name))
			}
			value, hasValue, args = args[0], true, args[1:]
		}
		name = flag.Names()[0]
		option := "--" + name
		options = slices.DeleteFunc(options, func(o string) bool { return o == option || o == opposite[name] })
		if hasValue {
			option += "=" + value
		}
		options = append(options, option)
		keyed = keyed && (len(name) > 1 || !strings.Contains(operations+"sM", name))
		return nil
	}
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		var err error
		switch {
		case arg == "--":
			operands, args = append(operands, args...), nil
		case arg == "-X32_64": // for AIX, and harmless
		case strings.HasPrefix(arg, "--"):
			err = add(strings.Cut(arg[2:], "="))
		case len(arg) > 1 && arg[0] == '-', keyed:
			keyed = keyed && arg != "" && arg[0] == '-'
			for _, letter := range strings.TrimPrefix(arg, "-") {
				if err = add(string(letter), "", false); err != nil {
					break
				}
			}
		default:
			operands = append(operands, arg)
		}
		if err != nil {
			return nil, err
		}
	}
	return slices.Concat(options, []string{"--"}, operands), nil
}

// request is one operation on one archive.
type request struct {
	operation byte
	path      string
	names     []string // of files or members

	position   string // the member to put others beside, or empty
	after      bool
	skip       int // how many members of a name to pass over
	naming     library.Naming
	format     library.Format
	writeIndex bool
	thin       bool
	actual     bool // record times, owners and modes
	onlyNewer  bool
	libDeps    *string
	folder     string // to extract into
	keepTimes  bool
	offsets    bool
	quiet      bool // about creating the archive
	verbose    bool
}

func newRequest(c *cli.Context) (*request, error) {
	r := &request{
		after: c.Bool("a"), naming: library.Naming{FullPath: c.Bool("P"), Truncate: c.Bool("f")}, format: newFormat(c),
		writeIndex: c.Bool("s"), thin: c.Bool("T"), actual: c.Bool("U"), onlyNewer: c.Bool("u") && c.Bool("U"),
		folder: c.String("output"), keepTimes: c.Bool("o"), offsets: c.Bool("O"), quiet: c.Bool("c"), verbose: c.Bool("v"),
	}
	if c.IsSet("l") {
		r.libDeps = new(c.String("l"))
	}
	for _, letter := range []byte(operations) {
		if !c.Bool(string(letter)) {
			continue
		}
		if r.operation != 0 {
			return nil, fmt.Errorf("%c and %c are two different operations", r.operation, letter)
		}
		r.operation = letter
	}
	switch {
	case r.operation == 0 && !r.writeIndex:
		return nil, errors.New("no operation is given")
	case r.operation == 0:
		r.operation = 's'
	case r.operation == 'q' && r.writeIndex:
		r.operation = 'r' // as GNU ar documents
	}

	operands := c.Args().Slice()
	next := func() (operand string) {
		if len(operands) > 0 {
			operand, operands = operands[0], operands[1:]
		}
		return operand
	}
	if r.after || c.Bool("b") {
		r.position = next()
	}
	if c.Bool("N") {
		count, err := strconv.Atoi(next())
		if err != nil || count < 1 || r.operation != 'd' && r.operation != 'x' {
			return nil, errors.New("the modifier N goes with d or x, and needs a count from 1 up")
		}
		r.skip = count - 1
	}
	if r.path = next(); r.path == "" {
		return nil, errors.New("no archive is named")
	}
	r.names = operands
	return r, nil
}
