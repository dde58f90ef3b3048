/* SPDX-License-Identifier: MIT */
/* A preset only writes tests, in the words of a file. */
#ifndef DPU_BENCH_PRESETS_H
#define DPU_BENCH_PRESETS_H

#include "tools/dpu-bench/topology.h"

/* @size stands in for BYTES when that is not given. */
struct preset {
	const char *name;
	const char *help;
	u32 size;
	void (*write)(FILE *tests, const struct dpu_shim_rank *rank);
};

/* Ends with a NULL name. */
extern const struct preset presets[];

void plan_from_preset(struct plan *plan, const struct preset *preset);

#endif
