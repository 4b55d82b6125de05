package binutils

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mc/lib/archive"
	"mc/lib/melf"
	"mc/lib/target"
	"mc/tests/toolchain"
)

// agree checks that both tools print the same for each set of options.
func agree(t *testing.T, path string, optionSets ...string) {
	t.Helper()
	for _, options := range optionSets {
		args := append(strings.Fields(options), path)
		want, got := run(t, "", "readelf", args...), run(t, "", "mc-readelf", args...)
		if d := firstDifference(want.stdout, got.stdout); d != "" || want.status != got.status {
			t.Errorf("%s %s: status %d, want %d\n%s\n%s", options, filepath.Base(path), got.status, want.status, d, got.stderr)
		}
	}
}

func TestRealFiles(t *testing.T) {
	for _, path := range realFiles(t, "crt1.o", "libc.so.6", "libstdc++.so.6", "libsupc++.a") {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			agree(t, path, "-a", "-aW", "-tl --dyn-syms -T -x1 -p.comment -p.dynstr", "-Dsr")
			if archive.Is(startOf(path)) {
				agree(t, path, "-c")
			}
			if !*sweep { // the demanglers word some expressions in larger programs differently
				agree(t, path, "-sC", "-srWC")
			}
		})
	}
}

const program = `
template <class T> struct trait { static const bool value = true; };
template <bool, class T> struct only_if { typedef T type; };
template <class T, class... More> struct pack {};
template <class T> typename only_if<trait<T>::value, int>::type choose(T &a, T &b, pack<pack<T>>) { return &a == &b; }
struct thing { virtual ~thing(); } a;
extern __thread int counter;
const char *table[70] = {"one\ttab", "two\nlines\n", "x", "y"};
int use(thing &b) { return choose(a, b, {}) + counter; }
`

func TestObjectsForOtherMachines(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	toolchain.Write(t, filepath.Join(dir, "x.cc"), program)
	for _, machine := range []string{"riscv32", "riscv64", "powerpc", "powerpc64", "powerpc64le", "s390x", "sparcv9", "aarch64_be", "armebv7a", "thumbv7m"} {
		toolchain.Output(t, dir, "clang", "--target="+machine+"-linux", "-c", "-fintegrated-as", "-fPIC", "-ffunction-sections", "-o", machine+".o", "x.cc")
		agree(t, filepath.Join(dir, machine+".o"), "-a", "-aWC -p.rodata.str1.1 -x.data")
	}
}

func TestRarerFeatures(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	toolchain.Write(t, filepath.Join(dir, "x.cc"), program)
	var many strings.Builder
	for i := range 66000 {
		fmt.Fprintf(&many, ".section s%d,\"a\"\nx%d:\n", i, i)
	}
	toolchain.Write(t, filepath.Join(dir, "many.s"), many.String())
	toolchain.Write(t, filepath.Join(dir, "versions"), "V1 { global: table; }; V2 { global: a; } V1;")
	toolchain.Output(t, dir, "sh", "-ec", `
		g++ -g -fPIC -fcf-protection -c x.cc
		for method in zlib zlib-gnu zstd; do objcopy --compress-debug-sections=$method x.o $method.o; done
		g++ -shared -o x.so x.o -Wl,-z,pack-relative-relocs,-z,now,--hash-style=both,-rpath,/a,-f,liba.so,--version-script=versions
		objcopy --only-keep-debug x.so x.debug
		as -o many.o many.s
		ar rc regular.a zlib.o; ar rcT thin.a x.o regular.a
		ar rc empty.a; as -o nameless.o; ar rc nameless.a nameless.o`)
	for _, name := range []string{"zlib.o", "zlib-gnu.o", "zstd.o"} {
		agree(t, filepath.Join(dir, name), "-t", "-z -x.debug_info -x.zdebug_info -p.debug_str -p.zdebug_str", "-x.debug_info")
	}
	agree(t, filepath.Join(dir, "x.so"), "-a", "-aW", "-Dr")
	agree(t, filepath.Join(dir, "x.debug"), "-hSsn")
	agree(t, filepath.Join(dir, "many.o"), "-hsW")
	agree(t, filepath.Join(dir, "thin.a"), "-ch")
	agree(t, filepath.Join(dir, "empty.a"), "-ch")
	agree(t, filepath.Join(dir, "nameless.a"), "-c")

	library := toolchain.Read(t, filepath.Join(dir, "x.so"))
	clear(library[40:48]) // e_shoff
	clear(library[60:64]) // e_shnum and e_shstrndx
	toolchain.Write(t, filepath.Join(dir, "headerless.so"), library)
	agree(t, filepath.Join(dir, "headerless.so"), "-hSlgdnrIV", "-DsrW")
}

// synthetic returns a 32-bit object whose one section has some type and contents, with a segment over it.
func synthetic(t *testing.T, machine elf.Machine, kind elf.Type, section elf.SectionType, entrySize uint32, contents []uint32) string {
	const headerSize, segmentSize, sectionSize, names = 52, 32, 40, "\x00.x\x00"
	start, size := uint32(headerSize+segmentSize+3*sectionSize+len(names)), uint32(4*len(contents))
	file := struct {
		Header   elf.Header32
		Segment  elf.Prog32
		Sections [3]elf.Section32
	}{
		elf.Header32{Ident: [16]byte{0x7f, 'E', 'L', 'F', 1, 1, 1}, Type: uint16(kind), Machine: uint16(machine), Version: 1,
			Phoff: headerSize, Shoff: headerSize + segmentSize, Ehsize: headerSize, Phentsize: segmentSize, Phnum: 1,
			Shentsize: sectionSize, Shnum: 3, Shstrndx: 2},
		elf.Prog32{Type: uint32(map[elf.SectionType]elf.ProgType{elf.SHT_DYNAMIC: elf.PT_DYNAMIC, elf.SHT_NOTE: elf.PT_NOTE}[section]),
			Off: start, Filesz: size, Align: 4},
		[3]elf.Section32{
			1: {Name: 1, Type: uint32(section), Off: start, Size: size, Entsize: entrySize},
			2: {Name: 1, Type: uint32(elf.SHT_STRTAB), Off: start - uint32(len(names)), Size: uint32(len(names))},
		},
	}
	data, err := binary.Append(nil, binary.LittleEndian, file)
	must(t, err)
	data, err = binary.Append(append(data, names...), binary.LittleEndian, contents)
	must(t, err)
	path := filepath.Join(t.TempDir(), machine.String())
	toolchain.Write(t, path, data)
	return path
}

// TestRelocationNames checks every type that GNU readelf has a name for.
func TestRelocationNames(t *testing.T) {
	var entries []uint32
	for kind := range uint32(256) {
		entries = append(entries, 0, kind, 0)
	}
	for _, machine := range []elf.Machine{elf.EM_X86_64, elf.EM_386, elf.EM_ARM, elf.EM_AARCH64, elf.EM_RISCV, elf.EM_XTENSA} {
		path := synthetic(t, machine, elf.ET_REL, elf.SHT_RELA, 12, entries)
		got := toolchain.Output(t, "", "mc-readelf", "-rW", path)
		for line := range strings.Lines(toolchain.Output(t, "", "readelf", "-rW", path)) {
			if !strings.Contains(line, "unrecognized") && !strings.Contains(got, line) {
				t.Errorf("%s: missing %s", machine, line)
			}
		}
	}
}

// melfProgram returns a startup-dynamic MELF file whose one segment has a size of 4096 and a limit of 8192.
func melfProgram(t *testing.T, segment elf.ProgType) string {
	path := synthetic(t, elf.EM_386, elf.ET_EXEC, elf.SHT_PROGBITS, 0, nil)
	data := toolchain.Read(t, path)
	data[elf.EI_OSABI], data[elf.EI_ABIVERSION] = byte(melf.OSABI), melf.ABIDynamic
	_, err := binary.Encode(data[binary.Size(elf.Header32{}):], binary.LittleEndian, elf.Prog32{Type: uint32(segment), Memsz: 4096, Paddr: 8192})
	must(t, err)
	toolchain.Write(t, path, data)
	return path
}

func TestMELFFieldsHaveNames(t *testing.T) {
	got := toolchain.Output(t, "", "mc-readelf", "-hl", melfProgram(t, melf.ProgStack), melfProgram(t, melf.ProgHeap), melfProgram(t, melf.ProgLife))
	for _, want := range []string{
		`OS/ABI: +MELF\n`, `ABI Version: +3 \(startup-dynamic\)\n`,
		`STACK .*\n +\[Stack size: 4096 bytes\]`, `HEAP .*\n +\[Heap size: 4096 bytes, limit: 8192 bytes\]`, `  LIFE `,
	} {
		if !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
}

func TestCoreNotes(t *testing.T) {
	const core, file = 0x45524f43, 0x46494c45
	agree(t, synthetic(t, elf.EM_386, elf.ET_CORE, elf.SHT_NOTE, 0, []uint32{
		5, 4, 1, core, 0, 7,
		5, 24, file, core, 0, 1, 4096, 0x8000, 0x9000, 2, 'a',
		0, 4, 0x202, 9,
	}), "-hn", "-nW")
}

// TestDisassemblyAgreesWithObjdump compares where each instruction starts in real code, and for Thumb, whose decoder
// is our own, the text too.
func TestDisassemblyAgreesWithObjdump(t *testing.T) {
	theirs, ours := regexp.MustCompile(`(?m)^ *(\w+):\t(.*)`), regexp.MustCompile(`(?m)^ {0,7}(\w+):  (?:[0-9a-f]+ )+ *([^R\s].*)`)
	halfword := regexp.MustCompile(`^ *\w+:  \w{4} `)
	comment, target0x := regexp.MustCompile(`\s*[@<].*`), strings.NewReplacer("\t", " ", " 0x", " ", "{3}", "3")
	for _, arch := range target.Arches {
		t.Run(arch.String(), func(t *testing.T) {
			t.Parallel()
			dir, triple := t.TempDir(), arch.GNUTriple()
			toolchain.Output(t, dir, triple+"-gcc", "-shared", "-nostdlib", "-o", "x.so", "-Wl,--whole-archive", "-lgcc_eh", "-Wl,--no-whole-archive")
			want := theirs.FindAllStringSubmatch(toolchain.Output(t, dir, triple+"-objdump", "-dz", "--no-show-raw-insn", "x.so"), -1)
			listing := toolchain.Output(t, dir, "mc-readelf", "--disassemble", "x.so")
			got := ours.FindAllStringSubmatch(listing, -1)
			if len(got) != len(want) || len(got) < 1000 || !strings.Contains(listing, " <abort@plt>:\n") {
				t.Fatalf("%d instructions, want %d and a label for abort@plt", len(got), len(want))
			}
			for i := range want {
				wantText, gotText := target0x.Replace(comment.ReplaceAllString(want[i][2], "")), target0x.Replace(comment.ReplaceAllString(got[i][2], ""))
				isThumb := halfword.MatchString(got[i][0])
				if want[i][1] != got[i][1] || isThumb && wantText != gotText && gotText[0] != '.' {
					t.Errorf("want %q\n got %q", want[i][0], got[i][0])
				}
			}
		})
	}
}
