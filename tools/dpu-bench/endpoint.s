// SPDX-License-Identifier: MIT
// The DPUs' end of dpu-bench: all of MRAM, and a buffer in WRAM. When launched, it hashes the
// MRAM in `range`, an address and a size, so that the host need not read it back.
	.set BLOCK_SIZE, 1024

	.section .dpu_host
	.balign 8
buffer:	.zero 32 << 10
range:	.long 0, 0
hash:	.long 0

	.data
	.balign 8
block:	.zero BLOCK_SIZE

	.text
	.globl __bootstrap
__bootstrap:
	move r0, 0
	lw r1, zero, range
	lw r2, zero, range + 4
next_block:
	move r3, r2			// the bytes in this block
	jleu r3, BLOCK_SIZE - 1, 1f
	move r3, BLOCK_SIZE
1:	add r4, r3, -8			// its length goes in the top byte of the WRAM address
	lsl r4, r4, 24 - 3
	add r4, r4, block
	ldma r4, r1, 0

	move r4, 0
next_word:
	lw r5, r4, block
	lsl_add r0, r0, r0, 5
	add r0, r0, r5
	add r4, r4, 4
	jneq r4, r3, next_word

	add r1, r1, r3
	sub r2, r2, r3, nz, next_block
	sw zero, hash, r0
	stop
