// Package tests uses the built tools as a person would, and checks them against other toolchains.
// Run make first: the tools come from ../build/bin.
package tests

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"mc/lib/target"
	"mc/tests/toolchain"
)

// TestScripts runs each script in testdata/<topic>/. One whose first line is "# arch: all", or "# arch: " and
// some architectures, runs once for each; any other runs for the host. README.md lists what a script can use.
func TestScripts(t *testing.T) {
	scripts, err := filepath.Glob("testdata/*/*.txtar")
	if err != nil || len(scripts) == 0 {
		t.Fatalf("no scripts found: %v", err)
	}
	type batch struct {
		topic string
		arch  target.Arch
	}
	batches := map[batch][]string{}
	for _, script := range scripts {
		for _, arch := range archesOf(t, script) {
			key := batch{filepath.Base(filepath.Dir(script)), arch}
			batches[key] = append(batches[key], script)
		}
	}
	for key, files := range batches {
		t.Run(key.topic+"/"+key.arch.String(), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{
				Files:               files,
				RequireExplicitExec: true,
				Setup:               func(env *testscript.Env) error { return setUp(t, env, key.arch) },
				Condition:           func(name string) (bool, error) { return holds(name, key.arch) },
				Cmds:                map[string]func(*testscript.TestScript, bool, []string){"status": status},
			})
		})
	}
}

func archesOf(t *testing.T, script string) []target.Arch {
	text := toolchain.Read(t, script)
	line, _, _ := strings.Cut(string(text), "\n")
	names, ok := strings.CutPrefix(line, "# arch: ")
	if !ok {
		return []target.Arch{target.Host().Arch}
	}
	if names == "all" {
		return target.Arches
	}
	var arches []target.Arch
	for name := range strings.FieldsSeq(names) {
		arch, ok := target.ParseArch(name)
		if !ok {
			t.Fatalf("%s: unknown architecture %q", script, name)
		}
		arches = append(arches, arch)
	}
	return arches
}

func setUp(t *testing.T, env *testscript.Env, arch target.Arch) error {
	root, triple := toolchain.Root(t), arch.GNUTriple()
	env.Setenv("PATH", filepath.Join(root, "bin")+":"+env.Getenv("PATH"))
	env.Setenv("ROOT", root)
	env.Setenv("REPO", filepath.Dir(root))
	env.Setenv("B", "-B"+filepath.Join(root, "libexec", "mc"))
	env.Setenv("ARCH", arch.String())
	env.Setenv("TRIPLE", triple)
	env.Setenv("CC", triple+"-gcc")
	env.Setenv("CXX", triple+"-g++")
	env.Setenv("RUN", toolchain.Runner(arch))
	env.Setenv("QEMU_LD_PREFIX", toolchain.LoaderPrefix(arch))
	env.Setenv("LC_ALL", "C")
	return nil
}

// holds answers the condition [arch:NAME].
func holds(condition string, current target.Arch) (bool, error) {
	name, _ := strings.CutPrefix(condition, "arch:")
	arch, ok := target.ParseArch(name)
	if !ok {
		return false, fmt.Errorf("unknown condition %q", condition)
	}
	return arch == current, nil
}

// status is the script command "status N PROGRAM ARGS...": run the program and expect that exit status.
// Death by a signal counts as -1.
func status(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM ARGS...")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}
