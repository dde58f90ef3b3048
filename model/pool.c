// SPDX-License-Identifier: MIT
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "model/pool.h"

/* @lock guards the flags of every job. A job is in @waiting while it is wanted and not running. */
struct dpu_pool {
	TAILQ_HEAD(, dpu_job) waiting;
	pthread_mutex_t lock;
	pthread_cond_t work;
	pthread_cond_t job_ended;
	bool closing;
	unsigned int nr_threads;
	pthread_t threads[];
};

static bool is_waiting(const struct dpu_job *job)
{
	return job->wanted && !job->running && !job->cancelled;
}

/* Called with the lock, which it drops meanwhile. */
static void take_turn(struct dpu_pool *pool, struct dpu_job *job, bool briefly)
{
	bool more;

	TAILQ_REMOVE(&pool->waiting, job, entry);
	job->wanted = false;
	job->running = true;
	pthread_mutex_unlock(&pool->lock);
	more = job->run(job, briefly);
	pthread_mutex_lock(&pool->lock);
	job->running = false;
	job->wanted |= more;
	if (is_waiting(job))
		TAILQ_INSERT_TAIL(&pool->waiting, job, entry);
	if (job->cancelled)
		pthread_cond_broadcast(&pool->job_ended);
}

static void *work(void *argument)
{
	struct dpu_pool *pool = argument;

	pthread_mutex_lock(&pool->lock);
	while (!pool->closing) {
		if (TAILQ_EMPTY(&pool->waiting))
			pthread_cond_wait(&pool->work, &pool->lock);
		else
			take_turn(pool, TAILQ_FIRST(&pool->waiting), false);
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

struct dpu_pool *dpu_pool_create(unsigned int nr_threads)
{
	struct dpu_pool *pool = calloc(1, sizeof(*pool) + nr_threads * sizeof(pthread_t));
	int err = nr_threads ? 0 : EINVAL;
	sigset_t all, old;

	if (!pool)
		return NULL;
	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->work, NULL);
	pthread_cond_init(&pool->job_ended, NULL);
	TAILQ_INIT(&pool->waiting);

	/* The embedder's signals are for its own threads. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	while (!err && pool->nr_threads < nr_threads) {
		err = pthread_create(&pool->threads[pool->nr_threads], NULL, work, pool);
		if (!err)
			pthread_setname_np(pool->threads[pool->nr_threads++], "dpu-model");
	}
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (err) {
		dpu_pool_destroy(pool);
		errno = err;
		return NULL;
	}
	return pool;
}

void dpu_pool_destroy(struct dpu_pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	pool->closing = true;
	pthread_cond_broadcast(&pool->work);
	pthread_mutex_unlock(&pool->lock);
	for (unsigned int i = 0; i < pool->nr_threads; i++)
		pthread_join(pool->threads[i], NULL);

	pthread_cond_destroy(&pool->job_ended);
	pthread_cond_destroy(&pool->work);
	pthread_mutex_destroy(&pool->lock);
	free(pool);
}

void dpu_pool_submit(struct dpu_pool *pool, struct dpu_job *job)
{
	bool queued = false;

	pthread_mutex_lock(&pool->lock);
	if (!job->wanted) {
		job->wanted = true;
		queued = is_waiting(job);
		if (queued)
			TAILQ_INSERT_TAIL(&pool->waiting, job, entry);
	}
	pthread_mutex_unlock(&pool->lock);
	if (queued)
		pthread_cond_signal(&pool->work);
}

bool dpu_pool_help(struct dpu_pool *pool, struct dpu_job *job)
{
	bool helped;

	pthread_mutex_lock(&pool->lock);
	helped = is_waiting(job);
	if (helped) {
		take_turn(pool, job, true);
		if (is_waiting(job))
			pthread_cond_signal(&pool->work);
	}
	pthread_mutex_unlock(&pool->lock);
	return helped;
}

void dpu_pool_cancel(struct dpu_pool *pool, struct dpu_job *job)
{
	pthread_mutex_lock(&pool->lock);
	if (is_waiting(job))
		TAILQ_REMOVE(&pool->waiting, job, entry);
	job->cancelled = true;
	while (job->running)
		pthread_cond_wait(&pool->job_ended, &pool->lock);
	pthread_mutex_unlock(&pool->lock);
}
