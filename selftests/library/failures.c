// SPDX-License-Identifier: MIT
/* Whoever asked for a job that failed or was discarded is told. */
#include <sys/wait.h>
#include <unistd.h>

#include <dpu_runner.h>

#include "selftests/library/subject.h"

#define TWO_RANKS "dispatchOnAllRanks=true"

static const u64 answer[2] = { 42, 42 };

/* 12 bytes of MRAM are refused by the job, not by the call that queues it. */
static dpu_error_t bad_write(struct dpu_set_t set, dpu_xfer_flags_t flags)
{
	return dpu_broadcast_to(set, "buffer", 0, answer, 12, flags);
}

static dpu_error_t bad_synchronous_write(struct dpu_set_t set)
{
	return bad_write(set, DPU_XFER_DEFAULT);
}

static dpu_error_t ask_status(struct dpu_set_t set)
{
	bool done, fault;

	return dpu_status(set, &done, &fault);
}

static dpu_error_t queue_a_failure_and_ask_status(struct dpu_set_t set)
{
	dpu_error_t error = bad_write(set, DPU_XFER_ASYNC) ?: dpu_launch(set, DPU_ASYNCHRONOUS);

	return error ?: ask_status(set);
}

LIBRARY_TEST(status_returns_the_error_of_a_queued_job)
{
	struct dpu_set_t set = take_loaded(1, NULL);
	struct blocker *held = block_queue(set, DPU_OK);
	struct waiter *waiter = start_blocked(queue_a_failure_and_ask_status, set);

	sem_post(&held->release);
	assert_error(finish(waiter), DPU_ERR_INVALID_MRAM_ACCESS);
	assert_int_equal(read_variable(nth_dpu(set, 0), "runs"), 0);
}

LIBRARY_TEST(status_shows_a_fault_and_fails_only_if_it_has_cost_a_job)
{
	struct dpu_set_t set = take_loaded(2, NULL), broken = nth_dpu(set, 1);
	bool done, fault;

	write_variable(broken, "crash", 1);
	assert_ok(dpu_launch(set, DPU_ASYNCHRONOUS));
	assert_ok(dpu_status(nth_dpu(set, 0), &done, &fault));
	assert_true(done && !fault);
	assert_ok(dpu_status(broken, &done, &fault));
	assert_true(done && fault);
	assert_ok(dpu_sync(set));

	assert_ok(dpu_launch(set, DPU_ASYNCHRONOUS));
	assert_ok(ask_status(nth_dpu(set, 0)));
	assert_error(dpu_sync(set), TAGGED(1, DPU_ERR_DPU_FAULT));

	assert_ok(dpu_launch(set, DPU_ASYNCHRONOUS));
	assert_ok(dpu_broadcast_to(set, "words", 0, answer, 4, DPU_XFER_ASYNC));
	assert_int_equal(ask_status(set) & 0xffff, DPU_ERR_DPU_FAULT);
}

LIBRARY_TEST(a_bad_argument_of_one_thread_spares_the_jobs_of_another)
{
	struct dpu_set_t set = take_loaded(1, NULL);
	struct blocker *held = block_queue(set, DPU_OK);
	struct waiter *waiter = start_blocked(bad_synchronous_write, set);

	assert_ok(dpu_broadcast_to(set, "words", 0, answer, 4, DPU_XFER_ASYNC));
	sem_post(&held->release);
	assert_error(finish(waiter), DPU_ERR_INVALID_MRAM_ACCESS);
	assert_int_equal(read_variable(nth_dpu(set, 0), "words"), 42);
}

static dpu_error_t queue_a_failure_and_sync(struct dpu_set_t set)
{
	return bad_write(set, DPU_XFER_ASYNC) ?: dpu_sync(set);
}

/* Queues a write behind the failure of another thread, which waits for it. */
static void lose_a_write(struct dpu_set_t set)
{
	struct blocker *held = block_queue(set, DPU_OK);
	struct waiter *waiter = start_blocked(queue_a_failure_and_sync, set);

	assert_ok(dpu_broadcast_to(set, "words", 0, answer, 4, DPU_XFER_ASYNC));
	sem_post(&held->release);
	assert_error(finish(waiter), DPU_ERR_INVALID_MRAM_ACCESS);
}

LIBRARY_TEST(a_thread_whose_job_was_discarded_is_told_once)
{
	struct dpu_set_t set = take_loaded(1, NULL);

	lose_a_write(set);
	assert_error(dpu_sync(set), TAGGED(17, DPU_ERR_INVALID_MRAM_ACCESS));
	assert_int_equal(read_variable(nth_dpu(set, 0), "words"), 0);
}

static struct dpu_set_t allocate_loaded(void)
{
	struct dpu_set_t set;

	assert_ok(dpu_alloc(1, NULL, &set));
	load_program(set, SUBJECT);
	return set;
}

LIBRARY_TEST(free_returns_an_error_that_this_thread_has_not_had)
{
	struct dpu_set_t set = allocate_loaded();

	assert_ok(bad_write(set, DPU_XFER_ASYNC));
	assert_error(dpu_free(set), TAGGED(17, DPU_ERR_INVALID_MRAM_ACCESS));
	assert_detail("12");
	assert_error(dpu_free(set), DPU_ERR_INVALID_DPU_SET);

	set = allocate_loaded();
	lose_a_write(set);
	assert_error(dpu_free(set), TAGGED(17, DPU_ERR_INVALID_MRAM_ACCESS));

	set = allocate_loaded();
	assert_ok(bad_write(set, DPU_XFER_ASYNC));
	assert_int_not_equal(dpu_sync(set), DPU_OK);
	assert_ok(dpu_free(set));
}

LIBRARY_TEST(free_returns_a_fault_that_nobody_has_looked_at)
{
	for (int looks = 0; looks < 2; looks++) {
		struct dpu_set_t set = allocate_loaded();
		struct dpu_rank_t *rank = set.list.ranks[0];
		atomic_uint booted = 0;

		write_variable(set, "crash", 1);
		assert_ok(dpu_launch(set, DPU_ASYNCHRONOUS));
		assert_ok(dpu_callback(set, count_call, &booted, DPU_CALLBACK_PARALLEL));
		do
			assert_ok(dpu_poll_rank(rank));
		while (dpu_get_run_context(rank)->nb_dpu_running);
		if (looks) {
			bool done, fault;

			assert_ok(dpu_status_rank(rank, &done, &fault));
		}
		assert_error(dpu_free(set), looks ? DPU_OK : TAGGED(1, DPU_ERR_DPU_FAULT));
	}
}

static dpu_error_t launch_and_wait(struct dpu_set_t set)
{
	return dpu_launch(set, DPU_SYNCHRONOUS);
}

LIBRARY_TEST(no_other_thread_takes_the_fault_of_a_synchronous_launch)
{
	struct dpu_set_t set = take_loaded(2, TWO_RANKS), slow = nth_rank(set, 0);
	struct waiter *launcher;

	write_variable(slow, "gate", 1);
	write_variable(nth_rank(set, 1), "crash", 1);
	launcher = start_blocked(launch_and_wait, set);
	assert_ok(dpu_sync(nth_rank(set, 1)));
	open_gate(slow);
	assert_error(finish(launcher), DPU_ERR_DPU_FAULT);
}

static bool give_block(struct sg_block_info *block, u32 dpu, u32 index, void *args)
{
	static u8 bytes[2 * ECHO_SIZE];

	*block = (struct sg_block_info){ bytes, sizeof(bytes) };
	return !index;
}

LIBRARY_TEST(scatter_gather_stays_within_its_symbol)
{
	struct dpu_set_t set = take_loaded(1, "sgXferEnable=true");
	get_block_t blocks = { .f = give_block };

	for (dpu_xfer_t direction = 0; direction < 2; direction++) {
		assert_error(dpu_push_sg_xfer(set, direction, "buffer", BUFFER_SIZE - ECHO_SIZE,
					      2 * ECHO_SIZE, &blocks, DPU_SG_XFER_DEFAULT),
			     DPU_ERR_INVALID_SYMBOL_ACCESS);
		assert_ok(dpu_push_sg_xfer(set, direction, "buffer", BUFFER_SIZE - 2 * ECHO_SIZE,
					   2 * ECHO_SIZE, &blocks, DPU_SG_XFER_DEFAULT));
	}
}

static void count_release(void *argument)
{
	++*(atomic_uint *)argument;
}

LIBRARY_TEST(a_release_follows_the_last_job_whether_it_ran_or_not)
{
	for (int fails = 0; fails < 2; fails++) {
		struct dpu_set_t set = take_loaded(2, TWO_RANKS);
		struct blocker *held = block_queue(nth_rank(set, 1), fails);
		atomic_uint released = 0;

		assert_ok(dpu_shim_set_release(count_release, &released));
		assert_ok(dpu_broadcast_to(set, "words", 0, answer, 4, DPU_XFER_ASYNC));
		assert_ok(dpu_shim_set_release(NULL, NULL));
		assert_ok(dpu_sync(nth_rank(set, 0)));
		assert_int_equal(released, 0);
		sem_post(&held->release);
		assert_int_equal(dpu_sync(set) & 0xffff, fails);
		assert_int_equal(released, 1);
		give_back(set);
	}
}

LIBRARY_TEST(cancelling_ends_a_wait_for_an_endless_run)
{
	struct dpu_set_t set = take_loaded(1, NULL);
	struct waiter *running, *queued;

	write_variable(set, "gate", 1);
	running = start_blocked(launch_and_wait, set);
	queued = start_blocked(dpu_sync, set);
	assert_ok(dpu_shim_cancel(set));
	assert_error(finish(running), DPU_ERR_SYSTEM);
	assert_error(finish(queued), DPU_ERR_SYSTEM);
	assert_error(dpu_sync(set), TAGGED(3, DPU_ERR_SYSTEM));
	assert_detail("cancelled");
}

/* Returns the number of the step that went wrong. */
static int be_the_child(struct dpu_set_t inherited, const char *program, int go_on)
{
	struct dpu_set_t own, dpu;
	char byte;

	alarm(120);
	DPU_FOREACH(inherited, dpu)
		;
	if (dpu_launch(inherited, DPU_SYNCHRONOUS) != DPU_ERR_INVALID_DPU_SET ||
	    dpu_prepare_xfer(dpu, &byte) != DPU_ERR_INVALID_DPU_SET ||
	    dpu_free(inherited) != DPU_ERR_INVALID_DPU_SET)
		return 1;
	if (read(go_on, &byte, 1) != 1)
		return 2;
	if (dpu_alloc_ranks(FIXTURE_NR_RANKS, NULL, &own) || dpu_load(own, program, NULL))
		return 3;
	return dpu_launch(own, DPU_ASYNCHRONOUS) || dpu_sync(own) || dpu_free(own) ? 4 : 0;
}

LIBRARY_TEST(a_child_has_its_own_sets_and_none_of_its_parents)
{
	struct dpu_set_t set;
	int go_on[2], status;
	pid_t child;

#ifdef __SANITIZE_THREAD__
	skip_because("ThreadSanitizer lets no child of a threaded process start threads");
#endif
	set = take_loaded(1, NULL);
	assert_ok(dpu_callback(set, count_call, take_memory(sizeof(atomic_uint)), 0));
	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	assert_int_equal(pipe(go_on), 0);
	child = fork();
	if (!child)
		_exit(be_the_child(set, program_path(set, SUBJECT), go_on[0]));

	assert_int_equal(read_variable(nth_dpu(set, 0), "runs"), 1);
	give_back(set);
	give_back(take_ranks(FIXTURE_NR_RANKS, NULL));
	assert_int_equal(write(go_on[1], "", 1), 1);
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
	close(go_on[0]);
	close(go_on[1]);
}
