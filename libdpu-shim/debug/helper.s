// SPDX-License-Identifier: MIT
// Moves the registers, flags and locks of a DPU to or from WRAM, for registers.c. Every thread is
// booted into it. Saving disturbs them, so it goes on into restoring. It runs on either chip.

// struct exchange: rows of 8 bytes for each thread, indexed by id8.
.set THREADS, 24
.set ROW, 8 * THREADS
.set FLAGS, 12 * ROW
.set LOCKS, FLAGS + ROW
.set NR_LOCKS, LOCKS + 256

.text
	// The host copies one of these two to address 0.
	jump save
	jump restore
	// It makes each of these a stop that leaves one thread at its own pc.
exits:
.rept THREADS
	stop
.endr

save:
.irp pair, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22
	sd id8, \pair / 2 * ROW, d\pair
.endr
	// With a zero result, xz is the zero flag as it was.
	or r0, zero, 0, xz
	addc r1, zero, 0
	sd id8, FLAGS, d0

	jnz id, reload
	lw r0, zero, NR_LOCKS
probe_lock:
	add r0, r0, -1
	move r1, 1
	acquire r0, 0, nz, note_lock
	move r1, 0
note_lock:
	sb r0, LOCKS, r1
	jnz r0, probe_lock

restore:
	jnz id, reload
	lw r0, zero, NR_LOCKS
set_lock:
	add r0, r0, -1
	lbu r1, r0, LOCKS
	acquire r0, 0, true, . + 1
	jnz r1, next_lock
	release r0, 0, nz, next_lock
next_lock:
	jnz r0, set_lock

reload:
	ld d0, id8, FLAGS
	add zero, r1, -1
	xor zero, r0, 1
	// Nothing from here on changes a flag.
.irp pair, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22
	ld d\pair, id8, \pair / 2 * ROW
.endr
	jump id, exits

// registers.c takes exactly HELPER_SIZE instructions.
.org 80
