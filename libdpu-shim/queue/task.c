// SPDX-License-Identifier: MIT
/* Running one task, from the wait for the rank's last launch to its own end. */
#include "libdpu-shim/debug/debug.h"
#include "libdpu-shim/queue/queue.h"

/* Waits until no DPU is running. Gives DPU_ERR_DPU_FAULT, once, if a launch ends in a fault. */
static dpu_error_t await_run(struct dpu_rank_t *rank, struct dpu_failure *failure)
{
	dpu_error_t error = rank->running ? dpu_rank_wait(rank) : DPU_OK;
	u64 faulted = rank->faulted & rank->awaited;

	rank->awaited = 0;
	if (!error && !faulted)
		return DPU_OK;
	failure->kind = DPU_JOB_LAUNCH_RANK;
	failure->origin = rank->queue->launch;
	if (error)
		return error;
	dpu_explain_faults(rank, faulted);
	failure->faults = faulted;
	return DPU_ERR_DPU_FAULT;
}

/* The part of a task that has the rank's lock. Returns whether an earlier launch has failed. */
static bool use_rank(struct dpu_entry *entry, bool halfway, struct dpu_failure *failure)
{
	const struct dpu_job *job = &entry->call->job;
	struct dpu_rank_t *rank = entry->task.rank;

	if (!(job->flags & DPU_JOB_PARALLEL))
		failure->error = await_run(rank, failure);
	if (halfway)
		return false;
	if (failure->error)
		return true;

	if (job->run && !(job->flags & DPU_JOB_CALLS_BACK))
		failure->error = job->run(&entry->task);
	if (!failure->error && job->flags & DPU_JOB_LAUNCHES) {
		rank->awaited = entry->task.dpus;
		rank->queue->launch = entry->call->origin;
	}
	return false;
}

/* A synchronous task's own failure concerns its caller alone: nobody has counted on it yet. */
static void end(struct dpu_entry *entry, const struct dpu_failure *failure)
{
	if (failure->error && (entry->discarded || dpu_has_flag(entry, DPU_JOB_ASYNC))) {
		dpu_queue_fail(dpu_queue_of(entry), entry, *failure);
		return;
	}
	if (failure->error)
		dpu_failure_copy(&entry->failure, failure);
	dpu_entry_end(entry);
}

/* Runs the application's code. @holder is NULL if no queue waits for it. */
static dpu_error_t call_back(struct dpu_entry *entry, struct dpu_entry *holder)
{
	struct dpu_caller *caller = dpu_caller();
	const struct dpu_caller outer = *caller;
	dpu_error_t error;

	caller->asker = entry->call->origin.asker;
	caller->holder = holder;
	caller->detached |= !holder;
	caller->release = NULL;
	dpu_nr_holders += !!holder;
	pthread_mutex_unlock(&dpu_queue_lock);
	error = entry->call->job.run(&entry->task);
	pthread_mutex_lock(&dpu_queue_lock);
	dpu_nr_holders -= !!holder;
	*caller = outer;
	return error;
}

static void call_detached(struct dpu_entry *entry)
{
	struct dpu_queue *queue = dpu_queue_of(entry);

	queue->nr_detached++;
	dpu_queue_leave(entry);
	call_back(entry, NULL);
	dpu_entry_end(entry);
	queue->nr_detached--;
	pthread_cond_broadcast(&queue->progress);
}

static void reach_callback(struct dpu_entry *entry, struct dpu_failure *failure)
{
	bool meets = dpu_has_flag(entry, DPU_JOB_MEETS);
	struct dpu_call *call = entry->call;
	struct dpu_entry *first = meets ? call->entries : entry;
	u32 count = meets ? call->nr_entries : 1;

	entry->stage = DPU_STAGE_HALFWAY;
	if (meets && (call->called_off || --call->nr_absent)) {
		if (call->called_off || dpu_has_flag(entry, DPU_JOB_DETACHED))
			dpu_entry_end(entry);
		pthread_cond_broadcast(&dpu_queues_moved);
		return;
	}
	if (dpu_has_flag(entry, DPU_JOB_DETACHED)) {
		call_detached(entry);
		return;
	}
	failure->error = call_back(entry, first);
	failure->detail = failure->error ? strdup(dpu_detail()) : NULL;
	for (u32 i = 0; i < count; i++)
		end(&first[i], failure);
}

/* It keeps the turn, so that no other job can take the fault of this run. */
static void await_later(struct dpu_entry *entry)
{
	entry->stage = DPU_STAGE_HALFWAY;
	entry->taken = false;
	/* One thread is enough to wait for the runs of all ranks, in turn. */
	entry->for_caller = true;
	pthread_cond_broadcast(entry->call->wakeup);
	dpu_queue_wake(dpu_queue_of(entry));
}

void dpu_entry_run(struct dpu_entry *entry)
{
	struct dpu_failure failure = { .kind = entry->call->job.kind,
				       .origin = entry->call->origin };
	bool halfway = entry->stage == DPU_STAGE_HALFWAY, discarded;
	unsigned int flags = entry->call->job.flags;

	entry->taken = true;
	pthread_mutex_unlock(&dpu_queue_lock);
	dpu_lock_rank(entry->task.rank);
	discarded = use_rank(entry, halfway, &failure);
	dpu_unlock_rank(entry->task.rank);
	if (failure.error)
		failure.detail = strdup(dpu_detail());
	pthread_mutex_lock(&dpu_queue_lock);

	entry->discarded = discarded;
	if (!failure.error && flags & DPU_JOB_CALLS_BACK)
		reach_callback(entry, &failure);
	else if (!failure.error && !halfway && flags & DPU_JOB_LAUNCHES && !(flags & DPU_JOB_ASYNC))
		await_later(entry);
	else
		end(entry, &failure);
	free(failure.detail);
}

/* Nothing has needed the end of the rank's last run, but it may have faulted by now. */
static dpu_error_t take_last_fault(struct dpu_rank_t *rank, dpu_error_t error)
{
	dpu_lock_rank(rank);
	if (!error && rank->awaited && !dpu_rank_poll(rank) && rank->faulted & rank->awaited) {
		dpu_explain_faults(rank, rank->faulted & rank->awaited);
		if (!(rank->faults_shown & rank->awaited) &&
		    rank->queue->launch.serial != dpu_caller()->told)
			error = dpu_tag_error(DPU_ERR_DPU_FAULT, DPU_JOB_LAUNCH_RANK);
	}
	return dpu_leave(rank, error);
}

dpu_error_t dpu_queues_finish(struct dpu_set_t set)
{
	dpu_error_t error = DPU_OK;

	pthread_mutex_lock(&dpu_queue_lock);
	for (u32 i = 0; i < set.list.nr_ranks;) {
		struct dpu_queue *queue = set.list.ranks[i++]->queue;

		/* A callback of one rank may queue work on another, so start again after a wait. */
		if (queue->length || queue->nr_detached || queue->nr_failing) {
			pthread_cond_wait(&queue->progress, &dpu_queue_lock);
			i = 0;
		}
	}
	for (u32 i = 0; i < set.list.nr_ranks; i++)
		error = dpu_take_last_failure(set.list.ranks[i]->queue, error);
	pthread_mutex_unlock(&dpu_queue_lock);

	for (u32 i = 0; i < set.list.nr_ranks; i++)
		error = take_last_fault(set.list.ranks[i], error);
	return error;
}
