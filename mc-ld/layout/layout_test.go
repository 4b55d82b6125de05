package layout

import (
	"debug/elf"
	"fmt"
	"slices"
	"strings"
	"testing"

	"mc/mc-ld/config"
)

// tests/scripts compares the language with GNU ld 2.40. These tests are for what that cannot judge.

func (l *Layout) symbol(name string) Symbol { return l.Symbols[l.symbolByName[name]] }

func TestForwardReferencesSettle(t *testing.T) {
	text := "SECTIONS { .text ADDR(.data) + SIZEOF(.data) : { *(.text) } .data s0 : { *(.data) } }"
	for i := range 200 {
		text += fmt.Sprintf("s%d = s%d + 1;", i, i+1)
	}
	l, _ := mustLayOut(t, text+"s200 = 0x1000;", input{"a.o", ".text", 4, 0}, input{"a.o", ".data", 8, 0})
	if got := l.find(".text").Addr; got != 0x1000+200+8 {
		t.Errorf(".text is at %#x", got)
	}
}

func TestNewerSyntax(t *testing.T) {
	l, h := mustLayOut(t, `a=6;a^=3;b=DEFINED(none)&&none>1;
		SECTIONS { .rodata : { *(REVERSE(.rodata.*)) ASCIZ "hi\n" LINKER_VERSION } }`,
		input{"a.o", ".rodata.a", 1, 0}, input{"a.o", ".rodata.b", 1, 0})
	out := l.Outputs[0]
	if l.symbol("a").Value.Addr != 5 || l.symbol("b").Value.Addr != 0 || h.sections[1].Addr != 1 || string(out.Data[0].Pattern) != "hi\n\x00" {
		t.Errorf("got %+v and %+v", l.Symbols, out)
	}
}

func TestWhichSymbolsMove(t *testing.T) {
	l, _ := mustLayOut(t, `SECTIONS {
		start = .; .text : { *(.text) offset = 4; fixed = ABSOLUTE(4); } end = ALIGN(8);
		size = end - start; alias = end; beyond = start + size; early = late; late = 4K; rounded = end & ~15; length = SIZEOF(.text); }`,
		input{"a.o", ".text", 4, 0})
	for _, s := range l.Symbols {
		if want := slices.Contains([]string{"fixed", "size", "early", "late", "length"}, s.Name); s.Absolute != want {
			t.Errorf("%s: Absolute is %v", s.Name, s.Absolute)
		}
	}
}

func TestAssignFollowsNewSizes(t *testing.T) {
	l, h := mustLayOut(t, "", hello...)
	text := slices.IndexFunc(h.inputs, func(in input) bool { return in.name == ".text.startup" })
	h.sections[text].Size += 0x5008
	h.sections[text].Align = 8
	if err := l.Assign(); err != nil {
		t.Fatal(err)
	}
	grown := slices.Clone(hello)
	grown[text-1].size, grown[text-1].align = h.sections[text].Size, 8
	fresh, freshHost := mustLayOut(t, "", grown...)
	if !slices.Equal(h.sections, freshHost.sections) || !slices.Equal(l.Segments, fresh.Segments) {
		t.Errorf("a second Assign gives\n%x\nbut a fresh layout\n%x", l.Segments, fresh.Segments)
	}
}

func TestRelroNeverCoversVariables(t *testing.T) {
	l, _ := mustLayOut(t, `SECTIONS { . = DATA_SEGMENT_ALIGN(4K, 4K); .init_array : { *(.init_array) }
		. = DATA_SEGMENT_RELRO_END(24, .); .got.plt : { *(.got.plt) } .data : { *(.data) } . = DATA_SEGMENT_END(.); }`,
		input{"a.o", ".init_array", 8, 3}, input{"a.o", ".data", 8, 0})
	relro := l.Segments[len(l.Segments)-1]
	if end := relro.Vaddr + relro.Memsz; elf.ProgType(relro.Type) != elf.PT_GNU_RELRO || end != 4096 || l.find(".data").Addr != end {
		t.Errorf("RELRO is %x, and .data is at %#x", relro, l.find(".data").Addr)
	}
}

// checkMembers checks that every section lies, aligned and alone, inside its output section.
func checkMembers(t *testing.T, l *Layout, h *testHost) (placed int) {
	t.Helper()
	for _, out := range l.Outputs {
		end := uint64(0)
		for _, id := range out.Members {
			in := h.sections[id]
			if in.Out != out.ID || in.Addr-out.Addr < end {
				t.Fatalf("section %d is %+v, in %s at %#x", id, in, out.Name, out.Addr)
			}
			end = in.Addr - out.Addr + in.Size
		}
		if placed += len(out.Members); end > out.Size {
			t.Fatalf("the members of %s end at %#x, past its size %#x", out.Name, end, out.Size)
		}
		for _, d := range out.Data {
			if d.Offset+d.Size > out.Size || len(d.Pattern) == 0 {
				t.Fatalf("%s has the data %+v, and size %#x", out.Name, d, out.Size)
			}
		}
		if out.Flags&elf.SHF_ALLOC != 0 && out.Type != elf.SHT_NOBITS && (out.Offset > l.FileEnd || out.Size > l.FileEnd-out.Offset) {
			t.Fatalf("%s lies past the end of the file", out.Name)
		}
	}
	return placed
}

func TestManySectionsKeepLinkOrder(t *testing.T) {
	var inputs []input
	for i := range 5 * minShare {
		name := [...]string{".text.f", ".data.v", "orphan", ".bss.z", ".text.hot.f"}[i*i%5]
		inputs = append(inputs, input{"a.o", name, uint64(i%7 + 1), uint8(i % 4)}, input{"a.o", "orphan", 1, 0})
	}
	l, h := mustLayOut(t, "", inputs...)
	if placed := checkMembers(t, l, h); placed != len(inputs) {
		t.Errorf("%d of %d sections are placed", placed, len(inputs))
	}
	for i := range l.groups {
		if !slices.IsSorted(l.groups[i].members) {
			t.Errorf("a group of %s is out of order", l.groups[i].section.Name)
		}
	}
}

func TestFaults(t *testing.T) {
	for _, c := range [][2]string{
		{"SECTIONS { a = 1 / 0; }", "1:16: error: division by zero"},
		{"SECTIONS { a = SIZEOF(.none); }", "there is no output section .none"},
		{"SECTIONS { a = ORIGIN(none); }", "there is no memory region none"},
		{"SECTIONS { .text : { *(.text) } > none }", "there is no memory region none"},
		{"SECTIONS { .text : { *(.text) } :none }", "PHDRS has no segment none"},
		{"MEMORY { a : o = 0, l = 1 a : o = 0, l = 1 }", "memory region a is defined twice"},
		{"SECTIONS { .a : { } } INSERT AFTER .none", "there is no output section .none to insert next to"},
		{"SECTIONS { a = b + 1; b = a; }", "never settles"},
		{"SECTIONS { .text -2 : { *(.text) } }", "runs past the end of the address space"},
		{"PHDRS { a PT_LOAD FILEHDR PHDRS; } SECTIONS { .text 0 : { *(.text) } :a }", "no room for the ELF headers"},
		{"PHDRS { a PT_LOAD; } SECTIONS { .text 0 : { *(.text) } :a .data -4096 : { *(.data) } }", "far apart in one segment"},
		{"SECTIONS { .text 0 : { *(.text) } .data 2 : AT(64) { *(.data) } }", ".data overlaps .text: their addresses"},
	} {
		_, err := newHost([]input{{"a.o", ".text", 4, 0}, {"a.o", ".data", 4, 0}}).layOut(&config.Config{}, c[0])
		if err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s: got %v, want %s", c[0], err, c[1])
		}
	}
}

func FuzzLayout(f *testing.F) {
	f.Add("MEMORY { a (rx) : o = 4K, l = 64K b (w) : o = 1M, l = 4K } SECTIONS { .t : { *(.text*) . = ALIGN(8); x = .; } >a =0x90 "+
		".d (NOLOAD) : ALIGN(4) SUBALIGN(2) { LONG(x) *(SORT(.data*) .bss) } >b AT>a }", uint8(0))
	f.Add("PHDRS { h PT_PHDR PHDRS; t PT_LOAD FILEHDR PHDRS; d PT_LOAD AT(9) FLAGS(6); } SECTIONS { . = SIZEOF_HEADERS; "+
		".t : { KEEP(*.o(.text)) } :t OVERLAY 0x8000 : AT(-1) { .a { *(.data) } .b { *(.got) } } :d /DISCARD/ : { *(.note*) } }", uint8(1))
	f.Add("SECTIONS { .m : ONLY_IF_RW { PROVIDE(p = DEFINED(q) ? q : -1); *(.data) FILL(1) . += 3; } } INSERT AFTER .text", uint8(2))
	f.Add("SECTIONS { . = DATA_SEGMENT_ALIGN(4K, 16); .g : { *(.got) } . = DATA_SEGMENT_RELRO_END(8, .); . = DATA_SEGMENT_END(.); }", uint8(4))
	f.Fuzz(func(t *testing.T, text string, options uint8) {
		cfg := &config.Config{Kind: config.Kind(options & 3), NMagic: options&4 != 0, NonContiguousMemory: options&8 != 0}
		h := newHost(hello)
		if l, err := h.layOut(cfg, text); err == nil {
			if cfg.Kind != config.Relocatable {
				checkMembers(t, l, h)
			}
			l.WriteMap(NewMapWriter(nil, true), func(SectionID, uint64, string) {})
		} else if err.Error() == "" {
			t.Error("an error has no text")
		}
	})
}
