// SPDX-License-Identifier: MIT
/* The paths through our driver's ioctls: a batch of commands, or a transfer, in each. */
#include "libdpu-shim/transport/hardware.h"

_Static_assert(sizeof(struct dpu_command) == sizeof(struct dpu_rank_command), "one layout");

static int ioctl_run(struct dpu_link *link, struct dpu_command *commands, unsigned int count)
{
	struct dpu_transport *transport = container_of(link, struct dpu_transport, link);
	struct dpu_rank_commands request = { .size = sizeof(request), .colour = link->colour };
	int status;

	transport->usage.commands += count;
	do {
		request.commands = (uintptr_t)commands;
		request.count = count;
		request.out_done = 0;
		transport->usage.command_ioctls++;
		status = dpu_device_ioctl(dpu_device_of(transport), DPU_RANK_RUN_COMMANDS,
					  &request);
		commands += request.out_done;
		count -= request.out_done;
	} while (status == -EINTR);
	link->colour = request.colour;
	return status;
}

void dpu_use_ioctl_control(struct dpu_transport *transport)
{
	transport->control_path = "ioctl";
	transport->link.run = ioctl_run;
	transport->link.capacity = min_t(u32, DPU_BATCH_SIZE,
					 dpu_device_of(transport)->info.out_max_commands);
}

/* Lists the next @request->length bytes of @cursor. Gives -EMSGSIZE if that is too many. */
static int list_blocks(struct dpu_device *device, struct dpu_rank_transfer *request,
		       struct dpu_cursor cursor)
{
	struct dpu_rank_block *blocks;
	struct dpu_block piece;
	u32 done;

	dpu_for_each_piece(piece, done, &cursor, request->length) {
		if (request->nr_blocks == device->info.out_max_blocks)
			return -EMSGSIZE;
		if (!dpu_device_reserve(device, (request->nr_blocks + 1) * sizeof(*blocks)))
			return -ENOMEM;
		blocks = device->scratch;
		blocks[request->nr_blocks++] = (struct dpu_rank_block){
			.address = (uintptr_t)piece.data,
			.length = piece.length,
		};
	}
	return 0;
}

static bool is_same_list(const struct dpu_cursor *a, const struct dpu_cursor *b)
{
	return a->block == b->block && a->end == b->end && a->offset == b->offset;
}

/* Makes one ioctl, if it is within the limits. The cursors stay where they are. */
static int try_transfer(struct dpu_device *device, const struct dpu_transfer *transfer, u64 dpus,
			u32 address, u32 size)
{
	struct dpu_rank_transfer request = {
		.size = sizeof(request),
		.flags = transfer->to_mram ? DPU_RANK_TRANSFER_TO_MRAM : 0,
		.mram_address = address,
		.length = size,
		.dpus = dpus,
		.expendable_dpus = ~(transfer->dpus | transfer->keep),
	};
	unsigned int dpu, first = __ffs64(dpus);
	int status;

	if (device->info.out_features & DPU_RANK_FEATURE_THREADS)
		request.nr_threads = device->transport.profile->nr_copy_threads;

	dpu_for_each_bit(dpu, dpus) {
		struct dpu_rank_block_list *list = &request.lists[dpu];

		/* A broadcast is pinned once. */
		if (dpu != first &&
		    is_same_list(&transfer->cursors[dpu], &transfer->cursors[first])) {
			*list = request.lists[first];
			continue;
		}
		list->first = request.nr_blocks;
		status = list_blocks(device, &request, transfer->cursors[dpu]);
		if (status)
			return status;
		list->count = request.nr_blocks - list->first;
	}
	request.blocks = (uintptr_t)device->scratch;

	do {
		device->transport.usage.transfer_ioctls++;
		status = dpu_device_ioctl(device, DPU_RANK_TRANSFER, &request);
	} while (status == -EINTR);
	return status;
}

/* Under limits so low that one word for each DPU passes them, the DPUs take turns. */
static int transfer_word_by_dpu(struct dpu_device *device, const struct dpu_transfer *transfer,
				u32 address)
{
	unsigned int dpu;

	dpu_for_each_bit(dpu, transfer->dpus) {
		int status = try_transfer(device, transfer, BIT_ULL(dpu), address, DPU_MRAM_ALIGN);

		if (status)
			return status;
	}
	return 0;
}

static void advance(struct dpu_transfer *transfer, u32 size)
{
	struct dpu_block piece;
	unsigned int dpu;
	u32 done;

	dpu_for_each_bit(dpu, transfer->dpus) {
		dpu_for_each_piece(piece, done, &transfer->cursors[dpu], size)
			continue;
	}
}

/* The step halves until it fits, and doubles after each that did. */
static int ioctl_transfer(struct dpu_transport *transport, struct dpu_transfer *transfer,
			  u32 address, u32 size)
{
	struct dpu_device *device = dpu_device_of(transport);

	for (u32 step = size; size;) {
		int status = try_transfer(device, transfer, transfer->dpus, address, step);

		if (status == -EMSGSIZE && step > DPU_MRAM_ALIGN) {
			step = DIV_ROUND_UP(step, 2 * DPU_MRAM_ALIGN) * DPU_MRAM_ALIGN;
			continue;
		}
		if (status == -EMSGSIZE)
			status = transfer_word_by_dpu(device, transfer, address);
		if (status)
			return status;

		address += step;
		size -= step;
		if (size)
			advance(transfer, step);
		step = min_t(u32, 2 * step, size);
	}
	return 0;
}

const struct dpu_data_path dpu_ioctl_data = {
	.name = "ioctl",
	.transfer = ioctl_transfer,
};
