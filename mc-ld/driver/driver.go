// Package driver is mc-ld from its arguments to its exit status. It answers questions, chooses between GNU ld's
// defaults and its own, completes the description of the link, and runs it.
package driver

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mc/lib/diag"
	"mc/lib/mem"
	"mc/lib/respfile"
	"mc/mc-ld/config"
	"mc/mc-ld/jobserver"
	"mc/mc-ld/linger"
	"mc/mc-ld/link"
	"mc/mc-ld/options"
	"mc/mc-ld/startup"
)

const program = "mc-ld"

// driver is one run of the command.
type driver struct {
	*options.Command
	name string   // that the command was run by
	args []string // as they were given
	gnu  bool     // GNU ld's defaults apply
	out  *bufio.Writer

	beforeGarbage func()
	linked        bool
}

// Main runs the command with the arguments of the process, and returns the status to exit with at once.
// beforeGarbage is for config.Config.BeforeGarbage.
func Main(argv []string, beforeGarbage func()) int {
	d := &driver{name: filepath.Base(argv[0]), args: argv[1:], out: bufio.NewWriter(os.Stdout), beforeGarbage: beforeGarbage}
	err := mem.Guard(d.run)
	err = cmp.Or(err, d.out.Flush())
	switch _, located := errors.AsType[*diag.Error](err); {
	case err == nil:
		if d.linked && !d.NoFork {
			linger.Leave()
		}
		return 0
	case located:
		fmt.Fprintln(os.Stderr, err)
	case !errors.Is(err, link.ErrReported):
		fmt.Fprintf(os.Stderr, "%s: error: %v\n", program, err)
	}
	return 1
}

func (d *driver) run() error {
	if len(d.args) > 0 && (d.args[0] == "--run" || d.args[0] == "-run") {
		return runBuild(d.args[1:])
	}
	args, responseFiles, err := respfile.Expand(d.args)
	if err != nil {
		return err
	}
	// Every option is checked before any question is answered: the kernel probes with "ld -v OPTION".
	if d.Command, err = options.Parse(args); err != nil {
		return err
	}
	d.Program, d.Stdout, d.Stderr, d.BeforeGarbage = program, d.out, os.Stderr, d.beforeGarbage
	d.ResponseFiles = responseFiles
	d.gnu = d.Emulation || isGNUName(d.name)
	if d.Query != options.NoQuery {
		return d.answer()
	}
	if !slices.ContainsFunc(d.Inputs, namesFile) {
		if d.ShowVersion || d.Emulations || d.Verbose {
			d.introduce()
			return nil
		}
		return errors.New("no input files; see mc-ld --help")
	}
	err = d.withThreads(d.link)
	if needs, ok := errors.AsType[*link.NeedsLTOError](err); ok {
		return d.handOver(needs, args)
	}
	return err
}

func namesFile(in config.Input) bool {
	return in.Kind == config.File || in.Kind == config.Library || in.Kind == config.Script
}

// isGNUName reports whether a command's name is one of a system linker's, such as ld.mc or aarch64-linux-gnu-ld.
func isGNUName(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	return !strings.HasSuffix(stem, program) && (stem == "ld" || strings.HasSuffix(stem, "-ld"))
}

// withThreads runs work on as many threads as the user, the machine and make allow.
func (d *driver) withThreads(work func() error) error {
	threads := cmp.Or(d.Threads, runtime.GOMAXPROCS(0))
	if slots := jobserver.Borrow(os.Getenv("MAKEFLAGS"), threads-1); slots != nil {
		defer slots.Return()
		threads = 1 + slots.Count()
	}
	if threads != runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(threads)
	}
	return work()
}

func (d *driver) link() error {
	if err := d.readStandardInput(); err != nil {
		return err
	}
	d.gnu = d.gnu && !startup.StartsWithMELF(&d.Config)
	defaults := d.ownDefaults
	if d.gnu {
		defaults = d.gnuDefaults
	}
	if err := defaults(); err != nil {
		return err
	}
	if err := d.addJustSymbols(); err != nil {
		return err
	}
	if err := d.out.Flush(); err != nil {
		return err
	}
	linger.Hold(cmp.Or(d.Output, "a.out"))
	d.linked = true
	return link.LinkAndExit(&d.Config)
}

func (d *driver) readStandardInput() (err error) {
	for i := range d.Inputs {
		if in := &d.Inputs[i]; in.Kind == config.File && in.Name == "-" && err == nil {
			in.Name = cmp.Or(d.StdinName, in.Name)
			in.Data, err = io.ReadAll(os.Stdin)
		}
	}
	return mem.CannotOpen("standard input", err)
}
