#include "textflag.h"

// Both functions follow C's calling convention, and become.go says what they do.

DATA  ·startAddress(SB)/8, $start<>(SB)
GLOBL ·startAddress(SB), NOPTR|RODATA, $8
DATA  ·deafenAddress(SB)/8, $deafen<>(SB)
GLOBL ·deafenAddress(SB), NOPTR|RODATA, $8

// It never returns, so it saves no registers.
TEXT start<>(SB), NOSPLIT|NOFRAME, $0
	MOVD R0, R19
	MOVD R1, R20
	MOVD R2, R21
	MOVD R3, R22
	MOVD R4, R23
	MOVD (R22), R3

next:
	MOVD   R19, R0
	MOVD   R20, R1
	MOVD   R21, R2
	CALL   (R3)
	MOVD.W 8(R22), R3
	CBNZ   R3, next
	CALL   (R23)
	UNDEF

// The kernel restores the thread's mask from the ucontext_t in the third argument.
TEXT deafen<>(SB), NOSPLIT|NOFRAME, $0
	MOVD $~(3<<31), R0 // all but signals 32 and 33, with which glibc reaches every thread
	MOVD R0, 40(R2)
	MOVD $·deafened(SB), R0

again:
	LDAXRW (R0), R1
	ADDW   $1, R1
	STLXRW R1, (R0), R2
	CBNZW  R2, again
	RET
