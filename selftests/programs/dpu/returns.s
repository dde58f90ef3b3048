// SPDX-License-Identifier: MIT
// Tasklet i returns values[i]. Tasklet 0 first adds 3 + 2 + 1 into a variable that is not for hosts.
	.set NR_TASKLETS, 4
.include "runtime.inc"

	.data
	.balign 4
values:	.long 42, 42, 42, 42
hidden:	.long 0

	.text
	.globl main, add_up
main:
	move r14, r23
	jnz id, 2f
	move r1, 3
1:	call r23, add_up
	add r1, r1, -1, nz, 1b
2:	lw r0, id4, values
	jump r14

// The lines are those that a compiler might give, after it has moved code around.
	.file 1 "source/dma.c"
	.file 2 "source/a.c"
add_up:
	.loc 1 10
	lw r2, zero, hidden
	.loc 2 10
	move r3, r1
	.loc 1 10
	nop
	.loc 1 20
	nop
1:	add r2, r2, 1
	.loc 1 21
	add r3, r3, -1, nz, 1b
	sw zero, hidden, r2
	jump r23
