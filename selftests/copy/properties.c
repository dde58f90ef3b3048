// SPDX-License-Identifier: MIT
/*
 * Random transfers. Each is applied, a byte at a time, to a flat copy of the MRAMs, and the window
 * must then equal that copy. Every engine gets the same trials, so each also equals the scalar one.
 */
#include <stdlib.h>

#include "selftests/copy/rig.h"

#define NR_TRIALS 400
#define MARGIN 64
#define MAX_SIZE (2 * DPU_RUN_SIZE + 256)
#define MAX_BLOCKS 48

/* A block ends where its allocation does, so that AddressSanitizer sees any access past it. */
struct list {
	struct dpu_block blocks[MAX_BLOCKS];
	u8 *allocations[MAX_BLOCKS];
	unsigned int count;
	u8 joined[2 * MAX_SIZE];
	u32 length;
};

/* @mram has each DPU's bytes from @first up to @last: those of the transfer, and a margin. */
static struct trial {
	struct rig rig;
	u64 generator;
	u64 dpus, keep;
	u32 address, size;
	u32 first, last;
	u8 mram[DPU_NR_DPUS][MAX_SIZE + 2 * MARGIN];
	struct list lists[DPU_NR_DPUS];
} trial;

static u32 below(u32 limit)
{
	return random_below(&trial.generator, limit);
}

static u64 random_dpus(void)
{
	switch (below(6)) {
	case 0:
		return 0;
	case 1:
		return BIT_ULL(below(DPU_NR_DPUS));
	case 2:
		return dpu_lines(below(256));
	case 3:
		return DPU_ALL_DPUS;
	default:
		return random_u64(&trial.generator);
	}
}

static u32 random_address(u32 size)
{
	u32 room = DPU_MRAM_SIZE - size;
	u32 run = below(DPU_MRAM_SIZE / DPU_RUN_SIZE - 1) + 1;

	switch (below(4)) {
	case 0:
		return below(2) ? 0 : room;
	case 1:
		return below(room) & -8;
	default:
		return min_t(u32, room, run * DPU_RUN_SIZE - 8 * below(40));
	}
}

/* Copies between the flat MRAMs and the window, or compares them. */
static void visit_window(bool compare)
{
	for (u32 address = trial.first; address < trial.last; address++) {
		u8 *bytes = trial.rig.dimm + defined_offset(0, address);

		for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++) {
			u8 expected = trial.mram[dpu][address - trial.first];
			u8 *byte = bytes + defined_offset(dpu, 0);

			if (!compare)
				*byte = expected;
			else if (*byte != expected)
				fail_msg("DPU %u has %#x at %#x, not %#x (%u bytes at %#x)", dpu,
					 *byte, address, expected, trial.size, trial.address);
		}
	}
}

static void begin_trial(unsigned int number)
{
	trial.dpus = random_dpus();
	trial.keep = random_dpus();
	/* A few words take paths of their own. */
	trial.size = 8 * below(number % 2 ? 10 : number % 100 ? 100 : MAX_SIZE / 8);
	trial.address = random_address(trial.size);
	trial.first = max_t(u32, trial.address, MARGIN) - MARGIN;
	trial.last = min_t(u32, trial.address + trial.size + MARGIN, DPU_MRAM_SIZE);
	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++)
		random_fill(&trial.generator, trial.mram[dpu], trial.last - trial.first);
	visit_window(false);
}

static u8 *mram_of(unsigned int dpu)
{
	return &trial.mram[dpu][trial.address - trial.first];
}

static void add_block(struct list *list, u32 length)
{
	u32 skew = 1 + below(64);
	u8 *allocation = malloc(skew + length);

	assert_non_null(allocation);
	random_fill(&trial.generator, list->joined + list->length, length);
	memcpy(allocation + skew, list->joined + list->length, length);
	list->allocations[list->count] = allocation;
	list->blocks[list->count++] = (struct dpu_block){ allocation + skew, length };
	list->length += length;
}

/* A plain buffer, or pieces of many sizes that may add up to too little or too much. */
static void make_list(struct list *list, bool scattered)
{
	u32 total = scattered && !below(3) ? below(2 * trial.size + 1) : trial.size;
	unsigned int pieces = scattered ? below(MAX_BLOCKS) : 0;

	list->count = 0;
	list->length = 0;
	while (pieces--) {
		u32 lengths[] = { 0, 1, 32, 256, below(16), below(200), below(total + 1) };

		add_block(list,
			  min_t(u32, lengths[below(ARRAY_SIZE(lengths))], total - list->length));
	}
	if (list->length < total)
		add_block(list, total - list->length);
}

/* Blocks of one length, which the engines walk by themselves, and seldom one of another. */
static void make_even_list(struct list *list, u32 length)
{
	list->count = 0;
	list->length = 0;
	while (list->length < trial.size && list->count < MAX_BLOCKS)
		add_block(list, below(400) ? length : below(3) * length / 2);
}

static void check_and_free_list(struct list *list)
{
	const u8 *expected = list->joined;

	for (unsigned int i = 0; i < list->count; i++) {
		assert_memory_equal(list->blocks[i].data, expected, list->blocks[i].length);
		expected += list->blocks[i].length;
		free(list->allocations[i]);
	}
}

/* A write also reaches the other lanes of its lines. @data is what @dpu itself is sent. */
static void expect_write(unsigned int dpu, const u8 *data, u32 length)
{
	bool chosen = trial.dpus >> dpu & 1;
	bool written = trial.dpus >> dpu % 8 & 0x0101010101010101;

	if (chosen || (written && !(trial.keep >> dpu & 1)))
		memset(mram_of(dpu), 0, trial.size);
	if (chosen && data)
		memcpy(mram_of(dpu), data, min_t(u32, length, trial.size));
}

/* In up to four calls, as threads share the lines and the kernel bounds the size. */
static void transfer_in_parts(struct dpu_transfer *transfer)
{
	u32 head = below(2) ? trial.size : below(trial.size + 1) & -8;
	u8 some = below(2) ? DPU_ALL_MEMBERS : below(256);

	for (int half = 0; half < 2; half++, some ^= DPU_ALL_MEMBERS) {
		dpu_window_transfer(&trial.rig.window, transfer, some, trial.address, head);
		dpu_window_transfer(&trial.rig.window, transfer, some, trial.address + head,
				    trial.size - head);
	}
}

static void try_transfer(void)
{
	struct dpu_transfer transfer = { .dpus = trial.dpus, .keep = trial.keep };
	u32 even_length = below(3) ? 0 : 32 << below(trial.size > 1024 ? 5 : 2);
	bool scattered = below(2);
	void *buffers[DPU_NR_DPUS];

	transfer.to_mram = below(2);
	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++) {
		struct list *list = &trial.lists[dpu];

		if (even_length)
			make_even_list(list, even_length);
		else
			make_list(list, scattered);
		buffers[dpu] = list->blocks->data;
		transfer.cursors[dpu].block = list->blocks;
		transfer.cursors[dpu].end = list->blocks + list->count;
		if (transfer.to_mram)
			expect_write(dpu, list->joined, list->length);
		else if (trial.dpus >> dpu & 1)
			memcpy(list->joined, mram_of(dpu), trial.size);
	}
	if (!even_length && !scattered && below(2)) {
		transfer.buffers = buffers;
		dpu_window_transfer(&trial.rig.window, &transfer, DPU_ALL_MEMBERS, trial.address,
				    trial.size);
	} else {
		transfer_in_parts(&transfer);
	}
	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++)
		check_and_free_list(&trial.lists[dpu]);
}

static void try_broadcast(void)
{
	struct list *list = trial.lists;
	const u8 *data;

	make_list(list, false);
	data = list->count && below(4) ? list->blocks->data : NULL;
	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++)
		expect_write(dpu, data, trial.size);
	dpu_window_broadcast(&trial.rig.window, trial.dpus, trial.keep, trial.address, data,
			     trial.size);
	check_and_free_list(list);
}

static void try_control_lines(void)
{
	u8 *dimm = trial.rig.dimm;
	u64 words[DPU_NR_CIS], result[DPU_NR_CIS];

	random_fill(&trial.generator, words, sizeof(words));
	random_fill(&trial.generator, dimm + 0x28000, 64);
	dpu_window_commit(&trial.rig.window, words);
	dpu_window_update(&trial.rig.window, result);
	for (unsigned int chip = 0; chip < 8; chip++) {
		for (unsigned int i = 0; i < 8; i++) {
			assert_int_equal(dimm[0x20000 + 8 * i + chip], words[chip] >> 8 * i & 0xff);
			assert_int_equal(dimm[0x28000 + 8 * i + chip],
					 result[chip] >> 8 * i & 0xff);
		}
	}
}

static void run_trials(enum dpu_simd simd, void (*attempt)(void), unsigned int count)
{
	trial.rig = rig_open(simd);
	trial.generator = test_seed();
	for (unsigned int number = 0; number < count; number++) {
		begin_trial(number);
		attempt();
		visit_window(true);
	}
	rig_close(&trial.rig);
}

#define ENGINE_TESTS(name, simd)                               \
	TEST(name##_transfers_follow_the_definition)           \
	{                                                      \
		run_trials(simd, try_transfer, 2 * NR_TRIALS); \
	}                                                      \
	TEST(name##_broadcasts_follow_the_definition)          \
	{                                                      \
		run_trials(simd, try_broadcast, NR_TRIALS);    \
	}                                                      \
	TEST(name##_control_lines_follow_the_definition)       \
	{                                                      \
		run_trials(simd, try_control_lines, 4);        \
	}

ENGINE_TESTS(scalar, DPU_SIMD_NONE)
ENGINE_TESTS(avx2, DPU_SIMD_AVX2)
ENGINE_TESTS(avx512, DPU_SIMD_AVX512)
