// SPDX-License-Identifier: GPL-2.0
// Fills every register of the thread with ones.
	.text
	move.s d0, -1
	move.s d2, -1
	move.s d4, -1
	move.s d6, -1
	move.s d8, -1
	move.s d10, -1
	move.s d12, -1
	move.s d14, -1
	move.s d16, -1
	move.s d18, -1
	move.s d20, -1
	move.s d22, -1
	stop
