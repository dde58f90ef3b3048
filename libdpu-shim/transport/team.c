// SPDX-License-Identifier: MIT
/*
 * Parts go to whoever asks first, and the caller asks too. So if helpers are slow to wake, or
 * every CPU is busy, the caller does the copy alone and has lost only the time to signal them.
 */
#include "libdpu-shim/base/thread.h"
#include "libdpu-shim/transport/team.h"

/* At memory speed this takes several times as long as waking a thread. */
#define MIN_BYTES_PER_THREAD (1U << 20)

/**
 * struct dpu_team - helper threads
 * @lock: guards the copy in progress and @closing
 * @start: there are parts to take, or @closing is set
 * @finish: the last part is done
 * @max_size: the most threads for one copy, the caller's included
 * @nr_helpers: started so far
 * @helpers: those threads
 * @closing: they are to end
 * @copy: does one part
 * @context: for @copy
 * @nr_untaken: parts that nobody has begun
 * @nr_unfinished: parts that have not ended
 */
struct dpu_team {
	pthread_mutex_t lock;
	pthread_cond_t start;
	pthread_cond_t finish;
	unsigned int max_size;
	unsigned int nr_helpers;
	pthread_t helpers[DPU_MAX_COPY_THREADS - 1];
	bool closing;
	void (*copy)(void *context, unsigned int part);
	void *context;
	unsigned int nr_untaken;
	unsigned int nr_unfinished;
};

/* Called, and returns, with the lock held. */
static void take_parts(struct dpu_team *team)
{
	while (team->nr_untaken) {
		unsigned int part = --team->nr_untaken;

		pthread_mutex_unlock(&team->lock);
		team->copy(team->context, part);
		pthread_mutex_lock(&team->lock);
		if (!--team->nr_unfinished)
			pthread_cond_signal(&team->finish);
	}
}

static void *help(void *arg)
{
	struct dpu_team *team = arg;

	pthread_mutex_lock(&team->lock);
	for (take_parts(team); !team->closing; take_parts(team))
		pthread_cond_wait(&team->start, &team->lock);
	pthread_mutex_unlock(&team->lock);
	return NULL;
}

static struct dpu_team *create(const struct dpu_transport *transport)
{
	struct dpu_team *team = calloc(1, sizeof(*team));

	if (!team)
		return NULL;
	pthread_mutex_init(&team->lock, NULL);
	pthread_cond_init(&team->start, NULL);
	pthread_cond_init(&team->finish, NULL);
	team->max_size = min_t(u64, transport->profile->nr_copy_threads, DPU_MAX_COPY_THREADS);
	team->max_size = min_t(unsigned int, team->max_size, dpu_nr_cpus());
	return team;
}

void dpu_team_destroy(struct dpu_team *team)
{
	if (!team)
		return;
	pthread_mutex_lock(&team->lock);
	team->closing = true;
	pthread_cond_broadcast(&team->start);
	pthread_mutex_unlock(&team->lock);
	for (unsigned int i = 0; i < team->nr_helpers; i++)
		pthread_join(team->helpers[i], NULL);

	pthread_cond_destroy(&team->finish);
	pthread_cond_destroy(&team->start);
	pthread_mutex_destroy(&team->lock);
	free(team);
}

unsigned int dpu_team_size(struct dpu_transport *transport, u64 dpus, u32 size)
{
	u64 repaid = (u64)hweight64(dpus) * size / MIN_BYTES_PER_THREAD;
	unsigned int nr_threads = 1;

	if (repaid < 2)
		return 1;
	if (!transport->team)
		transport->team = create(transport);
	while (transport->team && 2 * nr_threads <= min_t(u64, repaid, transport->team->max_size))
		nr_threads *= 2;
	return nr_threads;
}

void dpu_team_run(struct dpu_transport *transport, unsigned int nr_parts,
		  void (*copy)(void *context, unsigned int part), void *context)
{
	struct dpu_team *team = transport->team;

	if (nr_parts == 1) {
		copy(context, 0);
		return;
	}
	while (team->nr_helpers < nr_parts - 1 &&
	       !dpu_thread_start(&team->helpers[team->nr_helpers], "dpu-copy", transport->numa_node,
				 help, team))
		team->nr_helpers++;

	pthread_mutex_lock(&team->lock);
	team->copy = copy;
	team->context = context;
	team->nr_untaken = nr_parts;
	team->nr_unfinished = nr_parts;
	pthread_cond_broadcast(&team->start);
	take_parts(team);
	while (team->nr_unfinished)
		pthread_cond_wait(&team->finish, &team->lock);
	pthread_mutex_unlock(&team->lock);
}

u8 dpu_team_members(unsigned int part, unsigned int nr_parts)
{
	u8 members = 0;

	for (unsigned int member = part; member < DPU_NR_MEMBERS; member += nr_parts)
		members |= BIT(member);
	return members;
}
