package par

import (
	"io"
	"sync"
	"sync/atomic"
)

// Printer formats entries on all cores, and writes them in order. Writing and formatting overlap, and memory does not
// grow with the output. Only Out must be set.
type Printer struct {
	Out io.Writer // must remember a failure, as a bufio.Writer does

	sheets  []Sheet // batch n has the one at n modulo their number
	failed  atomic.Bool
	mu      sync.Mutex
	moved   sync.Cond
	written int // how many batches are out
}

// sheetsPerWorker lets workers run ahead of one that has a slow batch.
const sheetsPerWorker = 4

// Print calls entry for each i below count, in batches of a size, until Out fails.
func (p *Printer) Print(count, batch int, entry func(s *Sheet, i int)) {
	if p.sheets == nil {
		p.sheets, p.moved.L = make([]Sheet, sheetsPerWorker*Workers()), &p.mu
	}
	p.written = 0
	For((count+batch-1)/batch, func(n int) {
		p.await(n + 1 - len(p.sheets))
		s := &p.sheets[n%len(p.sheets)]
		s.printer, s.batch = p, n
		defer p.finish(s) // also if a file is truncated under this worker, or the others would wait for ever
		for i := n * batch; i < min((n+1)*batch, count) && !p.failed.Load(); i++ {
			entry(s, i)
		}
	})
}

// await returns once so many batches are out.
func (p *Printer) await(batches int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.written < batches {
		p.moved.Wait()
	}
}

// finish writes a sheet if it is the next, and with it those that have been left waiting.
func (p *Printer) finish(s *Sheet) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.done = true
	for mine := s.batch == p.written; mine && s.done; s = &p.sheets[p.written%len(p.sheets)] {
		p.mu.Unlock()
		p.write(s)
		p.mu.Lock()
		s.done = false
		p.written++
		p.moved.Broadcast()
	}
}

func (p *Printer) write(s *Sheet) {
	if _, err := p.Out.Write(s.Text); err != nil {
		p.failed.Store(true)
	}
	s.Text = s.Text[:0]
}

// Sheet is the text of a batch that has not been written yet.
type Sheet struct {
	Text    []byte
	printer *Printer
	batch   int
	done    bool

	_ [64]byte // workers share no cache line
}

// Keep takes the text back with more appended. Long text is written early.
func (s *Sheet) Keep(text []byte) {
	const limit = 1 << 20
	if s.Text = text; len(text) > limit {
		s.printer.await(s.batch)
		s.printer.write(s)
	}
}
