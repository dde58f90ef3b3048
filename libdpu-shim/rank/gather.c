// SPDX-License-Identifier: MIT
/* Scatter-gather on one rank. Every list is collected and checked before any data moves. */
#include <inttypes.h>

#include "libdpu-shim/rank/mram.h"

#define FIRST_CAPACITY 1024

static bool grow(struct dpu_rank_t *rank)
{
	size_t capacity = 2 * rank->gathered_capacity ?: FIRST_CAPACITY;
	struct dpu_block *blocks = reallocarray(rank->gathered, capacity, sizeof(*blocks));

	if (!blocks)
		return false;
	rank->gathered = blocks;
	rank->gathered_capacity = capacity;
	return true;
}

/*
 * Appends the blocks of one DPU that hold data to @rank->gathered, which has *@count. The detail of
 * a failure is the end of a sentence about that DPU.
 */
static dpu_error_t collect(struct dpu_rank_t *rank, const struct dpu_gather *gather, u32 index,
			   size_t *count)
{
	const get_block_func_t get_block = gather->get_block;
	const u64 size = gather->range.size;
	struct sg_block_info block = {};
	size_t next = *count;
	u64 total = 0;

	for (u32 i = 0; get_block(&block, index, i, gather->args); i++, total += block.length) {
		if (i == gather->max_blocks)
			return dpu_fail_quietly(
				DPU_ERR_SG_TOO_MANY_BLOCKS,
				"has more than %u blocks (profile key sgXferMaxBlocksPerDpu)", i);
		if (!block.length || total >= size)
			continue;
		if (!block.addr)
			return dpu_fail_quietly(DPU_ERR_INVALID_MEMORY_TRANSFER,
						"has a NULL address for block %u", i);
		if (next == rank->gathered_capacity && !grow(rank))
			return dpu_fail_quietly(DPU_ERR_SYSTEM,
						"has more blocks than memory holds");
		rank->gathered[next++] = (struct dpu_block){ block.addr, block.length };
	}
	*count = next;

	if (gather->exact && total != size)
		return dpu_fail_quietly(DPU_ERR_SG_LENGTH_MISMATCH,
					"has blocks that hold %" PRIu64 " bytes, not %" PRIu64,
					total, size);
	return DPU_OK;
}

dpu_error_t dpu_mram_gather(struct dpu_rank_t *rank, u64 dpus, const struct dpu_gather *gather)
{
	size_t first[DPU_NR_DPUS], end[DPU_NR_DPUS], count = 0;
	struct dpu_transfer transfer;
	dpu_error_t error;
	unsigned int dpu;

	transfer.to_mram = gather->direction == DPU_XFER_TO_DPU;
	transfer.dpus = 0;
	transfer.buffers = NULL;
	dpu_for_each_bit(dpu, dpus) {
		first[dpu] = count;
		error = collect(rank, gather, gather->indexes[dpu], &count);
		if (error)
			return dpu_fail(error, "scatter-gather: " DPU_NAME " %s",
					DPU_NAME_OF(&rank->dpus[dpu]), dpu_detail());
		end[dpu] = count;
		if (count > first[dpu])
			transfer.dpus |= BIT_ULL(dpu);
	}

	/* Only now has the array stopped moving. */
	dpu_for_each_bit(dpu, transfer.dpus)
		transfer.cursors[dpu] = (struct dpu_cursor){ rank->gathered + first[dpu],
							     rank->gathered + end[dpu], 0 };
	error = dpu_range_check(rank->chip, gather->range);
	return error ?: dpu_mram_transfer(rank, &transfer, gather->range);
}
