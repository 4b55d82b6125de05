package tools

import (
	"fmt"
	"path/filepath"
	"strings"

	"mc/tests/bench/links"
	"mc/tests/bench/measure"
	"mc/tests/bench/work"
)

const (
	smallArchive = "/usr/lib/x86_64-linux-gnu/libz.a"
	libc         = "/usr/lib/x86_64-linux-gnu/libc.a"
	largeArchive = work.LLVM + "/lib/libLLVMCodeGen.a"
)

// trio returns our tool, GNU's and LLVM's as entrants with the same arguments.
func trio(site *work.Site, f *work.Folder, tool string, check func(*work.Folder), args ...string) []measure.Entrant {
	return []measure.Entrant{
		measure.Enter(site, f, "mc", check, append([]string{site.Tool("mc-" + tool)}, args...)),
		measure.Enter(site, f, "GNU", check, append([]string{tool}, args...)),
		measure.Enter(site, f, "LLVM", check, append([]string{work.LLVM + "/bin/llvm-" + tool}, args...)),
	}
}

func archiving() []measure.Workload {
	return []measure.Workload{
		{Name: "ar-small", Group: binutils, About: "creating libz.a", Measure: create("members-z", smallArchive)},
		{Name: "ar-many", Group: binutils, About: "creating libc.a, of 2,000 small members", Measure: create("members-c", libc)},
		{Name: "ar-large", Group: binutils, About: "creating libLLVMCodeGen.a", Measure: create("members-codegen", largeArchive)},
		{Name: "ar-update", Group: binutils, About: "replacing one member of libLLVMCodeGen.a", Measure: update},
	}
}

// members unpacks an archive. The file "list" names its members, and "want.a" is what GNU ar makes of them.
func members(site *work.Site, name, archive string) *work.Folder {
	return site.Prepared(name, func(f *work.Folder) {
		f.Run("ar", "x", archive)
		f.Run("ar", "rcsD", "want.a", "@"+f.WriteLines("list", f.Glob("*.o")))
	})
}

// archives returns the three archivers, which must leave in "out.a" the members and index of f's "want.a".
func archives(site *work.Site, f *work.Folder, input string) []measure.Entrant {
	index := func(in *work.Folder, archive string) string {
		table, _, _ := strings.Cut(in.Run(work.LLVM+"/bin/llvm-nm", "--print-armap", "--quiet", archive), "\n\n")
		return table
	}
	entrants := trio(site, f, "ar", func(out *work.Folder) { out.Same("out.a", f.Path("want.a")) }, "rcsD", "out.a", input)
	entrants[2].Check = func(out *work.Folder) { // llvm-ar pads its tables differently
		if out.Run("ar", "p", "out.a") != out.Run("ar", "p", f.Path("want.a")) || index(out, "out.a") != index(out, f.Path("want.a")) {
			out.Fail(fmt.Errorf("%s lacks the members or the index of %s", out.Path("out.a"), f.Path("want.a")))
		}
	}
	return entrants
}

func create(name, archive string) func(*work.Site, int) (measure.Result, error) {
	return func(site *work.Site, runs int) (measure.Result, error) {
		f := members(site, name, archive)
		entrants := archives(site, f, "@"+f.Path("list"))
		for i := range entrants {
			entrants[i].Reset = func(out *work.Folder) { out.Remove("out.a") }
		}
		return measure.Contest(f, runs, entrants...)
	}
}

func update(site *work.Site, runs int) (measure.Result, error) {
	f := members(site, "members-codegen", largeArchive)
	const member = "MachineFunction.cpp.o"
	stale := site.Prepared("members-stale", func(stale *work.Folder) {
		stale.Fail(f.Err)
		stale.Write("stale.a", f.Read("want.a"))
		stale.Run("ar", "rcsD", "stale.a", stale.Write(member, f.Read("CodeGen.cpp.o")))
	})
	before := stale.Read("stale.a")
	f.Fail(stale.Err)
	entrants := archives(site, f, f.Path(member))
	for i := range entrants {
		entrants[i].Reset = func(out *work.Folder) {
			out.Remove("out.a")
			out.Write("out.a", before)
		}
	}
	return measure.Contest(f, runs, entrants...)
}

func reading() []measure.Workload {
	file := func(path string) func(*work.Site) (string, error) {
		return func(*work.Site) (string, error) { return path, nil }
	}
	return []measure.Workload{
		{Name: "readelf-small", Group: binutils, About: "-a on /bin/ls", Measure: read(file("/bin/ls"), "-a", "Version needs section")},
		{Name: "readelf-archive", Group: binutils, About: "-WSsr on libc.a", Measure: read(file(libc), "-WSsr", "__libc_start_main")},
		{Name: "readelf-large", Group: binutils, About: "-Wsr on clang", Measure: read(clang, "-Wsr", "ExecuteCompilerInvocation")},
	}
}

// clang returns the program of the link suite, as lld links it.
func clang(site *work.Site) (string, error) {
	f := site.Prepared("clang-program", func(f *work.Folder) {
		args, err := links.ResponseFile(site, "clang")
		f.Fail(err)
		f.Run(site.Peer("ld.lld"), "@"+args, "-o", "clang")
	})
	return f.Path("clang"), f.Err
}

// read races the three readers. The peers must print the landmark, and ours exactly what GNU's does.
func read(input func(*work.Site) (string, error), option, landmark string) func(*work.Site, int) (measure.Result, error) {
	return func(site *work.Site, runs int) (measure.Result, error) {
		path, err := input(site)
		f := &work.Folder{Err: err}
		entrants := trio(site, f, "readelf", measure.Printed(landmark), option, path)
		entrants[0].Check = func(out *work.Folder) { out.Same("stdout", filepath.Join(entrants[1].Dir, "stdout")) }
		return measure.Contest(f, runs, entrants...)
	}
}
