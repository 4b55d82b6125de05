package jobserver

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func checkBorrowing(t *testing.T, flags string, pipe *os.File) {
	t.Helper()
	if _, err := pipe.WriteString("+++"); err != nil {
		t.Fatal(err)
	}
	first, second, third := Borrow(flags, 2), Borrow(flags, 2), Borrow(flags, 2)
	if first.Count() != 2 || second.Count() != 1 || third.Count() != 0 {
		t.Errorf("borrowed %d, %d and %d of 3", first.Count(), second.Count(), third.Count())
	}
	first.Return()
	second.Return()
	third.Return()
	all := Borrow(flags, 8)
	defer all.Return()
	if string(all.tokens) != "+++" {
		t.Errorf("%q came back", all.tokens)
	}
}

func TestDescriptors(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	defer w.Close()
	checkBorrowing(t, fmt.Sprintf(" -j4 --jobserver-auth=%d,%d", r.Fd(), w.Fd()), w)
	if Borrow(fmt.Sprintf("--jobserver-auth=%d,999", r.Fd()), 1) != nil {
		t.Error("took a pipe that is not make's for a jobserver")
	}
}

func TestNamedPipe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fifo")
	if err := unix.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	checkBorrowing(t, "-j4 --jobserver-auth=fifo:"+path, pipe)
}

func TestNoJobserver(t *testing.T) {
	for _, flags := range []string{"", "-j4", "--jobserver-auth=-2,-2", "--jobserver-auth=fifo:jobserver.go"} {
		if Borrow(flags, 1) != nil {
			t.Errorf("found a jobserver in %q", flags)
		}
	}
}
