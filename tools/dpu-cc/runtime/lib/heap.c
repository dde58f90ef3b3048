// SPDX-License-Identifier: MIT
/* The heap, and pools of blocks in it. */
#include <alloc.h>
#include <dpuruntime.h>
#include <mutex.h>

#include "heap.h"

static __atomic_bit u8 __heap_lock, __fsb_lock;

volatile unsigned int __sys_heap_pointer = (uintptr_t)&__sys_heap_pointer_reset;
bool __buddy_has_arena;

__dpu_inline void *allocate(u32 size, u32 alignment)
{
	u32 start, end;

	mutex_lock(&__heap_lock);
	start = round_up(__sys_heap_pointer, alignment);
	end = start + size;
	if (rarely(end < start || end > (uintptr_t)&__sys_heap_pointer_end))
		__dpu_fault(__FAULT_ALLOC_HEAP_FULL__);
	__sys_heap_pointer = end;
	mutex_unlock(&__heap_lock);
	return (void *)start;
}

__noinline void *mem_alloc(size_t size)
{
	return allocate(size, DMA_WORD);
}

__noinline void *__mem_alloc_aligned(unsigned int size, unsigned int alignment)
{
	return allocate(size, alignment);
}

void *mem_reset(void)
{
	mutex_lock(&__heap_lock);
	__sys_heap_pointer = (uintptr_t)&__sys_heap_pointer_reset;
	__buddy_has_arena = false;
	mutex_unlock(&__heap_lock);
	return &__sys_heap_pointer_reset;
}

/* A pool is a word that points to its first free block, and each of those points to the next. */
fsb_allocator_t fsb_alloc(unsigned int block_size, unsigned int nr_blocks)
{
	void **pool, **link;
	u8 *block;

	/* Larger ones cannot fit, and could make the product wrap around. */
	if (block_size > UINT16_MAX || nr_blocks > UINT16_MAX / DMA_WORD)
		__dpu_fault(__FAULT_ALLOC_HEAP_FULL__);
	block_size = block_size ? round_up(block_size, DMA_WORD) : DMA_WORD;
	pool = mem_alloc(DMA_WORD + block_size * nr_blocks);

	link = pool;
	for (block = (u8 *)pool + DMA_WORD; nr_blocks--; block += block_size) {
		*link = block;
		link = (void **)block;
	}
	*link = NULL;
	return pool;
}

void *fsb_get(fsb_allocator_t pool)
{
	void **block;

	mutex_lock(&__fsb_lock);
	block = *pool;
	if (block)
		*pool = *block;
	mutex_unlock(&__fsb_lock);
	return block;
}

void fsb_free(fsb_allocator_t pool, void *block)
{
	mutex_lock(&__fsb_lock);
	*(void **)block = *pool;
	*pool = block;
	mutex_unlock(&__fsb_lock);
}
