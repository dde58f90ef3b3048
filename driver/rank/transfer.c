// SPDX-License-Identifier: GPL-2.0
/* Transfers between the caller's memory and MRAM: check, pin, move, unpin. */
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "driver/debug.h"
#include "driver/params.h"
#include "driver/rank/pin.h"
#include "driver/rank/rank.h"
#include "driver/rank/trace.h"

bool dpu_is_mram_range(u32 address, u32 length)
{
	return IS_ALIGNED(address | length, DPU_MRAM_ALIGN) &&
	       (u64)address + length <= DPU_MRAM_SIZE;
}

static int move_pinned(struct dpu_rank *rank, const struct dpu_rank_transfer *request,
		       struct dpu_transfer *transfer)
{
	struct dpu_region *region;
	int err = dpu_rank_begin_io(rank);

	if (err)
		return err;
	region = rank->region;
	transfer->keep = ~(request->dpus | request->expendable_dpus | rank->info.disabled_dpus);
	err = dpu_try(
		region->ops->transfer(region, transfer, request->mram_address, request->length));
	dpu_rank_end_io(rank);
	return err;
}

static void note_transfer(struct dpu_rank *rank, const struct dpu_rank_transfer *request, int err)
{
	bool to_mram = request->flags & DPU_RANK_TRANSFER_TO_MRAM;
	bool dma = rank->info.features & DPU_RANK_FEATURE_DMA;
	struct dpu_counters *counters = &rank->counters;

	trace_dpu_transfer(rank->id, request, dma, err);
	if (err)
		return;
	atomic64_inc(dma ? &counters->dma_transfers : &counters->cpu_transfers);
	atomic64_add((u64)request->length * hweight64(request->dpus),
		     to_mram ? &counters->bytes_to_mram : &counters->bytes_from_mram);
}

int dpu_rank_move(struct dpu_rank *rank, const struct dpu_rank_transfer *request,
		  const struct dpu_rank_block *blocks)
{
	struct dpu_pinned *pinned;
	int err;

	if (!request->dpus || !request->length)
		return 0;
	if (mutex_lock_killable(&rank->pin_lock))
		return -EINTR;
	pinned = dpu_pin(request, blocks);
	err = PTR_ERR_OR_ZERO(pinned);
	if (!err) {
		err = move_pinned(rank, request, &pinned->transfer);
		dpu_unpin(pinned);
	}
	mutex_unlock(&rank->pin_lock);
	note_transfer(rank, request, err);
	return err;
}

static int check_request(struct dpu_rank *rank, const struct dpu_rank_transfer *request)
{
	unsigned int dpu;

	if (request->flags & ~DPU_RANK_TRANSFER_TO_MRAM || request->__reserved)
		return -EOPNOTSUPP;
	if (!dpu_is_mram_range(request->mram_address, request->length) ||
	    request->dpus & rank->info.disabled_dpus)
		return -EINVAL;
	if (request->nr_blocks > dpu_param(max_blocks))
		return -EMSGSIZE;
	dpu_for_each_bit(dpu, request->dpus) {
		if ((u64)request->lists[dpu].first + request->lists[dpu].count > request->nr_blocks)
			return -EINVAL;
	}
	return 0;
}

static int copy_blocks(struct dpu_rank_block *blocks, const struct dpu_rank_transfer *request)
{
	if (copy_from_user(blocks, u64_to_user_ptr(request->blocks),
			   request->nr_blocks * sizeof(*blocks)))
		return -EFAULT;
	for (u32 i = 0; i < request->nr_blocks; i++) {
		if (blocks[i].__reserved)
			return -EOPNOTSUPP;
	}
	return 0;
}

int dpu_rank_transfer(struct dpu_rank *rank, const struct dpu_rank_transfer *request)
{
	struct dpu_rank_block *blocks;
	int err = check_request(rank, request);

	if (err)
		return err;
	blocks = dpu_try_alloc(
		kvmalloc_array(request->nr_blocks, sizeof(*blocks), GFP_KERNEL_ACCOUNT));
	if (!blocks)
		return -ENOMEM;
	err = copy_blocks(blocks, request) ?: dpu_rank_move(rank, request, blocks);
	kvfree(blocks);
	return err;
}
