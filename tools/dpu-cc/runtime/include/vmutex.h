/* SPDX-License-Identifier: MIT */
/* Virtual mutexes: independent locks that cost one bit of WRAM each. */
/* checkpatch-ignore: TRAILING_SEMICOLON, since programs leave it out after these macros */
#ifndef __DPU_VMUTEX_H
#define __DPU_VMUTEX_H

#include <mutex_pool.h>

/* A real mutex guards each byte of @vm, and is held only while a bit changes. */
struct vmutex {
	uint8_t *vm;
	mutex_id_t hw_mutexes;
	uint8_t hw_mutexes_mask;
};

/* Defines @nr_locks virtual mutexes over @nr_mutexes real ones, at file scope. */
#define VMUTEX_INIT(name, nr_locks, nr_mutexes)      \
	__MUTEX_ARRAY(name, nr_mutexes);             \
	uint8_t vmutex_##name[((nr_locks) + 7) / 8]; \
	struct vmutex name = { vmutex_##name, hw_mutexes_##name, -1 + (nr_mutexes) };

void vmutex_lock(struct vmutex *__locks, uint16_t __index);
void vmutex_unlock(struct vmutex *__locks, uint16_t __index);

#endif
