// Package opt improves functions in SSA form. No pass knows an instruction set, and each takes near-linear time.
//
// Between passes every operand is resolved, no dead value is listed, and the function's arena is free for reuse.
package opt

import "mc/mc-as/ssa"

// maxRounds bounds the repetition of passes that make work for each other. Few functions change after the second.
const maxRounds = 5

// Optimize takes a function as package translate leaves it. callee describes the function that a symbol names,
// or returns nil. self is the function's own symbol, or negative if it may not be inlined.
func Optimize(f *ssa.Func, self int64, callee func(symbol int64) *Callee) {
	run(f, promote)
	run(f, simplify)
	if inline(f, callee) {
		run(f, simplify)
	}
	settle(f)
	if inlineSelf(f, self) {
		run(f, simplify)
		settle(f)
	}
}

// settle repeats the passes that make work for each other.
func settle(f *ssa.Func) {
	for range maxRounds {
		changed := run(f, tidy)
		if run(f, unroll) || run(f, unpack) {
			changed = run(f, simplify)
		}
		changed = run(f, thread) || changed
		if !run(f, promote) && !changed {
			break
		}
		run(f, simplify)
	}
}

// Lower readies an optimised function for instruction selection.
func Lower(f *ssa.Func, machine *Machine) {
	run(f, recoverSwitches)
	if run(f, convertIfs) {
		run(f, tidy)
		run(f, simplify)
	}
	legalize(f, machine)
	if f.Pointer == ssa.W {
		if !machine.OrdersLongs {
			run(f, splitBranches)
		}
		run(f, splitLongs)
		run(f, simplify)
		run(f, tidy)
	}
	f.SplitCriticalEdges()
	run(f, moveCode)
}

// run runs a pass, which reports whether it changed anything.
func run(f *ssa.Func, pass func(*ssa.Func) bool) bool {
	defer f.Arena.Reset()
	return pass(f)
}
