// SPDX-License-Identifier: MIT
// Fills the whole of WRAM from the start of MRAM, inverts it, and copies it back.
	.set BLOCK_SIZE, 2048

.macro copy_all dma
	move r2, DPU_WRAM_SIZE
1:	add r2, r2, -BLOCK_SIZE
	\dma r2, r2, BLOCK_SIZE / 8 - 1
	jnz r2, 1b
.endm

	.text
	copy_all ldma
	move r2, DPU_WRAM_SIZE
1:	add r2, r2, -8
	ld d0, r2, 0
	not r0, r0
	not r1, r1
	sd r2, 0, d0
	jnz r2, 1b
	copy_all sdma
	stop
