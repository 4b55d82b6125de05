// Package lang builds .mc programs with the whole chain, for every target, and runs them.
package lang

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"mc/lib/target"
	"mc/tests/toolchain"
)

// platform is a target, and the C library if there is one.
type platform struct {
	target.Target
	musl bool
}

func (p platform) String() string {
	if p.musl {
		return p.Arch.String() + "-musl"
	}
	return p.Target.String()
}

// bare is the four architectures with no C library.
func bare() (list []platform) {
	for _, arch := range target.Arches {
		list = append(list, platform{Target: target.Target{Arch: arch, OS: target.Linux}})
	}
	return list
}

func platforms() []platform {
	list := append(bare(), platform{target.Target{Arch: target.AArch64, OS: target.Linux}, true})
	for _, arch := range target.Arches {
		list = append(list, platform{Target: target.Target{Arch: arch, OS: target.MELF}})
	}
	return list
}

// executable is a built program, in a folder of its own.
type executable struct {
	platform
	dir string
}

func (p platform) build(t *testing.T, source string) executable {
	t.Helper()
	dir := t.TempDir()
	toolchain.Output(t, dir, "mc-lower", "--target", p.Target.String(), "-o", "prog.ir", source)
	toolchain.Output(t, dir, "mc-as", "-o", "prog.o", "prog.ir")
	link := []string{"-o", "prog", "prog.o"}
	if p.musl {
		link = append(link, "-L", toolchain.Musl(t, p.Arch), "-lc")
	}
	toolchain.Output(t, dir, "mc-ld", link...)
	return executable{p, dir}
}

func (e executable) run(t *testing.T, args ...string) (stdout, stderr string, status syscall.WaitStatus) {
	t.Helper()
	runner := toolchain.Runner(e.Arch)
	if e.OS == target.MELF {
		runner = "mc-run"
	}
	cmd := toolchain.Command(t, e.dir, runner, append([]string{"./prog"}, args...)...)
	var out, errors strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &errors
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), errors.String(), cmd.ProcessState.Sys().(syscall.WaitStatus)
}

// header returns what follows "// name:" in each line that starts so, joined by newlines.
func header(text, name string) string {
	var values []string
	for line := range strings.Lines(text) {
		if value, ok := strings.CutPrefix(line, "// "+name+": "); ok {
			values = append(values, strings.TrimSuffix(value, "\n"))
		}
	}
	return strings.Join(values, "\n")
}

var trapMark = regexp.MustCompile(`// trap (\w+): (.*)`)

// checkProgram holds a program to its headers, on each platform:
//
//	// arch: aarch64          only there
//	// args: one two
//	// expect-exit: 3
//	// expect-stdout: a line  one for each; the last newline is optional
//
// A line that ends with "// trap ARG: reason" is where the program must stop when given that argument.
func checkProgram(t *testing.T, source string, where []platform) {
	data := toolchain.Read(t, source)
	text := string(data)
	wantStatus, err := strconv.Atoi(header(text, "expect-exit"))
	if err != nil {
		t.Fatalf("expect-exit: %v", err)
	}
	for _, p := range where {
		if arch := p.Arch.String(); !slices.Contains(strings.Fields(cmp.Or(header(text, "arch"), arch)), arch) {
			continue
		}
		t.Run(p.String(), func(t *testing.T) {
			t.Parallel()
			program := p.build(t, source)
			stdout, stderr, status := program.run(t, strings.Fields(header(text, "args"))...)
			if want := header(text, "expect-stdout"); strings.TrimSuffix(stdout, "\n") != want {
				t.Errorf("printed %q, want %q", stdout, want)
			}
			if status.ExitStatus() != wantStatus || stderr != "" {
				t.Errorf("exit status %d (%v), want %d\n%s", status.ExitStatus(), status.Signal(), wantStatus, stderr)
			}
			for i, line := range strings.Split(text, "\n") {
				if m := trapMark.FindStringSubmatch(line); m != nil {
					_, stderr, status := program.run(t, m[1])
					want := fmt.Sprintf("%s:%d: %s\n", source, i+1, m[2])
					if status.Signal() != syscall.SIGILL || !strings.HasPrefix(stderr, want) { // QEMU adds a line
						t.Errorf("%s: signal %d and %q, want SIGILL and %q", m[1], status.Signal(), stderr, want)
					}
				}
			}
		})
	}
}

func TestPrograms(t *testing.T) {
	for _, source := range toolchain.InRepo(t, "tests/lang/programs/*.mc") {
		t.Run(filepath.Base(source), func(t *testing.T) { checkProgram(t, source, platforms()) })
	}
}

func TestExamples(t *testing.T) {
	for _, source := range toolchain.InRepo(t, "examples/*.mc") {
		t.Run(filepath.Base(source), func(t *testing.T) { checkProgram(t, source, bare()) })
	}
}

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	return toolchain.Write(t, filepath.Join(t.TempDir(), name), text)
}
