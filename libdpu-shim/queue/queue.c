// SPDX-License-Identifier: MIT
/* A rank's queue, and its workers. They start when a task first needs one. */
#include "libdpu-shim/base/thread.h"
#include "libdpu-shim/queue/queue.h"

static bool needs_worker(const struct dpu_queue *queue)
{
	const struct dpu_entry *head = TAILQ_FIRST(&queue->entries);

	return head && !head->taken && (!head->for_caller || TAILQ_NEXT(head, link));
}

static void *work(void *arg)
{
	struct dpu_queue *queue = arg;

	dpu_caller()->queue = queue;
	pthread_mutex_lock(&dpu_queue_lock);
	while (!queue->closing) {
		if (needs_worker(queue))
			dpu_entry_run(TAILQ_FIRST(&queue->entries));
		else
			pthread_cond_wait(&queue->work, &dpu_queue_lock);
	}
	pthread_mutex_unlock(&dpu_queue_lock);
	return NULL;
}

/* Returns 0 or a negative errno. */
static int add_worker(struct dpu_queue *queue)
{
	pthread_t *workers = reallocarray(queue->workers, queue->nr_workers + 1, sizeof(*workers));
	int status;

	if (!workers)
		return -ENOMEM;
	queue->workers = workers;
	status = dpu_thread_start(&workers[queue->nr_workers], "dpu-queue",
				  queue->rank->transport->numa_node, work, queue);
	queue->nr_workers += !status;
	return -status;
}

void dpu_queue_wake(struct dpu_queue *queue)
{
	/* nrThreadsPerRank limits the detached callbacks that are at work, not those that wait. */
	unsigned int nr_at_work = queue->nr_detached - queue->nr_stalled;
	const struct dpu_call *call;
	int status = 0;

	if (!needs_worker(queue))
		return;
	if (queue->nr_workers > queue->nr_detached)
		pthread_cond_signal(&queue->work);
	else if (nr_at_work < queue->rank->profile.nr_workers)
		status = add_worker(queue);
	if (!status || nr_at_work)
		return;

	call = TAILQ_FIRST(&queue->entries)->call;
	dpu_fail(DPU_ERR_SYSTEM, "cannot start a thread for rank %u: %s",
		 dpu_rank_number(queue->rank), strerror(-status));
	dpu_queue_fail(queue, NULL,
		       (struct dpu_failure){ DPU_ERR_SYSTEM, call->job.kind, call->origin, 0,
					     dpu_detail() });
}

void dpu_queue_leave(struct dpu_entry *entry)
{
	struct dpu_queue *queue = dpu_queue_of(entry);

	TAILQ_REMOVE(&queue->entries, entry, link);
	entry->stage = DPU_STAGE_DONE;
	queue->length--;
	pthread_cond_broadcast(&queue->progress);
	pthread_cond_broadcast(&dpu_queues_moved);
	dpu_queue_wake(queue);
}

/* The ranks that have reached a single call go on without it. */
static void call_off(struct dpu_call *call)
{
	call->called_off = true;
	dpu_for_each_entry(entry, call) {
		if (entry->stage == DPU_STAGE_HALFWAY)
			dpu_entry_end(entry);
	}
}

void dpu_entry_end(struct dpu_entry *entry)
{
	struct dpu_call *call = entry->call;

	if (entry->discarded && dpu_has_flag(entry, DPU_JOB_MEETS) && !call->called_off)
		call_off(call);
	/* Before the turn passes, so that whoever has waited for the job finds its buffers free. */
	if (call->release && !--call->nr_needing) {
		pthread_mutex_unlock(&dpu_queue_lock);
		dpu_release_put(call->release);
		pthread_mutex_lock(&dpu_queue_lock);
	}
	if (entry->stage != DPU_STAGE_DONE)
		dpu_queue_leave(entry);

	if (--call->nr_pending)
		return;
	if (call->wakeup)
		pthread_cond_broadcast(call->wakeup);
	else
		dpu_call_recycle(call);
}

bool dpu_queue_is_own_thread(const struct dpu_queue *queue)
{
	const struct dpu_caller *caller = dpu_caller();

	return caller->queue == queue || dpu_holds(caller->holder, queue->rank);
}

struct dpu_queue *dpu_queue_create(struct dpu_rank_t *rank)
{
	struct dpu_queue *queue = calloc(1, sizeof(*queue));

	if (!queue)
		return NULL;
	pthread_cond_init(&queue->work, NULL);
	pthread_cond_init(&queue->progress, NULL);
	queue->rank = rank;
	TAILQ_INIT(&queue->entries);
	return queue;
}

void dpu_queue_destroy(struct dpu_queue *queue)
{
	pthread_mutex_lock(&dpu_queue_lock);
	queue->closing = true;
	pthread_cond_broadcast(&queue->work);
	dpu_free_spare_calls();
	pthread_mutex_unlock(&dpu_queue_lock);
	for (unsigned int i = 0; i < queue->nr_workers; i++)
		pthread_join(queue->workers[i], NULL);

	pthread_cond_destroy(&queue->progress);
	pthread_cond_destroy(&queue->work);
	free(queue->kept.detail);
	free(queue->workers);
	free(queue);
}
