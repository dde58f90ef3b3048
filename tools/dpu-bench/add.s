// SPDX-License-Identifier: MIT
// sum[i] = a[i] + b[i], for the first `nr_elements` 32-bit words, which must be an even number.
// The tasklets take blocks in turn: in from MRAM, added in WRAM, and out again.
.ifndef NR_TASKLETS
	.set NR_TASKLETS, 16
.endif
	.include "runtime.inc"

	.set VECTOR_SIZE, 16 << 20
	.set BLOCK_SHIFT, 9
	.set BLOCK_SIZE, 1 << BLOCK_SHIFT

	.section .mram.noinit
a:	.zero VECTOR_SIZE
b:	.zero VECTOR_SIZE
sum:	.zero VECTOR_SIZE

	.section .dpu_host
nr_elements:
	.long 0

	.data
	.balign 8
a_blocks:
	.zero NR_TASKLETS * BLOCK_SIZE
b_blocks:
	.zero NR_TASKLETS * BLOCK_SIZE

	.text
	.globl main
main:
	lsl r0, id, BLOCK_SHIFT		// the offset of this tasklet's place in WRAM
	move r1, r0			// the offset of its block in the vectors
	lw r2, zero, nr_elements
	lsl r2, r2, 2
	jgeu r1, r2, done
next_block:
	sub r3, r2, r1			// the bytes in this block
	jleu r3, BLOCK_SIZE, 1f
	move r3, BLOCK_SIZE
	// A DMA's length, in words of 8 bytes less one, goes in the top byte of its WRAM address.
1:	add r4, r3, -8
	lsl_add r4, r0, r4, 24 - 3
	add r5, r4, b_blocks
	add r6, r1, b
	ldma r5, r6, 0
	add r4, r4, a_blocks
	add r6, r1, a
	ldma r4, r6, 0

	add r5, r0, r3
next_pair:
	add r5, r5, -8
	ld d6, r5, a_blocks
	ld d8, r5, b_blocks
	add r6, r6, r8
	add r7, r7, r9
	sd r5, a_blocks, d6
	jneq r5, r0, next_pair

	add r6, r1, sum
	sdma r4, r6, 0
	add r1, r1, NR_TASKLETS * BLOCK_SIZE
	jltu r1, r2, next_block
done:
	jump r23
