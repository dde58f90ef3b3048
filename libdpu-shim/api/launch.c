// SPDX-License-Identifier: MIT
/* Launching and waiting, as jobs. */
#include "libdpu-shim/queue/job.h"

/* Booting more real ranks than this, one after the other, takes longer than waking threads. */
#define MAX_RANKS_BOOTED_IN_TURN 4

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
	if (dpu_set_nr_ranks(set) > MAX_RANKS_BOOTED_IN_TURN &&
	    !dpu_set_rank(set, 0)->transport->backend->cheap_commands)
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

dpu_error_t dpu_status(struct dpu_set_t set, bool *done, bool *fault)
{
	dpu_error_t error = dpu_set_check(set);

	if (error)
		return error;
	dpu_sync(set);
	return dpu_set_status(set, done, fault);
}
