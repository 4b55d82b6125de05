package project

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mc/lib/diag"
	"mc/lib/target"
	"mc/mc-run/chain"
)

const full = `[project]
name = "app"
entry = "src/main.mc"
sources = ["a.mc", 'b.o']
link = "static"

[target]
os = "linux"
arch = "arm64"

[include]
paths = ["include"]

[libs]
z = "lib/libz.a"
a = ["-Llib", "-la"]

[sysroot]
path = "musl"

[linker]
args = ["-Map={out}.map", "-rpath=${ORIGIN}"]
`

func TestEveryKeyHoweverTheFileIsSaved(t *testing.T) {
	want := &chain.Build{
		Dir: "p", Kind: chain.Executable, Inputs: []string{"src/main.mc", "a.mc", "b.o"}, Out: "build/app",
		Target: target.Target{Arch: target.AArch64}, HasTarget: true, IncludeDirs: []string{"include"},
		Libraries: []string{"lib/libz.a", "-la"}, LibraryDirs: []string{"lib"}, Linkage: chain.Static, Sysroot: "musl",
		LinkerArgs: []string{"-Map={out}.map", "-rpath=${ORIGIN}"},
	}
	inline := `sysroot = { path = "musl" }` + "\ninclude.paths = ['include']\n" +
		strings.NewReplacer("[sysroot]\npath = \"musl\"", "", "[include]\npaths = [\"include\"]", "").Replace(full)
	for _, text := range []string{full, "\ufeff" + strings.ReplaceAll(full, "\n", "\r\n"), strings.TrimSpace(full), inline} {
		if got, err := Parse(diag.NewSource("p/mc.toml", text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestFaults(t *testing.T) {
	const start = "[project]\nentry = 'a.mc'\n"
	for text, want := range map[string]string{
		"":                                "mc.toml: there is nothing to build",
		"entry = 'a.mc'":                  `:1:1: error: unknown key "entry" outside a table`,
		"target = 'arm'":                  ":1:1: error: target must be a table",
		"[project]\nentry = 3":            ":2:1: error: entry must be a string",
		"[project]\nentry = \"a\\u0000\"": ":2:1: error: entry must be a string, not empty and with no NUL",
		"[project.entry]":                 ":1:2: error: entry must be a string",
		"[[project]]":                     ":1:3: error: there are no arrays of tables",
		"[project]  entry = 'a.mc'":       ":1:12: error: ",
		start + "entri = 'b'":             `:3:1: error: unknown key "entri" in [project], which has name, entry,`,
		start + "entry = 'b'":             `:3:1: error: "project.entry" is given twice`,
		start + "[project]":               `:3:2: error: "project" is given twice`,
		start + "[deps]":                  ":3:2: error: unknown table [deps]",
		start + "sources = 'b.mc'":        ":3:1: error: sources must be an array",
		start + "sources = ['']":          ":3:1: error: sources must hold strings",
		start + "sources = [\n'b.mc'":     ":4:",
		start + "sources = " + strings.Repeat("[", 20000): ":3:",
		start + "kind = 'lib'":                            `:3:1: error: kind must be "exe", "obj", "archive" or "shared", not "lib"`,
		start + "soname = 'a'":                            ":3:1: error: only a project of kind",
		start + "kind = 'obj'\n[libs]\nm = '-lm'":         `:5:1: error: a project of kind "obj" is not linked`,
		start + "[target]\nos = 'macos'":                  `:4:1: error: os must be "linux" or "melf"`,
		start + "[target]\narch = 'mips'":                 ":4:1: error: arch must be",
		start + "[libs]\nm = true":                        ":4:1: error: m must be a path",
		start + "[libs]\nm = '-static'":                   `:4:1: error: "-static" is not a path`,
		start + "[linker]\ncmd = 'ld'":                    ":4:1: error: a linker needs args",
		start + "[linker]\nargs = ['{objs}']":             ":4:1: error: unknown placeholder {objs}",
		start + "[linker]\nargs = ['{obj}']":              ":4:1: error: args without cmd are added",
		start + "[linker]\nargs = ['{libs}{libs}']":       ":4:1: error: \"{libs}{libs}\" names more than one list",
		start + "[linker]\nargs = ['{sysroot}/a']":        ":4:1: error: {sysroot} needs",
		start + "[libs]\nm = '-lm'\n[linker]\ncmd = 'ld'": ":4:1: error: the libraries are not used",
	} {
		if _, err := Parse(diag.NewSource("mc.toml", text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", text, err, want)
		}
	}
}

func TestManualListsTheKeys(t *testing.T) {
	page, err := os.ReadFile("../../man/mc.toml.5")
	if err != nil {
		t.Fatal(err)
	}
	var table string
	var listed, want []string
	for _, match := range regexp.MustCompile(`(?m)^\.(?:Ss The (\w+) table|It Ic (\w+)|It Li (\{\w+\}))$`).FindAllStringSubmatch(string(page), -1) {
		if match[1] != "" {
			table = match[1]
		} else {
			listed = append(listed, table+"."+match[2]+match[3])
		}
	}
	for _, k := range keys {
		want = append(want, k.table+"."+k.name)
	}
	for _, name := range chain.Placeholders {
		want = append(want, "linker."+name)
	}
	slices.Sort(listed)
	if slices.Sort(want); !slices.Equal(listed, want) {
		t.Errorf("the manual lists\n%v\nbut there are\n%v", listed, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(full)
	f.Add("project = { entry = 'a.mc', kind = 'shared' }\nlinker.cmd = 'ld'\nlinker.args = ['{out}', '-a{obj}']")
	f.Fuzz(func(t *testing.T, text string) {
		build, err := Parse(diag.NewSource("mc.toml", text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "mc.toml:") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		if plan, err := build.Plan("/tree"); err == nil && strings.Contains(plan.Script(nil), "\x00") {
			t.Errorf("the script has a NUL:\n%q", plan.Script(nil))
		}
	})
}
