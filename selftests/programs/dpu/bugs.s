// SPDX-License-Identifier: MIT
// Goes wrong in the way that `bug` picks. Tasklet 1 is the culprit wherever one is enough.
	.set NR_TASKLETS, 3
	.set STACK_SIZE_DEFAULT, 64
.include "runtime.inc"
.include "log.inc"

	mutex lock
	barrier meeting

	.section .dpu_host
bug:	.long 0

	.data
	.balign 8
buffer:	.zero 8
shared:	.long 0

	.section .mram
written:	.zero 16
	.section .mram.noinit
unwritten:	.zero 8

	.text
	.globl main, divide, runaway, overflow, misalign, read_unwritten, skip_barrier, lock_twice
	.globl race
main:
	move r14, r23
	lw r0, zero, bug
	jeq r0, 6, skip_barrier
	jeq r0, 8, race
	jneq id, 1, .Lend
	printf "before\n"
	jneq r0, 1, . + 2
	call r23, divide // the faulty call
	jeq r0, 2, runaway
	jeq r0, 3, overflow
	jeq r0, 4, misalign
	jeq r0, 5, read_unwritten
	jeq r0, 7, lock_twice
.Lend:
	jump r14

divide:
	move r5, 0xabcdef
	fault 2 // the divisor is zero
	jump r23

runaway:
	jump runaway // for ever

overflow:
	add r22, r22, 72 // too deep
	add r22, r22, -72
	jump r14

misalign:
	move r0, buffer
	move r1, written + 4
	ldma r0, r1, 0
	jump r14

read_unwritten:
	move r0, buffer
	move r1, unwritten
	ldma r0, r1, 0
	jump r14

skip_barrier:
	jeq id, 1, .Lend
	barrier_wait meeting
	jump r14

lock_twice:
	mutex_lock lock
	mutex_lock lock
	jump r14

race:
	jeq id, 2, .Lend
	jeq id, 1, 1f
	sw zero, shared, 1 // the unguarded store
	jump r14
1:	lw r0, zero, shared // the unguarded load
	jump r14
