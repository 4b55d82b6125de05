package link

import (
	"io"
	"sync/atomic"
	"time"
)

// The kernel gives a large write large pieces of its page cache, which is fastest. But a hypervisor may have taken all
// such free memory back, and fetching it again doubles the time of a link. Small writes use the scraps that it leaves.

const (
	smallWrite = 32 << 10
	// slowWrite is the cost, in nanoseconds a KiB, from which small writes are worth a try. The usual is a fifth of it.
	slowWrite = 1000
)

// sink writes in whichever size has lately been faster. It is safe for concurrent use.
type sink struct {
	to           io.WriterAt
	writing      atomic.Int32
	large, small atomic.Int64 // what each has cost
}

func newSink(to io.WriterAt) *sink {
	s := &sink{to: to}
	s.small.Store(slowWrite)
	return s
}

// isBusy reports whether a write would wait, since a file takes one at a time.
func (s *sink) isBusy() bool { return s.writing.Load() > 0 }

func (s *sink) write(b []byte, offset uint64) error {
	cost, step := &s.large, uint64(1<<62)
	if s.small.Load() < cost.Load() {
		cost, step = &s.small, smallWrite
	}
	alone, start, kib := s.writing.Add(1) == 1, time.Now(), int64(len(b)>>10)
	defer s.writing.Add(-1)
	for len(b) > 0 {
		n, err := s.to.WriteAt(b[:min(uint64(len(b)), step-offset%step)], int64(offset))
		if err != nil {
			return err
		}
		b, offset = b[n:], offset+uint64(n)
	}
	if alone && kib >= chunkSize>>10 {
		cost.Add((int64(time.Since(start))/kib - cost.Load()) / 8)
	}
	return nil
}
