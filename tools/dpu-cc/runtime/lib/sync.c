// SPDX-License-Identifier: MIT
/* Barriers, semaphores, handshakes and virtual mutexes. */
/* checkpatch-ignore: USE_NEGATIVE_ERRNO, since handshake_wait_for() returns a positive one */
#include <barrier.h>
#include <dpuruntime.h>
#include <errno.h>
#include <handshake.h>
#include <sem.h>
#include <vmutex.h>

#include "types.h"

u8 __sys_wq_table[DPU_NR_THREADS];

#define successor_of(tasklet) __sys_wq_table[tasklet]

/* wake() waits for its tasklet to be asleep, so no wake-up is lost between these instructions. */
__dpu_inline void unlock_and_sleep(mutex_id_t lock)
{
	__asm__ volatile("release %0, 0, nz, . + 1\n"
			 "stop"
			 :
			 : "r"(lock)
			 : "memory");
}

__dpu_inline void wake(sysname_t tasklet)
{
	__resume(tasklet, "0");
}

__dpu_inline void join(u8 *queue)
{
	sysname_t last = *queue, first = me();

	if (last != __EMPTY_WAIT_QUEUE) {
		first = successor_of(last);
		successor_of(last) = me();
	}
	successor_of(me()) = first;
	*queue = me();
}

__noinline void barrier_wait(barrier_t *barrier)
{
	mutex_id_t lock = (mutex_id_t)barrier->lock;
	sysname_t last;

	mutex_lock(lock);
	if (barrier->count > 1) {
		barrier->count--;
		join(&barrier->wait_queue);
		unlock_and_sleep(lock);
		return;
	}

	last = barrier->wait_queue;
	if (last != __EMPTY_WAIT_QUEUE) {
		sysname_t next = successor_of(last);

		while (next != last) {
			sysname_t sleeper = next;

			/* Once awake, it may join another queue. */
			next = successor_of(sleeper);
			wake(sleeper);
		}
		wake(last);
		barrier->wait_queue = __EMPTY_WAIT_QUEUE;
		barrier->count = barrier->initial_count;
	}
	mutex_unlock(lock);
}

__noinline void sem_take(sem_t *semaphore)
{
	mutex_id_t lock = (mutex_id_t)semaphore->lock;

	mutex_lock(lock);
	if (--semaphore->count >= 0) {
		mutex_unlock(lock);
		return;
	}
	join(&semaphore->wait_queue);
	unlock_and_sleep(lock);
}

__noinline void sem_give(sem_t *semaphore)
{
	mutex_id_t lock = (mutex_id_t)semaphore->lock;
	sysname_t last;

	mutex_lock(lock);
	semaphore->count++;
	last = semaphore->wait_queue;
	if (last != __EMPTY_WAIT_QUEUE) {
		sysname_t first = successor_of(last);

		if (first == last)
			semaphore->wait_queue = __EMPTY_WAIT_QUEUE;
		else
			successor_of(last) = successor_of(first);
		wake(first);
	}
	mutex_unlock(lock);
}

static __atomic_bit u8 __handshake_lock;
/* For each notifier: 1 + the number of the tasklet that came first and is asleep, or 0. */
static u8 __handshake_sleepers[DPU_NR_THREADS];

__dpu_inline int meet(sysname_t notifier, bool is_notifier)
{
	u32 sleeper;

	mutex_lock(&__handshake_lock);
	sleeper = __handshake_sleepers[notifier];
	if (!sleeper) {
		__handshake_sleepers[notifier] = me() + 1;
		unlock_and_sleep(&__handshake_lock);
		return 0;
	}
	if (!is_notifier && sleeper - 1 != notifier) {
		mutex_unlock(&__handshake_lock);
		errno = EALREADY;
		return EALREADY;
	}
	__handshake_sleepers[notifier] = 0;
	mutex_unlock(&__handshake_lock);
	wake(sleeper - 1);
	return 0;
}

__noinline void handshake_notify(void)
{
	meet(me(), true);
}

__noinline int handshake_wait_for(sysname_t notifier)
{
	return meet(notifier, false);
}

void vmutex_lock(struct vmutex *locks, uint16_t index)
{
	mutex_id_t guard = locks->hw_mutexes + (index / 8 & locks->hw_mutexes_mask);
	u8 *byte = locks->vm + index / 8;
	u32 bit = 1U << index % 8, before;

	do {
		mutex_lock(guard);
		before = *byte;
		*byte = before | bit;
		mutex_unlock(guard);
	} while (before & bit);
}

void vmutex_unlock(struct vmutex *locks, uint16_t index)
{
	mutex_id_t guard = locks->hw_mutexes + (index / 8 & locks->hw_mutexes_mask);
	u8 *byte = locks->vm + index / 8;
	u32 others = ~(1U << index % 8);

	mutex_lock(guard);
	*byte &= others;
	mutex_unlock(guard);
}
