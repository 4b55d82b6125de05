package command

import (
	"debug/elf"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mc/lib/archive"
	"mc/lib/elffile"
	"mc/lib/mem"
	"mc/lib/root"
	"mc/lib/target"
	"mc/mc-ld/config"
	"mc/mc-ld/inprocess"
	"mc/mc-ld/macho"
	"mc/mc-ld/startup"
	"mc/mc-ld/system"
	"mc/mc-run/chain"
)

// isLinkable reports whether a file whose name says nothing is an object or an archive.
func isLinkable(path string) bool {
	contents, _ := mem.Open(path) // whoever needs the file reports that
	defer contents.Close()
	var f elffile.File
	return archive.Is(contents.Data) || macho.Is(contents.Data) ||
		f.ParseHeader(contents.Data) == nil && elf.Type(f.Header.Type) == elf.ET_REL
}

// objects is the inputs of a build that need no compiling.
type objects struct {
	startup.Survey
	inputs []config.Input
}

// surveyObjects reads those inputs, and gives the build their target unless it has one.
func surveyObjects(b *chain.Build) (o objects, err error) {
	var cfg config.Config
	for _, path := range b.Inputs {
		if !chain.IsSource(path) {
			cfg.Inputs = append(cfg.Inputs, config.Input{Name: path})
		}
	}
	if o.Survey, err = startup.Look(&cfg); err != nil {
		return o, err
	}
	o.inputs = cfg.Inputs
	switch {
	case !b.HasTarget:
		b.Target, b.HasTarget = o.Target, o.HasTarget
	case o.HasTarget && o.Target != b.Target:
		return o, fmt.Errorf("the target is %s, but %s is for %s", b.Target, o.inputs[0].Name, o.Target)
	}
	return o, nil
}

// tryInProcess becomes the program that the objects make. It returns nil if that needs an executable.
func (r *request) tryInProcess(b *chain.Build, o objects) error {
	asksForLinker := b.Out != "" || b.Sysroot != "" || b.SystemRoot != "" || len(b.LinkerArgs) > 0
	if b.Target != target.Host() || asksForLinker || o.OwnsEntry() {
		return nil
	}
	form, err := o.Classify()
	if err != nil || form == startup.Model {
		return err
	}
	options := inprocess.Options{SearchDirs: b.LibraryDirs}
	for _, in := range o.inputs {
		options.Inputs = append(options.Inputs, inprocess.Input{Name: in.Name, Data: in.Data})
	}
	for _, library := range b.Libraries {
		options.Inputs = append(options.Inputs, inprocess.Input{Name: strings.TrimPrefix(library, "-l"), Library: true})
	}
	// Objects that lack a main would get the archive's, which is a MODEL's.
	if runtime := filepath.Join(root.TargetDir(r.tree, b.Target), root.RuntimeArchive); form == startup.Program && system.Exists(runtime) {
		options.Inputs = append(options.Inputs, inprocess.Input{Name: runtime, LastResort: true})
	}
	err = inprocess.Exec(options, slices.Concat([]string{r.options.Name}, r.options.Args))
	// The linker words its own errors, and has the last word on whether the objects link.
	if _, faulty := errors.AsType[*inprocess.LinkError](err); faulty || errors.Is(err, inprocess.ErrNeedsProcess) {
		return nil
	}
	return err
}

// addCLibrary gives objects the C library that they would have had in process, if their target has one.
func addCLibrary(b *chain.Build) {
	if b.Target.OS != target.Linux || b.Sysroot != "" || slices.Contains(b.Libraries, "-lc") {
		return
	}
	if _, err := system.FindCLibrary(slices.Concat(b.LibraryDirs, system.LibraryDirs("", b.Target.Arch)), b.Target.Arch); err == nil {
		b.Libraries = append(b.Libraries, "-lc")
	}
}
