// Package par runs loops on several cores.
package par

import (
	"runtime"
	"sync/atomic"
)

// Workers returns how many goroutines a loop uses at most.
func Workers() int { return runtime.GOMAXPROCS(0) }

// For calls body(i) for each i below n, and returns when all calls have.
func For(n int, body func(i int)) {
	ForWorker(n, func(_, i int) { body(i) })
}

// ForWorker is For with the number of the calling worker, which is below Workers, for state that each worker owns.
// Indexes are handed out in rising order.
func ForWorker(n int, body func(worker, i int)) {
	if n > 2 { // a pair of tasks would not gain from more cores
		defer clock.run()()
	}
	var next atomic.Int64
	share(min(n, Workers()), func(worker int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			body(worker, i)
		}
	})
}

// Do runs the tasks side by side.
func Do(tasks ...func()) {
	For(len(tasks), func(i int) { tasks[i]() })
}
