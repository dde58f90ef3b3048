// SPDX-License-Identifier: GPL-2.0
// Inverts the first 256 bytes of MRAM into the next 256, and leaves the result at WRAM 0 too.
	.text
	move r0, 0
	ldma r0, r0, 31
next:
	lw r1, r0, 0
	not r1, r1
	sw r0, 0, r1
	add r0, r0, 4
	jltu r0, 256, next
	move r1, 0
	sdma r1, r0, 31
	stop
