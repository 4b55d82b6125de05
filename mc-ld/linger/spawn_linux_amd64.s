#include "textflag.h"

#define SYS_read 0
#define SYS_close 3
#define SYS_clone 56
#define SYS_exit 60
#define CLONE_VM 0x100

#define CLOSE(fd) MOVQ fd, DI; MOVQ $SYS_close, AX; SYSCALL

// func spawn(read, write int)
TEXT ·spawn(SB), NOSPLIT, $0-16
	MOVQ read+0(FP), R12
	MOVQ write+8(FP), R13
	MOVQ $CLONE_VM, DI
	XORL SI, SI
	MOVQ $SYS_clone, AX
	SYSCALL
	TESTQ AX, AX
	JEQ task
	RET

task:
	CLOSE($0)
	CLOSE($1)
	CLOSE($2)
	CLOSE(R13)
	MOVQ R12, DI
	XORL SI, SI // nothing is ever written, so no buffer is needed
	MOVQ $1, DX
	MOVQ $SYS_read, AX
	SYSCALL
	XORL DI, DI
	MOVQ $SYS_exit, AX
	SYSCALL
	JMP task
