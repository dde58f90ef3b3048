// SPDX-License-Identifier: GPL-2.0
/* MRAM in each mode: the modes and the DPUs agree on it, and lanes and muxes protect it. */
#include "selftests/kernel/fixture.h"

/* Some lanes of some lines, with whole pairs, as a mux needs. */
#define SOME_DPUS 0x00c300300f0003c0ULL

static u8 *pattern(u32 length, u64 seed)
{
	return allocate_pattern(DPU_NR_DPUS * length, seed);
}

/* Those of @dpus whose MRAM, read by the mode's own path, is not @expected. */
static u64 mram_differs(struct rank *rank, u64 dpus, u32 address, const u8 *expected, u32 length)
{
	u8 *found = allocate(DPU_NR_DPUS * length);

	if (rank_copy(rank, FROM_MRAM, dpus, address, found, length))
		die("cannot read MRAM");
	return differing_dpus(dpus, expected, found, length);
}

TEST_F(in_mode, each_dpu_reads_what_the_host_wrote_for_it)
{
	struct rank *rank = &self->rank;
	u8 *data = pattern(INVERT_SIZE, variant->mode), *wram = allocate(DPU_NR_DPUS * INVERT_SIZE);

	ASSERT_EQ(0, rank_copy(rank, TO_MRAM, rank->dpus, 0, data, INVERT_SIZE));
	ASSERT_EQ(0, rank_run(rank, rank->dpus, &program_invert, 1));
	for (size_t i = 0; i < DPU_NR_DPUS * INVERT_SIZE; i++)
		data[i] = ~data[i];
	/* WRAM is reached by commands, which address a DPU in a way of their own. */
	ASSERT_EQ(0, rank_read_wram(rank, rank->dpus, 0, wram, INVERT_SIZE));
	EXPECT_EQ(0U, differing_dpus(rank->dpus, data, wram, INVERT_SIZE));
	EXPECT_EQ(0U, mram_differs(rank, rank->dpus, INVERT_SIZE, data, INVERT_SIZE));
}

TEST_F(in_mode, the_other_modes_read_what_one_wrote)
{
	/* Across a run, and across the address bit that the window moves. */
	const u32 address = 0x4000 - 0x208, length = 0x2410;
	struct rank *rank = &self->rank;
	u8 *data = pattern(length, variant->mode);

	ASSERT_EQ(0, rank_copy(rank, TO_MRAM, rank->dpus, address, data, length));
	for (u32 mode = PERF; mode <= HYBRID; mode++) {
		if (mode == variant->mode)
			continue;
		rank_close(rank);
		ASSERT_EQ(0, rank_start(rank, 0, mode));
		EXPECT_EQ(0U, mram_differs(rank, rank->dpus, address, data, length));
	}
}

TEST_F(opened, transfers_land_at_the_documented_window_offsets)
{
	static const struct {
		unsigned int member;
		u32 address;
		u64 offset;
	} places[] = {
		{ 0, 0x8, 0x80 },	    { 4, 0, 0x40 },
		{ 1, 0, 0x40000 },	    { 0, 0x2000, 0x100000 },
		{ 0, 0x4000, 0x10000000 },  { 0, 0x8000, 0x200000 },
		{ 5, 0x123458, 0x49545c0 }, { 7, 0x3fffff8, 0x1fffdffc0 },
	};
	struct rank *rank = &self->rank;

	ASSERT_EQ(0, rank_enter(rank, HYBRID));
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		u64 dpus = dpu_lines(BIT(places[i].member)) & rank->dpus;
		const u8 *line = rank->window.base + places[i].offset;
		u8 *data = pattern(8, i);
		unsigned int dpu;

		ASSERT_EQ(0, transfer(rank->fd, TO_MRAM, dpus, places[i].address, data, 8));
		dpu_for_each_bit(dpu, dpus)
			for (int byte = 0; byte < 8; byte++)
				ASSERT_EQ_LOG(data[8 * dpu + byte], line[8 * byte + dpu / 8],
					      "DPU %u at %#x", dpu, places[i].address);
	}
}

TEST_F(in_mode, a_write_to_some_dpus_leaves_the_rest_of_their_lines_alone)
{
	static const u64 sets[] = { BIT_ULL(63), SOME_DPUS, 0x55aa55aa55aa55aa, ~BIT_ULL(0) };
	const u32 address = 0x1f00, length = 0x208;
	struct rank *rank = &self->rank;
	u8 *old = pattern(length, 0);

	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		u64 dpus = sets[i] & rank->dpus;
		u8 *new = pattern(length, 1 + i);

		ASSERT_EQ(0, rank_copy(rank, TO_MRAM, rank->dpus, address, old, length));
		ASSERT_EQ(0, rank_copy(rank, TO_MRAM, dpus, address, new, length));
		EXPECT_EQ(0U, mram_differs(rank, dpus, address, new, length));
		EXPECT_EQ(0U, mram_differs(rank, rank->dpus & ~dpus, address, old, length));
	}
}

TEST_F(in_mode, a_transfer_stays_within_its_range_and_its_buffers)
{
	const u32 address = 0x123450, length = 0x48;
	struct rank *rank = &self->rank;
	u8 *edge = pattern(8, 1), *data = pattern(length, 2);
	u8 *found = allocate(DPU_NR_DPUS * length);
	u64 dpus = 0x5555555555555555 & rank->dpus;

	ASSERT_EQ(0, rank_copy(rank, TO_MRAM, dpus, address - 8, edge, 8));
	ASSERT_EQ(0, rank_copy(rank, TO_MRAM, dpus, address + length, edge, 8));
	ASSERT_EQ(0, rank_copy(rank, TO_MRAM, dpus, address, data, length));
	EXPECT_EQ(0U, mram_differs(rank, dpus, address - 8, edge, 8));
	EXPECT_EQ(0U, mram_differs(rank, dpus, address + length, edge, 8));

	ASSERT_EQ(0, rank_copy(rank, FROM_MRAM, dpus, address, found, length));
	EXPECT_EQ(0U, differing_dpus(dpus, data, found, length));
	EXPECT_EQ(0U, differing_dpus(~dpus, allocate(DPU_NR_DPUS * length), found, length));
}

TEST_F(in_mode, a_write_without_its_mux_switch_is_dropped)
{
	const u32 length = 64;
	struct rank *rank = &self->rank;
	u8 *old = pattern(length, 1), *new = pattern(length, 2);
	u64 away = SOME_DPUS & rank->dpus;

	ASSERT_TRUE(rank_has(rank, DPU_RANK_FEATURE_MUX_GATES_WRITES));
	ASSERT_EQ(0, rank_copy(rank, TO_MRAM, rank->dpus, 0, old, length));
	ASSERT_EQ(0, dpu_control_set_mux(&rank->link, 0, away));
	ASSERT_EQ(0, rank_copy(rank, TO_MRAM, rank->dpus, 0, new, length));
	EXPECT_EQ(away, mram_differs(rank, away, 0, old, length));
	EXPECT_EQ(away, mram_differs(rank, away, 0, new, length));

	ASSERT_EQ(0, dpu_control_set_mux(&rank->link, away, 0));
	EXPECT_EQ(0U, mram_differs(rank, away, 0, old, length));
	EXPECT_EQ(0U, mram_differs(rank, rank->dpus & ~away, 0, new, length));
}

TEST_F(opened, only_expendable_lanes_may_be_overwritten)
{
	const u32 length = 64;
	struct rank *rank = &self->rank;
	u8 *old = pattern(length, 1), *new = pattern(length, 2);
	u64 dpus = 0xff & rank->dpus, expendable = 0xffff00;
	struct plain_transfer plain;

	ASSERT_EQ(0, transfer(rank->fd, TO_MRAM, rank->dpus, 0, old, length));
	describe_transfer(&plain, TO_MRAM, dpus, 0, new, length);
	plain.request.expendable_dpus = expendable;
	ASSERT_EQ(0, call(rank->fd, DPU_RANK_TRANSFER, &plain.request));
	EXPECT_EQ(0U, mram_differs(rank, dpus, 0, new, length));
	EXPECT_EQ(0U, mram_differs(rank, rank->dpus & ~dpus & ~expendable, 0, old, length));
}

TEST_F(in_mode, two_ranks_keep_their_data_apart)
{
	struct rank *rank = &self->rank, other;
	u8 *ours = pattern(64, 1), *theirs = pattern(64, 2);

	ASSERT_EQ(0, rank_start(&other, 1, variant->mode));
	ASSERT_EQ(0, rank_copy(rank, TO_MRAM, rank->dpus, 0, ours, 64));
	ASSERT_EQ(0, rank_copy(&other, TO_MRAM, other.dpus, 0, theirs, 64));
	EXPECT_EQ(0U, mram_differs(rank, rank->dpus, 0, ours, 64));
	EXPECT_EQ(0U, mram_differs(&other, other.dpus, 0, theirs, 64));
}

TEST_HARNESS_MAIN
