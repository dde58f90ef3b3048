// SPDX-License-Identifier: MIT
/* dpu_alloc() and its kin: searching until ranks are found, and making them ready. */
#include <unistd.h>

#include "libdpu-shim/api/search.h"
#include "libdpu-shim/base/thread.h"
#include "libdpu-shim/debug/debug.h"
#include "libdpu-shim/queue/job.h"

/* The pause between two searches doubles from the first of these to the second. */
#define FIRST_PAUSE_NS (25 * NSEC_PER_MSEC)
#define LONGEST_PAUSE_NS (400 * NSEC_PER_MSEC)
/* Searches that follow a lost race, even with no allocTimeout. */
#define MAX_REMATCHES 8

/* Searches collide only if they have not taken turns, as those of two containers cannot. */
static dpu_error_t find_ranks(const struct dpu_request *request, struct dpu_allocation **allocation)
{
	u64 deadline = dpu_now_ns() + request->profile.alloc_timeout * NSEC_PER_SEC;
	u64 pause = FIRST_PAUSE_NS;

	for (unsigned int nr_rematches = 0;; pause = min_t(u64, 2 * pause, LONGEST_PAUSE_NS)) {
		enum dpu_prospect prospect;
		dpu_error_t error = dpu_search(request, allocation, &prospect);
		bool rematch = prospect == DPU_PROSPECT_AT_ONCE && nr_rematches++ < MAX_REMATCHES;
		u64 now = dpu_now_ns();

		if (!error)
			return DPU_OK;
		if (!rematch && (prospect == DPU_PROSPECT_NONE || now >= deadline))
			return dpu_fail(error, "%s", dpu_detail());
		/* The clock's low digits differ between rivals, so they do not meet again. */
		usleep(now % (pause / NSEC_PER_USEC));
	}
}

static dpu_error_t reset_once(struct dpu_rank_t *rank)
{
	const struct dpu_clock *done = &rank->transport->reset_with;
	struct dpu_link *link = &rank->transport->link;
	dpu_error_t error;

	if (rank->profile.disable_reset)
		return dpu_rank_attach(rank);
	if (done->fck_mhz != rank->clock.fck_mhz || done->divider != rank->clock.divider)
		return dpu_rank_reset(rank);

	/* Our driver has reset it with this clock, which leaves every MRAM with the host. */
	error = dpu_rank_attach(rank);
	link->mux_known = dpu_link_dpus(link);
	link->mux_dpu = 0;
	return error;
}

static dpu_error_t start_rank(const struct dpu_task *task)
{
	struct dpu_rank_t *rank = task->rank;
	const struct dpu_transport *transport = rank->transport;
	dpu_error_t error = dpu_debug_open(rank);

	if (error)
		return error;
	dpu_info("rank %u: %u %s DPUs at %u MHz; mode %s, control path %s, data path %s",
		 dpu_rank_number(rank), hweight64(rank->enabled), rank->chip->name,
		 rank->clock.fck_mhz / rank->clock.divider,
		 dpu_shim_mode_name(transport->usage.mode), transport->control_path,
		 transport->data->name);
	error = reset_once(rank);
	if (!error)
		dpu_debug_reset(rank, rank->enabled);
	return error;
}

static dpu_error_t start_ranks(struct dpu_allocation *allocation)
{
	static const struct dpu_job job = { .flags = DPU_JOB_HEAVY, .run = start_rank };
	u32 index = 0;

	for (u32 i = 0; i < allocation->nr_ranks; i++) {
		struct dpu_rank_t *rank = allocation->ranks[i];

		dpu_allocated(rank)->allocation = allocation;
		dpu_allocated(rank)->first_index = index;
		dpu_allocated(rank)->description->hw.topology.ci_mask = rank->transport->link.cis;
		index += hweight64(rank->enabled);
	}
	return dpu_job_submit(dpu_allocation_set(allocation), &job);
}

static dpu_error_t allocate_set(u32 count, bool in_ranks, bool reset, const char *profile,
				struct dpu_set_t *set)
{
	struct dpu_request request = { .count = count, .in_ranks = in_ranks };
	dpu_error_t error = dpu_profile_read(&request.profile, profile);
	struct dpu_allocation *allocation;

	if (error)
		return error;
	if (!count)
		return dpu_fail(DPU_ERR_ALLOCATION, "cannot allocate a count of 0");
	request.profile.disable_reset |= !reset;

	error = find_ranks(&request, &allocation);
	if (error)
		return error;
	if (count != DPU_ALLOCATE_ALL && !in_ranks)
		dpu_disable_surplus(allocation, allocation->nr_dpus - count);
	error = start_ranks(allocation);
	if (error) {
		dpu_allocation_destroy(allocation);
		return error;
	}
	dpu_allocation_publish(allocation);
	*set = dpu_allocation_set(allocation);
	return DPU_OK;
}

dpu_error_t dpu_alloc(uint32_t count, const char *profile, struct dpu_set_t *set)
{
	return allocate_set(count, false, true, profile, set);
}

dpu_error_t dpu_alloc_ranks(uint32_t count, const char *profile, struct dpu_set_t *set)
{
	return allocate_set(count, true, true, profile, set);
}

dpu_error_t dpu_get_rank_of_type(const char *profile, struct dpu_rank_t **rank)
{
	struct dpu_set_t set;
	dpu_error_t error = allocate_set(1, true, false, profile, &set);

	if (!error)
		*rank = set.list.ranks[0];
	return error;
}
