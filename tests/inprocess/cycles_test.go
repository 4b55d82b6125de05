package inprocess

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/ebitengine/purego"

	"mc/mc-ld/inprocess"
	"mc/tests/toolchain"
)

// usage is what the process holds.
type usage struct{ mappings, descriptors, goHeap, cHeap, resident int }

func measure(t *testing.T) (u usage) {
	runtime.GC() // pools are emptied in two steps
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	descriptors, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		t.Fatal(err)
	}
	var mallinfo func() struct{ Arena, _, _, _, Mapped, _, _, InUse, _, _ uint64 }
	purego.RegisterLibFunc(&mallinfo, purego.RTLD_DEFAULT, "mallinfo2")
	var size int
	if _, err := fmt.Sscan(string(toolchain.Read(t, "/proc/self/statm")), &size, &u.resident); err != nil {
		t.Fatal(err)
	}
	return usage{
		strings.Count(string(toolchain.Read(t, "/proc/self/maps")), "\n"), len(descriptors),
		int(stats.HeapAlloc), int(mallinfo().InUse), u.resident * os.Getpagesize(),
	}
}

// Each cycle takes one of everything: mapped inputs, a thin archive's member, a thread-local block, a shared object,
// an exit function, and a link that fails.
func TestCyclesDoNotGrow(t *testing.T) {
	if os.Getenv("MC_TEST_ALONE") == "" {
		rerun(t, "MC_TEST_ALONE=1")
		return
	}
	member := compile(t, "a.c", "const char table[40000] = {5};")
	dir := filepath.Dir(member)
	toolchain.Output(t, dir, host.GNUTriple()+"-ar", "rcsT", "thin.a", "a.o")
	toolchain.Output(t, dir, host.GNUTriple()+"-gcc", "-shared", "-o", "libsame.so", compile(t, "a.c", "int same(int n) { return n; }"))
	object := compile(t, "a.c", `#include <stdio.h>
		extern const char table[]; extern void *__dso_handle;
		int same(int), __cxa_atexit(void (*)(void *), void *, void *);
		char padding[40000] = {1};
		_Thread_local int each = 30;
		static void nothing(void *unused) {}
		int run(void) { __cxa_atexit(nothing, 0, __dso_handle); return same(table[0]) + ++each + fileno(stderr); }`)
	options := inprocess.Options{Inputs: files(object, filepath.Join(dir, "thin.a"), filepath.Join(dir, "libsame.so")), CLibrary: true}
	cycles := func(n int) {
		for range n {
			image, err := inprocess.Link(options)
			if err != nil {
				t.Fatal(err)
			}
			expect(t, image, "run", 38)
			if err := image.Close(); err != nil {
				t.Fatal(err)
			}
			if _, err := inprocess.Link(inprocess.Options{Inputs: options.Inputs}); err == nil {
				t.Fatal("linked without the C library")
			}
		}
	}
	count := 1000
	if emulated() { // which is twenty times slower, and keeps memory of its own for each image
		count = 100
	}
	cycles(count / 10)
	before := measure(t)
	cycles(count)
	after := measure(t)
	t.Logf("%d cycles: from %+v to %+v", count, before, after)
	// Go may start a thread or two meanwhile, each with a stack and a C heap.
	if after.mappings > before.mappings+20 || after.descriptors > before.descriptors ||
		after.goHeap > before.goHeap+512<<10 || after.cHeap > before.cHeap+32<<10 ||
		after.resident > before.resident+4<<20 && !emulated() {
		t.Error("the process has grown")
	}
}
