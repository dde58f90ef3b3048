// SPDX-License-Identifier: MIT
/*
 * Starting DPUs and learning that they have stopped. No thread watches a run for its own sake:
 * whoever needs its end polls for it.
 */
#include "libdpu-shim/base/thread.h"
#include "libdpu-shim/rank/rank.h"

/*
 * DPUs that run one program tend to meet one bug, at nearly the same time. Waiting this long for
 * the rest lets one report name them all, and leaves their logs readable.
 */
#define FAULT_GRACE_NS (250 * NSEC_PER_MSEC)

static void record(struct dpu_rank_t *rank, u64 running, u64 faulted)
{
	rank->running = running;
	rank->faulted = faulted;
	rank->faults_shown &= faulted;
	rank->run_context.nb_dpu_running = hweight64(running);
	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++) {
		rank->run_context.dpu_running[ci] = dpu_members_on(running, ci);
		rank->run_context.dpu_in_fault[ci] = dpu_members_on(faulted, ci);
	}
}

void dpu_rank_forget_run(struct dpu_rank_t *rank, u64 dpus)
{
	record(rank, rank->running & ~dpus, rank->faulted & ~dpus);
	rank->awaited &= ~dpus;
}

dpu_error_t dpu_rank_poll(struct dpu_rank_t *rank)
{
	u64 running, faulted;
	dpu_error_t error;

	error = dpu_rank_check(rank, dpu_control_poll(&rank->transport->link, &running, &faulted),
			       "polling");
	rank->run_context.poll_status = error;
	if (!error)
		record(rank, running, faulted);
	return error;
}

dpu_error_t dpu_rank_refresh(struct dpu_rank_t *rank)
{
	return rank->running ? dpu_rank_poll(rank) : DPU_OK;
}

dpu_error_t dpu_rank_check_stopped(struct dpu_rank_t *rank)
{
	dpu_error_t error = dpu_rank_refresh(rank);

	if (!error && rank->running)
		error = dpu_fail(
			DPU_ERR_MRAM_BUSY,
			"the host cannot reach the MRAM of rank %u while %u of its DPUs run",
			dpu_rank_number(rank), hweight64(rank->running));
	return error;
}

dpu_error_t dpu_rank_boot(struct dpu_rank_t *rank, u64 dpus, u8 thread, bool resume)
{
	int status = dpu_control_launch(&rank->transport->link, dpus, thread, resume);

	if (!status)
		record(rank, rank->running | dpus, rank->faulted & ~dpus);
	return dpu_rank_check(rank, status, "launching");
}

dpu_error_t dpu_rank_wait(struct dpu_rank_t *rank)
{
	u64 start = dpu_now_ns(), now = start, poll_start = start, deadline = U64_MAX;
	dpu_error_t error = DPU_OK;

	while (!error && rank->running && now < deadline) {
		if (rank->cancelled)
			return dpu_fail_quietly(DPU_ERR_SYSTEM, DPU_CANCELLED);
		if (rank->faulted & rank->awaited && deadline == U64_MAX)
			deadline = now + FAULT_GRACE_NS;
		dpu_unlock_rank(rank);
		rank->transport->backend->wait(rank->transport, now - start, now - poll_start);
		dpu_lock_rank(rank);
		poll_start = dpu_now_ns();
		error = dpu_rank_poll(rank);
		now = dpu_now_ns();
	}
	return error;
}
