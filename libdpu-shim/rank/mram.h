/* SPDX-License-Identifier: MIT */
/* MRAM transfers on one rank. The caller has its lock, and has checked the range. */
#ifndef DPU_SHIM_MRAM_H
#define DPU_SHIM_MRAM_H

#include "common/copy.h"
#include "libdpu-shim/rank/rank.h"

/* Sets @transfer->keep itself. */
dpu_error_t dpu_mram_transfer(struct dpu_rank_t *rank, struct dpu_transfer *transfer,
			      struct dpu_range range);
/* A NULL @data stands for zeros. */
dpu_error_t dpu_mram_broadcast(struct dpu_rank_t *rank, u64 dpus, struct dpu_range range,
			       const void *data);

/**
 * struct dpu_gather - a scatter-gather transfer on one rank
 * @direction: either
 * @range: in MRAM, not yet checked
 * @exact: each DPU's blocks must add up to the range
 * @max_blocks: for each DPU
 * @get_block: as dpu_push_sg_xfer() takes it
 * @args: for @get_block
 * @indexes: by DPU number, what @get_block calls each
 */
struct dpu_gather {
	dpu_xfer_t direction;
	struct dpu_range range;
	bool exact;
	u32 max_blocks;
	get_block_func_t get_block;
	void *args;
	u32 indexes[DPU_NR_DPUS];
};

dpu_error_t dpu_mram_gather(struct dpu_rank_t *rank, u64 dpus, const struct dpu_gather *gather);

#endif
