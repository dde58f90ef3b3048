// SPDX-License-Identifier: MIT
// Reads the last word of `input` and a word of `table`, and writes their sum over the first word
// of `input`.
	.include "runtime.inc"
	.set INPUT_SIZE, 8 << 20

	.section .mram
	.globl table
table:	.rept 8192
	.quad 7
	.endr

	.section .mram.noinit
	.globl input
input:	.zero INPUT_SIZE

	.data
	.balign 8
word:	.zero 8

	.text
	.globl main
main:	move r2, word
	move r3, input + INPUT_SIZE - 8
	ldma r2, r3, 0
	lw r0, r2, 0
	move r3, table + 8000
	ldma r2, r3, 0
	lw r1, r2, 0
	add r0, r0, r1
	sw r2, 0, r0
	move r3, input
	sdma r2, r3, 0
	jump r23
