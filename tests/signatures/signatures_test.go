package signatures

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mc/lib/target"
	"mc/tests/toolchain"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first signature")
	count     = flag.Uint64("signatures", batch, "how many signatures to try with each compiler")
)

// batch is how many signatures share an executable.
const batch = 100

func TestRandomSignatures(t *testing.T) {
	for first, end := *firstSeed, *firstSeed+*count; first < end; first += batch {
		for _, arch := range target.Arches {
			var signatures []*signature
			for seed := first; seed < min(first+batch, end); seed++ {
				signatures = append(signatures, generate(seed, arch))
			}
			gcc, clang := []string{arch.GNUTriple() + "-gcc", "-Wno-psabi"}, []string{"clang", "--target=" + arch.GNUTriple()}
			t.Run(fmt.Sprint(arch, "/gcc/", first), func(t *testing.T) { try(t, arch, gcc, signatures) })
			t.Run(fmt.Sprint(arch, "/clang/", first), func(t *testing.T) { try(t, arch, clang, signatures) })
		}
	}
}

// try builds and runs one executable. go test -artifacts keeps its files.
func try(t *testing.T, arch target.Arch, compiler []string, signatures []*signature) {
	dir := t.ArtifactDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	c, ir := write(signatures, arch)
	for name, text := range map[string]string{"theirs.c": c, "ours.ir": ir} {
		toolchain.Write(t, filepath.Join(dir, name), text)
	}
	toolchain.Output(t, dir, "mc-as", "--target", arch.String(), "-o", "ours.o", "ours.ir")
	toolchain.Output(t, dir, compiler[0], append(compiler[1:], "-c", "theirs.c")...)
	toolchain.Output(t, dir, arch.GNUTriple()+"-gcc", "-static", "-o", "test", "harness.c", "probe.S", "theirs.o", "ours.o")
	output := toolchain.Output(t, dir, toolchain.Runner(arch), "./test")
	if want := fmt.Sprint(len(signatures), " tests, 0 failures"); strings.TrimSpace(output) != want {
		t.Error(output)
	}
}
