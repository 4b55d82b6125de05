package compile

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"mc/lib/diag"
	"mc/lib/elffile"
	"mc/lib/ir"
	"mc/lib/target"
)

// refusals holds IR that is well formed, with semicolons for line ends, but that no object can hold.
var refusals = []struct{ target, text, want string }{
	{"x86_64", `section ".bss" data $x = { b 1 }`, "1:21: error: $x is not all zero"},
	{"x86_64", `section ".bss" function $f() {; @s; ret; }`, "$f is a function, so its section cannot be zero-filled"},
	{"x86_64", `section ".s" "a" data $x = { b 1 }; section ".s" "aw" data $y = { b 1 }`, "$y needs other flags"},
	{"x86_64", `section ".data" function $f() {; @s; ret; }`, "$f is a function, so its section must hold code"},
	{"x86_64", `thread section ".rodata" data $x = { b 1 }`, "must both be thread-local"},
	{"x86_64", `section ".eh_frame" data $x = { b 1 }`, "which the compiler fills"},
	{"x86_64", `thread declare $t; data $x = { l $t }`, "address of the thread-local $t"},
	{"x86_64", `function $f() {; @s; storew 1, $t; storew 1, thread $t; ret; }`, "whether $t is thread-local"},
	{"x86_64", `function $f() {; @s; %a =l alloc4 1000000000; %b =l alloc4 1000000000; call $g(l %a, l %b); ret; }`, "frame is larger than 1 GiB"},
	{"x86_64", `type :t = { b 1000000000 }; function $f(:t %a, :t %b) {; @s; ret; }`, "parameters take more than 1 GiB"},
	{"x86_64", `type :t = { b 1000000000 }; function $f() {; @s; call $g(:t 0, :t 0); ret; }`, "arguments take more than 1 GiB"},
	{"x86_64", `function $f() {; @s; raw w 0 R_386_32 $x; ret; }`, "no relocation R_386_32"},
	{"x86_64", `function $f() {; @s; raw w 0 R_X86_64_64 $x; ret; }`, "fills 8 bytes, not 4"},
	{"i386", `function $f() {; @s; raw b 0 R_386_8 $x + 300; ret; }`, "cannot hold its addend, 300"},
	{"i386", `data $a = { z 2000000000 }; data $b = { z 2000000000 }; data $c = { z 2000000000 }`, "$c makes the object larger than 4 GiB"},
	{"arm", `data $__mc_udiv64 = { b 1 }`, "a name that the compiler needs"},
	{"arm-melf", `thread data $x = { b 1 }`, "MELF has no threads"},
	{"aarch64-melf", `function $f() {; @s; storew 1, thread $t; ret; }`, "MELF has no threads"},
	{"i386-melf", `section ".init_array" data $x = { w $f }`, "MELF runs no such arrays"},
}

func TestRefusals(t *testing.T) {
	for _, r := range refusals {
		to := must(target.Parse(r.target))
		_, err := Text(diag.NewSource("in.ir", strings.ReplaceAll(r.text, "; ", "\n")), Options{Target: &to})
		if _, located := errors.AsType[*diag.Error](err); !located || !strings.Contains(err.Error(), r.want) {
			t.Errorf("%s\ngives %v\nwant %s", r.text, err, r.want)
		}
	}
}

func TestRequireExports(t *testing.T) {
	for text, accepted := range map[string]bool{
		"": false, "data $x = { b 1 }": false, "weak declare $x": false, "hidden comdat data $x = { b 1 }": false,
		"export data $x = { b 1 }": true, "hidden function $f() {\n@s\nret\n}": true,
	} {
		for _, arch := range target.Arches {
			if _, err := Text(forArch(text, arch), Options{Target: &target.Target{Arch: arch}, RequireExports: true}); (err == nil) != accepted {
				t.Errorf("%q on %s gives %v", text, arch, err)
			}
		}
	}
}

// FuzzCompile checks that any text gives an error, or else an object that can be read and listed,
// and that its printed form gives the same object.
func FuzzCompile(f *testing.F) {
	for i, arch := range target.Arches {
		f.Add(forArch(sample(f), arch).Text, uint8(i))
		f.Add(forArch(sample(f), arch).Text, uint8(i+4))
	}
	for _, parts := range shapes {
		f.Add(shaped(parts, 7).Text, uint8(0))
	}
	for _, r := range refusals {
		f.Add(strings.ReplaceAll(r.text, "; ", "\n"), uint8(must(target.Parse(r.target)).Arch))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		to := target.Target{Arch: target.Arch(choice & 3), OS: target.OS(choice >> 2 & 1)}
		options := Options{Target: &to, PIC: choice&8 != 0, SplitSections: choice&16 != 0}
		module, err := ir.Parse(diag.NewSource("in.ir", text))
		if err != nil || hasVastData(module) {
			return
		}
		object, err := Module(module, options)
		if err != nil {
			return
		}
		if err := errors.Join(new(elffile.File).Parse(object), List(io.Discard, module, options)); err != nil {
			t.Fatal(err)
		}
		if again, err := Text(diag.NewSource("printed.ir", module.String()), options); !bytes.Equal(again, object) {
			t.Fatalf("the printed module gives another object: %v\n%s", err, module)
		}
	})
}

// hasVastData reports whether an object would be slow to write for its size alone.
func hasVastData(module *ir.Module) bool {
	for _, d := range module.Data {
		for _, item := range d.Items {
			if item.Size() > 1<<16 {
				return true
			}
		}
	}
	return false
}
