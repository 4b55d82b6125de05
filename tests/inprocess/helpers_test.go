// Package inprocess links code from gcc into the test's own process, and calls it.
// The tests run for the host, and again as an AArch64 program under QEMU.
package inprocess

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"mc/lib/target"
	"mc/mc-ld/inprocess"
	"mc/tests/toolchain"
)

var host = target.Host().Arch

// emulated reports whether QEMU is running the tests, and so has the process to itself as far as the kernel knows.
func emulated() bool { return os.Getenv("MC_TEST_EMULATED") != "" }

// compile builds one source file, whose name tells its language, and returns the object's path.
func compile(t *testing.T, name, source string, flags ...string) string {
	t.Helper()
	dir := t.TempDir()
	toolchain.Write(t, filepath.Join(dir, name), source)
	toolchain.Output(t, dir, host.GNUTriple()+"-gcc", slices.Concat([]string{"-O1", "-c", "-o", "a.o", name}, flags)...)
	return filepath.Join(dir, "a.o")
}

func files(paths ...string) (inputs []inprocess.Input) {
	for _, path := range paths {
		inputs = append(inputs, inprocess.Input{Name: path})
	}
	return inputs
}

func link(t *testing.T, options inprocess.Options) *inprocess.Image {
	t.Helper()
	image, err := inprocess.Link(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := image.Close(); err != nil {
			t.Error(err)
		}
	})
	return image
}

func function[F any](t *testing.T, image *inprocess.Image, name string) F {
	t.Helper()
	f, err := inprocess.Func[F](image, name)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// expect calls a function with no arguments that returns an int.
func expect(t *testing.T, image *inprocess.Image, name string, want int32) {
	t.Helper()
	if got := function[func() int32](t, image, name)(); got != want {
		t.Errorf("%s() = %d, want %d", name, got, want)
	}
}

// again returns a command that runs the current test in a new process with one more variable in its environment.
func again(t *testing.T, variable string) *exec.Cmd {
	runner := toolchain.Runner(host)
	if emulated() {
		runner = "qemu-" + host.String()
	}
	cmd := exec.Command(runner, os.Args[0], "-test.v", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
	cmd.Env = append(os.Environ(), variable)
	return cmd
}

// rerun expects that to pass.
func rerun(t *testing.T, variable string) {
	t.Helper()
	if out, err := again(t, variable).CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Fatalf("with %s: %v\n%s", variable, err, out)
	}
}

// buildForAArch64 runs the go command, for AArch64.
func buildForAArch64(t *testing.T, args ...string) string {
	t.Helper()
	cmd := toolchain.Command(t, ".", "go", args...)
	cmd.Env = append(cmd.Env, "GOARCH=arm64", "CGO_ENABLED=0", "MC_TEST_EMULATED=1", "QEMU_LD_PREFIX="+toolchain.LoaderPrefix(target.AArch64))
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

func TestOnAArch64(t *testing.T) {
	if runtime.GOARCH == "arm64" {
		t.Skip("these tests are running on AArch64 already")
	}
	t.Parallel()
	if out := buildForAArch64(t, "test", "-exec=qemu-aarch64", "-count=1", "-vet=off", "-v", "."); !strings.Contains(out, "--- PASS: TestCorpus") {
		t.Errorf("the corpus did not run:\n%s", out)
	}
}
