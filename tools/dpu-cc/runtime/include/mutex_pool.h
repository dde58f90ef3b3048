/* SPDX-License-Identifier: MIT */
/* Locks for many items, which share a few mutexes. Hold one item of a pool at a time. */
/* checkpatch-ignore: TRAILING_SEMICOLON, since programs leave it out after these macros */
#ifndef __DPU_MUTEX_POOL_H
#define __DPU_MUTEX_POOL_H

#include <assert.h>
#include <mutex.h>

struct mutex_pool {
	mutex_id_t hw_mutexes;
	uint8_t hw_mutexes_mask;
};

/* Defines a pool of @nr_mutexes, at file scope. */
#define MUTEX_POOL_INIT(name, nr_mutexes) \
	__MUTEX_ARRAY(name, nr_mutexes);  \
	struct mutex_pool name = { hw_mutexes_##name, -1 + (nr_mutexes) };

#define __MUTEX_ARRAY(name, count)                                      \
	_Static_assert((count) > 0 && __builtin_popcount(count) == 1,   \
		       "the number of mutexes must be a power of two"); \
	__atomic_bit uint8_t hw_mutexes_##name[count]

__dpu_inline void mutex_pool_lock(struct mutex_pool *__pool, uint16_t __item)
{
	mutex_lock(__pool->hw_mutexes + (__item & __pool->hw_mutexes_mask));
}

__dpu_inline void mutex_pool_unlock(struct mutex_pool *__pool, uint16_t __item)
{
	mutex_unlock(__pool->hw_mutexes + (__item & __pool->hw_mutexes_mask));
}

#endif
