package layout

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mc/mc-ld/config"
)

var hello = []input{
	{"", ".interp", 28, 0}, {"", ".note.gnu.build-id", 36, 2}, {"", ".gnu.hash", 36, 3}, {"", ".dynsym", 168, 3},
	{"", ".dynstr", 141, 0}, {"", ".plt", 32, 4}, {"", ".got", 40, 3}, {"", ".got.plt", 32, 3}, {"", ".dynamic", 480, 3},
	{"crt1.o", ".note.ABI-tag", 32, 2}, {"crt1.o", ".text", 34, 4}, {"crt1.o", ".data", 4, 0}, {"crti.o", ".init", 18, 2},
	{"crtbeginS.o", ".init_array", 8, 3}, {"crtbeginS.o", ".bss", 1, 0}, {"hello.o", ".text.startup", 23, 4},
	{"hello.o", ".rodata.str1.1", 6, 0}, {"hello.o", ".eh_frame", 48, 3}, {"hello.o", ".comment", 40, 0},
}

func BenchmarkHello(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		mustLayOut(b, "", hello...)
	}
}

func BenchmarkLarge(b *testing.B) {
	var inputs []input
	for i := range 500000 {
		family := [...]string{".text", ".text", ".text", ".text", ".text", ".rodata", ".data.rel.ro", ".bss"}[i%8]
		inputs = append(inputs, input{fmt.Sprintf("lib%d.a:f%d.o", i/5000, i/125), fmt.Sprintf("%s._ZN4llvm8functionE%d", family, i), 40, 4})
	}
	var patterns strings.Builder
	patterns.WriteString("SECTIONS { .hot : {\n")
	for i := range 2000 {
		fmt.Fprintf(&patterns, "*(.text._ZN4llvm8functionE%d) *lib%d.a:f%d.*(.rodata .rodata.*)\n", i*200, i/20, i*2)
	}
	patterns.WriteString("} .text : { *(.text.*) } .rodata : { *(.rodata.*) } .data : { *(.data.*) } .bss : { *(.bss.*) } }")
	for _, c := range [][2]string{{"default", ""}, {"patterns", patterns.String()}} {
		h := newHost(inputs)
		start := func() *Layout {
			l, err := h.start(&config.Config{}, c[1])
			if err != nil {
				b.Fatal(err)
			}
			return l
		}
		b.Run(c[0]+"/match", func(b *testing.B) {
			for b.Loop() {
				start()
			}
		})
		b.Run(c[0]+"/place", func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				l := start()
				sections := slices.Clone(h.sections)
				b.StartTimer()
				if l.Place(sections) != nil || l.Assign() != nil {
					b.Fatal("the layout failed")
				}
			}
		})
	}
}
