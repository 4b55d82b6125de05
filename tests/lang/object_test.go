package lang

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mc/tests/toolchain"
)

// fields lists what two compilers must agree on about an object. Clang keeps strings in a section of their own and
// reaches them through its symbol, and only the sizes of functions and the order of things are left out.
func fields(t *testing.T, f *elf.File) (list []string) {
	add := func(format string, args ...any) {
		list = append(list, strings.ReplaceAll(fmt.Sprintf(format, args...), ".rodata.str1.1", ".rodata"))
	}
	add("header %+v", f.FileHeader)
	symbols, err := f.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	symbols = slices.Insert(symbols, 0, elf.Symbol{})
	firstGlobal := int(f.Section(".symtab").Info)
	for i, s := range symbols {
		if local := elf.ST_BIND(s.Info) == elf.STB_LOCAL; local != (i < firstGlobal) {
			t.Errorf("symbol %d, %s, is on the wrong side of sh_info", i, s.Name)
		} else if !local {
			if elf.ST_TYPE(s.Info) == elf.STT_FUNC {
				s.Size = 0
			}
			add("symbol %s %v %v %d, %d bytes in %q", s.Name, elf.ST_BIND(s.Info), elf.ST_TYPE(s.Info), s.Other, s.Size, f.Sections[s.Section].Name)
		}
	}
	for _, s := range f.Sections {
		subject := s
		if s.Type == elf.SHT_RELA {
			subject = f.Sections[s.Info]
		}
		if subject.Flags&elf.SHF_ALLOC == 0 && s.Type != elf.SHT_SYMTAB || subject.Name == ".eh_frame" {
			continue
		}
		if s.Flags&elf.SHF_STRINGS != 0 {
			s.Flags, s.Entsize = s.Flags&^(elf.SHF_STRINGS|elf.SHF_MERGE), 0
		}
		add("section %s %v %v, aligned to %d, entries of %d", s.Name, s.Type, s.Flags, s.Addralign, s.Entsize)
		if s.Type != elf.SHT_RELA {
			continue
		}
		relocations := make([]elf.Rela64, s.Size/s.Entsize)
		if err := binary.Read(s.Open(), f.ByteOrder, relocations); err != nil {
			t.Fatal(err)
		}
		if !slices.IsSortedFunc(relocations, func(a, b elf.Rela64) int { return cmp.Compare(a.Off, b.Off) }) {
			t.Errorf("%s is not sorted by offset", s.Name)
		}
		for _, r := range relocations {
			to := symbols[elf.R_SYM64(r.Info)]
			if elf.ST_BIND(to.Info) == elf.STB_LOCAL {
				to.Name = f.Sections[to.Section].Name
			}
			add("relocation in %s %v %s%+d", subject.Name, elf.R_AARCH64(elf.R_TYPE64(r.Info)), to.Name, r.Addend)
		}
	}
	slices.Sort(list)
	return list
}

func TestObjectAgreesWithClang(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	toolchain.Output(t, dir, "mc-lower", "--target", "aarch64", "-o", "ours.ir", toolchain.InRepo(t, "tests/lang/testdata/sample.mc")[0])
	toolchain.Output(t, dir, "mc-as", "-o", "ours.o", "ours.ir")
	toolchain.Output(t, dir, "clang", "--target=aarch64-linux-musl", "-O1", "-fno-pic", "-fno-optimize-sibling-calls",
		"-c", "-o", "clang.o", toolchain.InRepo(t, "tests/lang/testdata/sample.c")[0])
	open := func(name string) *elf.File {
		f, err := elf.Open(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { f.Close() })
		return f
	}
	ours := open("ours.o")
	if got, want := fields(t, ours), fields(t, open("clang.o")); !slices.Equal(got, want) {
		t.Errorf("ours:\n%s\n\nclang's:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}

	// What clang does another way, and debug/elf does not show.
	if text := toolchain.Output(t, dir, "readelf", "-hs", "ours.o"); !strings.Contains(text, " 0x0\n  Size of this header") || !strings.Contains(text, " .Lstr") {
		t.Errorf("want no flags and a local symbol for the string:\n%s", text)
	}
	want := strings.Fields(".text .rodata .data .bss .text.hot .rela.text .rela.data .rela.text.hot .symtab .strtab .shstrtab")
	var order []string
	for _, s := range ours.Sections {
		if slices.Contains(want, s.Name) {
			order = append(order, s.Name)
		}
	}
	if !slices.Equal(order, want) {
		t.Errorf("the sections come as %v", order)
	}
}
