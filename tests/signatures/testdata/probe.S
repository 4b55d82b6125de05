// The probe keeps its return address and its caller's registers in memory, so that it leaves the stack alone.

#if defined __x86_64__
#define SAVED_BYTES 48
.macro each op, area
	.set at, 0
	.irp reg, rbx, rbp, r12, r13, r14, r15
	.ifc \op, store
	mov %\reg, \area + at
	.else
	mov \area + at, %\reg
	.endif
	.set at, at + 8
	.endr
.endm
#define STACK %rsp
#elif defined __i386__
#define SAVED_BYTES 16
.macro each op, area
	.set at, 0
	.irp reg, ebx, ebp, esi, edi
	.ifc \op, store
	mov %\reg, \area + at
	.else
	mov \area + at, %\reg
	.endif
	.set at, at + 4
	.endr
.endm
#define STACK %esp
#elif defined __aarch64__
#define SAVED_BYTES 152
.macro each op, area
	ldr x16, =\area
	.irp reg, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, d8, d9, d10, d11, d12, d13, d14, d15
	\op \reg, [x16], 8
	.endr
.endm
#else
#define SAVED_BYTES 96
	.syntax unified
	.arm
.macro each op, area
	ldr ip, =\area
	\op ip!, {r4-r11}
	v\op ip, {d8-d15}
.endm
#endif

	.text
	.globl probe
	.type probe, %function
probe:
#if defined __x86_64__ || defined __i386__
	pop return_address
	mov STACK, stack_at_call
	each store, kept
	each load, pattern
	call *target
	each store, found
	each load, kept
	jmp *return_address
#elif defined __aarch64__
	ldr x16, =return_address
	str x30, [x16]
	ldr x16, =stack_at_call
	mov x17, sp
	str x17, [x16]
	each str, kept
	each ldr, pattern
	ldr x16, =target
	ldr x16, [x16]
	blr x16
	each str, found
	each ldr, kept
	ldr x16, =return_address
	ldr x30, [x16]
	ret
#else
	ldr ip, =return_address
	str lr, [ip]
	ldr ip, =stack_at_call
	str sp, [ip]
	each stm, kept
	each ldm, pattern
	ldr ip, =target
	ldr ip, [ip]
	blx ip
	each stm, found
	each ldm, kept
	ldr ip, =return_address
	ldr pc, [ip]
#endif

	.data
	.balign 8
return_address:
	.quad 0
	.globl saved_bytes
saved_bytes:
	.long SAVED_BYTES

	.section .note.GNU-stack, "", %progbits
