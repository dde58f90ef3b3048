// SPDX-License-Identifier: GPL-2.0
/* Transfers between the caller's memory and MRAM: check, pin, move, unpin. */
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "driver/debug.h"
#include "driver/params.h"
#include "driver/rank/pin.h"
#include "driver/rank/rank.h"
#include "driver/rank/trace.h"

/* Copying this much takes several times as long as waking a thread. */
#define MIN_BYTES_PER_THREAD SZ_256K

bool dpu_is_mram_range(u32 address, u32 length)
{
	return IS_ALIGNED(address | length, DPU_MRAM_ALIGN) &&
	       (u64)address + length <= DPU_MRAM_SIZE;
}

struct mover {
	struct dpu_claim *claim;
	const struct dpu_rank_transfer *request;
};

/* Helpers run outside the caller's cpuset, so it gets no more of them than it has CPUs. */
static unsigned int count_helpers(const struct dpu_part *part, u32 wanted)
{
	u32 lines = hweight8(dpu_members_of(part->transfer.dpus));
	u32 repaid = (u64)part->length * lines * DPU_NR_CIS / MIN_BYTES_PER_THREAD;
	u32 threads = min3(wanted, lines, repaid);

	return clamp_t(u32, threads, 1, current->nr_cpus_allowed) - 1;
}

static int move_part(void *context, struct dpu_part *part)
{
	const struct mover *mover = context;
	const struct dpu_rank_transfer *request = mover->request;
	struct dpu_rank *rank = mover->claim->rank;
	int err = dpu_claim_begin_io(mover->claim);

	if (err)
		return err;
	part->transfer.keep = ~(request->dpus | request->expendable_dpus |
				rank->info.disabled_dpus);
	if (rank->info.features & DPU_RANK_FEATURE_THREADS)
		part->nr_helpers = count_helpers(part, request->nr_threads);
	atomic64_add(part->nr_helpers, &rank->counters.copy_helpers);
	err = dpu_try(rank->region->ops->transfer(rank->region, part));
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

int dpu_rank_move(struct dpu_claim *claim, const struct dpu_rank_transfer *request,
		  const struct dpu_rank_block *blocks)
{
	struct mover mover = { claim, request };
	int err;

	if (!request->dpus || !request->length)
		return 0;
	if (mutex_lock_killable(&claim->pin_lock))
		return -EINTR;
	err = dpu_move_in_parts(request, blocks, move_part, &mover);
	mutex_unlock(&claim->pin_lock);
	note_transfer(claim->rank, request, err);
	return err;
}

static int check_request(struct dpu_rank *rank, const struct dpu_rank_transfer *request)
{
	unsigned int dpu;

	if (request->flags & ~DPU_RANK_TRANSFER_TO_MRAM || request->__reserved ||
	    request->__reserved2)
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

int dpu_rank_transfer(struct dpu_claim *claim, const struct dpu_rank_transfer *request)
{
	struct dpu_rank_block *blocks;
	int err = check_request(claim->rank, request);

	if (err)
		return err;
	blocks = dpu_try_alloc(
		kvmalloc_array(request->nr_blocks, sizeof(*blocks), GFP_KERNEL_ACCOUNT));
	if (!blocks)
		return -ENOMEM;
	err = copy_blocks(blocks, request) ?: dpu_rank_move(claim, request, blocks);
	kvfree(blocks);
	return err;
}
