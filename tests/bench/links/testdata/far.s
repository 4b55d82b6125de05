// A function of about 1 KiB. Given 0 it returns 7; otherwise it adds up four of its kind and two calls of labs.
.macro function self, next, other
	.section .text.part00000_\self, "ax"
	.balign 16
	.globl part00000_\self
	.type part00000_\self, %function
part00000_\self:
	.cfi_startproc
	cbnz x0, 1f
	mov x0, #7
	ret
1:	stp x19, x30, [sp, #-16]!
	.cfi_def_cfa_offset 16
	mov x19, #0
	.irp callee, part00000_\next, part00000_\other, peer00000_\next, peer00000_\other
	mov x0, #0
	bl \callee
	add x19, x19, x0
	.fill 56, 4, 0x8b0a0129 // add x9, x9, x10
	.endr
	.rept 2
	mov x0, #-7
	bl labs
	add x19, x19, x0
	.endr
	mov x0, x19
	ldp x19, x30, [sp], #16
	.cfi_def_cfa_offset 0
	ret
	.cfi_endproc
	.size part00000_\self, . - part00000_\self
.endm

	.text
start:	str x30, [sp, #-16]!
	mov x0, #1
	bl part00000_0
	ldr x30, [sp], #16
	b report

	.section .init_array, "aw"
	.balign 8
	.quad start

	.section .note.GNU-stack, ""
