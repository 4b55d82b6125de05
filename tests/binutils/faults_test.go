package binutils

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"mc/tests/toolchain"
)

// folderWithLibrary returns a folder with lib.a and the large file big, and a check that nothing there has changed.
func folderWithLibrary(t *testing.T) (dir string, unchanged func()) {
	dir = t.TempDir()
	toolchain.Write(t, filepath.Join(dir, "small"), "text")
	toolchain.Write(t, filepath.Join(dir, "big"), make([]byte, 1<<20))
	must(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o644))
	toolchain.Output(t, dir, "mc-ar", "rc", "lib.a", "small")
	old := toolchain.Read(t, filepath.Join(dir, "lib.a"))
	return dir, func() {
		t.Helper()
		if !bytes.Equal(old, toolchain.Read(t, filepath.Join(dir, "lib.a"))) {
			t.Error("the archive has changed")
		}
		if files := toolchain.Output(t, dir, "ls", "-A"); files != "big\nlib.a\npipe\nsmall\n" {
			t.Errorf("the folder has:\n%s", files)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectFailure(t *testing.T, got result, message string) {
	t.Helper()
	if got.status != 1 || !strings.Contains(got.stderr, message) {
		t.Errorf("want status 1 and %q, got status %d and %q", message, got.status, got.stderr)
	}
}

// limited runs a line of shell with a limit set, in which $0 is one of our tools.
func limited(t *testing.T, dir, limit, tool, line string) result {
	return run(t, dir, "sh", "-c", "ulimit "+limit+"; "+line, filepath.Join(toolchain.Root(t), "bin", tool))
}

func TestNoRoomForTheOutput(t *testing.T) {
	dir, unchanged := folderWithLibrary(t)
	expectFailure(t, limited(t, dir, "-f 64", "mc-ar", `"$0" r lib.a big`), "cannot write lib.a: file too large")
	unchanged()
	expectFailure(t, limited(t, dir, "-f 1", "mc-readelf", `"$0" -a "$0" >listing`), "file too large")
}

func TestUnwritableFolder(t *testing.T) {
	dir, unchanged := folderWithLibrary(t)
	cmd := toolchain.Command(t, dir, "mc-ar", "r", "lib.a", "big")
	if os.Getuid() == 0 { // who may write anywhere
		tool := filepath.Join(filepath.Dir(dir), "mc-ar")
		must(t, os.WriteFile(tool, toolchain.Read(t, cmd.Path), 0o755))
		must(t, os.Chmod(filepath.Dir(dir), 0o755))
		cmd.Path, cmd.SysProcAttr = tool, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
	must(t, os.Chmod(dir, 0o555))
	got := finish(t, cmd)
	must(t, os.Chmod(dir, 0o755))
	expectFailure(t, got, "cannot write lib.a: permission denied")
	unchanged()
}

// pausedUpdate starts adding big and pipe to lib.a, and returns once mc-ar has read the archive and waits on the pipe.
func pausedUpdate(t *testing.T, dir string) (cmd *exec.Cmd, resume func() result) {
	var stderr strings.Builder
	cmd = toolchain.Command(t, dir, "mc-ar", "r", "lib.a", "big", "pipe")
	cmd.Stderr = &stderr
	must(t, cmd.Start())
	pipe, err := os.OpenFile(filepath.Join(dir, "pipe"), os.O_WRONLY, 0)
	must(t, err)
	return cmd, func() result {
		must(t, pipe.Close())
		_ = cmd.Wait() // the status tells
		return result{stderr: stderr.String(), status: cmd.ProcessState.ExitCode()}
	}
}

func TestSignalDuringAnUpdate(t *testing.T) {
	dir, unchanged := folderWithLibrary(t)
	cmd, resume := pausedUpdate(t, dir)
	must(t, cmd.Process.Kill())
	if got := resume(); got.status != -1 {
		t.Errorf("got %+v", got)
	}
	unchanged()
}

func TestMemberTruncatedWhileMapped(t *testing.T) {
	dir, unchanged := folderWithLibrary(t)
	_, resume := pausedUpdate(t, dir)
	must(t, os.Truncate(filepath.Join(dir, "big"), 8192))
	expectFailure(t, resume(), "truncated while it was being read")
	unchanged()
}

func TestUpdatesAtOnceAllTakeEffect(t *testing.T) {
	dir := t.TempDir()
	var names []string
	var running []*exec.Cmd
	for i := range 16 {
		names = append(names, fmt.Sprintf("m%02d", i))
		toolchain.Write(t, filepath.Join(dir, names[i]), make([]byte, 200<<10))
	}
	for _, name := range names {
		cmd := toolchain.Command(t, dir, "mc-ar", "rc", "lib.a", name)
		must(t, cmd.Start())
		running = append(running, cmd)
	}
	for _, cmd := range running {
		must(t, cmd.Wait())
	}
	if got := slices.Sorted(strings.FieldsSeq(toolchain.Output(t, dir, "ar", "t", "lib.a"))); !slices.Equal(got, names) {
		t.Errorf("the archive has %v", got)
	}
}

func TestFewOpenFiles(t *testing.T) {
	dir := t.TempDir()
	object := toolchain.Read(t, realFiles(t, "crt1.o")[0])
	for i := range 100 {
		toolchain.Write(t, filepath.Join(dir, fmt.Sprintf("%d.o", i)), slices.Concat(object, make([]byte, 64<<10)))
	}
	for _, step := range [][2]string{{"mc-ar", `"$0" rcT thin.a *.o && "$0" rc lib.a *.o && "$0" x lib.a`}, {"mc-readelf", `"$0" -h *.o *.a`}} {
		if got := limited(t, dir, "-n 16", step[0], step[1]); got.status != 0 {
			t.Errorf("%s: %s", step[0], got.stderr)
		}
	}
}

// pausedListing starts a long listing of a copy of mc-readelf itself, and returns once its first byte has come.
func pausedListing(t *testing.T) (path string, output io.ReadCloser, wait func() result) {
	path = filepath.Join(t.TempDir(), "prog")
	cmd := toolchain.Command(t, "", "mc-readelf", "-x.text", "-x.rodata", path)
	toolchain.Write(t, path, toolchain.Read(t, cmd.Path))
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	_, err = output.Read(make([]byte, 1))
	must(t, err)
	return path, output, func() result {
		_ = cmd.Wait() // the status tells
		return result{stderr: stderr.String(), status: cmd.ProcessState.ExitCode()}
	}
}

func TestFileTruncatedWhileShown(t *testing.T) {
	path, output, wait := pausedListing(t)
	must(t, os.Truncate(path, 0))
	_, err := io.Copy(io.Discard, output)
	must(t, err)
	expectFailure(t, wait(), "truncated while it was being read")
}

func TestClosedPipeEndsTheListingQuietly(t *testing.T) {
	_, output, wait := pausedListing(t)
	must(t, output.Close())
	if got := wait(); got.stderr != "" || got.status > 0 {
		t.Errorf("got %+v", got)
	}
}
