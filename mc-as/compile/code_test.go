package compile

import (
	"regexp"
	"strings"
	"testing"

	"mc/lib/diag"
	"mc/lib/ir"
	"mc/lib/target"
)

// TestOptimisations checks that each promise of docs/backend.md shows in the code for x86-64.
func TestOptimisations(t *testing.T) {
	const helpers = "function l $next(l %x) {;@s;%x =l add %x, 1;ret %x;};"
	for _, c := range []struct{ name, body, has, lacks string }{
		{"slots", "%s =l alloc8 16;%t =l add %s, 8;storel %a, %s;storel %b, %t;%x =l loadl %s;%y =l loadl %t;%a =l add %x, %y", "lea", "rsp"},
		{"folding", "%x =l mul 6, 7;%y =l sub %a, %a;%a =l add %x, %y", `\$0x2a`, "mul|sub|add"},
		{"value numbering", "%x =l mul %a, %b;%y =l mul %b, %a;%a =l div %x, %y", "imul", "(?s)imul.*imul"},
		{"dead code", "%x =l mul %a, %b;%y =l loadl %x", "ret", `mul|\(`},
		{"jump table", repeat(8, "%c =w ceql %a, #;jnz %c, @y#, @n#;@y#;call $g#();ret 0;@n#;"), `jmpq? \*`, "(?s)cmp.*cmp"},
		{"inlining", "%a =l call $next(l %a)", `0x1\(%rdi\)`, "call|next"},
		{"index check", "%i =l copy 0;@h;%c =w csltl %i, %b;jnz %c, @in, @out;@in;%c =w cultl %i, %b;jnz %c, @ok, @bad;@bad;hlt;" +
			"@ok;storel %i, %a;%i =l add %i, 1;jmp @h;@out", "jl", "ud2"},
		{"unrolling", "%s =l alloc8 32;%i =l copy 0;@h;%c =w csltl %i, 4;jnz %c, @in, @out;@in;%t =l mul %i, 8;%t =l add %s, %t;" +
			"storel %b, %t;%i =l add %i, 1;jmp @h;@out;%a =l loadl %s", "mov %rsi,%rax", " j|rsp"},
		{"waiting", "%i =l copy 0;@h;%c =w csltl %i, 4;jnz %c, @in, @out;@in;%t =l loadl %b;%a =l add %a, %t;%i =l add %i, 1;jmp @h;@out", `(?s)\(%rsi\).* jl`, "ud2"},
		{"division", "%a =l div %a, 10", "imul", "div"},
		{"choice", "%c =w csltl %a, %b;jnz %c, @y, @n;@y;%a =l copy %b;@n", "cmov", " j"},
		{"and", "%c =w csltl %a, %b;jnz %c, @y, @n;@y;%x =l loadl %a;%c =w csltl %x, 9;@n;jnz %c, @call, @out;@call;call $g();@out", "call", "set"},
	} {
		text := helpers + "export function l $f(l %a, l %b) {;@start;" + c.body + ";ret %a;}"
		var listing strings.Builder
		module := must(ir.Parse(diag.NewSource(c.name, strings.ReplaceAll(text, ";", "\n"))))
		if err := List(&listing, module, Options{Target: &target.Target{}}); err != nil {
			t.Fatal(err)
		}
		_, code, _ := strings.Cut(listing.String(), "\nf:")
		if code = regexp.MustCompile(`(?m)^.{40}`).ReplaceAllString(code, ""); !regexp.MustCompile(c.has).MatchString(code) || regexp.MustCompile(c.lacks).MatchString(code) {
			t.Errorf("%s: want %s and no %s in%s", c.name, c.has, c.lacks, code)
		}
	}
}
