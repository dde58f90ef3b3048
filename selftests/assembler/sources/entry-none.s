// SPDX-License-Identifier: MIT
// The SDK would add its start-up code, which calls main.
	.section .dpu_host
answer:	.long 0
	.text
	.globl main
main:	sw zero, answer, 5
	jump r23
