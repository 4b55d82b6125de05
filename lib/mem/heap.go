package mem

import (
	"runtime"
	"runtime/debug"
)

// ExpectHeap prepares a short process, whose collector is off, for allocating about size bytes in small pieces.
// It has pages put under one large block, and frees that for the pieces to use.
func ExpectHeap(size int) {
	if size < 8<<20 {
		return
	}
	runtime.KeepAlive(Large[byte](size))
	runtime.GC()
}

// CollectFrom keeps the collector off until the process has taken size bytes. From then on it runs as usual.
func CollectFrom(size int64) {
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(size)
	runtime.AddCleanup(new([4]*byte), func(bool) {
		debug.SetGCPercent(100)
		debug.SetMemoryLimit(1<<63 - 1)
	}, true)
}
