// SPDX-License-Identifier: MIT
// Writes one line to the log.
	.include "runtime.inc"
	.include "log.inc"

	.section .dpu_host
index:	.long 0

	.text
	.globl main
main:
	lw r0, zero, index
	printf "Hello from DPU %u!\n", r0
	jump r23
