// Package par runs loops on several cores.
package par

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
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
	Run(min(n, Workers()), func(worker int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			body(worker, i)
		}
	})
}

// Do runs the tasks side by side.
func Do(tasks ...func()) {
	For(len(tasks), func(i int) { tasks[i]() })
}

// Run calls body on n goroutines at once, the caller's among them. A panic in any of them is raised again in the caller.
func Run(n int, body func(worker int)) {
	if n <= 1 {
		body(0)
		return
	}
	var (
		group  sync.WaitGroup
		once   sync.Once
		failed func()
	)
	run := func(worker int) {
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
		defer func() {
			r := recover()
			if r == nil {
				return
			}
			if _, fault := r.(interface{ Addr() uintptr }); !fault {
				if err, bug := r.(runtime.Error); bug {
					r = fmt.Errorf("%w\n%s", err, debug.Stack()) // the caller's stack will not show where
				}
			}
			once.Do(func() { failed = func() { panic(r) } })
		}()
		body(worker)
	}
	for worker := 1; worker < n; worker++ {
		group.Go(func() { run(worker) })
	}
	run(0)
	group.Wait()
	if failed != nil {
		failed()
	}
}
