// SPDX-License-Identifier: MIT
/* What is kept for each thread that calls the library, and the lock that they share. */
#include <dpu_shim.h>

#include "libdpu-shim/queue/queue.h"

struct dpu_release {
	atomic_ullong nr_users;
	void (*function)(void *argument);
	void *argument;
};

pthread_mutex_t dpu_queue_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t dpu_queues_moved = PTHREAD_COND_INITIALIZER;

static _Thread_local struct dpu_caller caller_here;

struct dpu_caller *dpu_caller(void)
{
	/* Never reused, so a thread cannot get the failure of one that has ended. */
	static atomic_ullong nr_askers;

	if (!caller_here.asker)
		caller_here.asker = ++nr_askers;
	return &caller_here;
}

static void before_fork(void)
{
	pthread_mutex_lock(&dpu_queue_lock);
}

static void in_parent(void)
{
	pthread_mutex_unlock(&dpu_queue_lock);
}

static void in_child(void)
{
	/* A callback may be what forks. */
	memset(&caller_here, 0, sizeof(caller_here));
	pthread_cond_init(&dpu_queues_moved, NULL);
	pthread_mutex_unlock(&dpu_queue_lock);
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(before_fork, in_parent, in_child);
}

struct dpu_release *dpu_release_get(struct dpu_release *release)
{
	if (release)
		release->nr_users++;
	return release;
}

void dpu_release_put(struct dpu_release *release)
{
	bool outer = caller_here.releasing;

	if (!release || --release->nr_users)
		return;
	caller_here.releasing = true;
	release->function(release->argument);
	caller_here.releasing = outer;
	free(release);
}

dpu_error_t dpu_shim_set_release(void (*function)(void *), void *argument)
{
	struct dpu_release *former = caller_here.release;

	caller_here.release = NULL;
	dpu_release_put(former);
	if (!function)
		return DPU_OK;
	caller_here.release = malloc(sizeof(*caller_here.release));
	if (!caller_here.release)
		return dpu_out_of_memory();
	*caller_here.release = (struct dpu_release){ 1, function, argument };
	return DPU_OK;
}
