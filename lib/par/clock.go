package par

import (
	"sync"
	"time"
)

// stopwatch adds up the time during which any loop is running.
type stopwatch struct {
	mu      sync.Mutex
	running int
	since   time.Time
	total   time.Duration
}

var clock stopwatch

func (s *stopwatch) run() (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running++; s.running == 1 {
		s.since = time.Now()
	}
	return s.stop
}

func (s *stopwatch) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running--; s.running == 0 {
		s.total += time.Since(s.since)
	}
}

// Spent returns how long the process has been inside loops that more cores would shorten. The rest is serial.
func Spent() time.Duration {
	clock.mu.Lock()
	defer clock.mu.Unlock()
	return clock.total
}
