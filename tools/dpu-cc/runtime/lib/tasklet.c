// SPDX-License-Identifier: MIT
/* What a program can measure: its stack, and the performance counter. */
#define DPU_PROFILING
#include <defs.h>
#include <dpuruntime.h>
#include <perfcounter.h>
#include <profiling.h>

#include "types.h"

/* `time` gives the counter without its low bits. */
#define COUNTER_SHIFT 4
/* A mode of v1B. COUNT_DISABLE_BOTH shows the instructions. */
#define SHOW_CYCLES 5

const volatile u32 CLOCKS_PER_SEC;

/* It has no frame of its own, so r22 is where the caller's ends. */
__attribute__((naked)) int check_stack(void)
{
	__asm__("ld d0, id8, %0\n"
		"add r0, r0, r1\n"
		"sub r0, r0, r22\n"
		"asr r0, r0, 2\n"
		"jump r23"
		:
		: "i"(__sys_thread_stack_table_ptr));
}

perfcounter_t perfcounter_get(void)
{
	u32 count;

	__builtin_time_r(count);
	return (u64)count << COUNTER_SHIFT;
}

perfcounter_t perfcounter_config(perfcounter_config_t mode, bool reset)
{
	u32 count;

#ifndef __dpu_v1B__
	if (mode > COUNT_NOTHING)
		__dpu_fault(__FAULT_PFM_COUNTER_INCOMPATIBILITY__);
#endif
	__builtin_time_cfg_rr(count, mode << 1 | reset);
	return (u64)count << COUNTER_SHIFT;
}

#ifdef __dpu_v1B__
perfcounter_pair_t perfcounter_get_both(bool reset)
{
	perfcounter_pair_t both;

	perfcounter_config(COUNT_DISABLE_BOTH, false);
	both.instr = perfcounter_config(SHOW_CYCLES, false);
	both.cycles = perfcounter_config(COUNT_ENABLE_BOTH, reset);
	return both;
}
#endif

void profiling_start(dpu_profiling_t *counts)
{
	if (counts->start[me()] != PROFILING_RESET_VALUE)
		__dpu_fault(__FAULT_ALREADY_PROFILING__);
	counts->start[me()] = perfcounter_config(COUNT_CYCLES, false);
}

void profiling_stop(dpu_profiling_t *counts)
{
	u32 now = perfcounter_get(), start = counts->start[me()];

	if (start == PROFILING_RESET_VALUE)
		__dpu_fault(__FAULT_NOT_PROFILING__);
	counts->count[me()] += now - start;
	counts->start[me()] = PROFILING_RESET_VALUE;
}
