package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ianlancetaylor/demangle"

	"mc/lib/diag"
	"mc/mc-ld/glob"
)

func parse(text string) (*Script, error) { return Parse(diag.NewSource("t.ld", text), nil) }

func TestInputs(t *testing.T) {
	s, err := parse(`/* GNU ld script */ OUTPUT_FORMAT(elf64-x86-64)
		GROUP ( /lib/libc.so.6 "a b.a", AS_NEEDED ( =/lib/ld-linux.so.2 -lm ) ) # a comment
		INPUT(libstdc++.so.6) STARTUP(crt0.o) SEARCH_DIR("=/lib"); EXTERN(a b, c)`)
	if err != nil {
		t.Fatal(err)
	}
	for i := range s.Inputs {
		s.Inputs[i].At = diag.Span{}
	}
	want := []Input{
		{Name: "/lib/libc.so.6", Group: 1}, {Name: "a b.a", Group: 1}, {Name: "=/lib/ld-linux.so.2", Group: 1, AsNeeded: true},
		{Name: "m", Group: 1, AsNeeded: true, Library: true}, {Name: "libstdc++.so.6"}, {Name: "crt0.o", Startup: true},
	}
	if !slices.Equal(s.Inputs, want) || s.Format != "elf64-x86-64" || fmt.Sprint(s.SearchDirs, s.Externs) != "[=/lib] [a b c]" {
		t.Errorf("got %+v", s)
	}
}

func TestFaults(t *testing.T) {
	for _, c := range [][2]string{
		{"SECTION {}", `1:1: error: unknown command "SECTION"`},
		{"a = 1", `1:6: error: expected ";" after the assignment`},
		{"SECTIONS {\n .a : { *(.a) }", "1:10: error: this brace is never closed"},
		{"/* open", "1:1: error: this comment is never closed"},
		{`ENTRY("open)`, "1:7: error: this quote is never closed"},
		{"a = 0xg;", `1:5: error: "0xg" is not a number`},
		{"a = 09;", `"09" is not a number`},
		{"a = 0x10000000000000000;", "does not fit in 64 bits"},
		{"a = 0xffffffffffffM;", "does not fit in 64 bits"},
		{"a = (1", `expected ")", but the script ends here`},
		{"a = CONSTANT(PAGE);", "expected MAXPAGESIZE or COMMONPAGESIZE"},
		{"PROVIDE(. = 1);", "PROVIDE cannot assign to the location counter"},
		{"MEMORY { a (q) : o = 0, l = 1 }", "1:13: error: expected one of the attributes"},
		{"MEMORY { a : LENGTH = 1 }", "expected ORIGIN"},
		{"PHDRS { a PT_WHAT; }", `unknown segment type "PT_WHAT"`},
		{"SECTIONS { .a : AT(1) {} AT> b }", "both a load address and a load region"},
		{"SECTIONS { .a : ALIGN(4) ALIGN_WITH_INPUT {} }", "both ALIGN and ALIGN_WITH_INPUT"},
		{"SECTIONS { .a : { *(SORT(SORT_BY_ALIGNMENT(SORT_NONE(.a)))) } }", "nest only two deep"},
		{"SECTIONS { .a : { INPUT_SECTION_FLAGS(SHF_ODD) *(.a) } }", `unknown section flag "SHF_ODD"`},
		{"SECTIONS { .a : { *() } }", "expected a section pattern"},
		{"INSERT AROUND .a", "expected AFTER or BEFORE"},
		{"VERSION { { a; }; V { b; }; }", "a version without a name must be the only one"},
		{"VERSION { V { a; }; V { b; }; }", "version V is defined twice"},
		{`VERSION { V { extern "Ada" { a; }; }; }`, `unknown language "Ada"`},
		{"a = " + strings.Repeat("(", 5000), "nested more than 1000 deep"},
		{"a = " + strings.Repeat("-", 5000), "nested more than 1000 deep"},
		{"a = 1" + strings.Repeat("+1", 5000), "nested more than 1000 deep"},
		{"INPUT(" + strings.Repeat("AS_NEEDED(", 5000), "nested more than 1000 deep"},
	} {
		if _, err := parse(c[0]); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.40q: got %v, want %s", c[0], err, c[1])
		}
	}
}

func TestIncludesAreBounded(t *testing.T) {
	// Each level includes the next twenty times.
	include := func(name string) (*diag.Source, error) {
		if len(name) == maxIncludeDepth {
			return diag.NewSource(name, ""), nil
		}
		return diag.NewSource(name, strings.Repeat("INCLUDE "+name+"x\n", 20)), nil
	}
	if _, err := Parse(diag.NewSource("t.ld", "INCLUDE x"), include); err == nil || !strings.Contains(err.Error(), "more than 10000 files") {
		t.Errorf("got %v", err)
	}
}

const versionScript = `
V1 { global: exact; wild*; "odd*"; extern "C++" { ns::*; "f(int, char)"; }; local: *; wild_secret; hidden_*; };
V2 { wild_[ab]*; hidden_but_global*; exact; local; } V1;
V3 { *; local: gone? } V1 V2;`

func TestVersionPrecedence(t *testing.T) {
	versions, err := ParseVersions(diag.NewSource("v.map", versionScript))
	if err != nil || !slices.Equal(versions[2].Parents, []string{"V1", "V2"}) {
		t.Fatal(versions, err)
	}
	m := NewVersionMatcher(versions)
	for name, want := range map[string]string{
		"exact": "V1", "wild": "V1", "wild_a": "V2", "wild_secret": "V1 local", "hidden_x": "V1 local", "local": "V2",
		"hidden_but_global": "V2", "odd*": "V1", "oddity": "V3", "gone1": "V3 local", "_ZN2ns1gEv": "V1", "_Z1fic": "V1", "_Z1fi": "V3",
	} {
		version, local, ok := m.Match(name)
		got := versions[version].Name
		if local {
			got += " local"
		}
		if !ok || got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestDynamicList(t *testing.T) {
	patterns, err := ParseDynamicList(diag.NewSource("list", `{ a; extern "C++" { b::*; }; }; { global: c; };`))
	if err != nil || len(patterns) != 3 || !patterns[0].Exact || !patterns[1].CPlusPlus || patterns[1].Exact {
		t.Errorf("got %+v, %v", patterns, err)
	}
	if _, err := ParseDynamicList(diag.NewSource("list", "{ local: a; };")); err == nil {
		t.Error("a local symbol was accepted")
	}
}

func checkPlaces(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if located, ok := errors.AsType[*diag.Error](err); err != nil && (!ok || located.Span.Source == nil || located.Error() == "") {
			t.Errorf("an error has no place: %v", err)
		}
	}
}

// Package layout fuzzes the meaning of linker scripts.
func FuzzLinkerScript(f *testing.F) {
	f.Add("\ufeffMEMORY { a (r!w) : o = 0, l = 1K }\r\nPHDRS { p PT_LOAD; } SECTIONS { .a (NOLOAD) : { KEEP(*(SORT(.a*))) } >a :p =0x90 }")
	f.Add("a=b+4K")
	f.Add("GROUP(a AS_NEEDED(-lb)) VERSION { { a; }; } INCLUDE x")
	f.Fuzz(func(t *testing.T, text string) {
		_, scriptErr := parse(text)
		_, defsymErr := ParseDefsym(text)
		checkPlaces(t, scriptErr, defsymErr)
	})
}

func FuzzVersionScript(f *testing.F) {
	f.Add(versionScript, "_ZN2ns1gEv")
	f.Add("\ufeff{ global: a[!b-c]?; # note\r\n local: *; };", "adx")
	f.Fuzz(func(t *testing.T, text, symbol string) {
		src := diag.NewSource("fuzz", text)
		_, listErr := ParseDynamicList(src)
		versions, err := ParseVersions(src)
		if checkPlaces(t, listErr, err); err != nil {
			return
		}
		// The matcher's indexes and shortcuts must find whatever trying each pattern does.
		matches := func(p Pattern) bool {
			name := symbol
			if p.CPlusPlus {
				name = demangle.Filter(symbol)
			}
			return p.Exact && p.Text == name || !p.Exact && glob.Match(p.Text, name)
		}
		want := slices.ContainsFunc(versions, func(v Version) bool { return slices.ContainsFunc(slices.Concat(v.Global, v.Local), matches) })
		if _, _, got := NewVersionMatcher(versions).Match(symbol); got != want {
			t.Errorf("%q is matched: %v, but should be: %v", symbol, got, want)
		}
	})
}
