// SPDX-License-Identifier: MIT
// A known amount of work: 2 + 2 * 100 instructions in `hot`, and 7 in `main`.
	.data
buffer:	.zero 32

	.text
	.globl main, hot
main:
	move r0, buffer
	move r1, 0
	sdma r0, r1, 3
	ldma r0, r1, 1
	ldma r0, r1, 0
	call r23, hot
	stop
hot:
	move r2, 100
1:	nop
	add r2, r2, -1, nz, 1b
	jump r23
