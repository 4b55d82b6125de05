#include "textflag.h"

// func prefetch(start unsafe.Pointer, size uintptr)
TEXT ·prefetch(SB), NOSPLIT, $0-16
	MOVQ start+0(FP), AX
	MOVQ size+8(FP), CX
	ADDQ AX, CX
	ANDQ $~63, AX
	JMP  test

line:
	PREFETCHT0 (AX)
	ADDQ $64, AX

test:
	CMPQ AX, CX
	JCS  line
	RET

// func prefetchEach(table unsafe.Pointer, size uintptr, indexes *uint32, count int)
TEXT ·prefetchEach(SB), NOSPLIT, $0-32
	MOVQ table+0(FP), AX
	MOVQ size+8(FP), BX
	MOVQ indexes+16(FP), SI
	MOVQ count+24(FP), CX
	JMP  test

record:
	MOVL  (SI), DX
	IMULQ BX, DX
	PREFETCHT0 (AX)(DX*1)
	ADDQ  $4, SI

test:
	SUBQ $1, CX
	JGE  record
	RET

// func prefetchStrings(strings *string, count int)
TEXT ·prefetchStrings(SB), NOSPLIT, $0-16
	MOVQ strings+0(FP), SI
	MOVQ count+8(FP), CX
	JMP  test

string:
	MOVQ (SI), AX
	MOVQ 8(SI), DX
	TESTQ AX, AX
	CMOVQEQ SI, AX // a null address would cost a walk of the page tables
	PREFETCHT0 (AX)
	PREFETCHT0 (AX)(DX*1)
	SHRQ $1, DX
	PREFETCHT0 (AX)(DX*1)
	ADDQ $16, SI

test:
	SUBQ $1, CX
	JGE  string
	RET
