package scripts

import (
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// describe lists what a script decides about a file: its sections, segments and global symbols.
func describe(t *testing.T, path string) []string {
	t.Helper()
	f, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	lines := []string{fmt.Sprintf("entry %#x", f.Entry)}
	for _, s := range f.Sections {
		if s.Flags&elf.SHF_ALLOC == 0 && s.Addr == 0 {
			continue
		}
		if s.Flags&elf.SHF_ALLOC == 0 {
			lines = append(lines, fmt.Sprintf("section %s at %#x size %#x", s.Name, s.Addr, s.Size))
			continue
		}
		line := fmt.Sprintf("section %s %v %v at %#x size %#x align %d", s.Name, s.Type, s.Flags, s.Addr, s.Size, s.Addralign)
		// Gaps in code hold no-ops of each linker's choosing.
		if s.Type != elf.SHT_NOBITS && s.Flags&elf.SHF_EXECINSTR == 0 {
			data, err := s.Data()
			if err != nil {
				t.Fatal(err)
			}
			line += fmt.Sprintf(" holds %.4x", sha256.Sum256(data))
		}
		lines = append(lines, line)
	}
	for _, p := range f.Progs {
		if p.Type == elf.PT_GNU_STACK {
			lines = append(lines, fmt.Sprintf("segment %v %v", p.Type, p.Flags))
			continue
		}
		if p.Type == elf.PT_LOAD && p.Filesz > 0 && p.Off%max(p.Align, 1) != p.Vaddr%max(p.Align, 1) {
			t.Errorf("%s: the segment at %#x cannot be mapped from offset %#x", path, p.Vaddr, p.Off)
		}
		lines = append(lines, fmt.Sprintf("segment %v %v at %#x load %#x file %#x memory %#x", p.Type, p.Flags, p.Vaddr, p.Paddr, p.Filesz, p.Memsz))
	}
	symbols, err := f.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range symbols {
		if elf.ST_BIND(s.Info) == elf.STB_LOCAL || s.Section == elf.SHN_UNDEF {
			continue
		}
		lines = append(lines, fmt.Sprintf("symbol %s %#x absolute %t", s.Name, s.Value, s.Section == elf.SHN_ABS))
	}
	slices.Sort(lines)
	return lines
}

// differences returns the lines that only one of the sorted lists has.
func differences(want, got []string) string {
	var report strings.Builder
	for len(want) > 0 || len(got) > 0 {
		switch {
		case len(got) == 0 || len(want) > 0 && want[0] < got[0]:
			fmt.Fprintf(&report, "GNU:  %s\n", want[0])
			want = want[1:]
		case len(want) == 0 || got[0] < want[0]:
			fmt.Fprintf(&report, "ours: %s\n", got[0])
			got = got[1:]
		default:
			want, got = want[1:], got[1:]
		}
	}
	return report.String()
}
