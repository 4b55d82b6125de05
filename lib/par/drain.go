package par

import (
	"sync"
	"sync/atomic"
)

// Stack is one worker's share of work that grows as it is done.
type Stack[T any] struct {
	Worker int
	items  []T
}

// Push adds an item of work.
func (s *Stack[T]) Push(item T) { s.items = append(s.items, item) }

// Fill moves items from the stack to batch, up to its capacity, for a body that does better with several at once.
// It leaves half, for other workers to take.
func (s *Stack[T]) Fill(batch []T) []T {
	keep := len(s.items) - min(cap(batch)-len(batch), len(s.items)/2)
	batch = append(batch, s.items[keep:]...)
	s.items = s.items[:keep]
	return batch
}

// Drain calls body for each item of seed, and for each that those calls push, on up to workers goroutines.
// Each works from its own stack, and gives half of it away only when another has run dry.
func Drain[T any](workers int, seed []T, body func(stack *Stack[T], item T)) {
	var (
		mu     sync.Mutex
		wake   = sync.NewCond(&mu)
		news   atomic.Int64 // counts announcements
		shared = [][]T{seed}
		busy   int
		hungry atomic.Bool
	)
	announce := func() {
		news.Add(1)
		wake.Broadcast()
	}
	take := func() []T {
		mu.Lock()
		defer mu.Unlock()
		for len(shared) == 0 && busy > 0 {
			hungry.Store(true)
			seen := news.Load()
			mu.Unlock()
			watch(func() bool { return news.Load() != seen })
			if mu.Lock(); news.Load() == seen {
				wake.Wait()
			}
		}
		if len(shared) == 0 {
			return nil
		}
		items := shared[len(shared)-1]
		shared = shared[:len(shared)-1]
		busy++
		return items
	}
	work := func(stack *Stack[T]) {
		defer func() { // also on a panic, or the others would wait for ever
			mu.Lock()
			defer mu.Unlock()
			if busy--; busy == 0 {
				announce()
			}
		}()
		for len(stack.items) > 0 {
			if half := len(stack.items) / 2; half > 0 && hungry.Load() {
				mu.Lock()
				shared = append(shared, stack.items[:half:half])
				stack.items = stack.items[half:]
				hungry.Store(false)
				announce()
				mu.Unlock()
			}
			item := stack.items[len(stack.items)-1]
			stack.items = stack.items[:len(stack.items)-1]
			body(stack, item)
		}
	}
	if len(seed) == 0 {
		return
	}
	defer clock.run()()
	share(workers, func(worker int) {
		stack := &Stack[T]{Worker: worker}
		for stack.items = take(); stack.items != nil; stack.items = take() {
			work(stack)
		}
	})
}
