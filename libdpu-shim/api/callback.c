// SPDX-License-Identifier: MIT
#include "libdpu-shim/queue/job.h"

/* The index that a callback gets when it is not called for one rank of several. */
#define WHOLE_SET U32_MAX

struct callback {
	dpu_error_t (*function)(struct dpu_set_t set, u32 index, void *arg);
	void *arg;
	struct dpu_set_t set;
	bool whole;
	bool blocking;
};

static dpu_error_t call(const struct dpu_task *task)
{
	const struct callback *callback = task->args;
	struct dpu_set_t set = callback->set;
	dpu_error_t error;

	if (!callback->whole)
		set = dpu_set_from_rank(&set.list.ranks[task->index]);
	*dpu_detail() = '\0';
	error = callback->function(set, callback->whole ? WHOLE_SET : task->index, callback->arg);
	/* If it passes on the failure of a call of its own, that detail says more. */
	if (error && callback->blocking && !*dpu_detail())
		dpu_fail(error, "a callback returned error %d", error);
	return error;
}

dpu_error_t dpu_callback(struct dpu_set_t set,
			 dpu_error_t (*function)(struct dpu_set_t, uint32_t, void *), void *arg,
			 dpu_callback_flags_t flags)
{
	bool async = flags & DPU_CALLBACK_ASYNC, parallel = flags & DPU_CALLBACK_PARALLEL;
	struct callback callback = { function, arg, set, set.kind == DPU_SET_DPU,
				     !(flags & DPU_CALLBACK_NONBLOCKING) };
	struct dpu_job job = {
		.kind = parallel ? DPU_JOB_CALLBACK_PARALLEL : DPU_JOB_CALLBACK,
		.flags = DPU_JOB_CALLS_BACK | (async ? DPU_JOB_ASYNC : 0) |
			 (parallel ? DPU_JOB_PARALLEL : 0) |
			 (callback.blocking ? 0 : DPU_JOB_DETACHED),
		.run = call,
		.args = &callback,
		.args_size = sizeof(callback),
	};
	dpu_error_t error = dpu_set_check(set);

	if (error)
		return error;
	if (!async && !callback.blocking)
		return dpu_fail(DPU_ERR_NONBLOCKING_SYNC_CALLBACK,
				"DPU_CALLBACK_NONBLOCKING needs DPU_CALLBACK_ASYNC");

	/* The vendor gives a queued single call on one rank the index 0. */
	if (flags & DPU_CALLBACK_SINGLE_CALL && (!async || dpu_set_nr_ranks(set) > 1)) {
		callback.whole = true;
		job.flags |= DPU_JOB_MEETS;
	}
	return dpu_job_submit(set, &job);
}
