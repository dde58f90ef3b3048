// SPDX-License-Identifier: MIT
/* Allocating, iterating and freeing. */
#include <pthread.h>

#include <dpu_target_macros.h>

#include "selftests/library/subject.h"

struct census {
	u32 nr_free;
	u32 nr_working_dpus;
	u64 dead_dpus[FIXTURE_NR_RANKS];
};

static void add_to_census(const struct dpu_shim_rank *rank, void *context)
{
	struct census *census = context;

	assert_true(rank->number < FIXTURE_NR_RANKS);
	census->nr_free += rank->state == DPU_SHIM_STATE_FREE;
	census->nr_working_dpus += hweight64(~rank->dead_dpus);
	census->dead_dpus[rank->number] = rank->dead_dpus;
}

/* The vendor's ABI lists no dead DPUs. */
static struct census take_census(void)
{
	struct census census = {};

	assert_ok(dpu_shim_list_ranks("driverAbi=auto", add_to_census, &census));
	return census;
}

LIBRARY_TEST(a_count_that_cannot_be_met_takes_nothing)
{
	struct dpu_set_t set;

	assert_error(dpu_alloc(0, NULL, &set), DPU_ERR_ALLOCATION);
	assert_error(dpu_alloc_ranks(0, NULL, &set), DPU_ERR_ALLOCATION);
	assert_error(dpu_alloc(UINT_MAX - 1, NULL, &set), DPU_ERR_ALLOCATION);
	assert_error(dpu_alloc_ranks(4, NULL, &set), DPU_ERR_ALLOCATION);
	assert_detail("4 ranks: 3 free");

	take_ranks(1, NULL);
	assert_error(dpu_alloc_ranks(3, NULL, &set), DPU_ERR_ALLOCATION);
	assert_detail("3 ranks: 2 free");
	assert_int_equal(take_census().nr_free, 2);
}

struct rival {
	pthread_t thread;
	const char *profile;
	pthread_barrier_t *start;
	struct dpu_set_t set;
	dpu_error_t error;
	atomic_bool ended;
};

static void *ask_for_two_ranks(void *argument)
{
	struct rival *rival = argument;

	if (rival->start)
		pthread_barrier_wait(rival->start);
	rival->error = dpu_alloc_ranks(2, rival->profile, &rival->set);
	rival->ended = true;
	return NULL;
}

LIBRARY_TEST(of_two_threads_that_do_not_both_fit_one_succeeds)
{
	pthread_barrier_t start;
	struct rival rivals[2] = { { .start = &start }, { .start = &start } };

	pthread_barrier_init(&start, NULL, 2);
	for (int i = 0; i < 2; i++)
		pthread_create(&rivals[i].thread, NULL, ask_for_two_ranks, &rivals[i]);
	for (int i = 0; i < 2; i++)
		pthread_join(rivals[i].thread, NULL);
	pthread_barrier_destroy(&start);
	assert_int_equal(!rivals[0].error + !rivals[1].error, 1);
	assert_ok(dpu_free(rivals[!!rivals[0].error].set));
}

LIBRARY_TEST(a_timeout_waits_for_ranks_and_holds_none_meanwhile)
{
	struct rival rival = { .profile = "allocTimeout=600" };
	struct dpu_set_t set = take_ranks(2, NULL);

	pthread_create(&rival.thread, NULL, ask_for_two_ranks, &rival);
	linger();
	take_ranks(1, NULL);
	assert_false(rival.ended);
	give_back(set);
	pthread_join(rival.thread, NULL);
	assert_ok(rival.error);
	assert_ok(dpu_free(rival.set));
}

LIBRARY_TEST(allocate_all_takes_every_working_dpu_of_the_free_ranks)
{
	struct census census = take_census();
	struct dpu_set_t set = take_dpus(DPU_ALLOCATE_ALL, NULL), rank, more;

	assert_int_equal(count_dpus(set), census.nr_working_dpus);
	DPU_RANK_FOREACH(set, rank) {
		u32 number = dpu_get_rank_id(dpu_rank_from_set(rank)) & DPU_TARGET_MASK;

		assert_int_equal(enabled_dpus(rank), ~census.dead_dpus[number]);
	}
	assert_error(dpu_alloc(DPU_ALLOCATE_ALL, NULL, &more), DPU_ERR_ALLOCATION);
	assert_error(dpu_alloc_ranks(DPU_ALLOCATE_ALL, NULL, &more), DPU_ERR_ALLOCATION);
	give_back(set);

	/* The 63 DPUs that this leaves are lost to others. */
	take_dpus(1, NULL);
	set = take_ranks(DPU_ALLOCATE_ALL, NULL);
	assert_int_equal(set.list.nr_ranks, 2);
	assert_int_equal(count_dpus(set), census.nr_working_dpus - 64);
}

LIBRARY_TEST(the_surplus_is_disabled_in_the_vendors_order)
{
	struct dpu_set_t set = take_dpus(1, NULL);

	assert_int_equal(enabled_dpus(set), 1);
	assert_int_equal(enabled_dpus(take_dpus(60, NULL)), 0x7f7f7f7fffffffff);
	fixture_teardown(NULL);

	set = take_dpus(100, NULL);
	assert_int_equal(enabled_dpus(nth_rank(set, 0)), 0x3f3f3f3f7f7f7f7f);
	assert_int_equal(enabled_dpus(nth_rank(set, 1)), 0x3f3f3f3f3f3f3f3f);
}

LIBRARY_TEST(ranks_with_missing_dpus_count_for_less)
{
	/* Line 2 has lost two DPUs, so the surplus of 4 comes from it. */
	struct dpu_set_t set = take_dpus(58, "disabledMask=0x0404"), more;

	assert_int_equal(enabled_dpus(set), 0xfbfbfbfbfffffbfb);
	give_back(set);

	set = take_dpus(63, "disabledMask=0x0404");
	assert_int_equal(set.list.nr_ranks, 2);
	assert_int_equal(count_dpus(set), 63);
	assert_error(dpu_alloc(1, "disabledMask=0xffffffffffffffff", &more), DPU_ERR_ALLOCATION);
	assert_detail("disabledMask");
}

LIBRARY_TEST(a_rank_has_64_dpus_on_every_backend)
{
	assert_int_equal(count_dpus(take_ranks(1, NULL)), 64);
}

LIBRARY_TEST(dispatch_on_all_ranks_spreads_and_empties_none)
{
	struct dpu_set_t set = take_dpus(2, "dispatchOnAllRanks=true"), rank;

	assert_int_equal(set.list.nr_ranks, 2);
	DPU_RANK_FOREACH(set, rank)
		assert_int_equal(enabled_dpus(rank), 1);
	give_back(set);

	set = take_dpus(24, "dispatchOnAllRanks=true");
	assert_int_equal(set.list.nr_ranks, 3);
	assert_int_equal(count_dpus(set), 24);
}

LIBRARY_TEST(only_a_whole_allocation_can_be_freed_and_only_once)
{
	struct dpu_set_t set = take_ranks(2, NULL), dpu = nth_dpu(set, 0);
	struct dpu_set_t rebuilt = { .kind = DPU_SET_RANKS, .list = { 2, set.list.ranks } };

	assert_error(dpu_free(dpu), DPU_ERR_INVALID_DPU_SET);
	assert_error(dpu_free(nth_rank(set, 0)), DPU_ERR_INVALID_DPU_SET);
	assert_error(dpu_free(nth_rank(set, 1)), DPU_ERR_INVALID_DPU_SET);
	assert_error(dpu_free_rank(set.list.ranks[0]), DPU_ERR_INVALID_DPU_SET);
	give_back(rebuilt);
	assert_error(dpu_free(set), DPU_ERR_INVALID_DPU_SET);
	assert_error(dpu_free(dpu), DPU_ERR_INVALID_DPU_SET);
	assert_int_equal(take_census().nr_free, 3);
}

LIBRARY_TEST(free_runs_the_jobs_that_are_queued)
{
	struct dpu_set_t set = take_loaded(1, NULL);
	u32 runs = 0;

	for (int i = 0; i < 5; i++)
		assert_ok(dpu_launch(set, DPU_ASYNCHRONOUS));
	assert_ok(dpu_prepare_xfer(set, &runs));
	assert_ok(dpu_push_xfer(set, DPU_XFER_FROM_DPU, "runs", 0, 4, DPU_XFER_ASYNC));
	give_back(set);
	assert_int_equal(runs, 5);
}

LIBRARY_TEST(free_ends_a_run_that_nothing_waits_for)
{
	struct dpu_set_t set = take_loaded(1, NULL);

	launch_gated(set);
	give_back(set);

	set = take_loaded(1, NULL);
	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	assert_int_equal(read_variable(nth_dpu(set, 0), "runs"), 1);
}

LIBRARY_TEST(a_rank_that_is_not_reset_works_all_the_same)
{
	struct dpu_set_t set = take_loaded(3, "disableResetOnAlloc=true");
	u64 commands = usage_of(set).commands;

	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	assert_int_equal(read_variable(nth_dpu(set, 2), "runs"), 1);
	/* A slower clock always takes a reset, whose SRAM settings alone are more than this. */
	assert_true(usage_of(take_loaded(3, "clockDivision=8")).commands > commands + 200);
}

LIBRARY_TEST(loops_go_by_rank_then_ci_then_member_and_keep_the_last)
{
	struct dpu_set_t set = take_dpus(100, NULL), rank, dpu, inner;
	u32 r, i, j, total = 0;

	DPU_RANK_FOREACH(set, rank, r) {
		dpu_id_t rank_id = dpu_get_rank_id(set.list.ranks[r]), previous = 0;

		assert_ptr_equal(rank.list.ranks, &set.list.ranks[r]);
		assert_int_equal(rank_id >> 12, usage_of(rank).backend);
		DPU_FOREACH(rank, dpu, i) {
			dpu_id_t id = dpu_get_id(dpu.dpu);

			assert_int_equal(id, rank_id << 16 | dpu_get_slice_id(dpu.dpu) << 8 |
						     dpu_get_member_id(dpu.dpu));
			assert_true(!i || id > previous);
			assert_ptr_equal(dpu.dpu, nth_dpu(set, total++).dpu);
			previous = id;
		}
	}
	assert_int_equal(r, 2);
	assert_ptr_equal(rank.list.ranks, &set.list.ranks[1]);

	DPU_FOREACH(set, dpu, i)
		continue;
	assert_int_equal(i, 100);
	assert_ptr_equal(dpu.dpu, dpu_get(set.list.ranks[1], 7, 5));

	DPU_FOREACH(dpu, inner, j)
		assert_ptr_equal(inner.dpu, dpu.dpu);
	assert_int_equal(j, 1);
	DPU_RANK_FOREACH(dpu, inner, j)
		assert_ptr_equal(dpu_from_set(inner), dpu.dpu);
	assert_int_equal(j, 1);
}

static void check_loop(struct dpu_set_t set)
{
	struct dpu_set_dpu_iterator_t it = dpu_set_dpu_iterator_from(&set);
	u32 count = 0;

	for (u32 i = 0; i < set.list.nr_ranks * DPU_NR_DPUS; i++) {
		struct dpu_t *dpu = dpu_get(set.list.ranks[i / DPU_NR_DPUS],
					    dpu_ci_of(i % DPU_NR_DPUS), dpu_member_of(i));

		if (!dpu_is_enabled(dpu))
			continue;
		assert_true(it.has_next);
		assert_int_equal(it.count, count++);
		assert_ptr_equal(dpu_from_set(it.next), dpu);
		dpu_set_dpu_iterator_next(&it);
	}
	assert_false(it.has_next);
	dpu_set_dpu_iterator_next(&it);
	assert_false(it.has_next);
}

LIBRARY_TEST(a_loop_visits_the_enabled_dpus_wherever_the_gaps_are)
{
	u64 generator = test_seed();
	const u64 masks[] = {
		0, 1, BIT_ULL(63), ~BIT_ULL(63), ~1ULL, random_u64(&generator),
	};

	for (size_t i = 0; i < ARRAY_SIZE(masks); i++) {
		struct dpu_set_t set;
		char profile[64];

		snprintf(profile, sizeof(profile), "disabledMask=%lu", masks[i]);
		set = take_ranks(2, profile);
		check_loop(set);
		assert_ok(dpu_prepare_xfer(set, &generator));
		assert_ok(dpu_push_xfer_symbol(set, DPU_XFER_TO_DPU, ALL_MRAM, 0, sizeof(generator),
					       DPU_XFER_DEFAULT));
		give_back(set);
	}
}

LIBRARY_TEST(bad_kinds_and_disabled_dpus_are_refused)
{
	struct dpu_set_t set = take_dpus(1, NULL), bad = { .kind = 2 };
	struct dpu_set_t disabled = dpu_set_from_dpu(dpu_get(set.list.ranks[0], 3, 4));
	u32 count;

	assert_ok(dpu_get_nr_ranks(nth_dpu(set, 0), &count));
	assert_int_equal(count, 1);
	assert_error(dpu_get_nr_dpus(bad, &count), DPU_ERR_INTERNAL);
	assert_error(dpu_launch(bad, DPU_SYNCHRONOUS), DPU_ERR_INTERNAL);
	assert_error(dpu_sync(bad), DPU_ERR_INTERNAL);
	assert_error(dpu_launch(disabled, DPU_SYNCHRONOUS), DPU_ERR_DPU_DISABLED);
	assert_error(dpu_prepare_xfer(disabled, &count), DPU_ERR_DPU_DISABLED);
	assert_error(dpu_copy_to_symbol(disabled, ALL_WRAM, 0, &count, 4), DPU_ERR_DPU_DISABLED);
	assert_detail(".3.4 is disabled");
}
