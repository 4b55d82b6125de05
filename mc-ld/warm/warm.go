// Package warm shortens the start of the command that imports it. A small link spends a third of its time on the
// first touch of each page, while the other cores have nothing to do.
//
// It imports only syscall, and so is initialised before the slow libraries are.
package warm

import "unsafe"

const (
	heapSize  = 1536 << 10 // what the smallest link uses
	stackSize = 20 << 10
	// markerSize is whole pages, and enough for the runtime to take them from the end of its heap.
	markerSize = 40 << 10
)

var marker *[markerSize]byte

func init() {
	growStack(0)
	marker = new([markerSize]byte)
	go populate(uintptr(unsafe.Pointer(marker))+markerSize, heapSize)
}

// growStack has the stack copied once, while it is shallow. Each copy pages in the tables of the functions on it.
//
//go:noinline
func growStack(i int) byte {
	var room [stackSize]byte
	return room[i]
}
