package randomir

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"mc/lib/target"
	"mc/tests/toolchain"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first program")
	programs  = flag.Uint64("programs", 400, "how many programs to try")
)

// batch is how many programs share an executable.
const batch = 200

func TestRandomPrograms(t *testing.T) {
	for first, end := *firstSeed, *firstSeed+*programs; first < end && !t.Failed(); first += batch {
		var list []*program
		var want []string
		for seed := first; seed < min(first+batch, end); seed++ {
			p := generate(seed)
			list, want = append(list, p), append(want, fmt.Sprintf("%x", evaluate(p)))
		}
		for _, arch := range target.Arches {
			t.Run(fmt.Sprint(arch, "/", first), func(t *testing.T) {
				got, err := run(t, arch, list, first/batch%2 == 1)
				for i := range want {
					if i >= len(got) {
						t.Fatalf("-seed %d: %v", first+uint64(i), err)
					} else if got[i] != want[i] {
						t.Errorf("-seed %d: the result is %s, not %s", first+uint64(i), got[i], want[i])
					}
				}
			})
		}
	}
}

// complaints are what objdump says of a wrong instruction.
var complaints = []string{"(bad)", "unpredictable", "undefined", "illegal"}

// run compiles programs into one executable, and returns the results that it printed. go test -artifacts keeps the files.
func run(t *testing.T, arch target.Arch, list []*program, pic bool) ([]string, error) {
	text := printer{pointer: map[int]class{4: 'w', 8: 'l'}[arch.PtrSize()]}
	for _, p := range list {
		text.program(p)
	}
	text.printf("data $format = { b \"%%llx\\n\", b 0 }\nexport function w $main() {\n@start\n")
	for _, p := range list {
		text.printf("\t%%result =l call $%s()\n", p.root().name)
		text.printf("\tcall $dprintf(w 1, %c $format, ..., l %%result)\n", text.pointer)
	}
	text.printf("\tret 0\n}\n")

	dir := t.ArtifactDir()
	toolchain.Write(t, filepath.Join(dir, "programs.ir"), text.String())
	toolchain.Output(t, dir, "mc-as", "--target", arch.String(), fmt.Sprint("--pic=", pic), "-o", "programs.o", "programs.ir")
	// QEMU runs some words that the architecture leaves unpredictable, and never sees those that are not reached.
	listing := strings.ToLower(toolchain.Output(t, dir, arch.GNUTriple()+"-objdump", "-d", "-j.text", "programs.o"))
	for _, complaint := range complaints {
		if at := strings.Index(listing, complaint); at >= 0 {
			t.Errorf("objdump says: %s", listing[max(at-100, 0):at+len(complaint)])
		}
	}
	toolchain.Output(t, dir, arch.GNUTriple()+"-gcc", "-static", "-Wl,--fatal-warnings", "-o", "programs", "programs.o")
	output, err := toolchain.Command(t, dir, "timeout", "60", toolchain.Runner(arch), "./programs").Output()
	return strings.Fields(string(output)), err
}
