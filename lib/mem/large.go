package mem

import (
	"sync"
	"unsafe"

	"mc/lib/par"
)

const (
	worthPopulating = 64 << 10
	populateStep    = 1 << 20
	minSlab         = 4 << 10
	maxSlab         = 256 << 10
)

// Large is make for a slice that will be filled. It has the kernel supply the pages in bulk, on all cores,
// which costs far less than a fault for each.
//
// Huge pages are no faster here. Under a hypervisor that takes free memory back they are much slower:
// each must be fetched from the host, which added a quarter to a large link.
func Large[T any](n int) []T {
	s := make([]T, n)
	Populate(s)
	return s
}

// Populate is what Large does to a slice, for part of one.
func Populate[T any](s []T) {
	var element T
	if size := uintptr(len(s)) * unsafe.Sizeof(element); size >= worthPopulating {
		populateAll(uintptr(unsafe.Pointer(unsafe.SliceData(s))), size)
	}
}

func populateAll(start, size uintptr) {
	const page = 4096
	start, size = start&^(page-1), size+start%page
	par.For(int((size+populateStep-1)/populateStep), func(i int) {
		offset := uintptr(i) * populateStep
		populate(start+offset, min(populateStep, size-offset))
	})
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
		size := int(unsafe.Sizeof(element))
		if n*size >= worthPopulating { // what is free then stays of use
			return Large[T](n)
		}
		s.next = min(max(4*s.next, minSlab/size), maxSlab/size)
		s.free = Large[T](max(n, s.next))
	}
	made := s.free[:n:n]
	s.free = s.free[n:]
	return made
}

// Copy returns a copy of from, as when that is scratch.
func (s *Slab[T]) Copy(from []T) []T { return append(s.Make(len(from))[:0], from...) }

var sharedSlabs = sync.Pool{New: func() any { return new(Slab[uint64]) }}

// Carve is Slab.Make for a caller that has no slab. T must hold no pointers.
func Carve[T any](n int) []T {
	slab := sharedSlabs.Get().(*Slab[uint64])
	defer sharedSlabs.Put(slab)
	var element T
	return View[T](Bytes(slab.Make((n*int(unsafe.Sizeof(element)) + 7) / 8)))[:n:n]
}
