// Package jobserver borrows job slots from make, so that links running side by side do not each take every core.
//
// make keeps a pipe with one byte in it for each free slot, and names the pipe in MAKEFLAGS. A command owns one
// slot from the start; it reads a byte for each further one, and must write the same bytes back.
package jobserver

import (
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

// Slots is a number of borrowed job slots.
type Slots struct {
	fd     int
	tokens []byte
}

// Borrow takes as many free slots as there are, up to limit, without waiting.
// It returns nil if makeflags names no jobserver that this process can reach.
func Borrow(makeflags string, limit int) *Slots {
	path, ok := pipePath(makeflags)
	if !ok {
		return nil
	}
	// Opening the pipe afresh lets this end be non-blocking without changing make's.
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	tokens := make([]byte, limit)
	n, _ := unix.Read(fd, tokens) // an error means that no slot is free
	return &Slots{fd, tokens[:max(n, 0)]}
}

// Count returns how many slots were borrowed.
func (s *Slots) Count() int { return len(s.tokens) }

// Return gives the slots back. It does nothing to nil.
func (s *Slots) Return() {
	if s != nil {
		_, _ = unix.Write(s.fd, s.tokens) // the pipe has room for what came out of it
		_ = unix.Close(s.fd)
	}
}

// pipePath returns a path that opens the jobserver's pipe.
func pipePath(makeflags string) (string, bool) {
	var auth string
	for word := range strings.FieldsSeq(makeflags) {
		if name, value, _ := strings.Cut(word, "="); name == "--jobserver-auth" || name == "--jobserver-fds" {
			auth = value // the last one counts
		}
	}
	if auth == "" {
		return "", false
	}
	var in, out unix.Stat_t
	if path, ok := strings.CutPrefix(auth, "fifo:"); ok {
		return path, unix.Stat(path, &in) == nil && in.Mode&unix.S_IFMT == unix.S_IFIFO
	}
	// make closes the descriptors for commands that it does not trust, and their numbers may have been reused.
	var read, write int
	_, err := fmt.Sscanf(auth, "%d,%d", &read, &write)
	ok := err == nil && unix.Fstat(read, &in) == nil && unix.Fstat(write, &out) == nil &&
		in.Mode&unix.S_IFMT == unix.S_IFIFO && in.Ino == out.Ino && in.Dev == out.Dev
	return fmt.Sprintf("/proc/self/fd/%d", read), ok
}
