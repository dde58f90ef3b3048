// SPDX-License-Identifier: MIT
// Start-up, mutexes and barriers. Include this before any code. It calls `main` on NR_TASKLETS
// threads, with the stack pointer in r22 and the return address in r23.
//
// Set NR_TASKLETS and STACK_SIZE_DEFAULT first to change them. The macros keep every register,
// but not the flags; barrier_wait uses the 8 bytes at r22.

.ifndef NR_TASKLETS
	.set NR_TASKLETS, 1
.endif
.ifndef STACK_SIZE_DEFAULT
	.set STACK_SIZE_DEFAULT, 1024
.endif
.if NR_TASKLETS < 1 || NR_TASKLETS > DPU_NR_THREADS
	.error "NR_TASKLETS must be 1 to 24 on v1A, and 1 to 16 on v1B"
.endif
.if STACK_SIZE_DEFAULT % 8
	.error "STACK_SIZE_DEFAULT must be a multiple of 8"
.endif

// Where the vendor's programs have their first lock.
.if DPU_V1B
	.set .Lfirst_lock, 0
.else
	.set .Lfirst_lock, 200
.endif
	.section .atomic
	.org .Lfirst_lock

	.data
	.globl __sys_null_pointer, __stdout_buffer_state, __sys_thread_stack_table_ptr
__sys_null_pointer:
	.zero 8
__stdout_buffer_state:
	.zero 8

// The size and the base of each thread's stack.
__sys_thread_stack_table_ptr:
.irp thread, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23
	.if \thread < DPU_NR_THREADS
		.globl STACK_SIZE_TASKLET_\thread, __sys_stack_thread_\thread
		.set STACK_SIZE_TASKLET_\thread, STACK_SIZE_DEFAULT * !(\thread >= NR_TASKLETS)
		.long STACK_SIZE_TASKLET_\thread, __sys_stack_thread_\thread
		.pushsection .data.stacks
__sys_stack_thread_\thread:
		.zero STACK_SIZE_TASKLET_\thread
		.popsection
	.endif
.endr

// WRAM is free from here on.
	.section .data.heap_pointer_reset
	.globl __sys_heap_pointer_reset
__sys_heap_pointer_reset:

	.text
	.globl __bootstrap, __sys_end
	.type __sys_end, @notype
__bootstrap:
	jnz id, __sys_start_thread
	sd zero, __stdout_buffer_state, 0
	// A fault in the last launch may have left locks held.
	move r0, DPU_NR_ATOMIC_BITS - .Lfirst_lock
__sys_atomic_bit_clear:
	release r0, .Lfirst_lock - 1, nz, . + 1
	add r0, r0, -1, nz, __sys_atomic_bit_clear
__sys_start_thread:
	jeq id, NR_TASKLETS - 1, . + 2
	boot id, 1
	lw r22, id8, __sys_thread_stack_table_ptr + 4
	call r23, main
__sys_end:
	stop true, __sys_end

.macro mutex name
	.pushsection .atomic
\name:
	.zero 1
	.popsection
.endm

.macro mutex_lock name
	acquire zero, \name, nz, .
.endm

.macro mutex_unlock name
	release zero, \name, nz, . + 1
.endm

// A barrier is a word with a bit for each thread that sleeps on it.
.macro barrier name, count = NR_TASKLETS
	mutex \name\().lock
	.set \name\().count, \count
	.pushsection .data
	.balign 4
\name:
	.long 0
	.popsection
.endm

.macro barrier_wait name
	sd r22, 0, d0
	mutex_lock \name\().lock
	lw r0, zero, \name
	cao r1, r0
	jeq r1, \name\().count - 1, .Llast\@

	move r1, id
	lsl r1, one, r1
	or r0, r0, r1
	sw zero, \name, r0
	mutex_unlock \name\().lock
	stop
	jump .Lpassed\@

	// The last to arrive wakes the others. `resume` fails until its thread is really asleep.
.Lwake\@:
	clz r1, r0
	sub r1, 31, r1
	resume r1, 0, nz, .
	lsl r1, one, r1
	xor r0, r0, r1
.Llast\@:
	jnz r0, .Lwake\@
	sw zero, \name, r0
	mutex_unlock \name\().lock
.Lpassed\@:
	ld d0, r22, 0
.endm
