// SPDX-License-Identifier: MIT
/* The DPUs as executors: programs with many tasklets, of which only the launch is timed. */
#include <dpu_inspect.h>

#include "tools/dpu-bench/data.h"
#include "tools/dpu-bench/topology.h"

extern struct dpu_incbin_t checksum_v1a, checksum_v1b, add_v1a, add_v1b;
DPU_INCBIN(checksum_v1a, "examples/checksum/checksum.v1A.dpu")
DPU_INCBIN(checksum_v1b, "examples/checksum/checksum.v1B.dpu")
DPU_INCBIN(add_v1a, "tools/dpu-bench/add.v1A.dpu")
DPU_INCBIN(add_v1b, "tools/dpu-bench/add.v1B.dpu")

#define DEFINE_ACCESS(symbol)                                                             \
	static void access_##symbol(struct transfer *transfer, const struct chunk *chunk, \
				    bool store)                                           \
	{                                                                                 \
		push_chunk(transfer, #symbol, chunk, store);                              \
	}

DEFINE_ACCESS(input)
DEFINE_ACCESS(a)
DEFINE_ACCESS(b)
DEFINE_ACCESS(sum)

static void set_word(struct transfer *transfer, const char *symbol, u32 value)
{
	require(dpu_copy_to(transfer->allocation->set, symbol, 0, &value, sizeof(value)),
		"set a variable");
}

static void launch(struct transfer *transfer)
{
	require(dpu_launch(transfer->allocation->set, DPU_SYNCHRONOUS), "run a program");
}

/* The simulator is deterministic, so the first run stands for all. */
static void count_instructions(struct transfer *transfer)
{
	struct dpu_inspect_counts counts = { .size = sizeof(counts) };
	struct dpu_set_t dpu;

	if (!topology.simulated)
		return;
	for (int after = 0; after < 2; after++) {
		if (after)
			launch(transfer);
		DPU_FOREACH(transfer->allocation->set, dpu) {
			require(dpu_inspect_get_counts(dpu, &counts), "count instructions");
			transfer->instructions += after ? counts.instructions :
							  -counts.instructions;
		}
	}
}

static void checksum_open(struct transfer *transfer)
{
	load_program(transfer, &checksum_v1a, &checksum_v1b);
	fill_source(transfer, access_input, verify_bytes);
	set_word(transfer, "input_size", transfer->route->size);
	count_instructions(transfer);
}

static void checksum_spoil(struct transfer *transfer)
{
	set_word(transfer, "checksum", U32_MAX);
}

static void checksum_check(struct transfer *transfer)
{
	u32 *found = allocate(transfer->nr_dpus, sizeof(*found)), size = transfer->route->size;
	u8 *bytes = allocate(size, 1);

	push(transfer, DPU_XFER_FROM_DPU, "checksum", 0, sizeof(*found), (u8 *)found,
	     sizeof(*found));
	for (u32 dpu = 0; dpu < transfer->nr_dpus; dpu++) {
		u32 sum = 0;

		generate(transfer->seed, dpu, 0, size, bytes);
		for (u32 i = 0; i < size; i++)
			sum += bytes[i];
		if (found[dpu] != sum)
			report_mismatch(transfer, dpu, 0, "the checksum", sum, found[dpu]);
	}
	free(bytes);
	free(found);
}

/* The transfer's own data is the first vector. The second has a seed that no transfer has. */
static u64 second_seed(const struct transfer *transfer)
{
	return transfer->seed + MAX_ROUTES;
}

static void add_open(struct transfer *transfer)
{
	struct transfer second = *transfer;

	second.seed = second_seed(transfer);
	load_program(transfer, &add_v1a, &add_v1b);
	fill_source(transfer, access_a, verify_bytes);
	fill_source(&second, access_b, verify_bytes);
	set_word(transfer, "nr_elements", transfer->route->size / sizeof(u32));
	count_instructions(transfer);
}

static void add_spoil(struct transfer *transfer)
{
	fill(transfer, access_sum, true);
}

static void verify_sums(struct transfer *transfer, const struct chunk *first, access_t *access)
{
	u32 *second = allocate(first->size, 1), *sum = (u32 *)first->bytes;

	for (u32 dpu = 0; dpu < transfer->nr_dpus; dpu++) {
		generate(second_seed(transfer), dpu, first->offset, first->size, (u8 *)second);
		for (u32 i = 0; i < first->size / sizeof(u32); i++)
			*sum++ += second[i];
	}
	free(second);
	verify_bytes(transfer, first, access);
}

static void add_check(struct transfer *transfer)
{
	check(transfer, access_sum, verify_sums);
}

const struct operations checksum_operations = { checksum_open, checksum_spoil, launch,
						checksum_check };
const struct operations add_operations = { add_open, add_spoil, launch, add_check };
