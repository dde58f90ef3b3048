// SPDX-License-Identifier: MIT
/*
 * Allocations take turns from listing the ranks until they have opened those that they chose.
 * Otherwise two that do not both fit could each get a part, and both fail.
 */
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "libdpu-shim/base/thread.h"
#include "libdpu-shim/transport/hardware.h"

/* Anybody can lock the directory, and be stopped while they have it. So nobody waits for long. */
#define PATIENCE_NS (2 * NSEC_PER_SEC)
#define RETRY_US 5000

static pthread_mutex_t turn_of_thread = PTHREAD_MUTEX_INITIALIZER;

static void after_fork_in_child(void)
{
	turn_of_thread = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, after_fork_in_child);
}

int dpu_begin_turn(const struct dpu_profile *profile)
{
	u64 deadline;
	int turn = -1;

	pthread_mutex_lock(&turn_of_thread);
	/* Every process that can see the ranks can open this, and nothing has to be installed. */
	if (profile->backend != DPU_BACKEND_SIMULATOR)
		turn = open(DPU_CLASS_DIRECTORY, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	deadline = dpu_now_ns() + PATIENCE_NS;
	while (turn >= 0 && flock(turn, LOCK_EX | LOCK_NB) && dpu_now_ns() < deadline)
		usleep(RETRY_US);
	return turn;
}

void dpu_end_turn(int turn)
{
	if (turn >= 0) {
		/* Closing would not unlock it, if another thread has forked meanwhile. */
		flock(turn, LOCK_UN);
		close(turn);
	}
	pthread_mutex_unlock(&turn_of_thread);
}
