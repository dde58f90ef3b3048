// SPDX-License-Identifier: MIT
// Never ends.
	.section .mram.noinit
big:	.zero 1 << 20

	.text
	.globl main
main:	jump main
