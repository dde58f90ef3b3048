// SPDX-License-Identifier: MIT
/* Launching and waiting, as jobs. */
#include "libdpu-shim/queue/job.h"

/* Booting more real ranks than this, one after the other, takes longer than waking threads. */
#define MAX_RANKS_BOOTED_IN_TURN 4

static dpu_error_t launch(const struct dpu_task *task)
{
	return dpu_rank_boot(task->rank, task->dpus, DPU_BOOT_THREAD, false);
}

dpu_error_t dpu_launch(struct dpu_set_t set, dpu_launch_policy_t policy)
{
	struct dpu_job job = {
		.kind = set.kind == DPU_SET_DPU ? DPU_JOB_LAUNCH_DPU : DPU_JOB_LAUNCH_RANK,
		.flags = DPU_JOB_LAUNCHES | (policy == DPU_SYNCHRONOUS ? 0 : DPU_JOB_ASYNC),
		.run = launch,
	};
	dpu_error_t error = dpu_set_check(set);

	if (error)
		return error;
	if (dpu_set_nr_ranks(set) > MAX_RANKS_BOOTED_IN_TURN &&
	    !dpu_set_rank(set, 0)->transport->backend->cheap_commands)
		job.flags |= DPU_JOB_HEAVY;
	return dpu_job_submit(set, &job);
}

dpu_error_t dpu_sync(struct dpu_set_t set)
{
	static const struct dpu_job job = { .kind = DPU_JOB_SYNC };

	return dpu_set_check(set) ?: dpu_job_submit(set, &job);
}

dpu_error_t dpu_status(struct dpu_set_t set, bool *done, bool *fault)
{
	static const struct dpu_job job = { .kind = DPU_JOB_SYNC, .flags = DPU_JOB_EXPECTS_FAULTS };
	dpu_error_t error = dpu_set_check(set), status;

	if (error)
		return error;
	/* A loop that ignores the result must still learn that the run has ended. */
	error = dpu_job_submit(set, &job);
	status = dpu_set_status(set, done, fault);
	return error ?: status;
}
