/* SPDX-License-Identifier: MIT */
#ifndef DPU_SHIM_SEARCH_H
#define DPU_SHIM_SEARCH_H

#include "libdpu-shim/api/allocation.h"

/**
 * struct dpu_request - what a call of dpu_alloc() asks for
 * @profile: its settings
 * @count: how many are wanted, or DPU_ALLOCATE_ALL
 * @in_ranks: @count is of ranks, not of DPUs
 */
struct dpu_request {
	struct dpu_profile profile;
	u32 count;
	bool in_ranks;
};

/* What another search would find, after one that failed. */
enum dpu_prospect {
	DPU_PROSPECT_NONE,
	/* Enough, once their owners have freed some ranks. */
	DPU_PROSPECT_LATER,
	/* Perhaps enough: another search took a rank that this one had chosen, and may fail too. */
	DPU_PROSPECT_AT_ONCE,
};

/*
 * Opens enough ranks for @request, with all their usable DPUs enabled. If those that are free
 * cannot meet it, opens none. Fails quietly.
 */
dpu_error_t dpu_search(const struct dpu_request *request, struct dpu_allocation **allocation,
		       enum dpu_prospect *prospect);

#endif
