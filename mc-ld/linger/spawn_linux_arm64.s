#include "textflag.h"

#define SYS_close 57
#define SYS_read 63
#define SYS_exit 93
#define SYS_rt_sigprocmask 135
#define SYS_clone 220
#define SIG_BLOCK 0
#define CLONE_VM 0x100

#define CLOSE(fd) MOVD fd, R0; MOVD $SYS_close, R8; SVC

// func spawn(read, write int, signals *uint64)
TEXT ·spawn(SB), NOSPLIT|NOFRAME, $0-24
	MOVD $SIG_BLOCK, R0
	MOVD signals+16(FP), R1
	MOVD $0, R2
	MOVD $8, R3
	MOVD $SYS_rt_sigprocmask, R8
	SVC
	CBNZ R0, done

	MOVD read+0(FP), R9
	MOVD write+8(FP), R10
	MOVD $CLONE_VM, R0
	MOVD $0, R1
	MOVD $SYS_clone, R8
	SVC
	CBZ R0, task

done:
	RET

task:
	CLOSE($0)
	CLOSE($1)
	CLOSE($2)
	CLOSE(R10)
	MOVD R9, R0
	MOVD $0, R1 // nothing is ever written, so no buffer is needed
	MOVD $1, R2
	MOVD $SYS_read, R8
	SVC
	MOVD $0, R0
	MOVD $SYS_exit, R8
	SVC
	B task
