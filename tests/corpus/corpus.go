// Package corpus holds small C programs that each lean on one thing a linker or loader must do.
//
// A case is a txtar file in cases/. Its program defines
//
//	int test_main(void);       // runs after the constructors, and returns 0 if all is well
//	int test_post_fini(void);  // optional: the same, after the destructors
//
// and calls nothing in the C library. Above the sources come a description, on lines that start with #, and settings:
//
//	cflags: FLAG...     for the compiler
//	gc: yes             link with --gc-sections
//	archive: FILE...    these sources go into an archive
//	whole: yes          link it with --whole-archive
//	present: SYMBOL...  must be in the output
//	absent: SYMBOL...   must not be
//	aarch64: RELOC...   the AArch64 objects contain these, without their R_AARCH64_ prefix
//	undefined: SYMBOL   the link must fail, naming it
package corpus

import (
	"embed"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"mc/lib/target"
	"mc/tests/toolchain"
)

//go:embed cases/*.txtar
var files embed.FS

// Case is one program. The package comment explains its settings.
type Case struct {
	Name            string
	Sources         []txtar.File
	CFlags          []string
	GC, Whole       bool
	Archived        []string
	Present, Absent []string
	AArch64Relocs   []string
	Undefined       string
}

// Cases returns every case, by name.
func Cases(t testing.TB) []Case {
	t.Helper()
	entries, err := files.ReadDir("cases")
	if err != nil {
		t.Fatal(err)
	}
	var cases []Case
	for _, entry := range entries {
		text, err := files.ReadFile(path.Join("cases", entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		cases = append(cases, parse(t, strings.TrimSuffix(entry.Name(), ".txtar"), text))
	}
	return cases
}

func parse(t testing.TB, name string, text []byte) Case {
	archive := txtar.Parse(text)
	c := Case{Name: name, Sources: archive.Files}
	for line := range strings.Lines(string(archive.Comment)) {
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		switch values := words[1:]; words[0] {
		case "cflags:":
			c.CFlags = values
		case "gc:":
			c.GC = true
		case "archive:":
			c.Archived = values
		case "whole:":
			c.Whole = true
		case "present:":
			c.Present = values
		case "absent:":
			c.Absent = values
		case "aarch64:":
			c.AArch64Relocs = values
		case "undefined:":
			c.Undefined = strings.Join(values, " ")
		default:
			t.Fatalf("%s: unknown setting %q", name, words[0])
		}
	}
	return c
}

// Built is a compiled case. Its paths are absolute.
type Built struct {
	Dir     string
	Objects []string // in link order, without the archive's members
	Archive string   // or ""
	// Args holds what a linker must be given: the options, the objects and the archive.
	Args []string
}

// Compile builds the case with gcc in a new folder. Code is position-dependent unless the flags say otherwise.
func (c *Case) Compile(t testing.TB, arch target.Arch, flags ...string) Built {
	t.Helper()
	gcc := []string{arch.GNUTriple() + "-gcc", "-c", "-O1", "-fno-pie", "-fno-inline", "-fno-section-anchors", "-Wall", "-Werror"}
	return c.build(t, slices.Concat(gcc, c.CFlags, flags), []string{arch.GNUTriple() + "-ar"})
}

// Darwin holds clang's option for each architecture that has Mach-O objects.
var Darwin = map[target.Arch]string{target.X86_64: "--target=x86_64-apple-macos12", target.AArch64: "--target=arm64-apple-macos12"}

// CompileMachO builds the case for Darwin. It leaves out -ffunction-sections and -fdata-sections, which atoms stand in for.
func (c *Case) CompileMachO(t testing.TB, arch target.Arch) Built {
	t.Helper()
	clang := []string{"clang", Darwin[arch], "-c", "-O0", "-ffreestanding", "-fno-stack-protector", "-w"}
	if slices.Contains(c.CFlags, "-fcommon") {
		clang = append(clang, "-fcommon")
	}
	return c.build(t, clang, []string{"llvm-ar", "--format=darwin"})
}

func (c *Case) build(t testing.TB, args, ar []string) Built {
	t.Helper()
	b := Built{Dir: t.TempDir()}
	var members []string
	for _, source := range c.Sources {
		toolchain.Write(t, filepath.Join(b.Dir, source.Name), source.Data)
		args = append(args, source.Name)
		object := filepath.Join(b.Dir, strings.TrimSuffix(source.Name, ".c")+".o")
		if slices.Contains(c.Archived, source.Name) {
			members = append(members, object)
		} else {
			b.Objects = append(b.Objects, object)
		}
	}
	toolchain.Output(t, b.Dir, args[0], args[1:]...)

	if c.GC {
		b.Args = append(b.Args, "--gc-sections")
	}
	b.Args = append(b.Args, b.Objects...)
	if members == nil {
		return b
	}
	b.Archive = filepath.Join(b.Dir, "libcase.a")
	toolchain.Output(t, b.Dir, ar[0], slices.Concat(ar[1:], []string{"rcs", b.Archive}, members)...)
	if c.Whole {
		b.Args = append(b.Args, "--whole-archive", b.Archive, "--no-whole-archive")
	} else {
		b.Args = append(b.Args, b.Archive)
	}
	return b
}

// Main is C source that makes a case a whole program. It prints "main ok" and then "fini ok", a line each,
// if the two tests pass.
const Main = `#include <stdio.h>
int test_main(void);
__attribute__((weak)) int test_post_fini(void) { return 0; }

static void report(const char *stage, int result) {
	if (result) printf("%s failed with %d\n", stage, result);
	else printf("%s ok\n", stage);
}

/* The lowest priority that a program may use, so the last destructor to run. */
__attribute__((destructor(101))) static void last(void) { report("fini", test_post_fini()); }

int main(void) { report("main", test_main()); }
`
