// Package backend tests the optimisations that random programs seldom reach.
package backend

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mc/lib/target"
	"mc/tests/toolchain"
)

var (
	seed  = flag.Uint64("seed", 1, "of the random functions")
	cases = flag.Int("cases", 1500, "how many random functions of each kind")
)

// checks is a program of functions that each take two numbers, and the results that they must give.
type checks struct {
	*rand.Rand
	funcs, calls strings.Builder
	class        string // of the function at hand
}

func (c *checks) wrap(n int64) int64 {
	if c.class == "w" {
		return int64(int32(n))
	}
	return n
}

// near returns a number close to one at which arithmetic wraps or changes sign.
func (c *checks) near(edge int64) int64 { return c.wrap(edge + c.Int64N(13) - 6) }

func (c *checks) edge() int64 {
	return []int64{0, 0, 0, 256, math.MaxInt32, math.MinInt32, math.MaxUint32, math.MaxInt64}[c.IntN(8)]
}

var conditions = []string{"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"}

func holds(condition string, x, y int64) bool {
	if condition[0] == 'u' { // sign extension keeps the unsigned order
		x, y = x^math.MinInt64, y^math.MinInt64
	}
	return map[string]bool{"eq": x == y, "ne": x != y, "lt": x < y, "le": x <= y, "gt": x > y, "ge": x >= y}[condition[len(condition)-2:]]
}

func (c *checks) condition() string { return conditions[c.IntN(len(conditions))] }

// operand returns a parameter or its value.
func (c *checks) operand(name string, n int64) string {
	if c.IntN(3) == 0 {
		return name
	}
	return fmt.Sprint(n)
}

func (c *checks) define(n int, body string) {
	fmt.Fprintf(&c.funcs, "noinline function w $f%d(%s %%a, %[2]s %%b) {\n@start\n%s}\n", n, c.class, strings.ReplaceAll(body, "T", c.class))
}

func (c *checks) expect(n int, a, b int64, want int32) {
	fmt.Fprintf(&c.calls, "%%r =w call $f%d(%s %d, %[2]s %[4]d)\ncall $check(w %[1]d, w %%r, w %[5]d)\n", n, c.class, a, b, want)
}

// loop adds a function whose counter may wrap round, and is tested again inside the loop.
func (c *checks) loop(n int) {
	edge := c.edge()
	first, limit, step, offset := c.near(edge), c.near(edge), []int64{1, 1, -1, 2, -3, 5}[c.IntN(6)], []int64{0, 0, 1, -2}[c.IntN(4)]
	goOn, inner, other := c.condition(), c.condition(), []int64{first, limit, c.near(edge), 0}[c.IntN(4)]
	otherName := map[bool]string{true: "%a", false: "%b"}[other == first]
	if other != first && other != limit {
		otherName = fmt.Sprint(other)
	}
	c.define(n, fmt.Sprintf(`%%i =T copy %s
		%%sum =w copy 0
		%%rounds =w copy 0
		@head
		%%c =w c%sT %%i, %s
		jnz %%c, @body, @out
		@body
		%%j =T add %%i, %d
		%%c =w c%sT %%j, %s
		jnz %%c, @yes, @next
		@yes
		%%third =T div %%i, 3
		%%sum =w add %%sum, %%third
		@next
		%%sum =w mul %%sum, 31
		%%i =T add %%i, %d
		%%rounds =w add %%rounds, 1
		%%c =w csltw %%rounds, 20
		jnz %%c, @head, @out
		@out
		%%high =T sar %%i, 20
		%%sum =w add %%sum, %%high
		ret %%sum
		`, c.operand("%a", first), goOn, c.operand("%b", limit), offset, inner, c.operand(otherName, other), step))
	i, sum := first, int32(0)
	for rounds := 0; rounds < 20 && holds(goOn, i, limit); rounds++ {
		if holds(inner, c.wrap(i+offset), other) {
			sum += int32(i / 3)
		}
		i, sum = c.wrap(i+step), sum*31
	}
	c.expect(n, first, limit, sum+int32(i>>20))
}

// short adds a loop that may be unrolled, with two values that change places.
func (c *checks) short(n int) {
	edge := c.edge()
	first, limit, step, goOn := c.near(edge), c.near(edge), []int64{1, -1, 2, -3}[c.IntN(4)], c.condition()
	i, a, b := first, int32(c.Uint32()), int32(c.Uint32())
	x, y := a, b
	for trips := 0; holds(goOn, i, limit); trips++ {
		if x, y, i = y, x*3+int32(i), c.wrap(i+step); trips == 20 {
			return
		}
	}
	c.define(n, fmt.Sprintf(`%%x =w copy %%a
		%%y =w copy %%b
		%%i =T copy %d
		@head
		%%t =w mul %%x, 3
		%%c =w c%sT %%i, %d
		jnz %%c, @body, @out
		@body
		%%x =w copy %%y
		%%y =w add %%t, %%i
		%%i =T add %%i, %d
		jmp @head
		@out
		%%t =w sub %%t, %%y
		ret %%t
		`, first, goOn, limit, step))
	c.expect(n, int64(a), int64(b), x*3-y)
}

// tree adds a function that sorts its first parameter by comparisons, as a switch does.
func (c *checks) tree(n int) {
	edge, labels := c.edge(), 0
	var body strings.Builder
	var grow func(size int) func(a, b int64) int32
	grow = func(size int) func(a, b int64) int32 {
		labels++
		label := labels
		if size == 0 {
			fmt.Fprintf(&body, "ret %d\n", label)
			return func(int64, int64) int32 { return int32(label) }
		}
		condition, with, left := "eq", c.near(edge), 0
		if c.IntN(3) == 0 {
			condition, left = c.condition(), c.IntN(size)
		}
		name := fmt.Sprint(with)
		if c.IntN(12) == 0 {
			name = "%b"
		}
		fmt.Fprintf(&body, "%%c =w c%sT %%a, %s\njnz %%c, @yes%d, @no%[3]d\n@yes%[3]d\n", condition, name, label)
		yes := grow(left)
		fmt.Fprintf(&body, "@no%d\n", label)
		no := grow(size - 1 - left)
		return func(a, b int64) int32 {
			if name == "%b" && holds(condition, a, b) || name != "%b" && holds(condition, a, with) {
				return yes(a, b)
			}
			return no(a, b)
		}
	}
	sort := grow(2 + c.IntN(14))
	c.define(n, body.String())
	for _, a := range []int64{c.near(edge), c.near(edge), c.near(edge), c.near(edge), c.near(c.edge())} {
		b := c.near(edge)
		c.expect(n, a, b, sort(a, b))
	}
}

const checker = `data $format = { b "f%d gives %d, not %d\n", b 0 }
data $done = { b "done", b 0 }
noinline function $check(w %n, w %got, w %want) {
@start
	%c =w ceqw %got, %want
	jnz %c, @right, @wrong
@wrong
	call $printf(P $format, ..., w %n, w %got, w %want)
@right
	ret
}
`

// TestRangesAndSwitches holds what the optimiser infers from comparisons against plain evaluation, at the edges of each class.
func TestRangesAndSwitches(t *testing.T) {
	c := checks{Rand: rand.New(rand.NewPCG(*seed, 0))}
	for n := range *cases {
		c.class = []string{"w", "l"}[c.IntN(2)]
		c.loop(3 * n)
		c.short(3*n + 1)
		c.tree(3*n + 2)
	}
	c.run(t)
}

// run makes the calls on every target.
func (c *checks) run(t *testing.T) {
	for _, arch := range target.Arches {
		t.Run(arch.String(), func(t *testing.T) {
			dir, pointer := t.TempDir(), map[int]string{4: "w", 8: "l"}[arch.PtrSize()]
			text := checker + c.funcs.String() + "export function w $main() {\n@start\n" + c.calls.String() + "call $puts(P $done)\nret 0\n}\n"
			if err := os.WriteFile(filepath.Join(dir, "checks.ir"), []byte(strings.ReplaceAll(text, "P", pointer)), 0o666); err != nil {
				t.Fatal(err)
			}
			toolchain.Output(t, dir, "mc-as", "-t", arch.String(), "checks.ir")
			toolchain.Output(t, dir, arch.GNUTriple()+"-gcc", "-static", "-B"+filepath.Join(toolchain.Root(t), "libexec", "mc"), "checks.o")
			if got := toolchain.Output(t, dir, toolchain.Runner(arch), "./a.out"); got != "done\n" {
				name, _, _ := strings.Cut(got, " ")
				_, source, _ := strings.Cut(text, "$"+name+"(")
				source, _, _ = strings.Cut(source, "}")
				t.Errorf("%.300s\n%s(%.2000s}", got, name, source)
			}
		})
	}
}
