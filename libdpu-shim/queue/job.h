/* SPDX-License-Identifier: MIT */
/*
 * A job is what one call does to a set. It has one task for each rank, and each rank runs its
 * tasks in order. A task that fails discards those behind it.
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
	/* Never waits, so even an asynchronous call may run it on an idle rank itself. */
	DPU_JOB_BRIEF = 1 << 5,
	/* Runs the application's code: on a thread of the library, and without the rank's lock. */
	DPU_JOB_CALLS_BACK = 1 << 6,
	/* The queue goes on while a task runs, and its result is ignored. */
	DPU_JOB_DETACHED = 1 << 7,
	/* Its tasks wait for each other, so all ranks must see such jobs in one order. */
	DPU_JOB_MEETS = 1 << 8,
	/* A task lasts until the DPUs that it started have stopped. */
	DPU_JOB_AWAITS_RUN = 1 << 9,
};

#define DPU_JOB_MAX_ARGS 64

/**
 * struct dpu_task - one rank's share of a job
 * @rank: locked while the task runs
 * @index: the rank's position in the set
 * @dpus: the set's DPUs in it; with DPU_JOB_BUFFERS, only those that have a pointer
 * @buffers: with DPU_JOB_BUFFERS, those pointers by DPU number
 * @args: &dpu_job.args, or a copy
 */
struct dpu_task {
	struct dpu_rank_t *rank;
	u32 index;
	u64 dpus;
	void *const *buffers;
	void *args;
};

/**
 * struct dpu_job - describes a call
 * @kind: for a tagged error
 * @flags: a combination of enum dpu_job_flags
 * @run: optional; does one task. Several ranks may be in it at once. The detail of its failure
 *       reaches the thread that gets the error.
 * @drop: optional; called once for each rank, after @run or, if the task never runs, in its place
 * @args: for @run and @drop
 * @args_size: an asynchronous task gets a copy of this many bytes, at most DPU_JOB_MAX_ARGS
 * @buffers: optional; takes the place of the prepared pointers, with one for each DPU of the set
 */
struct dpu_job {
	enum dpu_job_kind kind;
	unsigned int flags;
	dpu_error_t (*run)(const struct dpu_task *task);
	void (*drop)(void *args, bool ran);
	void *args;
	size_t args_size;
	void *const *buffers;
};

/* @set must have passed dpu_set_check(). */
dpu_error_t dpu_job_submit(struct dpu_set_t set, const struct dpu_job *job);

/*
 * A blocking callback holds the queues of a set: this thread's synchronous calls on those ranks
 * run at once. Holds nest, and live on the holder's stack.
 */
struct dpu_hold {
	struct dpu_set_t set;
	struct dpu_hold *outer;
};

void dpu_hold_begin(struct dpu_hold *hold, struct dpu_set_t set);
void dpu_hold_end(struct dpu_hold *hold);

#endif
