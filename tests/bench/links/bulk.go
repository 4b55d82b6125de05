package links

import (
	"fmt"
	"slices"
	"strings"

	"mc/lib/respfile"
	"mc/tests/bench/work"
)

// The links here are made large by cloning one compiled part. A copy shares its library's template instances
// and debug strings with the others and has its own besides, as the files of a real program do.

// counter compiles the main program to which every part reports from a constructor.
func counter(f *work.Folder, compiler string) []string {
	return []string{compile(f, "count.c", compiler+" -O1")}
}

func largeCxx(f *work.Folder) []string {
	compile(f, "part.cc", "g++ -O0 -g -ffunction-sections -fdata-sections")
	return drive(f, "g++", counter(f, "gcc"), f.Clone("part.o", 120))
}

func largeCxxRuns(out, _ *work.Folder) {
	out.Expect("120 parts, sum 5040", "./out")
	hasLine(out, work.Part(119)+"_run", "part.cc")
}

func smallObjects(f *work.Folder) []string {
	compile(f, "small.c", "gcc -O1 -g")
	return drive(f, "gcc", counter(f, "gcc"), f.Clone("small.o", 10000))
}

// rust links the crates as rustc itself would. Under v0 mangling, every symbol names the crate that made it.
func rust(f *work.Folder) []string {
	const crates = 24
	rustc := words("rustc --edition=2021 -g -Csymbol-mangling-version=v0 -Ccodegen-units=16 -Cembed-bitcode=no")
	f.Run(append(rustc, "--crate-type=rlib", "--crate-name="+work.Part(0), f.Write("part.rs", source(f, "part.rs")), "-o", "part.rlib")...)
	main := "extern \"C\" {\n" + work.Repeat(crates, func(i int) string { return "fn " + work.Part(i) + "_run() -> u64;\n" }) +
		"}\nfn main() { println!(\"sum {}\", unsafe { 0" + work.Repeat(crates, func(i int) string { return " + " + work.Part(i) + "_run()" }) + " }); }\n"
	// With true as its linker, rustc only shows the command and leaves the objects.
	shown := f.Run(append(rustc, "-Csave-temps", "-Clinker=true", "-Clinker-flavor=gcc", "--print=link-args", "--out-dir", f.Dir, f.Write("main.rs", main))...)
	_, shown, _ = strings.Cut(shown, `"true"`)
	var args []string
	for _, word := range respfile.Split(strings.NewReplacer(`"-L" "`, `"-L`, `"-o" "`, `"-o`).Replace(shown)) {
		if !strings.HasPrefix(word, "-o") && !strings.HasPrefix(word, "-fuse-ld") {
			args = append(args, word)
		}
	}
	first := max(0, slices.IndexFunc(args, func(word string) bool { return strings.HasSuffix(word, ".rlib") }))
	return drive(f, "gcc", args[:first], f.Clone("part.rlib", crates), args[first:])
}

func rustRuns(out, _ *work.Folder) {
	out.Expect("sum 1008", "./out")
	hasLine(out, work.Part(23)+"_run", "part.rs")
}

// farCalls makes functions of 1 KiB that call within their file, into a file 75 MiB away, and into the C library.
func farCalls(f *work.Folder) []string {
	const functions, files = 400, 384
	text := work.Repeat(functions, func(i int) string {
		return fmt.Sprintf("function %d, %d, %d\n", i, (i+1)%functions, i*7%functions)
	})
	compileText(f, "far.s", source(f, "far.s")+text, "aarch64-linux-gnu-gcc")
	return drive(f, "aarch64-linux-gnu-gcc", counter(f, "aarch64-linux-gnu-gcc"), f.Clone("far.o", files), words("-static"))
}

func farCallsRun(out, _ *work.Folder) { out.Expect("384 parts, sum 16128", "qemu-aarch64", "./out") }
