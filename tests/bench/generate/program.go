// Package generate writes programs of any size, as .mc, C or IR, together with the number that each prints.
package generate

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A Program is a seeded list of functions, each a list of steps on two variables and some memory.
type Program [][]step

type step struct {
	form *form
	k    uint64
}

// A form is one kind of step. In its texts, K is the step's constant and N makes a label unique.
// The IR keeps variables in stack slots, as a C front end's does.
type form struct {
	source, ir string
	apply      func(s *state, k uint64)
}

type state struct {
	x, y  uint64
	cells [64]uint64
}

var forms = []form{
	{
		"x = x * K + y;",
		"%aN =l loadl %x\n%bN =l mul %aN, K\n%cN =l loadl %y\n%dN =l add %bN, %cN\nstorel %dN, %x",
		func(s *state, k uint64) { s.x = s.x*k + s.y },
	},
	{
		"if ((x & 4) != 0) {\n    y += x >> 3;\n} else {\n    y = y ^ K;\n}",
		"%aN =l loadl %x\n%bN =l loadl %y\n%cN =l and %aN, 4\n%dN =w cnel %cN, 0\njnz %dN, @thenN, @elseN\n" +
			"@thenN\n%eN =l shr %aN, 3\n%fN =l add %bN, %eN\nstorel %fN, %y\njmp @endN\n" +
			"@elseN\n%gN =l xor %bN, K\nstorel %gN, %y\n@endN",
		func(s *state, k uint64) {
			if s.x&4 != 0 {
				s.y += s.x >> 3
			} else {
				s.y ^= k
			}
		},
	},
	{
		"for (u64 i = 0; i < (y & 3); i++) {\n    x += i + K;\n}",
		"%iN =l copy 0\n@testN\n%aN =l loadl %y\n%bN =l and %aN, 3\n%cN =w cultl %iN, %bN\njnz %cN, @bodyN, @endN\n" +
			"@bodyN\n%dN =l loadl %x\n%eN =l add %iN, K\n%fN =l add %dN, %eN\nstorel %fN, %x\n%iN =l add %iN, 1\njmp @testN\n@endN",
		func(s *state, k uint64) {
			for i := range s.y & 3 {
				s.x += i + k
			}
		},
	},
	{
		"st64(cells + (x & 63) * 8, y + K);\ny += ld64(cells + (y & 63) * 8);",
		"%aN =l loadl %x\n%bN =l loadl %y\n%cN =l and %aN, 63\n%dN =l mul %cN, 8\n%eN =l add $cells, %dN\n%fN =l add %bN, K\nstorel %fN, %eN\n" +
			"%gN =l and %bN, 63\n%hN =l mul %gN, 8\n%iN =l add $cells, %hN\n%jN =l loadl %iN\n%kN =l add %bN, %jN\nstorel %kN, %y",
		func(s *state, k uint64) {
			s.cells[s.x&63] = s.y + k
			s.y += s.cells[s.y&63]
		},
	},
	{
		"y = mix(x + K, y);",
		"%aN =l loadl %x\n%bN =l add %aN, K\n%cN =l loadl %y\n%dN =l call $mix(l %bN, l %cN)\nstorel %dN, %y",
		func(s *state, k uint64) { s.y = (s.x+k)>>7 ^ s.y*33 },
	},
}

// NewProgram returns a program with that many functions, of that many steps each.
func NewProgram(functions, steps int) Program {
	random := rand.New(rand.NewPCG(1, 2))
	p := make(Program, functions)
	for i := range p {
		for range steps {
			p[i] = append(p[i], step{&forms[random.IntN(len(forms))], random.Uint64N(9999) | 1})
		}
	}
	return p
}

// Each function hands its result to the next, and every 32nd is called from main: no function is much longer
// than the others, and no call is deep.
const chain = 32

func (p Program) endsChain(i int) bool { return i%chain == chain-1 || i == len(p)-1 }

// Output is what the program prints.
func (p Program) Output() string {
	var s state
	result := uint64(1)
	for i, steps := range p {
		s.x, s.y = result, uint64(i)
		for _, step := range steps {
			step.form.apply(&s, step.k)
		}
		result = s.x + s.y
	}
	return fmt.Sprintf("result %d\n", result>>1)
}

// MC returns the program as .mc source.
func (p Program) MC() string {
	return "#include <sys>\n" + p.source(`puts("result "); putnum(r >> 1); puts("\n");`)
}

// C returns the program as C, which differs only in its first and last lines.
func (p Program) C() string {
	return "int printf(const char *, ...);\ntypedef unsigned long u64;\ntypedef int i32;\ntypedef char u8;\n" +
		"#define ld64(p) (*(u64 *)(p))\n#define st64(p, v) (ld64(p) = (v))\n" + p.source(`printf("result %lu\n", r >> 1);`)
}

func (p Program) source(show string) string {
	var text strings.Builder
	text.WriteString("u8 cells[512];\nu64 mix(u64 a, u64 b) { return (a >> 7) ^ (b * 33); }\n")
	for i := len(p) - 1; i >= 0; i-- {
		fmt.Fprintf(&text, "\nu64 fn%d(u64 x) {\n    u64 y = %[1]d;\n", i)
		for _, s := range p[i] {
			s.write(&text, s.form.source, 0)
		}
		if p.endsChain(i) {
			text.WriteString("    return x + y;\n}\n")
		} else {
			fmt.Fprintf(&text, "    return fn%d(x + y);\n}\n", i+1)
		}
	}
	text.WriteString("\ni32 main() {\n    u64 r = 1;\n")
	for i := 0; i < len(p); i += chain {
		fmt.Fprintf(&text, "    r = fn%d(r);\n", i)
	}
	return text.String() + "    " + show + "\n    return 0;\n}\n"
}

// IR returns the program as IR that calls the C library.
func (p Program) IR() string {
	var text strings.Builder
	text.WriteString("data $cells = { z 512 }\ndata $format = { b \"result %lu\\n\", b 0 }\n" +
		"export function l $mix(l %a, l %b) {\n@start\n%c =l shr %a, 7\n%d =l mul %b, 33\n%e =l xor %c, %d\nret %e\n}\n")
	for i, steps := range p {
		fmt.Fprintf(&text, "export function l $fn%d(l %%in) {\n@start\n%%x =l alloc8 8\n%%y =l alloc8 8\nstorel %%in, %%x\nstorel %[1]d, %%y\n", i)
		for n, s := range steps {
			s.write(&text, s.form.ir, n)
		}
		text.WriteString("%u =l loadl %x\n%v =l loadl %y\n%r =l add %u, %v\n")
		if !p.endsChain(i) {
			fmt.Fprintf(&text, "%%r =l call $fn%d(l %%r)\n", i+1)
		}
		text.WriteString("ret %r\n}\n")
	}
	text.WriteString("export function w $main() {\n@start\n%r =l copy 1\n")
	for i := 0; i < len(p); i += chain {
		fmt.Fprintf(&text, "%%r =l call $fn%d(l %%r)\n", i)
	}
	return text.String() + "%r =l shr %r, 1\ncall $printf(l $format, ..., l %r)\nret 0\n}\n"
}

func (s step) write(text *strings.Builder, template string, n int) {
	template = strings.ReplaceAll(strings.ReplaceAll(template, "K", fmt.Sprint(s.k)), "N", fmt.Sprint(n))
	for line := range strings.SplitSeq(template, "\n") {
		text.WriteString("    " + line + "\n")
	}
}
