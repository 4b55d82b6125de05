package command

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode"

	"mc/lib/archive"
	"mc/mc-readelf/view"
)

// everything selects every view, and the other options by the bits of a number.
func everything(bits uint8) *settings {
	on := func(bit int) bool { return bits>>bit&1 != 0 }
	dumps := []string{"1", "2", ".debug_str"}
	return &settings{json: on(0), Options: view.Options{
		Header: true, Sections: true, Groups: true, Segments: true, Dynamic: true, Relocations: true, Unwind: true,
		Symbols: true, Histogram: true, Versions: true, Notes: true, Attributes: true, Disassemble: true, Sizes: true,
		HexDumps: dumps, StringDumps: dumps, SizeLimit: 5, Decompress: true,
		Wide: on(1), Demangle: on(2), UseDynamic: on(3), Details: on(4), ArchiveIndex: on(5),
	}}
}

func (s *settings) show(data []byte, stdout io.Writer) (stderr string, failed bool) {
	var messages strings.Builder
	r := s.newReader(stdout, &messages, false)
	r.show("file", data)
	failed = r.finish() != nil
	return messages.String(), failed
}

const seedScript = `
echo 'void g(); template <class T> void f(T) { try { g(); } catch (T) {} } __thread int n; void h() { f(n); }' >x.cc
echo 'V1 { global: n; }; V2 { global: *; } V1;' >versions
link='-shared -fPIC -nostdlib -Wl,--hash-style=both,--version-script=versions,-z,max-page-size=16,-z,norelro,-z,noseparate-code'
g++ -c -g -gz -fcf-protection -o x86_64.o.seed x.cc
g++ $link -o x86_64.so.seed x.cc -lstdc++ -Wl,-z,pack-relative-relocs
i686-linux-gnu-g++ $link -o i386.so.seed x.cc
aarch64-linux-gnu-g++ $link -o aarch64.so.seed x.cc
arm-linux-gnueabihf-g++ $link -o arm.so.seed x.cc
arm-linux-gnueabihf-g++ -c -o arm.o.seed x.cc
clang --target=mips64-linux -c -o mips.o.seed x.cc
ar rc archive.seed arm.o.seed
`

func FuzzShow(f *testing.F) {
	dir := f.TempDir()
	cmd := exec.Command("sh", "-ec", seedScript)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		f.Fatalf("%v\n%s", err, output)
	}
	seeds, _ := filepath.Glob(filepath.Join(dir, "*.seed"))
	for _, path := range seeds {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data, uint8(0b000100))
		f.Add(data, uint8(0b111011))
		// The same file with each 61st byte spoilt in turn, which reaches every field's place in a record.
		for at := 4; at < len(data); at += 61 {
			spoilt := bytes.Clone(data)
			spoilt[at] ^= 0x9b
			f.Add(spoilt, uint8(at))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, bits uint8) {
		if bytes.HasPrefix(data, []byte(archive.ThinMagic)) { // it would name files to open
			return
		}
		var stdout bytes.Buffer
		s := everything(bits)
		stderr, failed := s.show(data, &stdout)
		if s.json && !json.Valid(stdout.Bytes()) {
			t.Fatalf("not JSON:\n%s", &stdout)
		}
		if failed && stderr == "" {
			t.Fatal("it failed without a word")
		}
		isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		if text := stdout.String() + stderr; strings.ContainsFunc(text, isControl) {
			at := strings.IndexFunc(text, isControl)
			t.Fatalf("a control character is printed: %q", text[max(at-80, 0):at+1])
		}
	})
}

// objectWith returns a file that has some contents at offset 64, and then the headers of the sections.
func objectWith(contents []byte, sections []elf.Section64) []byte {
	header := elf.Header64{
		Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: uint16(elf.ET_REL), Machine: uint16(elf.EM_X86_64),
		Shoff: 64 + uint64(len(contents)), Shentsize: 64, Shnum: uint16(len(sections)),
	}
	data, _ := binary.Append(nil, binary.LittleEndian, header)
	data, _ = binary.Append(append(data, contents...), binary.LittleEndian, sections)
	return data
}

// counter counts what is written to it.
type counter int

func (c *counter) Write(b []byte) (int, error) {
	*c += counter(len(b))
	return len(b), nil
}

func TestMemoryDoesNotGrowWithTheOutput(t *testing.T) {
	const count, nameSize = 4000, 64 << 10 // symbols that all have one long name
	contents := []byte("\x00" + strings.Repeat("x", nameSize-1))
	for range count {
		contents, _ = binary.Append(contents, binary.LittleEndian, elf.Sym64{Name: 1})
	}
	data := objectWith(contents, []elf.Section64{
		1: {Type: uint32(elf.SHT_STRTAB), Off: 64, Size: nameSize},
		2: {Type: uint32(elf.SHT_SYMTAB), Off: 64 + nameSize, Size: count * elf.Sym64Size, Entsize: elf.Sym64Size, Link: 1},
	})
	var before, after runtime.MemStats
	var written counter
	runtime.ReadMemStats(&before)
	(&settings{Options: view.Options{Symbols: true, Wide: true}}).show(data, &written)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; written < count*nameSize || allocated > 40<<20 {
		t.Errorf("%d bytes were allocated to write %d", allocated, written)
	}
}

func TestSectionsOverTheSameBytesAreBounded(t *testing.T) {
	const size = 2000 * elf.Sym64Size
	sections := make([]elf.Section64, 1000)
	for i := range sections[1:] {
		sections[1+i] = elf.Section64{Type: uint32(elf.SHT_SYMTAB), Off: 64, Size: size, Entsize: elf.Sym64Size}
	}
	data := objectWith(make([]byte, size), sections)
	var written counter
	stderr, failed := everything(0).show(data, &written)
	if !failed || !strings.Contains(stderr, "cover the file more than 8 times") || int(written) > 40*len(data) {
		t.Errorf("%d bytes were written for %d, and %q", written, len(data), stderr)
	}
}
