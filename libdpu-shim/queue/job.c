// SPDX-License-Identifier: MIT
/* Turns a call on a set into a task for each rank, and decides which thread runs each. */
#include "libdpu-shim/queue/queue.h"

static _Thread_local struct dpu_hold *innermost_hold;

void dpu_hold_begin(struct dpu_hold *hold, struct dpu_set_t set)
{
	hold->set = set;
	hold->outer = innermost_hold;
	innermost_hold = hold;
}

void dpu_hold_end(struct dpu_hold *hold)
{
	innermost_hold = hold->outer;
}

static bool is_held(const struct dpu_rank_t *rank)
{
	for (const struct dpu_hold *hold = innermost_hold; hold; hold = hold->outer) {
		for (u32 i = 0; i < dpu_set_nr_ranks(hold->set); i++) {
			if (dpu_set_rank(hold->set, i) == rank)
				return true;
		}
	}
	return false;
}

static void **prepared_buffers(struct dpu_rank_t *rank)
{
	return rank->queue->prepared[is_held(rank)];
}

dpu_error_t dpu_prepare_xfer(struct dpu_set_t set, void *buffer)
{
	dpu_error_t error = dpu_set_check(set);

	for (u32 i = 0; !error && i < dpu_set_nr_ranks(set); i++) {
		void **prepared = prepared_buffers(dpu_set_rank(set, i));
		unsigned int dpu;

		dpu_for_each_bit(dpu, dpu_set_dpus(set, i))
			prepared[dpu] = buffer;
	}
	return error;
}

static void take_buffers(struct dpu_entry *entry, struct dpu_job *job)
{
	void **prepared = prepared_buffers(entry->task.rank);
	unsigned int dpu;

	dpu_for_each_bit(dpu, entry->task.dpus) {
		entry->buffers[dpu] = job->buffers ? *job->buffers++ : prepared[dpu];
		if (!entry->buffers[dpu])
			entry->task.dpus &= ~BIT_ULL(dpu);
		if (!job->buffers && !(job->flags & DPU_JOB_KEEP_BUFFERS))
			prepared[dpu] = NULL;
	}
	entry->task.buffers = entry->buffers;
}

static void fill_entries(struct dpu_entry *entry, struct dpu_set_t set, struct dpu_job job)
{
	for (u32 i = 0; entry; i++, entry = entry->sibling) {
		entry->job = job;
		entry->task.index = i;
		entry->task.dpus = dpu_set_dpus(set, i);
		entry->task.args = job.args;
		if (job.flags & DPU_JOB_ASYNC && job.args_size)
			entry->task.args = memcpy(entry->args, job.args, job.args_size);
		if (job.flags & DPU_JOB_BUFFERS)
			take_buffers(entry, &job);
	}
}

/* Gets an entry for every rank, or for none: a call that fails here has queued nothing. */
static dpu_error_t get_entries(struct dpu_set_t set, const struct dpu_job *job,
			       struct dpu_entry **first)
{
	struct dpu_entry **link = first, *next;
	dpu_error_t error = DPU_OK;

	*first = NULL;
	for (u32 i = 0; !error && i < dpu_set_nr_ranks(set); i++) {
		error = dpu_queue_get_entry(dpu_set_rank(set, i)->queue, job->flags & DPU_JOB_ASYNC,
					    link);
		if (!error)
			link = &(*link)->sibling;
	}
	if (!error)
		return DPU_OK;

	for (struct dpu_entry *entry = *first; entry; entry = next) {
		next = entry->sibling;
		dpu_queue_put_entry(entry);
	}
	for (u32 i = 0; job->drop && i < dpu_set_nr_ranks(set); i++)
		job->drop(job->args, false);
	return error;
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

static bool suits_caller(const struct dpu_job *job, struct dpu_set_t set)
{
	if (job->flags & DPU_JOB_CALLS_BACK)
		return false;
	return !(job->flags & DPU_JOB_HEAVY) || dpu_set_nr_ranks(set) == 1;
}

static void submit_async(struct dpu_set_t set, const struct dpu_job *job, struct dpu_entry *entry)
{
	static pthread_mutex_t meeting_order = PTHREAD_MUTEX_INITIALIZER;
	bool brief = job->flags & DPU_JOB_BRIEF && suits_caller(job, set);

	if (job->flags & DPU_JOB_MEETS)
		pthread_mutex_lock(&meeting_order);
	while (entry) {
		struct dpu_entry *next = entry->sibling;

		if (dpu_queue_add(entry, brief && is_ready(entry->task.rank)))
			dpu_queue_run(entry);
		entry = next;
	}
	if (job->flags & DPU_JOB_MEETS)
		pthread_mutex_unlock(&meeting_order);
}

static dpu_error_t submit_and_wait(struct dpu_set_t set, const struct dpu_job *job,
				   struct dpu_entry *first)
{
	struct dpu_entry *own = NULL, **own_tail = &own, *entry;
	bool may_take_turn = suits_caller(job, set);
	dpu_error_t error = DPU_OK;

	/* The workers get their tasks before this thread is busy with its own. */
	for (entry = first; entry; entry = entry->sibling) {
		if (is_held(entry->task.rank) || dpu_queue_add(entry, may_take_turn)) {
			*own_tail = entry;
			own_tail = &entry->next;
		}
	}
	for (entry = own; entry; entry = entry->next)
		dpu_queue_run(entry);

	while (first) {
		dpu_error_t result;

		entry = first;
		first = entry->sibling;
		result = dpu_queue_collect(entry, !error);
		error = error ?: result;
	}
	return error;
}

dpu_error_t dpu_job_submit(struct dpu_set_t set, const struct dpu_job *job)
{
	struct dpu_entry *first;
	dpu_error_t error = get_entries(set, job, &first);

	if (error)
		return error;
	fill_entries(first, set, *job);
	if (!(job->flags & DPU_JOB_ASYNC))
		return submit_and_wait(set, job, first);
	submit_async(set, job, first);
	return DPU_OK;
}
