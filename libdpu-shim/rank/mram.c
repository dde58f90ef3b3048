// SPDX-License-Identifier: MIT
/*
 * Puts the muxes where a transfer needs them.
 *
 * The host stores whole lines, so a write to some of a line's DPUs must spare the others. Where
 * the hardware drops a store to an MRAM that is with its DPU, the mux serves as a write mask.
 * Otherwise the data path keeps those lanes, by reading them first. Disabled DPUs hold nothing
 * worth sparing.
 */
#include "libdpu-shim/rank/mram.h"

#define EVEN_MEMBERS 0x55

/* A broadcast, unless it has a @transfer. */
struct request {
	struct dpu_transfer *transfer;
	const void *data;
	struct dpu_range range;
};

static int broadcast_as_transfer(struct dpu_rank_t *rank, const struct request *request, u64 dpus,
				 u64 keep)
{
	struct dpu_block block = { (u8 *)request->data, request->data ? request->range.size : 0 };
	struct dpu_transfer transfer;
	unsigned int dpu;

	transfer.to_mram = true;
	transfer.dpus = dpus;
	transfer.keep = keep;
	transfer.buffers = NULL;
	dpu_for_each_bit(dpu, dpus)
		transfer.cursors[dpu] = (struct dpu_cursor){ &block, &block + 1, 0 };
	return rank->transport->data->transfer(rank->transport, &transfer, request->range.offset,
					       request->range.size);
}

static int move(struct dpu_rank_t *rank, const struct request *request, u64 dpus, u64 keep)
{
	const struct dpu_data_path *path = rank->transport->data;
	u32 address = request->range.offset, size = request->range.size;

	if (request->transfer) {
		request->transfer->dpus = dpus;
		request->transfer->keep = keep;
		return path->transfer(rank->transport, request->transfer, address, size);
	}
	if (path->broadcast)
		return path->broadcast(rank->transport, dpus, keep, address, request->data, size);
	return broadcast_as_transfer(rank, request, dpus, keep);
}

/* If any mux has to move, all do: that takes no more commands, and the next transfer takes none. */
static int move_with_host(struct dpu_rank_t *rank, const struct request *request, u64 dpus,
			  u64 keep)
{
	struct dpu_link *link = &rank->transport->link;
	int status = 0;

	if ((dpus | keep) & ~(link->mux_known & ~link->mux_dpu) &&
	    !rank->profile.disable_mux_switch)
		status = dpu_control_set_mux(link, DPU_ALL_DPUS, 0);
	return status ?: move(rank, request, dpus, keep);
}

/* The DPUs in use that share a line with @dpus. */
static u64 bystanders(const struct dpu_rank_t *rank, u64 dpus)
{
	return rank->enabled & dpu_lines(dpu_members_of(dpus)) & ~dpus;
}

static int write_masked(struct dpu_rank_t *rank, const struct request *request, u64 dpus)
{
	int status = dpu_control_set_mux(&rank->transport->link, dpus, bystanders(rank, dpus));

	return status ?: move(rank, request, dpus, 0);
}

static int write_sparing_others(struct dpu_rank_t *rank, const struct request *request, u64 dpus)
{
	const struct dpu_transport *transport = rank->transport;
	u64 others = bystanders(rank, dpus), even = dpus & dpu_lines(EVEN_MEMBERS);

	if (!others || !transport->masks_with_mux || rank->profile.disable_mux_switch)
		return move_with_host(rank, request, dpus, others);
	if (!(dpu_with_pairs(dpus) & others))
		return write_masked(rank, request, dpus);

	/* One mux serves a DPU that is written and one that must be spared. */
	if (!transport->data->ignores_keep)
		return move_with_host(rank, request, dpus, others);
	return write_masked(rank, request, even) ?: write_masked(rank, request, dpus & ~even);
}

static dpu_error_t perform(struct dpu_rank_t *rank, const struct request *request, u64 dpus)
{
	bool writes = !request->transfer || request->transfer->to_mram;
	dpu_error_t error = dpu_rank_check_stopped(rank);

	if (error || !dpus || !request->range.size)
		return error;
	if (writes)
		return dpu_rank_check(rank, write_sparing_others(rank, request, dpus),
				      "writing MRAM");
	return dpu_rank_check(rank, move_with_host(rank, request, dpus, 0), "reading MRAM");
}

dpu_error_t dpu_mram_transfer(struct dpu_rank_t *rank, struct dpu_transfer *transfer,
			      struct dpu_range range)
{
	return perform(rank, &(struct request){ transfer, NULL, range }, transfer->dpus);
}

dpu_error_t dpu_mram_broadcast(struct dpu_rank_t *rank, u64 dpus, struct dpu_range range,
			       const void *data)
{
	return perform(rank, &(struct request){ NULL, data, range }, dpus);
}
