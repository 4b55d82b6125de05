// Package binutils checks mc-ar and mc-readelf against GNU's tools, and under faults.
package binutils

import (
	"bytes"
	"errors"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mc/lib/archive"
	"mc/lib/elffile"
	"mc/lib/target"
	"mc/tests/toolchain"
)

var sweep = flag.Bool("sweep", false, "compare on every ELF file and archive in the system's library folders")

// realFiles returns some of each compiler's libraries, or with -sweep all that the system has.
func realFiles(t *testing.T, names ...string) []string {
	var files []string
	if !*sweep {
		for _, arch := range target.Arches {
			for _, name := range names {
				files = append(files, strings.TrimSpace(toolchain.Output(t, "", arch.GNUTriple()+"-gcc", "-print-file-name="+name)))
			}
		}
		return files
	}
	folders, _ := filepath.Glob("/usr/*-linux-*")
	for _, folder := range append(folders, "/usr/lib", "/usr/lib32", "/usr/libexec") {
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if start := startOf(path); elffile.Is(start) || archive.Is(start) {
					files = append(files, path)
				}
			}
			return nil
		})
	}
	return files
}

func startOf(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start := make([]byte, len(archive.Magic))
	n, _ := file.Read(start)
	return start[:n]
}

// result is what a command did.
type result struct {
	stdout, stderr string
	status         int
}

func finish(t testing.TB, cmd *exec.Cmd) result {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func run(t testing.TB, dir, name string, args ...string) result {
	return finish(t, toolchain.Command(t, dir, name, args...))
}

// firstDifference returns the first line that two texts differ in, from each.
func firstDifference(want, got string) string {
	for want != got {
		wantLine, wantRest, _ := strings.Cut(want, "\n")
		gotLine, gotRest, _ := strings.Cut(got, "\n")
		if wantLine != gotLine || wantRest == gotRest {
			return "want: " + wantLine + "\n got: " + gotLine
		}
		want, got = wantRest, gotRest
	}
	return ""
}

func write(t testing.TB, path string, data []byte) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644)); err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func manual(t *testing.T, tool string) string {
	return filepath.Join(filepath.Dir(toolchain.Root(t)), "man", tool+".1")
}

func TestManualsListTheOptionsOfTheHelp(t *testing.T) {
	inHelp, inPage := regexp.MustCompile(`(?m)(?:^   |, )-(-?[\w-]+)`), regexp.MustCompile(`Fl (\S+)`)
	for _, tool := range []string{"mc-ar", "mc-readelf"} {
		var offered, listed []string
		_, help, _ := strings.Cut(toolchain.Output(t, "", tool, "--help"), "OPTIONS:")
		for _, match := range inHelp.FindAllStringSubmatch(help, -1) {
			offered = append(offered, match[1])
		}
		for line := range bytes.Lines(read(t, manual(t, tool))) {
			for _, match := range inPage.FindAllSubmatch(line, -1) {
				if bytes.HasPrefix(line, []byte(".It ")) {
					listed = append(listed, string(match[1]))
				}
			}
		}
		slices.Sort(offered)
		slices.Sort(listed)
		if len(offered) == 0 || !slices.Equal(offered, listed) {
			t.Errorf("%s --help offers\n%v\nbut its page lists\n%v", tool, offered, listed)
		}
		toolchain.Output(t, "", "mandoc", "-Tlint", "-Wwarning", manual(t, tool))
	}
}

func TestManualsExamplesRun(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "a.c"), []byte("int main(void) { return 0; }"))
	toolchain.Output(t, dir, "sh", "-ec", "gcc -c a.c; cp a.o b.o; gcc -o prog a.o; ar rc libbar.a a.o")
	for tool, want := range map[string]string{"mc-ar": "b.o\n", "mc-readelf": "libc.so.6\n"} {
		_, examples, _ := strings.Cut(string(read(t, manual(t, tool))), ".Sh EXAMPLES")
		script := "PATH=$0:$PATH\n"
		for _, match := range regexp.MustCompile(`(?s)\.Bd [^\n]*\n(.*?)\.Ed`).FindAllStringSubmatch(examples, -1) {
			script += match[1]
		}
		if got := toolchain.Output(t, dir, "sh", "-ec", script, filepath.Join(toolchain.Root(t), "bin")); !strings.HasSuffix(got, want) {
			t.Errorf("the examples of %s print:\n%s", tool, got)
		}
	}
	if got := toolchain.Output(t, dir, "ar", "t", "liball.a"); got != "a.o\nb.o\na.o\n" {
		t.Errorf("the merged library has:\n%s", got)
	}
}
