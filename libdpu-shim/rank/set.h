/* SPDX-License-Identifier: MIT */
/* Either kind of set, seen as a list of ranks and the DPUs that it has in each. */
#ifndef DPU_SHIM_SET_H
#define DPU_SHIM_SET_H

#include "libdpu-shim/rank/rank.h"

/* Refuses an unknown kind, a disabled DPU and a parent process's ranks. Call it first. */
dpu_error_t dpu_set_check(struct dpu_set_t set);

/* What is known of the DPUs of @set, which it checks and locks itself. */
dpu_error_t dpu_set_status(struct dpu_set_t set, bool *done, bool *fault);

/* For a public call that acts at once. These check what it was given, and then lock the rank. */
dpu_error_t dpu_enter_rank(struct dpu_rank_t *rank);
dpu_error_t dpu_enter_dpu(struct dpu_t *dpu);
/* Unlocks it, and returns @result. */
dpu_error_t dpu_leave(struct dpu_rank_t *rank, dpu_error_t result);

static inline u32 dpu_set_nr_ranks(struct dpu_set_t set)
{
	return set.kind == DPU_SET_DPU ? 1 : set.list.nr_ranks;
}

static inline struct dpu_rank_t *dpu_set_rank(struct dpu_set_t set, u32 index)
{
	return set.kind == DPU_SET_DPU ? set.dpu->rank : set.list.ranks[index];
}

static inline u64 dpu_set_dpus(struct dpu_set_t set, u32 index)
{
	if (set.kind == DPU_SET_DPU)
		return BIT_ULL(set.dpu->number);
	return set.list.ranks[index]->enabled;
}

#endif
