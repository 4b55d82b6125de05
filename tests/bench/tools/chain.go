package tools

import (
	"fmt"
	"path/filepath"
	"strings"

	"mc/tests/bench/generate"
	"mc/tests/bench/links"
	"mc/tests/bench/measure"
	"mc/tests/bench/work"
)

const greeting = "hello 42\n"

func building() []measure.Workload {
	return []measure.Workload{
		{Name: "source-to-run", Group: compiling, About: "mc-run hello.mc, against gcc -O0 -c alone", Measure: sourceToRun},
		{Name: "source-to-object", Group: compiling, About: "mc-lower and mc-as on 10,000 lines, against gcc -O0 -c", Measure: sourceToObject},
		{Name: "run-object", Group: compiling, About: "mc-run hello.o, against linking with mold and running", Measure: runObject},
	}
}

func sourceToRun(site *work.Site, runs int) (measure.Result, error) {
	f := site.Scratch("inputs")
	return measure.Contest(f, runs,
		measure.Enter(site, f, "mc", measure.Printed(greeting), []string{site.Tool("mc-run"), copyIn(f, "hello.mc")}),
		measure.Enter(site, f, "gcc", generate.ObjectPrints(greeting), []string{"gcc", "-O0", "-c", copyIn(f, "hello.c"), "-o", "out.o"}))
}

func sourceToObject(site *work.Site, runs int) (measure.Result, error) {
	f := site.Scratch("inputs")
	program := generate.NewProgram(200, 20)
	check := generate.ObjectPrints(program.Output())
	return measure.Contest(f, runs,
		measure.Enter(site, f, "mc", check,
			[]string{site.Tool("mc-lower"), f.Write("in.mc", program.MC()), "-o", "out.ir"},
			[]string{site.Tool("mc-as"), "out.ir", "-o", "out.o"}),
		measure.Enter(site, f, "gcc", check, []string{"gcc", "-O0", "-c", f.Write("in.c", program.C()), "-o", "out.o"}))
}

func runObject(site *work.Site, runs int) (measure.Result, error) {
	args, err := links.ResponseFile(site, "hello")
	f := &work.Folder{Dir: filepath.Dir(args), Err: err}
	return raceMold(site, f, runs, greeting, args, []string{site.Tool("mc-run"), f.Path("hello.o")})
}

// raceMold times a command that runs an object, beside linking it with mold and running the result.
func raceMold(site *work.Site, f *work.Folder, runs int, prints, responseFile string, command []string) (measure.Result, error) {
	check := measure.Printed(prints)
	mold := measure.Enter(site, f, "mold", check, []string{site.Peer("mold"), "@" + responseFile, "-o", "out"}, []string{"./out"})
	mold.NoFork = true
	return measure.Contest(f, runs, measure.Enter(site, f, "mc", check, command), mold)
}

func throughput() []measure.Workload {
	return []measure.Workload{
		{Name: "lower-small", Group: rates, About: "mc-lower on one function", Measure: lower(1, 10)},
		{Name: "lower-large", Group: rates, About: "mc-lower on 4,000 generated functions", Measure: lower(4000, 20)},
		{Name: "as-small", Group: rates, About: "mc-as on one function", Measure: assemble(1, 10)},
		{Name: "as-large", Group: rates, About: "mc-as on 1,000 generated functions", Measure: assemble(1000, 20)},
	}
}

func lower(functions, steps int) func(*work.Site, int) (measure.Result, error) {
	return func(site *work.Site, runs int) (measure.Result, error) {
		program := generate.NewProgram(functions, steps)
		return translate(site, runs, "mc-lower", program.MC(), "out.ir", generate.IRPrints(site, program.Output()))
	}
}

func assemble(functions, steps int) func(*work.Site, int) (measure.Result, error) {
	return func(site *work.Site, runs int) (measure.Result, error) {
		program := generate.NewProgram(functions, steps)
		return translate(site, runs, "mc-as", program.IR(), "out.o", generate.ObjectPrints(program.Output()))
	}
}

func translate(site *work.Site, runs int, tool, text, output string, check func(*work.Folder)) (measure.Result, error) {
	f := site.Scratch("inputs")
	result, err := measure.Contest(f, runs, measure.Enter(site, f, tool, check, []string{site.Tool(tool), f.Write("in", text), "-o", output}))
	if err == nil {
		result.Note = lineRate(text, result.Figures[0])
	}
	return result, err
}

func lineRate(text string, figure measure.Figure) string {
	lines := strings.Count(text, "\n")
	return fmt.Sprintf("%d lines, %.0f thousand a second", lines, float64(lines)/figure.Time.Seconds()/1000)
}

// programs are written twice in testdata, as .mc and as C.
func programs() []measure.Workload {
	var all []measure.Workload
	for _, p := range []struct{ name, about string }{
		{"collatz", "integer arithmetic and branches"},
		{"sieve", "a byte array, through raw addresses"},
		{"matrix", "float arrays, with checked indexes"},
		{"mandelbrot", "float arithmetic on small structs"},
		{"queens", "recursion"},
		{"hashing", "a hash table, built from small functions"},
		{"quicksort", "sorting, with checked indexes"},
		{"interpreter", "a bytecode loop over an enum"},
	} {
		all = append(all, measure.Workload{Name: p.name, Group: computing, About: p.about, Measure: compute(p.name)})
	}
	return all
}

// compute races the two builds of a program, which must print the same.
func compute(name string) func(*work.Site, int) (measure.Result, error) {
	return func(site *work.Site, runs int) (measure.Result, error) {
		f := site.Scratch("inputs")
		f.Run(site.Tool("mc-lower"), copyIn(f, name+".mc"), "-o", "mc.ir")
		f.Run(site.Tool("mc-as"), "mc.ir", "-o", "mc.o")
		f.Run(site.Tool("mc-ld"), "mc.o", "-o", "mc")
		f.Run("gcc", "-O2", "-static", copyIn(f, name+".c"), "-o", "c")
		peer := measure.Enter(site, f, "gcc -O2", measure.Printed("\n"), []string{f.Path("c")})
		same := func(out *work.Folder) { out.Same("stdout", filepath.Join(peer.Dir, "stdout")) }
		return measure.Contest(f, runs, measure.Enter(site, f, "mc", same, []string{f.Path("mc")}), peer)
	}
}
