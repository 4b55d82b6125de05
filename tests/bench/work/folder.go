// Package work keeps what the benchmark runs on: installed packages, peers, and a cache of prepared inputs.
package work

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Folder is where a workload is prepared or checked. After the first failure its methods do nothing,
// so a recipe reads as a list of steps and Err is consulted once.
type Folder struct {
	Dir string
	Err error
}

// Path returns the absolute name of a file in the folder.
func (f *Folder) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(f.Dir, name)
}

// Fail records err unless an earlier step has failed.
func (f *Folder) Fail(err error) {
	if f.Err == nil {
		f.Err = err
	}
}

// Sub returns an empty folder within f.
func (f *Folder) Sub(name string) *Folder {
	dir := f.Path(name)
	f.Fail(errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o777)))
	return &Folder{Dir: dir, Err: f.Err}
}

// Write creates a file and returns its path.
func (f *Folder) Write(name, content string) string {
	if f.Err == nil {
		f.Err = os.WriteFile(f.Path(name), []byte(content), 0o666)
	}
	return f.Path(name)
}

// WriteLines creates a file with one word on each line, such as a response file, and returns its path.
func (f *Folder) WriteLines(name string, words []string) string {
	return f.Write(name, strings.Join(words, "\n")+"\n")
}

// Remove deletes a file, if there is one.
func (f *Folder) Remove(name string) { f.Fail(os.RemoveAll(f.Path(name))) }

// Read returns the content of a file.
func (f *Folder) Read(name string) string {
	if f.Err != nil {
		return ""
	}
	data, err := os.ReadFile(f.Path(name))
	f.Err = err
	return string(data)
}

// Glob returns the files that match a pattern, of which there must be some.
func (f *Folder) Glob(pattern string) []string {
	files, err := filepath.Glob(f.Path(pattern))
	if err == nil && files == nil {
		err = fmt.Errorf("no file matches %s", f.Path(pattern))
	}
	f.Fail(err)
	return files
}

// Run runs a command that must succeed, and returns what it printed on both streams.
func (f *Folder) Run(args ...string) string {
	if f.Err != nil {
		return ""
	}
	out, err := Command(f.Dir, args).CombinedOutput()
	f.Err = Explain(args, err, out)
	return string(out)
}

// Expect runs a command that must succeed and print want.
func (f *Folder) Expect(want string, args ...string) {
	if out := f.Run(args...); !strings.Contains(out, want) {
		f.Fail(fmt.Errorf("%s printed %.200q, not %q", strings.Join(args, " "), out, want))
	}
}

// Holds requires a file to contain want.
func (f *Folder) Holds(name, want string) {
	if !strings.Contains(f.Read(name), want) {
		f.Fail(fmt.Errorf("%s lacks %q", f.Path(name), want))
	}
}

// Same requires two files to be equal.
func (f *Folder) Same(a, b string) {
	if f.Read(a) != f.Read(b) {
		f.Fail(fmt.Errorf("%s differs from %s", f.Path(a), f.Path(b)))
	}
}

// Clone writes n copies of an object or archive and returns their paths. It makes bulk without compiling:
// copy i has its own Part in place of every "part00000", and the Part half way round in place of "peer00000".
// The names have one length, so every offset in the file still holds.
func (f *Folder) Clone(name string, n int) []string {
	original := f.Read(name)
	ext := filepath.Ext(name)
	paths := make([]string, n)
	for i := range paths {
		renamed := strings.ReplaceAll(original, Part(0), Part(i))
		renamed = strings.ReplaceAll(renamed, "peer00000", Part((i+n/2)%n))
		paths[i] = f.Write(strings.TrimSuffix(name, ext)+"-"+Part(i)+ext, renamed)
	}
	return paths
}

// Part is the name that marks the symbols of a Clone's i-th copy.
func Part(i int) string { return fmt.Sprintf("part%05d", i) }

// Repeat joins piece(0) to piece(n-1).
func Repeat(n int, piece func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(piece(i))
	}
	return text.String()
}

// Command returns a command that runs in dir, in the C locale and outside any make job server.
func Command(dir string, args []string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "LC_ALL=C", "MAKEFLAGS=")
	return cmd
}

// Explain adds the command and the start of its output to an error, if there is one.
func Explain(args []string, err error, output []byte) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%.300s: %w\n%.1500s", strings.Join(args, " "), err, bytes.TrimSpace(output))
}
