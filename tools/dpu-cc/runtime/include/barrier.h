/* SPDX-License-Identifier: MIT */
/* Barriers: tasklets sleep until a fixed number of them have arrived. */
#ifndef __DPU_BARRIER_H
#define __DPU_BARRIER_H

#include <atomic_bit.h>

/*
 * To set one up at run time, give @wait_queue 0xff, both counts the number of tasklets, and @lock
 * the address of an atomic bit.
 */
typedef struct barrier_t {
	uint8_t wait_queue, count, initial_count;
	uintptr_t lock;
} barrier_t;

/* Defines a barrier, at file scope. It takes one atomic bit. */
#define BARRIER_INIT(name, nr_tasklets)                        \
	ATOMIC_BIT_INIT(__CONCAT(barrier_, name));             \
	barrier_t name = { 0xff, (nr_tasklets), (nr_tasklets), \
			   (uintptr_t)&ATOMIC_BIT_GET(__CONCAT(barrier_, name)) }

/* Returns once all have arrived. The barrier is then ready for its next use. */
void barrier_wait(barrier_t *__barrier);

#endif
