package scaling

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mc/tests/bench/measure"
	"mc/tests/bench/work"
)

// A shape is a dimension of x86-64 objects. Its assembly defines the function count, which returns n.
type shape struct {
	dimension, unit string
	n               int
	assembly        func(n int) string
	cloned          bool // the assembly makes one of n objects
	tools           string
}

// sumTable is a count that adds up the words whose addresses lie from table to table_end.
const sumTable = `.text
count: xor %eax, %eax
	lea table(%rip), %rsi
	lea table_end(%rip), %rdi
1:	mov (%rsi), %rdx
	add (%rdx), %rax
	add $8, %rsi
	cmp %rdi, %rsi
	jne 1b
	ret
`

func table(entries string) string { return sumTable + ".data\ntable:\n" + entries + "table_end:\n" }

var shapes = []shape{
	{dimension: "files", unit: "objects", n: 1000, tools: "ld ar readelf run", cloned: true, assembly: func(int) string {
		// Only the first copy's count is used, and each copy's constructor adds one to the tally.
		return `.comm tally, 8, 8
			.weak count
			count: mov tally(%rip), %rax; ret
			.globl part00000_add
			part00000_add: incq tally(%rip); ret
			start: jmp peer00000_add
			.section .init_array, "aw"; .balign 8; .quad start`
	}},
	{dimension: "sections", unit: "sections", n: 10000, tools: "ld ar readelf run", assembly: func(n int) string {
		return each(n, ".section .rodata.s%d, \"a\"\n.Lone%[1]d: .quad 1\n") + table(each(n, ".quad .Lone%d\n"))
	}},
	{dimension: "symbols", unit: "global symbols", n: 30000, tools: "ld ar readelf run", assembly: func(n int) string {
		return fmt.Sprintf("count: mov symbol%d(%%rip), %%rax; ret\n.data\n", n) + each(n+1, ".globl symbol%d\nsymbol%[1]d: .quad %[1]d\n")
	}},
	{dimension: "relocations", unit: "relocations", n: 100000, tools: "ld readelf run", assembly: func(n int) string {
		return ".data\none: .quad 1\n" + table(strings.Repeat(".quad one\n", n))
	}},
	{dimension: "functions", unit: "functions, each with a section and unwind record", n: 5000, tools: "ld readelf run", assembly: func(n int) string {
		return "count: xor %eax, %eax; jmp f0\n" + work.Repeat(n, func(i int) string {
			return fmt.Sprintf(".section .text.f%d, \"ax\"\n.globl f%[1]d\nf%[1]d: .cfi_startproc; inc %%rax; jmp f%d; .cfi_endproc\n", i, i+1)
		}) + fmt.Sprintf("f%d: ret\n", n)
	}},
	{dimension: "function-size", unit: "instructions in one function", n: 1000000, tools: "ld ar run", assembly: straightLine},
	{dimension: "function-size", unit: "instructions in one function, disassembled", n: 20000, tools: "readelf", assembly: straightLine},
}

func straightLine(n int) string {
	return fmt.Sprintf("count: xor %%eax, %%eax\n.fill %d, 4, 0x01c08348 # add $1, %%rax\nret\n", n)
}

const countMain = `int printf(const char *, ...);
long count(void);
int main(void) { return printf("total %ld\n", count()) < 0; }
`

// objects returns the files of a program of size n.
func (s shape) objects(site *work.Site, f *work.Folder, n int) []string {
	cache := site.Prepared(fmt.Sprintf("%s-%d", s.dimension, n), func(f *work.Folder) {
		f.Run("gcc", "-c", "-O1", f.Write("main.c", countMain), "-o", "main.o")
		f.Run("as", "--noexecstack", f.Write("count.s", ".globl count\n"+s.assembly(n)+"\n"), "-o", "count.o")
		files := []string{f.Path("count.o")}
		if s.cloned {
			files = f.Clone("count.o", n)
		}
		f.WriteLines("list", append(files, f.Path("main.o")))
	})
	files := strings.Split(strings.TrimSpace(cache.Read("list")), "\n")
	f.Fail(cache.Err)
	return files
}

func onObjects() []measure.Workload {
	var all []measure.Workload
	for _, tool := range []string{"ar", "ld", "readelf", "run"} {
		for _, s := range shapes {
			if slices.Contains(strings.Fields(s.tools), tool) {
				all = append(all, workload(tool, s.dimension, s.unit, s.n, func(site *work.Site, f *work.Folder, n int) job {
					return s.job(tool, site, f, n)
				}))
			}
		}
	}
	return all
}

func (s shape) job(tool string, site *work.Site, f *work.Folder, n int) job {
	files := s.objects(site, f, n)
	list := "@" + f.WriteLines("list", files)
	runs := func(out *work.Folder) { out.Expect(total(n), "./out") }
	switch {
	case tool == "ld":
		return job{[]string{"-pie", "--gc-sections", list, "-lc", "-o", "out"}, runs}
	case tool == "ar":
		return job{[]string{"rcs", "out.a", list}, func(out *work.Folder) {
			out.Run("gcc", "-B", filepath.Dir(site.Peer("mold")), "-fuse-ld=mold", "-Wl,--whole-archive,out.a,--no-whole-archive", "-o", "out")
			runs(out)
		}}
	case tool == "run":
		return job{files, measure.Printed(total(n))}
	case s.dimension == "function-size":
		return job{append([]string{"--disassemble"}, files...), func(out *work.Folder) {
			if found := strings.Count(out.Read("stdout"), "add"); found < n {
				out.Fail(fmt.Errorf("%s shows %d of %d instructions", out.Path("stdout"), found, n))
			}
		}}
	}
	args := append([]string{"-WSsr"}, files...)
	return job{args, func(out *work.Folder) {
		out.Write("want", out.Run(append([]string{"readelf"}, args...)...))
		out.Same("stdout", "want")
	}}
}
