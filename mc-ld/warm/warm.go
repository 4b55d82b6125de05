// Package warm shortens the start of the command that imports it. A small link spends a third of its time on the
// first touch of each page, while the other cores have nothing to do.
//
// It imports only syscall, and so is initialised before the slow libraries are.
package warm

import "unsafe"

const (
	heapSize = 1 << 20 // a little less than the smallest link uses
	// The heap starts anywhere in a chunk, and the next chunk is mapped only when an allocation reaches it.
	chunkSize = 4 << 20
	stackSize = 20 << 10
	// markerSize is whole pages, and enough for the runtime to take them from the end of its heap.
	markerSize = 40 << 10
)

// large keeps allocations on the heap.
var large []byte

// allocate returns the address that follows a new block at the end of the heap.
func allocate(size uintptr) uintptr {
	large = make([]byte, size)
	return uintptr(unsafe.Pointer(&large[0])) + size
}

func init() {
	growStack(0)
	end := allocate(markerSize)
	if room := -end % chunkSize; room < heapSize {
		end = allocate(room + markerSize)
	}
	go populate(end, heapSize)
}

// growStack has the stack copied once, while it is shallow. Each copy pages in the tables of the functions on it.
//
//go:noinline
func growStack(i int) byte {
	var room [stackSize]byte
	return room[i]
}
