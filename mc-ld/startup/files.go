package startup

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"mc/lib/mem"
	"mc/lib/root"
	"mc/lib/target"
	"mc/mc-ld/config"
	"mc/mc-ld/system"
)

// Plan holds what is added around the user's inputs.
type Plan struct {
	before, libraries, after []config.Input
	err                      error
}

// file returns an input that the link cannot do without.
func (p *Plan) file(dir, name string) config.Input {
	path := filepath.Join(dir, name)
	contents, err := mem.Open(path)
	if fault, ok := errors.AsType[*fs.PathError](err); ok && p.err == nil {
		p.err = fmt.Errorf("cannot read the start file %s: %w", path, fault.Err)
	}
	return config.Input{Name: path, Data: contents.Data}
}

// AddOwn adds the toolchain's start files for a PROGRAM or a MODEL from dir. No other folder stands in for it.
func (p *Plan) AddOwn(dir string, form Form) {
	first := "crt0.o"
	if form == Model {
		first = "crt1.o"
	}
	p.before = append(p.before, p.file(dir, first), p.file(dir, "crti.o"))
	p.after = append(p.after, p.file(dir, "crtn.o"))
}

// AddModelMain adds the main function that drives a MODEL under a C library's start files.
func (p *Plan) AddModelMain(dir string) { p.before = append(p.before, p.file(dir, "crtmodel.o")) }

// AddRuntime adds the runtime archive in dir, if there is one, to be searched last.
func (p *Plan) AddRuntime(dir string) {
	if system.Exists(filepath.Join(dir, root.RuntimeArchive)) {
		in := p.file(dir, root.RuntimeArchive)
		in.LastResort = true
		p.libraries = append(p.libraries, in)
	}
}

// Apply rewrites the inputs of a link.
func (p *Plan) Apply(cfg *config.Config) error {
	cfg.Inputs = slices.Concat(p.before, cfg.Inputs, p.libraries, p.after)
	return p.err
}

// NamedCLibrary returns the input that names a C library, if there is one.
func NamedCLibrary(inputs []config.Input) (config.Input, bool) {
	for _, in := range inputs {
		name := filepath.Base(strings.TrimPrefix(in.Name, ":"))
		if in.Kind == config.Library && in.Name == "c" ||
			(in.Kind == config.Library || in.Kind == config.File) && (name == "libc.a" || name == "libc.so" || name == "libc.so.6") {
			return in, true
		}
	}
	return config.Input{}, false
}

// Hosted describes a link against a C library.
type Hosted struct {
	Arch        target.Arch
	Library     system.CLibrary
	CompilerDir string // may be empty
	Static      bool   // the C library is linked in
}

// FindHosted finds the C library that an input names. dirs is the search path.
func FindHosted(named config.Input, dirs []string, arch target.Arch, compilerDir string) (Hosted, error) {
	if named.Kind == config.File {
		dirs = slices.Concat([]string{filepath.Dir(named.Name)}, dirs)
	}
	lib, err := system.FindCLibrary(dirs, arch)
	static := named.Static || !lib.Shared || strings.HasSuffix(named.Name, ".a")
	return Hosted{arch, lib, compilerDir, static}, err
}

// AddCStart adds the start files of a C library and its compiler, and names its interpreter.
func (p *Plan) AddCStart(cfg *config.Config, h Hosted) {
	first, begin, end := "crt1.o", "crtbegin.o", "crtend.o"
	switch {
	case cfg.Kind == config.PIE && h.Static:
		first, begin, end = "rcrt1.o", "crtbeginS.o", "crtendS.o" // the program relocates itself
		cfg.NoInterpreter = true
	case cfg.Kind == config.PIE:
		first, begin, end = "Scrt1.o", "crtbeginS.o", "crtendS.o"
	case h.Static:
		begin = "crtbeginT.o"
	}
	p.before = append(p.before, p.file(h.Library.Dir, first), p.file(h.Library.Dir, "crti.o"))
	if h.CompilerDir != "" {
		p.before = append(p.before, p.file(h.CompilerDir, begin))
		p.after = append(p.after, p.file(h.CompilerDir, end))
	}
	p.after = append(p.after, p.file(h.Library.Dir, "crtn.o"))
}

// AddCSupport adds what code that uses a C library expects: the compiler's support libraries and the unwind header.
func (p *Plan) AddCSupport(cfg *config.Config, h Hosted) {
	cfg.EHFrameHdr = true
	musl := h.Library.Interpreter != ""
	if musl && !h.Static && cfg.Kind != config.Shared && cfg.Interpreter == "" {
		cfg.Interpreter = h.Library.Interpreter
	}
	unwinder := "libgcc_s.so"
	if h.Static || musl { // a shared libgcc may belong to glibc
		unwinder = "libgcc_eh.a"
	}
	for _, name := range []string{"libgcc.a", unwinder} {
		if path := filepath.Join(h.CompilerDir, name); h.CompilerDir != "" && system.Exists(path) {
			p.libraries = append(p.libraries, config.Input{Name: path, AsNeeded: true})
		}
	}
}
