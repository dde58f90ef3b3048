/* SPDX-License-Identifier: MIT */
/* The library's threads, and the time that they wait. */
#ifndef DPU_SHIM_THREAD_H
#define DPU_SHIM_THREAD_H

#include <pthread.h>

#include "common/types.h"

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL

/* On the monotonic clock. */
u64 dpu_now_ns(void);

/* How many CPUs this thread may run on. */
unsigned int dpu_nr_cpus(void);

/*
 * Starts a thread that takes none of the application's signals, and that keeps to those of the
 * caller's CPUs that are on @numa_node, if any are. Returns 0 or an errno.
 */
int dpu_thread_start(pthread_t *thread, const char *name, int numa_node, void *(*run)(void *),
		     void *argument);

#endif
