/* SPDX-License-Identifier: MIT */
/* The ranks that the library's profile selects, and the host's NUMA nodes. */
#ifndef DPU_BENCH_TOPOLOGY_H
#define DPU_BENCH_TOPOLOGY_H

#include <dpu_shim.h>

#include "tools/dpu-bench/plan.h"

struct topology {
	struct dpu_shim_rank ranks[MAX_RANKS];
	unsigned int nr_ranks;
	bool simulated;
	/* "simulator", "emulated" or "hardware": the label of each result. */
	const char *device;
};

extern struct topology topology;

void topology_read(void);
void topology_print(void);
const struct dpu_shim_rank *find_rank(u32 number);
bool node_exists(u32 node);
/* Pages of @memory that are touched from now on come from @node. */
void bind_to_node(void *memory, size_t size, u32 node);

#endif
