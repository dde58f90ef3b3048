/* SPDX-License-Identifier: MIT */
/* Spin locks. Each takes one atomic bit, and is free at the start of a launch. */
#ifndef __DPU_MUTEX_H
#define __DPU_MUTEX_H

#include <atomic_bit.h>
#include <stdbool.h>
#include <sysdef.h>

typedef uint8_t *mutex_id_t;

/* Defines a mutex, at file scope. Other files declare `extern const mutex_id_t name`. */
#define MUTEX_INIT(name)                         \
	ATOMIC_BIT_INIT(__CONCAT(mutex_, name)); \
	const mutex_id_t name = &ATOMIC_BIT_GET(__CONCAT(mutex_, name))
#define MUTEX_GET(name) name

__dpu_inline void mutex_lock(mutex_id_t __mutex)
{
	__ATOMIC_BIT_ACQUIRE(__mutex, 0);
}

__dpu_inline void mutex_unlock(mutex_id_t __mutex)
{
	__ATOMIC_BIT_RELEASE(__mutex, 0);
}

/* Takes the mutex and returns true if it is free. Never waits. */
__dpu_inline bool mutex_trylock(mutex_id_t __mutex)
{
	unsigned int __busy = 1;

	__asm__ volatile("acquire %1, 0, nz, . + 2\n"
			 "move %0, 0"
			 : "+r"(__busy)
			 : "r"(__mutex)
			 : "memory");
	return !__busy;
}

#endif
