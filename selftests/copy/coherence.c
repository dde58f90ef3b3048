// SPDX-License-Identifier: MIT
/*
 * Each scenario must come out right over the fake cache, and wrong once any single fence, flush or
 * non-temporal store in it is taken away. So the tests show both that the code has what a DIMM
 * needs, and that they would notice if it lost some.
 */
#include "selftests/copy/fake-cache.h"
#include "selftests/copy/rig.h"

/* A burst, part of another and a step of each narrower engine, for groups of two lines and one. */
#define SIZE 680
/* With a burst between those two, in which a read both fetches and flushes. */
#define LONG_SIZE (SIZE + 512)
#define ADDRESS 0x4010
#define MEMBERS 0x13
#define FRESH 0x80

static u8 host[DPU_NR_DPUS][LONG_SIZE];
static u32 length = SIZE;
/* Where the first block of each list ends. */
static u32 cut = SIZE;

static u8 pattern(unsigned int dpu, u32 i)
{
	return (7 * dpu + i) % (FRESH - 1) + 1;
}

/* The lines are cached while they hold zeros. Then the DPUs write, behind the cache's back. */
static void run_dpus(struct rig *rig)
{
	unsigned int dpu;

	dpu_for_each_bit(dpu, dpu_lines(MEMBERS))
		for (u32 i = 0; i < length; i++)
			fake_prefetch(defined_offset(dpu, ADDRESS + i));
	dpu_for_each_bit(dpu, dpu_lines(MEMBERS)) {
		for (u32 i = 0; i < length; i++) {
			rig->dimm[defined_offset(dpu, ADDRESS + i)] = FRESH | pattern(dpu, i);
			host[dpu][i] = pattern(dpu, i);
		}
	}
	fake.unfenced = true;
}

static void transfer(struct rig *rig, bool to_mram, u64 dpus)
{
	struct dpu_transfer request = { .to_mram = to_mram, .dpus = dpus, .keep = ~dpus };
	struct dpu_block blocks[DPU_NR_DPUS][2];

	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++) {
		blocks[dpu][0] = (struct dpu_block){ host[dpu], cut };
		blocks[dpu][1] = (struct dpu_block){ host[dpu] + cut, length - cut };
		request.cursors[dpu] = (struct dpu_cursor){ blocks[dpu], blocks[dpu] + 2, 0 };
	}
	dpu_window_transfer(&rig->window, &request, DPU_ALL_MEMBERS, ADDRESS, length);
}

/* Hands MRAM over. The DPUs must then see the host's bytes in @written, and their own elsewhere. */
static bool dpus_see(struct rig *rig, u64 written, bool broadcast)
{
	u64 words[DPU_NR_CIS];
	unsigned int dpu;

	memset(words, 0x33, sizeof(words));
	fake.command_takes_mram = true;
	dpu_window_commit(&rig->window, words);
	dpu_for_each_bit(dpu, dpu_lines(MEMBERS)) {
		for (u32 i = 0; i < length; i++) {
			u8 expected = written >> dpu & 1 ? pattern(broadcast ? 0 : dpu, i) :
							   FRESH | pattern(dpu, i);

			if (rig->dimm[defined_offset(dpu, ADDRESS + i)] != expected)
				return false;
		}
	}
	return !memcmp(rig->dimm + DPU_WINDOW_COMMAND, words, sizeof(words));
}

static bool write_lines(struct rig *rig)
{
	run_dpus(rig);
	transfer(rig, true, dpu_lines(MEMBERS));
	return dpus_see(rig, dpu_lines(MEMBERS), false);
}

static bool write_some_lanes(struct rig *rig)
{
	u64 dpus = dpu_lines(MEMBERS) & 0x00ff00ffff0000ff;

	run_dpus(rig);
	transfer(rig, true, dpus);
	return dpus_see(rig, dpus, false);
}

static bool broadcast_to_some_lanes(struct rig *rig)
{
	u64 dpus = dpu_lines(MEMBERS) & 0xff0000ff00ffff00;

	run_dpus(rig);
	dpu_window_broadcast(&rig->window, dpus, ~dpus, ADDRESS, host[0], length);
	return dpus_see(rig, dpus, true);
}

static bool read_lines(struct rig *rig)
{
	unsigned int dpu;

	run_dpus(rig);
	transfer(rig, false, dpu_lines(MEMBERS));
	dpu_for_each_bit(dpu, dpu_lines(MEMBERS))
		for (u32 i = 0; i < length; i++)
			if (host[dpu][i] != (FRESH | pattern(dpu, i)))
				return false;
	return !fake_cached_lines();
}

static bool read_result(struct rig *rig)
{
	u64 words[DPU_NR_CIS];

	fake_prefetch(DPU_WINDOW_RESULT);
	fake.result_reads = 0;
	memset(rig->dimm + DPU_WINDOW_RESULT, 0x5a, DPU_LINE_SIZE);
	dpu_window_update(&rig->window, words);
	return words[DPU_NR_CIS - 1] == 0x5a5a5a5a5a5a5a5a && fake.result_reads == 3;
}

static bool passes(bool (*scenario)(struct rig *), enum dpu_simd simd,
		   enum fake_operation operation, unsigned int sabotage)
{
	struct rig rig = rig_open(simd);
	bool passed;

	fake.speculate = false;
	fake.sabotage[operation] = sabotage;
	passed = scenario(&rig);
	rig_close(&rig);
	return passed;
}

static void sweep(bool (*scenario)(struct rig *))
{
	static const char *const names[] = { "fence", "flush", "non-temporal store" };

	for (enum dpu_simd simd = DPU_SIMD_NONE; simd <= DPU_SIMD_AVX512; simd++) {
		for (enum fake_operation kind = 0; kind < FAKE_NR_OPERATIONS; kind++) {
			assert_true(passes(scenario, simd, kind, 0));
			for (unsigned int nth = fake.counts[kind]; nth; nth--)
				if (passes(scenario, simd, kind, nth))
					fail_msg("engine %d does without %s %u", simd, names[kind],
						 nth);
		}
	}
}

TEST(a_write_arrives_before_the_next_command)
{
	sweep(write_lines);
}

TEST(a_write_preserves_what_the_other_dpus_wrote)
{
	sweep(write_some_lanes);
}

TEST(a_broadcast_preserves_what_the_other_dpus_wrote)
{
	sweep(broadcast_to_some_lanes);
}

TEST(a_read_sees_what_the_dpus_wrote_and_leaves_nothing_cached)
{
	length = LONG_SIZE;
	cut = LONG_SIZE;
	sweep(read_lines);
	length = SIZE;
	cut = SIZE;
}

TEST(so_does_a_read_into_lists_of_blocks)
{
	cut = 64;
	sweep(read_lines);
	cut = SIZE;
}

/* A fetch that ran past the transfer, or into a member that it lacks, would stay cached. */
TEST(a_read_of_any_shape_fetches_only_lines_that_it_flushes)
{
	static u8 sink[2 * DPU_RUN_SIZE];
	struct dpu_block blocks[sizeof(sink) / 32];
	u64 generator = test_seed();
	void *buffers[DPU_NR_DPUS];

	for (unsigned int trial = 0; trial < 600; trial++) {
		struct dpu_transfer request = { .dpus = DPU_ALL_DPUS };
		u32 size = 8 * random_below(&generator, trial % 100 < 6 ? sizeof(sink) / 8 : 200);
		u32 address = DPU_RUN_SIZE - 8 * random_below(&generator, 200);
		u32 block_size = 32 << random_below(&generator, 5);
		struct rig rig = rig_open(trial % (DPU_SIMD_AVX512 + 1));

		for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
			blocks[i] = (struct dpu_block){ sink, block_size };
		for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++) {
			buffers[dpu] = sink;
			request.cursors[dpu] =
				(struct dpu_cursor){ blocks, blocks + ARRAY_SIZE(blocks), 0 };
		}
		request.buffers = trial % 2 ? buffers : NULL;
		fake.speculate = false;
		dpu_window_transfer(&rig.window, &request, random_below(&generator, 256), address,
				    size);
		assert_int_equal(fake_cached_lines(), 0);
		rig_close(&rig);
	}
}

TEST(a_result_is_fetched_from_the_dimm_three_times)
{
	sweep(read_result);
}

TEST(a_command_is_one_store_unless_the_region_accepts_pieces)
{
	const u64 words[DPU_NR_CIS] = { 0 };

	for (int split = 0; split < 2; split++) {
		struct rig rig = rig_open(DPU_SIMD_AVX2);

		rig.window.split_commands = split;
		dpu_window_commit(&rig.window, words);
		assert_int_equal(fake.command_stores, split ? 8 : 1);
		assert_int_equal(fake.commands, 1);
		rig_close(&rig);
	}
}

TEST(a_coherent_window_is_never_flushed)
{
	struct rig rig = rig_open(DPU_SIMD_AVX2);
	u64 words[DPU_NR_CIS];

	rig.window.coherent = true;
	transfer(&rig, false, DPU_ALL_DPUS);
	transfer(&rig, true, 1);
	dpu_window_broadcast(&rig.window, 1, ~1ULL, ADDRESS, NULL, SIZE);
	dpu_window_update(&rig.window, words);
	assert_int_equal(fake.counts[FAKE_FLUSH], 0);
	rig_close(&rig);
}
