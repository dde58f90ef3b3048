// SPDX-License-Identifier: MIT
#include "libdpu-shim/debug/debug.h"
#include "libdpu-shim/queue/queue.h"
#include "libdpu-shim/base/thread.h"

/* The queue that this thread is a worker of. */
static _Thread_local struct dpu_queue *own_queue;

static void *work(void *arg);

static struct dpu_queue *queue_of(const struct dpu_entry *entry)
{
	return entry->task.rank->queue;
}

static bool is_awaited(const struct dpu_entry *entry)
{
	return !(entry->job.flags & DPU_JOB_ASYNC);
}

static void recycle(struct dpu_queue *queue, struct dpu_entry *entry)
{
	free(entry->detail);
	entry->detail = NULL;
	entry->next = queue->spare;
	queue->spare = entry;
}

static void drop(struct dpu_entry *entry, bool ran)
{
	if (entry->job.drop)
		entry->job.drop(entry->task.args, ran);
}

static void retire(struct dpu_queue *queue, struct dpu_entry *entry)
{
	if (is_awaited(entry))
		entry->done = true;
	else
		recycle(queue, entry);
}

static struct dpu_entry *pop(struct dpu_queue *queue)
{
	struct dpu_entry *entry = queue->head;

	queue->head = entry->next;
	if (!queue->head)
		queue->tail = &queue->head;
	return entry;
}

static void discard(struct dpu_queue *queue, struct dpu_entry *entry, dpu_error_t error,
		    const char *detail)
{
	entry->error = error;
	entry->detail = detail ? strdup(detail) : NULL;
	drop(entry, false);
	retire(queue, entry);
}

/* The callers that wait in the queue get the error. If there is none, the queue keeps it. */
static void discard_all(struct dpu_queue *queue, struct dpu_entry *failed)
{
	bool reported = is_awaited(failed);

	for (; queue->head; queue->length--) {
		reported |= is_awaited(queue->head);
		discard(queue, pop(queue), failed->error, failed->detail);
	}
	if (reported)
		return;
	queue->error = failed->error;
	queue->error_kind = failed->job.kind;
	queue->error_detail = failed->detail;
	failed->detail = NULL;
}

/* Returns an errno if the queue is left with no worker at all. */
static int add_worker(struct dpu_queue *queue)
{
	int status;

	/* Only a detached task keeps a worker from the turn. */
	if (queue->nr_workers > queue->nr_detached ||
	    queue->nr_workers == queue->rank->profile.nr_workers)
		return 0;
	status = dpu_thread_start(&queue->workers[queue->nr_workers], "dpu-queue",
				  queue->rank->transport->numa_node, work, queue);
	if (!status)
		queue->nr_workers++;
	return queue->nr_workers ? 0 : status;
}

static void end_turn(struct dpu_queue *queue)
{
	queue->busy = false;
	queue->length--;
	if (queue->head) {
		add_worker(queue);
		pthread_cond_signal(&queue->work);
	}
	pthread_cond_broadcast(&queue->progress);
}

static void detach(struct dpu_queue *queue, struct dpu_entry *entry)
{
	pthread_mutex_lock(&queue->lock);
	entry->has_turn = false;
	queue->nr_detached++;
	end_turn(queue);
	pthread_mutex_unlock(&queue->lock);
}

/* Waits until no DPU is running. Gives DPU_ERR_DPU_FAULT, once, if a launch ends in a fault. */
static dpu_error_t await_run(struct dpu_rank_t *rank)
{
	dpu_error_t error;
	u64 faulted;

	dpu_lock_rank(rank);
	error = rank->running ? dpu_rank_wait(rank) : DPU_OK;
	faulted = rank->faulted & rank->awaited;
	rank->awaited = 0;
	if (!error && faulted) {
		dpu_explain_faults(rank, faulted);
		error = DPU_ERR_DPU_FAULT;
	}
	return dpu_leave(rank, error);
}

static dpu_error_t run_task(struct dpu_entry *entry)
{
	struct dpu_rank_t *rank = entry->task.rank;
	unsigned int flags = entry->job.flags;
	dpu_error_t error;

	if (flags & DPU_JOB_DETACHED)
		detach(rank->queue, entry);
	if (flags & DPU_JOB_CALLS_BACK)
		return entry->job.run(&entry->task);

	dpu_lock_rank(rank);
	error = entry->job.run(&entry->task);
	dpu_unlock_rank(rank);
	return !error && flags & DPU_JOB_AWAITS_RUN ? await_run(rank) : error;
}

void dpu_queue_run(struct dpu_entry *entry)
{
	struct dpu_queue *queue = queue_of(entry);
	bool runs;

	entry->error = entry->job.flags & DPU_JOB_PARALLEL ? DPU_OK : await_run(queue->rank);
	runs = !entry->error;
	if (!runs && !is_awaited(entry))
		entry->job.kind = DPU_JOB_LAUNCH_RANK;
	if (runs && entry->job.run)
		entry->error = run_task(entry);
	if (entry->error)
		entry->detail = strdup(dpu_detail());
	drop(entry, runs);

	pthread_mutex_lock(&queue->lock);
	if (entry->has_turn) {
		if (entry->error)
			discard_all(queue, entry);
		end_turn(queue);
	} else if (entry->job.flags & DPU_JOB_DETACHED) {
		queue->nr_detached--;
		pthread_cond_broadcast(&queue->progress);
	}
	retire(queue, entry);
	pthread_mutex_unlock(&queue->lock);
}

/* Runs the next task, if it may start. Called, and returns, with the lock held. */
static bool serve(struct dpu_queue *queue)
{
	struct dpu_entry *entry;

	if (queue->busy || !queue->head)
		return false;
	entry = pop(queue);
	entry->has_turn = true;
	queue->busy = true;
	pthread_mutex_unlock(&queue->lock);
	dpu_queue_run(entry);
	pthread_mutex_lock(&queue->lock);
	return true;
}

static void *work(void *arg)
{
	struct dpu_queue *queue = arg;

	own_queue = queue;
	pthread_mutex_lock(&queue->lock);
	while (!queue->closing) {
		if (!serve(queue))
			pthread_cond_wait(&queue->work, &queue->lock);
	}
	pthread_mutex_unlock(&queue->lock);
	return NULL;
}

dpu_error_t dpu_queue_get_entry(struct dpu_queue *queue, bool needs_room, struct dpu_entry **entry)
{
	dpu_error_t error = DPU_OK;

	pthread_mutex_lock(&queue->lock);
	/* A callback that waited for room might be what keeps the queue full. */
	while (needs_room && !own_queue && queue->length >= queue->rank->profile.nr_jobs)
		pthread_cond_wait(&queue->progress, &queue->lock);

	if (queue->error) {
		error = dpu_fail_quietly(dpu_tag_error(queue->error, queue->error_kind), "%s",
					 queue->error_detail ?: "");
	} else if (queue->spare) {
		*entry = queue->spare;
		queue->spare = queue->spare->next;
	} else {
		*entry = malloc(sizeof(**entry));
		if (!*entry)
			error = dpu_out_of_memory();
	}
	pthread_mutex_unlock(&queue->lock);

	if (!error) {
		memset(*entry, 0, offsetof(struct dpu_entry, buffers));
		(*entry)->task.rank = queue->rank;
	}
	return error;
}

void dpu_queue_put_entry(struct dpu_entry *entry)
{
	struct dpu_queue *queue = queue_of(entry);

	pthread_mutex_lock(&queue->lock);
	recycle(queue, entry);
	pthread_mutex_unlock(&queue->lock);
}

/* The failure came after this call had begun, so a synchronous one was waiting for it. */
static void meet_error(struct dpu_queue *queue, struct dpu_entry *entry)
{
	bool awaited = is_awaited(entry);

	discard(queue, entry, queue->error, queue->error_detail);
	if (!awaited)
		return;
	free(queue->error_detail);
	queue->error_detail = NULL;
	queue->error = DPU_OK;
}

static void append(struct dpu_queue *queue, struct dpu_entry *entry)
{
	int status = add_worker(queue);

	if (status) {
		entry->error = dpu_fail(DPU_ERR_SYSTEM, "cannot start a thread for rank %u: %s",
					dpu_rank_number(queue->rank), strerror(status));
		entry->detail = strdup(dpu_detail());
		discard_all(queue, entry);
		drop(entry, false);
		retire(queue, entry);
		return;
	}
	*queue->tail = entry;
	queue->tail = &entry->next;
	queue->length++;
	if (!queue->busy)
		pthread_cond_signal(&queue->work);
}

bool dpu_queue_add(struct dpu_entry *entry, bool may_take_turn)
{
	struct dpu_queue *queue = queue_of(entry);
	bool granted = false;

	pthread_mutex_lock(&queue->lock);
	if (queue->error) {
		meet_error(queue, entry);
	} else if (may_take_turn && !queue->length) {
		granted = true;
		entry->has_turn = true;
		queue->busy = true;
		queue->length++;
	} else {
		append(queue, entry);
	}
	pthread_mutex_unlock(&queue->lock);
	return granted;
}

dpu_error_t dpu_queue_collect(struct dpu_entry *entry, bool wants_detail)
{
	struct dpu_queue *queue = queue_of(entry);
	dpu_error_t error;

	pthread_mutex_lock(&queue->lock);
	while (!entry->done) {
		/* A detached callback may be using the only worker: it does that worker's job. */
		if (!own_queue || !serve(queue))
			pthread_cond_wait(&queue->progress, &queue->lock);
	}
	error = entry->error;
	if (error && wants_detail)
		dpu_fail_quietly(error, "%s", entry->detail ?: "");
	recycle(queue, entry);
	pthread_mutex_unlock(&queue->lock);
	return error;
}

bool dpu_queue_is_own_thread(const struct dpu_queue *queue)
{
	return own_queue == queue;
}

struct dpu_queue *dpu_queue_create(struct dpu_rank_t *rank)
{
	struct dpu_queue *queue = calloc(1, sizeof(*queue));

	if (!queue)
		return NULL;
	pthread_mutex_init(&queue->lock, NULL);
	pthread_cond_init(&queue->work, NULL);
	pthread_cond_init(&queue->progress, NULL);
	queue->rank = rank;
	queue->tail = &queue->head;
	return queue;
}

bool dpu_queue_drain(struct dpu_queue *queue)
{
	bool waited = false;

	pthread_mutex_lock(&queue->lock);
	for (; queue->length || queue->nr_detached; waited = true)
		pthread_cond_wait(&queue->progress, &queue->lock);
	pthread_mutex_unlock(&queue->lock);
	return waited;
}

void dpu_queue_destroy(struct dpu_queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	queue->closing = true;
	pthread_cond_broadcast(&queue->work);
	pthread_mutex_unlock(&queue->lock);
	for (unsigned int i = 0; i < queue->nr_workers; i++)
		pthread_join(queue->workers[i], NULL);

	while (queue->spare) {
		struct dpu_entry *entry = queue->spare;

		queue->spare = entry->next;
		free(entry);
	}
	free(queue->error_detail);
	pthread_cond_destroy(&queue->progress);
	pthread_cond_destroy(&queue->work);
	pthread_mutex_destroy(&queue->lock);
	free(queue);
}
