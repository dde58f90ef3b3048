/* SPDX-License-Identifier: GPL-2.0 */
/* The part of linux/cleanup.h that the driver uses, for kernels that do not have it. */
#ifndef DPU_DRIVER_COMPAT_CLEANUP_H
#define DPU_DRIVER_COMPAT_CLEANUP_H

#include <linux/mutex.h>
#include <linux/rwsem.h>

/* The compiler calls @function with the variable's address, on every way out of its scope. */
#define DPU_AT_EXIT(function) __attribute__((__cleanup__(function)))

#define __free(how) DPU_AT_EXIT(dpu_exit_##how)

static inline void dpu_exit_kfree(void *variable)
{
	if (!IS_ERR(*(void **)variable))
		kfree(*(void **)variable);
}

static inline void dpu_exit_kvfree(void *variable)
{
	if (!IS_ERR(*(void **)variable))
		kvfree(*(void **)variable);
}

#define guard(kind)             \
	void *__UNIQUE_ID(held) \
	__maybe_unused DPU_AT_EXIT(dpu_exit_##kind) = dpu_enter_##kind

#define DPU_LOCK_KIND(kind, type, take, release)                 \
	static inline void *dpu_enter_##kind(typeof(type) *lock) \
	{                                                        \
		take(lock);                                      \
		return lock;                                     \
	}                                                        \
	static inline void dpu_exit_##kind(void **lock)          \
	{                                                        \
		release(*lock);                                  \
	}

DPU_LOCK_KIND(mutex, struct mutex, mutex_lock, mutex_unlock)
DPU_LOCK_KIND(rwsem_read, struct rw_semaphore, down_read, up_read)
DPU_LOCK_KIND(rwsem_write, struct rw_semaphore, down_write, up_write)

#endif
