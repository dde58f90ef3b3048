// SPDX-License-Identifier: MIT
#include "libdpu-shim/transport/simulator.h"
#include "libdpu-shim/transport/team.h"
#include "model/model.h"

struct flat_parts {
	struct dpu_pages *pages;
	struct dpu_transfer *transfer;
	u64 dpus;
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

static void flat_part(void *context, unsigned int part)
{
	struct flat_parts *parts = context;
	struct dpu_transfer *transfer = parts->transfer;
	unsigned int dpu;

	dpu_for_each_bit(dpu, parts->dpus & dpu_lines(dpu_team_members(part, parts->count))) {
		struct dpu_pages *pages = &parts->pages[dpu];
		struct dpu_block piece;
		u32 done;

		dpu_for_each_piece(piece, done, &transfer->cursors[dpu], parts->size) {
			if (transfer->to_mram)
				dpu_pages_write(pages, parts->address + done, piece.data,
						piece.length);
			else
				dpu_pages_read(pages, parts->address + done, piece.data,
					       piece.length);
		}
		if (transfer->to_mram && done < parts->size)
			dpu_pages_write(pages, parts->address + done, NULL, parts->size - done);
	}
}

/* The next @size bytes of a list, if they lie together. */
static const u8 *contiguous(struct dpu_cursor cursor, u32 size)
{
	struct dpu_block piece = dpu_cursor_take(&cursor, size);

	return piece.length == size ? piece.data : NULL;
}

/* Preparing one buffer for several DPUs is a broadcast too. Returns the DPUs that are left. */
static u64 share_buffers(const struct flat_parts *parts)
{
	struct dpu_cursor *cursors = parts->transfer->cursors;
	u64 left = parts->dpus;
	unsigned int first, dpu;

	dpu_for_each_bit(first, parts->dpus) {
		const u8 *data = contiguous(cursors[first], parts->size);
		u64 alike = 0;

		if (!data || !(left & BIT_ULL(first)))
			continue;
		dpu_for_each_bit(dpu, left)
			alike |= (u64)(contiguous(cursors[dpu], parts->size) == data) << dpu;
		if (alike == BIT_ULL(first))
			continue;
		dpu_pages_broadcast(parts->pages, alike, parts->address, data, parts->size);
		dpu_for_each_bit(dpu, alike)
			dpu_cursor_take(&cursors[dpu], parts->size);
		left &= ~alike;
	}
	return left;
}

static int flat_transfer(struct dpu_transport *transport, struct dpu_transfer *transfer,
			 u32 address, u32 size)
{
	struct flat_parts parts = {
		dpu_flat_pages(transport), transfer, transfer->dpus, address, size, 1,
	};

	if (!host_has(transport, transfer->dpus))
		return -EBUSY;
	if (transfer->to_mram && size >= DPU_PAGE_SIZE)
		parts.dpus = share_buffers(&parts);
	if (hweight8(dpu_members_of(parts.dpus)) > 1)
		parts.count = dpu_team_size(transport, parts.dpus, size);
	dpu_team_run(transport, parts.count, flat_part, &parts);
	if (transfer->to_mram)
		note_written(transport, transfer->dpus, address, size);
	return 0;
}

static int flat_broadcast(struct dpu_transport *transport, u64 dpus,
			  u64 keep __attribute__((unused)), u32 address, const void *data, u32 size)
{
	if (!host_has(transport, dpus))
		return -EBUSY;
	dpu_pages_broadcast(dpu_flat_pages(transport), dpus, address, data, size);
	note_written(transport, dpus, address, size);
	return 0;
}

const struct dpu_data_path dpu_flat_data = {
	.name = "model",
	.transfer = flat_transfer,
	.broadcast = flat_broadcast,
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
	.takes_buffers = true,
	.name = "mapped",
	.transfer = window_transfer,
	.broadcast = window_broadcast,
};
