// SPDX-License-Identifier: MIT
#include "libdpu-shim/queue/job.h"

/* The index that a callback gets when it is not called for one rank of several. */
#define WHOLE_SET U32_MAX

struct callback {
	dpu_error_t (*function)(struct dpu_set_t set, u32 index, void *arg);
	void *arg;
	struct dpu_set_t set;
	bool blocking;
};

/**
 * struct meeting - a single call, made by the last rank to reach it
 * @callback: what to call
 * @lock: guards the rest
 * @ended: signals @over
 * @nr_absent: ranks that have not reached it
 * @nr_users: tasks that have not been dropped
 * @over: the call has returned, or will never be made because a rank has failed
 * @error: what it returned
 * @detail: of @error; may be NULL
 */
struct meeting {
	struct callback callback;
	pthread_mutex_t lock;
	pthread_cond_t ended;
	u32 nr_absent;
	u32 nr_users;
	bool over;
	dpu_error_t error;
	char *detail;
};

/* Calls back with @set, while the queues of @held wait. */
static dpu_error_t call(const struct callback *callback, struct dpu_set_t set, u32 index,
			struct dpu_set_t held)
{
	struct dpu_hold hold;
	dpu_error_t error;

	if (!callback->blocking) {
		callback->function(set, index, callback->arg);
		return DPU_OK;
	}

	*dpu_detail() = '\0';
	dpu_hold_begin(&hold, held);
	error = callback->function(set, index, callback->arg);
	dpu_hold_end(&hold);
	/* If it passes on the failure of a call of its own, that detail says more. */
	if (error && !*dpu_detail())
		dpu_fail(error, "a callback returned error %d", error);
	return error;
}

static dpu_error_t call_for_rank(const struct dpu_task *task)
{
	const struct callback *callback = task->args;
	struct dpu_set_t set = callback->set;

	if (set.kind == DPU_SET_DPU)
		return call(callback, set, WHOLE_SET, set);
	set = dpu_set_from_rank(&set.list.ranks[task->index]);
	return call(callback, set, task->index, set);
}

static dpu_error_t call_from_first_rank(const struct dpu_task *task)
{
	const struct callback *callback = task->args;

	return call(callback, callback->set, WHOLE_SET,
		    dpu_set_from_rank(callback->set.list.ranks));
}

static void end_meeting(struct meeting *meeting, dpu_error_t error)
{
	pthread_mutex_lock(&meeting->lock);
	meeting->over = true;
	meeting->error = error;
	if (error)
		meeting->detail = strdup(dpu_detail());
	pthread_cond_broadcast(&meeting->ended);
	pthread_mutex_unlock(&meeting->lock);
}

static dpu_error_t meet(const struct dpu_task *task)
{
	struct meeting *meeting = task->args;
	const struct callback *callback = &meeting->callback;
	dpu_error_t error;
	bool last;

	pthread_mutex_lock(&meeting->lock);
	last = !--meeting->nr_absent;
	while (!last && callback->blocking && !meeting->over)
		pthread_cond_wait(&meeting->ended, &meeting->lock);
	error = meeting->error;
	if (error)
		dpu_fail_quietly(error, "%s", meeting->detail ?: "");
	pthread_mutex_unlock(&meeting->lock);

	if (last) {
		error = call(callback, callback->set, WHOLE_SET, callback->set);
		end_meeting(meeting, error);
	}
	return error;
}

static void leave_meeting(void *args, bool ran)
{
	struct meeting *meeting = args;
	bool last;

	if (!ran)
		end_meeting(meeting, DPU_OK);
	pthread_mutex_lock(&meeting->lock);
	last = !--meeting->nr_users;
	pthread_mutex_unlock(&meeting->lock);
	if (!last)
		return;
	pthread_cond_destroy(&meeting->ended);
	pthread_mutex_destroy(&meeting->lock);
	free(meeting->detail);
	free(meeting);
}

static dpu_error_t submit_meeting(const struct callback *callback, struct dpu_job *job)
{
	struct meeting *meeting = calloc(1, sizeof(*meeting));

	if (!meeting)
		return dpu_out_of_memory();
	meeting->callback = *callback;
	pthread_mutex_init(&meeting->lock, NULL);
	pthread_cond_init(&meeting->ended, NULL);
	meeting->nr_absent = callback->set.list.nr_ranks;
	meeting->nr_users = callback->set.list.nr_ranks;

	job->flags |= DPU_JOB_MEETS;
	job->run = meet;
	job->drop = leave_meeting;
	job->args = meeting;
	job->args_size = 0;
	return dpu_job_submit(callback->set, job);
}

dpu_error_t dpu_callback(struct dpu_set_t set,
			 dpu_error_t (*function)(struct dpu_set_t, uint32_t, void *), void *arg,
			 dpu_callback_flags_t flags)
{
	struct callback callback = { function, arg, set, !(flags & DPU_CALLBACK_NONBLOCKING) };
	bool async = flags & DPU_CALLBACK_ASYNC, parallel = flags & DPU_CALLBACK_PARALLEL;
	struct dpu_job job = {
		.kind = parallel ? DPU_JOB_CALLBACK_PARALLEL : DPU_JOB_CALLBACK,
		.flags = DPU_JOB_CALLS_BACK | (async ? DPU_JOB_ASYNC : 0) |
			 (parallel ? DPU_JOB_PARALLEL : 0) |
			 (callback.blocking ? 0 : DPU_JOB_DETACHED),
		.run = call_for_rank,
		.args = &callback,
		.args_size = sizeof(callback),
	};
	dpu_error_t error = dpu_set_check(set);

	if (error)
		return error;
	if (!async && !callback.blocking)
		return dpu_fail(DPU_ERR_NONBLOCKING_SYNC_CALLBACK,
				"DPU_CALLBACK_NONBLOCKING needs DPU_CALLBACK_ASYNC");

	if (flags & DPU_CALLBACK_SINGLE_CALL && set.kind == DPU_SET_RANKS && set.list.nr_ranks) {
		if (!async) {
			job.run = call_from_first_rank;
			return dpu_job_submit(dpu_set_from_rank(set.list.ranks), &job);
		}
		if (set.list.nr_ranks > 1)
			return submit_meeting(&callback, &job);
	}
	return dpu_job_submit(set, &job);
}
