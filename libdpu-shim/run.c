// SPDX-License-Identifier: MIT
/*
 * Starting DPUs and learning that they have stopped. No thread watches a run for its own sake:
 * whoever needs its end polls for it.
 */
#include <dpu_management.h>

#include "libdpu-shim/hooks.h"
#include "libdpu-shim/job.h"
#include "libdpu-shim/thread.h"
#include "libdpu-shim/transport/transport.h"

/*
 * DPUs that run one program tend to meet one bug, at nearly the same time. Waiting this long for
 * the rest lets one report name them all, and leaves their logs readable.
 */
#define FAULT_GRACE_NS (250 * NSEC_PER_MSEC)

/* Booting more real ranks than this, one after the other, takes longer than waking threads. */
#define MAX_RANKS_BOOTED_IN_TURN 4

static void record(struct dpu_rank_t *rank, u64 running, u64 faulted)
{
	rank->running = running;
	rank->faulted = faulted;
	rank->run_context.nb_dpu_running = hweight64(running);
	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++) {
		rank->run_context.dpu_running[ci] = dpu_members_on(running, ci);
		rank->run_context.dpu_in_fault[ci] = dpu_members_on(faulted, ci);
	}
}

void dpu_rank_forget_run(struct dpu_rank_t *rank, u64 dpus)
{
	dpu_lock_rank(rank);
	record(rank, rank->running & ~dpus, rank->faulted & ~dpus);
	rank->awaited &= ~dpus;
	dpu_unlock_rank(rank);
}

dpu_error_t dpu_rank_poll(struct dpu_rank_t *rank)
{
	u64 running, faulted;
	dpu_error_t error;

	dpu_lock_rank(rank);
	error = dpu_rank_check(rank, dpu_control_poll(&rank->link, &running, &faulted), "polling");
	rank->run_context.poll_status = error;
	if (!error)
		record(rank, running, faulted);
	dpu_unlock_rank(rank);
	return error;
}

/* Polls only if the record may be out of date. The caller has the lock. */
static dpu_error_t refresh(struct dpu_rank_t *rank)
{
	return rank->running ? dpu_rank_poll(rank) : DPU_OK;
}

dpu_error_t dpu_rank_check_stopped(struct dpu_rank_t *rank)
{
	dpu_error_t error;

	dpu_lock_rank(rank);
	error = refresh(rank);
	if (!error && rank->running)
		error = dpu_fail(
			DPU_ERR_MRAM_BUSY,
			"the host cannot reach the MRAM of rank %u while %u of its DPUs run",
			dpu_rank_number(rank), hweight64(rank->running));
	dpu_unlock_rank(rank);
	return error;
}

dpu_error_t dpu_rank_boot(struct dpu_rank_t *rank, u64 dpus, u8 thread, bool resume)
{
	dpu_error_t error;

	dpu_lock_rank(rank);
	error = dpu_rank_check(rank, dpu_control_launch(&rank->link, dpus, thread, resume),
			       "launching");
	if (!error)
		record(rank, rank->running | dpus, rank->faulted & ~dpus);
	dpu_unlock_rank(rank);
	return error;
}

/* Called with the lock, which it drops while it sleeps. */
static dpu_error_t wait_until_stopped(struct dpu_rank_t *rank)
{
	u64 start = dpu_now_ns(), now = start, poll_start = start, deadline = U64_MAX;
	dpu_error_t error = DPU_OK;

	while (!error && rank->running && now < deadline) {
		if (rank->faulted & rank->awaited && deadline == U64_MAX)
			deadline = now + FAULT_GRACE_NS;
		dpu_unlock_rank(rank);
		rank->transport->backend->wait(rank, now - start, now - poll_start);
		dpu_lock_rank(rank);
		poll_start = dpu_now_ns();
		error = dpu_rank_poll(rank);
		now = dpu_now_ns();
	}
	return error;
}

dpu_error_t dpu_rank_await(struct dpu_rank_t *rank)
{
	dpu_error_t error;
	u64 faulted;

	dpu_lock_rank(rank);
	error = rank->running ? wait_until_stopped(rank) : DPU_OK;
	faulted = rank->faulted & rank->awaited;
	rank->awaited = 0;
	if (!error && faulted) {
		dpu_explain_faults(rank, faulted);
		error = DPU_ERR_DPU_FAULT;
	}
	dpu_unlock_rank(rank);
	return error;
}

static dpu_error_t launch(const struct dpu_task *task)
{
	dpu_error_t error = dpu_rank_boot(task->rank, task->dpus, DPU_BOOT_THREAD, false);

	if (!error)
		task->rank->awaited = task->dpus;
	return error;
}

dpu_error_t dpu_launch(struct dpu_set_t set, dpu_launch_policy_t policy)
{
	struct dpu_job job = {
		.kind = set.kind == DPU_SET_DPU ? DPU_JOB_LAUNCH_DPU : DPU_JOB_LAUNCH_RANK,
		.run = launch,
	};
	dpu_error_t error = dpu_set_check(set);

	if (error)
		return error;
	if (dpu_set_nr_ranks(set) > MAX_RANKS_BOOTED_IN_TURN && !dpu_set_rank(set, 0)->model)
		job.flags |= DPU_JOB_HEAVY;

	if (policy != DPU_SYNCHRONOUS) {
		job.flags |= DPU_JOB_ASYNC | DPU_JOB_BRIEF;
		return dpu_job_submit(set, &job);
	}
	if (dpu_set_nr_ranks(set) == 1) {
		job.flags |= DPU_JOB_AWAITS_RUN;
		return dpu_job_submit(set, &job);
	}
	/* Start them all; then one thread is enough to wait for each in turn. */
	return dpu_job_submit(set, &job) ?: dpu_sync(set);
}

dpu_error_t dpu_sync(struct dpu_set_t set)
{
	static const struct dpu_job job = { .kind = DPU_JOB_SYNC };

	return dpu_set_check(set) ?: dpu_job_submit(set, &job);
}

/* Adds what is known of @dpus to @done and @fault. */
static dpu_error_t add_status(struct dpu_rank_t *rank, u64 dpus, bool *done, bool *fault)
{
	dpu_error_t error = DPU_OK;

	dpu_lock_rank(rank);
	/* The vendor has a thread that polls a launch all along, and programs count on it. */
	if (rank->awaited)
		error = refresh(rank);
	*done &= !(rank->running & dpus);
	*fault |= !!(rank->faulted & dpus);
	dpu_unlock_rank(rank);
	return error;
}

static dpu_error_t get_status(struct dpu_set_t set, bool *done, bool *fault)
{
	dpu_error_t error = dpu_set_check(set);

	*done = true;
	*fault = false;
	for (u32 i = 0; !error && i < dpu_set_nr_ranks(set); i++)
		error = add_status(dpu_set_rank(set, i), dpu_set_dpus(set, i), done, fault);
	return error;
}

dpu_error_t dpu_status(struct dpu_set_t set, bool *done, bool *fault)
{
	dpu_error_t error = dpu_set_check(set);

	if (error)
		return error;
	dpu_sync(set);
	return get_status(set, done, fault);
}

dpu_error_t dpu_status_rank(struct dpu_rank_t *rank, bool *done, bool *fault)
{
	return get_status(dpu_set_from_rank(&rank), done, fault);
}

dpu_error_t dpu_status_dpu(struct dpu_t *dpu, bool *done, bool *fault)
{
	return get_status(dpu_set_from_dpu(dpu), done, fault);
}

dpu_error_t dpu_poll_rank(struct dpu_rank_t *rank)
{
	return dpu_rank_poll(rank);
}

dpu_error_t dpu_poll_dpu(struct dpu_t *dpu, bool *running, bool *fault)
{
	dpu_error_t error = dpu_rank_poll(dpu->rank);
	bool done;

	if (!error)
		error = dpu_status_dpu(dpu, &done, fault);
	if (!error)
		*running = !done;
	return error;
}

dpu_run_context_t dpu_get_run_context(struct dpu_rank_t *rank)
{
	return &rank->run_context;
}

static dpu_error_t launch_thread(struct dpu_set_t set, dpu_thread_t thread, bool resume)
{
	struct dpu_rank_t *rank = dpu_set_rank(set, 0);
	dpu_error_t error = dpu_set_check(set);
	u64 dpus = dpu_set_dpus(set, 0);

	if (error)
		return error;
	if (thread >= rank->chip->nr_threads)
		return dpu_fail(DPU_ERR_INVALID_THREAD_ID, "there is no thread %u: a %s DPU has %u",
				thread, rank->chip->name, rank->chip->nr_threads);

	dpu_lock_rank(rank);
	error = resume ? DPU_OK : refresh(rank);
	if (!error && !resume && rank->running & dpus)
		error = dpu_fail(DPU_ERR_DPU_ALREADY_RUNNING,
				 "cannot boot: %u of these DPUs of rank %u are still running",
				 hweight64(rank->running & dpus), dpu_rank_number(rank));
	if (!error)
		error = dpu_rank_boot(rank, dpus, thread, resume);
	dpu_unlock_rank(rank);
	return error;
}

dpu_error_t dpu_launch_thread_on_rank(struct dpu_rank_t *rank, dpu_thread_t thread, bool resume)
{
	return launch_thread(dpu_set_from_rank(&rank), thread, resume);
}

dpu_error_t dpu_launch_thread_on_dpu(struct dpu_t *dpu, dpu_thread_t thread, bool resume)
{
	return launch_thread(dpu_set_from_dpu(dpu), thread, resume);
}

dpu_error_t dpu_boot_rank(struct dpu_rank_t *rank)
{
	return dpu_launch_thread_on_rank(rank, DPU_BOOT_THREAD, false);
}

dpu_error_t dpu_boot_dpu(struct dpu_t *dpu)
{
	return dpu_launch_thread_on_dpu(dpu, DPU_BOOT_THREAD, false);
}
