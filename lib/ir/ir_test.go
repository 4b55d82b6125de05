package ir

import (
	"cmp"
	"strings"
	"testing"

	"mc/lib/diag"
	"mc/lib/target"
)

func source(text string) *diag.Source {
	return diag.NewSource("in", strings.ReplaceAll(text, ";", "\n"))
}

// body puts instructions in a function, where the first is on line 3.
func body(text string) string { return "function w $f(w %w, d %d) {;@start;" + text + ";}" }

var faults = []struct{ text, want string }{
	{"# one\rdata $x = { b 1 }", "1:6: error: a line must end with LF or CRLF"},
	{"banana", "1:1: error: expected a definition"},
	{`data $x = { b "open }`, "1:15: error: the string is not closed"},
	{"data $x = { l 18446744073709551616 }", "1:15: error: the number does not fit"},
	{"data $x = align 3 { b 1 }", "1:17: error: an alignment must be a power of two"},
	{"data $x = { z 2147483648 }", "2 GiB or larger"},
	{"data $x = { b $y }", "in fewer than four bytes"},
	{`section ".s" "ao" data $x = { b 1 }`, "has section flags other than"},
	{"data $x = { b 1 };data $x = { b 2 }", "2:6: error: $x is defined twice"},
	{"common data $x = { b 1 }", "must be all zero"},
	{`data $x = { b 1 };target "arm"`, "2:1: error: the target must be named once"},
	{"type :t = { :t }", "1:13: error: type :t is not defined"},
	{"type :t = { l 200000000 }", "larger than 1 GiB"},
	{"function $f() {;@start;ret", "found the end of the file"},
	{body("%x =w frob 1;ret"), `3:7: error: unknown instruction "frob"`},
	{body("jmp @nowhere"), "3:5: error: block @nowhere is not defined"},
	{body("jmp @start"), "3:5: error: nothing may jump to the first block"},
	{body("@start;ret"), "3:1: error: block @start is defined twice"},
	{body("%x =w add 1, 2"), "does not end with a jump"},
	{body("%x =l add %w, 1;ret"), "3:11: error: %w has class w, but l is needed"},
	{body("%x =d and %d, %d;ret"), "must have class w or l"},
	{body("%w =d copy %d;ret"), "%w is assigned as class d here"},
	{body("add 1, 2;ret"), "needs a temporary"},
	{body("blit 0, 0, %w;ret"), "error: "},
	{body("vastart 0;ret"), "parameters end with ..."},
	{body("call $g(env 0, ..., w 1);ret"), "env cannot go with variable arguments"},
	{body("raw b 256;ret"), "does not fit in type b"},
	{body("jnz %w, @a, @b;@a;@b;%x =w phi @a 1;ret"), "6:1: error: the phi has 1 values, but 2 blocks"},
	{body("@a;@b;%x =w phi @start 1;ret"), "5:11: error: @start does not jump to @b"},
}

func TestFaults(t *testing.T) {
	for _, fault := range faults {
		module, err := Parse(source(fault.text))
		if err == nil {
			err = module.Verify(target.X86_64)
		}
		if err == nil || !strings.Contains(err.Error(), fault.want) {
			t.Errorf("%s\ngives %v\nwant %s", fault.text, err, fault.want)
		}
	}
}

func TestLayoutsFollowTheTarget(t *testing.T) {
	module, err := Parse(source("type :t = { l, d, w }"))
	if err != nil {
		t.Fatal(err)
	}
	for arch, want := range map[target.Arch]int64{target.X86_64: 24, target.I386: 20, target.AArch64: 24, target.ARM: 24} {
		if layouts, err := module.Layouts(arch); err != nil || layouts[0].Size != want {
			t.Errorf("%s: got %v, %v, want size %d", arch, layouts, err, want)
		}
	}
}

func TestBuiltModuleIsVerified(t *testing.T) {
	var module Module
	module.AddFunc("f", Linkage{}, W).Ret(Value(9))
	if err := module.Verify(target.X86_64); err == nil || !strings.Contains(err.Error(), "in $f: ") {
		t.Errorf("a foreign value gives %v", err)
	}
}

func TestBuilderMakesWhatTheParserDoes(t *testing.T) {
	var module Module
	pair := module.AddAggregate(Aggregate{Name: "pair", Variants: [][]Field{{{S, 2}}}})
	module.AddData("x", Linkage{Thread: true}, Item{Type: W, Bits: 1})
	f := module.AddFunc("f", Linkage{}, Void)
	f.Call(pair, f.Symbol("g"), Arg{Type: S, Value: f.Single(1.5)}, Arg{Type: D, Value: f.Double(-2)})
	f.Syscall(Void, Arg{Type: W, Value: f.Int(1)}, Arg{Type: L, Value: f.ThreadSymbol("x")})
	f.Raw(W, 0, &Reloc{"R_X86_64_32", "g", 4})
	next := f.NewBlock()
	f.Jmp(next)
	f.At = next
	f.Phi(W, Arg{Value: f.Int(7)})
	f.Hlt()
	want, err := Parse(source("type :pair = { s 2 };thread data $x = { w 1 };function $f() {;@b0;%t0 =:pair call $g(s s_1.5, d d_-2);" +
		"syscall(w 1, l thread $x);raw w 0 R_X86_64_32 $g + 4;@b1;%t1 =w phi @b0 7;hlt;}"))
	if err := cmp.Or(err, module.Verify(target.X86_64)); err != nil {
		t.Fatal(err)
	}
	if module.String() != want.String() {
		t.Errorf("got\n%s\nwant\n%s", &module, want)
	}
}

// FuzzParse checks that what parses and verifies prints as text that does too, and that prints the same.
func FuzzParse(f *testing.F) {
	for _, fault := range faults {
		f.Add(source(fault.text).Text)
	}
	f.Add(source(`target "i386-melf";dbgfile "a\"b";type :u = { { w 2 } { d } };weak thread declare $t;` +
		`section ".x" "aw" "progbits" export data $"a b" = align 4 { b "\x00\377" 1, w $f + -4, s s_-nan, d d_inf, z 3 };` +
		body("dbgloc 1, 2;%r =:u call extern $g(env 1, :u %w, ..., ub 0x7f);storew 1, thread $t;raw w 0 R_386_32 $f + 4, b 1;@a;%p =w phi @start 1;hlt")).Text)
	f.Fuzz(func(t *testing.T, text string) {
		module, err := Parse(diag.NewSource("in", text))
		if err != nil || module.Verify(target.I386) != nil {
			return
		}
		printed := module.String()
		again, err := Parse(diag.NewSource("printed", printed))
		if err != nil || again.Verify(target.I386) != nil || again.String() != printed {
			t.Fatalf("%v\n%s", err, printed)
		}
	})
}
