// SPDX-License-Identifier: MIT
#include <sys/mman.h>
#include <sys/user.h>

#include "libdpu-shim/transport/simulator.h"
#include "libdpu-shim/transport/team.h"
#include "model/model.h"

struct flat_parts {
	u8 *memory;
	struct dpu_transfer *transfer;
	u32 address;
	u32 size;
	unsigned int count;
};

static bool host_has(const struct dpu_transport *transport, u64 dpus)
{
	return !(dpus & ~dpu_model_host_mrams(transport->model));
}

/* Only simCheck asks which bytes have been written. */
static void note_written(struct dpu_transport *transport, u64 dpus, u32 address, u32 size)
{
	unsigned int dpu;

	if (!transport->profile->sim_check)
		return;
	dpu_for_each_bit(dpu, dpus) {
		dpu_core_mram_written(dpu_model_lock_core(transport->model, dpu), address, size);
		dpu_model_unlock_core(transport->model, dpu);
	}
}

/* Gives whole pages back, so that zeros cost no memory. */
static void zero_sparsely(u8 *start, size_t size)
{
	size_t head = min_t(size_t, size, -(uintptr_t)start % PAGE_SIZE);
	size_t pages = (size - head) & PAGE_MASK;

	if (!pages || madvise(start + head, pages, MADV_DONTNEED))
		pages = 0;
	memset(start, 0, head);
	memset(start + head + pages, 0, size - head - pages);
}

static void flat_part(void *context, unsigned int part)
{
	struct flat_parts *parts = context;
	struct dpu_transfer *transfer = parts->transfer;
	unsigned int dpu;

	dpu_for_each_bit(dpu, transfer->dpus & dpu_lines(dpu_team_members(part, parts->count))) {
		u8 *mram = parts->memory + (size_t)dpu * DPU_MRAM_SIZE + parts->address;
		struct dpu_block piece;
		u32 done;

		dpu_for_each_piece(piece, done, &transfer->cursors[dpu], parts->size) {
			if (transfer->to_mram)
				memcpy(mram + done, piece.data, piece.length);
			else
				memcpy(piece.data, mram + done, piece.length);
		}
		if (transfer->to_mram && done < parts->size)
			zero_sparsely(mram + done, parts->size - done);
	}
}

static int flat_transfer(struct dpu_transport *transport, struct dpu_transfer *transfer,
			 u32 address, u32 size)
{
	struct flat_parts parts = { transport->window.base, transfer, address, size, 1 };

	if (!host_has(transport, transfer->dpus))
		return -EBUSY;
	if (hweight8(dpu_members_of(transfer->dpus)) > 1)
		parts.count = dpu_team_size(transport, transfer->dpus, size);
	dpu_team_run(transport, parts.count, flat_part, &parts);
	if (transfer->to_mram)
		note_written(transport, transfer->dpus, address, size);
	return 0;
}

const struct dpu_data_path dpu_flat_data = {
	.name = "model",
	.transfer = flat_transfer,
};

static int window_transfer(struct dpu_transport *transport, struct dpu_transfer *transfer,
			   u32 address, u32 size)
{
	if (!host_has(transport, transfer->dpus | transfer->keep))
		return -EBUSY;
	if (transfer->to_mram)
		note_written(transport, transfer->dpus, address, size);
	return dpu_mapped_data.transfer(transport, transfer, address, size);
}

static int window_broadcast(struct dpu_transport *transport, u64 dpus, u64 keep, u32 address,
			    const void *data, u32 size)
{
	if (!host_has(transport, dpus | keep))
		return -EBUSY;
	note_written(transport, dpus, address, size);
	return dpu_mapped_data.broadcast(transport, dpus, keep, address, data, size);
}

const struct dpu_data_path dpu_simulated_window_data = {
	.name = "mapped",
	.transfer = window_transfer,
	.broadcast = window_broadcast,
};
