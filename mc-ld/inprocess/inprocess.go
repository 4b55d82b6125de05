// Package inprocess links objects and archives into the memory of the calling process, so that a Go program can call
// the functions in them. It takes the ELF and Mach-O objects that mc-ld does, and is the same linker.
//
//	image, err := inprocess.Link(inprocess.Options{Inputs: []inprocess.Input{{Name: "sum.o"}}})
//	...
//	defer image.Close()
//	sum, err := inprocess.Func[func(a, b int32) int32](image, "sum")
//
// It works on Linux with glibc, on x86-64 and AArch64, and needs no cgo. Linked code has all the rights of the process,
// and a fault in it ends the process.
package inprocess

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"mc/lib/target"
	"mc/mc-ld/config"
	"mc/mc-ld/link"
	"mc/mc-ld/startup"
	"mc/mc-ld/system"
)

// Input is an object, an archive or a shared object.
type Input struct {
	Name string // its path, or only its name in messages if Data is set
	// Data holds the contents of an object or archive that is not to be read from a file. The image does not keep it.
	Data []byte

	Library    bool // search for it, as -lName does
	Whole      bool // link every member of the archive
	LastResort bool // search the archive only for what nothing else defines, the C library included
}

// Options describes a link.
type Options struct {
	Inputs     []Input
	SearchDirs []string // for libraries, ahead of the system's folders

	// Resolve, if not nil, returns the address of a symbol that no linked object defines, or 0. It is asked once for
	// each, ahead of shared objects and the C library. purego.NewCallback gives a Go function an address.
	Resolve func(name string) uintptr
	// CLibrary takes what is left from the C library of the process, and from the compiler's support libraries.
	CLibrary bool

	// Keep names symbols that must be defined. They extract archive members, and survive GCSections.
	Keep []string
	// GCSections drops what neither Keep nor a constructor or destructor leads to.
	GCSections bool
}

// ErrNeedsProcess is in the chain of an error about code that would work in an executable of its own, but not here.
var ErrNeedsProcess = link.ErrNeedsProcess

// LinkError lists what the linker found wrong with the inputs.
type LinkError struct{ Messages []string }

func (e *LinkError) Error() string { return strings.Join(e.Messages, "\n") }

const program = "link"

// messageWriter collects the linker's messages, which come one to a Write.
type messageWriter LinkError

func (w *messageWriter) Write(line []byte) (int, error) {
	w.Messages = append(w.Messages, strings.TrimSuffix(strings.TrimPrefix(string(line), program+": error: "), "\n"))
	return len(line), nil
}

// linkInto links twice if it must. Most code needs no support library, and finding those takes longer than a small link.
func (o *Options) linkInto(host link.Host) (*link.Image, error) {
	image, err := o.attempt(host, false)
	more := o.CLibrary || slices.ContainsFunc(o.Inputs, func(in Input) bool { return in.LastResort })
	if _, faulty := errors.AsType[*LinkError](err); faulty && more {
		return o.attempt(host, true)
	}
	return image, err
}

func (o *Options) attempt(host link.Host, withSupport bool) (*link.Image, error) {
	var messages LinkError
	cfg := config.Config{
		Stderr: (*messageWriter)(&messages), Program: program, NoWarnings: true,
		Arch: target.Host().Arch, HasArch: true, SearchDirs: o.SearchDirs, SystemDirs: systemDirs,
		RequireDefined: o.Keep, GCSections: o.GCSections,
	}
	for _, in := range o.Inputs {
		kind := config.File
		if in.Library {
			kind = config.Library
		}
		if withSupport || !in.LastResort {
			cfg.Inputs = append(cfg.Inputs, config.Input{Kind: kind, Name: in.Name, Data: in.Data, WholeArchive: in.Whole, LastResort: in.LastResort})
		}
	}
	if withSupport && o.CLibrary {
		addSupport(&cfg)
	}
	image, err := link.InMemory(cfg, host)
	if errors.Is(err, link.ErrReported) {
		return nil, &messages
	}
	return image, err
}

func systemDirs(arch target.Arch) []string {
	dirs := system.LibraryDirs("", arch)
	if dir := system.CompilerDir("", arch); dir != "" {
		return slices.Insert(dirs, 0, dir)
	}
	return dirs
}

// addSupport adds what a compiler driver would, as far as it is installed. A few of the C library's own functions,
// such as atexit, exist only in an archive that its script names.
func addSupport(cfg *config.Config) {
	if libc, err := system.FindCLibrary(system.LibraryDirs("", cfg.Arch), cfg.Arch); err == nil && libc.Shared {
		cfg.Inputs = append(cfg.Inputs, config.Input{Name: filepath.Join(libc.Dir, "libc.so")})
	}
	var plan startup.Plan
	plan.AddCSupport(cfg, startup.Hosted{Arch: cfg.Arch, CompilerDir: system.CompilerDir("", cfg.Arch)})
	_ = plan.Apply(cfg) // only start files can be missing
}
