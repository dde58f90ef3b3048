/* SPDX-License-Identifier: MIT */
/* Counting semaphores. Tasklets that wait are asleep, and are served in order. */
#ifndef __DPU_SEM_H
#define __DPU_SEM_H

#include <atomic_bit.h>

/* While @count is negative, it is the number of tasklets in @wait_queue. */
typedef struct sem_t {
	uint8_t wait_queue;
	int count, initial_count;
	uintptr_t lock;
} sem_t;

/* Defines a semaphore, at file scope. It takes one atomic bit. */
#define SEMAPHORE_INIT(name, nr_units)               \
	ATOMIC_BIT_INIT(__CONCAT(semaphore_, name)); \
	sem_t name = { 0xff, (nr_units), (nr_units), \
		       (uintptr_t)&ATOMIC_BIT_GET(__CONCAT(semaphore_, name)) }

void sem_give(sem_t *__semaphore);
/* Waits until there is a unit to take. */
void sem_take(sem_t *__semaphore);

#endif
