// SPDX-License-Identifier: MIT
	.section .dpu_host
answer:	.long 0
	.section .text.five,"ax",@progbits
five:	move r0, 5
	jump r23
	.text
	.globl __bootstrap
__bootstrap:
	call r23, five
	sw zero, answer, r0
	stop
