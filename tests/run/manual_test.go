// Package run holds mc-run to its manual, and feeds its MELF loader damaged files.
// The scripts in testdata/run and testdata/inprocess test the rest.
package run

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mc/lib/target"
	"mc/tests/toolchain"
)

func read(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func write(t testing.TB, path, text string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestManualListsTheOptions(t *testing.T) {
	_, help, _ := strings.Cut(toolchain.Output(t, "", "mc-run", "--help"), "OPTIONS:")
	offered := matches(`(?m)(?:^   |, )--?([\w-]+)`, help)
	listed := matches(`Fl -?(\S+)`, strings.Join(matches(`(?m)^\.It (Fl .*)`, string(read(t, "../../man/mc-run.1"))), "\n"))
	slices.Sort(offered)
	if slices.Sort(listed); len(offered) == 0 || !slices.Equal(offered, listed) {
		t.Errorf("--help offers\n%v\nbut the page lists\n%v", offered, listed)
	}
}

// The examples of a page are one session at a shell. What cat would show is written, and all else must be printed.
func TestManualsExamples(t *testing.T) {
	for _, name := range []string{"mc.7", "mc-run.1", "mc.toml.5", "melf.5"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			page, dir := "../../man/"+name, t.TempDir()
			toolchain.Output(t, "", "mandoc", "-Tlint", "-Wwarning", page)
			toolchain.Output(t, dir, "mkdir", "build")
			toolchain.Output(t, dir, "ln", "-s", filepath.Dir(toolchain.Musl(t, target.AArch64)), "build")
			_, examples, _ := strings.Cut(string(read(t, page)), "\n.Sh EXAMPLES\n")
			session := "\n" + strings.ReplaceAll(strings.Join(matches(`(?s)\.Bd [^\n]*\n(.*?)\.Ed`, examples), ""), `\e`, `\`)
			steps := strings.Split(session, "\n$ ")[1:]
			if len(steps) == 0 {
				t.Fatal("there are no examples")
			}
			for _, step := range steps {
				line, want, _ := strings.Cut(strings.TrimSuffix(step, "\n")+"\n", "\n")
				if path, isFile := strings.CutPrefix(line, "cat "); isFile {
					write(t, filepath.Join(dir, path), want)
				} else if got := toolchain.Output(t, dir, "sh", "-ec", "PATH=$0:$PATH; "+line, filepath.Join(toolchain.Root(t), "bin")); got != want {
					t.Errorf("%s: got\n%swant\n%s", line, got, want)
				}
			}
		})
	}
}
