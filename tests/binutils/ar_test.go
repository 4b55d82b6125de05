package binutils

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mc/lib/archive"
	"mc/tests/toolchain"
)

// TestRealArchives takes archives apart and puts them together again with both tools.
func TestRealArchives(t *testing.T) {
	for _, path := range realFiles(t, "libgcc_eh.a", "libsupc++.a") {
		if !archive.Is(startOf(path)) {
			continue
		}
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if d := firstDifference(toolchain.Output(t, "", "ar", "tvO", path), toolchain.Output(t, "", "mc-ar", "tvO", path)); d != "" {
				t.Errorf("the listings differ:\n%s", d)
			}
			members := strings.Fields(toolchain.Output(t, "", "ar", "t", path))
			for _, tool := range []string{"ar", "mc-ar"} {
				work := filepath.Join(dir, tool)
				toolchain.Write(t, filepath.Join(work, "indexed.a"), toolchain.Read(t, path))
				toolchain.Output(t, work, tool, "x", path)
				toolchain.Output(t, work, tool, append([]string{"rcsD", "new.a"}, members...)...)
				toolchain.Output(t, work, tool, "sD", "indexed.a")
			}
			for _, name := range []string{"new.a", "indexed.a"} {
				if !bytes.Equal(toolchain.Read(t, filepath.Join(dir, "ar", name)), toolchain.Read(t, filepath.Join(dir, "mc-ar", name))) {
					t.Errorf("%s differs", name)
				}
			}
		})
	}
}

// TestRandomChanges applies the same seeded changes with both tools, which must say and write the same.
func TestRandomChanges(t *testing.T) {
	t.Parallel()
	files := []string{"a.o", "b.o", "sub/a.o", "fifteen-bytes.o", "sixteen-bytes..o", "sub/a name with spaces in it.o", "odd.txt", "empty"}
	source := t.TempDir()
	for i, name := range files {
		toolchain.Write(t, filepath.Join(source, name), []byte(strings.Repeat("odd", len(files)-1-i)))
		if strings.HasSuffix(name, ".o") {
			toolchain.Write(t, filepath.Join(source, "x.s"), fmt.Appendf(nil, ".globl f%d\n.weak w\nf%d: w: .comm c%d,4\nlocal: .long undefined\n", i, i, i))
			toolchain.Output(t, source, "as", "-o", name, "x.s")
		}
	}
	for seed := range uint64(4) {
		random := rand.New(rand.NewPCG(seed, 0))
		thin := seed%2 == 1
		for step := range 15 {
			members := strings.FieldsFunc(run(t, source, "ar", "t", "ar.a").stdout, func(r rune) bool { return r == '\n' })
			operation, from, position := "qrrdm"[random.IntN(5)], files, []string{}
			if step == 0 || len(members) == 0 {
				operation = 'q'
			}
			if operation == 'd' || operation == 'm' {
				from = members
			}
			var names []string
			for _, i := range random.Perm(len(from))[:1+random.IntN(min(3, len(from)))] {
				names = append(names, from[i])
			}
			key := string(operation) + "v"
			if operation != 'm' { // GNU ar takes mc for rc
				key += "c"
			}
			if operation != 'q' && random.IntN(4) == 0 { // GNU ar takes qS for rS, and so loses members
				key += "S"
			}
			if thin {
				key += "TP"
			}
			if operation == 'm' || operation == 'r' {
				// GNU ar loses the new contents of a member that is at the position already.
				anchor := members[random.IntN(len(members))]
				at := slices.Index(members, anchor)
				near := func(name string) bool {
					return slices.ContainsFunc(members[at:min(at+2, len(members))], func(m string) bool { return filepath.Base(m) == filepath.Base(name) })
				}
				if !slices.ContainsFunc(names, near) && random.IntN(2) == 0 {
					key, position = key+string("abi"[random.IntN(3)]), []string{anchor}
				}
			}
			if operation == 'm' { // GNU ar would find a member that it has just moved again
				names = slices.Compact(slices.Sorted(slices.Values(names)))
			}
			args := func(path string) []string { return slices.Concat([]string{key}, position, []string{path}, names) }
			want, got := run(t, source, "ar", args("ar.a")...), run(t, source, "mc-ar", args("mc-ar.a")...)
			if want != got || !bytes.Equal(toolchain.Read(t, filepath.Join(source, "ar.a")), toolchain.Read(t, filepath.Join(source, "mc-ar.a"))) {
				t.Fatalf("seed %d: %q on %q differs:\nwant %+v\n got %+v\n%s", seed, args("lib.a"), members, want, got,
					run(t, source, "ar", "t", "mc-ar.a").stdout)
			}
		}
		for _, name := range []string{"ar.a", "mc-ar.a"} {
			if err := os.Remove(filepath.Join(source, name)); err != nil {
				t.Fatal(err)
			}
		}
	}
}
