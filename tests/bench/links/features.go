package links

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mc/tests/bench/work"
)

// features are large links of other shapes, and links with options that add work.
var features = []link{
	{name: "c++-large", about: "120 template-heavy objects with debug information", prepare: largeCxx, check: largeCxxRuns},
	{name: "shared", about: "LLVM as one shared library", prepare: sharedLLVM, check: loads},
	{name: "rust-debug", about: "a Rust debug build of 24 crates", prepare: rust, check: rustRuns},
	{name: "aarch64-thunks", about: "150 MiB of AArch64 code, beyond a branch's reach", prepare: farCalls, check: farCallsRun},
	{name: "arm-static", about: "all of libstdc++ for 32-bit ARM, static", prepare: armThrower, check: catchesOnARM},
	{name: "relocatable", about: "-r over LLVM's x86 back end", prepare: relocatable, check: relinks},
	{name: "icf", about: "clang with --gc-sections --icf=all", prepare: clang("-Wl,--gc-sections,--icf=all"), check: compiles},
	{name: "version-script", about: "LLVM's x86 back end, shared, under 3,000 names and 300 patterns", prepare: versioned, check: loadsVersioned},
	{name: "linker-script", about: "the back end as a program, under 1,000 section patterns", prepare: scripted, check: followsScript, script: true},
	{name: "compress-zlib", about: "python-debug, writing zlib debug sections", check: compressed("ZLIB", interpretsWithLines),
		prepare: python(pythonDebug, "-Wl,--compress-debug-sections=zlib")},
	{name: "compress-zstd", about: "c++-debug, reading zlib and writing zstd debug sections", prepare: recompress, check: compressed("ZSTD", catches)},
	{name: "map-file", about: "the back end as a program, with -Map", prepare: mapped, check: hasMap},
	{name: "small-objects", about: "10,000 small C objects", prepare: smallObjects, check: prints("10000 parts, sum 420000")},
}

// emitted is in what emit.c prints: an instruction chosen by LLVM's x86 back end.
const emitted = "imulq"

// llvmArchives returns the static libraries that make up some of LLVM's components.
func llvmArchives(f *work.Folder, components string) []string {
	all := words(f.Run(words(work.LLVM + "/bin/llvm-config --link-static --libfiles " + components)...))
	return slices.DeleteFunc(all, func(path string) bool { return strings.Contains(path, "Polly") }) // packaged apart
}

func backEnd(f *work.Folder) []string { return llvmArchives(f, "x86codegen") }

func emitter(f *work.Folder) []string {
	return []string{compile(f, "emit.c", "gcc -O1 -fPIC -I"+work.LLVM+"/include")}
}

func backEndProgram(f *work.Folder, flags ...string) []string {
	return drive(f, "g++", emitter(f), backEnd(f), words(llvmDepends), flags)
}

// library links emit.c and the archives into a shared library, which the program "load" can run.
func library(f *work.Folder, archives []string, flags ...string) []string {
	f.Run("gcc", compile(f, "load.c", "gcc -O1"), "-o", "load")
	return drive(f, "g++", emitter(f), whole(archives...), words("-shared -Wl,-soname,libemit.so,-z,defs "+llvmDepends), flags)
}

func sharedLLVM(f *work.Folder) []string {
	return library(f, llvmArchives(f, "all-targets passes orcjit mcjit debuginfodwarf objcopy"))
}

func loads(out, inputs *work.Folder) { out.Expect(emitted, inputs.Path("load"), "./out") }

func armThrower(f *work.Folder) []string {
	const compiler = "arm-linux-gnueabihf-g++"
	return drive(f, compiler, []string{compile(f, "throw.cc", compiler+" -O1")}, whole("-lstdc++"), words("-static"))
}

func catchesOnARM(out, _ *work.Folder) { out.Expect("caught stoi", "qemu-arm", "./out") }

func relocatable(f *work.Folder) []string {
	return slices.Concat(words("-m elf_x86_64 -r"), emitter(f), words("--whole-archive"), backEnd(f))
}

func relinks(out, inputs *work.Folder) {
	out.Run(append([]string{"g++", "-B", inputs.Path("../peers/bin"), "-fuse-ld=lld", "out", "-o", "program"}, words(llvmDepends)...)...)
	out.Expect(emitted, "./program")
}

func mapped(f *work.Folder) []string { return backEndProgram(f, "-Wl,-Map=out.map") }

func hasMap(out, _ *work.Folder) {
	out.Expect(emitted, "./out")
	out.Holds("out.map", "LLVMBuildMul")
}

// backEndNames returns the back end's functions, and the classes of namespace llvm that have any.
func backEndNames(f *work.Folder) (functions, classes []string) {
	method := regexp.MustCompile(`^_ZN4llvm([1-9][0-9]*)(.*)`)
	seen := map[string]bool{}
	for line := range strings.Lines(f.Run(append(words(work.LLVM+"/bin/llvm-nm -P --quiet --defined-only"), backEnd(f)...)...)) {
		fields := words(line)
		if len(fields) < 2 || fields[1] != "T" {
			continue
		}
		functions = append(functions, fields[0])
		if m := method.FindStringSubmatch(fields[0]); m != nil {
			length, _ := strconv.Atoi(m[1]) // digits, by the pattern
			seen[m[2][:length]] = true
		}
	}
	return functions, slices.Sorted(maps.Keys(seen))
}

// sample returns n of the names, evenly spread.
func sample(f *work.Folder, names []string, n int) []string {
	picked := make([]string, n)
	if len(names) < n {
		f.Fail(fmt.Errorf("LLVM has %d names where %d are needed", len(names), n))
		return picked
	}
	for i := range picked {
		picked[i] = names[i*len(names)/n]
	}
	return picked
}

func versioned(f *work.Folder) []string {
	functions, classes := backEndNames(f)
	classes = sample(f, classes, 300)
	script := "EMIT_1 {\nglobal:\n  main;\n  " + strings.Join(sample(f, functions, 3000), ";\n  ") + ";\n" +
		work.Repeat(270, func(i int) string { return fmt.Sprintf("  _ZN4llvm%d%s*;\n", len(classes[i]), classes[i]) }) +
		"  extern \"C++\" {\n" +
		work.Repeat(30, func(i int) string { return "    llvm::" + classes[270+i] + "::*;\n" }) +
		"  };\nlocal:\n  *;\n};\n"
	return library(f, backEnd(f), "-Wl,--version-script="+f.Write("exports.map", script))
}

func loadsVersioned(out, inputs *work.Folder) {
	loads(out, inputs)
	exports := out.Run("nm", "-D", "--defined-only", "out")
	if !strings.Contains(exports, " main@@EMIT_1") || strings.Contains(exports, "LLVMInitializeX86Target@") {
		out.Fail(fmt.Errorf("%s does not export what its version script says", out.Path("out")))
	}
}

func scripted(f *work.Folder) []string {
	_, classes := backEndNames(f)
	classes = sample(f, classes, 500)
	patterns := work.Repeat(len(classes), func(i int) string {
		return fmt.Sprintf("    *(.text._ZN4llvm%d%s* .text._ZNK4llvm%[1]d%[2]s*)\n", len(classes[i]), classes[i])
	})
	script := strings.Replace(source(f, "program.ld"), "    /* patterns */\n", patterns, 1)
	return backEndProgram(f, "-Wl,-T,"+f.Write("program.ld", script))
}

func followsScript(out, _ *work.Folder) {
	out.Expect(emitted, "./out")
	out.Expect(".text.classes", "readelf", "-WS", "out")
}

func recompress(f *work.Folder) []string {
	f.Run(work.LLVM+"/bin/llvm-objcopy", "--compress-debug-sections=zlib", debugStdlib, "libstdc++.a")
	return thrower(f, f.Path("libstdc++.a"), "-Wl,--compress-debug-sections=zstd")
}

func compressed(format string, runs func(out, inputs *work.Folder)) func(out, inputs *work.Folder) {
	return func(out, inputs *work.Folder) {
		runs(out, inputs)
		out.Expect(format+",", "readelf", "-Wt", "out")
	}
}
