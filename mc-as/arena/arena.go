// Package arena hands out the side tables of compiler passes from one reused buffer.
//
// Every pass wants a few zeroed arrays indexed by value or block. Taken from the heap they would be most of what the
// compiler allocates, and page faults on fresh memory would be much of its time.
package arena

import (
	"reflect"

	"mc/lib/mem"
)

// Arena belongs to one goroutine. The zero Arena is ready for use.
type Arena struct {
	buffer []byte
	used   int
}

// Make returns n zeroed elements that last until the next Reset. T must hold no pointers.
func Make[T any](a *Arena, n int) []T {
	size := n * int(reflect.TypeFor[T]().Size())
	if size > len(a.buffer)-a.used {
		a.buffer, a.used = make([]byte, max(2*len(a.buffer), 2*size, 1<<14)&^7+8), 0
	}
	room := a.buffer[a.used : a.used+size]
	a.used += (size + 7) &^ 7
	clear(room)
	return mem.View[T](room)
}

// List returns an empty slice with room for n elements. It moves to the heap if it outgrows that.
func List[T any](a *Arena, n int) []T { return Make[T](a, n)[:0] }

// Reset takes back everything that was handed out.
func (a *Arena) Reset() { a.used = 0 }

// Resize returns n zeroed elements, in the memory of old if that is large enough.
func Resize[T any](old []T, n int) []T {
	if cap(old) < n {
		return make([]T, n, n+n/4)
	}
	clear(old[:n])
	return old[:n]
}
