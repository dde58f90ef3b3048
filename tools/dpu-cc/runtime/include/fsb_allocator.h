/* SPDX-License-Identifier: MIT */
/* Pools of blocks of one size, which any tasklet can take and give back. */
#ifndef __DPU_FSB_ALLOCATOR_H
#define __DPU_FSB_ALLOCATOR_H

typedef void **fsb_allocator_t;

/* Makes a pool with mem_alloc(). Its blocks are aligned for DMA. */
fsb_allocator_t fsb_alloc(unsigned int __block_size, unsigned int __nr_blocks);

/* Returns NULL if every block is in use. */
void *fsb_get(fsb_allocator_t __pool);
void fsb_free(fsb_allocator_t __pool, void *__block);

#endif
