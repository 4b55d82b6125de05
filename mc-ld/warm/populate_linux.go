package warm

import "syscall"

// populate backs pages with memory, and changes none of their contents. Where it fails, they fault in as they are used.
func populate(start, size uintptr) {
	const (
		madvPopulateWrite = 23
		step              = 32 << 10 // mapping an input must wait for the step that is under way
	)
	for at := start; at < start+size; at += step {
		_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, at, step, madvPopulateWrite)
	}
}
