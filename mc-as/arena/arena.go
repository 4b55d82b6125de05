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
	// touched is how much of the buffer has ever been used. The rest is zeros, and has no pages yet.
	touched int
}

// Make returns n zeroed elements that last until the next Reset. T must hold no pointers.
func Make[T any](a *Arena, n int) []T {
	size := n * int(reflect.TypeFor[T]().Size())
	if size > len(a.buffer)-a.used {
		*a = Arena{buffer: make([]byte, max(2*len(a.buffer), 2*size, 1<<14)&^7+8)}
	}
	room := a.buffer[a.used : a.used+size]
	if a.used < a.touched {
		clear(room)
	} else {
		mem.Populate(room)
	}
	a.used += (size + 7) &^ 7
	a.touched = max(a.touched, a.used)
	return mem.View[T](room)
}

// List returns an empty slice with room for n elements. It moves to the heap if it outgrows that.
func List[T any](a *Arena, n int) []T { return Make[T](a, n)[:0] }

// Reset takes back everything that was handed out.
func (a *Arena) Reset() { a.used = 0 }

// Resize returns n zeroed elements, in the memory of old if that is large enough.
func Resize[T any](old []T, n int) []T {
	if cap(old) < n {
		return make([]T, n, max(n, 2*cap(old)))
	}
	clear(old[:n])
	return old[:n]
}

// Pool hands out short slices of any type, and can take them all back. The zero Pool is ready for use.
type Pool[T any] struct {
	buffer []T
}

// List returns an empty slice with room for n elements.
func (p *Pool[T]) List(n int) []T {
	if n > cap(p.buffer)-len(p.buffer) {
		p.buffer = make([]T, 0, max(n, 2*cap(p.buffer)))
	}
	start := len(p.buffer)
	p.buffer = p.buffer[:start+n]
	return p.buffer[start:start:len(p.buffer)]
}

// Copy returns a copy of a slice.
func (p *Pool[T]) Copy(list ...T) []T { return append(p.List(len(list)), list...) }

// Append is append with memory from the pool.
func (p *Pool[T]) Append(list []T, more ...T) []T {
	if len(more) > cap(list)-len(list) {
		list = append(p.List(2*len(list)+len(more)), list...)
	}
	return append(list, more...)
}

// Reset takes back everything that was handed out, and makes sure of room for n elements.
func (p *Pool[T]) Reset(n int) { p.buffer = mem.Room(p.buffer, n) }
