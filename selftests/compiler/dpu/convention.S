// SPDX-License-Identifier: MIT
#define FRAME 16

	.data
	.globl from_assembly
from_assembly:
	.long 5

	.text
	.globl in_assembly, calls_c
in_assembly:
	add r0, r2, r0
	add r1, r3, r1
	jump r23

calls_c:
	sd r22, FRAME - 8, d22
	add r22, r22, FRAME
	move r0, 1
	move r2, 2
	move r3, 3
	move r1, 4
	move.u d4, 5
	move.s d6, -6
	sw r22, -12, 7
	sw r22, -16, 8
	call r23, in_c
	add r0, r0, r1
	lw r1, zero, only_for_assembly
	add r0, r0, r1
	ld d22, r22, -8
	jump r23
