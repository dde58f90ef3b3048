// SPDX-License-Identifier: MIT
// Written for release 0.1.0, and never to be edited: release-0.1.txt is what that release made of
// it. It uses all of that release's language, and each habit that a linker would read otherwise.
	.set NR_TASKLETS, 1
	.equ SHIFTED, 1 << 2 + 1
MASKED = 6 + 2 & 0b1100 | 010 ^ 'a' % 5

.macro store where, value = -16 >> 2
	sw zero, \where, \value
.endm
.macro run statement, rest:vararg
	.ifb \rest
		\statement
	.else
		\statement, \rest
	.endif
.endm
.macro count_down reg
.Lagain\@:
	add \reg, \reg, -1, ?nz, .Lagain\@
.endm

	.data
first:	.byte 1, 2, 3
	.section .rodata
	.half 0x504
text:	.ascii "\x414\101", "\n"; .asciz "a"; .string "b"
	.bss
	.balign 4
zeroed:	.zero 4; .space 2; .skip 2
	.data
	.p2align 3
wide:	.fill 1, 8, -2; .quad 5; .8byte 6
	.align 4; .word 7; .4byte 8; .2byte 9; .short 10
last:
	.section .dpu_host
	.globl results
	.type results, @object
results: .zero 40
	.size results, . - results
	.pushsection .atomic
	.org 200
lock:	.zero 1
	.popsection
	.section .mram.noinit, "aw"
scratch: .zero 12
	.section .mram
	.weak table
table:	.long 3 * (1 < 2), DPU_NR_THREADS

	.section .text.start
	.globl main
main:	store results, SHIFTED
	store results + 4
	run move r0, MASKED
	.text
	/* The start runs on into this. */
	SW zero, results + 8, R0
	call r23, c
	jump 7
	fault 1
	.section .text.more
	move r1, 3
	count_down r1
.irp n, 0, 1
	lw r\n, zero, first + 4 * \n
	store results + 12 + 4 * \n, r\n
.endr
.ifdef undefined
	.error "not taken"
.elseif DPU_V1B == 0
	.rept 2
	add r1, r1, 1
	.endr
.endif
	store results + 20, r1
	store results + 24, last - first
	stop
	.text
c:	acquire zero, lock, nz, .
1:	release zero, lock, nz, 1f
1:	jump r23
