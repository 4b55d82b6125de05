package corpus

import (
	"debug/elf"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mc/lib/target"
	"mc/tests/toolchain"
)

// TestLinkAndRun links each case with mc-ld, by way of gcc, and runs it.
func TestLinkAndRun(t *testing.T) {
	for _, arch := range target.Arches {
		t.Run(arch.String(), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			toolchain.Write(t, filepath.Join(dir, "main.c"), Main)
			toolchain.Output(t, dir, arch.GNUTriple()+"-gcc", "-c", "main.c")
			for _, c := range Cases(t) {
				t.Run(c.Name, func(t *testing.T) { linkAndRun(t, arch, &c, filepath.Join(dir, "main.o")) })
			}
		})
	}
}

func linkAndRun(t *testing.T, arch target.Arch, c *Case, main string) {
	built := c.Compile(t, arch)
	if arch == target.AArch64 {
		checkRelocs(t, c, built.Objects)
	}
	program := filepath.Join(built.Dir, "program")
	args := []string{"-B" + filepath.Join(toolchain.Root(t), "libexec", "mc"), "-static", "-o", program, main}
	for _, arg := range built.Args {
		args = append(args, "-Xlinker", arg)
	}
	out, err := toolchain.Command(t, built.Dir, arch.GNUTriple()+"-gcc", args...).CombinedOutput()
	if c.Undefined != "" {
		_, missing := os.Stat(program)
		if text := string(out); err == nil || missing == nil || !strings.Contains(text, "undefined") ||
			!strings.Contains(text, c.Undefined) || !strings.Contains(text, "ld returned 1 exit status") {
			t.Fatalf("want status 1, no output and a report of %s; got %v:\n%s", c.Undefined, err, out)
		}
		return
	}
	if err != nil || len(out) > 0 {
		t.Fatalf("link: %v\n%s", err, out)
	}
	checkSymbols(t, c, program)
	if got := toolchain.Output(t, built.Dir, toolchain.Runner(arch), program); got != "main ok\nfini ok\n" {
		t.Errorf("the program printed:\n%s", got)
	}
}

func open(t *testing.T, path string) *elf.File {
	f, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	return f
}

func checkSymbols(t *testing.T, c *Case, program string) {
	symbols, err := open(t, program).Symbols()
	if err != nil {
		t.Fatal(err)
	}
	count := map[string]int{}
	for _, symbol := range symbols {
		count[symbol.Name]++
	}
	for want, names := range [][]string{c.Absent, c.Present} {
		for _, name := range names {
			if count[name] != want {
				t.Errorf("the output has %d symbols named %s, want %d", count[name], name, want)
			}
		}
	}
}

// checkRelocs proves that the compiler made of a case what it is there to test.
func checkRelocs(t *testing.T, c *Case, objects []string) {
	found := map[string]bool{}
	for _, object := range objects {
		for _, section := range open(t, object).Sections {
			if section.Type != elf.SHT_RELA {
				continue
			}
			relocs := make([]elf.Rela64, section.Size/24)
			if err := binary.Read(section.Open(), binary.LittleEndian, relocs); err != nil {
				t.Fatal(err)
			}
			for _, r := range relocs {
				found[elf.R_AARCH64(elf.R_TYPE64(r.Info)).String()] = true
			}
		}
	}
	for _, name := range c.AArch64Relocs {
		if !found["R_AARCH64_"+name] {
			t.Errorf("the objects have no R_AARCH64_%s, only %v", name, found)
		}
	}
}

// TestAArch64Coverage holds the cases to the relocations that plain C needs. TestLinkAndRun checks their claims.
func TestAArch64Coverage(t *testing.T) {
	cases := Cases(t)
	for name := range strings.FieldsSeq(`CALL26 ADR_PREL_PG_HI21 ADD_ABS_LO12_NC ABS64 PREL32
		LDST8_ABS_LO12_NC LDST16_ABS_LO12_NC LDST32_ABS_LO12_NC LDST64_ABS_LO12_NC LDST128_ABS_LO12_NC
		TLSLE_ADD_TPREL_HI12 TLSLE_ADD_TPREL_LO12_NC`) {
		if !slices.ContainsFunc(cases, func(c Case) bool { return slices.Contains(c.AArch64Relocs, name) }) {
			t.Errorf("no case claims R_AARCH64_%s", name)
		}
	}
}
