// Package toolchain finds and runs the programs that tests use, ours and other people's, and reads their files.
package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"mc/lib/target"
)

// Root returns the built tree.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for err == nil && dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "build", "bin", "mc-ld")); err == nil {
			return filepath.Join(dir, "build")
		}
		dir = filepath.Dir(dir)
	}
	t.Fatal("the tools are not built: run make")
	return ""
}

// Command returns a command that runs in dir. A name that starts with "mc-" is one of our built tools.
// The test fails, naming the program, if it is not installed.
func Command(t testing.TB, dir, name string, args ...string) *exec.Cmd {
	t.Helper()
	if strings.HasPrefix(name, "mc-") {
		name = filepath.Join(Root(t), "bin", name)
	}
	cmd := exec.Command(name, args...)
	if cmd.Err != nil {
		t.Fatalf("%v: run make deps", cmd.Err)
	}
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	return cmd
}

// Output runs a command that must succeed, and returns its standard output.
func Output(t testing.TB, dir, name string, args ...string) string {
	t.Helper()
	cmd := Command(t, dir, name, args...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return string(stdout)
}

// Shell runs a bash script in which every command must succeed, with the built tools first on its PATH.
// It returns what the script prints.
func Shell(t testing.TB, dir, script string, args ...string) string {
	t.Helper()
	return Output(t, dir, "bash", append([]string{"-euo", "pipefail", "-c", "PATH=$0:$PATH\n" + script, filepath.Join(Root(t), "bin")}, args...)...)
}

// Runner returns the program that runs an executable of the given architecture: QEMU, or env for the host's.
func Runner(arch target.Arch) string {
	if runtime.GOOS == "linux" && arch == target.Host().Arch {
		return "env"
	}
	return "qemu-" + arch.String()
}

// LoaderPrefix returns the value of QEMU_LD_PREFIX under which a dynamic executable finds its C library.
func LoaderPrefix(arch target.Arch) string { return "/usr/" + arch.GNUTriple() }

// Musl returns the folder that make sysroot has filled with musl for an architecture.
func Musl(t testing.TB, arch target.Arch) string {
	t.Helper()
	dir := filepath.Join(Root(t), "sysroot", "linux-"+arch.String())
	if _, err := os.Stat(filepath.Join(dir, "libc.a")); err != nil {
		t.Fatalf("%v: run make sysroot TARGET=%s", err, arch)
	}
	return dir
}
