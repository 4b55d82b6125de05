// Package manual holds the pages and guides to the tools: it lints them, checks their options and runs their examples.
// mc-lang(7) is run in package lang, and mc-script(5) in package scripts.
package manual

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mc/lib/target"
	"mc/tests/toolchain"
)

func TestPagesAreWellFormed(t *testing.T) {
	if out := toolchain.Output(t, "", "mandoc", append([]string{"-Tlint", "-Wwarning"}, toolchain.InRepo(t, "man/*")...)...); out != "" {
		t.Error(out)
	}
}

// mc-ld(1) is held to the linker's own table, in package options.
func TestPagesListTheOptionsOfTheHelp(t *testing.T) {
	for _, tool := range []string{"mc-lower", "mc-as", "mc-ar", "mc-readelf", "mc-run"} {
		_, help, _ := strings.Cut(toolchain.Output(t, "", tool, "--help"), "OPTIONS:")
		offered := toolchain.Captures(t, `(?m)(?:^   |, )--?([\w-]+)`, help)
		entries := toolchain.Captures(t, `(?m)^\.It (.*)`, toolchain.Text(t, "man/"+tool+".1"))
		listed := toolchain.Captures(t, `Fl -?(\S+)`, strings.Join(entries, "\n"))
		slices.Sort(offered)
		slices.Sort(listed)
		if !slices.Equal(slices.Compact(offered), slices.Compact(listed)) {
			t.Errorf("%s --help offers\n%v\nbut its page lists\n%v", tool, offered, listed)
		}
	}
}

// The examples of these pages are one session at a shell. What cat would show is written, and all else must be printed.
func TestSessions(t *testing.T) {
	for _, page := range []string{"mc.7", "mc-run.1", "mc.toml.5", "melf.5"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			toolchain.Shell(t, dir, `mkdir build; ln -s "$1" build`, filepath.Dir(toolchain.Musl(t, target.AArch64)))
			steps := strings.Split("\n"+strings.Join(toolchain.Displays(t, page, "EXAMPLES"), ""), "\n$ ")[1:]
			if len(steps) == 0 {
				t.Fatal("there are no commands")
			}
			for _, step := range steps {
				line, want, _ := strings.Cut(strings.TrimSuffix(step, "\n")+"\n", "\n")
				if path, isFile := strings.CutPrefix(line, "cat "); isFile {
					toolchain.Write(t, filepath.Join(dir, path), want)
				} else if got := toolchain.Shell(t, dir, line); got != want {
					t.Errorf("%s: got\n%swant\n%s", line, got, want)
				}
			}
		})
	}
}

// example is commands from the manual, between others that make their inputs and show their results.
type example struct {
	before, commands, after string
	want                    string // is in what they print
}

func examples(t *testing.T) map[string]example {
	all := func(page string) string { return strings.Join(toolchain.Displays(t, page, "EXAMPLES"), "") }
	displays := func(page, section string, count int) []string {
		found := toolchain.Displays(t, page, section)
		if len(found) != count {
			t.Fatalf("%s has %d examples, and this test knows of %d", page, len(found), count)
		}
		return found
	}
	ld, lower, readme := displays("mc-ld.1", "EXAMPLES", 4), displays("mc-lower.1", "EXAMPLES", 2), toolchain.CodeBlocks(t, "README.md", "sh")
	_, afterMake, _ := strings.Cut(readme[0], "\n\n")
	const (
		objects = `echo 'int main(void) { return 0; }' >a.c; gcc -c a.c; cp a.o b.o; gcc -o prog a.o; ar rc libbar.a a.o`
		hello   = `cp -R "$1/examples" .; cp examples/hello.mc .`
		caller  = `printf '#include <sys>\nextern i64 f(); i64 main() { putnum(f()); return 0; }' | mc-lower --target %[1]s | mc-as -o %[2]s
			echo 'i64 f() { return 42; }' | mc-lower --target %[1]s | mc-as --pic -o %[3]s; mkdir lib`
	)
	host := target.Host().Arch.String()
	return map[string]example{
		"README, first steps": {hello, afterMake, "", "Hello, world!\nHello, world!\n"},
		"README, QBE's IL": {`printf 'export function w $main() {\n@start\nret 0\n}\n' >prog.ssa`, readme[len(readme)-1],
			"./prog; mc-readelf -h prog.o", "AArch64"},
		"backend.md":       {"", strings.Join(toolchain.CodeBlocks(t, "docs/backend.md", "sh"), ""), "", "12 squared is 144\n"},
		"mc-as.1":          {"", all("mc-as.1"), "", "add w0, w0, w0"},
		"mc-ar.1":          {objects, all("mc-ar.1"), "echo merged:; ar t liball.a", "b.o\nmerged:\na.o\nb.o\na.o\n"},
		"mc-readelf.1":     {objects, all("mc-readelf.1"), "echo end", "libc.so.6\nend\n"},
		"mc-lower.1":       {hello, lower[0], "", "Hello, world!\n"},
		"mc-lower.1, make": {hello, "cat >Makefile <<'END'\n" + lower[1] + "END", "make -s hello.o; mc-run hello.o; cat hello.d", "world!\nhello.o: hello.mc\n"},
		"mc-ld.1, MELF":    {fmt.Sprintf(caller, host+"-melf", "main.o", "helper.o"), ld[0], "mc-run program", "42"},
		"mc-ld.1, -r":      {fmt.Sprintf(caller, host, "a.o", "b.o"), ld[1], "mc-run combined.o", "42"},
		"mc-ld.1, shared":  {fmt.Sprintf(caller, host, "main.o", "foo.o"), ld[2], "mc-run -L lib program", "42"},
		"mc-ld.1, C": {`echo 'int puts(char *); int main(void) { puts("C"); }' | gcc -xc -c -o main.o -`,
			strings.ReplaceAll(ld[3], "\n", "\n./program\n"), "", "C\nC\n"},
		"mc-ld.conf.5": {"export HOME=$PWD; mkdir -p .mc/etc", "cat >.mc/etc/mc-ld.conf <<'END'\n" + all("mc-ld.conf.5") + "END",
			"mc-ld --dump-config", "/opt/robot/$TARGET"},
	}
}

func TestExamples(t *testing.T) {
	for name, e := range examples(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			commands := strings.ReplaceAll(e.commands, " && ", "\n") // the shell overlooks a failure before &&
			if got := toolchain.Shell(t, t.TempDir(), e.before+"\n"+commands+"\n"+e.after, toolchain.Repo(t)); !strings.Contains(got, e.want) {
				t.Errorf("%s\nprinted\n%s\nwithout %q", commands, got, e.want)
			}
		})
	}
}

func TestSamplesOfIR(t *testing.T) {
	relocation := map[string]string{"R_X86_64_PLT32": "x86_64", "R_386_PC32": "i386", "PAGE21": "aarch64", "R_ARM_CALL": "arm"}
	compile := func(text string, args ...string) string {
		return toolchain.Shell(t, t.TempDir(), `printf %s "$1" | mc-as -o a.o "${@:2}"; mc-readelf -rW a.o`, append([]string{text}, args...)...)
	}
	for _, sample := range toolchain.Displays(t, "mc-ir.5", "") {
		switch first, _, _ := strings.Cut(sample, " "); first {
		case "target", "type", "hidden":
			compile(sample)
		case "raw":
			for line := range strings.Lines(sample) {
				name := toolchain.Captures(t, `(\w+) \$`, line)[0]
				if got := compile("export function $g() {\n@start\n"+line+"ret\n}\n", "--target", relocation[name]); !strings.Contains(got, strings.TrimPrefix(name, "PAGE")) {
					t.Errorf("%sgives\n%s", line, got)
				}
			}
		}
	}
}
