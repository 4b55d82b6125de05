// Command mc-as compiles the IR of mc-ir(5) to a relocatable object.
package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"

	"mc/lib/ir"
	"mc/lib/mem"
	"mc/lib/output"
	"mc/lib/target"
	"mc/lib/tool"
	"mc/mc-as/compile"
)

// How much memory a byte of IR takes at least, and how much may be taken before any is collected.
const (
	heapPerByte = 8
	uncollected = 1 << 30
)

func main() {
	debug.SetGCPercent(-1)
	os.Exit(tool.Run(newApp(), os.Args))
}

func newApp() *cli.App {
	return &cli.App{
		Name:      "mc-as",
		Usage:     "compile IR to an object",
		UsageText: "mc-as [options] [FILE]",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the object to `FILE`"},
			&cli.StringFlag{Name: "target", Aliases: []string{"t"}, Usage: "compile for `TARGET`, instead of the IR's or the host"},
			&cli.BoolFlag{Name: "pic", Usage: "make code that can join a shared object"},
			&cli.BoolFlag{Name: "split-sections", Usage: "give each definition a section that the linker can drop"},
			&cli.BoolFlag{Name: "require-exports", Usage: "refuse IR that defines nothing linkable"},
			&cli.BoolFlag{Name: "S", Usage: "print a listing instead of writing an object"},
			&cli.BoolFlag{Name: "print-ssa", Usage: "print the optimised functions instead"},
		},
		Action: run,
	}
}

func run(c *cli.Context) error {
	input, err := tool.Input(c)
	if err != nil {
		return err
	}
	options := compile.Options{PIC: c.Bool("pic"), SplitSections: c.Bool("split-sections"), RequireExports: c.Bool("require-exports")}
	if c.IsSet("target") {
		t, err := target.Parse(c.String("target"))
		if err != nil {
			return err
		}
		options.Target = &t
	}
	out, err := outputPath(c, input)
	if err != nil {
		return err
	}
	source, err := tool.ReadSource(input)
	if err != nil {
		return err
	}
	// Most files are done before collecting would pay.
	mem.ExpectHeap(min(heapPerByte*len(source.Text), uncollected/2))
	mem.CollectFrom(uncollected)
	module, err := ir.Parse(source)
	if err != nil {
		return err
	}
	result, err := product(c, module, options)
	if err != nil {
		return err
	}
	return output.Write(out, result, 0o666)
}

func product(c *cli.Context, module *ir.Module, options compile.Options) ([]byte, error) {
	list := compile.List
	if c.Bool("print-ssa") {
		list = compile.ListSSA
	} else if !c.Bool("S") {
		return compile.Module(module, options)
	}
	var text bytes.Buffer
	err := list(&text, module, options)
	return text.Bytes(), err
}

func outputPath(c *cli.Context, input string) (string, error) {
	out := c.String("output")
	switch {
	case out != "":
	case c.Bool("S") || c.Bool("print-ssa"):
		out = "-"
	case input == "-":
		return "", errors.New("name the object with -o, since the IR comes from standard input")
	default:
		out = strings.TrimSuffix(filepath.Base(input), filepath.Ext(input)) + ".o"
	}
	return out, output.Spare(out, input)
}
