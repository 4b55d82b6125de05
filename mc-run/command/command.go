// Package command is mc-run's command line. It tells from the operands what kind of thing is to run.
package command

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"mc/lib/mem"
	"mc/lib/root"
	"mc/lib/target"
	"mc/mc-run/chain"
	"mc/mc-run/launch"
	"mc/mc-run/project"
)

// New returns the command for a command line, which starts with its own name.
func New(argv []string) *cli.App {
	return &cli.App{
		Name:      "mc-run",
		Usage:     "build and run a program for any target",
		UsageText: "mc-run [options] EXECUTABLE | PROJECT | FILE... [-- ARGUMENT...]",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "build", Usage: "build, and do not run"},
			&cli.BoolFlag{Name: "dry-run", Aliases: []string{"n"}, Usage: "print a shell script that does the work"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "keep what is built in `FILE`"},
			&cli.StringFlag{Name: "target", Usage: "compile for `TARGET`"},
			&cli.StringSliceFlag{Name: "cfg", KeepSpace: true, Usage: "set `NAME[=VALUE]` for #if"},
			&cli.StringSliceFlag{Name: "I", KeepSpace: true, Usage: "look for included files in `DIR`"},
			&cli.BoolFlag{Name: "g", Usage: "record source lines for a debugger"},
			&cli.StringSliceFlag{Name: "l", KeepSpace: true, Usage: "link with the library `NAME`"},
			&cli.StringSliceFlag{Name: "L", KeepSpace: true, Usage: "look for libraries in `DIR`, to link and to run"},
			&cli.StringSliceFlag{Name: "Xlinker", KeepSpace: true, Usage: "pass `OPTION` to the linker"},
			&cli.StringFlag{Name: "sysroot", Usage: "use the C library in `DIR`"},
			&cli.StringFlag{Name: "sys-root", Usage: "use `DIR` as the system root, and read no mc-ld.conf"},
			&cli.BoolFlag{Name: "no-config", Usage: "read no mc-ld.conf"},
			&cli.StringFlag{Name: "steps", Usage: "call a MODEL's life at most `N` times"},
			&cli.StringFlag{Name: "argv0", Usage: "tell the program that its name is `NAME`"},
		},
		Action: func(c *cli.Context) error { return run(c, argv) },
	}
}

// request is one run of the command.
type request struct {
	*cli.Context
	tree    string
	options launch.Options
}

func run(c *cli.Context, argv []string) (err error) {
	r := request{Context: c, options: launch.Options{
		LibraryDirs: c.StringSlice("L"), Sysroot: c.String("sysroot"), SystemRoot: c.String("sys-root"), NoConfig: c.Bool("no-config"),
	}}
	if r.tree, err = root.Find(); err != nil {
		return err
	}
	if r.options.HasSteps = c.IsSet("steps"); r.options.HasSteps {
		if r.options.Steps, err = strconv.ParseUint(c.String("steps"), 10, 64); err != nil {
			return fmt.Errorf("--steps takes a whole number, not %q", c.String("steps"))
		}
	}
	files, args := split(c.Args().Slice(), argv)
	r.options.Args = args
	if len(files) == 0 {
		if _, err := os.Stat(project.FileName); err != nil {
			return errors.New("nothing to run: name a program, or go to a folder with an mc.toml; see mc-run --help")
		}
		files = []string{"."}
	}
	first := files[0]
	if chain.IsInput(first) {
		return r.runFiles(files)
	}
	info, err := os.Stat(first)
	switch {
	case err != nil:
		return mem.CannotOpen(first, err)
	case info.Mode().IsRegular() && isLinkable(first):
		return r.runFiles(files)
	}
	r.options.Args = slices.Concat(files[1:], args)
	if info.IsDir() {
		return r.runProject(filepath.Join(first, project.FileName))
	}
	if strings.HasSuffix(first, ".toml") {
		return r.runProject(first)
	}
	return r.runExecutable(first)
}

// split parts operands into files and the program's arguments: at "--", or else after the last file that can be built.
func split(operands, argv []string) (files, args []string) {
	count := min(1, len(operands))
	if dashes := slices.Index(argv, "--"); dashes >= 0 {
		count = max(0, len(operands)-len(argv[dashes+1:]))
	} else {
		for count < len(operands) && chain.IsInput(operands[count]) && operands[count] != "-" {
			count++
		}
	}
	return operands[:count], operands[count:]
}

func (r *request) runExecutable(path string) error {
	for _, option := range []string{"--build", "--output", "--target", "--cfg", "-I", "-g", "-l", "-Xlinker"} {
		if r.IsSet(strings.TrimLeft(option, "-")) {
			return fmt.Errorf("%s is for building, and %s is built already; the program's own options go after --", option, path)
		}
	}
	r.options.Name = cmp.Or(r.String("argv0"), path)
	if r.Bool("dry-run") {
		return r.print(&chain.Plan{Product: path})
	}
	return launch.File(path, r.options)
}

func (r *request) runProject(file string) error {
	build, err := project.Load(file)
	if err != nil {
		return err
	}
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	// The tools run in the project's folder.
	err = r.addOptions(build, func(path string) string { return chain.Under(here, path) })
	if err != nil {
		return err
	}
	if build.Kind != chain.Executable && !r.Bool("build") {
		return fmt.Errorf("%s: a project of kind %q cannot run; use --build", file, build.Kind)
	}
	r.options.Name = cmp.Or(r.String("argv0"), chain.Under(build.Dir, build.Out))
	return r.buildAndRun(build)
}

func (r *request) runFiles(files []string) error {
	build := &chain.Build{Inputs: files}
	if err := r.addOptions(build, func(path string) string { return path }); err != nil {
		return err
	}
	if r.Bool("build") && build.Out == "" {
		if build.Out = chain.Stem(files[0]); build.Out == "-" || build.Out == filepath.Base(files[0]) {
			return fmt.Errorf("no name for the output follows from %s; give one with -o", files[0])
		}
	}
	r.options.Name = cmp.Or(r.String("argv0"), build.Out, files[0])
	objects, err := surveyObjects(build)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(files, chain.IsSource) {
		if !r.Bool("dry-run") {
			if err := r.tryInProcess(build, objects); err != nil {
				return err
			}
		}
		addCLibrary(build)
	}
	return r.buildAndRun(build)
}

// addOptions adds what the command line says to a build. place respells a path for the build's folder.
func (r *request) addOptions(b *chain.Build, place func(string) string) (err error) {
	if r.IsSet("target") {
		if b.Target, err = target.Parse(r.String("target")); err != nil {
			return err
		}
		b.HasTarget = true
	}
	for option, path := range map[string]*string{"output": &b.Out, "sysroot": &b.Sysroot, "sys-root": &b.SystemRoot} {
		if given := r.String(option); given != "" {
			*path = place(given)
		}
	}
	for option, dirs := range map[string]*[]string{"I": &b.IncludeDirs, "L": &b.LibraryDirs} {
		for i, dir := range r.StringSlice(option) {
			*dirs = slices.Insert(*dirs, i, place(dir))
		}
	}
	for _, name := range r.StringSlice("l") {
		b.Libraries = append(b.Libraries, "-l"+name)
	}
	b.Settings = r.StringSlice("cfg")
	b.Debug = r.Bool("g")
	b.NoConfig = r.Bool("no-config")
	b.LinkerArgs = append(b.LinkerArgs, r.StringSlice("Xlinker")...)
	return nil
}

func (r *request) buildAndRun(build *chain.Build) error {
	plan, err := build.Plan(r.tree)
	if err != nil {
		return err
	}
	r.options.LibraryDirs, r.options.Sysroot = plan.LibraryDirs, plan.Sysroot
	if r.Bool("dry-run") {
		return r.print(plan)
	}
	temporary, err := plan.Run()
	switch {
	case err != nil || r.Bool("build"):
		return err
	case build.Out == "":
		return launch.Image(temporary, r.options)
	}
	return launch.File(plan.Product, r.options)
}

// print shows a plan as a script, which leaves the running to this command.
func (r *request) print(plan *chain.Plan) error {
	var last []string
	if o := &r.options; !r.Bool("build") {
		last = []string{filepath.Join(r.tree, "bin", "mc-run")}
		add := func(wanted bool, words ...string) {
			if wanted {
				last = append(last, words...)
			}
		}
		for _, dir := range o.LibraryDirs {
			add(true, "-L", dir)
		}
		add(o.Sysroot != "", "--sysroot", o.Sysroot)
		add(o.SystemRoot != "", "--sys-root", o.SystemRoot)
		add(o.NoConfig, "--no-config")
		add(o.HasSteps, "--steps", strconv.FormatUint(o.Steps, 10))
		add(o.Name != plan.Product, "--argv0", o.Name)
		last = slices.Concat(last, []string{chain.Operand(plan.Product), "--"}, o.Args)
	}
	_, err := os.Stdout.WriteString(plan.Script(last))
	return err
}
