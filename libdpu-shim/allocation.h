/* SPDX-License-Identifier: MIT */
#ifndef DPU_SHIM_ALLOCATION_H
#define DPU_SHIM_ALLOCATION_H

#include "libdpu-shim/transport/transport.h"

/* What one call of dpu_alloc() gave. Its set points at @ranks. */
struct dpu_allocation {
	struct dpu_allocation *next;
	u32 nr_dpus;
	u32 nr_ranks;
	struct dpu_rank_t *ranks[];
};

/*
 * Takes the rank at @site, sending it nothing. The caller puts the DPUs to use in
 * &dpu_rank_t.enabled before dpu_rank_start(). Fails as &dpu_backend.open does.
 */
dpu_error_t dpu_rank_open(const struct dpu_backend *backend, const struct dpu_site *site,
			  const struct dpu_profile *profile, struct dpu_rank_t **rank);
/* Resets the rank, or with disableResetOnAlloc takes it over as it is. */
dpu_error_t dpu_rank_start(struct dpu_rank_t *rank);
/* Its queue must be drained. */
void dpu_rank_close(struct dpu_rank_t *rank);

struct dpu_clock dpu_site_clock(const struct dpu_site *site, const struct dpu_profile *profile);
/* Returns NULL when out of memory. */
struct _dpu_description_t *dpu_describe(const struct dpu_site *site,
					const struct dpu_profile *profile);

/* Of the sites from @sites[@nr_passed] on, moves the best to take next to that place. */
void dpu_pick_site(struct dpu_site *sites, u32 nr_passed, u32 count);
/* Disables @surplus DPUs, the ones that the vendor's library would. */
void dpu_disable_surplus(struct dpu_allocation *allocation, u32 surplus);

#endif
