// SPDX-License-Identifier: MIT
/* Scatter-gather on one rank. Every list is collected and checked before any data moves. */
#include <inttypes.h>

#include "libdpu-shim/mram.h"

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

/* Appends the blocks of @dpu that hold data to @rank->gathered, which has *@count. */
static dpu_error_t collect(struct dpu_rank_t *rank, unsigned int dpu,
			   const struct dpu_gather *gather, size_t *count)
{
	struct sg_block_info block = {};
	size_t next = *count;
	u64 total = 0;

	for (u32 i = 0; gather->get_block(&block, dpu, i, gather->context); i++) {
		if (i == gather->max_blocks)
			return dpu_fail(
				DPU_ERR_SG_TOO_MANY_BLOCKS,
				"DPU %u.%u.%u has more than %u blocks (profile key sgXferMaxBlocksPerDpu)",
				dpu_rank_number(rank), dpu_ci_of(dpu), dpu_member_of(dpu),
				gather->max_blocks);
		if (block.length && total < gather->range.size) {
			if (next == rank->gathered_capacity && !grow(rank))
				return dpu_out_of_memory();
			rank->gathered[next++] = (struct dpu_block){ block.addr, block.length };
		}
		total += block.length;
	}
	*count = next;

	if (gather->exact && total != gather->range.size)
		return dpu_fail(DPU_ERR_SG_LENGTH_MISMATCH,
				"the blocks of DPU %u.%u.%u hold %" PRIu64
				" bytes, but the transfer's length is %" PRIu64,
				dpu_rank_number(rank), dpu_ci_of(dpu), dpu_member_of(dpu), total,
				gather->range.size);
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
	dpu_for_each_bit(dpu, dpus) {
		first[dpu] = count;
		error = collect(rank, dpu, gather, &count);
		if (error)
			return error;
		end[dpu] = count;
		if (count > first[dpu])
			transfer.dpus |= BIT_ULL(dpu);
	}

	/* Only now has the array stopped moving. */
	dpu_for_each_bit(dpu, transfer.dpus)
		transfer.cursors[dpu] = (struct dpu_cursor){ rank->gathered + first[dpu],
							     rank->gathered + end[dpu], 0 };
	return dpu_range_check(rank->chip, gather->range) ?:
		       dpu_mram_transfer(rank, &transfer, gather->range);
}
