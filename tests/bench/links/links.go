// Package links is the suite that races mc-ld against mold and lld on real programs.
//
// Every linker gets the arguments that the compiler driver would pass, keeps its own defaults,
// and replaces an existing output, as in an edit-and-relink loop.
package links

import (
	"embed"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mc/lib/respfile"
	"mc/tests/bench/measure"
	"mc/tests/bench/work"
)

//go:embed testdata
var sources embed.FS

var (
	everyday = &measure.Group{Suite: "link", Title: "Linking programs"}
	wider    = &measure.Group{Suite: "link", Title: "Linking at scale and with options"}
	imported = &measure.Group{Suite: "link", Title: "Linking from Go"}
	split    = &measure.Group{Suite: "link", Title: "Serial share of a link", Kind: measure.Alone}
)

// A link is one job for a linker.
type link struct {
	name, about string
	prepare     func(*work.Folder) []string                 // makes the inputs, and returns the linker's arguments
	check       func(out *work.Folder, inputs *work.Folder) // tries the file "out"
	script      bool                                        // mold has no SECTIONS command
	imported    bool                                        // ours is ../host, not the command
}

// Workloads lists the suite.
func Workloads() []measure.Workload {
	var all []measure.Workload
	for _, l := range programs {
		all = append(all, measure.Workload{Name: l.name, Group: everyday, About: l.about, Measure: l.race})
	}
	for _, l := range features {
		all = append(all, measure.Workload{Name: l.name, Group: wider, About: l.about, Measure: l.race})
	}
	for _, l := range programs {
		if slices.Contains([]string{"hello", "python-debug", "clang"}, l.name) {
			l.imported = true
			all = append(all, measure.Workload{Name: "go-" + l.name, Group: imported, About: l.about, Measure: l.race})
		}
	}
	return append(all, measure.Workload{Name: "clang-serial", Group: split, About: "clang on one thread", Measure: serialShare})
}

// ResponseFile prepares the named link and returns the file of its arguments, which name no output.
func ResponseFile(site *work.Site, name string) (string, error) {
	for _, l := range slices.Concat(programs, features) {
		if l.name == name {
			f := l.prepared(site)
			return f.Path("args"), f.Err
		}
	}
	return "", fmt.Errorf("no link is called %q", name)
}

func (l link) prepared(site *work.Site) *work.Folder {
	return site.Prepared(l.name, func(f *work.Folder) { f.WriteLines("args", l.prepare(f)) })
}

func (l link) race(site *work.Site, runs int) (measure.Result, error) {
	f := l.prepared(site)
	entrant := func(name, linker string) measure.Entrant {
		e := measure.Enter(site, f, name, func(out *work.Folder) { l.check(out, f) }, []string{linker, "@" + f.Path("args"), "-o", "out"})
		e.NoFork = strings.Contains(f.Run(linker, "--help"), "-no-fork")
		return e
	}
	entrants := []measure.Entrant{entrant("mc-ld", site.Tool("mc-ld"))}
	if ours := &entrants[0]; l.imported {
		ours.Steps[0], ours.NoFork = slices.Replace(ours.Steps[0], 0, 1, site.Host(), "link"), false
	}
	if !l.script {
		entrants = append(entrants, entrant("mold", site.Peer("mold")))
	}
	return measure.Contest(f, runs, append(entrants, entrant("lld", site.Peer("ld.lld")))...)
}

// serialShare reads from mc-ld's own clock how much of the clang link more cores cannot shorten.
func serialShare(site *work.Site, runs int) (measure.Result, error) {
	args, err := ResponseFile(site, "clang")
	f := site.Scratch("mc-ld")
	f.Fail(err)
	var serial, total []time.Duration
	for range runs {
		report := f.Run(site.Tool("mc-ld"), "@"+args, "-o", "out", "--threads=1", "--time")
		serial = append(serial, phase(f, report, "serial"))
		total = append(total, phase(f, report, "total"))
	}
	compiles(f, nil)
	s, t := measure.Median(serial), measure.Median(total)
	note := fmt.Sprintf("%d ms serial, %d ms parallel: %.1f%% serial", s.Milliseconds(), (t - s).Milliseconds(), 100*s.Seconds()/t.Seconds())
	return measure.Result{Figures: []measure.Figure{{Name: "mc-ld", Time: t}}, Note: note}, f.Err
}

// phase returns the milliseconds on the named line of what --time printed.
func phase(f *work.Folder, report, name string) time.Duration {
	line := regexp.MustCompile(`(?m)^\s*(?:` + name + `\s+([0-9.]+)|([0-9.]+) ms\s+` + name + `)\b`).FindStringSubmatch(report)
	if line == nil {
		f.Fail(fmt.Errorf("mc-ld --time printed no %q line", name))
		return 0
	}
	ms, err := strconv.ParseFloat(line[1]+line[2], 64)
	f.Fail(err)
	return time.Duration(ms * float64(time.Millisecond))
}

// source returns a file of testdata.
func source(f *work.Folder, name string) string {
	text, err := sources.ReadFile("testdata/" + name)
	f.Fail(err)
	return string(text)
}

// compile turns a file of testdata into an object, and returns its path.
func compile(f *work.Folder, name, command string) string {
	return compileText(f, name, source(f, name), command)
}

func compileText(f *work.Folder, name, text, command string) string {
	stem, _, _ := strings.Cut(name, ".")
	f.Run(append(strings.Fields(command), "-c", f.Write(name, text), "-o", stem+".o")...)
	return f.Path(stem + ".o")
}

// drive returns what a compiler driver, given these words, would pass to the linker.
func drive(f *work.Folder, driver string, words ...[]string) []string {
	const marker = "/inputs" // stands for the words that the driver only passes on, which can be too many for it
	var options, inputs []string
	for _, word := range slices.Concat(words...) {
		if passed, ok := strings.CutPrefix(word, "-Wl,"); ok {
			inputs = append(inputs, strings.Split(passed, ",")...)
		} else if word[0] == '-' && word[1] != 'l' && word[1] != 'L' {
			options = append(options, word)
		} else {
			inputs = append(inputs, word)
		}
	}
	for line := range strings.Lines(f.Run(append([]string{driver, "-###", "-fno-use-linker-plugin", "-Wl," + marker}, options...)...)) {
		if strings.Contains(line, "/collect2 ") {
			args := respfile.Split(line)[1:]
			at := slices.Index(args, marker)
			return slices.Replace(args, at, at+1, inputs...)
		}
	}
	f.Fail(fmt.Errorf("%s did not show its link command", driver))
	return nil
}

// words splits a piece of a command line.
func words(text string) []string { return strings.Fields(text) }

// whole wraps archives so that all their members are linked.
func whole(archives ...string) []string {
	return slices.Concat(words("-Wl,--whole-archive"), archives, words("-Wl,--no-whole-archive"))
}
