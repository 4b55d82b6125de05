package arch

// A thread-local variable has one copy for each thread, so code must compute its address. Each module (the executable
// or a shared object) has a block of such variables, made from its PT_TLS segment, and each thread has a register, the
// thread pointer. The blocks of the modules loaded at start-up lie at a fixed distance from it, the executable's nearest:
//
//	x86:  ... libb  liba  executable | control block ...
//	ARM:  ...                        | control block  executable  liba  libb ...
//	                                 ^ thread pointer
//
// A module loaded later has its block wherever the loader found room. A compiler does not know which case it is
// compiling for, so it picks the cheapest sequence that is sure to work:
//
//	general dynamic   __tls_get_addr(&{module, offset}), with both words in the GOT and filled in by the loader
//	local dynamic     one such call for offset 0 of this module, then constant offsets from the result
//	descriptor        call the function in a pair of GOT words; it returns the distance from the thread pointer
//	initial exec      thread pointer + a GOT word
//	local exec        thread pointer + a constant
//
// The linker knows more. In an executable every variable is at a fixed distance, and its own are at a distance known
// now, so it rewrites the dearer sequences as the cheaper. That is more than a saving: a static program has no loader
// to fill in a descriptor.
//
// The psABIs list the exact instructions that a compiler may use, and only those are rewritten. A call of
// __tls_get_addr is one unbroken run of code, and is left alone if it is not recognised. The instructions of a
// descriptor sequence may lie far apart, each with its own relocation, so all must be rewritten or none, and a strange
// one is an error. A rewritten local-dynamic sequence still yields the start of the block, so the offsets that follow
// it mean the same either way.
//
// See "ELF Handling For Thread-Local Storage" (Drepper), "Thread-Local Storage Descriptors" (Oliva), chapter 11 of the
// i386 psABI, and the section on thread-local storage in Arm's SysV ABI for AArch64.

import (
	"debug/elf"

	"mc/lib/mem"
)

// blockBelow places the executable's block just below the thread pointer, as x86 does.
func blockBelow(tls *elf.Prog64) uint64 { return mem.AlignUp(tls.Vaddr+tls.Memsz, max(tls.Align, 1)) }

// blockAbove places it after a control block of the given size, padded to the block's alignment, as ARM does.
func blockAbove(tls *elf.Prog64, control uint64) uint64 {
	return tls.Vaddr - mem.AlignUp(control, max(tls.Align, 1))
}
