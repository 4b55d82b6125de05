// Package binutils checks mc-ar and mc-readelf against GNU's tools, and under faults.
package binutils

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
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
