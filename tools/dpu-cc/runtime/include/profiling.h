/* SPDX-License-Identifier: MIT */
/* Cycles that each tasklet spends in a section of code. Compile with -DDPU_PROFILING to count. */
#ifndef __DPU_PROFILING_H
#define __DPU_PROFILING_H

#include <attributes.h>
#include <dpu_characteristics.h>
#include <limits.h>

#ifndef NR_THREADS
#define NR_THREADS DPU_NR_THREADS
#endif

/* A tasklet's @start while it is outside the section. */
#define PROFILING_RESET_VALUE UINT32_MAX

typedef struct {
	uint32_t start[DPU_NR_THREADS], count[DPU_NR_THREADS];
} dpu_profiling_t;

/* Defines a section's counts, at file scope. When counting, the host can read them by name. */
#define PROFILING_INIT(name)                                                  \
	__PROFILING_PLACE dpu_profiling_t name = {                            \
		{ [0 ... DPU_NR_THREADS - 1] = PROFILING_RESET_VALUE }, { 0 } \
	}

#ifdef DPU_PROFILING
#define __PROFILING_PLACE __host
/* They set the performance counter to count cycles. Unless they alternate, the DPU faults. */
void profiling_start(dpu_profiling_t *__counts);
void profiling_stop(dpu_profiling_t *__counts);
#else
#define __PROFILING_PLACE
#define profiling_start(section) ((void)0)
#define profiling_stop(section) ((void)0)
#endif

#endif
