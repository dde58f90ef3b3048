// SPDX-License-Identifier: MIT
// Variables of every size, for --set and --get. It adds up `words`, and logs the sum.
.include "runtime.inc"
.include "log.inc"

	.section .dpu_host
byte:	.byte 1
other:	.byte 2
half:	.short 3
sum:	.long 0
wide:	.quad 4
words:	.long 1, 2, 3, 4

	.section .mram.noinit
block:	.zero 64

	.text
	.globl main
main:
	move r0, 0
	move r1, 12
1:	lw r2, r1, words
	add r0, r0, r2
	add r1, r1, -4, pl, 1b
	sw zero, sum, r0
	printf "the sum is %d\n", r0
	jump r23
