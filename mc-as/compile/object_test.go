package compile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"mc/lib/diag"
	"mc/lib/elffile"
	"mc/lib/melf"
	"mc/lib/target"
)

var addressClass = regexp.MustCompile(`\bP\b`)

// forArch gives text in which P stands for the class of an address its real class.
func forArch(text string, arch target.Arch) *diag.Source {
	return diag.NewSource("in.ir", addressClass.ReplaceAllString(text, map[int]string{4: "w", 8: "l"}[arch.PtrSize()]))
}

func sample(t testing.TB) string {
	text, err := os.ReadFile("testdata/sample.ir")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// built is an object, as debug/elf reads it.
type built struct {
	*elf.File
	symbols []elf.Symbol // without the first
	data    []byte
}

func build(text string, to target.Target) built {
	data := must(Text(forArch(text, to.Arch), Options{Target: &to}))
	file := must(elf.NewFile(bytes.NewReader(data)))
	return built{file, must(file.Symbols()), data}
}

func (b built) relocs(s *elf.Section) []elf.Rela64 {
	reader := elffile.File{Is64: b.Class == elf.ELFCLASS64}
	if s.Type == elf.SHT_REL {
		return reader.Rels(must(s.Data()))
	}
	return reader.Relas(must(s.Data()))
}

func onEveryArch(t *testing.T, os target.OS, check func(*testing.T, target.Arch, built)) {
	for _, arch := range target.Arches {
		t.Run(arch.String(), func(t *testing.T) { check(t, arch, build(sample(t), target.Target{Arch: arch, OS: os})) })
	}
}

func TestSectionOrderAndTypes(t *testing.T) {
	onEveryArch(t, target.Linux, func(t *testing.T, arch target.Arch, b built) {
		var got []string
		for _, s := range b.Sections[1:] {
			got = append(got, fmt.Sprintf("%s %v %#x", s.Name, s.Type, uint32(s.Flags)))
		}
		rel := map[int]string{4: `\.rel(\.[\w.]+) SHT_REL`, 8: `\.rela(\.[\w.]+) SHT_RELA`}[arch.PtrSize()]
		want := `^\.text SHT_PROGBITS 0x6
\.rodata SHT_PROGBITS 0x2
\.data SHT_PROGBITS 0x3
\.bss SHT_NOBITS 0x3
\.group SHT_GROUP 0x0
\.text\.helper SHT_PROGBITS 0x206
\.text\.hot SHT_PROGBITS 0x6
(.*\n)*\.custom SHT_PROGBITS 0x3
(\.eh_frame SHT_PROGBITS 0x2|\.ARM\.ex.*)
(.*\n)*\.note\.GNU-stack SHT_PROGBITS 0x0
(\.ARM\.attributes.*\n)?(` + rel + ` 0x2?40\n)+\.symtab SHT_SYMTAB 0x0
\.strtab SHT_STRTAB 0x0
\.shstrtab SHT_STRTAB 0x0$`
		if listed := strings.Join(got, "\n"); !regexp.MustCompile(want).MatchString(listed) || b.Type != elf.ET_REL || b.Machine != arch.Machine() {
			t.Errorf("%v for %v has\n%s", b.Type, b.Machine, listed)
		}
		for _, s := range b.Sections {
			if s.Type != elf.SHT_REL && s.Type != elf.SHT_RELA {
				continue
			}
			if relocs := b.relocs(s); len(relocs) == 0 || !slices.IsSortedFunc(relocs, func(x, y elf.Rela64) int { return int(x.Off) - int(y.Off) }) {
				t.Errorf("%s is empty or out of order", s.Name)
			}
		}
	})
}

func TestExportPolicy(t *testing.T) {
	want := map[string]string{
		".Lstr0": "LOCAL OBJECT DEFAULT .data", "zeros": "LOCAL OBJECT DEFAULT .bss", "constant": "LOCAL OBJECT DEFAULT .rodata",
		"kept": "LOCAL FUNC DEFAULT .text", "counter": "GLOBAL OBJECT DEFAULT .data", "table": "GLOBAL OBJECT DEFAULT .custom",
		"tentative": "GLOBAL OBJECT DEFAULT SHN_COMMON", "api": "GLOBAL FUNC DEFAULT .text.hot", "entry": "GLOBAL FUNC DEFAULT .text",
		"replaceable": "WEAK FUNC DEFAULT .text", "helper": "WEAK FUNC HIDDEN .text.helper",
		"near": "GLOBAL NOTYPE HIDDEN SHN_UNDEF", "maybe": "WEAK NOTYPE DEFAULT SHN_UNDEF", "outside": "GLOBAL NOTYPE DEFAULT SHN_UNDEF",
	}
	generated := regexp.MustCompile(`^(|\$[adx]|\.Lpool\.\d+|_GLOBAL_OFFSET_TABLE_|__aeabi_unwind_cpp_pr\d)$`)
	onEveryArch(t, target.Linux, func(t *testing.T, arch target.Arch, b built) {
		found, firstGlobal := 0, int(b.Section(".symtab").Info)
		for i, s := range b.symbols {
			if (elf.ST_BIND(s.Info) == elf.STB_LOCAL) != (i+1 < firstGlobal) {
				t.Errorf("%s is on the wrong side of %d", s.Name, firstGlobal)
			}
			place := s.Section.String()
			if s.Section > 0 && s.Section < elf.SHN_LORESERVE {
				place = b.Sections[s.Section].Name
			}
			got := fmt.Sprint(elf.ST_BIND(s.Info).String()[4:], " ", elf.ST_TYPE(s.Info).String()[4:], " ", elf.ST_VISIBILITY(s.Other).String()[4:], " ", place)
			switch {
			case got == want[s.Name]:
				found++
			case s.Name == divideLongs && arch.PtrSize() == 4 && got == "WEAK FUNC HIDDEN .text."+divideLongs:
			case !generated.MatchString(s.Name):
				t.Errorf("%s is %s, want %q", s.Name, got, want[s.Name])
			}
		}
		if found != len(want) {
			t.Errorf("found %d of %d symbols", found, len(want))
		}
	})
}

// addends returns the addends of a section that holds only addresses: those in the relocations, and those in place.
func (b built) addends(name string, size int) (explicit, inPlace []int64) {
	data := must(b.Section(name).Data())
	for _, s := range b.Sections {
		if s.Name == ".rel"+name || s.Name == ".rela"+name {
			for _, r := range b.relocs(s) {
				explicit = append(explicit, r.Addend)
				inPlace = append(inPlace, int64(int32(binary.LittleEndian.Uint32(data[int(r.Off)+size-4:]))))
			}
		}
	}
	return explicit, inPlace
}

func TestAddends(t *testing.T) {
	addends, none := []int64{12, -4, 0}, []int64{0, 0, 0}
	onEveryArch(t, target.Linux, func(t *testing.T, arch target.Arch, b built) {
		explicit, inPlace := b.addends(".custom", arch.PtrSize())
		if arch.PtrSize() == 4 {
			explicit, inPlace = inPlace, explicit
		}
		if !slices.Equal(explicit, addends) || !slices.Equal(inPlace, none) {
			t.Errorf("got %d and %d, want %d and nothing in the other place", explicit, inPlace, addends)
		}
	})
}

func TestMELFKeepsToThreeSectionsAndRELA(t *testing.T) {
	onEveryArch(t, target.MELF, func(t *testing.T, arch target.Arch, b built) {
		if b.OSABI != melf.OSABI || b.ABIVersion != melf.ABIStatic {
			t.Errorf("the identification is %v %d", b.OSABI, b.ABIVersion)
		}
		for _, s := range b.Sections {
			usual := slices.Contains([]string{".text", ".data", ".bss"}, s.Name) || s.Flags&elf.SHF_GROUP != 0 && strings.HasPrefix(s.Name, ".text.")
			if s.Type == elf.SHT_REL || s.Flags&elf.SHF_ALLOC != 0 && !usual {
				t.Errorf("there is a section %s", s.Name)
			}
		}
		if explicit, inPlace := b.addends(".data", arch.PtrSize()); !slices.Equal(explicit, []int64{12, -4, 0}) || slices.Max(inPlace) != 0 {
			t.Errorf("the addends are %d, and %d in place", explicit, inPlace)
		}
	})
}

func TestLowRelocationsMatchTheAccess(t *testing.T) {
	b := build(`export function $f() {
		@start
		raw w 0x90000000 PAGE21 $x, w 0x91000000 PAGEOFF12 $x, w 0x39400001 PAGEOFF12 $x, w 0x79400001 PAGEOFF12 $x
		raw w 0xb9400001 PAGEOFF12 $x, w 0xf9400001 PAGEOFF12 $x, w 0x3dc00001 PAGEOFF12 $x, w 0x94000000 BRANCH26 $g
		ret
	}`, target.Target{Arch: target.AArch64})
	var got []uint32
	for _, r := range b.relocs(b.Section(".rela.text")) {
		got = append(got, elf.R_TYPE64(r.Info))
	}
	if want := []uint32{275, 277, 278, 284, 285, 286, 299, 283}; !slices.Equal(got, want) {
		t.Errorf("got the types %d, want %d", got, want)
	}
}

func TestMoreSectionsThanSixteenBitsCount(t *testing.T) {
	const n = 66000
	b := build(repeat(n, `section ".data.# " data $d# = { w # }`+"\n"), target.Target{})
	if last := b.Section(fmt.Sprintf(".data.%d ", n-1)); last == nil || binary.LittleEndian.Uint32(must(last.Data())) != n-1 || b.Section(".symtab_shndx") == nil {
		t.Errorf("of %d sections, the last is %v", len(b.Sections), last)
	}
}

func TestSameBytesOnAnyNumberOfCores(t *testing.T) {
	// Functions that call each other in cycles are where the order of work could show.
	text := sample(t)
	for i := range 300 {
		text += fmt.Sprintf("function w $f%d(w %%x) {\n@s\njnz %%x, @a, @b\n@a\n%%x =w call $f%d(w %%x)\n@b\n%%x =w call $f%d(w %d)\nret %%x\n}\n", i, i*7%320, i*i%330, i%3)
	}
	text += "export data $roots = { " + repeat(30, "l $f#, ") + "}"
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := build(text, target.Target{}).data
	for _, cores := range []int{2, 3, 8} {
		if runtime.GOMAXPROCS(cores); !bytes.Equal(build(text, target.Target{}).data, want) {
			t.Errorf("%d cores give other bytes than one", cores)
		}
	}
}
