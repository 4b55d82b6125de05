package symbols

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const source = `
extern int undefined;
static int local;
int common;
__attribute__((weak)) int weak = 1;
int global(void) { return undefined + ++local; }
`

// compilers gives a command for each format, and the names that it defines.
var compilers = map[string]string{
	"gcc":                              "common global weak",
	"gcc -flto":                        "common global weak",
	"gcc -flto -ffat-lto-objects":      "common global weak",
	"clang -flto":                      "common global weak",
	"clang --target=powerpc-linux":     "common global weak",
	"clang --target=arm64-macos":       "_common _global _weak",
	"clang --target=arm64-macos -flto": "_common _global _weak",
}

func compile(t testing.TB, compiler string) []byte {
	path := filepath.Join(t.TempDir(), "x.o")
	words := append(strings.Fields(compiler), "-fcommon", "-c", "-xc", "-", "-o", path)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Stdin = strings.NewReader(source)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// FuzzDefined first checks the names of each seed.
func FuzzDefined(f *testing.F) {
	for compiler, want := range compilers {
		data := compile(f, compiler)
		names, err := Defined(data)
		if slices.Sort(names); err != nil || strings.Join(names, " ") != want {
			f.Errorf("%s: got %q, %v", compiler, names, err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		names, _ := Defined(data)
		if all := strings.Join(names, ""); len(all) > maxGrowth*len(data) || strings.Contains(all, "\x00") {
			t.Fatalf("an index cannot hold %q", names)
		}
	})
}
