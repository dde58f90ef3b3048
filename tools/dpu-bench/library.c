// SPDX-License-Identifier: MIT
/* Transfers through dpu.h, made as a user's program would make them. */
#include "tools/dpu-bench/data.h"
#include "tools/dpu-bench/settings.h"

extern struct dpu_incbin_t endpoint_v1a, endpoint_v1b;
DPU_INCBIN(endpoint_v1a, "tools/dpu-bench/endpoint.v1A.dpu")
DPU_INCBIN(endpoint_v1b, "tools/dpu-bench/endpoint.v1B.dpu")

static bool in_mram(const struct transfer *transfer)
{
	return rank_end(transfer->route).memory == MEMORY_MRAM;
}

static const char *symbol_of(const struct transfer *transfer)
{
	return in_mram(transfer) ? DPU_MRAM_HEAP_POINTER_NAME : "buffer";
}

static void access_rank(struct transfer *transfer, const struct chunk *chunk, bool store)
{
	push_chunk(transfer, symbol_of(transfer), chunk, store);
}

/* What endpoint.s computes. */
static u32 hash_words(const u8 *bytes, u32 size)
{
	u32 hash = 0, word;

	for (u32 done = 0; done < size; done += sizeof(word)) {
		memcpy(&word, bytes + done, sizeof(word));
		hash = hash * 33 + word;
	}
	return hash;
}

static void verify_on_dpus(struct transfer *transfer, const struct chunk *expected,
			   access_t *access)
{
	u32 range[] = { transfer->offset + expected->offset, expected->size };
	u32 *hashes = allocate(transfer->nr_dpus, sizeof(*hashes));
	struct dpu_set_t set = transfer->allocation->set;

	require(dpu_copy_to(set, "range", 0, range, sizeof(range)), "ask for a checksum");
	require(dpu_launch(set, DPU_SYNCHRONOUS), "compute a checksum");
	push(transfer, DPU_XFER_FROM_DPU, "hash", 0, sizeof(*hashes), (u8 *)hashes,
	     sizeof(*hashes));
	for (u32 dpu = 0; dpu < transfer->nr_dpus; dpu++) {
		u32 hash = hash_words(expected->bytes + (size_t)dpu * range[1], range[1]);

		if (hashes[dpu] == hash)
			continue;
		/* Reading back names the very byte, unless it hides the fault. */
		verify_bytes(transfer, expected, access);
		report_mismatch(transfer, dpu, expected->offset, "the DPU's checksum from there",
				hash, hashes[dpu]);
	}
	free(hashes);
}

static verify_t *rank_verifier(const struct transfer *transfer)
{
	return settings.validate_direct && in_mram(transfer) ? verify_on_dpus : verify_bytes;
}

static void library_open(struct transfer *transfer)
{
	load_program(transfer, &endpoint_v1a, &endpoint_v1b);
	if (comes_from_host(transfer))
		fill_source(transfer, access_host, verify_bytes);
	else
		fill_source(transfer, access_rank, rank_verifier(transfer));
}

static void library_spoil(struct transfer *transfer)
{
	fill(transfer, comes_from_host(transfer) ? access_rank : access_host, true);
}

static bool get_block(struct sg_block_info *info, u32 dpu, u32 block, void *arguments)
{
	const struct transfer *transfer = arguments;
	s64 left = transfer->route->size - (s64)block * transfer->block_size;

	info->addr = host_block(transfer, dpu, block);
	info->length = min_t(s64, transfer->block_size, left);
	return left > 0;
}

static void library_move(struct transfer *transfer)
{
	dpu_xfer_t direction = comes_from_host(transfer) ? DPU_XFER_TO_DPU : DPU_XFER_FROM_DPU;
	get_block_t blocks = { get_block, transfer, sizeof(*transfer) };
	struct allocation *allocation = transfer->allocation;
	const char *symbol = symbol_of(transfer);
	u32 size = transfer->route->size;

	pthread_mutex_lock(&allocation->lock);
	switch (transfer->route->shape) {
	case SHAPE_PLAIN:
		push(transfer, direction, symbol, transfer->offset, size, transfer->host,
		     transfer->stride);
		break;
	case SHAPE_BROADCAST:
		require(dpu_broadcast_to(allocation->set, symbol, transfer->offset, transfer->host,
					 size, DPU_XFER_DEFAULT),
			"broadcast");
		break;
	default:
		require(dpu_push_sg_xfer(allocation->set, direction, symbol, transfer->offset, size,
					 &blocks, DPU_SG_XFER_DEFAULT),
			"transfer blocks");
		break;
	}
	pthread_mutex_unlock(&allocation->lock);
}

static void library_check(struct transfer *transfer)
{
	if (comes_from_host(transfer)) {
		check(transfer, access_rank, rank_verifier(transfer));
		return;
	}
	check(transfer, access_host, verify_bytes);
	/* The source was written by the same library, perhaps with the opposite mistake. */
	if (rank_verifier(transfer) == verify_on_dpus)
		check(transfer, access_rank, verify_on_dpus);
}

const struct operations library_operations = { library_open, library_spoil, library_move,
					       library_check };
