// SPDX-License-Identifier: MIT
/* Transfers to and from any memory of one rank, ahead of its queue. */
#include <inttypes.h>

#include <dpu_management.h>

#include "libdpu-shim/mram.h"

static const struct {
	const char *name;
	unsigned int alignment;
	dpu_error_t error;
} memories[] = {
	[DPU_MEMORY_WRAM] = { "WRAM", sizeof(dpuword_t), DPU_ERR_INVALID_WRAM_ACCESS },
	[DPU_MEMORY_IRAM] = { "IRAM", sizeof(dpuinstruction_t), DPU_ERR_INVALID_IRAM_ACCESS },
	[DPU_MEMORY_MRAM] = { "MRAM", DPU_MRAM_ALIGN, DPU_ERR_INVALID_MRAM_ACCESS },
};

struct dpu_range dpu_range_at(u32 address, u64 size)
{
	if (address & DPU_IRAM_BASE)
		return (struct dpu_range){ DPU_MEMORY_IRAM, address & ~DPU_IRAM_BASE, size };
	if (address & DPU_MRAM_BASE)
		return (struct dpu_range){ DPU_MEMORY_MRAM, address & ~DPU_MRAM_BASE, size };
	return (struct dpu_range){ DPU_MEMORY_WRAM, address, size };
}

dpu_error_t dpu_range_check_alignment(struct dpu_range range)
{
	unsigned int alignment = memories[range.memory].alignment;

	if (!((range.offset | range.size) & (alignment - 1)))
		return DPU_OK;
	return dpu_fail(memories[range.memory].error,
			"%" PRIu64 " bytes at %s address 0x%" PRIx64
			": both must be multiples of %u",
			range.size, memories[range.memory].name, range.offset, alignment);
}

static u32 size_of(const struct dpu_chip *chip, enum dpu_memory memory)
{
	if (memory == DPU_MEMORY_IRAM)
		return chip->iram_size * sizeof(dpuinstruction_t);
	return memory == DPU_MEMORY_WRAM ? chip->wram_size : DPU_MRAM_SIZE;
}

dpu_error_t dpu_range_check(const struct dpu_chip *chip, struct dpu_range range)
{
	u32 limit = size_of(chip, range.memory);
	/* As with the vendor, even an empty range must start inside MRAM. */
	u32 last_start = range.memory == DPU_MEMORY_MRAM ? limit - 1 : limit;

	if (range.offset <= last_start && range.size <= limit - range.offset)
		return dpu_range_check_alignment(range);
	return dpu_fail(memories[range.memory].error,
			"%" PRIu64 " bytes at %s address 0x%" PRIx64
			" pass its end: a %s DPU has %u",
			range.size, memories[range.memory].name, range.offset, chip->name, limit);
}

static dpu_error_t broadcast(struct dpu_rank_t *rank, u64 dpus, struct dpu_range range,
			     const void *data)
{
	u32 index = range.offset / memories[range.memory].alignment;
	u32 count = range.size / memories[range.memory].alignment;
	struct dpu_link *link = &rank->link;

	if (range.memory == DPU_MEMORY_MRAM)
		return dpu_mram_broadcast(rank, dpus, range, data);
	if (range.memory == DPU_MEMORY_IRAM)
		return dpu_rank_check(rank, dpu_control_write_iram(link, dpus, index, data, count),
				      "writing IRAM");
	return dpu_rank_check(rank, dpu_control_broadcast_wram(link, dpus, index, data, count),
			      "writing WRAM");
}

dpu_error_t dpu_buffer_check(const void *data, u64 size)
{
	if (!data && size)
		return dpu_fail(DPU_ERR_INVALID_MEMORY_TRANSFER, "the host's buffer is NULL");
	return DPU_OK;
}

dpu_error_t dpu_rank_broadcast(struct dpu_rank_t *rank, u64 dpus, struct dpu_range range,
			       const void *data)
{
	dpu_error_t error = dpu_range_check(rank->chip, range);

	if (error)
		return error;
	dpu_lock_rank(rank);
	error = broadcast(rank, dpus, range, data);
	dpu_unlock_rank(rank);
	return error;
}

static dpu_error_t copy_mram(struct dpu_rank_t *rank, u64 dpus, struct dpu_range range, bool writes,
			     void *const buffers[DPU_NR_DPUS])
{
	struct dpu_block blocks[DPU_NR_DPUS];
	struct dpu_transfer transfer;
	unsigned int dpu;

	transfer.to_mram = writes;
	transfer.dpus = dpus;
	dpu_for_each_bit(dpu, dpus) {
		blocks[dpu] = (struct dpu_block){ buffers[dpu], range.size };
		transfer.cursors[dpu] = (struct dpu_cursor){ &blocks[dpu], &blocks[dpu] + 1, 0 };
	}
	return dpu_mram_transfer(rank, &transfer, range);
}

static int copy_iram(struct dpu_link *link, u64 dpus, struct dpu_range range, bool writes,
		     void *const buffers[DPU_NR_DPUS])
{
	u32 index = range.offset / sizeof(dpuinstruction_t);
	u32 count = range.size / sizeof(dpuinstruction_t);
	unsigned int dpu;

	dpu_for_each_bit(dpu, dpus) {
		int status = writes ? dpu_control_write_iram(link, BIT_ULL(dpu), index,
							     buffers[dpu], count) :
				      dpu_control_read_iram(link, dpu, index, buffers[dpu], count);

		if (status)
			return status;
	}
	return 0;
}

static int copy_wram(struct dpu_link *link, u64 dpus, struct dpu_range range, bool writes,
		     void *const buffers[DPU_NR_DPUS])
{
	u32 index = range.offset / sizeof(dpuword_t), count = range.size / sizeof(dpuword_t);

	return writes ? dpu_control_write_wram(link, dpus, index, buffers, count) :
			dpu_control_read_wram(link, dpus, index, buffers, count);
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

static dpu_error_t copy(struct dpu_rank_t *rank, u64 dpus, struct dpu_range range, bool writes,
			void *const buffers[DPU_NR_DPUS])
{
	if (writes && is_one_buffer(dpus, buffers))
		return broadcast(rank, dpus, range, buffers[__ffs64(dpus)]);
	if (range.memory == DPU_MEMORY_MRAM)
		return copy_mram(rank, dpus, range, writes, buffers);
	if (range.memory == DPU_MEMORY_IRAM)
		return dpu_rank_check(rank, copy_iram(&rank->link, dpus, range, writes, buffers),
				      writes ? "writing IRAM" : "reading IRAM");
	return dpu_rank_check(rank, copy_wram(&rank->link, dpus, range, writes, buffers),
			      writes ? "writing WRAM" : "reading WRAM");
}

dpu_error_t dpu_rank_copy(struct dpu_rank_t *rank, u64 dpus, struct dpu_range range,
			  dpu_xfer_t direction, void *const buffers[DPU_NR_DPUS])
{
	dpu_error_t error = dpu_range_check(rank->chip, range);

	if (error)
		return error;
	dpu_lock_rank(rank);
	error = copy(rank, dpus, range, direction == DPU_XFER_TO_DPU, buffers);
	dpu_unlock_rank(rank);
	return error;
}

dpu_error_t dpu_read(struct dpu_t *dpu, struct dpu_range range, void *data)
{
	void *buffers[DPU_NR_DPUS];

	buffers[dpu->number] = data;
	return dpu_rank_copy(dpu->rank, BIT_ULL(dpu->number), range, DPU_XFER_FROM_DPU, buffers);
}
