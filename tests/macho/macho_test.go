// Package macho compiles C for Darwin with clang, links it into Linux programs, and runs them.
package macho

import (
	"debug/elf"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mc/lib/target"
	"mc/tests/corpus"
	"mc/tests/toolchain"
)

// elfOnly lists the cases whose source asks for what Mach-O does not have.
var elfOnly = map[string]string{
	"constructor-order":     "priorities across files",
	"duplicate-definitions": "section groups",
	"gc-retain":             "SHF_GNU_RETAIN",
	"gc-start-stop":         "__start_ symbols",
	"ifunc":                 "ifuncs",
}

func eachArch(t *testing.T, test func(t *testing.T, arch target.Arch)) {
	for arch := range corpus.Darwin {
		t.Run(arch.String(), func(t *testing.T) {
			t.Parallel()
			test(t, arch)
		})
	}
}

// link makes dir/program with the architecture's C library.
func link(t *testing.T, dir string, args ...string) (output string, err error) {
	out, err := toolchain.Command(t, dir, "mc-ld", slices.Concat([]string{"-o", "program"}, args, []string{"-lc"})...).CombinedOutput()
	return string(out), err
}

func TestCorpus(t *testing.T) {
	eachArch(t, func(t *testing.T, arch target.Arch) {
		dir := t.TempDir()
		toolchain.Write(t, filepath.Join(dir, "main.c"), corpus.Main)
		toolchain.Output(t, dir, arch.GNUTriple()+"-gcc", "-c", "main.c")
		for _, c := range corpus.Cases(t) {
			if elfOnly[c.Name] == "" {
				t.Run(c.Name, func(t *testing.T) { runCase(t, arch, &c, filepath.Join(dir, "main.o")) })
			}
		}
	})
}

func runCase(t *testing.T, arch target.Arch, c *corpus.Case, main string) {
	dir := t.TempDir()
	out, err := link(t, dir, append([]string{main}, c.CompileMachO(t, arch).Args...)...)
	var want string
	if c.Undefined != "" {
		want = "undefined reference to `" + c.Undefined + "'"
	} else if strings.HasPrefix(c.Name, "tls-") {
		want = "Darwin thread-local variable"
	}
	if want != "" {
		if err == nil || !strings.Contains(out, want) {
			t.Fatalf("want an error with %q, got %v:\n%s", want, err, out)
		}
		return
	}
	if err != nil || out != "" {
		t.Fatalf("link: %v\n%s", err, out)
	}
	defined := symbolsOf(t, filepath.Join(dir, "program"))
	for _, name := range slices.Concat(c.Present, c.Absent) {
		if want := slices.Contains(c.Present, name); defined[name] != want {
			t.Errorf("%s is in the output: %v, want %v", name, defined[name], want)
		}
	}
	if got := toolchain.Output(t, dir, toolchain.Runner(arch), "./program"); got != "main ok\nfini ok\n" {
		t.Errorf("the program printed:\n%s", got)
	}
}

func symbolsOf(t *testing.T, path string) map[string]bool {
	f, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	symbols, err := f.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	defined := map[string]bool{}
	for _, s := range symbols {
		defined[s.Name] = true
	}
	return defined
}

// TestSameAsELF holds a program with many kinds of data and code to what g++ and GNU ld make of it.
func TestSameAsELF(t *testing.T) {
	source, err := filepath.Abs("testdata/varied.cc")
	if err != nil {
		t.Fatal(err)
	}
	reference := t.TempDir()
	toolchain.Output(t, reference, "g++", "-o", "program", source)
	want := toolchain.Output(t, reference, "./program")
	eachArch(t, func(t *testing.T, arch target.Arch) {
		for _, level := range []string{"-O0", "-O2", "-Oz"} {
			dir := t.TempDir()
			toolchain.Output(t, dir, "clang", corpus.Darwin[arch], level, "-g", "-c", "-ffreestanding", "-fno-stack-protector", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics", source)
			for _, gc := range []string{"--gc-sections", "--no-gc-sections"} {
				if out, err := link(t, dir, "varied.o", gc, "--icf=all"); err != nil || out != "" {
					t.Fatalf("%s %s: %v\n%s", level, gc, err, out)
				}
				if got := toolchain.Output(t, dir, toolchain.Runner(arch), "./program"); got != want {
					t.Errorf("%s %s: got\n%swant\n%s", level, gc, got, want)
				}
			}
		}
	})
}
