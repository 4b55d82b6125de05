package compile

import (
	"runtime"
	"strconv"
	"strings"
	"testing"

	"mc/lib/diag"
	"mc/lib/target"
)

// repeat joins n copies of a text, with the copy's number for each #, the next for each >, and counting down for each <.
func repeat(n int, text string) string {
	var out strings.Builder
	for i := range n {
		out.WriteString(strings.NewReplacer("#", strconv.Itoa(i), ">", strconv.Itoa(i+1), "<", strconv.Itoa(n-1-i)).Replace(text))
	}
	return out.String()
}

// shapes are the ways for one function to be huge. Each part is repeated, with semicolons for line ends.
var shapes = map[string][]string{
	"straight":          {"%t =l loadl %p; %a =l mul %a, %t; storel %a, %p; %p =l add %p, %a;"},
	"live over calls":   {"%v# =l call $g(); jnz %v#, @y#, @n#; @y#; call $g(); @n#;", "%a =l add %a, %v#;"},
	"loops":             {"@h#; %a =l mul %a, %p; jnz %a, @h#, @e#; @e#;"},
	"nested loops":      {"%i# =l copy 0; @h#; %c =w csltl %i#, %p; jnz %c, @b#, @e#; @b#;", "%i< =l add %i<, 1; jmp @h<; @e<;"},
	"nested do loops":   {"@h#; %a =l call $g(l %a);", "%a =l call $g(l %a); jnz %a, @h<, @e<; @e<;"},
	"nested ifs":        {"%c =l call $g(); jnz %c, @b#, @e#; @b#; %v# =l copy %c;", "@e<; %a =l mul %a, %v<;"},
	"switch":            {"%c =w ceql %p, #; jnz %c, @y#, @n#; @y#; %a =l mul %a, >; jmp @out; @n#;"},
	"slots":             {"%s# =l alloc8 8; storel %a, %s#;", "jnz %a, @y#, @n#; @y#; storel %p, %s#; @n#; %t =l loadl %s#; %a =l call $g(l %t);"},
	"early exits":       {"%a =l call $g(l %a); jnz %a, @out, @n#; @n#;"},
	"calls to inline":   {"%a =l call $small(l %a, l #);"},
	"values to one end": {"%v# =l copy 0;", "%v# =l call $g(); jnz %v#, @n#, @end0; @n#;", "@end#; %a =l xor %a, %v#;"},
}

func shaped(parts []string, n int) *diag.Source {
	text := "function l $small(l %x, l %y) {; @s; jnz %x, @a, @b; @a; %x =l mul %x, %y; @b; ret %x; }; export function l $f(l %a, l %p) {; @start;"
	for _, part := range parts {
		text += repeat(n, part)
	}
	return diag.NewSource("in.ir", strings.ReplaceAll(text+"@out; ret %a; }", ";", "\n"))
}

// TestMemoryGrowsLinearly allows for slices that double. A quadratic pass would take a hundred times as much.
func TestMemoryGrowsLinearly(t *testing.T) {
	allocated := func(source *diag.Source) float64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		must(Text(source, Options{Target: &target.Target{}}))
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	for name, parts := range shapes {
		if ratio := allocated(shaped(parts, 5000)) / allocated(shaped(parts, 500)); ratio > 16 {
			t.Errorf("%s: ten times the input takes %.1f times the memory", name, ratio)
		}
	}
}

// BenchmarkShapes shows whether time grows linearly too.
func BenchmarkShapes(b *testing.B) {
	for name, parts := range shapes {
		for _, n := range []int{3000, 30000} {
			b.Run(name+"/"+strconv.Itoa(n), func(b *testing.B) {
				source := shaped(parts, n)
				for b.ReportAllocs(); b.Loop(); {
					must(Text(source, Options{Target: &target.Target{}}))
				}
			})
		}
	}
}
