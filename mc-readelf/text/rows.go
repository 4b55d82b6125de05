package text

import (
	"bufio"

	"mc/lib/par"
)

// rowBatch is the batch for rows that take little work.
const rowBatch = 1024

// rows prints a table. A long one is formatted on all cores.
func (p *Printer) rows(count int, row func(b line, i int) line) {
	p.passages(count, rowBatch, func(s *sheet, i int) { s.keep(row(s.text, i)) })
}

// passages is rows for entries that may be many lines long, in batches of a size. Each worker writes its own batch once
// the one before is out, so that writing and formatting overlap.
func (p *Printer) passages(count, batch int, entry func(s *sheet, i int)) {
	if p.sheets == nil {
		p.sheets = make([]sheet, par.Workers())
	}
	fill := func(s *sheet, start int) {
		for i := start; i < min(start+batch, count) && !s.failed; i++ {
			entry(s, i)
		}
		s.flush()
	}
	if count <= batch {
		p.sheets[0].out, p.sheets[0].turn = p.out, nil
		fill(&p.sheets[0], 0)
		return
	}
	turns := make([]chan struct{}, (count+batch-1)/batch+1)
	for n := range turns {
		turns[n] = make(chan struct{})
	}
	close(turns[0])
	par.ForWorker(len(turns)-1, func(worker, n int) {
		defer func() { // also if the file is truncated under this worker, or the others would wait for ever
			<-turns[n]
			close(turns[n+1])
		}()
		s := &p.sheets[worker]
		s.out, s.turn = p.out, turns[n]
		fill(s, n*batch)
	})
}

// sheet is the text that one worker has not written yet.
type sheet struct {
	text   line
	out    *bufio.Writer
	turn   chan struct{} // closed once all earlier text is out; nil if it is
	failed bool          // the output takes no more

	_ [64]byte // workers share no cache line
}

// keep takes the text back with more appended. Long text is written early, so memory does not grow with the output.
func (s *sheet) keep(text line) {
	const limit = 1 << 20
	s.text = text
	if len(text) > limit {
		s.flush()
	}
}

func (s *sheet) flush() {
	if s.turn != nil {
		<-s.turn
	}
	_, err := s.out.Write(s.text)
	s.text, s.failed = s.text[:0], err != nil
}
