// SPDX-License-Identifier: GPL-2.0
/* Faults that any rank can have: a silent control interface, going offline, vanishing. */
#include "selftests/kernel/gone.h"

TEST_F(in_mode, silence_times_out_and_the_owner_can_recover)
{
	struct rank *rank = &self->rank;
	const struct dpu_clock clock = { rank->info.out_fck_mhz, rank->info.out_clock_divider };

	inject_fault("ci-silent");
	EXPECT_EQ(-ETIMEDOUT, rank_compute(rank));
	EXPECT_TRUE(state_is("owned"));
	inject_fault("none");
	ASSERT_EQ(0, dpu_control_reset(&rank->link, &clock, rank->dpus));
	EXPECT_EQ(0, rank_compute(rank));
}

TEST_F(opened, silence_at_close_leaves_the_rank_offline_until_it_answers)
{
	s64 failures = counter("failures");

	inject_fault("ci-silent");
	rank_close(&self->rank);
	EXPECT_TRUE(state_is("offline"));
	EXPECT_EQ(failures + 1, counter("failures"));
	EXPECT_EQ(0, read_number(RANK0 "is_owned"));
	EXPECT_EQ(-ENODEV, try_open_rank(0));
	EXPECT_EQ(0, use_rank(1, SAFE));

	inject_fault("none");
	EXPECT_EQ(0, use_rank(0, SAFE));
}

TEST_F(idle, silence_at_open_leaves_the_rank_offline)
{
	inject_fault("ci-silent");
	EXPECT_EQ(-ENODEV, try_open_rank(0));
	EXPECT_TRUE(state_is("offline"));
	EXPECT_STREQ("no answer to a reset", read_text(RANK0 "reason"));
	EXPECT_EQ(0, read_number(RANK0 "usage_count"));

	inject_fault("none");
	change_setting(RANK0 "in_service", "1");
	EXPECT_TRUE(state_is("free"));
}

TEST_F(idle, a_rank_that_fails_its_probe_keeps_its_number_and_says_why)
{
	inject_fault("ci-silent");
	rebind_rank();
	EXPECT_TRUE(state_is("offline"));
	EXPECT_NE(NULL, strstr(read_text(RANK0 "reason"), "no working control interface"));
	EXPECT_EQ(-ENODEV, try_open_rank(0));
	/* The vendor's library takes these from the first rank, for all. */
	EXPECT_EQ(promised("CHIP_ID"), read_number(RANK0 "dpu_chip_id"));
	EXPECT_EQ(read_number(RANK1 "fck_frequency"), read_number(RANK0 "fck_frequency"));
	EXPECT_EQ(0, use_rank(1, SAFE));

	inject_fault("none");
	rebind_rank();
	EXPECT_STREQ("", read_text(RANK0 "reason"));
	EXPECT_EQ(0, use_rank(0, SAFE));
}

TEST_F(idle, a_silent_chip_costs_its_own_dpus_alone)
{
	inject_fault("chip-silent");
	rebind_rank();
	EXPECT_EQ(0xff0000, read_number(RANK0 "disabled_dpus"));
	EXPECT_EQ(0xfb, read_number(RANK0 "ci_mask"));
	for (u32 mode = PERF; mode <= HYBRID; mode++)
		EXPECT_EQ(0, use_rank(0, mode));
	EXPECT_TRUE(state_is("free"));
}

TEST_F(in_mode, an_offline_rank_is_refused_until_its_files_are_closed)
{
	struct rank *rank = &self->rank;
	struct plain_transfer plain;
	struct background reader;

	ASSERT_EQ(0, rank_compute(rank));
	ASSERT_EQ(0, call(rank->fd, DPU_VENDOR_DEBUG_MODE, (void *)1));
	start_reading(&reader, &plain, rank);
	ASSERT_EQ(0, write_as(ROOT, "1", DEBUGFS "dpu_rank0/offline"));
	EXPECT_EQ(-ENODEV, background_finish(&reader));
	EXPECT_TRUE(state_is("offline"));
	expect_gone(_metadata, rank);
	EXPECT_EQ(-ENODEV, try_open_rank(0));

	rank_close(rank);
	EXPECT_EQ(0, use_rank(0, variant->mode));
}

TEST_F(opened, a_rank_that_vanishes_is_offline_after_its_close)
{
	struct rank *rank = &self->rank;

	ASSERT_EQ(0, rank_enter(rank, SAFE));
	inject_fault("vanish");
	EXPECT_GT(0, rank_compute(rank));
	rank_close(rank);
	EXPECT_TRUE(state_is("offline"));
	EXPECT_EQ(-ENODEV, try_open_rank(0));
	inject_fault("none");
	EXPECT_EQ(0, use_rank(0, SAFE));
}

TEST_HARNESS_MAIN
