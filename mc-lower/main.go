// Command mc-lower compiles an .mc source file to the IR that mc-as reads.
package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"mc/lib/depfile"
	"mc/lib/mem"
	"mc/lib/output"
	"mc/lib/target"
	"mc/lib/tool"
	"mc/mc-lower/compile"
)

func main() {
	// Nearly all that is allocated is needed until the end, so collecting sooner finds nothing.
	mem.CollectFrom(2 << 30)
	os.Exit(tool.Run(newApp(), os.Args))
}

func newApp() *cli.App {
	return &cli.App{
		Name:      "mc-lower",
		Usage:     "compile an .mc file to IR",
		UsageText: "mc-lower [options] [FILE]",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Value: "-", Usage: "write the IR to `FILE`"},
			&cli.StringFlag{Name: "target", Value: target.Host().String(), Usage: "compile for `TARGET`"},
			&cli.StringSliceFlag{Name: "cfg", KeepSpace: true, Usage: "set `NAME[=VALUE]` for #if"},
			&cli.StringSliceFlag{Name: "I", KeepSpace: true, Usage: "look for included files in `DIR`"},
			&cli.BoolFlag{Name: "g", Usage: "record source lines for a debugger"},
			&cli.BoolFlag{Name: "MD", Usage: "write a dependency file for make"},
			&cli.StringFlag{Name: "MF", Usage: "write the dependency file to `FILE`"},
			&cli.StringFlag{Name: "MT", Usage: "name `TARGET` as what depends on the sources"},
		},
		Action: run,
	}
}

func run(c *cli.Context) error {
	input, err := tool.Input(c)
	if err != nil {
		return err
	}
	options := compile.Options{Config: map[string]string{}, IncludePaths: c.StringSlice("I"), Debug: c.Bool("g")}
	if options.Target, err = target.Parse(c.String("target")); err != nil {
		return err
	}
	for _, setting := range c.StringSlice("cfg") {
		name, value, hasValue := strings.Cut(setting, "=")
		if name == "" {
			return fmt.Errorf("--cfg %q has no name", setting)
		}
		if !hasValue {
			value = "1"
		}
		options.Config[name] = value
	}
	out := c.String("output")
	text, err := tool.ReadSource(input)
	if err != nil {
		return err
	}
	result, err := compile.File(text, options)
	if err != nil {
		return err
	}
	if err := output.Spare(out, append(result.Inputs, input)...); err != nil {
		return err
	}
	if c.Bool("MD") || c.IsSet("MF") || c.IsSet("MT") {
		if err := writeDependencies(c, input, result.Inputs); err != nil {
			return err
		}
	}
	return writePieces(out, result.IR)
}

func writeDependencies(c *cli.Context, input string, included []string) error {
	stem := func(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }
	product := c.String("MT")
	switch out := c.String("output"); {
	case product != "":
	case out != "-":
		product = out
	case input != "-": // the IR goes down a pipe, to become an object
		product = stem(filepath.Base(input)) + ".o"
	default:
		return errors.New("-MD needs a source file, -o or -MT to name its target after")
	}
	var sources []string
	if input != "-" {
		sources = []string{input}
	}
	rule, err := depfile.Rule(product, sources, included)
	path := cmp.Or(c.String("MF"), stem(product)+".d")
	if err = cmp.Or(err, output.Spare(path, append(included, input)...)); err != nil {
		return err
	}
	return output.Write(path, []byte(rule), 0o666)
}

func writePieces(path string, pieces [][]byte) error {
	f, err := output.Create(path, 0o666)
	if err != nil {
		return err
	}
	defer f.Abort()
	w := bufio.NewWriterSize(f, 256<<10)
	for _, piece := range pieces {
		_, _ = w.Write(piece) // Flush reports the error
	}
	if err := w.Flush(); err != nil {
		return f.Fault(err)
	}
	return f.Commit()
}
