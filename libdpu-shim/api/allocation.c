// SPDX-License-Identifier: MIT
#include <stdatomic.h>

#include "libdpu-shim/api/allocation.h"
#include "libdpu-shim/debug/debug.h"
#include "libdpu-shim/queue/job.h"
#include "libdpu-shim/base/text.h"

/**
 * struct search - an allocation being made
 * @profile: its settings
 * @count: how many are wanted, or DPU_ALLOCATE_ALL
 * @in_ranks: @count is of ranks, not of DPUs
 * @backend: where they come from
 * @sites: the ranks to choose from
 * @nr_sites: how many those are
 * @allocation: what has been taken
 * @obstacles: a line for each rank that could not be
 */
struct search {
	struct dpu_profile profile;
	u32 count;
	bool in_ranks;
	const struct dpu_backend *backend;
	struct dpu_site *sites;
	u32 nr_sites;
	struct dpu_allocation *allocation;
	char obstacles[DPU_DETAIL_SIZE];
};

static struct dpu_set_t set_of(struct dpu_allocation *allocation)
{
	return (struct dpu_set_t){ .kind = DPU_SET_RANKS,
				   .list = { allocation->nr_ranks, allocation->ranks } };
}

static u64 usable_dpus(const struct search *search, const struct dpu_site *site)
{
	return ~(site->rank.dead_dpus | search->profile.disabled_mask);
}

/* What taking @site would add to the count. */
static u32 worth(const struct search *search, const struct dpu_site *site)
{
	u64 dpus = usable_dpus(search, site);

	return search->in_ranks ? !!dpus : hweight64(dpus);
}

static void keep_rank_path(struct search *search)
{
	const char *path = search->profile.rank_path;
	char *real = realpath(path, NULL);
	u32 kept = 0;

	for (u32 i = 0; i < search->nr_sites; i++) {
		if (!strcmp(search->sites[i].rank.path, real ?: path))
			search->sites[kept++] = search->sites[i];
	}
	free(real);
	search->nr_sites = kept;
	if (!kept)
		dpu_append(search->obstacles, sizeof(search->obstacles),
			   "\n  rankPath=%s is not a rank", path);
}

static dpu_error_t find_sites(struct search *search)
{
	static atomic_flag warned = ATOMIC_FLAG_INIT;
	const struct dpu_profile *profile = &search->profile;
	dpu_error_t error;

	error = dpu_list_sites(profile, &search->backend, &search->sites, &search->nr_sites);
	if (error)
		return dpu_fail(error, "%s", dpu_detail());

	if (search->backend == &dpu_hardware && *profile->rank_path)
		keep_rank_path(search);
	if (search->backend == &dpu_simulator && profile->backend == DPU_BACKEND_AUTO &&
	    !atomic_flag_test_and_set(&warned))
		dpu_warn(
			"this machine has no rank, so DPUs are simulated (backend=simulator in UPMEM_PROFILE silences this)");
	return DPU_OK;
}

static dpu_error_t fall_short(const struct search *search, u32 nr_free)
{
	const char *unit = search->in_ranks ? "rank" : "DPU";
	char hint[96] = "";

	if (search->backend == &dpu_simulator)
		dpu_append(hint, sizeof(hint),
			   " in the simulator's %u ranks (profile key simRanks)", search->nr_sites);
	if (search->profile.disabled_mask)
		dpu_append(hint, sizeof(hint), ", after disabledMask");

	if (search->count == DPU_ALLOCATE_ALL)
		return dpu_fail(DPU_ERR_ALLOCATION, "cannot allocate: no %s is free%s%s", unit,
				hint, search->obstacles);
	return dpu_fail(DPU_ERR_ALLOCATION, "cannot allocate %u %s%s: %u free%s%s", search->count,
			unit, search->count == 1 ? "" : "s", nr_free, hint, search->obstacles);
}

/* Opening a rank may scrub it, and making one takes memory: refuse a hopeless count before that. */
static dpu_error_t check_count(struct search *search)
{
	u32 total = 0, nr_free = 0;

	for (u32 i = 0; i < search->nr_sites; i++) {
		total += worth(search, &search->sites[i]);
		if (search->sites[i].rank.state == DPU_SHIM_STATE_FREE)
			nr_free += worth(search, &search->sites[i]);
	}
	if (search->count != DPU_ALLOCATE_ALL && search->count > total)
		return fall_short(search, nr_free);
	return DPU_OK;
}

static bool has_enough(const struct search *search)
{
	const struct dpu_allocation *allocation = search->allocation;
	bool by_rank = search->in_ranks || search->profile.dispatch_on_all_ranks;

	return (by_rank ? allocation->nr_ranks : allocation->nr_dpus) >= search->count;
}

/* A rank that looks taken is tried too, last: it may have been freed since. */
static dpu_error_t take_ranks(struct search *search)
{
	struct dpu_allocation *allocation = search->allocation;
	u32 taken;

	for (u32 i = 0; i < search->nr_sites && !has_enough(search); i++) {
		struct dpu_rank_t **rank = &allocation->ranks[allocation->nr_ranks];
		struct dpu_site *site = &search->sites[i];
		dpu_error_t error;

		dpu_pick_site(search->sites, i, search->nr_sites);
		if (!usable_dpus(search, site))
			continue;
		error = dpu_rank_create(search->backend, site, &search->profile, rank);
		if (error == DPU_ERR_ALLOCATION) {
			dpu_append(search->obstacles, sizeof(search->obstacles), "\n  %s",
				   dpu_detail());
			continue;
		}
		if (error)
			return error;
		site->rank.state = DPU_SHIM_STATE_OWNED;
		(*rank)->enabled = usable_dpus(search, site);
		allocation->nr_ranks++;
		allocation->nr_dpus += hweight64((*rank)->enabled);
	}

	taken = search->in_ranks ? allocation->nr_ranks : allocation->nr_dpus;
	if (taken < (search->count == DPU_ALLOCATE_ALL ? 1 : search->count))
		return fall_short(search, taken);
	if (search->count != DPU_ALLOCATE_ALL && !search->in_ranks)
		dpu_disable_surplus(allocation, taken - search->count);
	return DPU_OK;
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
	error = rank->profile.disable_reset ? dpu_rank_attach(rank) : dpu_rank_reset(rank);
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
		index += hweight64(rank->enabled);
	}
	return dpu_job_submit(set_of(allocation), &job);
}

static dpu_error_t make_allocation(struct search *search, struct dpu_set_t *set)
{
	struct dpu_allocation *allocation;
	dpu_error_t error;

	allocation = calloc(1, sizeof(*allocation) + search->nr_sites * sizeof(*allocation->ranks));
	if (!allocation)
		return dpu_out_of_memory();
	search->allocation = allocation;
	error = take_ranks(search) ?: start_ranks(allocation);
	if (error) {
		dpu_allocation_destroy(allocation);
		return error;
	}

	dpu_allocation_publish(allocation);
	*set = set_of(allocation);
	return DPU_OK;
}

static dpu_error_t allocate_set(u32 count, bool in_ranks, bool reset, const char *profile,
				struct dpu_set_t *set)
{
	struct search search = { .count = count, .in_ranks = in_ranks };
	dpu_error_t error = dpu_profile_read(&search.profile, profile);

	if (error)
		return error;
	if (!count)
		return dpu_fail(DPU_ERR_ALLOCATION, "cannot allocate a count of 0");
	search.profile.disable_reset |= !reset;

	error = find_sites(&search);
	if (error)
		return error;
	error = check_count(&search) ?: make_allocation(&search, set);
	free(search.sites);
	return error;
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
