// Package command is the command line of mc-readelf: its options, and the walk over files and archives.
package command

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"mc/lib/archive"
	"mc/lib/mem"
	"mc/lib/printable"
	"mc/lib/respfile"
	"mc/lib/tool"
	"mc/mc-readelf/jsonview"
	"mc/mc-readelf/listing"
	"mc/mc-readelf/names"
	"mc/mc-readelf/object"
	"mc/mc-readelf/text"
	"mc/mc-readelf/view"
)

const name = "mc-readelf"

// Main runs the command and returns its exit status.
func Main(args []string) int {
	var s settings
	table := s.table()
	words, _, err := respfile.Expand(args[1:])
	if err != nil {
		return tool.Report(name, err)
	}
	if words, err = spellOut(table, words); err != nil {
		return tool.Report(name, tool.Usage(name, err))
	}
	cli.HelpFlag = &cli.BoolFlag{Name: "help"} // -h is the file header
	app := &cli.App{
		Name: name, Usage: "show what is in ELF files and archives", UsageText: name + " OPTIONS FILE...",
		Flags: flags(table), HideHelp: true, HideVersion: true,
		Action: func(c *cli.Context) error {
			switch {
			case c.Bool("version"):
				cli.ShowVersion(c)
				return nil
			case !s.OfObjects() && !s.ArchiveIndex:
				return tool.Usage(name, errors.New("no view is chosen, such as -a"))
			case c.NArg() == 0:
				return tool.Usage(name, errors.New("no file is named"))
			}
			return s.run(c.Args().Slice(), os.Stdout, os.Stderr)
		},
	}
	return tool.Run(app, append(args[:1:1], words...))
}

// printer is a form of output.
type printer interface {
	Object(view.Source, *object.File)
	Index(view.Index)
	Close()
}

// reader shows files.
type reader struct {
	options *view.Options
	out     *bufio.Writer
	stderr  io.Writer
	printer printer
	failed  bool
}

func (s *settings) newReader(stdout, stderr io.Writer, several bool) *reader {
	r := &reader{options: &s.Options, out: bufio.NewWriterSize(stdout, 64<<10), stderr: stderr}
	if s.json {
		r.printer = jsonview.New(r.out, r.options)
	} else {
		r.printer = text.New(r.out, r.options, several)
	}
	return r
}

func (s *settings) run(paths []string, stdout, stderr io.Writer) error {
	r := s.newReader(stdout, stderr, len(paths) > 1)
	for _, path := range paths {
		source := path
		if path == "-" {
			source = "/dev/stdin"
		}
		file, err := mem.Open(source)
		if err != nil {
			r.fail("error", err.Error())
			continue
		}
		r.show(path, file.Data)
		file.Close()
		if _, err := r.out.Write(nil); err != nil {
			break
		}
	}
	return r.finish()
}

func (r *reader) finish() error {
	r.printer.Close()
	switch err := r.out.Flush(); {
	case errors.Is(err, syscall.EPIPE): // the reader has seen enough
	case err != nil:
		return err
	case r.failed:
		return tool.Status(1)
	}
	return nil
}

// say writes a message after the output that led to it.
func (r *reader) say(level, message string) {
	_ = r.out.Flush() // finish reports the error
	fmt.Fprintf(r.stderr, "%s: %s: %s\n", name, level, printable.String(message))
}

func (r *reader) fail(level, message string) {
	r.failed = true
	r.say(level, message)
}

func (r *reader) show(path string, data []byte) {
	if !archive.Is(data) {
		if r.options.ArchiveIndex {
			r.fail("error", path+": not an archive, so it has no index")
		}
		r.showObject(view.Source{Path: path, Label: path}, data)
	} else if err := r.showArchive(path, data); err != nil {
		r.fail("error", path+": "+err.Error())
	}
}

func (r *reader) showObject(source view.Source, data []byte) {
	o := r.options
	if !o.OfObjects() {
		return
	}
	f, err := object.Open(data)
	if err != nil {
		r.fail("error", source.Label+": "+err.Error())
		return
	}
	f.Demangle = o.Demangle
	r.printer.Object(source, f)
	for _, warning := range f.Warnings() {
		r.fail("warning", source.Label+": "+warning)
	}
	// Scripts ask for a section to learn whether it is there, and expect GNU readelf's status of 0.
	_, missing := f.Select(slices.Concat(o.HexDumps, o.StringDumps))
	for _, request := range missing {
		r.say("warning", fmt.Sprintf("%s: section '%s' was not dumped because it does not exist", source.Label, request))
	}
	switch {
	case o.Disassemble && !listing.Supports(f):
		r.fail("error", fmt.Sprintf("%s: cannot disassemble this code for %s", source.Label, names.Machine(f.Machine)))
	case o.Function != "" && source.Member == "" && !listing.Has(f, o.Function):
		r.fail("error", fmt.Sprintf("%s: no code is named %s", source.Label, o.Function))
	}
}
