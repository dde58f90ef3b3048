// SPDX-License-Identifier: MIT
/* Callbacks only record what they see: a failed assertion cannot leave another thread. */
#include <pthread.h>

#include "selftests/library/subject.h"

#define TWO_RANKS "dispatchOnAllRanks=true"
#define ASYNC_SINGLE (DPU_CALLBACK_ASYNC | DPU_CALLBACK_SINGLE_CALL)
#define NONBLOCKING (DPU_CALLBACK_ASYNC | DPU_CALLBACK_NONBLOCKING)

/* Each call waits until there have been @expected. */
struct calls {
	unsigned int expected;
	atomic_uint count;
	struct {
		struct dpu_set_t set;
		u32 index;
		pthread_t thread;
	} seen[2];
};

static dpu_error_t record_call(struct dpu_set_t set, u32 index, void *arg)
{
	struct calls *calls = arg;
	unsigned int slot = index == 1;

	calls->seen[slot].set = set;
	calls->seen[slot].index = index;
	calls->seen[slot].thread = pthread_self();
	calls->count++;
	return wait_for_count(&calls->count, calls->expected) ? DPU_OK : DPU_ERR_TIMEOUT;
}

static struct calls *make_calls(struct dpu_set_t set, unsigned int flags, unsigned int expected)
{
	struct calls *calls = take_memory(sizeof(*calls));

	calls->expected = expected;
	assert_ok(dpu_callback(set, record_call, calls, flags));
	if (flags & DPU_CALLBACK_ASYNC)
		assert_true(wait_for_count(&calls->count, expected));
	assert_int_equal(calls->count, expected);
	assert_false(pthread_equal(calls->seen[0].thread, pthread_self()));
	return calls;
}

LIBRARY_TEST(each_rank_is_called_at_once_on_a_thread_of_the_library)
{
	static const unsigned int flags[] = { 0, DPU_CALLBACK_ASYNC, NONBLOCKING };
	struct dpu_set_t set = take_dpus(2, TWO_RANKS);

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		struct calls *calls = make_calls(set, flags[i], 2);

		for (u32 rank = 0; rank < 2; rank++) {
			assert_int_equal(calls->seen[rank].index, rank);
			assert_int_equal(calls->seen[rank].set.list.nr_ranks, 1);
			assert_ptr_equal(calls->seen[rank].set.list.ranks, &set.list.ranks[rank]);
		}
	}
	assert_int_equal(make_calls(nth_rank(set, 1), 0, 1)->seen[0].index, 0);
}

LIBRARY_TEST(a_single_dpu_is_passed_as_itself)
{
	struct dpu_set_t dpu = nth_dpu(take_dpus(2, NULL), 1);
	struct calls *calls = make_calls(dpu, 0, 1);

	assert_ptr_equal(dpu_from_set(calls->seen[0].set), dpu.dpu);
	assert_int_equal(calls->seen[0].index, 0xffffffff);
}

LIBRARY_TEST(a_blocking_callback_holds_its_queue_against_other_threads)
{
	struct dpu_set_t set = take_loaded(1, "nrThreadsPerRank=2");
	struct blocker *held = block_queue(set, DPU_OK);

	assert_ok(dpu_launch(set, DPU_ASYNCHRONOUS));
	linger();
	assert_int_equal(peek(nth_dpu(set, 0), "runs"), 0);
	sem_post(&held->release);
	assert_int_equal(read_variable(nth_dpu(set, 0), "runs"), 1);
}

LIBRARY_TEST(a_nonblocking_callback_frees_the_queue_and_its_result_is_ignored)
{
	struct dpu_set_t set = take_loaded(1, "nrThreadsPerRank=2");
	struct blocker *held = new_blocker(DPU_ERR_INTERNAL);
	atomic_uint calls = 0;

	assert_ok(dpu_callback(set, blocker, held, NONBLOCKING));
	assert_ok(dpu_callback(set, count_call, &calls, DPU_CALLBACK_ASYNC));
	assert_ok(dpu_sync(set));
	assert_int_equal(calls, 1);
	sem_post(&held->release);
	linger();
	assert_ok(dpu_sync(set));
}

LIBRARY_TEST(nonblocking_needs_async)
{
	atomic_uint calls = 0;

	assert_error(dpu_callback(take_dpus(1, NULL), count_call, &calls, DPU_CALLBACK_NONBLOCKING),
		     DPU_ERR_NONBLOCKING_SYNC_CALLBACK);
	assert_int_equal(calls, 0);
}

static dpu_error_t count_runs(struct dpu_set_t set, u32 index, void *arg)
{
	u32 *runs = arg;

	return runs[0] + runs[1] == 2 && index == 0xffffffff && set.list.nr_ranks == 2 ?
		       DPU_OK :
		       DPU_ERR_CORRUPTED_MEMORY;
}

static dpu_error_t run_and_count(struct dpu_set_t set)
{
	u32 runs[2] = {};

	dpu_launch(set, DPU_ASYNCHRONOUS);
	for (u32 i = 0; i < 2; i++)
		dpu_prepare_xfer(dpu_set_from_rank(&set.list.ranks[i]), &runs[i]);
	dpu_push_xfer(set, DPU_XFER_FROM_DPU, "runs", 0, 4, DPU_XFER_ASYNC);
	return dpu_callback(set, count_runs, runs, DPU_CALLBACK_SINGLE_CALL);
}

LIBRARY_TEST(a_synchronous_single_call_sees_the_earlier_jobs_of_every_rank)
{
	struct dpu_set_t set = take_loaded(2, TWO_RANKS);
	struct blocker *held = block_queue(nth_rank(set, 1), DPU_OK);
	struct waiter *waiter = start_blocked(run_and_count, set);

	sem_post(&held->release);
	assert_ok(finish(waiter));
}

LIBRARY_TEST(an_asynchronous_single_call_waits_for_all_ranks_and_holds_them)
{
	struct dpu_set_t set = take_dpus(2, TWO_RANKS);
	struct blocker *late = block_queue(nth_rank(set, 1), DPU_OK), *single = new_blocker(DPU_OK);
	atomic_uint after = 0;
	struct calls *calls;

	assert_ok(dpu_callback(set, blocker, single, ASYNC_SINGLE));
	assert_ok(dpu_callback(set, count_call, &after, DPU_CALLBACK_ASYNC));
	linger();
	assert_int_not_equal(sem_trywait(&single->entered), 0);
	sem_post(&late->release);
	assert_true(wait_for(&single->entered));
	linger();
	assert_int_equal(after, 0);
	sem_post(&single->release);
	assert_ok(dpu_sync(set));
	assert_int_equal(after, 2);
	assert_int_not_equal(sem_trywait(&single->entered), 0);

	calls = make_calls(set, ASYNC_SINGLE, 1);
	assert_int_equal(calls->seen[0].set.list.nr_ranks, 2);
	assert_int_equal(calls->seen[0].index, 0xffffffff);
	assert_int_equal(make_calls(nth_rank(set, 1), ASYNC_SINGLE, 1)->seen[0].index, 0);
}

LIBRARY_TEST(a_nonblocking_single_call_holds_no_rank)
{
	struct dpu_set_t set = take_dpus(2, TWO_RANKS);
	struct blocker *late = block_queue(nth_rank(set, 1), DPU_OK);
	atomic_uint *calls = take_memory(sizeof(*calls));

	assert_ok(dpu_callback(set, count_call, calls, NONBLOCKING | DPU_CALLBACK_SINGLE_CALL));
	assert_ok(dpu_sync(nth_rank(set, 0)));
	assert_int_equal(*calls, 0);
	sem_post(&late->release);
	give_back(set);
	assert_int_equal(*calls, 1);
}

LIBRARY_TEST(a_single_call_that_one_rank_discards_lets_the_others_go_on)
{
	struct dpu_set_t set = take_dpus(2, TWO_RANKS);
	struct blocker *failing = block_queue(nth_rank(set, 1), DPU_ERR_INTERNAL);
	atomic_uint calls = 0;

	assert_ok(dpu_callback(set, count_call, &calls, ASYNC_SINGLE));
	sem_post(&failing->release);
	assert_ok(dpu_sync(nth_rank(set, 0)));
	assert_int_equal(calls, 0);
	assert_int_equal(kept_error(nth_rank(set, 1)), TAGGED(18, DPU_ERR_INTERNAL));
}

LIBRARY_TEST(a_parallel_callback_starts_in_a_run)
{
	struct dpu_set_t set = take_loaded(1, NULL);

	launch_gated(set);
	make_calls(set, DPU_CALLBACK_PARALLEL, 1);
	assert_int_equal(peek(nth_dpu(set, 0), "runs"), 0);
	open_gate(set);
}

static dpu_error_t pass_on_a_failure(struct dpu_set_t set, u32 index, void *arg)
{
	return dpu_copy_to(set, "absent", 0, &index, 4);
}

LIBRARY_TEST(the_failure_of_a_blocking_callback_is_a_failed_job)
{
	struct dpu_set_t set = take_loaded(2, TWO_RANKS);

	assert_error(dpu_callback(set, pass_on_a_failure, NULL, 0), DPU_ERR_UNKNOWN_SYMBOL);
	assert_detail("absent");
	assert_ok(dpu_callback(set, pass_on_a_failure, NULL, ASYNC_SINGLE));
	assert_int_equal(kept_error(nth_rank(set, 0)), TAGGED(18, DPU_ERR_UNKNOWN_SYMBOL));
	assert_int_equal(kept_error(nth_rank(set, 1)), TAGGED(18, DPU_ERR_UNKNOWN_SYMBOL));
}

/* Gives each DPU's count of runs after one launch that runs at once, and one that is queued. */
static dpu_error_t launch_twice(struct dpu_set_t set, u32 index, void *arg)
{
	u32 *runs = (u32 *)arg + (index == 1);

	DPU_CHECK(dpu_launch(set, DPU_ASYNCHRONOUS), return DPU_ERR_INTERNAL);
	DPU_CHECK(dpu_launch(set, DPU_SYNCHRONOUS), return DPU_ERR_INTERNAL);
	DPU_CHECK(dpu_sync(set), return DPU_ERR_INTERNAL);
	return push_all(set, DPU_XFER_FROM_DPU, ALL_WRAM, ECHO_SIZE + 256 + 8, runs, 4);
}

LIBRARY_TEST(calls_in_a_callback_run_at_once_or_join_the_tail)
{
	static const unsigned int flags[] = { DPU_CALLBACK_ASYNC, ASYNC_SINGLE };
	struct dpu_set_t set = take_loaded(2, TWO_RANKS ",nrJobsPerRank=1");

	for (u32 i = 0; i < ARRAY_SIZE(flags); i++) {
		u32 inside[2] = {}, outside = 0;

		assert_ok(dpu_prepare_xfer(nth_dpu(set, 1), &outside));
		assert_ok(dpu_callback(set, launch_twice, inside, flags[i]));
		/* The first of these may be queued before the callback's own launch. */
		assert_ok(dpu_sync(set));
		assert_ok(dpu_push_xfer(set, DPU_XFER_FROM_DPU, "runs", 0, 4, DPU_XFER_DEFAULT));
		assert_int_equal(inside[0], 2 * i + 1);
		assert_int_equal(inside[1], 2 * i + 1);
		assert_int_equal(outside, 2 * i + 2);
	}
}

static dpu_error_t launch_behind_a_job(struct dpu_set_t set, u32 index, void *arg)
{
	dpu_callback(set, count_call, arg, DPU_CALLBACK_ASYNC);
	if (dpu_launch(set, DPU_SYNCHRONOUS) == DPU_OK)
		count_call(set, index, arg);
	return DPU_OK;
}

LIBRARY_TEST(a_nonblocking_callback_may_wait_for_its_rank_with_no_spare_worker)
{
	struct dpu_set_t set = take_loaded(1, NULL);
	atomic_uint *calls = take_memory(sizeof(*calls));

	assert_ok(dpu_callback(set, launch_behind_a_job, calls, NONBLOCKING));
	assert_true(wait_for_count(calls, 2));
}

/* Reads from every rank of the set at @arg, whichever it was called for. */
static dpu_error_t read_everywhere(struct dpu_set_t set, u32 index, void *arg)
{
	struct dpu_set_t dpu;
	u32 runs;

	DPU_FOREACH(*(struct dpu_set_t *)arg, dpu) {
		DPU_CHECK(dpu_copy_from(dpu, "runs", 0, &runs, 4), return DPU_ERR_INTERNAL);
		if (runs != 1)
			return DPU_ERR_CORRUPTED_MEMORY;
	}
	return DPU_OK;
}

LIBRARY_TEST(callbacks_of_any_two_kinds_may_use_each_others_ranks)
{
	static const unsigned int flags[] = { DPU_CALLBACK_ASYNC, ASYNC_SINGLE, NONBLOCKING,
					      NONBLOCKING | DPU_CALLBACK_SINGLE_CALL };
	struct dpu_set_t *set = take_memory(sizeof(*set));

	*set = take_loaded(2, TWO_RANKS);
	assert_ok(dpu_launch(*set, DPU_SYNCHRONOUS));
	for (u32 i = 0; i < 2 * ARRAY_SIZE(flags) * ARRAY_SIZE(flags); i++) {
		struct blocker *late = block_queue(nth_rank(*set, i % 2), DPU_OK);

		assert_ok(dpu_callback(*set, read_everywhere, set, flags[i / 2 % 4]));
		assert_ok(dpu_callback(*set, read_everywhere, set, flags[i / 8]));
		sem_post(&late->release);
		assert_ok(dpu_sync(*set));
	}
	give_back(*set);
}

LIBRARY_TEST(a_callback_that_passes_a_queue_still_sees_the_jobs_before_it)
{
	struct dpu_set_t set = take_loaded(2, TWO_RANKS);
	struct blocker *late = block_queue(nth_rank(set, 1), DPU_OK);
	atomic_uint calls = 0;

	assert_ok(dpu_launch(set, DPU_ASYNCHRONOUS));
	assert_ok(dpu_callback(nth_rank(set, 0), read_everywhere, &set, DPU_CALLBACK_ASYNC));
	assert_ok(dpu_callback(set, count_call, &calls, ASYNC_SINGLE));
	linger();
	sem_post(&late->release);
	assert_ok(dpu_sync(set));
	assert_int_equal(calls, 1);
}

static dpu_error_t sync_set(struct dpu_set_t set, u32 index, void *arg)
{
	return dpu_sync(*(struct dpu_set_t *)arg);
}

/* One callback makes a single call on @pair. Another, on its second rank, waits for its first. */
struct knot {
	struct dpu_set_t pair, first;
	struct blocker *meeting, *waiting;
	atomic_uint calls;
};

static dpu_error_t meet_on_pair(struct dpu_set_t set, u32 index, void *arg)
{
	struct knot *knot = arg;

	blocker(set, index, knot->meeting);
	return dpu_callback(knot->pair, count_call, &knot->calls, DPU_CALLBACK_SINGLE_CALL);
}

static dpu_error_t wait_for_first(struct dpu_set_t set, u32 index, void *arg)
{
	struct knot *knot = arg;

	blocker(set, index, knot->waiting);
	return sync_set(set, index, &knot->first);
}

LIBRARY_TEST(a_callbacks_own_single_call_may_be_what_another_waits_for)
{
	struct dpu_set_t set = take_dpus(3, "dispatchOnAllRanks=true");
	struct knot knot = { set, nth_rank(set, 0), new_blocker(DPU_OK), new_blocker(DPU_OK), 0 };

	knot.pair.list.nr_ranks = 2;
	assert_ok(dpu_callback(nth_rank(set, 2), meet_on_pair, &knot, DPU_CALLBACK_ASYNC));
	assert_ok(dpu_callback(nth_rank(set, 1), wait_for_first, &knot, DPU_CALLBACK_ASYNC));
	assert_true(wait_for(&knot.waiting->entered));
	sem_post(&knot.meeting->release);
	linger();
	sem_post(&knot.waiting->release);
	assert_true(wait_for_count(&knot.calls, 1));
	assert_ok(dpu_sync(set));
}

static dpu_error_t free_own_set(struct dpu_set_t set, u32 index, void *arg)
{
	return dpu_free(set);
}

LIBRARY_TEST(a_callback_cannot_free_its_set)
{
	assert_error(dpu_callback(take_dpus(1, NULL), free_own_set, NULL, 0),
		     DPU_ERR_INVALID_DPU_SET);
	assert_detail("callback");
}
