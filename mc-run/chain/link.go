package chain

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mc/lib/target"
)

func isSearched(library string) bool { return strings.HasPrefix(library, "-l") }

// sharedDirs returns the folders in which the product's own shared objects lie.
func (b *Build) sharedDirs() []string {
	var dirs []string
	for _, path := range slices.Concat(b.Inputs, b.Libraries) {
		if !isSearched(path) && isShared(path) && !slices.Contains(dirs, filepath.Dir(path)) {
			dirs = append(dirs, filepath.Dir(path))
		}
	}
	for _, dir := range b.LibraryDirs {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (b *Build) dynamic() bool {
	searches := slices.ContainsFunc(b.Libraries, isSearched) && b.Sysroot == ""
	return b.Linkage == Dynamic || b.Linkage != Static && searches || slices.ContainsFunc(slices.Concat(b.Inputs, b.Libraries), isShared)
}

// linkArgs returns what mc-ld is told besides the output.
func (b *Build) linkArgs(objects []string) (args []string) {
	add := func(wanted bool, words ...string) {
		if wanted {
			args = append(args, words...)
		}
	}
	add(b.Kind == Object, "-r")
	add(b.Kind == Shared, "--shared", "--soname="+cmp.Or(b.Soname, filepath.Base(b.Out)))
	add((b.Kind == "" || b.Kind == Executable) && b.dynamic(), "--dynamic")
	add(b.Linkage == Static, "--static")
	add(b.SystemRoot != "", "--sys-root="+b.SystemRoot)
	add(b.NoConfig, "--no-config")
	if b.Kind == Object {
		return append(args, objects...)
	}
	for _, dir := range b.sharedDirs() {
		add(true, "-L", Operand(dir))
		add(b.dynamic() && b.Target.OS != target.MELF, "-rpath", b.runPath(dir))
	}
	for _, word := range slices.Concat(objects, b.libraryWords()) {
		if !isSearched(word) && isShared(word) {
			word = "-l:" + filepath.Base(word) // one with no soname would be recorded by its path from here
		}
		add(true, word)
	}
	if b.Sysroot != "" {
		has := func(name string) bool {
			_, err := os.Stat(Under(b.Dir, Under(b.Sysroot, name)))
			return err == nil
		}
		add(true, "--sysroot="+b.Sysroot, "-L", Operand(b.Sysroot), "-lc")
		add(has("libgcc.a"), "-lgcc")
	}
	return args
}

func (b *Build) libraryWords() []string {
	words := slices.Clone(b.Libraries)
	for i, library := range words {
		if !isSearched(library) {
			words[i] = Operand(library)
		}
	}
	return words
}

// runPath returns how the product finds a folder of libraries: from its own place, so that the two can move together.
func (b *Build) runPath(dir string) string {
	resolve := func(path string) string {
		path, _ = filepath.Abs(Under(b.Dir, path)) // with no current folder the link fails anyway
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
		parent, _ := filepath.EvalSymlinks(filepath.Dir(path)) // the output's folder is yet to be made
		return filepath.Join(cmp.Or(parent, filepath.Dir(path)), filepath.Base(path))
	}
	if b.Out != "" && !filepath.IsAbs(dir) {
		if relative, err := filepath.Rel(resolve(filepath.Dir(b.Out)), resolve(dir)); err == nil {
			return "$ORIGIN/" + relative
		}
	}
	return resolve(dir)
}

// Placeholders lists what may stand in a linker's arguments.
var Placeholders = []string{"{out}", "{obj}", "{libs}", "{sysroot}"}

// expand returns LinkerArgs with their placeholders filled. A word is repeated for each item of a list that it names.
func (b *Build) expand(out string, objects []string) (args []string) {
	var libraries []string
	for _, dir := range b.LibraryDirs {
		libraries = append(libraries, "-L"+Operand(dir))
	}
	values := [][]string{{out}, objects, append(libraries, b.libraryWords()...), {Operand(b.Sysroot)}}
	var fill func(done, rest string)
	fill = func(done, rest string) {
		for at := range len(rest) {
			for i, name := range Placeholders {
				if after, ok := strings.CutPrefix(rest[at:], name); ok {
					for _, value := range values[i] {
						fill(done+rest[:at]+value, after)
					}
					return
				}
			}
		}
		args = append(args, done+rest)
	}
	for _, word := range b.LinkerArgs {
		fill("", word)
	}
	return args
}
