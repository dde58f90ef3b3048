// SPDX-License-Identifier: MIT
/* Whoever asked for a job that failed or was discarded is told. */
#include <dpu_shim.h>

#include "libdpu-shim/queue/queue.h"

/**
 * struct dpu_notice - a failure that a thread gets from its next call on the rank
 * @next: in the queue's list, which has at most one for each thread
 * @asker: that thread
 * @seen: another of the application's threads has had it
 * @failure: a copy
 */
struct dpu_notice {
	struct dpu_notice *next;
	u64 asker;
	bool seen;
	struct dpu_failure failure;
};

void dpu_failure_copy(struct dpu_failure *to, const struct dpu_failure *from)
{
	free(to->detail);
	*to = *from;
	to->detail = from->detail ? strdup(from->detail) : NULL;
}

static struct dpu_notice **find_notice(struct dpu_queue *queue, u64 asker)
{
	struct dpu_notice **link = &queue->notices;

	while (*link && (*link)->asker != asker)
		link = &(*link)->next;
	return link;
}

static void remove_notice(struct dpu_notice **link)
{
	struct dpu_notice *notice = *link;

	*link = notice->next;
	free(notice->failure.detail);
	free(notice);
}

static void keep(struct dpu_queue *queue, const struct dpu_failure *failure)
{
	if (!queue->kept.error)
		dpu_failure_copy(&queue->kept, failure);
}

static void owe(struct dpu_queue *queue, u64 asker, const struct dpu_failure *failure)
{
	struct dpu_notice **link = find_notice(queue, asker);

	if (*link && !(*link)->failure.faults)
		return;
	if (!*link)
		*link = calloc(1, sizeof(**link));
	/* With no memory to note whom to tell, tell everyone. */
	if (!*link) {
		keep(queue, failure);
		return;
	}
	(*link)->asker = asker;
	(*link)->seen = false;
	dpu_failure_copy(&(*link)->failure, failure);
}

void dpu_queue_fail(struct dpu_queue *queue, struct dpu_entry *first, struct dpu_failure failure)
{
	struct dpu_entry **link = first ? &first->next_discarded : &first, *entry, *next;
	bool awaited = false;

	TAILQ_FOREACH(entry, &queue->entries, link) {
		if (entry->taken || entry->stage != DPU_STAGE_WAITING)
			continue;
		entry->taken = true;
		entry->discarded = true;
		*link = entry;
		link = &entry->next_discarded;
	}
	for (entry = first; entry; entry = entry->next_discarded) {
		if (dpu_has_flag(entry, DPU_JOB_ASYNC))
			failure.faults = 0;
		else
			awaited = true;
	}

	owe(queue, failure.origin.asker, &failure);
	for (entry = first; entry; entry = entry->next_discarded) {
		if (dpu_has_flag(entry, DPU_JOB_ASYNC))
			owe(queue, entry->call->origin.asker, &failure);
		else
			dpu_failure_copy(&entry->failure, &failure);
	}
	if (!awaited)
		keep(queue, &failure);

	queue->nr_failing++;
	for (entry = first; entry; entry = next) {
		next = entry->next_discarded;
		dpu_entry_end(entry);
	}
	queue->nr_failing--;
	pthread_cond_broadcast(&queue->progress);
}

static dpu_error_t give(const struct dpu_failure *failure, bool awaited)
{
	return dpu_fail_quietly(awaited ? failure->error :
					  dpu_tag_error(failure->error, failure->kind),
				"%s", failure->detail ?: "");
}

/* A callback may ignore what it is told, so only the application's own threads count. */
static void mark_told(struct dpu_queue *queue, u64 serial)
{
	struct dpu_caller *caller = dpu_caller();
	struct dpu_notice **link = find_notice(queue, caller->asker);

	if (caller->queue || caller->releasing)
		return;
	caller->told = serial;
	if (*link && (*link)->failure.origin.serial == serial)
		remove_notice(link);
	for (struct dpu_notice *notice = queue->notices; notice; notice = notice->next)
		notice->seen |= notice->failure.origin.serial == serial;
}

static bool is_expected(const struct dpu_failure *failure, const struct dpu_job *job)
{
	return failure->faults && job->flags & DPU_JOB_EXPECTS_FAULTS;
}

dpu_error_t dpu_take_failure(struct dpu_set_t set, const struct dpu_job *job)
{
	dpu_error_t error = DPU_OK;

	for (u32 i = 0; i < dpu_set_nr_ranks(set); i++) {
		struct dpu_queue *queue = dpu_set_rank(set, i)->queue;
		const struct dpu_failure *failure = &queue->kept;
		struct dpu_notice *notice;

		if (!failure->error && !queue->notices)
			continue;
		notice = *find_notice(queue, dpu_caller()->asker);
		if (notice && !(failure->error && is_expected(&notice->failure, job)))
			failure = &notice->failure;
		if (!failure->error)
			continue;
		if (!error && !is_expected(failure, job))
			error = give(failure, false);
		if (!is_expected(failure, job) || failure->faults & dpu_set_dpus(set, i))
			mark_told(queue, failure->origin.serial);
	}
	return error;
}

dpu_error_t dpu_take_result(struct dpu_call *call)
{
	dpu_error_t error = DPU_OK;
	bool own_error = false;

	dpu_for_each_entry(entry, call) {
		struct dpu_failure *failure = &entry->failure;
		bool expected = is_expected(failure, &call->job);

		if (!failure->error)
			continue;
		if (!error && !expected) {
			error = give(failure, true);
			own_error = !entry->discarded;
		}
		/* The call's own error on one rank does not say that another has lost jobs. */
		if (entry->discarded && !own_error &&
		    (!expected || failure->faults & entry->task.dpus))
			mark_told(dpu_queue_of(entry), failure->origin.serial);
		free(failure->detail);
	}
	return error;
}

dpu_error_t dpu_take_last_failure(struct dpu_queue *queue, dpu_error_t error)
{
	const struct dpu_caller *caller = dpu_caller();

	for (; queue->notices; remove_notice(&queue->notices)) {
		const struct dpu_notice *notice = queue->notices;

		/* A job may fail on one rank after another has told of it. */
		if (!error && (!notice->seen || notice->asker == caller->asker) &&
		    notice->failure.origin.serial != caller->told)
			error = give(&notice->failure, false);
	}
	return error;
}

dpu_error_t dpu_shim_cancel(struct dpu_set_t set)
{
	const struct dpu_failure failure = { .error = DPU_ERR_SYSTEM,
					     .kind = DPU_JOB_SYNC,
					     .detail = DPU_CANCELLED };
	dpu_error_t error = dpu_set_check(set);

	pthread_mutex_lock(&dpu_queue_lock);
	for (u32 i = 0; !error && i < dpu_set_nr_ranks(set); i++) {
		struct dpu_rank_t *rank = dpu_set_rank(set, i);

		rank->cancelled = true;
		keep(rank->queue, &failure);
		dpu_queue_fail(rank->queue, NULL, failure);
	}
	pthread_mutex_unlock(&dpu_queue_lock);
	return error;
}
