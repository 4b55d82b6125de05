package compile_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"log"
	"os"

	"mc/lib/diag"
	"mc/lib/ir"
	"mc/lib/target"
	"mc/mc-as/compile"
)

func ExampleText() {
	source := diag.NewSource("answer.ir", `
		target "aarch64-linux"
		export function w $answer() {
		@start
			ret 42
		}`)
	object, err := compile.Text(source, compile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(file.Type, file.Machine, file.Section(".text").Size)
	// Output: ET_REL EM_AARCH64 8
}

// A front end can build a module without printing it. Module takes the same arguments as List, and returns the object.
func ExampleList() {
	var module ir.Module
	f := module.AddFunc("times5", ir.Linkage{Export: true}, ir.L)
	f.Ret(f.Op(ir.Mul, ir.L, f.Param(ir.L), f.Int(5)))

	if err := compile.List(os.Stdout, &module, compile.Options{Target: &target.Target{Arch: target.X86_64}}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// target x86_64-linux
	//
	// section .text
	//
	// times5: global, 5 bytes
	//        0  48 8d 04 bf                    lea (%rdi,%rdi,4),%rax
	//        4  c3                             retq
}
