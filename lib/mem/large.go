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
