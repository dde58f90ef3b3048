// SPDX-License-Identifier: GPL-2.0
// Runs until the host makes the first word of WRAM non-zero, counting its turns in the second.
	.text
again:
	add r1, r1, 1
	sw zero, 4, r1
	lw r0, zero, 0
	jz r0, again
	stop
