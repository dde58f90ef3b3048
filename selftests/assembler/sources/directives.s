// SPDX-License-Identifier: MIT
// Directives of a compiler's output, and a required macro parameter. None changes the code.
	.file "k.c"
	.file 1 "." "k.c"
.macro five reg:req
	move \reg, 5
.endm
	.section .dpu_host
answer:	.long 0
	.text
	.globl __bootstrap
__bootstrap:
	.cfi_startproc
	.cfi_def_cfa_offset 0
	.loc 1 2 0
	five r0
	sw zero, answer, r0
	stop
	.cfi_endproc
	.section .stack_sizes,"o",@progbits,.text
	.long __bootstrap
	.byte 0
	.section .debug_str,"MS",@progbits,1
	.asciz "k"
	.addrsig
