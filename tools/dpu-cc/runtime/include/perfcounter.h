/* SPDX-License-Identifier: MIT */
/* The performance counter, which all tasklets share. It has 36 bits, and reads in steps of 16. */
#ifndef __DPU_PERFCOUNTER_H
#define __DPU_PERFCOUNTER_H

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t perfcounter_t;

typedef enum _perfcounter_config_t {
	COUNT_SAME,
	COUNT_CYCLES,
	COUNT_INSTRUCTIONS,
	COUNT_NOTHING,
	/* v1B has a counter for each. On v1A, these two make the DPU fault. */
	COUNT_DISABLE_BOTH = 6,
	COUNT_ENABLE_BOTH,
} perfcounter_config_t;

/* Cycles in a second. The host sets it when it loads the program. */
extern const volatile uint32_t CLOCKS_PER_SEC;

/* Chooses what to count, and may start again from 0. Returns the count before the change. */
perfcounter_t perfcounter_config(perfcounter_config_t __mode, bool __reset);
perfcounter_t perfcounter_get(void);

typedef struct {
	perfcounter_t cycles, instr;
} perfcounter_pair_t;

/* Reads both counters, and leaves them running. */
perfcounter_pair_t perfcounter_get_both(bool __reset)
#ifndef __dpu_v1B__
	__attribute__((unavailable("it needs -mcpu=v1B")))
#endif
	;

#endif
