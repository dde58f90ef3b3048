/* SPDX-License-Identifier: GPL-2.0 */
/* One struct program for each DPU program. */
	.section .rodata
	.irp name, invert, spin, fault, fill_registers, dump_registers
	.balign 8
	.globl program_\name
program_\name:
	.quad (2f - 1f) / 8
1:	.incbin "\name\().bin"
2:
	.endr

	.section .note.GNU-stack, "", @progbits
