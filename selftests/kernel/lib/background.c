// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "selftests/kernel/lib/background.h"

static void *run(void *argument)
{
	struct background *job = argument;

	job->tid = gettid();
	do {
		job->result = call(job->fd, job->request, job->argument);
		job->calls++;
	} while (job->repeat && !job->result);
	return NULL;
}

void background_start(struct background *job)
{
	if (pthread_create(&job->thread, NULL, run, job) || !eventually(job->tid))
		die("cannot start a thread");
}

int background_finish(struct background *job)
{
	pthread_join(job->thread, NULL);
	return job->result;
}

bool sleeps_in(pid_t tid, long number)
{
	uid_t user = become(ROOT);
	const char *text = read_text("/proc/%d/syscall", tid);

	become(user);
	return strcmp(text, "running") && strtol(text, NULL, 10) == number;
}
