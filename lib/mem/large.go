package mem

import "unsafe"

const hugePage = 2 << 20

// Large is make for a slice that will be filled. It asks for huge pages, which cost a tenth as much to fault in.
func Large[T any](n int) []T {
	s := make([]T, n)
	var element T
	if size := uintptr(n) * unsafe.Sizeof(element); size >= hugePage/8 {
		adviseHuge(uintptr(unsafe.Pointer(unsafe.SliceData(s))), size)
	}
	return s
}

// PreferHugePages moves the next few thousand small allocations onto a huge page, which spares a short process
// most of its page faults. It is for a main function that has turned the collector off.
func PreferHugePages() {
	const step = 64 << 10
	probe := make([]byte, step+1)
	end := uintptr(unsafe.Pointer(&probe[0])) + step + 8<<10
	skipped = [2][]byte{probe, make([]byte, -end%hugePage)} // never touched, so it costs nothing
	adviseHuge(end+uintptr(len(skipped[1])), 1)
}

var skipped [2][]byte

// Slab hands out many small slices from a few large ones. It belongs to one goroutine.
type Slab[T any] struct {
	free []T
	next int
}

// Make returns a zeroed slice of n elements.
func (s *Slab[T]) Make(n int) []T {
	if n > len(s.free) {
		var element T
		s.next = min(max(4*s.next, 256), hugePage/int(unsafe.Sizeof(element)))
		s.free = Large[T](max(n, s.next))
	}
	made := s.free[:n:n]
	s.free = s.free[n:]
	return made
}
