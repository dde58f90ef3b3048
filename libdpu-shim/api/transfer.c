// SPDX-License-Identifier: MIT
/* The transfers of dpu.h, as jobs. */
#include <dpu_shim.h>

#include "libdpu-shim/api/transfer.h"

/* From these sizes for each DPU, a rank's share takes longer than waking its worker. */
#define HEAVY_MRAM_SIZE 4096
#define HEAVY_SRAM_SIZE 64

struct transfer {
	struct dpu_range range;
	dpu_xfer_t direction;
	void *data;
};

dpu_error_t dpu_target_range(struct dpu_set_t set, struct dpu_target *target,
			     struct dpu_range *range)
{
	dpu_error_t error = dpu_set_check(set);
	u32 size;

	if (!error && target->name)
		error = dpu_find_symbol(set, target->name, &target->symbol);
	*range = dpu_range_at(target->symbol.address, target->length);
	range->offset += target->offset;
	size = target->symbol.size;
	if (!error && (target->offset > size || target->length > size - target->offset))
		return dpu_fail(DPU_ERR_INVALID_SYMBOL_ACCESS,
				"%zu bytes at offset %u pass the end of %s, which has %u",
				target->length, target->offset, target->name ?: "the symbol", size);
	return error;
}

dpu_error_t dpu_direction_check(dpu_xfer_t direction)
{
	if (direction == DPU_XFER_TO_DPU || direction == DPU_XFER_FROM_DPU)
		return DPU_OK;
	return dpu_fail(DPU_ERR_INVALID_MEMORY_TRANSFER,
			"direction %d is neither DPU_XFER_TO_DPU nor DPU_XFER_FROM_DPU", direction);
}

/* The checks that fail the call itself. The rest fail its job. */
static dpu_error_t resolve(struct dpu_set_t set, struct dpu_target *target, struct dpu_range *range)
{
	dpu_error_t error = dpu_target_range(set, target, range);

	if (error || range->memory == DPU_MEMORY_MRAM)
		return error;
	return dpu_range_check_alignment(*range);
}

unsigned int dpu_transfer_flags(struct dpu_range range, bool async)
{
	u32 heavy_size = range.memory == DPU_MEMORY_MRAM ? HEAVY_MRAM_SIZE : HEAVY_SRAM_SIZE;

	return (async ? DPU_JOB_ASYNC : 0) | (range.size >= heavy_size ? DPU_JOB_HEAVY : 0);
}

static enum dpu_job_kind copy_kind(enum dpu_memory memory, dpu_xfer_t direction)
{
	static const enum dpu_job_kind kinds[][2] = {
		[DPU_MEMORY_WRAM] = { DPU_JOB_WRITE_WRAM, DPU_JOB_READ_WRAM },
		[DPU_MEMORY_IRAM] = { DPU_JOB_WRITE_IRAM, DPU_JOB_READ_IRAM },
		[DPU_MEMORY_MRAM] = { DPU_JOB_WRITE_MRAM, DPU_JOB_READ_MRAM },
	};

	return kinds[memory][direction];
}

static dpu_error_t run_broadcast(const struct dpu_task *task)
{
	const struct transfer *transfer = task->args;

	return dpu_rank_broadcast(task->rank, task->dpus, transfer->range, transfer->data);
}

static dpu_error_t broadcast(struct dpu_set_t set, struct dpu_target *target, const void *data,
			     dpu_xfer_flags_t flags)
{
	static const enum dpu_job_kind kinds[] = {
		[DPU_MEMORY_WRAM] = DPU_JOB_BROADCAST_WRAM,
		[DPU_MEMORY_IRAM] = DPU_JOB_BROADCAST_IRAM,
		[DPU_MEMORY_MRAM] = DPU_JOB_BROADCAST_MRAM,
	};
	struct transfer transfer = { .data = (void *)data };
	struct dpu_job job = { .run = run_broadcast,
			       .args = &transfer,
			       .args_size = sizeof(transfer) };
	dpu_error_t error;

	error = resolve(set, target, &transfer.range) ?: dpu_buffer_check(data, target->length);
	if (error)
		return error;
	job.kind = kinds[transfer.range.memory];
	if (set.kind == DPU_SET_DPU)
		job.kind = copy_kind(transfer.range.memory, DPU_XFER_TO_DPU);
	job.flags = dpu_transfer_flags(transfer.range, flags & DPU_XFER_ASYNC);
	return dpu_job_submit(set, &job);
}

dpu_error_t dpu_broadcast_to(struct dpu_set_t set, const char *name, uint32_t offset,
			     const void *from, size_t length, dpu_xfer_flags_t flags)
{
	return broadcast(set, DPU_BY_NAME(name, offset, length), from, flags);
}

dpu_error_t dpu_broadcast_to_symbol(struct dpu_set_t set, struct dpu_symbol_t symbol,
				    uint32_t offset, const void *from, size_t length,
				    dpu_xfer_flags_t flags)
{
	return broadcast(set, DPU_BY_SYMBOL(symbol, offset, length), from, flags);
}

dpu_error_t dpu_copy_to(struct dpu_set_t set, const char *name, uint32_t offset, const void *from,
			size_t length)
{
	return broadcast(set, DPU_BY_NAME(name, offset, length), from, DPU_XFER_DEFAULT);
}

dpu_error_t dpu_copy_to_symbol(struct dpu_set_t set, struct dpu_symbol_t symbol, uint32_t offset,
			       const void *from, size_t length)
{
	return broadcast(set, DPU_BY_SYMBOL(symbol, offset, length), from, DPU_XFER_DEFAULT);
}

static dpu_error_t run_read(const struct dpu_task *task)
{
	const struct transfer *transfer = task->args;

	return dpu_read(&task->rank->dpus[__ffs64(task->dpus)], transfer->range, transfer->data);
}

static dpu_error_t copy_from(struct dpu_set_t set, struct dpu_target *target, void *data)
{
	struct transfer transfer = { .data = data };
	struct dpu_job job = { .run = run_read, .args = &transfer };
	dpu_error_t error;

	if (set.kind == DPU_SET_RANKS)
		return dpu_fail(
			DPU_ERR_INVALID_DPU_SET,
			"dpu_copy_from() reads one DPU: use DPU_FOREACH(), or dpu_push_xfer()");
	error = resolve(set, target, &transfer.range) ?: dpu_buffer_check(data, target->length);
	if (error)
		return error;
	job.kind = copy_kind(transfer.range.memory, DPU_XFER_FROM_DPU);
	return dpu_job_submit(set, &job);
}

dpu_error_t dpu_copy_from(struct dpu_set_t dpu, const char *name, uint32_t offset, void *to,
			  size_t length)
{
	return copy_from(dpu, DPU_BY_NAME(name, offset, length), to);
}

dpu_error_t dpu_copy_from_symbol(struct dpu_set_t dpu, struct dpu_symbol_t symbol, uint32_t offset,
				 void *to, size_t length)
{
	return copy_from(dpu, DPU_BY_SYMBOL(symbol, offset, length), to);
}

static dpu_error_t run_push(const struct dpu_task *task)
{
	const struct transfer *transfer = task->args;

	return dpu_rank_copy(task->rank, task->dpus, transfer->range, transfer->direction,
			     task->buffers);
}

static dpu_error_t push(struct dpu_set_t set, dpu_xfer_t direction, struct dpu_target *target,
			void *const *buffers, dpu_xfer_flags_t flags)
{
	struct transfer transfer = { .direction = direction };
	struct dpu_job job = { .run = run_push, .args = &transfer, .args_size = sizeof(transfer) };
	dpu_error_t error = resolve(set, target, &transfer.range) ?: dpu_direction_check(direction);

	if (error)
		return error;
	job.buffers = buffers;
	job.kind = copy_kind(transfer.range.memory, direction);
	job.flags = dpu_transfer_flags(transfer.range, flags & DPU_XFER_ASYNC) | DPU_JOB_BUFFERS |
		    (flags & DPU_XFER_NO_RESET ? DPU_JOB_KEEP_BUFFERS : 0);

	if (flags & DPU_XFER_PARALLEL && set.kind == DPU_SET_RANKS) {
		if (transfer.range.memory != DPU_MEMORY_WRAM)
			return dpu_fail(DPU_ERR_INVALID_PARALLEL_MEMORY_TRANSFER,
					"DPU_XFER_PARALLEL is for WRAM, and %s is not there",
					target->name ?: "the symbol");
		job.kind = DPU_JOB_WRITE_WRAM_PARALLEL;
		if (direction == DPU_XFER_FROM_DPU)
			job.kind = DPU_JOB_READ_WRAM_PARALLEL;
		job.flags |= DPU_JOB_PARALLEL;
	}
	return dpu_job_submit(set, &job);
}

dpu_error_t dpu_push_xfer(struct dpu_set_t set, dpu_xfer_t direction, const char *name,
			  uint32_t offset, size_t length, dpu_xfer_flags_t flags)
{
	return push(set, direction, DPU_BY_NAME(name, offset, length), NULL, flags);
}

dpu_error_t dpu_push_xfer_symbol(struct dpu_set_t set, dpu_xfer_t direction,
				 struct dpu_symbol_t symbol, uint32_t offset, size_t length,
				 dpu_xfer_flags_t flags)
{
	return push(set, direction, DPU_BY_SYMBOL(symbol, offset, length), NULL, flags);
}

dpu_error_t dpu_shim_transfer(struct dpu_set_t set, dpu_xfer_t direction, const char *name,
			      struct dpu_symbol_t symbol, uint32_t offset, size_t length,
			      void *const buffers[], dpu_xfer_flags_t flags)
{
	struct dpu_target target = { name, symbol, offset, length };

	return push(set, direction, &target, buffers, flags);
}
