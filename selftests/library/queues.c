// SPDX-License-Identifier: MIT
/* The order of jobs, launches, and what a failure does to a queue. */
#include <dpu_config.h>
#include <dpu_runner.h>

#include "selftests/library/subject.h"

static dpu_error_t launch_async(struct dpu_set_t set)
{
	return dpu_launch(set, DPU_ASYNCHRONOUS);
}

LIBRARY_TEST(a_job_waits_for_the_run_and_ranks_do_not_wait_for_each_other)
{
	struct dpu_set_t set = take_loaded(2, "dispatchOnAllRanks=true");
	struct dpu_set_t slow = nth_rank(set, 0), fast = nth_rank(set, 1);
	u32 runs[2] = { 7, 7 };

	write_variable(slow, "gate", 1);
	assert_ok(dpu_launch(set, DPU_ASYNCHRONOUS));
	assert_ok(dpu_prepare_xfer(slow, &runs[0]));
	assert_ok(dpu_prepare_xfer(fast, &runs[1]));
	assert_ok(dpu_push_xfer(set, DPU_XFER_FROM_DPU, "runs", 0, 4, DPU_XFER_ASYNC));
	assert_ok(dpu_sync(fast));
	assert_int_equal(runs[1], 1);
	assert_int_equal(runs[0], 7);

	open_gate(slow);
	assert_ok(dpu_sync(set));
	assert_int_equal(runs[0], 1);
}

LIBRARY_TEST(single_dpus_of_a_rank_run_in_turn_and_sync_waits_for_the_rank)
{
	struct dpu_set_t set = take_loaded(3, NULL), first = nth_dpu(set, 0);
	struct waiter *waiter;

	launch_gated(first);
	assert_ok(dpu_launch(nth_dpu(set, 1), DPU_ASYNCHRONOUS));
	waiter = start_blocked(dpu_sync, nth_dpu(set, 2));
	assert_int_equal(peek(nth_dpu(set, 1), "runs"), 0);

	open_gate(first);
	assert_ok(finish(waiter));
	assert_int_equal(peek(first, "runs"), 1);
	assert_int_equal(peek(nth_dpu(set, 1), "runs"), 1);
	assert_int_equal(peek(nth_dpu(set, 2), "runs"), 0);
}

LIBRARY_TEST(a_parallel_job_starts_in_a_run_but_only_from_the_head)
{
	struct dpu_set_t set = take_loaded(1, NULL), dpu = nth_dpu(set, 0);
	u32 early = 1, late = 2;
	atomic_uint calls = 0;

	launch_gated(set);
	assert_ok(dpu_prepare_xfer(set, &early));
	assert_ok(dpu_push_xfer(set, DPU_XFER_TO_DPU, "words", 0, 4, DPU_XFER_PARALLEL));
	assert_int_equal(peek(dpu, "words"), early);

	assert_ok(dpu_callback(set, count_call, &calls, DPU_CALLBACK_ASYNC));
	assert_ok(dpu_prepare_xfer(set, &late));
	assert_ok(dpu_push_xfer(set, DPU_XFER_TO_DPU, "words", 0, 4,
				DPU_XFER_PARALLEL | DPU_XFER_ASYNC));
	linger();
	assert_int_equal(peek(dpu, "words"), early);
	assert_int_equal(calls, 0);

	open_gate(set);
	assert_int_equal(read_variable(dpu, "words"), late);
}

LIBRARY_TEST(a_full_queue_blocks_an_asynchronous_call)
{
	struct dpu_set_t set = take_loaded(1, "nrJobsPerRank=2");
	struct blocker *held = block_queue(set, DPU_OK);
	struct waiter *waiter;

	assert_ok(launch_async(set));
	waiter = start_blocked(launch_async, set);
	sem_post(&held->release);
	assert_ok(finish(waiter));
	assert_int_equal(read_variable(nth_dpu(set, 0), "runs"), 2);
}

LIBRARY_TEST(an_asynchronous_job_reads_its_buffer_when_it_runs)
{
	struct dpu_set_t set = take_loaded(1, NULL);
	struct blocker *held = block_queue(set, DPU_OK);
	u32 value = 1;

	assert_ok(dpu_broadcast_to(set, "words", 0, &value, 4, DPU_XFER_ASYNC));
	value = 2;
	sem_post(&held->release);
	assert_int_equal(read_variable(nth_dpu(set, 0), "words"), 2);
}

LIBRARY_TEST(launches_keep_variables_and_any_other_policy_is_asynchronous)
{
	struct dpu_set_t set = take_loaded(65, NULL), dpu;

	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	write_variable(nth_dpu(set, 0), "gate", 1);
	assert_ok(dpu_launch(set, 7));
	open_gate(nth_dpu(set, 0));
	DPU_FOREACH(set, dpu)
		assert_int_equal(read_variable(dpu, "runs"), 2);
}

LIBRARY_TEST(a_launch_needs_no_program)
{
	struct dpu_set_t set = take_dpus(2, NULL);
	const u64 stop = 0x7ef320000000;

	assert_ok(dpu_copy_to_symbol(set, ALL_IRAM, 0, &stop, sizeof(stop)));
	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
}

static dpu_error_t expect_clean_end(struct dpu_set_t set)
{
	bool done = false, fault = true;
	dpu_error_t error = dpu_status(set, &done, &fault);

	return done && !fault ? error : DPU_ERR_INTERNAL;
}

LIBRARY_TEST(status_waits_for_the_run)
{
	struct dpu_set_t set = take_loaded(1, NULL);
	struct waiter *waiter;

	launch_gated(set);
	waiter = start_blocked(expect_clean_end, set);
	open_gate(set);
	assert_ok(finish(waiter));
}

LIBRARY_TEST(a_failure_discards_its_own_queue_and_is_kept_if_nobody_waits)
{
	struct dpu_set_t set = take_loaded(2, "dispatchOnAllRanks=true");
	struct blocker *held = block_queue(nth_rank(set, 0), DPU_ERR_CORRUPTED_MEMORY);
	const dpu_error_t tagged = TAGGED(18, DPU_ERR_CORRUPTED_MEMORY);

	assert_ok(launch_async(set));
	sem_post(&held->release);
	assert_int_equal(kept_error(nth_rank(set, 0)), tagged);
	assert_int_equal(read_variable(nth_dpu(set, 1), "runs"), 1);
	assert_int_equal(peek(nth_dpu(set, 0), "runs"), 0);

	assert_error(dpu_sync(set), tagged);
	assert_detail("a callback returned error 18");
	assert_error(dpu_load(set, program_path(set, SUBJECT), NULL), tagged);
	assert_error(dpu_launch(set, DPU_SYNCHRONOUS), tagged);
	assert_int_equal(read_variable(nth_dpu(set, 1), "runs"), 1);
}

LIBRARY_TEST(a_waiting_call_gets_the_plain_code_of_the_first_rank_and_clears_all)
{
	struct dpu_set_t set = take_loaded(2, "dispatchOnAllRanks=true");
	struct blocker *first = block_queue(nth_rank(set, 0), DPU_ERR_CORRUPTED_MEMORY);
	struct blocker *second = block_queue(nth_rank(set, 1), DPU_ERR_LOG_FORMAT);
	struct waiter *waiter = start_blocked(dpu_sync, set);

	sem_post(&second->release);
	sem_post(&first->release);
	assert_error(finish(waiter), DPU_ERR_CORRUPTED_MEMORY);
	/* It was this thread that asked for the jobs. */
	assert_error(dpu_sync(set), TAGGED(18, DPU_ERR_CORRUPTED_MEMORY));
	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
}

LIBRARY_TEST(a_fault_is_reported_while_other_dpus_still_run)
{
	struct dpu_set_t set = take_loaded(2, NULL), endless = nth_dpu(set, 0);
	bool running, fault;
	char name[32];

	write_variable(endless, "gate", 1);
	write_variable(nth_dpu(set, 1), "crash", 1);
	assert_error(dpu_launch(set, DPU_SYNCHRONOUS), DPU_ERR_DPU_FAULT);
	snprintf(name, sizeof(name), "%u.1.0", dpu_get_rank_id(set.list.ranks[0]) & 0xfff);
	assert_detail(name);
	assert_ok(dpu_poll_dpu(endless.dpu, &running, &fault));
	assert_true(running && !fault);

	open_gate(endless);
	assert_int_equal(read_variable(endless, "runs"), 1);
}

LIBRARY_TEST(a_fault_stays_until_a_reset_and_leaves_memory_readable)
{
	struct dpu_set_t set = take_loaded(2, NULL), broken = nth_dpu(set, 1);
	u64 word = 0x1122334455667788, found;
	bool done, fault;

	assert_ok(dpu_copy_to(set, "buffer", 0, &word, 8));
	write_variable(broken, "crash", 1);
	assert_error(dpu_launch(set, DPU_SYNCHRONOUS), DPU_ERR_DPU_FAULT);
	assert_ok(dpu_status(set, &done, &fault));
	assert_true(done && fault);
	assert_ok(expect_clean_end(nth_dpu(set, 0)));
	assert_ok(dpu_copy_from(broken, "buffer", 0, &found, 8));
	assert_int_equal(found, word);

	write_variable(broken, "crash", 0);
	assert_error(dpu_launch(set, DPU_SYNCHRONOUS), DPU_ERR_DPU_FAULT);
	assert_ok(dpu_reset_dpu(broken.dpu));
	assert_ok(expect_clean_end(set));

	load_program(set, SUBJECT);
	write_variable(set, "crash", 1);
	assert_error(dpu_launch(set, DPU_SYNCHRONOUS), DPU_ERR_DPU_FAULT);
	assert_ok(dpu_reset_rank(set.list.ranks[0]));
	load_program(set, SUBJECT);
	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	assert_int_equal(read_variable(broken, "runs"), 1);
}

LIBRARY_TEST(the_fault_of_an_asynchronous_launch_reaches_a_later_call_with_its_detail)
{
	struct dpu_set_t set = take_loaded(1, NULL);

	write_variable(set, "crash", 1);
	assert_ok(launch_async(set));
	assert_int_equal(kept_error(set), TAGGED(1, DPU_ERR_DPU_FAULT));
	assert_detail("main");
}

LIBRARY_TEST(a_low_level_boot_of_a_running_dpu_is_refused)
{
	struct dpu_set_t set = take_loaded(2, NULL), first = nth_dpu(set, 0);

	write_variable(first, "gate", 1);
	assert_ok(dpu_boot_dpu(first.dpu));
	assert_error(dpu_boot_dpu(first.dpu), DPU_ERR_DPU_ALREADY_RUNNING);
	assert_error(dpu_boot_rank(set.list.ranks[0]), DPU_ERR_DPU_ALREADY_RUNNING);
	assert_ok(dpu_boot_dpu(nth_dpu(set, 1).dpu));

	assert_ok(launch_async(set));
	open_gate(first);
	assert_int_equal(read_variable(first, "runs"), 2);
	assert_int_equal(read_variable(nth_dpu(set, 1), "runs"), 2);
}

#define NR_ROUNDS 20

static dpu_error_t launch_and_count(struct dpu_set_t dpu)
{
	for (u32 round = 1, runs; round <= NR_ROUNDS; round++) {
		dpu_error_t error = dpu_launch(dpu, round % 2);

		if (!error)
			error = dpu_copy_from(dpu, "runs", 0, &runs, 4);
		if (error || runs != round)
			return error ?: DPU_ERR_CORRUPTED_MEMORY;
	}
	return DPU_OK;
}

LIBRARY_TEST(threads_may_share_a_rank)
{
	struct dpu_set_t set = take_loaded(4, "nrThreadsPerRank=2,nrJobsPerRank=2");
	struct blocker *held = block_queue(set, DPU_OK);
	struct waiter *waiters[4];

	for (u32 i = 0; i < ARRAY_SIZE(waiters); i++)
		waiters[i] = start_blocked(launch_and_count, nth_dpu(set, i));
	sem_post(&held->release);
	for (u32 i = 0; i < ARRAY_SIZE(waiters); i++)
		assert_ok(finish(waiters[i]));
}
