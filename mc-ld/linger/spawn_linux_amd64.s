#include "textflag.h"

#define SYS_read 0
#define SYS_close 3
#define SYS_rt_sigprocmask 14
#define SYS_clone 56
#define SYS_exit 60
#define SIG_BLOCK 0
#define CLONE_VM 0x100

#define CLOSE(fd) MOVQ fd, DI; MOVQ $SYS_close, AX; SYSCALL

// func spawn(read, write int, signals *uint64)
TEXT ·spawn(SB), NOSPLIT, $0-24
	MOVQ $SIG_BLOCK, DI
	MOVQ signals+16(FP), SI
	XORL DX, DX
	MOVQ $8, R10
	MOVQ $SYS_rt_sigprocmask, AX
	SYSCALL
	TESTQ AX, AX
	JNE done

	MOVQ read+0(FP), R12
	MOVQ write+8(FP), R13
	MOVQ $CLONE_VM, DI
	XORL SI, SI
	MOVQ $SYS_clone, AX
	SYSCALL
	TESTQ AX, AX
	JEQ task

done:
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
