// Bench measures the toolchain beside its fastest peers, on Debian 12 for x86-64. Run it with make bench.
//
//	bench [options] [suite or workload]...
//
// It installs what it needs, prepares each workload once in the user's cache folder, and prints ratios from one
// run: entrants take turns, times are medians of whole processes, and each entrant's output is checked.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mc/tests/bench/links"
	"mc/tests/bench/measure"
	"mc/tests/bench/report"
	"mc/tests/bench/scaling"
	"mc/tests/bench/tools"
	"mc/tests/bench/work"
)

var (
	root     = flag.String("root", "build", "the built `tree` to measure")
	runs     = flag.Int("runs", 5, "timed turns for each entrant; short jobs get up to five times as many")
	list     = flag.Bool("list", false, "list the workloads and stop")
	fresh    = flag.Bool("fresh", false, "prepare the inputs again")
	markdown = flag.String("markdown", "", "write the tables, versions and hardware to this `file`")
	chart    = flag.String("chart", "", "draw the speeds in this SVG `file`")
	response = flag.String("args", "", "print the path of this `link`'s response file, to profile with, and stop")
)

func main() {
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: bench [options] [suite, workload or pattern]...\nThe suites are link, tools and scaling.")
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	chosen, err := choose(workloads(), flag.Args())
	if err != nil {
		return err
	}
	if *runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	if *list {
		for _, w := range chosen {
			fmt.Printf("%-8s %-22s %s\n", w.Group.Suite, w.Name, w.About)
		}
		return nil
	}
	site, err := open()
	if err != nil {
		return err
	}
	if *response != "" {
		file, err := links.ResponseFile(site, *response)
		if err == nil {
			fmt.Println(file)
		}
		return err
	}
	setting, err := report.Setting(site)
	if err != nil {
		return err
	}
	fmt.Println(strings.Join(setting, "\n"))
	tables, err := measureAll(site, chosen)
	if *markdown != "" {
		err = errors.Join(err, os.WriteFile(*markdown, []byte(report.Markdown(tables, setting)), 0o666))
	}
	if *chart != "" && err == nil { // a chart that left out the failures would flatter
		err = os.WriteFile(*chart, []byte(report.Chart(tables)), 0o666)
	}
	return err
}

func workloads() []measure.Workload {
	return slices.Concat(links.Workloads(), tools.Workloads(), scaling.Workloads())
}

// choose returns the workloads that the names select, or all of them for no names.
func choose(all []measure.Workload, names []string) ([]measure.Workload, error) {
	selects := func(name string, w measure.Workload) bool {
		matched, _ := path.Match(name, w.Name) // a bad pattern selects nothing, which is reported
		return matched || name == w.Group.Suite
	}
	for _, name := range names {
		if !slices.ContainsFunc(all, func(w measure.Workload) bool { return selects(name, w) }) {
			return nil, fmt.Errorf("no suite or workload is called %q: try -list", name)
		}
	}
	return slices.DeleteFunc(all, func(w measure.Workload) bool {
		return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return selects(name, w) })
	}), nil
}

func open() (*work.Site, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	tree, err := filepath.Abs(*root)
	if err != nil {
		return nil, err
	}
	site := &work.Site{Root: tree, Cache: filepath.Join(cache, "mc-bench"), Fresh: *fresh}
	return site, site.Install()
}

// measureAll prints each row as it arrives. A workload that fails is reported, and the rest still run.
func measureAll(site *work.Site, chosen []measure.Workload) ([]report.Table, error) {
	var tables []report.Table
	var failed []string
	for i, w := range chosen {
		if i == 0 || w.Group != chosen[i-1].Group {
			fmt.Printf("\n%s\n", w.Group.Title)
			tables = append(tables, report.Table{Group: w.Group})
		}
		table := &tables[len(tables)-1]
		if result, err := w.Measure(site, *runs); err != nil {
			fmt.Printf("%-22s  FAILED: %v\n", w.Name, err)
			failed = append(failed, w.Name)
			table.Failed = append(table.Failed, w.Name)
		} else {
			row := report.Row{Workload: w, Result: result}
			fmt.Println(row.Line())
			table.Rows = append(table.Rows, row)
		}
		if summary := table.Summary(); summary != "" && (i == len(chosen)-1 || w.Group != chosen[i+1].Group) {
			fmt.Println(summary)
		}
	}
	if failed != nil {
		return tables, fmt.Errorf("failed: %v", failed)
	}
	return tables, nil
}
