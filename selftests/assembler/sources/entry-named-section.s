// SPDX-License-Identifier: MIT
	.section .dpu_host
answer:	.long 0
	.section .text.give_up,"ax",@progbits
give_up:
	sw zero, answer, 99
	stop
	.section .text.__bootstrap,"ax",@progbits
	.globl __bootstrap
__bootstrap:
	jnz id, give_up
	sw zero, answer, 5
	stop
