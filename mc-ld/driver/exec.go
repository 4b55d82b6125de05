package driver

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"mc/lib/root"
	"mc/lib/target"
	"mc/mc-ld/link"
	"mc/mc-ld/options"
)

// runBuild replaces this process with a command whose compilers and makefiles find mc-ld as their linker.
func runBuild(command []string) error {
	if len(command) == 0 {
		return errors.New("--run needs a command, as in: mc-ld --run make")
	}
	tree, err := root.Find()
	if err != nil {
		return err
	}
	dir := filepath.Join(tree, "libexec", "mc", "run")
	if _, err := os.Stat(filepath.Join(dir, "ld")); err != nil {
		return fmt.Errorf("the toolchain is not fully installed: %w", err)
	}
	if strings.Contains(dir, ":") {
		return fmt.Errorf("%s cannot go in a search path, since its name has a colon", dir)
	}
	// gcc and clang search COMPILER_PATH, for links and for -print-prog-name alike. A makefile's $(LD) uses PATH.
	for _, variable := range []string{"COMPILER_PATH", "PATH"} {
		if err := os.Setenv(variable, strings.TrimSuffix(dir+":"+os.Getenv(variable), ":")); err != nil {
			return err
		}
	}
	path, err := exec.LookPath(command[0])
	if err != nil {
		return fmt.Errorf("cannot run %s: %w", command[0], errors.Unwrap(err))
	}
	return fmt.Errorf("cannot run %s: %w", path, syscall.Exec(path, command, os.Environ()))
}

// handedOver is set for the linker that takes a link over, in case it is another copy of this one.
const handedOver = "MC_LD_HANDED_OVER"

// handOver replaces this process with the system's linker, which can have the compiler finish an object of IR.
func (d *driver) handOver(needs *link.NeedsLTOError, expanded []string) error {
	if !d.gnu {
		return fmt.Errorf("%w; link it through the compiler, or compile it without -flto or with -ffat-lto-objects", needs)
	}
	path, ok := d.systemLinker()
	if !ok || os.Getenv(handedOver) != "" {
		return fmt.Errorf("%w, and there is no other linker to compile it; compile it without -flto or with -ffat-lto-objects", needs)
	}
	args, without := d.args, "" // with their response files, which may hold more than a command line can
	if kept, dropped := options.Portable(expanded); len(dropped) > 0 {
		args, without = kept, ", without "+strings.Join(dropped, " ")
	}
	if !d.NoWarnings {
		fmt.Fprintf(os.Stderr, "%s: note: %s needs link-time optimisation, so %s does this link%s\n", program, needs.File, path, without)
	}
	err := syscall.Exec(path, slices.Concat([]string{path}, args), append(os.Environ(), handedOver+"=1"))
	return fmt.Errorf("cannot run %s: %w", path, err)
}

// systemLinker finds the linker that the compiler would have run without this one.
func (d *driver) systemLinker() (string, bool) {
	var candidates []string
	add := func(variable string, names ...string) {
		for _, name := range names {
			for _, dir := range filepath.SplitList(os.Getenv(variable)) {
				if filepath.IsAbs(dir) {
					candidates = append(candidates, filepath.Join(dir, name))
				}
			}
		}
	}
	// GNU ld compiles IR only through the plugin that the compiler names; lld has LLVM built in, but not gcc.
	if d.Plugin != "" {
		arch := d.defaultArch()
		add("COMPILER_PATH", "ld")
		add("PATH", arch.GNUTriple()+"-ld")
		if host := target.Host().Arch; arch == host || arch == target.I386 && host == target.X86_64 {
			add("PATH", "ld", "ld.bfd", "ld.gold")
		}
	}
	if !strings.Contains(d.Plugin, "liblto_plugin") {
		add("PATH", "ld.lld")
	}
	self, _ := os.Executable()
	selfInfo, _ := os.Stat(self)
	for _, path := range candidates {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 && !os.SameFile(info, selfInfo) {
			return path, true
		}
	}
	return "", false
}
