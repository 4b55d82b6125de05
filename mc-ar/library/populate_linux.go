package library

import (
	"os"

	"golang.org/x/sys/unix"
)

// populate maps the pages of a large member in one call. Writing 18 MB then takes 3.5 ms instead of 6.5,
// since a write that meets an unmapped page falls back to small steps.
func (m *Member) populate() {
	const worthwhile = 32 << 10
	if toPage := int(-m.Offset % uint64(os.Getpagesize())); len(m.Data) >= toPage+worthwhile {
		_ = unix.Madvise(m.Data[toPage:], unix.MADV_POPULATE_READ) // only advice, and unknown to older kernels
	}
}
