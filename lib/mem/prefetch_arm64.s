#include "textflag.h"

// func prefetch(start unsafe.Pointer, size uintptr)
TEXT ·prefetch(SB), NOSPLIT|NOFRAME, $0-16
	MOVD start+0(FP), R0
	MOVD size+8(FP), R1
	ADD  R0, R1
	AND  $~63, R0
	B    test

line:
	PRFM (R0), PLDL1KEEP
	ADD  $64, R0

test:
	CMP R1, R0
	BLO line
	RET

// func prefetchEach(table unsafe.Pointer, size uintptr, indexes *uint32, count int)
TEXT ·prefetchEach(SB), NOSPLIT|NOFRAME, $0-32
	MOVD table+0(FP), R0
	MOVD size+8(FP), R1
	MOVD indexes+16(FP), R2
	MOVD count+24(FP), R3
	B    test

record:
	MOVWU.P 4(R2), R4
	MADD    R1, R0, R4, R4
	PRFM    (R4), PLDL1KEEP

test:
	SUBS $1, R3
	BGE  record
	RET

// func prefetchStrings(strings *string, count int)
TEXT ·prefetchStrings(SB), NOSPLIT|NOFRAME, $0-16
	MOVD strings+0(FP), R0
	MOVD count+8(FP), R1
	B    test

string:
	LDP.P 16(R0), (R2, R3)
	CBZ   R2, test
	PRFM  (R2), PLDL1KEEP
	ADD   R3>>1, R2, R4
	PRFM  (R4), PLDL1KEEP
	ADD   R3, R2, R4
	PRFM  (R4), PLDL1KEEP

test:
	SUBS $1, R1
	BGE  string
	RET
