// SPDX-License-Identifier: MIT
// Adds up the first `input_size` bytes of `input`, which must be a multiple of 8.
// The tasklets take blocks in turn, and add their sums to `checksum` under a mutex.
.ifndef NR_TASKLETS
	.set NR_TASKLETS, 16
.endif
	.include "runtime.inc"

	.set BLOCK_SHIFT, 10
	.set BLOCK_SIZE, 1 << BLOCK_SHIFT

	.section .mram.noinit
input:	.zero 32 << 20

	.section .dpu_host
input_size:
	.long 0
checksum:
	.long 0

	.data
	.balign 8
blocks:	.zero NR_TASKLETS * BLOCK_SIZE

	barrier cleared
	mutex checksum_lock

	.text
	.globl main
main:
	move r0, 0			// this tasklet's sum
	jnz id, 1f
	sw zero, checksum, r0		// variables keep their values from the last launch
1:	barrier_wait cleared

	lsl r1, id, BLOCK_SHIFT		// the offset of its block in the input
	add r2, r1, blocks		// its place in WRAM
	lw r3, zero, input_size
	jgeu r1, r3, add_to_total
next_block:
	sub r4, r3, r1			// the bytes in this block
	jleu r4, BLOCK_SIZE - 1, 1f
	move r4, BLOCK_SIZE
	// A DMA's length, in words of 8 bytes less one, goes in the top byte of its WRAM address.
1:	add r5, r4, -8
	lsl_add r5, r2, r5, 24 - 3
	add r6, r1, input
	ldma r5, r6, 0

	add r5, r2, r4
next_bytes:
.irp offset, -4, -3, -2, -1
	lbu r6, r5, \offset
	add r0, r0, r6
.endr
	add r5, r5, -4
	jneq r5, r2, next_bytes

	add r1, r1, NR_TASKLETS * BLOCK_SIZE
	jltu r1, r3, next_block

add_to_total:
	mutex_lock checksum_lock
	lw r1, zero, checksum
	add r1, r1, r0
	sw zero, checksum, r1
	mutex_unlock checksum_lock
	jump r23
