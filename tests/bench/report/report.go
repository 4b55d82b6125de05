// Package report shows results: as lines while they arrive, as Markdown tables, and as a chart.
package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"mc/tests/bench/measure"
)

// A Row is a workload and what it measured.
type Row struct {
	measure.Workload
	measure.Result
}

// A Table is the rows of one group.
type Table struct {
	*measure.Group
	Rows   []Row
	Failed []string // workloads with no figures
}

// Line shows a row on a terminal.
func (r Row) Line() string {
	line := fmt.Sprintf("%-22s", r.Name)
	for _, figure := range r.Figures {
		line += fmt.Sprintf("  %s %9s %8s", figure.Name, duration(figure.Time), size(figure.Peak))
	}
	switch r.Group.Kind {
	case measure.Versus:
		line += fmt.Sprintf("  speed %.2fx  memory %.2fx", r.Speed(), r.Memory())
	case measure.Growth:
		slower, larger := r.Growth()
		line += fmt.Sprintf("  time %s  memory %s", growth(slower), growth(larger))
	}
	return strings.TrimRight(line+"  "+r.Note, " ")
}

// Summary says in a sentence how the rows did together, if there is anything to say.
func (t Table) Summary() string {
	switch {
	case t.Kind == measure.Versus && len(t.Rows) > 1:
		slowest := slices.MinFunc(t.Rows, func(a, b Row) int { return cmp.Compare(a.Speed(), b.Speed()) })
		largest := slices.MaxFunc(t.Rows, func(a, b Row) int { return cmp.Compare(a.Memory(), b.Memory()) })
		return fmt.Sprintf("Speed: %.2fx the fastest peer in the geometric mean, and %.2fx at worst (%s). Memory: at worst %.2fx the leanest peer (%s).",
			t.meanSpeed(), slowest.Speed(), slowest.Name, largest.Memory(), largest.Name)
	case t.Kind == measure.Growth && len(t.Rows) > 0:
		var over []string
		for _, r := range t.Rows {
			if slower, larger := r.Growth(); max(slower, larger) > measure.GrowthLimit {
				over = append(over, r.Name)
			}
		}
		return fmt.Sprintf("Above %dx in time or memory: %s.", measure.GrowthLimit, cmp.Or(strings.Join(over, ", "), "none"))
	}
	return ""
}

func (t Table) meanSpeed() float64 {
	var sum float64
	for _, r := range t.Rows {
		sum += math.Log(r.Speed())
	}
	return math.Exp(sum / float64(len(t.Rows)))
}

func growth(ratio float64) string {
	if ratio > measure.GrowthLimit {
		return fmt.Sprintf("%.1fx (over)", ratio)
	}
	return fmt.Sprintf("%.1fx", ratio)
}

func duration(d time.Duration) string {
	ms := d.Seconds() * 1000
	switch {
	case ms < 1:
		return fmt.Sprintf("%.3f ms", ms)
	case ms < 100:
		return fmt.Sprintf("%.1f ms", ms)
	}
	return fmt.Sprintf("%.0f ms", ms)
}

func size(bytes int64) string {
	if bytes == 0 {
		return ""
	}
	return fmt.Sprintf("%.0f MiB", math.Ceil(float64(bytes)/(1<<20)))
}
