package ir_test

import (
	"fmt"

	"mc/lib/diag"
	"mc/lib/ir"
	"mc/lib/target"
)

func ExampleParse() {
	module, err := ir.Parse(diag.NewSource("f.ir", "function w $f(d %x) {\n@start\nret %x\n}"))
	if err == nil {
		fmt.Println(module.Funcs[0].Name)
		err = module.Verify(target.X86_64)
	}
	fmt.Println(err)
	// Output:
	// f
	// f.ir:3:5: error: %x has class d, but w is needed here
	//     ret %x
	//         ^~
}

// A temporary may be assigned in several blocks, so a front end needs no phis.
func ExampleBuilder() {
	var module ir.Module
	f := module.AddFunc("abs", ir.Linkage{Export: true}, ir.W)
	n, negate, done := f.Param(ir.W), f.NewBlock(), f.NewBlock()
	f.Jnz(f.Op(ir.Csltw, ir.W, n, f.Int(0)), negate, done)
	f.At = negate
	f.Assign(n, ir.Neg, ir.W, n)
	f.Jmp(done)
	f.At = done
	f.Ret(n)
	fmt.Print(&module)
	// Output:
	// export function w $abs(w %t0) {
	// @b0
	// 	%t1 =w csltw %t0, 0
	// 	jnz %t1, @b1, @b2
	// @b1
	// 	%t0 =w neg %t0
	// 	jmp @b2
	// @b2
	// 	ret %t0
	// }
}
