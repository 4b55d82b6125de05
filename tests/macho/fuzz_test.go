package macho

import (
	"os"
	"path/filepath"
	"testing"

	"mc/lib/elffile"
	"mc/mc-ld/macho"
	"mc/tests/corpus"
	"mc/tests/toolchain"
)

// seed has a relocation of most kinds, a common symbol and a difference.
const seed = `extern int far; int near[4], shared; static short half; const char *text = "text";
int call(int);
int f(int n) { half = 2; return call(near[2] + far + half + shared) + text[n]; }
__asm__(".data\n_a: .long _f - _a\n_b: .quad _b - _a");
`

// Whatever is accepted becomes a sound ELF object.
func FuzzToELF(f *testing.F) {
	dir := f.TempDir()
	toolchain.Write(f, filepath.Join(dir, "a.c"), seed)
	for _, option := range corpus.Darwin {
		toolchain.Output(f, dir, "clang", option, "-fcommon", "-c", "a.c")
		data, err := os.ReadFile(filepath.Join(dir, "a.o"))
		if err == nil {
			_, err = macho.ToELF(data)
		}
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
		for end := 0; end < len(data); end += 61 {
			f.Add(data[:end])
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		converted, err := macho.ToELF(data)
		if err != nil {
			return
		}
		if _, err := elffile.ReadObject(converted); err != nil {
			t.Error(err)
		}
	})
}
