/* SPDX-License-Identifier: MIT */
/*
 * The inside of this layer. One lock guards every queue and call of the process, so all ranks see
 * their jobs in one order. It is never held while a task runs, and the functions here expect it
 * held. Those that run or end a task drop it for a while.
 *
 * checkpatch-ignore: MACRO_ARG_PRECEDENCE, since a loop declares its variable.
 */
#ifndef DPU_SHIM_QUEUE_H
#define DPU_SHIM_QUEUE_H

#include <stdatomic.h>
#include <sys/queue.h>

#include "libdpu-shim/queue/job.h"

/**
 * struct dpu_origin - identifies a job
 * @asker: the number of the application's thread that asked for it, from 1
 * @serial: its place among all jobs, from 1
 */
struct dpu_origin {
	u64 asker;
	u64 serial;
};

/**
 * struct dpu_failure - why a task failed or was discarded
 * @error: DPU_OK if it did neither
 * @kind: of the job that failed
 * @origin: of that job
 * @faults: if all that went wrong is that DPUs faulted, those DPUs
 * @detail: may be NULL
 */
struct dpu_failure {
	dpu_error_t error;
	enum dpu_job_kind kind;
	struct dpu_origin origin;
	u64 faults;
	char *detail;
};

enum dpu_stage {
	DPU_STAGE_WAITING,
	/* It has booted its DPUs, or has reached its callback. */
	DPU_STAGE_HALFWAY,
	DPU_STAGE_DONE,
};

/**
 * struct dpu_entry - a task and its progress
 * @link: in its rank's queue, where it stays until it ends
 * @call: whose it is
 * @stage: how far it has come
 * @taken: a thread is at work on it, or it waits for the other ranks of its callback
 * @for_caller: its caller will run it, so it needs a worker only if it is in another task's way
 * @at_once: it need not wait for its turn, since the queue is waiting for its caller
 * @discarded: it never ran, and @failure is that of an earlier job
 * @next_discarded: while a failure is handled, the next task that it discards
 * @awaits: while it calls back, the synchronous call that the callback is in, if any
 * @visit: the last search for a deadlock that came by
 * @failure: of a synchronous task
 * @task: what &dpu_job.run gets
 */
struct dpu_entry {
	TAILQ_ENTRY(dpu_entry) link;
	struct dpu_call *call;
	enum dpu_stage stage;
	bool taken;
	bool for_caller;
	bool at_once;
	bool discarded;
	struct dpu_entry *next_discarded;
	struct dpu_call *awaits;
	u64 visit;
	struct dpu_failure failure;
	struct dpu_task task;
};

/**
 * struct dpu_call - a job that has been submitted; recycled, so that a call allocates nothing
 * @size: of its memory, which has the job's arguments after @entries
 * @next: among the spare calls
 * @job: a copy
 * @origin: who asked for it
 * @from: the blocking callback that waits for it, or NULL
 * @place: its serial number, or with @from that callback's place
 * @release: see dpu_shim_set_release(); may be NULL
 * @wakeup: where its caller waits, or NULL once the caller has gone
 * @nr_needing: tasks that still need @release
 * @nr_pending: tasks that have not ended
 * @nr_absent: with DPU_JOB_MEETS, ranks that have not reached it
 * @called_off: with DPU_JOB_MEETS, a rank has discarded its task
 * @nr_entries: one for each rank
 * @entries: in the order of the set
 */
struct dpu_call {
	size_t size;
	struct dpu_call *next;
	struct dpu_job job;
	struct dpu_origin origin;
	struct dpu_entry *from;
	u64 place;
	struct dpu_release *release;
	pthread_cond_t *wakeup;
	u32 nr_needing;
	u32 nr_pending;
	u32 nr_absent;
	bool called_off;
	u32 nr_entries;
	struct dpu_entry entries[];
};

TAILQ_HEAD(dpu_entries, dpu_entry);

/**
 * struct dpu_queue - a rank's tasks. The one at the head has the turn.
 * @work: for workers: the head needs one, or @closing is set
 * @progress: for callers: a task has ended
 * @rank: whose queue it is
 * @entries: the tasks, in order
 * @length: their number
 * @nr_failing: failures whose tasks are still being discarded
 * @kept: a failure that nobody was waiting for, which every later call gets
 * @notices: failures that the threads which asked for the jobs have yet to get
 * @workers: those that have been started
 * @nr_workers: their number
 * @nr_detached: how many of them are in a callback that has given up its turn
 * @nr_stalled: how many of those are waiting for a call of their own
 * @closing: workers are to end
 * @launch: the job that booted &dpu_rank_t.awaited, if one did; under the rank's lock
 */
struct dpu_queue {
	pthread_cond_t work;
	pthread_cond_t progress;
	struct dpu_rank_t *rank;
	struct dpu_entries entries;
	u64 length;
	unsigned int nr_failing;
	struct dpu_failure kept;
	struct dpu_notice *notices;
	pthread_t *workers;
	unsigned int nr_workers;
	unsigned int nr_detached;
	unsigned int nr_stalled;
	bool closing;
	struct dpu_origin launch;
};

/**
 * struct dpu_caller - what this layer knows of a thread
 * @asker: its number, or on a worker that of the thread which asked for the task
 * @told: the serial number of the last job whose failure it has been given
 * @queue: the one that it is a worker of, or NULL
 * @holder: the innermost blocking callback that it is in, or NULL
 * @detached: it is in a callback that has given up its turn
 * @releasing: it is in the function of a dpu_shim_set_release()
 * @release: what its asynchronous jobs are to hold, or NULL
 */
struct dpu_caller {
	u64 asker;
	u64 told;
	struct dpu_queue *queue;
	struct dpu_entry *holder;
	bool detached;
	bool releasing;
	struct dpu_release *release;
};

static inline bool dpu_has_flag(const struct dpu_entry *entry, enum dpu_job_flags flag)
{
	return entry->call->job.flags & flag;
}

static inline struct dpu_queue *dpu_queue_of(const struct dpu_entry *entry)
{
	return entry->task.rank->queue;
}

#define dpu_for_each_entry(entry, call)                 \
	for (struct dpu_entry *entry = (call)->entries; \
	     (entry) < (call)->entries + (call)->nr_entries; (entry)++)

/* caller.c. These need no lock. */
extern pthread_mutex_t dpu_queue_lock;
/* Blocking callbacks wait here: whatever moves anywhere may leave one of them in a deadlock. */
extern pthread_cond_t dpu_queues_moved;
struct dpu_caller *dpu_caller(void);
struct dpu_release *dpu_release_get(struct dpu_release *release);
void dpu_release_put(struct dpu_release *release);

/* job.c */
void dpu_call_recycle(struct dpu_call *call);
void dpu_free_spare_calls(void);

/* queue.c */
/* Gives the head a worker, if it needs one. */
void dpu_queue_wake(struct dpu_queue *queue);
/* Takes @entry out of its queue. */
void dpu_queue_leave(struct dpu_entry *entry);
/* Ends a task, which may have left its queue already. An asynchronous one may be freed. */
void dpu_entry_end(struct dpu_entry *entry);

/* task.c: runs a task in this thread, until it ends or has to wait for other ranks. */
void dpu_entry_run(struct dpu_entry *entry);

/* hold.c */
/* How many blocking callbacks are running. It saves a look at dpu_caller(). */
extern atomic_uint dpu_nr_holders;
/* Whether the queue of @rank waits for the callback of @holder, which may be NULL. */
bool dpu_holds(const struct dpu_entry *holder, const struct dpu_rank_t *rank);
/* Whether a waiting task of a blocking callback's call would otherwise wait for ever. */
bool dpu_must_pass(struct dpu_entry *entry);

/* failure.c */
/* Ends @entry, if there is one, and discards the tasks that wait in @queue. */
void dpu_queue_fail(struct dpu_queue *queue, struct dpu_entry *entry, struct dpu_failure failure);
void dpu_failure_copy(struct dpu_failure *to, const struct dpu_failure *from);
/* The failure that this thread must get before it may ask for @job. */
dpu_error_t dpu_take_failure(struct dpu_set_t set, const struct dpu_job *job);
/* The result of a synchronous call whose tasks have ended. */
dpu_error_t dpu_take_result(struct dpu_call *call);
/* The failure that dpu_free() must return. The queue forgets all that it has. */
dpu_error_t dpu_take_last_failure(struct dpu_queue *queue, dpu_error_t earlier);

#endif
