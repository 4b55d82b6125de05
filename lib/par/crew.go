package par

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Waking a thread that sleeps can take longer than a whole loop of a small link. So a helper that has run out of work
// watches for the next loop for a moment before it ends, and a loop never waits for a helper that has not yet come.

// patience is how long a goroutine watches for something before it gives its core up.
const patience = 500 * time.Microsecond

// watch reports whether happened became true soon.
func watch(happened func() bool) bool {
	for start := time.Now(); time.Since(start) < patience; runtime.Gosched() {
		for range 4096 {
			if happened() {
				return true
			}
		}
	}
	return false
}

// loop is work that helpers may join.
type loop struct {
	body          func(worker int)
	workers, next int // how many it takes, and the number for the next to join
	helping       atomic.Int32
	helped        sync.WaitGroup
	once          sync.Once
	failed        func()
}

var crew struct {
	sync.Mutex
	open   []*loop      // with room for a helper
	places atomic.Int32 // in all of them
	idle   int          // helpers that are looking for one
}

// share calls body on the caller's goroutine as worker 0, and on as many of n-1 others as come before that call returns.
// A panic in any of them is raised again in the caller.
func share(n int, body func(worker int)) {
	if n <= 1 {
		body(0)
		return
	}
	l := &loop{body: body, workers: n, next: 1}
	l.open()
	l.run(0)
	l.close()
	watch(func() bool { return l.helping.Load() == 0 })
	l.helped.Wait()
	if l.failed != nil {
		l.failed()
	}
}

func (l *loop) open() {
	crew.Lock()
	defer crew.Unlock()
	crew.open = append(crew.open, l)
	crew.places.Add(int32(l.workers - 1))
	for ; crew.idle < l.workers-1; crew.idle++ {
		go help()
	}
}

func (l *loop) close() {
	crew.Lock()
	defer crew.Unlock()
	if i := slices.Index(crew.open, l); i >= 0 {
		crew.open = slices.Delete(crew.open, i, i+1)
		crew.places.Add(int32(l.next - l.workers))
	}
}

func (l *loop) run(worker int) {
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
		l.once.Do(func() { l.failed = func() { panic(r) } })
	}()
	l.body(worker)
}

// help joins one loop after another, until none comes or enough others are waiting.
func help() {
	for {
		hopeful := watch(func() bool { return crew.places.Load() > 0 })
		if l, worker := join(hopeful); l != nil {
			l.run(worker)
			hopeful = l.leave()
		}
		if !hopeful {
			return
		}
	}
}

// join takes a place in the oldest loop that has one. If there is none, the caller remains idle only if it stays.
func join(stays bool) (l *loop, worker int) {
	crew.Lock()
	defer crew.Unlock()
	if len(crew.open) > 0 || !stays {
		crew.idle--
	}
	if len(crew.open) == 0 {
		return nil, 0
	}
	l = crew.open[0]
	if l.next++; l.next == l.workers {
		crew.open = slices.Delete(crew.open, 0, 1)
	}
	crew.places.Add(-1)
	l.helping.Add(1)
	l.helped.Add(1)
	return l, l.next - 1
}

// leave reports whether the helper should look for more work.
func (l *loop) leave() (stays bool) {
	crew.Lock()
	defer crew.Unlock()
	if stays = crew.idle < Workers()-1 || len(crew.open) > 0; stays {
		crew.idle++
	}
	l.helped.Done()
	l.helping.Add(-1)
	return stays
}
