//go:build linux && (amd64 || arm64)

package inprocess

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"mc/mc-ld/link"
)

// host answers the linker's requests, and owns what they have taken from the process.
type host struct {
	options   *Options
	resolved  map[string]uintptr // what Options.Resolve has said
	asked     map[string]bool
	libraries []library
	memory    mapping
	tls       uintptr // the handle of the module that holds the thread-local block
	frames    uintptr // the unwind records that libgcc knows of
	forget    uintptr // and its function that takes them back
}

type library struct {
	path   string
	handle uintptr
}

func newHost(options *Options) (*host, error) {
	if libc().dlvsym == 0 {
		return nil, link.NeedsProcess("its C library is not glibc")
	}
	return &host{options: options, resolved: map[string]uintptr{}, asked: map[string]bool{}}, nil
}

func (h *host) handleOf(path string) uintptr {
	if i := slices.IndexFunc(h.libraries, func(l library) bool { return l.path == path }); i >= 0 {
		return h.libraries[i].handle
	}
	return 0
}

// Open implements link.Host.
func (h *host) Open(path string) error {
	if h.handleOf(path) != 0 {
		return nil
	}
	absolute, err := filepath.Abs(path) // the loader would search for a bare name
	if err != nil {
		return err
	}
	handle, err := dlopen(absolute)
	if err != nil {
		return link.NeedsProcess("%w", err)
	}
	h.libraries = append(h.libraries, library{path, handle})
	return nil
}

// Resolve implements link.Host.
func (h *host) Resolve(wanted link.Import) uint64 {
	if !h.asked[wanted.Name] && h.options.Resolve != nil {
		h.resolved[wanted.Name] = h.options.Resolve(wanted.Name)
	}
	h.asked[wanted.Name] = true
	addr := h.resolved[wanted.Name]
	switch {
	case addr != 0:
	case wanted.Library != "":
		addr = lookUp(h.handleOf(wanted.Library), wanted.Name, wanted.Version)
	case h.options.CLibrary:
		addr = h.search(wanted.Name, wanted.Version)
	}
	return uint64(addr)
}

// search looks in what the process has loaded for all to see, then in the libraries and their dependencies.
func (h *host) search(name, version string) uintptr {
	addr := lookUp(purego.RTLD_DEFAULT, name, version)
	for i := 0; addr == 0 && i < len(h.libraries); i++ {
		addr = lookUp(h.libraries[i].handle, name, version)
	}
	return addr
}

func (h *host) imports(name string) bool { return h.asked[name] }

// activate takes an image from writable to executable, binds its ifuncs, and shows it to the unwinder.
func (h *host) activate(image *link.Image) error {
	if err := protect(h.memory.start, h.memory.size, unix.PROT_NONE); err != nil {
		return err
	}
	for _, p := range image.Segments {
		if elf.ProgType(p.Type) != elf.PT_LOAD {
			continue
		}
		access := unix.PROT_READ
		switch elf.ProgFlag(p.Flags) &^ elf.PF_R {
		case elf.PF_W:
			access |= unix.PROT_WRITE
		case elf.PF_X:
			access |= unix.PROT_EXEC // on AArch64 the kernel now cleans the instruction cache
		case elf.PF_W | elf.PF_X:
			return link.NeedsProcess("a section is both writable and executable")
		}
		if err := protect(p.Vaddr, p.Memsz, access); err != nil {
			return err
		}
	}
	for _, indirect := range image.Indirect {
		*at[uintptr](uintptr(indirect.Slot)) = choose(indirect.Resolver)
	}
	for _, p := range image.Segments {
		if end := pageStart(p.Vaddr + p.Memsz); elf.ProgType(p.Type) == elf.PT_GNU_RELRO && end > p.Vaddr {
			if err := protect(p.Vaddr, end-p.Vaddr, unix.PROT_READ); err != nil {
				return err
			}
		}
	}
	if register := h.search("__register_frame", ""); register != 0 && image.Frames != 0 {
		h.frames, h.forget = uintptr(image.Frames), h.search("__deregister_frame", "")
		call(register, h.frames)
	}
	return nil
}

var ownArguments = sync.OnceValue(func() uintptr { return cStrings(os.Args) })

func environment() uintptr { return *at[uintptr](lookUp(purego.RTLD_DEFAULT, "environ", "")) }

// construct gives constructors the arguments of the process, as glibc does.
func (h *host) construct(constructors []uint64) {
	for _, constructor := range constructors {
		call(uintptr(constructor), uintptr(len(os.Args)), ownArguments(), environment())
	}
}

func (h *host) runExitFunctions(handle uint64) { call(libc().finalize, uintptr(handle)) }

func (h *host) release() error {
	if h.forget != 0 {
		call(h.forget, h.frames)
	}
	errs := []error{h.memory.unmap(), h.releaseTLS()}
	for _, l := range slices.Backward(h.libraries) {
		if err := purego.Dlclose(l.handle); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", l.path, err))
		}
	}
	*h = host{}
	return errors.Join(errs...)
}
