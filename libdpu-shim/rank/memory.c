// SPDX-License-Identifier: MIT
/* Transfers to and from any memory of one rank. */
#include "libdpu-shim/rank/mram.h"

#define IRAM_UNIT sizeof(dpuinstruction_t)
#define WRAM_UNIT sizeof(dpuword_t)

dpu_error_t dpu_rank_broadcast(struct dpu_rank_t *rank, u64 dpus, struct dpu_range range,
			       const void *data)
{
	size_t unit = range.memory == DPU_MEMORY_IRAM ? IRAM_UNIT : WRAM_UNIT;
	u32 index = range.offset / unit, count = range.size / unit;
	dpu_error_t error = dpu_range_check(rank->chip, range);
	struct dpu_link *link = &rank->transport->link;

	if (error)
		return error;
	if (range.memory == DPU_MEMORY_MRAM)
		return dpu_mram_broadcast(rank, dpus, range, data);
	if (range.memory == DPU_MEMORY_IRAM)
		return dpu_rank_check(rank, dpu_control_write_iram(link, dpus, index, data, count),
				      "writing IRAM");
	return dpu_rank_check(rank, dpu_control_broadcast_wram(link, dpus, index, data, count),
			      "writing WRAM");
}

static dpu_error_t copy_mram(struct dpu_rank_t *rank, u64 dpus, struct dpu_range range, bool writes,
			     void *const buffers[DPU_NR_DPUS])
{
	struct dpu_block blocks[DPU_NR_DPUS];
	struct dpu_transfer transfer;
	unsigned int dpu;

	transfer.to_mram = writes;
	transfer.dpus = dpus;
	transfer.buffers = rank->transport->data->takes_buffers ? buffers : NULL;
	dpu_for_each_bit(dpu, transfer.buffers ? 0 : dpus) {
		blocks[dpu] = (struct dpu_block){ buffers[dpu], range.size };
		transfer.cursors[dpu] = (struct dpu_cursor){ &blocks[dpu], &blocks[dpu] + 1, 0 };
	}
	return dpu_mram_transfer(rank, &transfer, range);
}

static int copy_iram(struct dpu_link *link, u64 dpus, struct dpu_range range, bool writes,
		     void *const buffers[DPU_NR_DPUS])
{
	u32 index = range.offset / IRAM_UNIT, count = range.size / IRAM_UNIT;
	unsigned int dpu;
	int status;

	dpu_for_each_bit(dpu, dpus) {
		if (writes)
			status = dpu_control_write_iram(link, BIT_ULL(dpu), index, buffers[dpu],
							count);
		else
			status = dpu_control_read_iram(link, dpu, index, buffers[dpu], count);
		if (status)
			return status;
	}
	return 0;
}

static int copy_wram(struct dpu_link *link, u64 dpus, struct dpu_range range, bool writes,
		     void *const buffers[DPU_NR_DPUS])
{
	u32 index = range.offset / WRAM_UNIT, count = range.size / WRAM_UNIT;

	if (writes)
		return dpu_control_write_wram(link, dpus, index, buffers, count);
	return dpu_control_read_wram(link, dpus, index, buffers, count);
}

static bool is_one_buffer(u64 dpus, void *const buffers[DPU_NR_DPUS])
{
	unsigned int dpu;

	dpu_for_each_bit(dpu, dpus) {
		if (buffers[dpu] != buffers[__ffs64(dpus)])
			return false;
	}
	return dpus;
}

dpu_error_t dpu_rank_copy(struct dpu_rank_t *rank, u64 dpus, struct dpu_range range,
			  dpu_xfer_t direction, void *const buffers[DPU_NR_DPUS])
{
	dpu_error_t error = dpu_range_check(rank->chip, range);
	struct dpu_link *link = &rank->transport->link;
	bool writes = direction == DPU_XFER_TO_DPU;

	if (error)
		return error;
	if (writes && is_one_buffer(dpus, buffers))
		return dpu_rank_broadcast(rank, dpus, range, buffers[__ffs64(dpus)]);
	if (range.memory == DPU_MEMORY_MRAM)
		return copy_mram(rank, dpus, range, writes, buffers);
	if (range.memory == DPU_MEMORY_IRAM)
		return dpu_rank_check(rank, copy_iram(link, dpus, range, writes, buffers),
				      writes ? "writing IRAM" : "reading IRAM");
	return dpu_rank_check(rank, copy_wram(link, dpus, range, writes, buffers),
			      writes ? "writing WRAM" : "reading WRAM");
}

dpu_error_t dpu_read(struct dpu_t *dpu, struct dpu_range range, void *data)
{
	void *buffers[DPU_NR_DPUS];

	buffers[dpu->number] = data;
	return dpu_rank_copy(dpu->rank, BIT_ULL(dpu->number), range, DPU_XFER_FROM_DPU, buffers);
}
