// SPDX-License-Identifier: MIT
/* The simulated machine, and the choice of ranks on a real one. */
#include <time.h>
#include <unistd.h>

#include "libdpu-shim/api/allocation.h"
#include "selftests/library/subject.h"

#define SIMULATOR "backend=simulator"

struct listing {
	u32 count;
	struct dpu_shim_rank ranks[FIXTURE_NR_RANKS];
};

static void add_rank(const struct dpu_shim_rank *rank, void *context)
{
	struct listing *listing = context;

	if (listing->count < FIXTURE_NR_RANKS)
		listing->ranks[listing->count] = *rank;
	listing->count++;
}

LIBRARY_TEST(ranks_are_listed_with_their_owner)
{
	struct listing listing = {};

	take_dpus(1, SIMULATOR);
	assert_ok(dpu_shim_list_ranks(SIMULATOR ",chipId=0x42,simRanks=5", add_rank, &listing));
	assert_int_equal(listing.count, 5);
	assert_int_equal(listing.ranks[0].state, DPU_SHIM_STATE_OWNED);
	assert_int_equal(listing.ranks[0].owner_pid, getpid());
	assert_int_equal(listing.ranks[1].state, DPU_SHIM_STATE_FREE);
	assert_int_equal(listing.ranks[1].number, 1);
	assert_string_equal(listing.ranks[1].chip, "v1B");
}

LIBRARY_TEST(a_timeout_runs_out_and_a_hopeless_request_does_not_wait_for_it)
{
	struct timespec start, end;
	struct dpu_set_t set;

	take_ranks(1, SIMULATOR);
	assert_error(dpu_alloc_ranks(4, SIMULATOR ",simRanks=3,allocTimeout=100000", &set),
		     DPU_ERR_ALLOCATION);
	clock_gettime(CLOCK_MONOTONIC, &start);
	assert_error(dpu_alloc_ranks(3, SIMULATOR ",simRanks=3,allocTimeout=1", &set),
		     DPU_ERR_ALLOCATION);
	clock_gettime(CLOCK_MONOTONIC, &end);
	assert_detail("3 ranks: 2 free");
	assert_true((end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec >=
		    1000000000);
}

LIBRARY_TEST(with_no_hardware_the_simulator_steps_in_and_says_so_once)
{
	struct listing listing = {};
	struct dpu_set_t set;
	const char *log;

	if (dpu_shim_list_ranks("backend=hw", add_rank, &listing) == DPU_OK)
		skip_because("this machine has ranks");
	assert_error(dpu_alloc(1, "backend=hw", &set), DPU_ERR_ALLOCATION);
	assert_detail("kernel module");

	begin_capture("w");
	take_dpus(1, "backend=auto");
	set = take_dpus(1, "backend=auto");
	log = end_capture();
	assert_contains(log, "simulated");
	assert_ptr_equal(strchr(log, '\n'), strrchr(log, '\n'));
	assert_int_equal(usage_of(set).backend, FUNCTIONAL_SIMULATOR);
}

static void note_wram_size(const struct dpu_shim_limit *limit, void *context)
{
	assert_string_not_equal(limit->name, "max_pinned_bytes");
	if (strcmp(limit->name, "wram_size"))
		return;
	assert_contains(limit->set_by, "chipId");
	*(u64 *)context = limit->value;
}

LIBRARY_TEST(limits_follow_the_profile)
{
	u64 size = 0;

	assert_ok(dpu_shim_list_limits(SIMULATOR ",chipId=0x42", note_wram_size, &size));
	assert_int_equal(size, 63488);
}

LIBRARY_TEST(the_memory_layout_chooses_the_data_path)
{
	struct dpu_shim_usage flat = usage_of(take_dpus(1, SIMULATOR ",simMemory=flat"));
	struct dpu_shim_usage window =
		usage_of(take_dpus(1, SIMULATOR ",simMemory=window,simd=none"));

	assert_string_equal(flat.control_path, "model");
	assert_string_equal(flat.data_path, "model");
	assert_string_equal(window.data_path, "mapped");
	assert_string_equal(window.simd, "none");
}

LIBRARY_TEST(one_simulator_thread_serves_a_run_that_waits_for_another)
{
	struct dpu_set_t set = take_loaded(2, SIMULATOR ",dispatchOnAllRanks=true,simThreads=1");

	launch_gated(nth_rank(set, 0));
	assert_ok(dpu_launch(nth_rank(set, 1), DPU_SYNCHRONOUS));
	assert_int_equal(read_variable(nth_dpu(set, 1), "runs"), 1);
}

LIBRARY_TEST(ranks_are_taken_across_nodes_and_then_channels)
{
	static const u32 expected[] = { 4, 2, 6, 1, 5, 3, 7, 0 };
	struct dpu_site sites[ARRAY_SIZE(expected)] = {};

	/* Two nodes of two channels of two ranks, of which somebody has the first. */
	for (u32 i = 0; i < ARRAY_SIZE(sites); i++)
		sites[i].rank =
			(struct dpu_shim_rank){ .number = i, .numa_node = i / 4, .channel = i / 2 };
	sites[0].rank.state = DPU_SHIM_STATE_OWNED;

	for (u32 i = 0; i < ARRAY_SIZE(sites); i++) {
		dpu_pick_site(sites, i, ARRAY_SIZE(sites));
		assert_int_equal(sites[i].rank.number, expected[i]);
		sites[i].rank.state = DPU_SHIM_STATE_OWNED;
	}
}
