package mem

import "golang.org/x/sys/unix"

// adviseHuge covers the whole huge pages that the range touches. It is only advice, so failure does not matter.
func adviseHuge(start, size uintptr) {
	from, to := start&^(hugePage-1), (start+size+hugePage-1)&^(hugePage-1)
	_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, from, to-from, unix.MADV_HUGEPAGE)
}
