/* SPDX-License-Identifier: MIT */
/*
 * A job is what one call does to a set. It has one task for each rank, and each rank runs its
 * tasks in order. docs/architecture.md explains the queues, and dpu.h what a failure does.
 */
#ifndef DPU_SHIM_JOB_H
#define DPU_SHIM_JOB_H

#include "libdpu-shim/base/error.h"
#include "libdpu-shim/rank/set.h"

enum dpu_job_flags {
	/* The call returns once the tasks are queued. */
	DPU_JOB_ASYNC = 1 << 0,
	/* A task may start while DPUs run. */
	DPU_JOB_PARALLEL = 1 << 1,
	/* Slow enough to repay a thread for each rank. Others run in the caller's if they can. */
	DPU_JOB_HEAVY = 1 << 2,
	/* Tasks get the pointers of dpu_prepare_xfer(), which the call then clears... */
	DPU_JOB_BUFFERS = 1 << 3,
	/* ...unless it has this flag too. */
	DPU_JOB_KEEP_BUFFERS = 1 << 4,
	/* Boots the task's DPUs. A synchronous task then lasts until they have stopped. */
	DPU_JOB_LAUNCHES = 1 << 5,
	/* Runs the application's code: on a worker, and without the rank's lock. */
	DPU_JOB_CALLS_BACK = 1 << 6,
	/* With CALLS_BACK: the queue goes on meanwhile, and the result is ignored. */
	DPU_JOB_DETACHED = 1 << 7,
	/* With CALLS_BACK: there is one call, made when every rank has reached its task. */
	DPU_JOB_MEETS = 1 << 8,
	/* The caller reports faults of the task's DPUs itself, so a fault alone is no error. */
	DPU_JOB_EXPECTS_FAULTS = 1 << 9,
};

/**
 * struct dpu_task - one rank's share of a job
 * @rank: locked while the task runs
 * @index: the rank's position in the set
 * @dpus: the set's DPUs in it; with DPU_JOB_BUFFERS, only those that have a pointer
 * @args: &dpu_job.args, or a copy
 * @extra: a copy of &dpu_job.extra
 * @buffers: with DPU_JOB_BUFFERS, those pointers by DPU number
 */
struct dpu_task {
	struct dpu_rank_t *rank;
	u32 index;
	u64 dpus;
	void *args;
	void *extra;
	void *buffers[DPU_NR_DPUS];
};

/**
 * struct dpu_job - describes a call
 * @kind: for a tagged error
 * @flags: a combination of enum dpu_job_flags
 * @run: optional; does one task. Several ranks may be in it at once. The detail of its failure
 *       reaches the thread that gets the error.
 * @args: for @run
 * @args_size: the tasks of an asynchronous job share a copy of this many bytes
 * @extra: optional; more for @run, which is copied for a synchronous job too
 * @extra_size: its size
 * @buffers: optional; takes the place of the prepared pointers, with one for each DPU of the set
 */
struct dpu_job {
	enum dpu_job_kind kind;
	unsigned int flags;
	dpu_error_t (*run)(const struct dpu_task *task);
	void *args;
	size_t args_size;
	const void *extra;
	size_t extra_size;
	void *const *buffers;
};

/* @set must have passed dpu_set_check(). A job that is refused has no task queued anywhere. */
dpu_error_t dpu_job_submit(struct dpu_set_t set, const struct dpu_job *job);

/* Returns NULL when out of memory. */
struct dpu_queue *dpu_queue_create(struct dpu_rank_t *rank);
/* Whether the calling thread is doing something that @queue waits for. */
bool dpu_queue_is_own_thread(const struct dpu_queue *queue);
/* Waits until @set has no task left. Returns a failure that nobody, or not this thread, has had. */
dpu_error_t dpu_queues_finish(struct dpu_set_t set);
/* Ends the workers of a queue that has no task. */
void dpu_queue_destroy(struct dpu_queue *queue);

#endif
