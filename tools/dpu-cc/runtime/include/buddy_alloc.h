/* SPDX-License-Identifier: MIT */
/* An allocator like malloc(). Its blocks are powers of two, from 16 bytes, aligned for DMA. */
#ifndef __DPU_BUDDY_ALLOC_H
#define __DPU_BUDDY_ALLOC_H

#include <stddef.h>

/* Takes an arena with mem_alloc(). Further calls do nothing, until after a mem_reset(). */
void buddy_init(size_t __arena_size);

/* Returns NULL, with errno EINVAL if @__size is 0 or exceeds the arena, or else ENOMEM. */
void *buddy_alloc(size_t __size);

/* As realloc(), except that a size of 0 frees @__block and returns it. */
void *buddy_realloc(void *__block, size_t __size);

/* NULL is ignored. Any other address that is not in an allocated block sets errno to EINVAL. */
void buddy_free(void *__block);

/* Frees every block. */
void buddy_reset(void);

#endif
