/* SPDX-License-Identifier: MIT */
/* The library's threads, and the time that they wait. */
#ifndef DPU_SHIM_THREAD_H
#define DPU_SHIM_THREAD_H

#include "common/types.h"

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL

/* On the monotonic clock. */
u64 dpu_now_ns(void);

/* How many CPUs this thread may run on. */
unsigned int dpu_nr_cpus(void);

/* Names the calling thread, and keeps it to those of its CPUs that are on @numa_node, if any. */
void dpu_thread_settle(const char *name, int numa_node);

#endif
