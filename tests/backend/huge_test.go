package backend

import (
	"fmt"
	"strings"
	"testing"
)

// TestBeyondTheBudgets runs a function with more variables than promotion takes on, and more live values than
// the register allocator follows. What is left over lives on the stack.
func TestBeyondTheBudgets(t *testing.T) {
	const n = 700
	var body, sum strings.Builder
	each := func(out *strings.Builder, format string) {
		for i := range n {
			fmt.Fprintf(out, format, i)
		}
	}
	each(&body, "%%v%d =w copy %[1]d\n")
	each(&body, "%%u%d =w call $next(w %[1]d)\n")
	each(&body, "%%v%d =w call $next(w %%u%[1]d)\n%%c =w ceqw %%a, %[1]d\njnz %%c, @end, @n%[1]d\n@n%[1]d\n")
	each(&sum, "%%b =w mul %%b, 3\n%%b =w add %%b, %%v%d\n%%b =w xor %%b, %%u%[1]d\n")
	c := checks{class: "w"}
	c.funcs.WriteString("noinline function w $next(w %n) {\n@start\n%n =w add %n, 1\nret %n\n}\n")
	c.define(0, body.String()+"@end\n"+sum.String()+"ret %b\n")
	for _, stop := range []int32{0, n / 2, n - 1, n} {
		want := int32(5)
		for i := range int32(n) {
			if want = want*3 + i; i <= stop {
				want += 2
			}
			want ^= i + 1
		}
		c.expect(0, int64(stop), 5, want)
	}
	c.run(t)
}
