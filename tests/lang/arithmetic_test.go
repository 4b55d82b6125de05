package lang

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

var rounds = flag.Uint64("rounds", 1, "how many random programs TestArithmetic runs on each architecture")

// integerType is a type as mc-lang(7) describes it.
type integerType struct {
	name   string
	bits   uint
	signed bool
}

func (t integerType) wrap(v uint64) uint64 {
	if t.signed {
		return uint64(int64(v<<(64-t.bits)) >> (64 - t.bits))
	}
	return v << (64 - t.bits) >> (64 - t.bits)
}

func (t integerType) comparesUnsigned() bool { return t.name == "uptr" || t.bits == 64 && !t.signed }

var i32 = integerType{"i32", 32, true}

// expression is some source, the same with constants in place of variables, and what both must come to.
type expression struct {
	text, folded string
	typ          integerType
	value        uint64
}

// combine fills a format with the texts of operands.
func combine(typ integerType, value uint64, format string, operands ...expression) expression {
	text, folded := format, format
	for _, x := range operands {
		text, folded = strings.Replace(text, "@", x.text, 1), strings.Replace(folded, "@", x.folded, 1)
	}
	if typ.name == "uptr" {
		value = typ.wrap(value)
	}
	return expression{text, folded, typ, value}
}

type generator struct {
	*rand.Rand
	types     []integerType
	variables []expression
}

// number returns a value at or near the edge of some width, or any value.
func (g *generator) number() uint64 {
	if g.IntN(4) == 0 {
		return g.Uint64() >> g.IntN(64)
	}
	edge := uint64(1) << []int{0, 1, 3, 7, 8, 15, 16, 31, 32, 63}[g.IntN(10)]
	return []uint64{edge, edge - 1, -edge, edge + 1, ^edge}[g.IntN(5)]
}

func (g *generator) anyType() integerType { return g.types[g.IntN(len(g.types))] }

func constant(t integerType, v uint64) expression {
	return combine(t, t.wrap(v), fmt.Sprintf("(%s) %#x", t.name, v))
}

func (g *generator) expression(depth int) expression {
	if depth == 0 {
		if g.IntN(4) == 0 {
			return constant(g.anyType(), g.number())
		}
		return g.variables[g.IntN(len(g.variables))]
	}
	x, y := g.expression(depth-1), g.expression(g.IntN(depth))
	switch g.IntN(12) {
	case 0:
		t := g.anyType()
		return combine(t, t.wrap(x.value), "("+t.name+") (@)", x)
	case 1:
		return combine(x.typ, -x.value, "-(@)", x)
	case 2:
		return combine(x.typ, ^x.value, "~(@)", x)
	case 3:
		return combine(i32, truth(x.value == 0 || y.value != 0), "(i32) (!(@) || @)", x, y)
	case 4, 5:
		return g.shift(x, y)
	case 6:
		return g.compare(x, y)
	}
	return g.arithmetic(x, y)
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func (g *generator) shift(x, count expression) expression {
	mask := []uint64{7, 31, 63}[g.IntN(3)]
	if count = combine(count.typ, count.value&mask, fmt.Sprintf("(@ & %d)", mask), count); g.IntN(2) == 0 {
		count = constant(i32, count.value)
	}
	switch {
	case g.IntN(2) == 0:
		return combine(x.typ, x.value<<count.value, "(@ << @)", x, count)
	case x.typ.signed:
		return combine(x.typ, uint64(int64(x.value)>>count.value), "(@ >> @)", x, count)
	}
	return combine(x.typ, x.value>>count.value, "(@ >> @)", x, count)
}

func commonType(x, y expression) integerType {
	if x.typ.name != "uptr" && (y.typ.name == "uptr" || y.typ.bits > x.typ.bits) {
		return y.typ
	}
	return x.typ
}

// operands returns the two values that an operation works on, which beside an uptr are pointer-wide.
func operands(x, y expression, signed bool) (a, b uint64) {
	width := integerType{bits: 64, signed: signed}
	if t := commonType(x, y); t.name == "uptr" {
		width.bits = t.bits
	}
	return width.wrap(x.value), width.wrap(y.value)
}

func (g *generator) compare(x, y expression) expression {
	signed := !x.typ.comparesUnsigned() && !y.typ.comparesUnsigned()
	a, b := operands(x, y, signed)
	less := signed && int64(a) < int64(b) || !signed && a < b
	i := g.IntN(6)
	holds := []bool{a == b, a != b, less, !less, less || a == b, !less && a != b}[i]
	return combine(i32, truth(holds), "(i32) (@ "+[]string{"==", "!=", "<", ">=", "<=", ">"}[i]+" @)", x, y)
}

func (g *generator) arithmetic(x, y expression) expression {
	a, b := operands(x, y, x.typ.signed)
	results := []uint64{a + b, a - b, a * b, a & b, a | b, a ^ b}
	if b != 0 && x.typ.signed {
		results = append(results, uint64(int64(a)/int64(b)), uint64(int64(a)%int64(b)))
	} else if b != 0 {
		results = append(results, a/b, a%b)
	}
	i := g.IntN(len(results))
	return combine(commonType(x, y), results[i], "(@ "+"+-*&|^/%"[i:i+1]+" @)", x, y)
}

// arithmeticProgram returns a program that asserts the values of random expressions, at run time and folded.
func arithmeticProgram(seed uint64, pointerBits uint) string {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 6)), types: []integerType{
		{"u8", 8, false}, {"i8", 8, true}, {"u16", 16, false}, {"i16", 16, true}, {"u32", 32, false}, i32, {"u64", 64, false},
		{"i64", 64, true}, {"usize", pointerBits, false}, {"isize", pointerBits, true}, {"uptr", pointerBits, false},
	}}
	var globals, locals, checks, calls strings.Builder
	for i := range 3 * len(g.types) {
		v := constant(g.types[i%len(g.types)], g.number())
		fmt.Fprintf(&globals, "%s g%d = %s;\n", v.typ.name, i, v.text)
		if v.text = fmt.Sprint("g", i); i%3 == 0 {
			fmt.Fprintf(&locals, "%s l%d = g%[2]d; ", v.typ.name, i)
			v.text = fmt.Sprint("l", i)
		}
		g.variables = append(g.variables, v)
	}
	for function := range 30 {
		fmt.Fprintf(&checks, "void f%d() {\n%s\n", function, &locals)
		for i := range 20 {
			x, t := g.expression(1+g.IntN(4)), g.anyType()
			fmt.Fprintf(&checks, "%s r%d = %s; assert((u64) r%[2]d == %#[4]x);\n", t.name, i, x.text, t.wrap(x.value))
			fmt.Fprintf(&checks, "assert((u64) (%s) == %#x);\n", x.folded, x.value)
		}
		checks.WriteString("}\n")
		fmt.Fprintf(&calls, "f%d();", function)
	}
	return globals.String() + checks.String() + "i32 main() { " + calls.String() + " }\n"
}

// TestArithmetic compares the chain with a model of the language's integer rules.
func TestArithmetic(t *testing.T) {
	for _, p := range bare() {
		t.Run(p.String(), func(t *testing.T) {
			t.Parallel()
			for seed := range *rounds {
				text := arithmeticProgram(seed, uint(8*p.Arch.PtrSize()))
				source := writeFile(t, "random.mc", text)
				if _, stderr, status := p.build(t, source).run(t); status != 0 {
					var line int
					_, _ = fmt.Sscanf(strings.TrimPrefix(stderr, source), ":%d", &line) // with no line, the first is shown
					t.Fatalf("seed %d: %v: %s%s", seed, status, stderr, strings.Split(text, "\n")[max(line, 1)-1])
				}
			}
		})
	}
}
