package link

import (
	"io"
	"math"
	"sync/atomic"
	"time"
)

// The kernel gives a large write large pieces of its page cache, which is fastest. But a hypervisor may have taken all
// such free memory back, and fetching it again doubles the time of a link. The other ways use the scraps that it leaves.
const (
	inOneWrite = iota
	inSmallWrites
	intoPreparedPages
	waysToWrite
)

const (
	smallWrite = 32 << 10
	// slowWrite is the cost, in nanoseconds a KiB, from which the next way is worth a try. The usual is a third of it.
	slowWrite = 600
)

// destination is an output that starts as zeros.
type destination interface {
	io.WriterAt
	Prepare(offset, size int64)
}

// sink writes in whichever way has lately been fastest. It is safe for concurrent use.
type sink struct {
	to      destination
	writing atomic.Int32
	costs   [waysToWrite]atomic.Int64
}

func newSink(to destination) *sink {
	s := &sink{to: to}
	s.costs[inSmallWrites].Store(slowWrite)
	s.costs[intoPreparedPages].Store(slowWrite)
	return s
}

// isBusy reports whether a write would wait, since a file takes one at a time.
func (s *sink) isBusy() bool { return s.writing.Load() > 0 }

func (s *sink) write(b []byte, offset int64) error {
	way := inOneWrite
	for other := range waysToWrite {
		if s.costs[other].Load() < s.costs[way].Load() {
			way = other
		}
	}
	step := int64(math.MaxInt64)
	if way == inSmallWrites {
		step = smallWrite
	}
	size, start := int64(len(b)), time.Now()
	if way == intoPreparedPages {
		s.to.Prepare(offset, size)
	}
	alone := s.writing.Add(1) == 1
	defer s.writing.Add(-1)
	for len(b) > 0 {
		n, err := s.to.WriteAt(b[:min(int64(len(b)), step-offset%step)], offset)
		if err != nil {
			return err
		}
		b, offset = b[n:], offset+int64(n)
	}
	if alone && size >= chunkSize {
		s.learn(way, int64(time.Since(start))/(size>>10))
	}
	return nil
}

// learn takes a running mean, in which it takes several slow writes to tell: one may only have lost its core.
func (s *sink) learn(way int, cost int64) {
	mean := s.costs[way].Load()
	s.costs[way].Store(mean + min(cost-mean, 2*slowWrite)/8)
}
