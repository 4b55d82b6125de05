// Package system knows where Linux distributions keep libraries, and what a C library needs in order to start.
package system

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mc/lib/target"
)

// LibraryDirs returns the folders under sysroot that may hold an architecture's libraries, native or cross,
// in GNU ld's order.
func LibraryDirs(sysroot string, arch target.Arch) []string {
	triple, multiarch, sized := arch.GNUTriple(), arch.GNUTriple(), "lib64"
	if arch == target.I386 {
		multiarch = "i386-linux-gnu"
	}
	if arch.PtrSize() == 4 {
		sized = "lib32"
	}
	libs := []string{"lib/" + multiarch, sized, "lib"}
	sysroot = strings.TrimSuffix(sysroot, "/")
	dirs := make([]string, 0, 3*len(libs)+2)
	for _, lib := range libs {
		dirs = append(dirs, sysroot+"/usr/local/"+lib, sysroot+"/"+lib, sysroot+"/usr/"+lib)
	}
	return append(dirs, sysroot+"/usr/"+triple+"/"+sized, sysroot+"/usr/"+triple+"/lib")
}

// CompilerDir returns the folder of the newest gcc's crtbegin.o and support libraries, or "" if there is none.
func CompilerDir(sysroot string, arch target.Arch) string {
	var best string
	var newest []int
	for _, top := range []string{"/usr/lib/gcc", "/usr/lib64/gcc", "/usr/lib/gcc-cross"} {
		top = filepath.Join(sysroot, top)
		for _, triple := range entries(top) {
			if !suits(triple, arch) {
				continue
			}
			for _, name := range entries(top + "/" + triple) {
				dir := top + "/" + triple + "/" + name
				if version := versionOf(name); slices.Compare(version, newest) > 0 && Exists(dir+"/crtbegin.o") {
					best, newest = dir, version
				}
			}
		}
	}
	return best
}

// suits reports whether a triple, with whatever vendor, means Linux on an architecture.
func suits(triple string, arch target.Arch) bool {
	cpu, rest, _ := strings.Cut(triple, "-")
	named, ok := target.ParseArch(cpu)
	return ok && named == arch && strings.Contains(rest, "linux") &&
		!strings.HasSuffix(rest, "x32") && !strings.HasSuffix(rest, "eabi")
}

func versionOf(name string) (parts []int) {
	for part := range strings.SplitSeq(name, ".") {
		n, _ := strconv.Atoi(part) // anything else is oldest
		parts = append(parts, n)
	}
	return parts
}

// entries returns the names in a folder, which need not exist.
func entries(dir string) []string {
	list, _ := os.ReadDir(dir)
	names := make([]string, len(list))
	for i, entry := range list {
		names[i] = entry.Name()
	}
	return names
}

// Exists reports whether there is a file at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
