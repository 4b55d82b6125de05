package links

import (
	"fmt"

	"mc/tests/bench/work"
)

const (
	llvmFlags     = "-std=c++17 -I" + work.LLVM + "/include"
	llvmDepends   = "-lz -lzstd -ltinfo -lxml2 -lz3 -lffi -ledit"
	debugStdlib   = "/usr/lib/x86_64-linux-gnu/debug/libstdc++.a"
	pythonConfig  = "/usr/lib/python3.11/config-%s-x86_64-linux-gnu/"
	pythonRelease = "3.11"
	pythonDebug   = "3.11d"
)

// programs are the links that people do every day.
var programs = []link{
	{name: "hello", about: "a C program, dynamic", prepare: hello(""), check: prints("hello 42")},
	{name: "hello-static", about: "the same against libc.a", prepare: hello("-static"), check: prints("hello 42")},
	{name: "python", about: "CPython 3.11", prepare: python(pythonRelease, ""), check: interprets},
	{name: "python-debug", about: "CPython with debug information", prepare: python(pythonDebug, ""), check: interpretsWithLines},
	{name: "c++-debug", about: "all of libstdc++ with debug information, static", check: catches,
		prepare: func(f *work.Folder) []string { return thrower(f, debugStdlib, "") }},
	{name: "clang", about: "clang 19 with every LLVM target", prepare: clang(""), check: compiles},
	{name: "clang-gc", about: "clang with --gc-sections", prepare: clang("-Wl,--gc-sections"), check: compiles},
}

func hello(flags string) func(*work.Folder) []string {
	return func(f *work.Folder) []string {
		return drive(f, "gcc", []string{compile(f, "hello.c", "gcc -O1 -g")}, words(flags))
	}
}

func python(version, flags string) func(*work.Folder) []string {
	return func(f *work.Folder) []string {
		home := fmt.Sprintf(pythonConfig, version)
		inputs := []string{home + "python.o", home + "libpython" + version + ".a"}
		return drive(f, "gcc", inputs, words("-no-pie -rdynamic -lexpat -lz -lm "+flags))
	}
}

func thrower(f *work.Folder, stdlib, flags string) []string {
	return drive(f, "g++", []string{compile(f, "throw.cc", "g++ -O1 -g")}, whole(stdlib), words("-static "+flags))
}

func clang(flags string) func(*work.Folder) []string {
	return func(f *work.Folder) []string {
		return drive(f, "g++", []string{compile(f, "clang.cc", "g++ -O1 "+llvmFlags)}, words(flags+" -Wl,--start-group"),
			f.Glob(work.LLVM+"/lib/libclang[A-Z]*.a"), f.Glob(work.LLVM+"/lib/libLLVM*.a"), words("-Wl,--end-group "+llvmDepends))
	}
}

func prints(want string) func(out, inputs *work.Folder) {
	return func(out, _ *work.Folder) { out.Expect(want, "./out") }
}

// hasLine requires the debug information to lead from a function to its source file.
func hasLine(out *work.Folder, function, file string) {
	out.Expect(file+":", work.LLVM+"/bin/llvm-addr2line", "-e", "out", function)
}

func interprets(out, _ *work.Folder) {
	out.Expect("{'n': 42}", "./out", "-c", "import ast; print(ast.literal_eval(repr(dict(n=sum(range(3, 10))))))")
}

func interpretsWithLines(out, inputs *work.Folder) {
	interprets(out, inputs)
	hasLine(out, "PyList_Append", "listobject.c")
}

func catches(out, _ *work.Folder) {
	out.Expect("caught stoi", "./out")
	hasLine(out, "__cxa_throw", "eh_throw.cc")
}

func compiles(out, _ *work.Folder) {
	input := out.Write("in.c", "long scale(long a, long b, long c) { return a * b + c; }\n")
	out.Expect("madd", "./out", "-triple", "aarch64-linux-gnu", "-O2", "-S", input, "-o", "-")
}
