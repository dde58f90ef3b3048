// SPDX-License-Identifier: MIT
/* dpu_push_sg_xfer(), as a job. */
#include "libdpu-shim/api/allocation.h"
#include "libdpu-shim/rank/mram.h"
#include "libdpu-shim/api/transfer.h"

struct scatter {
	struct dpu_range range;
	dpu_xfer_t direction;
	bool exact;
	get_block_func_t function;
	void *args;
};

static dpu_error_t run_scatter(const struct dpu_task *task)
{
	const struct scatter *scatter = task->args;
	struct dpu_rank_t *rank = task->rank;
	const struct dpu_allocated_rank *place = dpu_allocated(rank);
	struct dpu_gather gather = {
		.direction = scatter->direction,
		.range = scatter->range,
		.exact = scatter->exact,
		.max_blocks = rank->profile.sg_max_blocks ?: place->allocation->nr_dpus,
		.get_block = scatter->function,
		/* Programs for SDK 2023.1 give no size, and their function gets the original. */
		.args = task->extra ?: scatter->args,
	};
	u32 index = place->first_index;
	unsigned int dpu;

	if (!rank->profile.sg_enable)
		return dpu_fail(DPU_ERR_SG_NOT_ACTIVATED,
				"scatter-gather needs an allocation with sgXferEnable=true");
	dpu_for_each_bit(dpu, task->dpus)
		gather.indexes[dpu] = index++;
	return dpu_mram_gather(rank, task->dpus, &gather);
}

static dpu_error_t push_blocks(struct dpu_set_t set, dpu_xfer_t direction,
			       struct dpu_target *target, const get_block_t *blocks,
			       dpu_sg_xfer_flags_t flags)
{
	struct scatter scatter = {
		.direction = direction,
		.exact = !(flags & DPU_SG_XFER_DISABLE_LENGTH_CHECK),
		.function = blocks->f,
		.args = blocks->args,
	};
	struct dpu_job job = {
		.kind = DPU_JOB_CALLBACK,
		.run = run_scatter,
		.args = &scatter,
		.args_size = sizeof(scatter),
		.extra = blocks->args,
		.extra_size = blocks->args_size,
	};
	dpu_error_t error;

	if (set.kind == DPU_SET_DPU)
		return dpu_fail(DPU_ERR_INTERNAL, "scatter-gather takes ranks, not a single DPU");
	error = dpu_target_range(set, target, &scatter.range) ?: dpu_direction_check(direction);
	if (error)
		return error;
	if (scatter.range.memory != DPU_MEMORY_MRAM)
		return dpu_fail(DPU_ERR_SG_NOT_MRAM_SYMBOL,
				"scatter-gather is for MRAM, and %s is not there",
				target->name ?: "the symbol");
	job.flags = dpu_transfer_flags(scatter.range, flags & DPU_SG_XFER_ASYNC);
	return dpu_job_submit(set, &job);
}

dpu_error_t dpu_push_sg_xfer(struct dpu_set_t set, dpu_xfer_t direction, const char *name,
			     uint32_t offset, size_t length, get_block_t *blocks,
			     dpu_sg_xfer_flags_t flags)
{
	return push_blocks(set, direction, DPU_BY_NAME(name, offset, length), blocks, flags);
}

dpu_error_t dpu_push_sg_xfer_symbol(struct dpu_set_t set, dpu_xfer_t direction,
				    struct dpu_symbol_t symbol, uint32_t offset, size_t length,
				    get_block_t *blocks, dpu_sg_xfer_flags_t flags)
{
	return push_blocks(set, direction, DPU_BY_SYMBOL(symbol, offset, length), blocks, flags);
}
