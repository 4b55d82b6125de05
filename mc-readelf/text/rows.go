package text

import "mc/lib/par"

// rowBatch is the batch for rows that take little work.
const rowBatch = 1024

// rows prints a table. A long one is formatted on all cores.
func (p *Printer) rows(count int, row func(b line, i int) line) {
	p.bulk.Print(count, rowBatch, func(s *par.Sheet, i int) { s.Keep(row(s.Text, i)) })
}
