package compile

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"mc/lib/diag"
	"mc/lib/target"
	"mc/mc-lower/source"
)

var linux64 = Options{Target: target.Target{Arch: target.X86_64, OS: target.Linux}}

// programs returns the texts of the test programs that name no files.
func programs(t testing.TB) (texts []string) {
	files, err := filepath.Glob("../../tests/lang/programs/*.mc")
	if err != nil || len(files) == 0 {
		t.Fatalf("no programs: %v", err)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if text := string(data); !strings.Contains(text, `#include "`) {
			texts = append(texts, text)
		}
	}
	return texts
}

// FuzzFile checks that any text gives either errors at places or IR that mc-as accepts.
func FuzzFile(f *testing.F) {
	for i, text := range programs(f) {
		f.Add(text, uint8(i))
	}
	for i, s := range samples(f) {
		f.Add(s.text, uint8(i))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		options := Options{Target: target.Target{Arch: target.Arches[choice%4], OS: target.Linux}, Debug: choice&4 != 0}
		if choice&8 != 0 {
			options.Target.OS = target.MELF
		}
		if _, err := compileText(t, text, options); err != nil && len(located(err)) == 0 {
			t.Fatalf("an error with no place: %v", err)
		}
	})
}

func TestLineEndingsAndByteOrderMark(t *testing.T) {
	options := linux64
	options.Debug = true
	for _, text := range append(programs(t), "#define A 1 + \\\n 2\ni64 a = A;\n#if arch\n#endif") {
		want, err := compileText(t, text, options)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := compileText(t, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"), options); got != want {
			t.Errorf("the IR differs (%v) for\n%s", err, text)
		}
	}
	if _, err := compileText(t, "// a comment\ri32 hidden;\r", options); err == nil {
		t.Error("a declaration was taken for part of a comment")
	}
}

func TestNestingLimits(t *testing.T) {
	const n = 200_000
	around := func(open, middle, closing string) string {
		return strings.Repeat(open, n) + middle + strings.Repeat(closing, n)
	}
	var waiting, doubling strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&waiting, "#define C%d C%d\n", i, i+1)
		fmt.Fprintf(&doubling, "let t%d = (t%d, t%[2]d);", i+1, i)
	}
	for name, text := range map[string]string{
		"parentheses": "i64 a = " + around("(", "1", ")") + ";",
		"operators":   "i64 a = " + around("", "1", "+1") + ";",
		"prefixes":    "i64 a = " + around("~", "1", "") + ";",
		"choices":     "i64 a = " + around("1?1:", "1", "") + ";",
		"fields":      "void f() { " + around("", "a", ".b") + "; }",
		"blocks":      "void f() " + around("{", "", "}"),
		"else if":     "void f() { " + around("if (1) {} else ", "{}", "") + " }",
		"types":       around("[", "u8", ";1]") + " a;",
		"patterns":    "void f() { let " + around("(", "a", ",)") + " = 1; }",
		"constants":   waiting.String() + "#define C1000 1\n",
		"tuples":      "void f() { let t0 = 1;" + doubling.String() + "}",
	} {
		_, err := compileText(t, text, linux64)
		if list := located(err); len(list) == 0 || list[0].Code != fmt.Sprint("E", source.OverLimit) {
			t.Errorf("%s: got %.200v", name, err)
		}
	}
}

func TestDenseTextTakesMemoryInProportion(t *testing.T) {
	text := "i64 a = " + strings.Repeat("(", 1<<20) + "1" + strings.Repeat(")", 1<<20) + ";"
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := File(diag.NewSource("dense.mc", text), linux64)
	runtime.ReadMemStats(&after)
	if perByte := int(after.TotalAlloc-before.TotalAlloc) / len(text); err == nil || perByte > 25 {
		t.Errorf("each byte takes %d, and the error is %.200v", perByte, err)
	}
}

// TestLongFunctions has sizes at which work that grew with the square would pass the checks' allowances.
func TestLongFunctions(t *testing.T) {
	each := func(format string) string {
		var text strings.Builder
		for i := range 10_000 {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	for _, text := range []string{
		"void f() {" + each("i64 x%d; let r%[1]d = &mut x%[1]d; if (*r%[1]d) x%[1]d++;") + "}",
		"void f(u16 n) { match (n) {" + each("%d => {}") + "10000..=65535 => {} } }",
	} {
		if _, err := File(diag.NewSource("long.mc", text), linux64); err != nil {
			t.Errorf("%.200v", err)
		}
	}
}
