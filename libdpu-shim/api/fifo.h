/* SPDX-License-Identifier: MIT */
/*
 * WRAM FIFOs. Each has two counters that only grow, of elements read and of elements written. The
 * host owns one and the DPU the other, and each side moves the data before its counter.
 */
#ifndef DPU_SHIM_FIFO_H
#define DPU_SHIM_FIFO_H

#include "libdpu-shim/rank/set.h"

enum counter {
	READ,
	WRITTEN,
	NR_COUNTERS
};

/**
 * struct dpu_fifo_rank_t - a link's part for one rank
 * @rank: NULL in the element that ends the array
 * @header: the address of the FIFO
 * @ring: the address of its elements
 * @depth: their number, a power of two
 * @element_size: in bytes
 * @retries: of a push to a full ring
 * @retry_microseconds: between them
 * @buffers: by DPU number, as prepared
 * @counters: by DPU number, as the last transfer found them
 */
struct dpu_fifo_rank_t {
	struct dpu_rank_t *rank;
	u32 header;
	u32 ring;
	u32 depth;
	u32 element_size;
	u32 retries;
	u32 retry_microseconds;
	void *buffers[DPU_NR_DPUS];
	u64 counters[DPU_NR_DPUS][NR_COUNTERS];
};

static inline struct dpu_fifo_rank_t *fifo_of(struct dpu_fifo_link_t *link, struct dpu_set_t set,
					      u32 index)
{
	return get_rank_fifo(link, dpu_set_rank(set, index));
}

/* Fails unless @link covers every rank of @set. */
dpu_error_t dpu_fifo_check(struct dpu_fifo_link_t *link, struct dpu_set_t set);

#endif
