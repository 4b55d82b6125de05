package scaling

import (
	"fmt"
	"strings"

	"mc/tests/bench/generate"
	"mc/tests/bench/measure"
	"mc/tests/bench/work"
)

// A text is a dimension of source or IR. Its function returns a program of size n and what that prints.
type text struct {
	dimension, unit string
	n               int
	program         func(f *work.Folder, n int) (text, output string)
}

// each fills in the format with every number below n.
func each(n int, format string) string {
	return work.Repeat(n, func(i int) string { return fmt.Sprintf(format, i) })
}

func generated(render func(generate.Program) string, shape func(n int) generate.Program) func(*work.Folder, int) (string, string) {
	return func(_ *work.Folder, n int) (string, string) {
		program := shape(n)
		return render(program), program.Output()
	}
}

func manyFunctions(n int) generate.Program { return generate.NewProgram(n, 10) }
func oneFunction(n int) generate.Program   { return generate.NewProgram(1, n) }

// sourceShowing returns a .mc program that prints the value of an expression.
func sourceShowing(definitions, value string) string {
	return "#include <sys>\n" + definitions + `i32 main() { puts("total "); putnum(` + value + `); puts("\n"); return 0; }` + "\n"
}

var sourceTexts = []text{
	{"files", "included files", 500, func(f *work.Folder, n int) (string, string) {
		for i := range n {
			f.Write(fmt.Sprintf("%d.mc", i), fmt.Sprintf("i64 fn%d() { return %[1]d + 1; }\n", i))
		}
		return sourceShowing(each(n, "#include \"%d.mc\"\n"), fmt.Sprintf("fn%d()", n-1)), total(n)
	}},
	{"sections", "sections", 2000, func(_ *work.Folder, n int) (string, string) {
		return sourceShowing(each(n, "#section \".data.s%d\"\ni64 g%[1]d = %[1]d + 1;\n")+"#section\n", fmt.Sprintf("g%d", n-1)), total(n)
	}},
	{"symbols", "globals", 10000, func(_ *work.Folder, n int) (string, string) {
		return sourceShowing(each(n, "i64 g%d = %[1]d + 1;\n"), fmt.Sprintf("g%d", n-1)), total(n)
	}},
	{"relocations", "addresses in one table", 20000, func(_ *work.Folder, n int) (string, string) {
		definitions := fmt.Sprintf("i64 g = %d;\nuptr table[] = {\n%s&g};\n", n, strings.Repeat("&g,\n", n-1))
		return sourceShowing(definitions, fmt.Sprintf("ld64(ld64(table + %d))", 8*(n-1))), total(n)
	}},
	{"functions", "functions", 500, generated(generate.Program.MC, manyFunctions)},
	{"function-size", "statements in one function", 2000, generated(generate.Program.MC, oneFunction)},
}

// irShowing returns an IR program that prints %total, as the instructions leave it.
func irShowing(definitions, instructions string) string {
	return definitions + "data $format = { b \"total %ld\\n\", b 0 }\nexport function w $main() {\n@start\n" +
		instructions + "\ncall $printf(l $format, ..., l %total)\nret 0\n}\n"
}

var irTexts = []text{
	{"sections", "sections", 5000, func(_ *work.Folder, n int) (string, string) {
		return irShowing(each(n+1, "section \".data.s%d\" export data $g%[1]d = { l %[1]d }\n"), fmt.Sprintf("%%total =l loadl $g%d", n)), total(n)
	}},
	{"symbols", "globals", 10000, func(_ *work.Folder, n int) (string, string) {
		return irShowing(each(n+1, "export data $g%d = { l %[1]d }\n"), fmt.Sprintf("%%total =l loadl $g%d", n)), total(n)
	}},
	{"relocations", "addresses in one table", 30000, func(_ *work.Folder, n int) (string, string) {
		definitions := fmt.Sprintf("data $g = { l %d }\nexport data $table = { %s }\n", n, strings.Repeat("l $g, ", n))
		return irShowing(definitions, fmt.Sprintf("%%last =l add $table, %d\n%%g =l loadl %%last\n%%total =l loadl %%g", 8*(n-1))), total(n)
	}},
	{"functions", "functions", 200, generated(generate.Program.IR, manyFunctions)},
	{"function-size", "statements in one function", 1000, generated(generate.Program.IR, oneFunction)},
	{"live-values", "values live at once in one function", 1000, func(_ *work.Folder, n int) (string, string) {
		body := each(n, "%%v%d =l call $labs(l -1)\n") + "%total =l copy 0\n" + each(n, "%%total =l add %%total, %%v%d\n")
		return irShowing("", body), total(n)
	}},
}

func onSource() []measure.Workload {
	return translations("lower", sourceTexts, "out.ir", generate.IRPrints)
}

func onIR() []measure.Workload {
	return translations("as", irTexts, "out.o", func(_ *work.Site, want string) func(*work.Folder) { return generate.ObjectPrints(want) })
}

func translations(tool string, texts []text, output string, prints func(*work.Site, string) func(*work.Folder)) []measure.Workload {
	var all []measure.Workload
	for _, t := range texts {
		all = append(all, workload(tool, t.dimension, t.unit, t.n, func(site *work.Site, f *work.Folder, n int) job {
			text, want := t.program(f, n)
			return job{[]string{f.Write("in", text), "-o", output}, prints(site, want)}
		}))
	}
	return all
}
