/* SPDX-License-Identifier: MIT */
/*
 * A child of fork() has none of the library's threads, so it cannot use its parent's ranks. It
 * must not keep them owned either, nor find a lock taken by a thread that it does not have.
 */
#ifndef DPU_SHIM_FORK_H
#define DPU_SHIM_FORK_H

#include <stddef.h>

/* One more in a child than in its parent. What was made under another value is inherited. */
extern unsigned int dpu_generation;

/* Guards what the whole process shares. Hold it briefly, and take no other lock under it. */
void dpu_lock_process(void);
void dpu_unlock_process(void);

/* Open a device for reading and writing, and close it. No child keeps the descriptor. */
int dpu_open_uninherited(const char *path, int flags);
void dpu_close_uninherited(int fd);
/* A readable and writable mapping that no child gets. Returns NULL with errno set. */
void *dpu_map_uninherited(size_t size, int flags, int fd);

#endif
