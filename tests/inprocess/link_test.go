package inprocess

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"

	"mc/lib/target"
	"mc/mc-ld/inprocess"
	"mc/tests/toolchain"
)

// recorder gives linked code a function, note, that appends its argument to a list.
func recorder(notes *[]int32) func(string) uintptr {
	note := purego.NewCallback(func(n int32) { *notes = append(*notes, n) })
	return func(name string) uintptr { return map[string]uintptr{"note": note}[name] }
}

func TestOrderOfStartAndFinish(t *testing.T) {
	var notes []int32
	object := compile(t, "a.c", `#include <stdlib.h>
		void note(int);
		static void at_exit(void) { note(4); }
		static void early(void) { note(1); }
		__attribute__((used, section(".preinit_array"))) static void (*first)(void) = early;
		__attribute__((constructor)) static void last(int argc, char **argv) { note(argv[argc] ? -1 : 3); atexit(at_exit); }
		__attribute__((constructor(101))) static void second(void) { note(2); }
		__attribute__((destructor(101))) static void end(void) { note(6); }
		__attribute__((destructor)) static void before_end(void) { note(5); }`)
	image := link(t, inprocess.Options{Inputs: files(object), CLibrary: true, Resolve: recorder(&notes)})
	if !slices.Equal(notes, []int32{1, 2, 3}) {
		t.Errorf("after Link: %v", notes)
	}
	for range 2 {
		if err := image.Close(); err != nil || !slices.Equal(notes, []int32{1, 2, 3, 4, 5, 6}) {
			t.Errorf("after Close: %v, %v", notes, err)
		}
	}
}

func TestLookup(t *testing.T) {
	data, err := os.ReadFile(compile(t, "a.c", `int puts(const char *);
		_Thread_local int each;
		__attribute__((visibility("hidden"))) int quiet(void) { return 1; }
		__attribute__((used)) static int private(void) { return puts(""); }
		static int nine(void) { return 9; }
		static int (*choose(void))(void) { return nine; }
		int chosen(void) __attribute__((ifunc("choose")));`))
	if err != nil {
		t.Fatal(err)
	}
	image := link(t, inprocess.Options{Inputs: []inprocess.Input{{Name: "not a file", Data: data}}, CLibrary: true})
	clear(data)
	expect(t, image, "quiet", 1)
	expect(t, image, "chosen", 9)
	for _, name := range []string{"", "each", "private", "puts"} {
		if _, err := inprocess.Func[func()](image, name); err == nil {
			t.Errorf("found %q", name)
		}
	}
	if err := image.Close(); err != nil {
		t.Fatal(err)
	}
	if _, found := image.Lookup("quiet"); found {
		t.Error("found a symbol after Close")
	}
}

func TestCLibraryOnlyOnRequest(t *testing.T) {
	object := compile(t, "a.c", `#include <stdio.h>
		#include <stdlib.h>
		#include <math.h>
		__attribute__((weak)) int optional(void);
		volatile double two = 2;
		volatile __int128 big = (__int128)1 << 100;
		int number(void) { return atoi("5") + fileno(stderr) + (int)pow(two, 3) + (int)(big / (big >> 4)) + (optional ? optional() : 0); }
		void *address(void) { return (void *)fileno; }`)
	if _, err := inprocess.Link(inprocess.Options{Inputs: files(object)}); err == nil || !strings.Contains(err.Error(), "undefined reference to `fileno'") {
		t.Errorf("without the C library: %v", err)
	}
	asked := map[string]int{}
	image := link(t, inprocess.Options{
		Inputs: append(files(object), inprocess.Input{Name: "m", Library: true}), CLibrary: true,
		Resolve: func(name string) uintptr { asked[name]++; return 0 },
	})
	expect(t, image, "number", 5+2+8+16)
	if want, _ := purego.Dlsym(purego.RTLD_DEFAULT, "fileno"); function[func() uintptr](t, image, "address")() != want {
		t.Error("a library function has another address in the image")
	}
	if asked["pow"] != 1 || asked["optional"] != 1 || asked["two"] != 0 {
		t.Errorf("the resolver was asked %v", asked)
	}
}

// The image must lie near a variable in Go's heap, and so out of a branch's range of both Go's code and the C library.
func TestDistantTargets(t *testing.T) {
	var notes []int32
	var pinner runtime.Pinner
	defer pinner.Unpin()
	counter := new(int32(40))
	pinner.Pin(counter)
	note := recorder(&notes)
	resolve := func(name string) uintptr {
		if name == "counter" {
			return uintptr(unsafe.Pointer(counter))
		}
		return note(name)
	}
	near := map[target.Arch]string{target.X86_64: "-fpie", target.AArch64: "-fno-pie"}[host]
	object := compile(t, "a.c", `extern int counter; void note(int); int toupper(int);
		int step(void) { note(++counter); return toupper('a'); }`, near, "-O2", "-fno-builtin")
	image := link(t, inprocess.Options{Inputs: files(object), CLibrary: true, Resolve: resolve})
	expect(t, image, "step", 'A')
	step, _ := image.Lookup("step")
	if distance := int64(step - note("note")); *counter != 41 || !slices.Equal(notes, []int32{41}) || max(distance, -distance) < 1<<32 {
		t.Errorf("counter = %d, notes = %v, and the callback is %#x away", *counter, notes, distance)
	}

	both := `#include <stdio.h>
		extern int counter; int both(void) { return counter + fileno(stderr); }`
	_, err := inprocess.Link(inprocess.Options{Inputs: files(compile(t, "a.c", both, near)), CLibrary: true, Resolve: resolve})
	if !errors.Is(err, inprocess.ErrNeedsProcess) || !strings.Contains(err.Error(), "`counter'") || !strings.Contains(err.Error(), "`stderr'") {
		t.Errorf("with variables far apart: %v", err)
	}
	expect(t, link(t, inprocess.Options{Inputs: files(compile(t, "a.c", both, "-fPIC")), CLibrary: true, Resolve: resolve}), "both", 43)
}

// A gap puts more than AArch64's 128 MiB between a caller and its callee.
func TestLongBranchInImage(t *testing.T) {
	object := compile(t, "a.c", `
		__asm__(".pushsection .text.sorted.2,\"ax\",%nobits\n.space 0x8100000\n.popsection");
		__attribute__((noipa, section(".text.sorted.3"))) int far(void) { return 41; }
		__attribute__((section(".text.sorted.1"))) int near(void) { return far() + 1; }`)
	image := link(t, inprocess.Options{Inputs: files(object)})
	near, _ := image.Lookup("near")
	if far, _ := image.Lookup("far"); far-near < 128<<20 {
		t.Fatalf("the functions are at %#x and %#x", near, far)
	}
	expect(t, image, "near", 42)
}

func TestThreadLocalInEveryThread(t *testing.T) {
	for _, model := range []string{"local-exec", "initial-exec", "global-dynamic"} {
		object := compile(t, "a.c", `#include <pthread.h>
			static const char text[] = "x";
			_Thread_local int count = 10, zero;
			_Thread_local const char *pointer = text;
			int bump(void) { return pointer == text ? ++count + zero++ : -1; }
			static void *work(void *result) { bump(); *(int *)result = bump(); return 0; }
			int in_new_thread(void) {
				pthread_t thread;
				int result = 0;
				pthread_create(&thread, 0, work, &result);
				pthread_join(thread, 0);
				return result;
			}`, "-fPIC", "-ftls-model="+model)
		options := inprocess.Options{Inputs: files(object), CLibrary: true}
		for _, image := range []*inprocess.Image{link(t, options), link(t, options)} {
			var ready, done sync.WaitGroup
			ready.Add(4)
			for range 4 { // each on a thread of its own, some older than the image and some newer
				done.Go(func() {
					runtime.LockOSThread()
					defer runtime.UnlockOSThread()
					ready.Done()
					ready.Wait()
					expect(t, image, "bump", 11)
					expect(t, image, "in_new_thread", 13)
					expect(t, image, "bump", 13)
				})
			}
			done.Wait()
		}
	}
}

func TestExceptions(t *testing.T) {
	var notes []int32
	object := compile(t, "a.cc", `extern "C" void note(int);
		struct Noisy { int n; ~Noisy() { note(n); } } global{2};
		__attribute__((noipa)) void fail() { Noisy local{1}; throw 42; }
		extern "C" int attempt() { try { fail(); } catch (int n) { return n; } return 0; }`)
	for range 2 {
		image := link(t, inprocess.Options{
			Inputs: append(files(object), inprocess.Input{Name: "stdc++", Library: true}), CLibrary: true, Resolve: recorder(&notes),
		})
		expect(t, image, "attempt", 42)
		if err := image.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(notes, []int32{1, 2, 1, 2}) {
		t.Errorf("destructors ran as %v", notes)
	}
}

func TestRefusals(t *testing.T) {
	for want, source := range map[string]string{
		"both writable and executable":       `__asm__(".section both,\"awx\"\nret");`,
		"needs an executable stack":          `void use(int (*)(void)); void f(int n) { int g(void) { return n; } use(g); }`,
		"1048576 bytes of thread-local data": `_Thread_local char big[1 << 20];`,
		"library's thread-local variable":    `extern _Thread_local int errno; int f(void) { return errno; }`,
	} {
		_, err := inprocess.Link(inprocess.Options{Inputs: files(compile(t, "a.c", source)), CLibrary: true})
		if !errors.Is(err, inprocess.ErrNeedsProcess) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
}

func TestBadInputs(t *testing.T) {
	object := compile(t, "a.c", "int f(void) { return 1; }")
	data := toolchain.Read(t, object)
	dir := filepath.Dir(object)
	toolchain.Output(t, dir, target.ARM.GNUTriple()+"-gcc", "-c", "-o", "arm.o", "a.c")
	for want, options := range map[string]inprocess.Options{
		"cannot open missing.o":      {Inputs: files("missing.o")},
		"cannot find -lmissing":      {Inputs: []inprocess.Input{{Name: "missing", Library: true}}},
		"cut.o: the section headers": {Inputs: []inprocess.Input{{Name: "cut.o", Data: data[:len(data)/2]}}},
		"arm.o: is for EM_ARM":       {Inputs: files(filepath.Join(dir, "arm.o"))},
		"multiple definition of `f'": {Inputs: files(object, object)},
		"symbol `g' is not defined":  {Inputs: files(object), Keep: []string{"g"}},
	} {
		_, err := inprocess.Link(options)
		if _, ok := errors.AsType[*inprocess.LinkError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLinksSideBySide(t *testing.T) {
	object := compile(t, "a.c", `#include <stdio.h>
		int own; int add(int n) { return own += n + fileno(stdin); }`)
	var group sync.WaitGroup
	for n := range int32(8) {
		group.Go(func() {
			image, err := inprocess.Link(inprocess.Options{Inputs: files(object), CLibrary: true})
			if err != nil {
				t.Error(err)
				return
			}
			defer image.Close()
			runtime.GC()
			if add, _ := inprocess.Func[func(int32) int32](image, "add"); add(n)+add(n) != 3*n {
				t.Errorf("image %d shares its data", n)
			}
		})
	}
	group.Wait()
}

func TestAccess(t *testing.T) {
	image := link(t, inprocess.Options{Inputs: files(compile(t, "a.c", `
		int variable = 1, zeros[5000];
		const int constant = 2;
		int *const pointer = &variable;
		_Alignas(1 << 17) char aligned[1] = {1};
		int code(void) { return 0; }`, "-fPIC"))})
	executable := "r-x"
	if emulated() {
		executable = "r-" // QEMU may show how it has mapped the code itself
	}
	for name, want := range map[string]string{"code": executable, "constant": "r--", "pointer": "r--", "variable": "rw-", "zeros": "rw-"} {
		if addr, _ := image.Lookup(name); !strings.HasPrefix(accessAt(t, addr), want) {
			t.Errorf("%s is %q, want %s", name, accessAt(t, addr), want)
		}
	}
	if addr, _ := image.Lookup("aligned"); addr%(1<<17) != 0 {
		t.Errorf("aligned is at %#x", addr)
	}
	code, _ := image.Lookup("code")
	if err := image.Close(); err != nil || strings.HasPrefix(accessAt(t, code), executable) {
		t.Errorf("the code is still there after Close: %v", err)
	}
}

func accessAt(t *testing.T, addr uintptr) string {
	for line := range strings.Lines(string(toolchain.Read(t, "/proc/self/maps"))) {
		var start, end uintptr
		var access string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &access); err != nil {
			t.Fatal(err)
		}
		if start <= addr && addr < end {
			return access[:3]
		}
	}
	return ""
}
