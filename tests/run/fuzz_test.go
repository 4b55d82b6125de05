// Package run feeds mc-run's MELF loader damaged files. The scripts in testdata/run and testdata/inprocess test the rest.
package run

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"mc/lib/root"
	"mc/lib/target"
	"mc/mc-run/loader"
	"mc/tests/toolchain"
)

// discard is a file that only checks where it is written.
type discard struct{}

func (discard) WriteAt(data []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, errors.New("negative offset")
	}
	return len(data), nil
}

// Binding either names a fault or gives an image that can be written.
func FuzzBind(f *testing.F) {
	dir, t := f.TempDir(), target.Target{Arch: target.I386, OS: target.MELF}
	toolchain.Write(f, filepath.Join(dir, "a.mc"), `uptr text = "text"; i64 get() { return ld8(text); }`)
	toolchain.Write(f, filepath.Join(dir, "main.mc"), `extern uptr text; extern i64 get(); uptr both[] = {&text, &get}; i64 main() { return get(); }`)
	toolchain.Write(f, filepath.Join(dir, "mc.toml"), "project = { entry = 'a.mc', kind = 'shared', out = 'liba.so' }")
	small := []string{"--build", "--target", t.String(), "-Xlinker", "-znoseparate-code"}
	toolchain.Output(f, dir, "mc-run", append(small, "-Xlinker", "-zpack-relative-relocs")...)
	toolchain.Output(f, dir, "mc-run", append(small, "main.mc", "liba.so")...)
	program, library := toolchain.Read(f, filepath.Join(dir, "main")), toolchain.Read(f, filepath.Join(dir, "liba.so"))
	options := loader.Options{
		Name: "main", PageSize: 4096, Starter: toolchain.Read(f, filepath.Join(root.TargetDir(toolchain.Root(f), t), "loader")),
		LibraryDirs: func() ([]string, error) { return []string{dir}, nil },
	}
	if _, err := loader.Bind(program, options); err != nil {
		f.Fatal(err)
	}
	random := rand.New(rand.NewPCG(7, 8))
	damage := func(data []byte) []byte {
		data = slices.Clone(data)
		for range 3 {
			data[random.IntN(min(len(data), 800))] = byte(random.Int()) // where the headers and tables are
		}
		return data
	}
	for range 100 {
		f.Add(damage(program), library)
		f.Add(program, damage(library))
	}
	f.Fuzz(func(t *testing.T, program, library []byte) {
		path := filepath.Join(dir, "liba.so")
		if err := os.Remove(path); err != nil { // an earlier round may have it mapped
			t.Fatal(err)
		}
		toolchain.Write(t, path, string(library))
		if image, err := loader.Bind(program, options); err == nil {
			if err := image.Write(discard{}, 3); err != nil {
				t.Error(err)
			}
		}
	})
}
