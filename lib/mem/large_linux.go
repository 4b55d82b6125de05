package mem

import "golang.org/x/sys/unix"

// populate backs whole pages with memory. If that fails, as it does before Linux 5.14, they fault in as they are used.
func populate(start, size uintptr) {
	_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, start, size, unix.MADV_POPULATE_WRITE)
}
