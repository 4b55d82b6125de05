//go:build linux && (amd64 || arm64)

package linger

import "golang.org/x/sys/unix"

// Hold keeps the file at path, if there is one, from being freed before the process ends.
func Hold(path string) {
	_, _ = unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
}

// Leave starts the task that outlives the process. The caller must exit next. If it fails, exiting is merely slower.
func Leave() {
	var pipe [2]int
	if unix.Pipe(pipe[:]) != nil {
		return
	}
	all := ^uint64(0)
	spawn(pipe[0], pipe[1], &all)
}

// spawn blocks signals, since Go's handlers must never run in the task. It then clones a task that closes the standard
// streams and the pipe's write end, waits for the pipe to end, which it does when the process has gone, and exits.
// The task never touches the stack.
//
//go:noescape
func spawn(read, write int, signals *uint64)
