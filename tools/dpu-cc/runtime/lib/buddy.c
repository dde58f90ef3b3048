// SPDX-License-Identifier: MIT
/*
 * The buddy allocator. Blocks are the nodes of a binary tree: node 1 covers the arena, and nodes
 * 2n and 2n + 1 are the halves of node n. A node's bit is set if any of it is in use, so a block is
 * allocated if its bit is set and those of its halves are not.
 */
#include <alloc.h>
#include <errno.h>
#include <mutex.h>
#include <string.h>

#include "heap.h"

#define SMALLEST_ORDER 4

static __atomic_bit u8 __buddy_lock;

/* A block of order n has 2^n bytes. The root's may be larger than the arena. */
static struct {
	u8 *arena, *bits;
	u32 size, root_order;
} __buddy;

static u32 order_for(u32 size)
{
	return size <= 1 << SMALLEST_ORDER ? SMALLEST_ORDER : 32 - __builtin_clz(size - 1);
}

static u32 depth_of(u32 node)
{
	return 31 - __builtin_clz(node);
}

static u32 order_of(u32 node)
{
	return __buddy.root_order - depth_of(node);
}

static u32 offset_of(u32 node)
{
	return (node << order_of(node)) - (1 << __buddy.root_order);
}

static u32 size_of_bits(void)
{
	return (2 << (__buddy.root_order - SMALLEST_ORDER)) / 8 + 1;
}

static __noinline bool is_used(u32 node)
{
	return __buddy.bits[node / 8] >> node % 8 & 1;
}

static bool is_split(u32 node)
{
	return order_of(node) > SMALLEST_ORDER && __buddy.bits[node / 4] >> node % 4 * 2 & 3;
}

static __noinline void *take(u32 block)
{
	for (u32 node = block; node; node /= 2)
		__buddy.bits[node / 8] |= 1 << node % 8;
	return __buddy.arena + offset_of(block);
}

static __noinline void give_back(u32 node)
{
	do {
		__buddy.bits[node / 8] &= ~(1 << node % 8);
		if (is_used(node ^ 1))
			break;
		node /= 2;
	} while (node);
}

/* The lowest free block that holds @size bytes; or 0, with errno set. */
static __noinline u32 find_free(u32 size)
{
	u32 order = order_for(size), node = 1;

	if (!size || size > __buddy.size) {
		errno = EINVAL;
		return 0;
	}
	while (node && is_used(node)) {
		if (order_of(node) > order && is_split(node)) {
			node *= 2;
			continue;
		}
		/* On to the next subtree, which is to the right of this node or of an ancestor. */
		while (node % 2)
			node /= 2;
		node += node != 0;
	}
	if (node) {
		node <<= order_of(node) - order;
		if (offset_of(node) + (1 << order) <= __buddy.size)
			return node;
	}
	errno = ENOMEM;
	return 0;
}

/* The allocated block that @address is in; or 0, with errno set. */
static __noinline u32 find_allocated(const u8 *address)
{
	u32 offset = (uintptr_t)address - (uintptr_t)__buddy.arena;

	if (offset < __buddy.size && offset % DMA_WORD == 0) {
		u32 node = (offset + (1 << __buddy.root_order)) >> SMALLEST_ORDER;

		while (node && !is_used(node))
			node /= 2;
		if (node && !is_split(node))
			return node;
	}
	errno = EINVAL;
	return 0;
}

void buddy_init(size_t size)
{
	mutex_lock(&__buddy_lock);
	if (!__buddy_has_arena) {
		__buddy.arena = mem_alloc(size);
		__buddy.size = size;
		__buddy.root_order = order_for(size);
		__buddy.bits = memset(mem_alloc(size_of_bits()), 0, size_of_bits());
		__buddy_has_arena = true;
	}
	mutex_unlock(&__buddy_lock);
}

void buddy_reset(void)
{
	mutex_lock(&__buddy_lock);
	if (__buddy.size)
		memset(__buddy.bits, 0, size_of_bits());
	mutex_unlock(&__buddy_lock);
}

void *buddy_alloc(size_t size)
{
	void *block;
	u32 node;

	mutex_lock(&__buddy_lock);
	node = find_free(size);
	block = node ? take(node) : NULL;
	mutex_unlock(&__buddy_lock);
	return block;
}

void buddy_free(void *block)
{
	u32 node;

	if (!block)
		return;
	mutex_lock(&__buddy_lock);
	node = find_allocated(block);
	if (node)
		give_back(node);
	mutex_unlock(&__buddy_lock);
}

/* Free blocks hold no bookkeeping, so the old one can be freed first, and be part of the new. */
static void *resize(u32 old, size_t size)
{
	void *from = __buddy.arena + offset_of(old);
	u32 order = order_for(size), node;

	give_back(old);
	if (order <= order_of(old))
		return take(old << (order_of(old) - order));
	node = find_free(size);
	if (node)
		return memmove(take(node), from, 1 << order_of(old));
	take(old);
	return NULL;
}

void *buddy_realloc(void *block, size_t size)
{
	u32 node;

	if (!block)
		return buddy_alloc(size);
	if (!size) {
		buddy_free(block);
		return block;
	}
	mutex_lock(&__buddy_lock);
	node = find_allocated(block);
	block = node ? resize(node, size) : NULL;
	mutex_unlock(&__buddy_lock);
	return block;
}
