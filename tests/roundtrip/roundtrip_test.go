// Package roundtrip reads other compilers' objects and writes them again, and has llvm-readelf compare the two.
package roundtrip

import (
	"bytes"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"mc/lib/elffile"
	"mc/lib/target"
	"mc/tests/corpus"
	"mc/tests/toolchain"
)

func rewrite(t *testing.T, path string) string {
	object, err := elffile.ReadObject(toolchain.Read(t, path))
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return toolchain.Write(t, path+".again", object.Encode())
}

// compare holds each object to its rewritten self.
func compare(t *testing.T, objects ...string) {
	var rewritten []string
	for _, path := range objects {
		rewritten = append(rewritten, rewrite(t, path))
	}
	want, got := describe(t, objects), describe(t, rewritten)
	for i, path := range objects {
		if len(want[i]) < 20 {
			t.Fatalf("%s: llvm-readelf shows only %q", path, want[i])
		}
		for n, line := range want[i] {
			if n >= len(got[i]) || got[i][n] != line || len(got[i]) > len(want[i]) && n == len(want[i])-1 {
				t.Errorf("%s: got\n%s\nwant\n%s", path, strings.Join(got[i][min(n, len(got[i])):min(n+5, len(got[i]))], "\n"), line)
				break
			}
		}
	}
}

var (
	sectionHead = regexp.MustCompile(`(?m)^    Index: (\d+)\n    Name: (.*) \(\d+\)$`)
	// placement matches what a writer may choose: where things lie, and the numbers of sections and names.
	placement = regexp.MustCompile(`^ {2,4}(Index|Offset|SectionHeaderOffset|SectionHeaderCount|StringTableSectionIndex):`)
	number    = regexp.MustCompile(`^( *(Name|Section|Symbol): .*| {6}\S+) \(\w+\)$`)
	// withoutInfoLink drops a flag that a relocation section's type implies, and that clang sets only outside groups.
	withoutInfoLink = strings.NewReplacer("      SHF_INFO_LINK (0x40)\n", "", "(0x240)\n      SHF_GROUP", "(0x200)\n      SHF_GROUP")
	isTable         = regexp.MustCompile(`(?m)^    Type: SHT_(STRTAB|SYMTAB)`)
	isDecoded       = regexp.MustCompile(`(?m)^    Type: SHT_(REL|GROUP)`)
)

// describe returns, for each file, the lines of its header, sections, data, relocations, symbols and groups.
func describe(t *testing.T, paths []string) (all [][]string) {
	options := []string{"--elf-output-style=LLVM", "-h", "-S", "--section-data", "--section-relocations", "--expand-relocs", "-s", "-g"}
	for _, text := range strings.Split(toolchain.Output(t, "", "llvm-readelf", append(options, paths...)...), "\nFile: ")[1:] {
		names := map[string]string{}
		for _, head := range sectionHead.FindAllStringSubmatch(text, -1) {
			names[head[1]] = head[2]
		}
		var lines, relocations []string // which may come after their section, or after all sections
		for _, block := range strings.SplitAfter(text, "\n  }\n") {
			to, relocates := &lines, strings.Contains(block, "Type: SHT_REL")
			if relocates {
				to, block = &relocations, withoutInfoLink.Replace(block)
			}
			if isTable.MatchString(block) {
				continue
			}
			if isDecoded.MatchString(block) { // its bytes hold numbers, and it is shown by name too
				block, _, _ = strings.Cut(block, "SectionData (")
			}
			for line := range strings.SplitSeq(block, "\n") {
				key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
				if key == "Link" || key == "Info" && relocates {
					line = key + ": " + names[value]
				}
				if !placement.MatchString(line) {
					*to = append(*to, number.ReplaceAllString(line, "$1"))
				}
			}
		}
		all = append(all, append(lines[1:], relocations...)) // the first is the path
	}
	if len(all) != len(paths) {
		t.Fatalf("llvm-readelf showed %d of %d files", len(all), len(paths))
	}
	return all
}

// The cases are written round AArch64's relocations. The test after this one covers every architecture.
func TestCorpus(t *testing.T) {
	t.Parallel()
	var objects []string
	for _, c := range corpus.Cases(t) {
		made, _ := filepath.Glob(filepath.Join(c.Compile(t, target.AArch64).Dir, "*.o"))
		objects = append(objects, made...)
	}
	compare(t, objects...)
}

// groupsAndTables needs groups with relocations, thread-local data, and on ARM tables that are linked to code.
const groupsAndTables = `extern "C" int printf(const char *, ...);
thread_local int each = 3;
template <class T> __attribute__((noinline)) T twice(T n) { static T calls; if (++calls > 1) throw n; return n * each; }
int main() { try { printf("%d\n", twice(14)); twice(7); } catch (int n) { printf("caught %d\n", n); } }
`

func TestRewrittenObjectsLinkAndRun(t *testing.T) {
	for _, arch := range target.Arches {
		t.Run(arch.String(), func(t *testing.T) {
			t.Parallel()
			dir, cxx := t.TempDir(), arch.GNUTriple()+"-g++"
			source, gcc, clang := toolchain.Write(t, filepath.Join(dir, "a.cc"), groupsAndTables), filepath.Join(dir, "gcc.o"), filepath.Join(dir, "clang.o")
			toolchain.Output(t, dir, cxx, "-g", "-O1", "-c", "-o", gcc, source)
			toolchain.Output(t, dir, "clang", "--target="+arch.GNUTriple(), "-g", "-O1", "-fPIE", "-ffunction-sections", "-c", "-o", clang, source)
			compare(t, gcc, clang)
			toolchain.Output(t, dir, cxx, "-o", "program", gcc+".again")
			if got := toolchain.Output(t, dir, "mc-run", "program"); got != "42\ncaught 7\n" {
				t.Errorf("the program printed:\n%s", got)
			}
		})
	}
}

func TestMoreSectionsThanAHeaderCounts(t *testing.T) {
	const count = 66000
	var source bytes.Buffer
	for i := range count {
		fmt.Fprintf(&source, ".section .s%d,\"a\"\ns%[1]d: .byte 1\n", i)
	}
	dir := t.TempDir()
	toolchain.Output(t, dir, "as", "-o", "a.o", toolchain.Write(t, filepath.Join(dir, "a.s"), source.Bytes()))
	want := toolchain.Output(t, dir, "llvm-readelf", "-s", "a.o")
	if got := toolchain.Output(t, dir, "llvm-readelf", "-s", rewrite(t, filepath.Join(dir, "a.o"))); got != want || !strings.Contains(got, " 66003 s65999\n") {
		t.Errorf("the symbols end in\n%s\nwant\n%s", got[max(0, len(got)-200):], want[len(want)-200:])
	}
}

// What can be read can be written, and a second trip changes nothing.
func FuzzReadObject(f *testing.F) {
	dir := f.TempDir()
	source := toolchain.Write(f, filepath.Join(dir, "a.cc"), groupsAndTables)
	for _, arch := range []target.Arch{target.X86_64, target.ARM} {
		toolchain.Output(f, dir, arch.GNUTriple()+"-g++", "-O1", "-c", source)
		f.Add(toolchain.Read(f, filepath.Join(dir, "a.o")))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		object, err := elffile.ReadObject(data)
		if err != nil {
			return
		}
		// The first trip may reorder symbols. The second must change nothing.
		once, err := elffile.ReadObject(object.Encode())
		if err != nil {
			t.Fatal(err)
		}
		if twice, err := elffile.ReadObject(once.Encode()); err != nil || !reflect.DeepEqual(once, twice) {
			t.Errorf("the second trip changed the object (%v)", err)
		}
	})
}
