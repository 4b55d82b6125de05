package scripts

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

var randomScripts = flag.Int("scripts", 60, "how many random scripts to compare for each architecture")

// generator writes a script that mixes the features that bear on addresses.
type generator struct {
	*rand.Rand
	strings.Builder
	regions  bool
	sections []string
	symbols  []string
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) maybe(oneIn int, text string) string {
	if g.IntN(oneIn) == 0 {
		return text
	}
	return ""
}

func (g *generator) alignment() string { return fmt.Sprint(1 << g.IntN(9)) }

func (g *generator) expr(depth int) string {
	switch n := g.IntN(8); {
	case depth > 0 && n < 3:
		return "(" + g.expr(depth-1) + " " + g.pick("+", "+", "-", "-", "&", "|", "<", "==") + " " + g.expr(depth-1) + ")"
	case depth > 0 && n == 3:
		return g.pick("MAX(", "MIN(") + g.expr(depth-1) + ", " + g.expr(depth-1) + ")"
	case depth > 0 && n == 4:
		return "ABSOLUTE(" + g.expr(depth-1) + ")"
	case len(g.sections) > 0 && n == 5:
		return g.pick("ADDR(", "LOADADDR(", "SIZEOF(") + g.pick(g.sections...) + ")"
	case len(g.symbols) > 0 && n == 6:
		return g.pick(g.symbols...)
	}
	return g.pick(".", ".", "16", "0x1234", "fixed", "used", "counter", "ALIGN("+g.alignment()+")")
}

func (g *generator) assignments() {
	for g.IntN(3) == 0 {
		if g.IntN(2) == 0 {
			g.WriteString(g.pick(" . = ALIGN("+g.alignment()+");", " . += 12;"))
			continue
		}
		name := fmt.Sprint("s", len(g.symbols))
		fmt.Fprintf(g, " %s = %s;", name, g.expr(2))
		g.symbols = append(g.symbols, name)
	}
}

func (g *generator) section(name, patterns string, writable bool) {
	addr, load, region := "", "", ""
	if g.regions {
		if region = " >rom"; writable {
			region = " >ram" + g.pick("", " AT>rom", " AT>rom", " AT>ram")
		}
		addr = g.maybe(12, " ALIGN(64)")
	} else {
		addr = g.pick("", "", "", "", " ALIGN(64)", fmt.Sprintf(" %#x", 0x100000*(1+len(g.sections))))
		load = g.maybe(5, fmt.Sprintf(" AT(%#x)", 0x8000000+0x100000*len(g.sections)))
	}
	if name == ".absent" || name == ".missing" {
		addr = "" // GNU ld lets the address of a dropped section move later ones, though its manual says otherwise
	}
	fmt.Fprintf(g, "\n  %s%s%s :%s%s%s {", name, addr, g.maybe(10, " (NOLOAD)"), load,
		g.pick("", "", "", " ALIGN("+g.alignment()+")", " ALIGN_WITH_INPUT"), g.maybe(8, " SUBALIGN("+g.alignment()+")"))
	g.assignments()
	g.WriteString(" *(" + patterns + ")" + g.maybe(8, " LONG(7)"))
	g.assignments()
	g.WriteString(" }" + region + g.maybe(6, " =0x5a6b"))
	g.sections = append(g.sections, name)
	g.assignments()
}

func randomScript(seed int) string {
	g := generator{Rand: rand.New(rand.NewPCG(uint64(seed), 1))}
	if g.regions = g.IntN(2) == 0; g.regions {
		g.WriteString("MEMORY { rom (rx) : ORIGIN = 0x10000, LENGTH = 1M  ram (w) : ORIGIN = 0x20000000, LENGTH = 1M }\n")
	}
	g.WriteString("SECTIONS {\n  . = 0x10000" + g.maybe(3, " + SIZEOF_HEADERS") + ";")
	g.section(".text", ".text .text.*", false)
	optional := func(name, patterns string, writable bool) {
		if g.IntN(3) > 0 {
			g.section(name, patterns, writable)
		}
	}
	g.section(".rodata", g.pick(".rodata", ".rodata* .vectors"), false)
	optional(".lists", g.pick(".list.*", "SORT(.list.*)", "SORT_BY_ALIGNMENT(.list.*)"), false)
	optional(".absent", ".absent", false)
	g.WriteString(g.maybe(2, " . = ALIGN(0x10000);"))
	g.section(".data", g.pick(".data", ".data* .ramfunc"), true)
	optional(".settings", ".settings", true)
	optional(".missing", ".missing", true)
	g.section(".bss", g.pick(".bss", ".bss COMMON"), true)
	optional(".noinit", ".noinit", true)
	return g.String() + "\n}\n"
}

func TestRandomLayoutsEqualGNUs(t *testing.T) {
	eachArch(t, func(t *testing.T, b bench) {
		compared := 0
		for n := range *randomScripts {
			seed := 4*n + int(b.arch)
			text := randomScript(seed)
			b.write(t, "script.ld", text)
			options := []string{"-T", "script.ld"}
			if _, err := b.link(t, b.gnu("ld"), "gnu", options...); err != nil {
				continue // sections overlap, or leave their region
			}
			compared++
			if diff := b.compareWithGNU(t, options...); diff != "" {
				t.Errorf("seed %d:\n%s%s", seed, text, diff)
			}
		}
		if compared < *randomScripts/2 {
			t.Errorf("GNU ld accepted only %d scripts of %d", compared, *randomScripts)
		}
	})
}
