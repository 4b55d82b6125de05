// Package tool gives the commands their shared manners: options anywhere on the line, --help and --version,
// and errors that start with the command's name.
package tool

import (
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
	app.OnUsageError = func(_ *cli.Context, err error, _ bool) error {
		return fmt.Errorf("%w; see %s --help", err, app.Name)
	}
	cli.VersionPrinter = func(c *cli.Context) { fmt.Fprintln(c.App.Writer, c.App.Name, c.App.Version) }
	return Report(app.Name, mem.Guard(func() error { return app.Run(optionsFirst(app.Flags, args)) }))
}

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
func optionsFirst(flags []cli.Flag, args []string) []string {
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
			return slices.Concat(options, operands, args[i+1:])
		case len(arg) < 2 || arg[0] != '-':
			operands = append(operands, arg)
		case !known && takesValue[arg[1:2]]:
			options = append(options, arg[:2], arg[2:])
		case wantsValue && !hasValue && i+1 == len(args):
			return append(options, arg) // so that the missing value is reported
		case wantsValue && !hasValue:
			i++
			options = append(options, arg, args[i])
		default:
			options = append(options, arg)
		}
	}
	return append(options, operands...)
}

// ReadSource reads a text file, or standard input if path is "-" or empty.
func ReadSource(path string) (*diag.Source, error) {
	if path == "" || path == "-" {
		data, err := io.ReadAll(os.Stdin)
		return diag.NewSource("<stdin>", mem.String(data)), err
	}
	data, err := os.ReadFile(path)
	return diag.NewSource(path, mem.String(data)), err
}
