/* SPDX-License-Identifier: MIT */
/* Jobs that take turns on the threads of a pool. One job never runs on two threads at once. */
#ifndef DPU_MODEL_POOL_H
#define DPU_MODEL_POOL_H

#include <sys/queue.h>

#include "model/model.h"

/* Zero it and set @run, which does a bounded amount of work and says whether any is left. */
struct dpu_job {
	TAILQ_ENTRY(dpu_job) entry;
	bool (*run)(struct dpu_job *job, bool briefly);
	bool wanted;
	bool running;
	bool cancelled;
};

void dpu_pool_submit(struct dpu_pool *pool, struct dpu_job *job);
/* If @job is waiting for a thread, gives it a brief turn on this one and returns true. */
bool dpu_pool_help(struct dpu_pool *pool, struct dpu_job *job);
/* Waits until @job is not running. It never runs again. */
void dpu_pool_cancel(struct dpu_pool *pool, struct dpu_job *job);

#endif
