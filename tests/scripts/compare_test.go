// Package scripts checks that linker scripts mean to mc-ld what they mean to GNU ld.
package scripts

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"mc/lib/target"
	"mc/tests/toolchain"
)

var emulations = map[target.Arch]string{
	target.X86_64: "elf_x86_64", target.I386: "elf_i386", target.AArch64: "aarch64linux", target.ARM: "armelf_linux_eabi",
}

// bench is a folder with the inputs built for one architecture.
type bench struct {
	arch target.Arch
	dir  string
}

func readArchive(t *testing.T, name string) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func (b bench) write(t *testing.T, name, text string) {
	t.Helper()
	toolchain.Write(t, filepath.Join(b.dir, name), text)
}

func (b bench) gnu(tool string) string { return b.arch.GNUTriple() + "-" + tool }

// eachArch runs a test for every architecture.
func eachArch(t *testing.T, test func(*testing.T, bench)) {
	for _, arch := range target.Arches {
		t.Run(arch.String(), func(t *testing.T) {
			t.Parallel()
			b := bench{arch, t.TempDir()}
			for _, source := range readArchive(t, "inputs.txtar") {
				b.write(t, source.Name, string(source.Data))
				toolchain.Output(t, b.dir, b.gnu("as"), source.Name, "-o", strings.TrimSuffix(source.Name, "s")+"o")
			}
			toolchain.Output(t, b.dir, b.gnu("ar"), "rcs", "libx.a", "m.o", "n.o")
			test(t, b)
		})
	}
}

// options returns what every link for the architecture is given.
func (b bench) options() []string {
	options := []string{"-m", emulations[b.arch]}
	if b.arch == target.AArch64 {
		// Otherwise GNU ld, finding no .got.plt, makes the first bytes of .data read-only in its place.
		options = append(options, "-z", "now")
	}
	return options
}

// link runs a linker on the usual inputs, and returns its messages.
func (b bench) link(t *testing.T, linker, output string, options ...string) (string, error) {
	t.Helper()
	args := slices.Concat(b.options(), []string{"-o", output, "-e", "_start", "a.o", "b.o", "libx.a"}, options)
	messages, err := toolchain.Command(t, b.dir, linker, args...).CombinedOutput()
	return string(messages), err
}

// compare links with both linkers, and returns how the results differ.
func (b bench) compare(t *testing.T, options ...string) string {
	t.Helper()
	if messages, err := b.link(t, b.gnu("ld"), "gnu", options...); err != nil {
		t.Fatalf("GNU ld: %v\n%s", err, messages)
	}
	return b.compareWithGNU(t, options...)
}

func (b bench) compareWithGNU(t *testing.T, options ...string) string {
	t.Helper()
	if messages, err := b.link(t, "mc-ld", "ours", options...); err != nil {
		return "mc-ld failed: " + messages
	}
	return differences(describe(t, filepath.Join(b.dir, "gnu")), describe(t, filepath.Join(b.dir, "ours")))
}

// optionsFor writes out one of the scripts in layouts.txtar, and returns the options that link with it.
func (b bench) optionsFor(t *testing.T, layout txtar.File) (options []string) {
	text := string(layout.Data)
	if rest, ok := strings.CutPrefix(text, "#"); ok {
		var line string
		line, text, _ = strings.Cut(rest, "\n")
		options = strings.Fields(line)
	}
	if text != "" {
		b.write(t, "script.ld", text)
		options = append(options, "-T", "script.ld")
	}
	return options
}

func TestLayoutsEqualGNUs(t *testing.T) {
	eachArch(t, func(t *testing.T, b bench) {
		for _, layout := range readArchive(t, "layouts.txtar") {
			t.Run(layout.Name, func(t *testing.T) {
				if diff := b.compare(t, b.optionsFor(t, layout)...); diff != "" {
					t.Error("\n" + diff)
				}
			})
		}
	})
}

// Each linker can use the default script that the other prints.
func TestDefaultScriptsAreInterchangeable(t *testing.T) {
	eachArch(t, func(t *testing.T, b bench) {
		for _, linker := range []string{b.gnu("ld"), "mc-ld"} {
			parts := strings.Split(toolchain.Output(t, b.dir, linker, append(b.options(), "--verbose")...), strings.Repeat("=", 50))
			if len(parts) != 3 {
				t.Fatalf("%s --verbose prints no script", linker)
			}
			b.write(t, "default.ld", parts[1])
			if diff := b.compare(t, "tls.o", "-T", "default.ld"); diff != "" {
				t.Errorf("with the script of %s:\n%s", linker, diff)
			}
		}
	})
}
