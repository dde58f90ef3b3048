// SPDX-License-Identifier: MIT
// Adds `step` to the first word of `data` and prints the sum. A step of -1 divides by zero.
	.include "runtime.inc"
	.include "log.inc"

	.section .mram.noinit
data:	.zero 64

	.section .dpu_host
step:	.long 0
	.balign 8
pair:	.long 1, -2

	.data
	.balign 8
word:	.zero 8

	.text
	.globl main
main:
	lw r1, zero, step
	jneq r1, -1, 1f
	fault 2
1:	move r2, word
	move r3, data
	ldma r2, r3, 0
	lw r0, r2, 0
	add r0, r0, r1
	sw r2, 0, r0
	sdma r2, r3, 0
	printf "sum %u\n", r0
	jump r23
