// SPDX-License-Identifier: MIT
/* The three allocators give aligned blocks that do not overlap, and take them back. */
#include <alloc.h>
#include <buddy_alloc.h>
#include <errno.h>
#include <fsb_allocator.h>
#include <string.h>

#include "test.h"

#define ARENA 4096
#define BLOCK 20

static fsb_allocator_t pool;
static void *heap_start;

static uint8_t *mark(void *block, uint32_t size)
{
	assert(block && (uintptr_t)block % 8 == 0);
	return memset(block, 1 + me(), size);
}

static void assert_mine(const uint8_t *block, uint32_t size)
{
	while (size--)
		assert(block[size] == 1 + me());
}

static void plain_heap(void)
{
	uint32_t size = 1 + 5 * me();
	uint8_t *first, *second;

	if (me() == 0)
		heap_start = mem_reset();
	meet();
	first = mark(mem_alloc(size), size);
	second = mark(mem_alloc(size), size);
	meet();
	assert_mine(first, size);
	assert_mine(second, size);
	meet();
	if (me() == 0)
		assert(mem_reset() == heap_start && mem_alloc(8) == heap_start);
}

static void fixed_size_blocks(void)
{
	if (me() == 0)
		pool = fsb_alloc(BLOCK, NR_TASKLETS);
	meet();
	for (uint32_t round = 0; round < 3; round++) {
		uint8_t *block = mark(fsb_get(pool), BLOCK);

		meet();
		assert(!fsb_get(pool));
		assert_mine(block, BLOCK);
		meet();
		fsb_free(pool, block);
	}
}

static void buddies_at_random(void)
{
	uint32_t state = 1 + me();

	buddy_init(ARENA);
	for (uint32_t round = 0; round < 4; round++) {
		uint32_t size = 1 + next_random(&state) % 64, next = 1 + next_random(&state) % 64;
		uint8_t *block = mark(buddy_alloc(size), size);

		dawdle(state);
		block = buddy_realloc(block, next);
		assert_mine(block, size < next ? size : next);
		mark(block, next);
		dawdle(state >> 8);
		assert_mine(block, next);
		buddy_free(block);
	}
	meet();
}

static void assert_refused(void *result, int error)
{
	assert(!result && errno == error);
	errno = 0;
}

static void buddy_limits(void)
{
	/* Only if every block has merged with its buddy again. */
	uint8_t *all = mark(buddy_alloc(ARENA), 1), *half;

	assert_refused(buddy_alloc(1), ENOMEM);
	assert_refused(buddy_alloc(0), EINVAL);
	assert_refused(buddy_alloc(ARENA + 1), EINVAL);
	assert(buddy_realloc(all, ARENA / 2) == all);
	half = buddy_realloc(NULL, ARENA / 2);
	assert(half == all + ARENA / 2);
	assert_refused(buddy_realloc(all, ARENA), ENOMEM);
	assert_refused(buddy_alloc(1), ENOMEM);
	assert_mine(all, 1);

	buddy_free(NULL);
	buddy_free(half);
	assert(errno == 0);
	buddy_free(half);
	assert_refused(NULL, EINVAL);
	buddy_reset();
	assert(buddy_alloc(ARENA) == all);

	/* An arena that is no power of two is filled to its end, and no further. */
	mem_reset();
	buddy_init(48);
	for (uint32_t i = 0; i < 3; i++)
		assert(buddy_alloc(16) == (uint8_t *)heap_start + 16 * i);
	assert_refused(buddy_alloc(16), ENOMEM);
}

int main(void)
{
	plain_heap();
	fixed_size_blocks();
	buddies_at_random();
	if (me() == 0)
		buddy_limits();
	return finish();
}
