// Package tool gives the commands their shared manners: options anywhere on the line, --help and --version,
// and errors that start with the command's name.
package tool

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"mc/lib/diag"
	"mc/lib/mem"
	"mc/lib/version"
)

// Status is an error that has been reported already, and carries the exit status.
type Status int

func (s Status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Run runs app on args, which start with the program's name, reports any error, and returns the exit status.
func Run(app *cli.App, args []string) int {
	app.Version = version.Number
	app.HideHelpCommand = true
	app.DisableSliceFlagSeparator = true
	app.ExitErrHandler = func(*cli.Context, error) {}
	app.OnUsageError = func(_ *cli.Context, err error, _ bool) error { return Usage(app.Name, err) }
	cli.VersionPrinter = func(c *cli.Context) { fmt.Fprintln(c.App.Writer, c.App.Name, c.App.Version) }
	cli.FlagStringer = describe
	cli.AppHelpTemplate = strings.ReplaceAll(cli.AppHelpTemplate, "GLOBAL OPTIONS", "OPTIONS")
	app.Setup() // adds --help and --version
	args, err := optionsFirst(append(app.Flags, cli.HelpFlag), args)
	if err != nil {
		return Report(app.Name, Usage(app.Name, err))
	}
	help := bufio.NewWriter(os.Stdout) // the cli package drops errors in writing
	app.Writer = help
	err = mem.Guard(func() error { return app.Run(args) })
	return Report(app.Name, cmp.Or(err, help.Flush()))
}

// Usage marks err as a fault in a command's arguments.
func Usage(name string, err error) error { return fmt.Errorf("%w; see %s --help", err, name) }

// UnknownOption is the error for an option that the command does not have.
func UnknownOption(option string) error { return fmt.Errorf("unrecognized option '%s'", option) }

// MissingValue is the error for an option that lacks its value.
func MissingValue(option string) error { return fmt.Errorf("option '%s' needs a value", option) }

// Report prints err, if there is one, to standard error and returns the exit status.
func Report(name string, err error) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[Status](err); ok {
		return int(status)
	}
	if _, located := errors.AsType[*diag.Error](err); located {
		fmt.Fprintln(os.Stderr, err)
	} else {
		fmt.Fprintf(os.Stderr, "%s: error: %v\n", name, err)
	}
	return 1
}

// optionsFirst moves options ahead of operands, since the cli package stops at the first operand,
// and splits a value from its letter, as in -Ifolder.
func optionsFirst(flags []cli.Flag, args []string) ([]string, error) {
	takesValue := map[string]bool{}
	for _, flag := range flags {
		doc, ok := flag.(cli.DocGenerationFlag)
		for _, name := range flag.Names() {
			takesValue[name] = ok && doc.TakesValue()
		}
	}
	options, operands := []string{args[0]}, []string{"--"}
	for i := 1; i < len(args); i++ {
		arg := args[i]
		name, _, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		wantsValue, known := takesValue[name]
		switch {
		case arg == "--":
			return slices.Concat(options, operands, args[i+1:]), nil
		case len(arg) < 2 || arg[0] != '-':
			operands = append(operands, arg)
		case !known && takesValue[arg[1:2]]:
			options = append(options, arg[:2], arg[2:])
		case !known:
			return nil, UnknownOption(arg)
		case wantsValue && !hasValue && i+1 == len(args):
			return nil, MissingValue(arg)
		case wantsValue && !hasValue:
			// An unset shell variable must not send the output to its default place.
			if i++; args[i] == "" && (name == "o" || name == "output") {
				return nil, MissingValue(arg)
			}
			options = append(options, arg, args[i])
		default:
			options = append(options, arg)
		}
	}
	return append(options, operands...), nil
}

// Input returns the operand of a command that reads one file, which is "-" if there is none.
func Input(c *cli.Context) (string, error) {
	switch c.NArg() {
	case 0:
		return "-", nil
	case 1:
		return c.Args().First(), nil
	}
	return "", Usage(c.App.Name, errors.New("give one file; each makes an object of its own"))
}

// ReadSource reads a text file, or standard input if path is "-".
func ReadSource(path string) (*diag.Source, error) {
	if path == "-" {
		data, err := io.ReadAll(os.Stdin)
		return diag.NewSource("<stdin>", mem.String(data)), mem.CannotOpen("standard input", err)
	}
	data, err := os.ReadFile(path)
	return diag.NewSource(path, mem.String(data)), mem.CannotOpen(path, err)
}
