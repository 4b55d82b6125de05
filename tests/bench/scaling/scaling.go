// Package scaling is the suite that gives each tool an input, and then ten times as much in one dimension.
package scaling

import (
	"fmt"
	"slices"

	"mc/tests/bench/measure"
	"mc/tests/bench/work"
)

var group = &measure.Group{Suite: "scaling", Title: "Ten times the input", Kind: measure.Growth}

// A job is what a tool is given at one size, and the check of what it makes.
type job struct {
	args  []string
	check func(*work.Folder)
}

// Workloads lists the suite.
func Workloads() []measure.Workload { return slices.Concat(onSource(), onIR(), onObjects()) }

// workload measures a tool on the jobs of size n and 10n. A job may write its inputs to the empty folder it is given.
func workload(tool, dimension, unit string, n int, at func(site *work.Site, f *work.Folder, n int) job) measure.Workload {
	race := func(site *work.Site, runs int) (measure.Result, error) {
		inputs := site.Scratch("inputs")
		entrant := func(name string, n int) measure.Entrant {
			f := inputs.Sub(name)
			j := at(site, f, n)
			inputs.Fail(f.Err)
			e := measure.Enter(site, inputs, name, j.check, append([]string{site.Tool("mc-" + tool)}, j.args...))
			e.Reset = func(out *work.Folder) { out.Remove("out.a") } // mc-ar would add to it
			return e
		}
		return measure.Contest(inputs, runs, entrant("n", n), entrant("10n", 10*n))
	}
	return measure.Workload{Name: tool + "/" + dimension, Group: group, About: fmt.Sprintf("n = %d %s", n, unit), Measure: race}
}

// total is what a generated program of size n prints.
func total(n int) string { return fmt.Sprintf("total %d\n", n) }
