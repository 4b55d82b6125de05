// Package tools is the suite that measures the tools other than the linker, and the code that the chain makes.
package tools

import (
	"embed"
	"slices"

	"mc/tests/bench/measure"
	"mc/tests/bench/work"
)

//go:embed testdata
var sources embed.FS

var (
	binutils  = &measure.Group{Suite: "tools", Title: "Archiving and reading"}
	compiling = &measure.Group{Suite: "tools", Title: "Compiling and running"}
	imported  = &measure.Group{Suite: "tools", Title: "Compiling, calling and reading from Go"}
	rates     = &measure.Group{Suite: "tools", Title: "Throughput", Kind: measure.Alone}
	computing = &measure.Group{Suite: "tools", Title: "Compiled programs"}
)

// Workloads lists the suite.
func Workloads() []measure.Workload {
	return slices.Concat(archiving(), reading(), building(), packages(), throughput(), programs())
}

// copyIn writes a file of testdata to f, and returns its path.
func copyIn(f *work.Folder, name string) string {
	text, err := sources.ReadFile("testdata/" + name)
	f.Fail(err)
	return f.Write(name, string(text))
}
