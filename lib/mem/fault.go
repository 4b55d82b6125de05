package mem

import (
	"errors"
	"runtime/debug"
)

// ErrTruncated reports that a mapped file shrank while it was being read.
var ErrTruncated = errors.New("an input file was truncated while it was being read")

// Guard runs work, and returns ErrTruncated where reading a mapped file would end the process with a bus error.
// It covers the calling goroutine, and loops of package par that it starts.
func Guard(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			if _, fault := r.(interface{ Addr() uintptr }); !fault {
				panic(r)
			}
			err = ErrTruncated
		}
	}()
	return work()
}
