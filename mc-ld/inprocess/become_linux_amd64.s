#include "textflag.h"

// Both functions follow C's calling convention, and become.go says what they do.

DATA  ·startAddress(SB)/8, $start<>(SB)
GLOBL ·startAddress(SB), NOPTR|RODATA, $8
DATA  ·deafenAddress(SB)/8, $deafen<>(SB)
GLOBL ·deafenAddress(SB), NOPTR|RODATA, $8

// It never returns, so it saves no registers.
TEXT start<>(SB), NOSPLIT|NOFRAME, $0
	ANDQ $-16, SP
	MOVQ DI, R12
	MOVQ SI, R13
	MOVQ DX, R14
	MOVQ CX, BX
	MOVQ R8, R15

next:
	MOVQ R12, DI
	MOVQ R13, SI
	MOVQ R14, DX
	MOVQ (BX), AX
	CALL AX
	ADDQ $8, BX
	CMPQ (BX), $0
	JNE  next
	MOVL AX, DI
	CALL R15
	UD2

// The kernel restores the thread's mask from the ucontext_t in the third argument.
TEXT deafen<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ $~(3<<31), AX // all but signals 32 and 33, with which glibc reaches every thread
	MOVQ AX, 296(DX)
	LOCK
	INCL ·deafened(SB)
	RET
