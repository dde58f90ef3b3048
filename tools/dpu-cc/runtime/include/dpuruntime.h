/* SPDX-License-Identifier: MIT */
/* The runtime's own parts, for programs that build their own synchronisation or allocators. */
#ifndef __DPU_DPURUNTIME_H
#define __DPU_DPURUNTIME_H

#include <built_ins.h>
#include <dpuconst.h>
#include <dpufault.h>
#include <macro_utils.h>
#include <stdint.h>

#define unreachable() __builtin_unreachable()
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define count_population(word) __builtin_popcount(word)
#define count_leading_zeros(word) __builtin_clz(word)

/* Below, @offset and @target are strings of assembly, such as "0" and these two. */
#define __AT_THIS_INSTRUCTION "."
#define __AT_NEXT_INSTRUCTION ". + 1"

/* Puts the caller to sleep. __resume() wakes a tasklet, and first waits for it to be asleep. */
#define __stop() __builtin_stop_ci("false", "0")
#define __stop_at(target) __builtin_stop_ci("true", target)
#define __resume(tasklet, offset) __builtin_resume_rici(tasklet, offset, "nz", ".")

#define __acquire(bit, offset) __builtin_acquire_rici(bit, offset, "nz", ".")
#define __release(bit, offset, target) __builtin_release_rici(bit, offset, "nz", target)

/* Each thread's stack. It grows upwards from @stack_ptr. */
typedef struct {
	uint32_t stack_size, stack_ptr;
} thread_stack_t;
extern thread_stack_t __sys_thread_stack_table_ptr[];
#define __SP_TABLE__ __sys_thread_stack_table_ptr

/* The heap lies between the addresses of the first two. The third holds its first free address. */
extern unsigned int __sys_heap_pointer_reset;
extern const unsigned int __sys_heap_pointer_end;
extern volatile unsigned int __sys_heap_pointer;
#define __INITIAL_HEAP_POINTER __sys_heap_pointer_reset
#define __HEAP_POINTER_END __sys_heap_pointer_end
#define __HEAP_POINTER __sys_heap_pointer

/*
 * A wait queue is the number of the last tasklet to join it. This table gives each sleeper's
 * successor, and that of the last is the first.
 */
extern unsigned char __sys_wq_table[];
#define __WAIT_QUEUE_TABLE __sys_wq_table
#define __EMPTY_WAIT_QUEUE 0xff

/* Where a tasklet goes when main() returns, with the result in r0. */
void __sys_end(void);

#define __STDOUT_BUFFER_STATE __stdout_buffer_state
/* Assembly functions start with this for the vendor's profiler. */
#define __ADD_PROFILING_ENTRY__ "\n"

#endif
