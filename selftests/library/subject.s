// SPDX-License-Identifier: MIT
// What the library's tests launch. A run waits while `gate` is set, and faults if `crash` is. Then
// it counts itself in `runs`, and copies the start of `buffer` to `echo` and to `mirror`.
	.set ECHO_SIZE, 256

	.section .mram.noinit
buffer:	.zero 1 << 20
mirror:	.zero ECHO_SIZE

	.section .dpu_host
	.balign 8
echo:	.zero ECHO_SIZE
words:	.zero 256
gate:	.long 0
crash:	.long 0
runs:	.long 0

	.text
	.globl main
main:
	lw r0, zero, gate
	jnz r0, main
	lw r0, zero, crash
	jz r0, 1f
	fault 2
1:	lw r0, zero, runs
	add r0, r0, 1
	sw zero, runs, r0

	move r0, echo
	move r1, buffer
	ldma r0, r1, ECHO_SIZE / 8 - 1
	move r1, mirror
	sdma r0, r1, ECHO_SIZE / 8 - 1
	stop true, main
