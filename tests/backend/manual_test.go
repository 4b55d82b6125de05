// Package backend tests mc-as's manual, and the optimisations that random programs seldom reach.
package backend

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mc/tests/toolchain"
)

func readRepo(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(toolchain.Root(t), "..", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestManualListsTheOptions(t *testing.T) {
	page := readRepo(t, "man/mc-as.1")
	options := regexp.MustCompile(`(?m)^ +-([\w-]+)`).FindAllStringSubmatch(toolchain.Output(t, "", "mc-as", "--help"), -1)
	if listed := strings.Count(page, "\n.It Fl "); listed != len(options) {
		t.Errorf("the page has %d options, and --help has %d", listed, len(options))
	}
	for _, m := range options {
		if !regexp.MustCompile(`(?m)^\.It .*Fl ` + m[1] + `\b`).MatchString(page) {
			t.Errorf("the page lacks -%s", m[1])
		}
	}
}

func TestExamplesRun(t *testing.T) {
	for _, doc := range []struct{ name, example, want string }{
		{"man/mc-as.1", `(?s)\n\.Bd -literal[^\n]*\n(.*?\n)\.Ed\n`, "add w0, w0, w0"},
		{"docs/backend.md", "(?s)```sh\n(.*?)```", "12 squared is 144\n"},
	} {
		script := "PATH=$0:$PATH\n"
		for _, m := range regexp.MustCompile(doc.example).FindAllStringSubmatch(readRepo(t, doc.name), -1) {
			script += strings.ReplaceAll(m[1], " && ", "\n")
		}
		if got := toolchain.Output(t, t.TempDir(), "sh", "-ec", script, filepath.Join(toolchain.Root(t), "bin")); !strings.Contains(got, doc.want) {
			t.Errorf("the examples of %s printed\n%s\nwithout %q", doc.name, got, doc.want)
		}
	}
}
