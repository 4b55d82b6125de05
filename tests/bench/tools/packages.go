package tools

import (
	"path/filepath"
	"strings"

	"mc/tests/bench/generate"
	"mc/tests/bench/links"
	"mc/tests/bench/measure"
	"mc/tests/bench/work"
)

// packages are jobs that ../host does by importing the tools. Its links are in package links.
func packages() []measure.Workload {
	return []measure.Workload{
		{Name: "go-compile-small", Group: imported, About: ".mc to object, one function, against gcc -O0 -c", Measure: hostCompiles(1)},
		{Name: "go-compile-large", Group: imported, About: "the same on 1,000 functions", Measure: hostCompiles(1000)},
		{Name: "go-call-small", Group: imported, About: "calling an object's one function, against mold and running", Measure: hostCalls(1)},
		{Name: "go-call-large", Group: imported, About: "the same on 4,000 functions", Measure: hostCalls(4000)},
		{Name: "go-read-small", Group: imported, About: "the symbols of libz.a, against nm", Measure: hostReads(smallArchive, "deflateInit_")},
		{Name: "go-read-large", Group: imported, About: "those of libLLVMCodeGen.a", Measure: hostReads(largeArchive, "MachineFunction")},
	}
}

func hostCompiles(functions int) func(*work.Site, int) (measure.Result, error) {
	return func(site *work.Site, runs int) (measure.Result, error) {
		f, program := site.Scratch("inputs"), generate.NewProgram(functions, 20)
		check := generate.ObjectPrints(program.Output())
		return measure.Contest(f, runs,
			measure.Enter(site, f, "mc", check, []string{site.Host(), "compile", f.Write("in.mc", program.MC()), "out.o"}),
			measure.Enter(site, f, "GNU", check, []string{"gcc", "-O0", "-c", f.Write("in.c", program.C()), "-o", "out.o"}))
	}
}

func hostCalls(functions int) func(*work.Site, int) (measure.Result, error) {
	return func(site *work.Site, runs int) (measure.Result, error) {
		f, program := site.Scratch("inputs"), generate.NewProgram(functions, 20)
		f.Run(site.Tool("mc-as"), "--split-sections", f.Write("in.ir", program.IR()), "-o", "in.o")
		hello, err := links.ResponseFile(site, "hello")
		f.Fail(err)
		args := f.Write("args", strings.Replace(f.Read(hello), filepath.Join(filepath.Dir(hello), "hello.o"), f.Path("in.o"), 1))
		return raceMold(site, f, runs, program.Output(), args, []string{site.Host(), "call", f.Path("in.o")})
	}
}

func hostReads(archive, landmark string) func(*work.Site, int) (measure.Result, error) {
	return func(site *work.Site, runs int) (measure.Result, error) {
		f := site.Scratch("inputs")
		nm := func(name, tool string) measure.Entrant {
			return measure.Enter(site, f, name, measure.Printed(landmark), []string{tool, "-gjp", "--defined-only", archive})
		}
		gnu := nm("GNU", "nm")
		same := func(out *work.Folder) { out.Same("stdout", filepath.Join(gnu.Dir, "stdout")) }
		ours := measure.Enter(site, f, "mc", same, []string{site.Host(), "names", archive})
		return measure.Contest(f, runs, ours, gnu, nm("LLVM", work.LLVM+"/bin/llvm-nm"))
	}
}
