/* SPDX-License-Identifier: MIT */
/* The heap: all the WRAM that variables and stacks leave free. */
#ifndef __DPU_ALLOC_H
#define __DPU_ALLOC_H

#include <attributes.h>
#include <buddy_alloc.h>
#include <fsb_allocator.h>
#include <stddef.h>

/* Frees the whole heap, and returns its start. A new launch does not do this by itself. */
void *mem_reset(void);

/* Returns memory that is aligned for DMA. If there is not enough, the DPU faults. */
void *mem_alloc(size_t __size);

#endif
