// Package launch replaces this process with a program: directly, through QEMU's user mode, or through the MELF loader.
// Nothing stays between the program and its caller, so streams, signals and the exit status need no passing on.
package launch

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"mc/lib/elffile"
	"mc/lib/melf"
	"mc/lib/mem"
	"mc/lib/target"
)

// Options says how a program is to run.
type Options struct {
	Name string   // what it is called, in its arguments and in messages
	Args []string // the rest of its arguments

	LibraryDirs []string // searched first for shared objects
	Sysroot     string   // may hold the dynamic loader of a C library
	SystemRoot  string   // holds MELF libraries; the default is mc-ld's
	NoConfig    bool     // find that without reading mc-ld.conf

	Steps    uint64 // how often a MODEL's life may be called
	HasSteps bool
}

// File runs the executable at path. It returns only an error.
func File(path string, options Options) error {
	contents, err := mem.Open(path)
	if err != nil {
		return err
	}
	p := &process{Options: options, path: path}
	if !strings.Contains(path, "/") || path[0] == '-' {
		p.path = "./" + path
	}
	if err := p.start(contents.Data); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Image runs an executable that is in no file. It returns only an error.
func Image(data []byte, options Options) error {
	p := &process{Options: options}
	if err := p.start(data); err != nil {
		return fmt.Errorf("%s: %w", p.Name, err)
	}
	return nil
}

// process is a program on its way to running.
type process struct {
	Options
	path        string
	memory      *os.File // that path leads to, if the program has no file
	arch        target.Arch
	interpreter string
}

func (p *process) start(data []byte) error {
	if !elffile.Is(data) {
		return errors.New("is not an executable, a project, or a file that a program can be built from")
	}
	var f elffile.File
	if err := f.ParseHeader(data); err != nil {
		return err
	}
	var known bool
	h := &f.Header
	if p.arch, known = target.ArchOf(elf.Machine(h.Machine)); !known || f.Big || f.Is64 != (p.arch.PtrSize() == 8) {
		return fmt.Errorf("is for %s (%s, %s), which is not a target", elf.Machine(h.Machine), elf.Class(h.Ident[elf.EI_CLASS]), elf.Data(h.Ident[elf.EI_DATA]))
	}
	if runtime.GOOS != "linux" {
		return errors.New("programs run only on Linux; --build makes them anywhere")
	}
	if elf.OSABI(h.Ident[elf.EI_OSABI]) == melf.OSABI {
		return p.startMELF(data)
	}
	if err := p.examine(&f); err != nil {
		return err
	}
	if p.path == "" {
		if err := p.hold(func(file io.WriterAt, _ int) error { _, err := file.WriteAt(data, 0); return err }); err != nil {
			return err
		}
	} else if err := unix.Access(p.path, unix.X_OK); err != nil { // QEMU would not say why it fails
		return fmt.Errorf("cannot be executed: %w", err)
	}
	if p.HasSteps {
		if err := os.Setenv("MC_STEPS", strconv.FormatUint(p.Steps, 10)); err != nil {
			return err
		}
	}
	return p.exec()
}

// examine checks that a plain ELF file can run, and finds its interpreter.
func (p *process) examine(f *elffile.File) error {
	if kind := elf.Type(f.Header.Type); kind != elf.ET_EXEC && (kind != elf.ET_DYN || f.Header.Entry == 0) {
		return fmt.Errorf("is not an executable: it has type %s and no entry point", kind)
	}
	segments, err := f.Segments()
	for _, s := range segments {
		contents, whole := f.Range(s.Off, s.Filesz)
		if kind := elf.ProgType(s.Type); kind == elf.PT_INTERP {
			p.interpreter = mem.CString(contents, 0)
		} else if kind == elf.PT_LOAD && s.Filesz > 0 && !whole {
			return errors.New("is cut short")
		}
	}
	return err
}

// hold puts the program in a file that has no name. write is told the file's descriptor.
func (p *process) hold(write func(file io.WriterAt, descriptor int) error) (err error) {
	if p.memory, err = memoryFile(); err == nil {
		p.path = "/proc/self/fd/" + strconv.Itoa(int(p.memory.Fd()))
		err = write(p.memory, int(p.memory.Fd()))
	}
	if err != nil {
		return fmt.Errorf("cannot hold the program in memory: %w", err)
	}
	return nil
}

// keepOpen lets the program's file outlast this command, for whatever will open it next.
func (p *process) keepOpen() {
	if p.memory != nil {
		_, _ = unix.FcntlInt(p.memory.Fd(), unix.F_SETFD, 0) // it is open, so this cannot fail
	}
}

func (p *process) exec() error {
	prefix, err := p.loaderPrefix()
	if err != nil {
		return err
	}
	var libraryPath string
	if len(p.LibraryDirs) > 0 && p.interpreter != "" {
		libraryPath = strings.TrimSuffix(strings.Join(p.LibraryDirs, ":")+":"+os.Getenv("LD_LIBRARY_PATH"), ":")
	}
	if !p.native() {
		return p.emulate(prefix, libraryPath)
	}
	if libraryPath != "" {
		if err := os.Setenv("LD_LIBRARY_PATH", libraryPath); err != nil {
			return err
		}
	}
	if prefix != "" { // the kernel knows of no prefix, but loaders can be run as commands
		p.keepOpen()
		loader := filepath.Join(prefix, p.interpreter)
		return p.become(loader, loader, "--argv0", p.Name, p.path)
	}
	return p.become(p.path, p.Name)
}

func (p *process) native() bool {
	host, ours := target.ParseArch(runtime.GOARCH)
	return ours && host == p.arch
}

func (p *process) emulate(prefix, libraryPath string) error {
	name := "qemu-" + p.arch.String()
	qemu, err := exec.LookPath(name)
	if err != nil {
		if qemu, err = exec.LookPath(name + "-static"); err != nil {
			return fmt.Errorf("is for %s, and running it needs %s, which is not installed; it is in the package qemu-user", p.arch, name)
		}
	}
	args := []string{name, "-0", p.Name}
	if prefix != "" {
		args = append(args, "-L", prefix)
	}
	if libraryPath != "" { // QEMU's own libraries must not come from there
		args = append(args, "-E", "LD_LIBRARY_PATH="+libraryPath)
	}
	p.keepOpen()
	return p.become(qemu, append(args, p.path)...)
}

// become executes path with the given words ahead of the program's arguments.
func (p *process) become(path string, words ...string) error {
	err := syscall.Exec(path, slices.Concat(words, p.Args), os.Environ())
	runtime.KeepAlive(p.memory)
	return fmt.Errorf("cannot execute %s: %w", words[0], err)
}

// loaderPrefix returns the folder under which the program's interpreter lies, which is empty for the root.
func (p *process) loaderPrefix() (string, error) {
	if p.interpreter == "" {
		return "", nil
	}
	holds := func(prefix string) bool { return unix.Access(filepath.Join(prefix, p.interpreter), unix.R_OK) == nil }
	prefixes := []string{p.Sysroot}
	if !p.native() {
		prefixes = append(prefixes, os.Getenv("QEMU_LD_PREFIX"), "/usr/"+p.arch.GNUTriple())
	}
	for _, prefix := range prefixes {
		if prefix != "" && holds(prefix) {
			return filepath.Abs(prefix)
		}
	}
	if holds("") {
		return "", nil
	}
	cure := "name the folder that holds it with --sysroot"
	if !p.native() && strings.Contains(p.interpreter, "ld-linux") {
		debian := map[target.Arch]string{target.X86_64: "amd64", target.I386: "i386", target.AArch64: "arm64", target.ARM: "armhf"}
		cure = "install the package libc6-" + debian[p.arch] + "-cross, or " + cure
	}
	return "", fmt.Errorf("needs the dynamic loader %q, which is missing; %s", p.interpreter, cure)
}
