// SPDX-License-Identifier: MIT
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "libdpu-shim/base/thread.h"

u64 dpu_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

unsigned int dpu_nr_cpus(void)
{
	cpu_set_t cpus;

	/* It fails on a machine with more CPUs than the set can name. */
	return sched_getaffinity(0, sizeof(cpus), &cpus) ? CPU_SETSIZE : CPU_COUNT(&cpus);
}

/* Not on a thread that has been started: if it has ended by then, glibc would move the caller. */
static void keep_to_node(pthread_attr_t *attributes, int numa_node)
{
	cpu_set_t cpus;

	if (numa_node < 0 || sched_getaffinity(0, sizeof(cpus), &cpus))
		return;

	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		char path[64];

		if (!CPU_ISSET(cpu, &cpus))
			continue;
		snprintf(path, sizeof(path), "/sys/devices/system/node/node%d/cpu%d", numa_node,
			 cpu);
		if (access(path, F_OK))
			CPU_CLR(cpu, &cpus);
	}
	if (CPU_COUNT(&cpus))
		pthread_attr_setaffinity_np(attributes, sizeof(cpus), &cpus);
}

int dpu_thread_start(pthread_t *thread, const char *name, int numa_node, void *(*run)(void *),
		     void *argument)
{
	/* What a thread's own action raises, as a callback's may, must reach its handler. */
	static const int own[] = { SIGBUS, SIGFPE, SIGILL, SIGPIPE, SIGSEGV, SIGSYS, SIGTRAP };
	pthread_attr_t attributes;
	sigset_t blocked, old;
	int status;

	pthread_attr_init(&attributes);
	keep_to_node(&attributes, numa_node);
	sigfillset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(own); i++)
		sigdelset(&blocked, own[i]);
	pthread_sigmask(SIG_BLOCK, &blocked, &old);
	status = pthread_create(thread, &attributes, run, argument);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	pthread_attr_destroy(&attributes);
	if (!status)
		pthread_setname_np(*thread, name);
	return status;
}
