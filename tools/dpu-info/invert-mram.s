// SPDX-License-Identifier: MIT
// Inverts the first `length` bytes of each stripe of MRAM, on every thread of the chip, and adds
// up what was there, mixed with its addresses. The sizes are those of info.h.
	.set NR_TASKLETS, DPU_NR_THREADS
	.set STACK_SIZE_DEFAULT, 8
	.include "runtime.inc"

	.set STRIPE_SHIFT, 20
	.set BLOCK_SHIFT, 10
	.set BLOCK_SIZE, 1 << BLOCK_SHIFT

	.section .dpu_host
length:	.long 0
sum:	.long 0

	.data
	.balign 8
blocks:	.zero NR_TASKLETS * BLOCK_SIZE

	mutex sum_lock

	.text
	.globl main
main:
	move r2, 0			// this tasklet's sum
	lsl r3, id, STRIPE_SHIFT	// its stripe
	lsl r4, id, BLOCK_SHIFT
	add r4, r4, blocks		// its buffer in WRAM
	add r5, r4, BLOCK_SIZE
next_stripe:
	move r6, r3			// the block's address in MRAM
	lw r7, zero, length
	add r7, r7, r3
next_block:
	ldma r4, r6, BLOCK_SIZE / 8 - 1
	move r8, r4			// the word's address in WRAM
	move r9, r6			// and in MRAM
next_word:
	ld d0, r8, 0
	xor r10, r1, r9
	add r2, r2, r10
	add r2, r2, r0
	not r0, r0
	not r1, r1
	sd r8, 0, d0
	add r8, r8, 8
	add r9, r9, 8
	jneq r8, r5, next_word

	sdma r4, r6, BLOCK_SIZE / 8 - 1
	move r6, r9
	jltu r6, r7, next_block
	add r3, r3, NR_TASKLETS << STRIPE_SHIFT
	move r0, DPU_MRAM_SIZE
	jltu r3, r0, next_stripe

	mutex_lock sum_lock
	lw r0, zero, sum
	add r0, r0, r2
	sw zero, sum, r0
	mutex_unlock sum_lock
	jump r23
