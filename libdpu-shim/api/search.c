// SPDX-License-Identifier: MIT
/* One attempt to get the ranks of a request: choosing them, and then opening them. */
#include <stdatomic.h>

#include "libdpu-shim/api/search.h"
#include "libdpu-shim/base/text.h"
#include "libdpu-shim/base/thread.h"

/**
 * struct opening - a rank that has been chosen
 * @search: which chose it
 * @site: the rank
 * @thread: opens it, if @in_thread
 * @in_thread: @thread has been started
 * @rank: the result, unless there is an @error
 * @error: of opening it
 * @detail: of @error
 */
struct opening {
	const struct search *search;
	const struct dpu_site *site;
	pthread_t thread;
	bool in_thread;
	struct dpu_rank_t *rank;
	dpu_error_t error;
	char detail[DPU_REFUSAL_SIZE];
};

/**
 * struct search - an allocation being made
 * @request: what is wanted
 * @backend: where ranks come from
 * @sites: the ranks to choose from
 * @nr_sites: how many those are
 * @nr_passed: the first sites, which have been chosen or passed over
 * @openings: room for one for each site
 * @allocation: what has been taken
 * @prospect: if it fails
 * @obstacles: a line for each rank that could not be had
 */
struct search {
	const struct dpu_request *request;
	const struct dpu_backend *backend;
	struct dpu_site *sites;
	u32 nr_sites;
	u32 nr_passed;
	struct opening *openings;
	struct dpu_allocation *allocation;
	enum dpu_prospect prospect;
	char obstacles[DPU_DETAIL_SIZE];
};

struct tally {
	u32 nr_ranks;
	u32 nr_dpus;
};

#define add_obstacle(search, format, ...) \
	dpu_append((search)->obstacles, sizeof((search)->obstacles), "\n  " format, __VA_ARGS__)

static u64 usable_dpus(const struct search *search, u64 dead_dpus)
{
	return ~(dead_dpus | search->request->profile.disabled_mask);
}

static void add_site(const struct search *search, struct tally *tally, const struct dpu_site *site)
{
	tally->nr_ranks++;
	tally->nr_dpus += hweight64(usable_dpus(search, site->rank.dead_dpus));
}

static u32 worth(const struct dpu_request *request, struct tally tally)
{
	return request->in_ranks ? tally.nr_ranks : tally.nr_dpus;
}

static bool suffices(const struct dpu_request *request, struct tally tally)
{
	return worth(request, tally) >= (request->count == DPU_ALLOCATE_ALL ? 1 : request->count);
}

static bool wants_more(const struct dpu_request *request, struct tally tally)
{
	bool by_rank = request->in_ranks || request->profile.dispatch_on_all_ranks;

	return (by_rank ? tally.nr_ranks : tally.nr_dpus) < request->count;
}

static void keep_named_site(struct search *search)
{
	u32 kept = 0;

	for (u32 i = 0; i < search->nr_sites; i++) {
		if (search->sites[i].named)
			search->sites[kept++] = search->sites[i];
	}
	search->nr_sites = kept;
	if (!kept)
		add_obstacle(search, "rankPath=%s is not a rank",
			     search->request->profile.rank_path);
}

static dpu_error_t find_sites(struct search *search)
{
	static atomic_flag warned = ATOMIC_FLAG_INIT;
	const struct dpu_profile *profile = &search->request->profile;
	dpu_error_t error;

	error = dpu_list_sites(profile, &search->backend, &search->sites, &search->nr_sites);
	if (error)
		return error;

	if (search->backend == &dpu_hardware && *profile->rank_path)
		keep_named_site(search);
	if (search->backend == &dpu_simulator && profile->backend == DPU_BACKEND_AUTO &&
	    !atomic_flag_test_and_set(&warned))
		dpu_warn(
			"this machine has no rank, so DPUs are simulated (backend=simulator in UPMEM_PROFILE silences this)");
	return DPU_OK;
}

/* Whether it will do once it is free. An offline rank must be asked for: opening resets it. */
static bool is_suitable(const struct search *search, const struct dpu_site *site)
{
	return !*site->refusal && usable_dpus(search, site->rank.dead_dpus) &&
	       (site->rank.state != DPU_SHIM_STATE_OFFLINE || site->named);
}

/* A debugger asks for one rank, as it is. The driver shares it if its owner has allowed that. */
static bool is_available(const struct search *search, const struct dpu_site *site)
{
	return is_suitable(search, site) &&
	       (site->rank.state != DPU_SHIM_STATE_OWNED ||
		(site->named && search->request->profile.disable_reset));
}

static void explain_passing(struct search *search, const struct dpu_site *site)
{
	const struct dpu_shim_rank *rank = &site->rank;
	char buffer[DPU_NODE_PATH_SIZE];
	const char *name = dpu_site_name(site, buffer);

	if (*site->refusal)
		add_obstacle(search, "%s", site->refusal);
	else if (rank->state == DPU_SHIM_STATE_OFFLINE)
		add_obstacle(search, "%s is offline: %s", name, rank->reason);
	else if (rank->state != DPU_SHIM_STATE_OWNED || search->backend != &dpu_hardware)
		return;
	else if (rank->owner_pid > 0)
		add_obstacle(search, "%s is held by process %d of user %d", name, rank->owner_pid,
			     rank->owner_uid);
	else
		add_obstacle(search, "%s has another owner", name);
}

/* Adds to @tally the ranks that it fills @search->openings with, and returns their number. */
static u32 choose(struct search *search, struct tally *tally)
{
	u32 count = 0;

	while (search->nr_passed < search->nr_sites && wants_more(search->request, *tally)) {
		struct dpu_site *site = &search->sites[search->nr_passed];

		dpu_pick_site(search->sites, search->nr_passed++, search->nr_sites);
		if (!is_available(search, site)) {
			explain_passing(search, site);
			continue;
		}
		if (site->quota_applies && site->nr_held + tally->nr_ranks >= site->max_ranks &&
		    site->rank.state != DPU_SHIM_STATE_OWNED) {
			add_obstacle(search, DPU_QUOTA_ADVICE, site->max_ranks);
			search->nr_passed = search->nr_sites;
			break;
		}
		site->rank.state = DPU_SHIM_STATE_OWNED;
		add_site(search, tally, site);
		search->openings[count++] = (struct opening){ .search = search, .site = site };
	}
	return count;
}

static void *open_rank(void *argument)
{
	struct opening *opening = argument;
	const struct search *search = opening->search;

	opening->error = dpu_rank_create(search->backend, opening->site, &search->request->profile,
					 &opening->rank);
	if (opening->error)
		dpu_append(opening->detail, sizeof(opening->detail), "%s", dpu_detail());
	return NULL;
}

/* Returns an error only if no other rank can make up for this one. */
static dpu_error_t keep_rank(struct search *search, const struct opening *opening)
{
	struct dpu_allocation *allocation = search->allocation;
	struct dpu_rank_t *rank = opening->rank;

	if (opening->error == DPU_ERR_RANK_TAKEN)
		search->prospect = DPU_PROSPECT_AT_ONCE;
	else if (opening->error && opening->error != DPU_ERR_ALLOCATION)
		return dpu_fail_quietly(opening->error, "%s", opening->detail);
	if (opening->error) {
		add_obstacle(search, "%s", opening->detail);
		return DPU_OK;
	}

	rank->enabled = usable_dpus(search,
				    opening->site->rank.dead_dpus | rank->transport->dead_dpus);
	allocation->ranks[allocation->nr_ranks++] = rank;
	allocation->nr_dpus += hweight64(rank->enabled);
	return DPU_OK;
}

static dpu_error_t open_ranks(struct search *search, u32 count)
{
	struct opening *end = search->openings + count;
	dpu_error_t error = DPU_OK;

	for (struct opening *opening = search->openings; opening < end; opening++) {
		opening->in_thread = opening->site->opens_slowly &&
				     !dpu_thread_start(&opening->thread, "dpu-open",
						       opening->site->rank.numa_node, open_rank,
						       opening);
		if (!opening->in_thread)
			open_rank(opening);
	}
	for (struct opening *opening = search->openings; opening < end; opening++) {
		dpu_error_t result;

		if (opening->in_thread)
			pthread_join(opening->thread, NULL);
		result = keep_rank(search, opening);
		error = result ?: error;
	}
	return error;
}

static dpu_error_t fall_short(const struct search *search, u32 nr_free)
{
	const struct dpu_request *request = search->request;
	const char *unit = request->in_ranks ? "rank" : "DPU";
	char hint[128] = "";

	if (search->backend == &dpu_simulator)
		dpu_append(hint, sizeof(hint),
			   " in the simulator's %u ranks (profile key simRanks)", search->nr_sites);
	if (request->profile.disabled_mask)
		dpu_append(hint, sizeof(hint), ", after disabledMask");
	if (search->prospect && !request->profile.alloc_timeout)
		dpu_append(hint, sizeof(hint), " (allocTimeout=SECONDS waits for more)");

	if (request->count == DPU_ALLOCATE_ALL)
		return dpu_fail_quietly(DPU_ERR_ALLOCATION, "cannot allocate: no %s is free%s%s",
					unit, hint, search->obstacles);
	return dpu_fail_quietly(DPU_ERR_ALLOCATION, "cannot allocate %u %s%s: %u free%s%s",
				request->count, unit, request->count == 1 ? "" : "s", nr_free, hint,
				search->obstacles);
}

/* Whether the request would fit if nobody owned a rank. */
static bool could_ever_fit(const struct search *search)
{
	struct tally all = {};

	for (u32 i = 0; i < search->nr_sites; i++) {
		const struct dpu_site *site = &search->sites[i];

		if (!is_suitable(search, site))
			continue;
		add_site(search, &all, site);
		if (site->quota_applies && all.nr_ranks > site->max_ranks) {
			all.nr_ranks = site->max_ranks;
			all.nr_dpus = min_t(u32, all.nr_dpus, all.nr_ranks * DPU_NR_DPUS);
		}
	}
	return suffices(search->request, all);
}

/* A further round makes up for ranks that did not open, or had more dead DPUs than was known. */
static dpu_error_t take_ranks(struct search *search)
{
	const struct dpu_allocation *allocation = search->allocation;
	bool any_owned = false, could_fit = could_ever_fit(search);

	for (u32 i = 0; i < search->nr_sites; i++)
		any_owned |= search->sites[i].rank.state == DPU_SHIM_STATE_OWNED;
	search->prospect = any_owned && could_fit ? DPU_PROSPECT_LATER : DPU_PROSPECT_NONE;

	for (;;) {
		struct tally tally = { allocation->nr_ranks, allocation->nr_dpus };
		u32 count = choose(search, &tally);
		dpu_error_t error;

		if (!suffices(search->request, tally))
			return fall_short(search, worth(search->request, tally));
		if (!count)
			return DPU_OK;
		error = open_ranks(search, count);
		if (error)
			return error;
	}
}

static dpu_error_t make_allocation(struct search *search)
{
	struct dpu_allocation *allocation;
	dpu_error_t error;

	allocation = calloc(1, sizeof(*allocation) + search->nr_sites * sizeof(*allocation->ranks));
	search->openings = calloc(search->nr_sites + 1, sizeof(*search->openings));
	search->allocation = allocation;
	if (allocation && search->openings)
		error = take_ranks(search);
	else
		error = dpu_out_of_memory();
	if (error && allocation)
		dpu_allocation_destroy(allocation);
	free(search->openings);
	free(search->sites);
	return error;
}

dpu_error_t dpu_search(const struct dpu_request *request, struct dpu_allocation **allocation,
		       enum dpu_prospect *prospect)
{
	struct search search = { .request = request };
	int turn = dpu_begin_turn(&request->profile);
	dpu_error_t error = find_sites(&search) ?: make_allocation(&search);

	dpu_end_turn(turn);
	*allocation = search.allocation;
	*prospect = error == DPU_ERR_ALLOCATION ? search.prospect : DPU_PROSPECT_NONE;
	return error;
}
