// Package faults runs the tools while the machine misbehaves. The old output must stay whole or be fully replaced,
// with nothing left beside it.
package faults

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"mc/tests/toolchain"
)

const old = "the old output\n"

// project is a folder with inputs for every tool that writes a file, and out/ with an old output in it.
type project struct {
	*testing.T
	dir string
}

// writers holds, for each tool, a command that writes a megabyte or more to out/file.
var writers = map[string][]string{
	"mc-lower": {"big.mc", "-o", "out/file"},
	"mc-as":    {"big.ir", "-o", "out/file"},
	"mc-ar":    {"rcs", "out/file", "big.o"},
	"mc-ld":    {"big.o", "-o", "out/file"},
}

func newProject(t *testing.T, size int) project {
	p := project{t, t.TempDir()}
	p.write("blob", strings.Repeat("x", size))
	p.write("big.mc", "#embed blob \"blob\"\ni64 main() { return ld8(blob + blob_size - 1); }\n")
	toolchain.Output(t, p.dir, "mc-lower", "big.mc", "-o", "big.ir")
	toolchain.Output(t, p.dir, "mc-as", "big.ir", "-o", "big.o")
	if err := os.Mkdir(filepath.Join(p.dir, "out"), 0o777); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p project) write(name, text string) {
	toolchain.Write(p, filepath.Join(p.dir, name), text)
}

func (p project) read(name string) []byte {
	return toolchain.Read(p, filepath.Join(p.dir, name))
}

func (p project) command(name string, args ...string) *exec.Cmd {
	cmd := toolchain.Command(p, p.dir, name, args...)
	cmd.Env = append(cmd.Env, "PATH="+filepath.Join(toolchain.Root(p), "bin")+":"+os.Getenv("PATH"))
	return cmd
}

func (p project) expectFailure(cmd *exec.Cmd, message string) {
	p.Helper()
	if out, err := cmd.CombinedOutput(); err == nil || !bytes.Contains(out, []byte(message)) {
		p.Errorf("%s: %v, with output %q; want a failure that says %q", cmd, err, out, message)
	}
}

// TestDiskFaults mounts a small file system on out/, where only the tool can see it.
func TestDiskFaults(t *testing.T) {
	p := newProject(t, 1<<20)
	for name, args := range writers {
		for fault, message := range map[string]string{"true": "no space left on device", "mount -o remount,ro out": "read-only file system"} {
			script := fmt.Sprintf(`mount -t tmpfs -o size=64k none out && printf '!<arch>\n' >out/file && %s || exit
				"$@"; echo "status $? $(ls -A out) $(cat out/file)"`, fault)
			out, err := p.command("unshare", slices.Concat([]string{"-rm", "sh", "-c", script, "sh", name}, args)...).CombinedOutput()
			if want := "out/file: " + message + "\nstatus 1 file !<arch>\n"; err != nil || !strings.HasSuffix(string(out), want) {
				t.Errorf("%s: %v, with output %q; want it to end %q", name, err, out, want)
			}
		}
	}
}

func TestSignalInMidWrite(t *testing.T) {
	p := newProject(t, 1<<10)
	p.write("payload", strings.Repeat("y", 16<<20))
	p.write("out/file", old)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		// The map is a pipe that nobody reads, which holds the link after it has written the new file.
		_ = os.Remove(filepath.Join(p.dir, "map")) // the last round's
		if err := syscall.Mkfifo(filepath.Join(p.dir, "map"), 0o666); err != nil {
			t.Fatal(err)
		}
		cmd := p.command("mc-ld", "big.o", "-b", "binary", "payload", "-Map=map", "-o", "out/file")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		awaitFileIn(t, cmd.Process.Pid, filepath.Join(p.dir, "out"))
		if err := cmd.Process.Signal(signal); err != nil || cmd.Wait() == nil {
			t.Fatalf("%v did not stop the link: %v", signal, err)
		}
		if left, _ := os.ReadDir(filepath.Join(p.dir, "out")); len(left) != 1 || string(p.read("out/file")) != old {
			t.Errorf("after %v, the folder holds %v", signal, left)
		}
	}
}

// awaitFileIn waits until a process has a new file open in a folder.
func awaitFileIn(t *testing.T, pid int, dir string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
		for _, fd := range descriptors {
			if path, _ := os.Readlink(fd); filepath.Dir(path) == dir && filepath.Base(path) != "file" {
				return
			}
		}
	}
	t.Fatal("the link never opened its output")
}

func TestInputTruncatedWhileMapped(t *testing.T) {
	p := newProject(t, 1<<20)
	p.write("out/file", old)
	pipe := filepath.Join(p.dir, "versions")
	if err := syscall.Mkfifo(pipe, 0o666); err != nil {
		t.Fatal(err)
	}
	done := make(chan error, 1)
	go func() { // the linker opens the version script after it has mapped the object
		versions, err := os.OpenFile(pipe, os.O_WRONLY, 0)
		if err == nil {
			defer versions.Close()
			_, _ = versions.WriteString("{ global: *; };") // the link fails either way
			err = os.Truncate(filepath.Join(p.dir, "big.o"), 0)
		}
		done <- err
	}()
	p.expectFailure(p.command("mc-ld", "big.o", "--version-script=versions", "-o", "out/file"), "truncated while it was being read")
	if err := <-done; err != nil || string(p.read("out/file")) != old {
		t.Errorf("%v; the output is %q", err, p.read("out/file"))
	}
}

func TestPartialLinkUpdatesItsObject(t *testing.T) {
	p := newProject(t, 1<<20)
	toolchain.Output(t, p.dir, "mc-ld", "-r", "big.o", "-o", "big.o")
	toolchain.Output(t, p.dir, "mc-ld", "big.o", "-o", "prog")
	if cmd := p.command("./prog"); cmd.Run() == nil || cmd.ProcessState.ExitCode() != 'x' {
		t.Errorf("the object that -r updated gives %v", cmd.ProcessState)
	}
}

func TestTwoLinksToOneOutput(t *testing.T) {
	p := newProject(t, 1<<20)
	variants := [][]string{{"-s"}, {"--build-id"}}
	var whole [][]byte
	for _, options := range variants {
		toolchain.Output(t, p.dir, "mc-ld", append(options, writers["mc-ld"]...)...)
		whole = append(whole, p.read("out/file"))
	}
	var links []*exec.Cmd
	for i := range 16 {
		links = append(links, p.command("mc-ld", append(variants[i%2], writers["mc-ld"]...)...))
		if err := links[i].Start(); err != nil {
			t.Fatal(err)
		}
	}
	for _, link := range links {
		if err := link.Wait(); err != nil {
			t.Error(err)
		}
		if got := p.read("out/file"); !bytes.Equal(got, whole[0]) && !bytes.Equal(got, whole[1]) {
			t.Error("the output is neither link's")
		}
	}
	if left, _ := os.ReadDir(filepath.Join(p.dir, "out")); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestFewDescriptors(t *testing.T) {
	p := newProject(t, 64<<10)
	object := string(p.read("big.o"))
	for i := range 200 {
		p.write(fmt.Sprintf("copy%d.o", i), object)
	}
	cmd := p.command("sh", "-c", `ulimit -n 16 && mc-ar rcsT thin.a copy*.o && mc-ar rcs fat.a copy*.o &&
		mc-ld -z muldefs --threads=4 -o prog copy*.o --whole-archive thin.a fat.a && mc-readelf -h copy*.o >headers && ./prog`)
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 'x' {
		t.Errorf("%v: %s", cmd.ProcessState, out)
	}
}
