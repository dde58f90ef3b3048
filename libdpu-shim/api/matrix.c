// SPDX-License-Identifier: MIT
/* The vendor's low-level transfers, which count in each memory's own unit, and their matrices. */
#include <dpu_memory.h>
#include <dpu_transfer_matrix.h>

#include "libdpu-shim/rank/mram.h"
#include "libdpu-shim/rank/set.h"

static struct dpu_range range_of(enum dpu_memory memory, u64 offset, u64 count)
{
	static const u8 units[] = {
		[DPU_MEMORY_WRAM] = sizeof(dpuword_t),
		[DPU_MEMORY_IRAM] = sizeof(dpuinstruction_t),
		[DPU_MEMORY_MRAM] = 1,
	};

	return (struct dpu_range){ memory, offset * units[memory], count * units[memory] };
}

static dpu_error_t write_all(struct dpu_rank_t *rank, struct dpu_range range, const void *from)
{
	dpu_error_t error = dpu_buffer_check(from, range.size) ?: dpu_enter_rank(rank);

	return error ?: dpu_leave(rank, dpu_rank_broadcast(rank, rank->enabled, range, from));
}

static dpu_error_t write_dpu(struct dpu_t *dpu, struct dpu_range range, const void *from)
{
	dpu_error_t error = dpu_buffer_check(from, range.size) ?: dpu_enter_dpu(dpu);
	u64 dpus = BIT_ULL(dpu->number);

	return error ?: dpu_leave(dpu->rank, dpu_rank_broadcast(dpu->rank, dpus, range, from));
}

static dpu_error_t read_dpu(struct dpu_t *dpu, struct dpu_range range, void *to)
{
	dpu_error_t error = dpu_buffer_check(to, range.size) ?: dpu_enter_dpu(dpu);

	return error ?: dpu_leave(dpu->rank, dpu_read(dpu, range, to));
}

static bool get_matrix_block(struct sg_block_info *block, u32 place, u32 index, void *args)
{
	const struct dpu_transfer_matrix *matrix = args;
	const struct sg_xfer_buffer *list = matrix->sg_ptr[place];

	if (!list || index >= list->nr_blocks)
		return false;
	*block = (struct sg_block_info){ list->blocks_addr[index], list->blocks_length[index] };
	return true;
}

static dpu_error_t copy_blocks(struct dpu_rank_t *rank, struct dpu_range range,
			       dpu_xfer_t direction, struct dpu_transfer_matrix *matrix)
{
	struct dpu_gather gather = {
		direction, range, false, U32_MAX, get_matrix_block, matrix, {}
	};

	if (range.memory != DPU_MEMORY_MRAM)
		return dpu_fail(DPU_ERR_SG_NOT_MRAM_SYMBOL,
				"a matrix of type DPU_SG_XFER_MATRIX can only move MRAM");
	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++)
		gather.indexes[dpu] = dpu_matrix_index(dpu);
	return dpu_mram_gather(rank, rank->enabled, &gather);
}

static dpu_error_t copy_matrix(struct dpu_rank_t *rank, enum dpu_memory memory,
			       dpu_xfer_t direction, struct dpu_transfer_matrix *matrix)
{
	struct dpu_range range = range_of(memory, matrix->offset, matrix->size);
	dpu_error_t error = dpu_enter_rank(rank);
	void *buffers[DPU_NR_DPUS];
	unsigned int dpu;
	u64 dpus = 0;

	if (error)
		return error;
	if (matrix->type == DPU_SG_XFER_MATRIX)
		return dpu_leave(rank, copy_blocks(rank, range, direction, matrix));
	dpu_for_each_bit(dpu, rank->enabled) {
		buffers[dpu] = matrix->ptr[dpu_matrix_index(dpu)];
		if (buffers[dpu])
			dpus |= BIT_ULL(dpu);
	}
	return dpu_leave(rank, dpu_rank_copy(rank, dpus, range, direction, buffers));
}

dpu_error_t dpu_copy_to_mram(struct dpu_t *dpu, mram_addr_t offset, const uint8_t *from,
			     mram_size_t size)
{
	return write_dpu(dpu, range_of(DPU_MEMORY_MRAM, offset, size), from);
}

dpu_error_t dpu_copy_from_mram(struct dpu_t *dpu, uint8_t *to, mram_addr_t offset, mram_size_t size)
{
	return read_dpu(dpu, range_of(DPU_MEMORY_MRAM, offset, size), to);
}

dpu_error_t dpu_copy_to_mrams(struct dpu_rank_t *rank, struct dpu_transfer_matrix *matrix)
{
	return copy_matrix(rank, DPU_MEMORY_MRAM, DPU_XFER_TO_DPU, matrix);
}

dpu_error_t dpu_copy_from_mrams(struct dpu_rank_t *rank, struct dpu_transfer_matrix *matrix)
{
	return copy_matrix(rank, DPU_MEMORY_MRAM, DPU_XFER_FROM_DPU, matrix);
}

dpu_error_t dpu_copy_to_wram_for_dpu(struct dpu_t *dpu, wram_addr_t offset, const dpuword_t *from,
				     wram_size_t count)
{
	return write_dpu(dpu, range_of(DPU_MEMORY_WRAM, offset, count), from);
}

dpu_error_t dpu_copy_from_wram_for_dpu(struct dpu_t *dpu, dpuword_t *to, wram_addr_t offset,
				       wram_size_t count)
{
	return read_dpu(dpu, range_of(DPU_MEMORY_WRAM, offset, count), to);
}

dpu_error_t dpu_copy_to_wram_for_rank(struct dpu_rank_t *rank, wram_addr_t offset,
				      const dpuword_t *from, wram_size_t count)
{
	return write_all(rank, range_of(DPU_MEMORY_WRAM, offset, count), from);
}

dpu_error_t dpu_copy_to_wram_for_matrix(struct dpu_rank_t *rank, struct dpu_transfer_matrix *matrix)
{
	return copy_matrix(rank, DPU_MEMORY_WRAM, DPU_XFER_TO_DPU, matrix);
}

dpu_error_t dpu_copy_from_wram_for_matrix(struct dpu_rank_t *rank,
					  struct dpu_transfer_matrix *matrix)
{
	return copy_matrix(rank, DPU_MEMORY_WRAM, DPU_XFER_FROM_DPU, matrix);
}

dpu_error_t dpu_copy_to_iram_for_dpu(struct dpu_t *dpu, iram_addr_t offset,
				     const dpuinstruction_t *from, iram_size_t count)
{
	return write_dpu(dpu, range_of(DPU_MEMORY_IRAM, offset, count), from);
}

dpu_error_t dpu_copy_from_iram_for_dpu(struct dpu_t *dpu, dpuinstruction_t *to, iram_addr_t offset,
				       iram_size_t count)
{
	return read_dpu(dpu, range_of(DPU_MEMORY_IRAM, offset, count), to);
}

dpu_error_t dpu_copy_to_iram_for_rank(struct dpu_rank_t *rank, iram_addr_t offset,
				      const dpuinstruction_t *from, iram_size_t count)
{
	return write_all(rank, range_of(DPU_MEMORY_IRAM, offset, count), from);
}

dpu_error_t dpu_copy_to_iram_for_matrix(struct dpu_rank_t *rank, struct dpu_transfer_matrix *matrix)
{
	return copy_matrix(rank, DPU_MEMORY_IRAM, DPU_XFER_TO_DPU, matrix);
}

dpu_error_t dpu_copy_from_iram_for_matrix(struct dpu_rank_t *rank,
					  struct dpu_transfer_matrix *matrix)
{
	return copy_matrix(rank, DPU_MEMORY_IRAM, DPU_XFER_FROM_DPU, matrix);
}

void dpu_transfer_matrix_add_dpu(struct dpu_t *dpu, struct dpu_transfer_matrix *matrix,
				 void *buffer)
{
	matrix->ptr[dpu_matrix_index(dpu->number)] = buffer;
}

void *dpu_transfer_matrix_get_ptr(struct dpu_t *dpu, struct dpu_transfer_matrix *matrix)
{
	return matrix->ptr[dpu_matrix_index(dpu->number)];
}

void dpu_transfer_matrix_clear_dpu(struct dpu_t *dpu, struct dpu_transfer_matrix *matrix)
{
	dpu_transfer_matrix_add_dpu(dpu, matrix, NULL);
}

dpu_error_t dpu_transfer_matrix_add_dpu_block(struct dpu_t *dpu, struct dpu_transfer_matrix *matrix,
					      void *block, uint32_t length)
{
	struct sg_xfer_buffer *list = matrix->sg_ptr[dpu_matrix_index(dpu->number)];

	if (matrix->type != DPU_SG_XFER_MATRIX || !list)
		return dpu_fail(DPU_ERR_INTERNAL,
				"blocks need a DPU_SG_XFER_MATRIX that has a list for this DPU");
	if (list->nr_blocks >= list->max_nr_blocks)
		return dpu_fail(DPU_ERR_SG_TOO_MANY_BLOCKS, "this DPU's list is full, at %u blocks",
				list->max_nr_blocks);
	list->blocks_addr[list->nr_blocks] = block;
	list->blocks_length[list->nr_blocks++] = length;
	return DPU_OK;
}

void dpu_transfer_matrix_set_all(struct dpu_rank_t *rank, struct dpu_transfer_matrix *matrix,
				 void *buffer)
{
	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++)
		matrix->ptr[dpu_matrix_index(dpu)] = rank->enabled & BIT_ULL(dpu) ? buffer : NULL;
}

void dpu_transfer_matrix_clear_all(struct dpu_rank_t *rank __attribute__((unused)),
				   struct dpu_transfer_matrix *matrix)
{
	memset(matrix, 0, sizeof(*matrix));
}

void dpu_transfer_matrix_copy(struct dpu_transfer_matrix *to, struct dpu_transfer_matrix *from)
{
	*to = *from;
}
