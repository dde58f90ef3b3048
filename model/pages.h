/* SPDX-License-Identifier: MIT */
/*
 * MRAM that costs memory only where it differs from zeros and from the MRAM of other DPUs.
 *
 * Each page is zero, shared or private. A private page lies at its own place in the DPU's sparse
 * memory, so a write needs no allocation and cannot fail. A shared page never changes: the first
 * write makes a private copy.
 */
#ifndef DPU_MODEL_PAGES_H
#define DPU_MODEL_PAGES_H

#include <pthread.h>

#include "common/geometry.h"

#define DPU_PAGE_SIZE 4096
#define DPU_NR_PAGES (DPU_MRAM_SIZE / DPU_PAGE_SIZE)

/**
 * struct dpu_page_store - lets broadcasts to different ranks share their pages
 * @lock: guards @latest, and each shared page's count of users
 * @latest: by page number, the shared page that was made last, while it is in use
 */
struct dpu_page_store {
	pthread_mutex_t lock;
	struct dpu_shared_page *latest[DPU_NR_PAGES];
};

/**
 * struct dpu_pages - one DPU's MRAM. The caller serialises all calls on it.
 * @store: the same for all DPUs
 * @memory: DPU_MRAM_SIZE bytes, zero at first
 * @end: no page from this one on has been written
 * @table: where each page is; NULL for zeros
 */
struct dpu_pages {
	struct dpu_page_store *store;
	u8 *memory;
	u32 end;
	u8 *table[DPU_NR_PAGES];
};

void dpu_pages_read(const struct dpu_pages *pages, u32 address, void *data, u32 size);
/* Here and below, a NULL @data stands for zeros. */
void dpu_pages_write(struct dpu_pages *pages, u32 address, const void *data, u32 size);
/* Writes the same bytes to each of @dpus, which index the array @rank, and stores them once. */
void dpu_pages_broadcast(struct dpu_pages *rank, u64 dpus, u32 address, const void *data, u32 size);
/* Gives up the shared pages, before @pages itself is freed. */
void dpu_pages_release(struct dpu_pages *pages);

#endif
