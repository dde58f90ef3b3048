/* SPDX-License-Identifier: MIT */
#ifndef DPU_SHIM_ALLOCATION_H
#define DPU_SHIM_ALLOCATION_H

#include "libdpu-shim/rank/set.h"

/* What one call of dpu_alloc() gave. Its set points at @ranks. */
struct dpu_allocation {
	struct dpu_allocation *next;
	u32 nr_dpus;
	u32 nr_ranks;
	struct dpu_rank_t *ranks[];
};

static inline struct dpu_set_t dpu_allocation_set(struct dpu_allocation *allocation)
{
	return (struct dpu_set_t){ .kind = DPU_SET_RANKS,
				   .list = { allocation->nr_ranks, allocation->ranks } };
}

/**
 * struct dpu_allocated_rank - a rank, and its place in an allocation
 * @rank: what the application has a pointer to
 * @allocation: the set that it was allocated in
 * @first_index: how many DPUs come before it in that set
 * @description: what dpu_get_description() lends
 */
struct dpu_allocated_rank {
	struct dpu_rank_t rank;
	struct dpu_allocation *allocation;
	u32 first_index;
	dpu_description_t description;
};

static inline struct dpu_allocated_rank *dpu_allocated(struct dpu_rank_t *rank)
{
	return container_of(rank, struct dpu_allocated_rank, rank);
}

/*
 * Opens the rank at @site, with what every layer keeps for it. The caller then puts the DPUs to
 * use in &dpu_rank_t.enabled. Fails as &dpu_backend.open does.
 */
dpu_error_t dpu_rank_create(const struct dpu_backend *backend, const struct dpu_site *site,
			    const struct dpu_profile *profile, struct dpu_rank_t **rank);
/* Lets dpu_free() accept @allocation. */
void dpu_allocation_publish(struct dpu_allocation *allocation);
/* Frees one that is not published, and its ranks. Returns as dpu_free() does. */
dpu_error_t dpu_allocation_destroy(struct dpu_allocation *allocation);

/* Returns NULL when out of memory. */
struct _dpu_description_t *dpu_describe(const struct dpu_site *site,
					const struct dpu_profile *profile);

/* Of the sites from @sites[@nr_passed] on, moves the best to take next to that place. */
void dpu_pick_site(struct dpu_site *sites, u32 nr_passed, u32 count);
/* Disables @surplus DPUs, the ones that the vendor's library would. */
void dpu_disable_surplus(struct dpu_allocation *allocation, u32 surplus);

#endif
