// Package chain turns the description of a build into commands, and runs them or prints them as a shell script.
package chain

import (
	"path/filepath"
	"strings"

	"mc/lib/target"
)

// Kind is what a build makes.
type Kind string

// The kinds, as mc.toml spells them. An empty kind means an executable.
const (
	Executable Kind = "exe"
	Object     Kind = "obj"
	Archive    Kind = "archive"
	Shared     Kind = "shared"
)

// Linkage says whether -l may find shared objects.
type Linkage string

// The linkages. With neither, a link is dynamic if it names a library with -l and has no Sysroot.
const (
	Static  Linkage = "static"
	Dynamic Linkage = "dynamic"
)

// Build describes what to make. Its relative paths start at Dir.
type Build struct {
	Dir string // where the tools run; empty for the current folder

	Kind   Kind
	Inputs []string // sources, objects and libraries
	Out    string   // empty for a temporary executable
	Soname string   // of a shared object; the default is Out's last part

	Target      target.Target
	HasTarget   bool // otherwise each tool uses its own default
	IncludeDirs []string
	Settings    []string // NAME[=VALUE], for #if
	Debug       bool

	Libraries   []string // each a path, or -lNAME
	LibraryDirs []string
	Linkage     Linkage
	Sysroot     string // holds a C library
	SystemRoot  string // for mc-ld
	NoConfig    bool   // likewise

	// Linker is a command that links with LinkerArgs and nothing else. Without one, they are added to mc-ld's.
	Linker     string
	LinkerArgs []string
}

func isMC(path string) bool { return path == "-" || filepath.Ext(path) == ".mc" }

func isIR(path string) bool { return filepath.Ext(path) == ".ir" || filepath.Ext(path) == ".ssa" }

// IsSource reports whether a file's name says that it must be compiled. Standard input, "-", holds .mc.
func IsSource(path string) bool { return isMC(path) || isIR(path) }

func isShared(path string) bool {
	return strings.HasSuffix(strings.TrimRight(path, ".0123456789"), ".so")
}

// IsInput reports whether a file's name says that a program can be built from it.
func IsInput(path string) bool {
	return IsSource(path) || isShared(path) || filepath.Ext(path) == ".o" || filepath.Ext(path) == ".a"
}

// Stem returns a file's name without its folder and suffix.
func Stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// Under returns a path that is relative to dir as seen from outside it. It keeps "..", which may leave a linked folder.
func Under(dir, path string) string {
	if dir == "" || dir == "." || path == "" || filepath.IsAbs(path) {
		return path
	}
	return strings.TrimSuffix(dir, "/") + "/" + path
}

// Operand spells a path so that no tool takes it for an option, a response file or a path in a sysroot.
func Operand(path string) string {
	if len(path) > 1 && strings.ContainsAny(path[:1], "-@=$") {
		return "./" + path
	}
	return path
}
