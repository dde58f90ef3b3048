/* SPDX-License-Identifier: MIT */
/*
 * Each rank's queue of tasks. One task at a time has the queue's turn. Workers start when a task
 * first has to wait for its turn; on an idle queue, the caller may take the turn itself.
 */
#ifndef DPU_SHIM_QUEUE_H
#define DPU_SHIM_QUEUE_H

#include "libdpu-shim/queue/job.h"

/**
 * struct dpu_entry - a task and its progress; recycled, so that a call allocates nothing
 * @next: in the queue, or among its spare entries
 * @sibling: the caller's next entry
 * @job: a copy
 * @task: what @job.run gets
 * @has_turn: the queue waits for it
 * @done: for a synchronous job, @error and @detail are final
 * @error: the result
 * @detail: of a failure; may be NULL
 * @buffers: a copy of the prepared pointers
 * @args: a copy, for an asynchronous job
 */
struct dpu_entry {
	struct dpu_entry *next;
	struct dpu_entry *sibling;
	struct dpu_job job;
	struct dpu_task task;
	bool has_turn;
	bool done;
	dpu_error_t error;
	char *detail;
	void *buffers[DPU_NR_DPUS];
	max_align_t args[DPU_JOB_MAX_ARGS / sizeof(max_align_t)];
};

/**
 * struct dpu_queue - a rank's tasks
 * @lock: guards the rest, and &dpu_entry.done. Never held while a task runs.
 * @work: for workers: a task may start, or @closing is set
 * @progress: for callers: a task has ended, or the turn is free
 * @rank: whose queue it is
 * @head: the tasks that wait for their turn
 * @tail: where the next goes
 * @spare: entries to reuse
 * @busy: a task has the turn
 * @length: the tasks that wait or have the turn
 * @nr_detached: tasks that still run, having given up the turn
 * @error: a failure that nobody was waiting for
 * @error_kind: its job
 * @error_detail: may be NULL
 * @workers: the first @nr_workers have been started
 * @nr_workers: at most the profile's nrThreadsPerRank
 * @closing: workers are to end
 * @prepared: the pointers of dpu_prepare_xfer(): the application's, and a blocking callback's
 */
struct dpu_queue {
	pthread_mutex_t lock;
	pthread_cond_t work;
	pthread_cond_t progress;
	struct dpu_rank_t *rank;
	struct dpu_entry *head;
	struct dpu_entry **tail;
	struct dpu_entry *spare;
	bool busy;
	u64 length;
	unsigned int nr_detached;
	dpu_error_t error;
	enum dpu_job_kind error_kind;
	char *error_detail;
	pthread_t workers[DPU_MAX_WORKERS];
	unsigned int nr_workers;
	bool closing;
	void *prepared[2][DPU_NR_DPUS];
};

/* Returns NULL when out of memory. */
struct dpu_queue *dpu_queue_create(struct dpu_rank_t *rank);
/* Waits until nothing is queued or being run. Returns whether there was anything. */
bool dpu_queue_drain(struct dpu_queue *queue);
/* Ends the workers of a drained queue. */
void dpu_queue_destroy(struct dpu_queue *queue);
/* Whether the calling thread is one of its workers. */
bool dpu_queue_is_own_thread(const struct dpu_queue *queue);

/*
 * Gives a blank entry, or the error that the queue keeps. With @needs_room, waits for a slot, so
 * the caller must have no queue's turn.
 */
dpu_error_t dpu_queue_get_entry(struct dpu_queue *queue, bool needs_room, struct dpu_entry **entry);
/* Takes back an entry that was never added. */
void dpu_queue_put_entry(struct dpu_entry *entry);

/*
 * Appends @entry, or with @may_take_turn gives it the turn of an idle queue and returns true.
 * An asynchronous entry belongs to the queue once it is appended or has been run.
 */
bool dpu_queue_add(struct dpu_entry *entry, bool may_take_turn);
/* Runs an entry in this thread: one that has the turn, or one of a hold that was never added. */
void dpu_queue_run(struct dpu_entry *entry);
/* Waits for a synchronous entry and takes it back. Its detail is kept only if @wants_detail. */
dpu_error_t dpu_queue_collect(struct dpu_entry *entry, bool wants_detail);

#endif
