package measure

import (
	"errors"

	"golang.org/x/sys/unix"
)

// mold and mc-ld both leave a task behind to free their memory. Nobody waits for it in a build, so it is not timed,
// but it must be over before the next entrant starts.

// adoptOrphans makes the tasks that our children leave behind our own.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// awaitOrphans returns when we have no children left.
func awaitOrphans() {
	for {
		if _, err := unix.Wait4(-1, nil, unix.WALL, nil); err != nil && !errors.Is(err, unix.EINTR) {
			return
		}
	}
}
