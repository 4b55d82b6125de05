// Package command is the command line of mc-ar and mc-ranlib: their options, operations and scripts.
package command

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"mc/lib/diag"
	"mc/lib/printable"
	"mc/lib/respfile"
	"mc/lib/tool"
	"mc/mc-ar/library"
)

// Main runs the command and returns its exit status. Under a name that ends in "ranlib" it acts as mc-ranlib.
func Main(args []string) int {
	isRanlib := strings.HasSuffix(filepath.Base(args[0]), "ranlib")
	app := newApp(isRanlib)
	words, _, err := respfile.Expand(args[1:])
	if err != nil {
		return tool.Report(app.Name, err)
	}
	if words, err = spellOut(app.Flags, words, !isRanlib); err != nil {
		return tool.Report(app.Name, tool.Usage(app.Name, err))
	}
	return tool.Run(app, append(args[:1:1], words...))
}

func newApp(isRanlib bool) *cli.App {
	app := &cli.App{
		Name: "mc-ar", Usage: "create, change and unpack static libraries", Description: help, Flags: arFlags(),
		UsageText: "mc-ar OPERATION[MODIFIERS] [POSITION] [COUNT] ARCHIVE [FILE...]\nmc-ar -M < SCRIPT",
	}
	action := runAr
	if isRanlib {
		app = &cli.App{Name: "mc-ranlib", Usage: "index static libraries", UsageText: "mc-ranlib [OPTIONS] ARCHIVE...", Flags: ranlibFlags()}
		action = runRanlib
	}
	app.HideVersion = true // the usual flag would claim -v
	app.Action = func(c *cli.Context) error {
		if c.Bool("V") {
			cli.ShowVersion(c)
			return nil
		}
		err := action(c)
		if _, located := errors.AsType[*diag.Error](err); err == nil || located {
			return err
		}
		return errors.New(printable.String(err.Error()))
	}
	return app
}

func newFormat(c *cli.Context) library.Format {
	format := library.Format{NoIndex: c.Bool("S"), Warn: func(err error) {
		fmt.Fprintf(os.Stderr, "%s: warning: %s\n", c.App.Name, printable.String(err.Error()))
	}}
	if c.Bool("U") {
		format.IndexTime = time.Now().Unix()
	}
	return format
}

func runAr(c *cli.Context) error {
	if c.Bool("M") {
		source, err := tool.ReadSource("-")
		if err != nil {
			return err
		}
		return runScript(source, newFormat(c), c.Bool("U"))
	}
	r, err := newRequest(c)
	if err != nil {
		return tool.Usage(c.App.Name, err)
	}
	return r.run()
}

func runRanlib(c *cli.Context) error {
	if c.NArg() == 0 {
		return tool.Usage(c.App.Name, errors.New("no archive is named"))
	}
	for _, path := range c.Args().Slice() {
		r := request{operation: 's', path: path, format: newFormat(c)}
		if err := r.run(); err != nil {
			return err
		}
	}
	return nil
}
