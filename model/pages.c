// SPDX-License-Identifier: MIT
#include "model/pages.h"

#include <stdlib.h>

struct dpu_shared_page {
	u64 users;
	u8 bytes[DPU_PAGE_SIZE];
};

/* The part of an access that falls within one page. */
struct span {
	u32 page;
	u32 offset;
	u32 size;
	const u8 *data;
};

static const u8 zeros[DPU_PAGE_SIZE];

static struct span span_at(u32 address, const u8 *data, u32 size, u32 done)
{
	u32 offset = (address + done) % DPU_PAGE_SIZE;

	return (struct span){
		.page = (address + done) / DPU_PAGE_SIZE,
		.offset = offset,
		.size = min_t(u32, size - done, DPU_PAGE_SIZE - offset),
		.data = data ? data + done : zeros,
	};
}

static u8 *private_page(const struct dpu_pages *pages, u32 page)
{
	return pages->memory + (size_t)page * DPU_PAGE_SIZE;
}

static bool is_private(const struct dpu_pages *pages, u32 page)
{
	return pages->table[page] == private_page(pages, page);
}

static bool changes(const u8 *bytes, const struct span *span)
{
	return memcmp(bytes + span->offset, span->data, span->size);
}

static void put_shared(struct dpu_page_store *store, u32 page, u8 *bytes, unsigned int users)
{
	struct dpu_shared_page *shared;

	if (!bytes)
		return;
	shared = (struct dpu_shared_page *)(bytes - offsetof(struct dpu_shared_page, bytes));
	pthread_mutex_lock(&store->lock);
	shared->users -= users;
	if (!shared->users) {
		if (store->latest[page] == shared)
			store->latest[page] = NULL;
		free(shared);
	}
	pthread_mutex_unlock(&store->lock);
}

/* Returns NULL when out of memory. */
static u8 *get_shared(struct dpu_page_store *store, u32 page, const u8 *bytes, unsigned int users)
{
	struct dpu_shared_page *shared;

	pthread_mutex_lock(&store->lock);
	shared = store->latest[page];
	if (shared && !memcmp(shared->bytes, bytes, DPU_PAGE_SIZE)) {
		shared->users += users;
	} else {
		shared = malloc(sizeof(*shared));
		if (shared) {
			shared->users = users;
			memcpy(shared->bytes, bytes, DPU_PAGE_SIZE);
			store->latest[page] = shared;
		}
	}
	pthread_mutex_unlock(&store->lock);
	return shared ? shared->bytes : NULL;
}

static void set_page(struct dpu_pages *pages, u32 page, u8 *bytes)
{
	pages->table[page] = bytes;
	pages->end = max_t(u32, pages->end, page + 1);
}

void dpu_pages_read(const struct dpu_pages *pages, u32 address, void *data, u32 size)
{
	for (u32 done = 0; done < size;) {
		struct span span = span_at(address, NULL, size, done);
		const u8 *bytes = pages->table[span.page] ?: zeros;

		/* GCC makes a memcpy() of bounded size into `rep movs`, which is slow to start. */
		memmove((u8 *)data + done, bytes + span.offset, span.size);
		done += span.size;
	}
}

static void write_span(struct dpu_pages *pages, const struct span *span)
{
	u8 *old = pages->table[span->page], *own = private_page(pages, span->page);

	if (old != own) {
		if (!changes(old ?: zeros, span))
			return;
		if (old)
			memcpy(own, old, DPU_PAGE_SIZE);
		set_page(pages, span->page, own);
		put_shared(pages->store, span->page, old, 1);
	}
	memmove(own + span->offset, span->data, span->size);
}

void dpu_pages_write(struct dpu_pages *pages, u32 address, const void *data, u32 size)
{
	for (u32 done = 0; done < size;) {
		struct span span = span_at(address, data, size, done);

		write_span(pages, &span);
		done += span.size;
	}
}

/* All of @dpus have the page @old, which is not private. Returns false when out of memory. */
static bool share_span(struct dpu_pages *rank, u64 dpus, u8 *old, const struct span *span)
{
	u8 bytes[DPU_PAGE_SIZE], *shared = NULL;
	unsigned int dpu;

	if (!changes(old ?: zeros, span))
		return true;
	memcpy(bytes, old ?: zeros, DPU_PAGE_SIZE);
	memcpy(bytes + span->offset, span->data, span->size);
	if (memcmp(bytes, zeros, DPU_PAGE_SIZE)) {
		shared = get_shared(rank->store, span->page, bytes, hweight64(dpus));
		if (!shared)
			return false;
	}
	dpu_for_each_bit(dpu, dpus)
		set_page(&rank[dpu], span->page, shared);
	put_shared(rank->store, span->page, old, hweight64(dpus));
	return true;
}

/* A private page stays private: its memory is spent, and its DPU is likely to write it again. */
static void broadcast_span(struct dpu_pages *rank, u64 dpus, const struct span *span)
{
	while (dpus) {
		struct dpu_pages *first = &rank[__builtin_ctzll(dpus)];
		u8 *old = first->table[span->page];
		unsigned int dpu;
		u64 alike = 0;

		if (is_private(first, span->page)) {
			write_span(first, span);
			dpus &= dpus - 1;
			continue;
		}
		dpu_for_each_bit(dpu, dpus)
			alike |= (u64)(rank[dpu].table[span->page] == old) << dpu;
		dpus &= ~alike;
		if (share_span(rank, alike, old, span))
			continue;
		dpu_for_each_bit(dpu, alike)
			write_span(&rank[dpu], span);
	}
}

void dpu_pages_broadcast(struct dpu_pages *rank, u64 dpus, u32 address, const void *data, u32 size)
{
	for (u32 done = 0; done < size;) {
		struct span span = span_at(address, data, size, done);

		broadcast_span(rank, dpus, &span);
		done += span.size;
	}
}

void dpu_pages_release(struct dpu_pages *pages)
{
	for (u32 page = 0; page < pages->end; page++) {
		if (!is_private(pages, page))
			put_shared(pages->store, page, pages->table[page], 1);
	}
}
