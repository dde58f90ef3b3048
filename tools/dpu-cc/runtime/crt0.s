// SPDX-License-Identifier: MIT
// The start of every program that the compiler links: the stacks, and the code that calls main()
// on each tasklet. The host starts thread 0, and each thread starts the next.

.macro by_default name, value
	.globl \name
	.ifndef \name
		.set \name, \value
	.endif
.endm

	by_default NR_TASKLETS, 1
	by_default STACK_SIZE_DEFAULT, 1024
.if NR_TASKLETS > DPU_NR_THREADS || NR_TASKLETS < 1
	.error "-DNR_TASKLETS takes 1 to 24 for v1A, and 1 to 16 for v1B"
.endif

// Adds a thread's stack, and its row of the table: a size and a base.
.macro stack_of thread
	.if \thread >= NR_TASKLETS
		.set STACK_SIZE_TASKLET_\thread, 0
	.endif
	by_default STACK_SIZE_TASKLET_\thread, STACK_SIZE_DEFAULT
	.if STACK_SIZE_TASKLET_\thread % 8 || STACK_SIZE_TASKLET_\thread < 0
		.error "-DSTACK_SIZE_DEFAULT and -DSTACK_SIZE_TASKLET_n take a multiple of 8 bytes"
	.endif
	.section .data.stacks
	.globl __sys_stack_thread_\thread
__sys_stack_thread_\thread:
	.zero STACK_SIZE_TASKLET_\thread
	.section .data.__sys_zero
	.long STACK_SIZE_TASKLET_\thread, __sys_stack_thread_\thread
.endm

	.globl __sys_null_pointer, __stdout_buffer_state, __sys_thread_stack_table_ptr
	.globl __sw_cache_buffer, __sys_heap_pointer_reset, __sys_heap_pointer_end
	.globl __atomic_start_addr, __atomic_used_addr, __bootstrap, __sys_end

	// No variable is at address 0.
	.section .data.__sys_zero
__sys_null_pointer:
	.quad 0
__stdout_buffer_state:
	.quad 0
__sys_thread_stack_table_ptr:
.irp thread, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	stack_of \thread
.endr
.if DPU_NR_THREADS > 16
	.irp thread, 16, 17, 18, 19, 20, 21, 22, 23
		stack_of \thread
	.endr
.endif

	// Loads and stores through MRAM pointers pass through here.
	.section .data.sw_cache
__sw_cache_buffer:
	.zero 8 * NR_TASKLETS

	.section .data.heap_pointer_reset
__sys_heap_pointer_reset:
	.set __sys_heap_pointer_end, DPU_WRAM_SIZE

	// On v1A, programs have only the bits from 200 up. The compiler adds __atomic_end_addr.
	.section .atomic
__atomic_start_addr:
	.zero 200 * !DPU_V1B
__atomic_used_addr:

	.section .text.__bootstrap
	.type __sys_end, @notype
__bootstrap:
	jnz id, 2f
	// Empty the log, and free the locks that the last launch left held.
	sd zero, __stdout_buffer_state, 0
	move r0, __atomic_end_addr - __atomic_used_addr, z, 2f
1:	release r0, __atomic_used_addr - 1, nz, . + 1
	add r0, r0, -1, nz, 1b
2:	jeq id, NR_TASKLETS - 1, 3f
	boot id, 1
3:	lw r22, id8, __sys_thread_stack_table_ptr + 4
	call r23, main
__sys_end:
	stop true, __sys_end
