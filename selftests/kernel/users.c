// SPDX-License-Identifier: GPL-2.0
/* What keeps users apart: containers, the limit on ranks, and what a fault leaves behind. */
#include "selftests/kernel/fixture.h"

static int open_first_rank(void)
{
	return try_open_rank(0);
}

TEST_F(opened, debug_mode_does_not_admit_another_container_with_the_same_id)
{
	change_setting(RANK0 "debug_mode", "1");
	EXPECT_EQ(0, open_first_rank());
	EXPECT_EQ(-EBUSY, in_container(CLONE_NEWPID, open_first_rank));
	EXPECT_EQ(-EBUSY, in_container(CLONE_NEWUSER, open_first_rank));
}

static int read_owner_pid(void)
{
	return -!!read_number(RANK0 "owner_pid");
}

TEST_F(opened, a_container_is_shown_no_process_from_outside)
{
	EXPECT_EQ(0, in_container(CLONE_NEWPID, read_owner_pid));
}

TEST_F(idle, a_user_holds_no_more_ranks_than_the_limit)
{
	int held;

	EXPECT_EQ(0, read_number(PARAMETERS "max_ranks_per_user"));
	change_setting(PARAMETERS "max_ranks_per_user", "1");
	held = open_rank(1);
	ASSERT_LE(0, held);
	EXPECT_EQ(-EDQUOT, try_open_rank(0));
	EXPECT_TRUE(state_is("free"));
	EXPECT_EQ(-EDQUOT, in_container(CLONE_NEWPID | CLONE_NEWUSER, open_first_rank));
	become(BOB);
	EXPECT_EQ(0, try_open_rank(0));

	become(ALICE);
	ASSERT_EQ(0, write_as(ROOT, "1", RANK1 "revoke"));
	EXPECT_EQ(0, try_open_rank(0));
	EXPECT_EQ(0, try_open_rank(1));

	become(ROOT);
	ASSERT_LE(0, open_rank(1));
	EXPECT_EQ(0, try_open_rank(0));
}

/* The last DPU faults while the first one runs, and then the owner leaves. */
static void crash(struct __test_metadata *_metadata, struct rank *rank)
{
	u64 running, faulted;

	ASSERT_EQ(0, rank_start(rank, 0, SAFE));
	ASSERT_EQ(0, rank_launch(rank, BIT_ULL(63), &program_fault, 1));
	ASSERT_EQ(0, rank_start_spinning(rank));
	ASSERT_TRUE(eventually(!dpu_control_poll(&rank->link, &running, &faulted) && faulted));
	rank_close(rank);
	ASSERT_TRUE(state_is("free"));
	ASSERT_EQ(1, read_number(RANK0 "post_mortem"));
}

/* Opens the rank as a debugger does, and returns the DPUs that are in fault or halted. */
static u64 examine(struct rank *rank)
{
	u64 running, faulted;

	rank->fd = open_file(O_RDWR | O_APPEND, "/dev/dpu_rank0");
	if (rank_enter(rank, SAFE) || dpu_control_poll(&rank->link, &running, &faulted))
		die("cannot attach to the rank");
	if (running)
		die("DPUs %#" PRIx64 " ran on with no owner", running);
	rank_close(rank);
	return faulted;
}

TEST_F(idle, a_fault_is_kept_for_a_debugger_until_the_next_plain_open)
{
	crash(_metadata, &self->rank);
	EXPECT_EQ(BIT_ULL(63) | BIT_ULL(0), examine(&self->rank));
	EXPECT_EQ(BIT_ULL(63) | BIT_ULL(0), examine(&self->rank));
	EXPECT_EQ(0, use_rank(0, SAFE));
	EXPECT_EQ(0, read_number(RANK0 "post_mortem"));
	EXPECT_EQ(0U, examine(&self->rank));
}

TEST_F(idle, only_its_user_and_root_get_to_see_a_fault)
{
	s64 scrubs;

	change_setting(PARAMETERS "scrub", "owner-change");
	crash(_metadata, &self->rank);
	scrubs = counter("scrubs");
	become(ROOT);
	EXPECT_NE(0U, examine(&self->rank));
	EXPECT_EQ(scrubs, counter("scrubs"));
	become(BOB);
	EXPECT_EQ(0U, examine(&self->rank));
	EXPECT_EQ(scrubs + 1, counter("scrubs"));
}

TEST_HARNESS_MAIN
