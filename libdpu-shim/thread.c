// SPDX-License-Identifier: MIT
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "libdpu-shim/thread.h"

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

void dpu_thread_settle(const char *name, int numa_node)
{
	cpu_set_t cpus;

	pthread_setname_np(pthread_self(), name);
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
		sched_setaffinity(0, sizeof(cpus), &cpus);
}
