// SPDX-License-Identifier: MIT
/*
 * The self-test of one rank. Every bit that it covers holds both values, and the data depends on
 * the DPU and the address, so that crossed lanes and addresses show.
 */
#include <dpu_management.h>
#include <inttypes.h>
#include <unistd.h>

#include "isa/executable.h"
#include "tools/dpu-info/info.h"

extern struct dpu_incbin_t invert_wram_v1a, invert_wram_v1b, invert_mram_v1a, invert_mram_v1b;
DPU_INCBIN(invert_wram_v1a, "tools/dpu-info/invert-wram.v1A.dpu")
DPU_INCBIN(invert_wram_v1b, "tools/dpu-info/invert-wram.v1B.dpu")
DPU_INCBIN(invert_mram_v1a, "tools/dpu-info/invert-mram.v1A.dpu")
DPU_INCBIN(invert_mram_v1b, "tools/dpu-info/invert-mram.v1B.dpu")

/* @sum is what the DPU's program should find. Only a DPU's first failure is reported. */
struct subject {
	u32 ci;
	u32 member;
	u32 sum;
	bool failed;
};

/* @length bytes of each stripe are tested. */
struct test {
	struct dpu_set_t rank;
	const struct dpu_hw_description_t *hw;
	u32 length;
	u32 nr_dpus;
	struct subject dpus[DPU_NR_DPUS];
	void *buffers[DPU_NR_DPUS];
	json_t *failures;
};

/* Each word of it holds pattern() ^ @invert, in the bits of @mask. */
struct range {
	const char *memory;
	u32 base;
	u32 offset;
	u32 size;
	u64 mask;
	u64 invert;
};

static u64 pattern(u32 dpu, const struct range *range, u32 offset)
{
	u64 word = ((u64)(dpu + 1) << 32 | (range->base + range->offset + offset)) *
		   0x9e3779b97f4a7c15;

	return (word ^ word >> 29 ^ range->invert) & range->mask;
}

static void fail(struct test *test, u32 dpu, const char *place, u64 found, u64 expected)
{
	struct subject *subject = &test->dpus[dpu];

	if (!subject->failed)
		json_array_append_new(test->failures,
				      new_text("DPU %u.%u: %s is %#" PRIx64 ", not %#" PRIx64,
					       subject->ci, subject->member, place, found,
					       expected));
	subject->failed = true;
}

static dpu_error_t transfer(struct test *test, dpu_xfer_t direction, const struct range *range)
{
	struct dpu_symbol_t symbol = { range->base + range->offset, range->size };

	return dpu_shim_transfer(test->rank, direction, NULL, symbol, 0, range->size, test->buffers,
				 DPU_XFER_DEFAULT);
}

static dpu_error_t fill(struct test *test, const struct range *range)
{
	for (u32 dpu = 0; dpu < test->nr_dpus; dpu++) {
		u64 *word = test->buffers[dpu];

		for (u32 offset = 0; offset < range->size; offset += sizeof(*word))
			*word++ = pattern(dpu, range, offset);
	}
	return transfer(test, DPU_XFER_TO_DPU, range);
}

static dpu_error_t verify(struct test *test, const struct range *range)
{
	dpu_error_t error;
	char place[64];

	/* What fill() left there must not pass for data that was read. */
	for (u32 dpu = 0; dpu < test->nr_dpus; dpu++)
		memset(test->buffers[dpu], 0, range->size);
	error = transfer(test, DPU_XFER_FROM_DPU, range);

	for (u32 dpu = 0; !error && dpu < test->nr_dpus; dpu++) {
		const u64 *word = test->buffers[dpu];

		for (u32 offset = 0; offset < range->size; offset += sizeof(*word), word++) {
			if (*word == pattern(dpu, range, offset))
				continue;
			sprintf(place, "%s at %#x", range->memory, range->offset + offset);
			fail(test, dpu, place, *word, pattern(dpu, range, offset));
			break;
		}
	}
	return error;
}

static dpu_error_t load(struct test *test, struct dpu_incbin_t *v1a, struct dpu_incbin_t *v1b)
{
	bool is_v1b = test->hw->signature.chip_id >= vD_fun_v1_4;

	return dpu_load_from_incbin(test->rank, is_v1b ? v1b : v1a, NULL);
}

/* The same share as of MRAM: reading one instruction of one DPU takes six commands. */
static dpu_error_t test_iram(struct test *test, u32 pass)
{
	u32 count = (u64)test->hw->memories.iram_size * test->length / STRIPE_SIZE;
	u32 size = count * DPU_INSTRUCTION_SIZE;
	struct range range = {
		"IRAM", DPU_IRAM_BASE, 0, size, DPU_INSTRUCTION_MASK, pass ? ~0ULL : 0,
	};

	return fill(test, &range) ?: verify(test, &range);
}

/* By way of MRAM, since the host needs a command for each word of WRAM that it moves itself. */
static dpu_error_t test_wram(struct test *test, u32 pass)
{
	u32 size = test->hw->memories.wram_size * sizeof(dpuword_t);
	struct range range = {
		"WRAM, or its copy in MRAM,", DPU_MRAM_BASE, 0, size, ~0ULL, pass ? ~0ULL : 0
	};
	dpu_error_t error = load(test, &invert_wram_v1a, &invert_wram_v1b) ?: fill(test, &range);

	error = error ?: dpu_launch(test->rank, DPU_SYNCHRONOUS);
	range.invert = ~range.invert;
	return error ?: verify(test, &range);
}

static struct range stripe(const struct test *test, u32 index, u64 invert)
{
	return (struct range){
		"MRAM", DPU_MRAM_BASE, index * STRIPE_SIZE, test->length, ~0ULL, invert,
	};
}

static dpu_error_t write_stripe(struct test *test, u32 index)
{
	struct range range = stripe(test, index, 0);
	dpu_error_t error = fill(test, &range);

	for (u32 dpu = 0; dpu < test->nr_dpus; dpu++) {
		const u64 *word = test->buffers[dpu];

		for (u32 at = range.offset; at < range.offset + range.size; at += 8, word++)
			test->dpus[dpu].sum += ((u32)*word ^ at) + (u32)(*word >> 32);
	}
	return error;
}

static dpu_error_t verify_stripe(struct test *test, u32 index)
{
	struct range range = stripe(test, index, ~0ULL);

	return verify(test, &range);
}

static dpu_error_t run_program(struct test *test, u32 part __attribute__((unused)))
{
	dpu_error_t error = load(test, &invert_mram_v1a, &invert_mram_v1b);

	error = error ?: dpu_copy_to(test->rank, "length", 0, &test->length, sizeof(test->length));
	return error ?: dpu_launch(test->rank, DPU_SYNCHRONOUS);
}

/* After the stripes, since a bad word of MRAM says more than the bad sum that it causes. */
static dpu_error_t verify_sums(struct test *test, u32 part __attribute__((unused)))
{
	dpu_error_t error;

	error = dpu_shim_transfer(test->rank, DPU_XFER_FROM_DPU, "sum", (struct dpu_symbol_t){}, 0,
				  sizeof(u32), test->buffers, DPU_XFER_DEFAULT);
	for (u32 dpu = 0; !error && dpu < test->nr_dpus; dpu++) {
		u32 sum;

		memcpy(&sum, test->buffers[dpu], sizeof(sum));
		if (sum != test->dpus[dpu].sum)
			fail(test, dpu, "its own sum of MRAM", sum, test->dpus[dpu].sum);
	}
	return error;
}

static const struct step {
	const char *name;
	u32 nr_parts;
	dpu_error_t (*run)(struct test *test, u32 part);
} steps[] = {
	{ "testing IRAM", 2, test_iram },
	{ "testing WRAM", 2, test_wram },
	{ "writing MRAM", NR_STRIPES, write_stripe },
	{ "running the program", 1, run_program },
	{ "reading MRAM", NR_STRIPES, verify_stripe },
	{ "reading the results", 1, verify_sums },
};

/* A terminal gets one line that changes, and a file a line for each step. */
static dpu_error_t run_step(struct test *test, const struct step *step, const char *name)
{
	bool terminal = isatty(STDERR_FILENO);
	dpu_error_t error = DPU_OK;

	if (!terminal)
		fprintf(stderr, "%s: %s\n", name, step->name);
	for (u32 part = 0; !error && part < step->nr_parts; part++) {
		if (terminal)
			fprintf(stderr, "\r%s: %s, %u%%", name, step->name,
				100 * part / step->nr_parts);
		error = step->run(test, part);
	}
	if (terminal)
		fputs("\r\033[K", stderr);
	return error;
}

void self_test(struct dpu_set_t rank, u32 mram, const char *name, json_t *failures)
{
	struct test test = {
		.rank = rank,
		.hw = &dpu_get_description(dpu_rank_from_set(rank))->hw,
		.length = mram / NR_STRIPES,
		.failures = failures,
	};
	struct dpu_set_t dpu;

	DPU_FOREACH(rank, dpu, test.nr_dpus) {
		test.dpus[test.nr_dpus].ci = dpu_get_slice_id(dpu_from_set(dpu));
		test.dpus[test.nr_dpus].member = dpu_get_member_id(dpu_from_set(dpu));
		/* WRAM and IRAM are smaller than a stripe. */
		test.buffers[test.nr_dpus] = allocate(STRIPE_SIZE);
	}
	for (const struct step *step = steps; step < steps + ARRAY_SIZE(steps); step++) {
		if (run_step(&test, step, name)) {
			json_array_append_new(failures, new_text("while %s: %s", step->name,
								 dpu_shim_last_error()));
			break;
		}
	}
	for (u32 i = 0; i < test.nr_dpus; i++)
		free(test.buffers[i]);
}
