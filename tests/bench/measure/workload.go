package measure

import (
	"cmp"
	"slices"

	"mc/tests/bench/work"
)

// A Workload is one row of the report.
type Workload struct {
	Name    string
	Group   *Group
	About   string
	Measure func(site *work.Site, runs int) (Result, error)
}

// A Group is one table of the report.
type Group struct {
	Suite string
	Title string
	Kind  Kind
}

// A Kind says how to read the figures of a group.
type Kind int

const (
	Versus Kind = iota // ours first, then the peers
	Alone              // ours, with no peer; the note gives the rate
	Growth             // ours at one size, then at ten times that
)

// GrowthLimit is the most that ten times the input may cost, in time or memory.
const GrowthLimit = 12

// A Result is what a workload measured.
type Result struct {
	Figures []Figure
	Note    string
}

// Fastest returns the figure of the fastest peer.
func (r Result) Fastest() Figure {
	return slices.MinFunc(r.Figures[1:], func(a, b Figure) int { return cmp.Compare(a.Time, b.Time) })
}

// Speed is the fastest peer's time over ours: above 1, we are ahead.
func (r Result) Speed() float64 { return float64(r.Fastest().Time) / float64(r.Figures[0].Time) }

// Memory is our peak over the leanest peer's: below 1, we are ahead.
func (r Result) Memory() float64 {
	leanest := slices.MinFunc(r.Figures[1:], func(a, b Figure) int { return cmp.Compare(a.Peak, b.Peak) })
	return float64(r.Figures[0].Peak) / float64(leanest.Peak)
}

// Growth is what the larger input cost over what the smaller did.
func (r Result) Growth() (time, memory float64) {
	small, large := r.Figures[0], r.Figures[1]
	return float64(large.Time) / float64(small.Time), float64(large.Peak) / float64(small.Peak)
}

// Contest races entrants whose inputs were prepared in f.
func Contest(f *work.Folder, runs int, entrants ...Entrant) (Result, error) {
	if f.Err != nil {
		return Result{}, f.Err
	}
	figures, err := Race(entrants, runs)
	return Result{Figures: figures}, err
}
