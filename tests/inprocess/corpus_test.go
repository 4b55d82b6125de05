package inprocess

import (
	"debug/elf"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"
	"github.com/rogpeppe/go-internal/txtar"

	"mc/lib/elffile"
	"mc/lib/target"
	"mc/mc-ld/inprocess"
	"mc/mc-ld/macho"
	"mc/tests/corpus"
)

// TestCorpus runs each case as gcc compiles it by default, and as position-dependent code. Those about atoms run as Mach-O too.
func TestCorpus(t *testing.T) {
	for _, c := range corpus.Cases(t) {
		for _, mode := range []string{"-fpie", "-fno-pie"} {
			t.Run(c.Name+mode, func(t *testing.T) { runCase(t, &c, c.Compile(t, host, mode)) })
		}
		if strings.Contains(c.Name, "-atom") {
			t.Run(c.Name+"-macho", func(t *testing.T) { runCase(t, &c, c.CompileMachO(t, host)) })
		}
	}
}

var hostValue int32 = 7

func resolveHost(name string) uintptr {
	switch name {
	case "host_add":
		return purego.NewCallback(func(a, b int32) int32 { return a + b })
	case "host_value":
		return uintptr(unsafe.Pointer(&hostValue))
	}
	return 0
}

func runCase(t *testing.T, c *corpus.Case, built corpus.Built) {
	options := inprocess.Options{Inputs: files(built.Objects...), GCSections: c.GC, Keep: []string{"test_main"}}
	if built.Archive != "" {
		options.Inputs = append(options.Inputs, inprocess.Input{Name: built.Archive, Whole: c.Whole})
	}
	image, err := inprocess.Link(options)
	if c.Undefined != "" {
		if _, ok := errors.AsType[*inprocess.LinkError](err); !ok || !strings.Contains(err.Error(), "undefined reference to `"+c.Undefined+"'") {
			t.Fatalf("got %v, want a report of %s", err, c.Undefined)
		}
		if resolveHost(c.Undefined) == 0 {
			return
		}
		options.Resolve = resolveHost
		image, err = inprocess.Link(options)
	}
	if errors.Is(err, inprocess.ErrNeedsProcess) && strings.Contains(err.Error(), "thread-local data aligned to 64") && os.Getenv("GLIBC_TUNABLES") == "" {
		// glibc finds the room if asked, but on AArch64 never that alignment. mc-run's tests cover the way out.
		if host == target.X86_64 {
			rerun(t, "GLIBC_TUNABLES=glibc.rtld.optional_static_tls=16384")
		}
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	defer image.Close()
	locals := localNames(t, built.Objects)
	for _, name := range slices.Concat(c.Present, c.Absent) {
		want := slices.Contains(c.Present, name) && !locals[name]
		if addr, found := image.Lookup(name); found != want || (addr != 0) != want {
			t.Errorf("Lookup(%q) = %#x, %v", name, addr, found)
		}
	}
	expect(t, image, "test_main", 0)
	image.Finish()
	checksFini := slices.ContainsFunc(c.Sources, func(f txtar.File) bool { return strings.Contains(string(f.Data), "test_post_fini") })
	if checksFini {
		expect(t, image, "test_post_fini", 0)
	}
}

func localNames(t *testing.T, objects []string) map[string]bool {
	names := map[string]bool{}
	for _, path := range objects {
		data, err := os.ReadFile(path)
		if err == nil && macho.Is(data) {
			data, err = macho.ToELF(data)
		}
		if err != nil {
			t.Fatal(err)
		}
		object, err := elffile.ReadObject(data)
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range object.Symbols {
			names[s.Name] = names[s.Name] || s.Bind == elf.STB_LOCAL
		}
	}
	return names
}
