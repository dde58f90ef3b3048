// SPDX-License-Identifier: MIT
/* The ranks that this process holds: putting each together, and freeing them. */
#include "libdpu-shim/api/allocation.h"
#include "libdpu-shim/base/fork.h"
#include "libdpu-shim/debug/debug.h"
#include "libdpu-shim/queue/job.h"

/* Under the process's lock. */
static struct dpu_allocation *allocations;

/* Its queue must be empty. */
static void destroy_rank(struct dpu_rank_t *rank)
{
	if (rank->queue)
		dpu_queue_destroy(rank->queue);

	dpu_lock_rank(rank);
	dpu_debug_close(rank);
	dpu_unlock_rank(rank);

	dpu_rank_close(rank);
	dpu_free_description(dpu_allocated(rank)->description);
	free(dpu_allocated(rank));
}

dpu_error_t dpu_rank_create(const struct dpu_backend *backend, const struct dpu_site *site,
			    const struct dpu_profile *profile, struct dpu_rank_t **rank)
{
	struct dpu_allocated_rank *made = calloc(1, sizeof(*made));
	dpu_error_t error;

	if (!made)
		return dpu_out_of_memory();
	error = dpu_rank_open(&made->rank, backend, site, profile);
	if (error) {
		free(made);
		return error;
	}
	made->rank.queue = dpu_queue_create(&made->rank);
	made->description = dpu_describe(site, profile);
	if (!made->rank.queue || !made->description) {
		destroy_rank(&made->rank);
		return dpu_out_of_memory();
	}
	*rank = &made->rank;
	return DPU_OK;
}

void dpu_allocation_publish(struct dpu_allocation *allocation)
{
	dpu_lock_process();
	allocation->next = allocations;
	allocations = allocation;
	dpu_unlock_process();
}

dpu_error_t dpu_allocation_destroy(struct dpu_allocation *allocation)
{
	dpu_error_t error = dpu_queues_finish(dpu_allocation_set(allocation));

	for (u32 i = 0; i < allocation->nr_ranks; i++)
		destroy_rank(allocation->ranks[i]);
	free(allocation);
	return error;
}

static bool is_called_back(const struct dpu_allocation *allocation)
{
	for (u32 i = 0; i < allocation->nr_ranks; i++) {
		if (dpu_queue_is_own_thread(allocation->ranks[i]->queue))
			return true;
	}
	return false;
}

/* Frees the allocation that is @set, or that has @rank alone. Either may be stale: only compare. */
static dpu_error_t free_matching(struct dpu_set_t set, const struct dpu_rank_t *rank)
{
	const char *refusal = "only a whole allocation can be freed, and only once";
	struct dpu_allocation *found = NULL;

	dpu_lock_process();
	for (struct dpu_allocation **link = &allocations; *link; link = &(*link)->next) {
		struct dpu_allocation *allocation = *link;

		if (set.kind != DPU_SET_RANKS || allocation->nr_ranks != set.list.nr_ranks ||
		    (allocation->ranks != set.list.ranks && allocation->ranks[0] != rank))
			continue;
		if (dpu_is_inherited(allocation->ranks[0])) {
			refusal = DPU_INHERITED;
		} else if (is_called_back(allocation)) {
			refusal = "a callback cannot free its own allocation";
		} else {
			found = allocation;
			*link = allocation->next;
		}
		break;
	}
	dpu_unlock_process();

	if (!found)
		return dpu_fail(DPU_ERR_INVALID_DPU_SET, "%s", refusal);
	return dpu_allocation_destroy(found);
}

dpu_error_t dpu_free(struct dpu_set_t set)
{
	return free_matching(set, NULL);
}

dpu_error_t dpu_free_rank(struct dpu_rank_t *rank)
{
	return free_matching(dpu_set_from_rank(&rank), rank);
}
