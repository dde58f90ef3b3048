// SPDX-License-Identifier: MIT
/* Turns a call on a set into a task for each rank, and runs those that suit the caller. */
#include "libdpu-shim/queue/queue.h"

static struct dpu_call *spare_calls;

static size_t aligned(size_t size)
{
	return DIV_ROUND_UP(size, sizeof(max_align_t)) * sizeof(max_align_t);
}

void dpu_call_recycle(struct dpu_call *call)
{
	call->next = spare_calls;
	spare_calls = call;
}

void dpu_free_spare_calls(void)
{
	while (spare_calls) {
		struct dpu_call *call = spare_calls;

		spare_calls = call->next;
		free(call);
	}
}

static struct dpu_call *get_call(size_t size)
{
	struct dpu_call *call = spare_calls;

	if (call) {
		spare_calls = call->next;
		if (call->size >= size)
			return call;
		free(call);
	}
	call = malloc(size);
	if (call)
		call->size = size;
	return call;
}

static bool is_held(const struct dpu_rank_t *rank)
{
	return dpu_nr_holders && dpu_holds(dpu_caller()->holder, rank);
}

static __attribute__((__noinline__)) dpu_error_t prepare(struct dpu_set_t set, void *buffer)
{
	dpu_error_t error = dpu_set_check(set);

	for (u32 i = 0; !error && i < dpu_set_nr_ranks(set); i++) {
		struct dpu_rank_t *rank = dpu_set_rank(set, i);
		bool held = is_held(rank);
		unsigned int dpu;

		dpu_for_each_bit(dpu, dpu_set_dpus(set, i))
			rank->prepared[held][dpu] = buffer;
	}
	return error;
}

/* Programs call this for each DPU of each transfer, so that case makes no further call. */
dpu_error_t dpu_prepare_xfer(struct dpu_set_t set, void *buffer)
{
	if (set.kind != DPU_SET_DPU || dpu_nr_holders || !dpu_is_usable(set.dpu))
		return prepare(set, buffer);
	set.dpu->rank->prepared[0][set.dpu->number] = buffer;
	return DPU_OK;
}

static void take_given_buffers(struct dpu_task *task, struct dpu_job *job)
{
	unsigned int dpu;

	dpu_for_each_bit(dpu, task->dpus) {
		task->buffers[dpu] = *job->buffers++;
		if (!task->buffers[dpu])
			task->dpus &= ~BIT_ULL(dpu);
	}
}

/* A task has one DPU or all that are enabled, so no other pointer lies between its own. */
static void take_prepared_buffers(struct dpu_task *task, bool keep)
{
	void **prepared = task->rank->prepared[is_held(task->rank)];
	unsigned int first, end;

	if (!task->dpus)
		return;
	first = __ffs64(task->dpus);
	end = DPU_NR_DPUS - __builtin_clzll(task->dpus);
#pragma GCC unroll 8
	for (unsigned int dpu = first; dpu < end; dpu++) {
		if (__builtin_expect(!prepared[dpu], false))
			task->dpus &= ~BIT_ULL(dpu);
	}
	memcpy(&task->buffers[first], &prepared[first], (end - first) * sizeof(*prepared));
	if (!keep)
		memset(&prepared[first], 0, (end - first) * sizeof(*prepared));
}

/* Whether a task could start with no wait for a run, or for the rank's lock. */
static bool is_ready(struct dpu_rank_t *rank)
{
	bool ready;

	if (dpu_trylock_rank(rank))
		return false;
	ready = !rank->running;
	dpu_unlock_rank(rank);
	return ready;
}

static bool suits_caller(const struct dpu_call *call, struct dpu_rank_t *rank)
{
	unsigned int flags = call->job.flags;

	if (rank->queue->length || flags & DPU_JOB_CALLS_BACK ||
	    (flags & DPU_JOB_HEAVY && call->nr_entries > 1))
		return false;
	return !(flags & DPU_JOB_ASYNC) || (flags & DPU_JOB_LAUNCHES && is_ready(rank));
}

/* Returns NULL when out of memory. */
static struct dpu_call *make_call(struct dpu_set_t set, const struct dpu_job *job,
				  const struct dpu_caller *caller)
{
	u32 count = dpu_set_nr_ranks(set);
	bool async = job->flags & DPU_JOB_ASYNC;
	size_t args_at = aligned(sizeof(struct dpu_call) + count * sizeof(struct dpu_entry));
	size_t extra_at = args_at + aligned(job->args_size);
	void *args = job->args, *extra = NULL;
	static u64 nr_jobs;
	struct dpu_call *call;

	call = job->extra_size < SIZE_MAX - extra_at ? get_call(extra_at + job->extra_size) : NULL;
	if (!call)
		return NULL;
	if (async && job->args_size)
		args = memcpy((char *)call + args_at, job->args, job->args_size);
	if (job->extra_size)
		extra = memcpy((char *)call + extra_at, job->extra, job->extra_size);

	call->job = *job;
	call->origin = (struct dpu_origin){ caller->asker, ++nr_jobs };
	call->from = async ? NULL : caller->holder;
	call->place = call->from ? call->from->call->place : nr_jobs;
	call->release = async ? dpu_release_get(caller->release) : NULL;
	call->called_off = false;
	call->nr_entries = count;
	call->nr_needing = count;
	call->nr_pending = count;
	call->nr_absent = count;
	for (u32 i = 0; i < count; i++) {
		struct dpu_entry *entry = &call->entries[i];

		memset(entry, 0, offsetof(struct dpu_entry, task));
		entry->call = call;
		entry->task.rank = dpu_set_rank(set, i);
		entry->task.index = i;
		entry->task.dpus = dpu_set_dpus(set, i);
		entry->task.args = args;
		entry->task.extra = extra;
		if (job->flags & DPU_JOB_BUFFERS && job->buffers)
			take_given_buffers(&entry->task, &call->job);
		else if (job->flags & DPU_JOB_BUFFERS)
			take_prepared_buffers(&entry->task, job->flags & DPU_JOB_KEEP_BUFFERS);
	}
	return call;
}

/* A callback does not wait: it might be what keeps the queue as it is. */
static void wait_for_room(struct dpu_set_t set, bool async, const struct dpu_caller *caller)
{
	for (u32 i = 0; !caller->queue && !caller->releasing && i < dpu_set_nr_ranks(set);) {
		struct dpu_rank_t *rank = dpu_set_rank(set, i++);
		struct dpu_queue *queue = rank->queue;

		if (queue->nr_failing || (async && queue->length >= rank->profile.nr_jobs)) {
			pthread_cond_wait(&queue->progress, &dpu_queue_lock);
			i = 0;
		}
	}
}

static void append(struct dpu_call *call)
{
	dpu_for_each_entry(entry, call) {
		struct dpu_queue *queue = dpu_queue_of(entry);

		entry->for_caller = suits_caller(call, entry->task.rank);
		TAILQ_INSERT_TAIL(&queue->entries, entry, link);
		queue->length++;
	}
	/* The workers get their tasks before this thread is busy with its own. */
	dpu_for_each_entry(entry, call)
		dpu_queue_wake(dpu_queue_of(entry));
}

/* Returns whether there was any. */
static bool run_own_tasks(struct dpu_call *call)
{
	bool ran = false;

	dpu_for_each_entry(entry, call) {
		if (entry->taken)
			continue;
		if (call->from && !entry->at_once)
			entry->at_once = dpu_must_pass(entry);
		if (entry->for_caller || entry->at_once) {
			dpu_entry_run(entry);
			ran = true;
		}
	}
	return ran;
}

/* A detached callback's worker is replaced while it waits. */
static void count_stall(const struct dpu_caller *caller, int change)
{
	if (!caller->detached)
		return;
	caller->queue->nr_stalled += change;
	dpu_queue_wake(caller->queue);
}

static dpu_error_t wait_for_call(struct dpu_call *call, const struct dpu_caller *caller)
{
	if (call->from) {
		call->from->awaits = call;
		pthread_cond_broadcast(&dpu_queues_moved);
	}
	while (call->nr_pending) {
		if (run_own_tasks(call))
			continue;
		count_stall(caller, 1);
		if (call->nr_pending)
			pthread_cond_wait(call->wakeup, &dpu_queue_lock);
		count_stall(caller, -1);
	}
	if (call->from)
		call->from->awaits = NULL;
	return dpu_take_result(call);
}

static dpu_error_t submit(struct dpu_set_t set, const struct dpu_job *job)
{
	const struct dpu_caller *caller = dpu_caller();
	pthread_cond_t wakeup = PTHREAD_COND_INITIALIZER;
	bool async = job->flags & DPU_JOB_ASYNC;
	struct dpu_call *call;
	dpu_error_t error;

	wait_for_room(set, async, caller);
	error = dpu_take_failure(set, job);
	if (error || !dpu_set_nr_ranks(set))
		return error;
	call = make_call(set, job, caller);
	if (!call)
		return dpu_out_of_memory();

	call->wakeup = call->from ? &dpu_queues_moved : &wakeup;
	append(call);
	if (async)
		run_own_tasks(call);
	else
		error = wait_for_call(call, caller);
	call->wakeup = NULL;
	if (!call->nr_pending)
		dpu_call_recycle(call);
	return error;
}

dpu_error_t dpu_job_submit(struct dpu_set_t set, const struct dpu_job *job)
{
	dpu_error_t error;

	pthread_mutex_lock(&dpu_queue_lock);
	error = submit(set, job);
	pthread_mutex_unlock(&dpu_queue_lock);
	return error;
}
