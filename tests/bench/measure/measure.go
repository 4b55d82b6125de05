// Package measure times whole processes in turns, and checks what they made.
package measure

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"mc/tests/bench/work"
)

// An Entrant is one way to do a job.
type Entrant struct {
	Name   string
	Dir    string
	Steps  [][]string         // commands that run one after another; the last one's output goes to the file "stdout"
	NoFork bool               // the first step leaves its work to a child unless it is given --no-fork
	Reset  func(*work.Folder) // runs, untimed, before each turn; may be nil
	Check  func(*work.Folder) // tries what the last turn made
}

// Enter returns an entrant that works in an empty folder. A failure to make that is recorded in f.
func Enter(site *work.Site, f *work.Folder, name string, check func(*work.Folder), steps ...[]string) Entrant {
	dir := site.Scratch(name)
	f.Fail(dir.Err)
	return Entrant{Name: name, Dir: dir.Dir, Steps: steps, Check: check}
}

// Printed returns a check that the entrant's last step printed want.
func Printed(want string) func(*work.Folder) {
	return func(f *work.Folder) { f.Holds("stdout", want) }
}

// A Figure is what an entrant took.
type Figure struct {
	Name string
	Time time.Duration // the median
	Peak int64         // resident bytes, in the largest step
}

// Race gives each entrant one untimed turn, which warms the caches and finds its peak memory, and then at least
// the given number of timed ones. Short jobs are noisier and cheaper, so they get up to five times as many.
// A peer that is far behind another enters no ratio, so it is timed once.
func Race(entrants []Entrant, runs int) ([]Figure, error) {
	figures := make([]Figure, len(entrants))
	for i, e := range entrants {
		peak, err := e.peak()
		if err != nil {
			return nil, err
		}
		figures[i] = Figure{Name: e.Name, Peak: peak}
	}
	times := make([][]time.Duration, len(entrants))
	patience := time.Now().Add(time.Duration(runs) * 100 * time.Millisecond)
	for round := 0; round < runs || round < 5*runs && time.Now().Before(patience); round++ {
		for i, e := range entrants {
			if round > 0 && outrun(times, i) {
				continue
			}
			took, err := e.turn(e.Steps)
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], took)
		}
	}
	for i, e := range entrants {
		f := &work.Folder{Dir: e.Dir}
		if e.Check(f); f.Err != nil {
			return nil, fmt.Errorf("the output of %s is wrong: %w", e.Name, f.Err)
		}
		figures[i].Time = Median(times[i])
	}
	return figures, nil
}

// outrun reports whether entrant i is a peer that took over a second, and three times as long as another.
func outrun(times [][]time.Duration, i int) bool {
	took := times[i][0]
	return i > 0 && took > time.Second && slices.ContainsFunc(times[1:], func(other []time.Duration) bool { return took > 3*Median(other) })
}

// Median returns the middle of some times.
func Median(times []time.Duration) time.Duration {
	sorted := slices.Sorted(slices.Values(times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// peak asks GNU time, because the kernel charges a child of ours with our own memory too.
func (e Entrant) peak() (int64, error) {
	f := &work.Folder{Dir: e.Dir}
	log := f.Write("peak", "")
	var steps [][]string
	for _, step := range e.Steps {
		steps = append(steps, append([]string{"/usr/bin/time", "-qaf%M", "-o" + log}, step...))
	}
	if e.NoFork {
		steps[0] = append(steps[0], "--no-fork")
	}
	_, err := e.turn(steps)
	f.Fail(err)
	var most int64
	for word := range strings.FieldsSeq(f.Read(log)) {
		kib, err := strconv.ParseInt(word, 10, 64)
		f.Fail(err)
		most = max(most, kib<<10)
	}
	return most, f.Err
}

func (e Entrant) turn(steps [][]string) (time.Duration, error) {
	f := &work.Folder{Dir: e.Dir}
	if e.Reset != nil {
		e.Reset(f)
	}
	var total time.Duration
	for _, step := range steps {
		took, err := run(f, step)
		f.Fail(err)
		total += took
	}
	return total, f.Err
}

// run times one process.
func run(f *work.Folder, args []string) (took time.Duration, err error) {
	create := func(name string) *os.File {
		f.Remove(name) // ext4 would write out a truncated file when it is closed
		file, err := os.Create(f.Path(name))
		f.Fail(err)
		return file
	}
	stdout, stderr := create("stdout"), create("stderr")
	defer stdout.Close()
	defer stderr.Close()
	if f.Fail(adoptOrphans()); f.Err != nil {
		return 0, f.Err
	}
	cmd := work.Command(f.Dir, args)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	start := time.Now()
	err = cmd.Run()
	took = time.Since(start)
	awaitOrphans()
	return took, work.Explain(args, err, []byte(f.Read("stderr")))
}
