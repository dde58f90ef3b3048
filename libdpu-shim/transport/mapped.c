// SPDX-License-Identifier: MIT
/* The paths through a mapped window. */
#include "libdpu-shim/transport/team.h"

struct transfer_parts {
	const struct dpu_window *window;
	struct dpu_transfer *transfer;
	u32 address;
	u32 size;
	unsigned int count;
};

struct broadcast_parts {
	const struct dpu_window *window;
	u64 dpus;
	u64 keep;
	u32 address;
	const u8 *data;
	u32 size;
	u32 part_size;
};

static int commit(struct dpu_port *port, const u64 words[DPU_NR_CIS])
{
	dpu_window_commit(&dpu_transport_of(port)->window, words);
	return 0;
}

static int update(struct dpu_port *port, u64 words[DPU_NR_CIS])
{
	dpu_window_update(&dpu_transport_of(port)->window, words);
	return 0;
}

void dpu_use_mapped_control(struct dpu_transport *transport)
{
	dpu_use_port(transport, "mapped", (struct dpu_port){ commit, update });
}

static void transfer_part(void *context, unsigned int part)
{
	struct transfer_parts *parts = context;

	dpu_window_transfer(parts->window, parts->transfer, dpu_team_members(part, parts->count),
			    parts->address, parts->size);
}

static int mapped_transfer(struct dpu_transport *transport, struct dpu_transfer *transfer,
			   u32 address, u32 size)
{
	/* A line costs the same however few of its lanes are wanted. */
	u64 lines = dpu_lines(dpu_members_of(transfer->dpus));
	struct transfer_parts parts = { &transport->window, transfer, address, size,
					dpu_team_size(transport, lines, size) };

	dpu_team_run(transport, parts.count, transfer_part, &parts);
	return 0;
}

/* Parts are ranges of addresses, so that each byte is transposed once. */
static void broadcast_part(void *context, unsigned int part)
{
	struct broadcast_parts *parts = context;
	u32 start = part * parts->part_size;

	if (start < parts->size)
		dpu_window_broadcast(parts->window, parts->dpus, parts->keep,
				     parts->address + start,
				     parts->data ? parts->data + start : NULL,
				     min_t(u32, parts->part_size, parts->size - start));
}

static int mapped_broadcast(struct dpu_transport *transport, u64 dpus, u64 keep, u32 address,
			    const void *data, u32 size)
{
	unsigned int count = dpu_team_size(transport, dpu_lines(dpu_members_of(dpus)), size);
	struct broadcast_parts parts = {
		.window = &transport->window,
		.dpus = dpus,
		.keep = keep,
		.address = address,
		.data = data,
		.size = size,
		.part_size = DIV_ROUND_UP(size, count * DPU_RUN_SIZE) * DPU_RUN_SIZE,
	};

	dpu_team_run(transport, count, broadcast_part, &parts);
	return 0;
}

const struct dpu_data_path dpu_mapped_data = {
	.name = "mapped",
	.transfer = mapped_transfer,
	.broadcast = mapped_broadcast,
	.takes_buffers = true,
};
