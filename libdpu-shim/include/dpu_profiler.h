/* SPDX-License-Identifier: MIT */
/*
 * The library has no profiler: use `dpu-run --stats`, or the counts of dpu_inspect.h. These types
 * are here because some projects copy the vendor's private headers, which embed them.
 */
#ifndef DPU_PROFILER_H
#define DPU_PROFILER_H

#include <dpu_elf.h>
#include <dpu_error.h>
#include <dpu_types.h>

enum dpu_profiling_type_e {
	DPU_PROFILING_NOP,
	DPU_PROFILING_MCOUNT,
	DPU_PROFILING_STATS,
	DPU_PROFILING_SAMPLES,
	DPU_PROFILING_SECTIONS
};

struct _dpu_profiling_context_t {
	enum dpu_profiling_type_e enable_profiling;
	struct dpu_t *dpu;
};

typedef struct _dpu_profiling_context_t *dpu_profiling_context_t;

#endif
