// SPDX-License-Identifier: GPL-2.0
/* When a rank is scrubbed. The rule is the same for a DIMM, whose scrubs take longer. */
#include "selftests/kernel/fixture.h"

/* Opens the rank as @user, leaves a word in it, and returns whether the last word was gone. */
static bool finds_it_clean(uid_t user)
{
	u64 *words = allocate(PAGE);
	s64 scrubs = counter("scrubs");
	bool clean;
	int fd;

	become(user);
	fd = open_rank(0);
	if (transfer(fd, FROM_MRAM, BIT_ULL(0), 0, words, 8))
		die("cannot read MRAM as user %u", user);
	clean = !words[0];
	words[0] = U64_MAX;
	if (transfer(fd, TO_MRAM, BIT_ULL(0), 0, words, 8))
		die("cannot write MRAM as user %u", user);
	close(fd);
	return clean && counter("scrubs") == scrubs + 1;
}

TEST_F(idle, by_default_each_change_of_user_scrubs)
{
	EXPECT_STREQ("owner-change", read_text(PARAMETERS "scrub"));
	finds_it_clean(ALICE);
	EXPECT_FALSE(finds_it_clean(ALICE));
	EXPECT_TRUE(finds_it_clean(BOB));
	EXPECT_TRUE(finds_it_clean(ROOT));
	EXPECT_TRUE(finds_it_clean(ALICE));
}

static int open_first_rank(void)
{
	return try_open_rank(0);
}

TEST_F(idle, containers_with_one_user_id_are_different_users)
{
	static const int kinds[] = { CLONE_NEWPID, CLONE_NEWUSER };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		s64 scrubs;

		finds_it_clean(ALICE);
		scrubs = counter("scrubs");
		ASSERT_EQ(0, in_container(kinds[i], open_first_rank));
		ASSERT_EQ(0, in_container(kinds[i], open_first_rank));
		EXPECT_EQ(scrubs + 2, counter("scrubs"));
		EXPECT_TRUE(finds_it_clean(ALICE));
	}
}

TEST_F(in_mode, a_second_user_reads_zeros)
{
	struct rank *rank = &self->rank;
	u8 *data = allocate_pattern(PAGE, 1);

	ASSERT_EQ(0, rank_copy(rank, TO_MRAM, rank->dpus, 0, data, PAGE / DPU_NR_DPUS));
	rank_close(rank);
	become(BOB);
	ASSERT_EQ(0, rank_start(rank, 0, variant->mode));
	ASSERT_EQ(0, rank_copy(rank, FROM_MRAM, rank->dpus, 0, data, PAGE / DPU_NR_DPUS));
	EXPECT_TRUE(is_filled(data, PAGE, 0));
}

TEST_F(idle, always_scrubs_for_the_same_user)
{
	change_setting(PARAMETERS "scrub", "always\n");
	EXPECT_TRUE(finds_it_clean(ALICE));
	EXPECT_TRUE(finds_it_clean(ALICE));
}

TEST_F(idle, a_scrub_that_was_left_out_is_still_owed)
{
	finds_it_clean(ALICE);
	change_setting(PARAMETERS "scrub", "never");
	EXPECT_FALSE(finds_it_clean(BOB));
	change_setting(PARAMETERS "scrub", "owner-change");
	EXPECT_TRUE(finds_it_clean(BOB));
}

TEST_F(idle, a_rank_just_bound_is_scrubbed_for_anyone)
{
	finds_it_clean(ROOT);
	unbind_rank();
	ASSERT_EQ(0, bind_rank());
	EXPECT_TRUE(finds_it_clean(ROOT));
}

TEST_F(opened, what_a_debugger_may_have_left_is_scrubbed)
{
	ASSERT_EQ(0, call(self->rank.fd, DPU_VENDOR_DEBUG_MODE, (void *)1));
	EXPECT_FALSE(finds_it_clean(ROOT));
	rank_close(&self->rank);
	EXPECT_TRUE(finds_it_clean(ALICE));
}

TEST_F(idle, a_failed_open_does_not_count_as_a_scrub)
{
	finds_it_clean(ALICE);
	become(BOB);
	inject_fault("ci-silent");
	EXPECT_EQ(-ENODEV, try_open_rank(0));
	inject_fault("none");
	EXPECT_TRUE(finds_it_clean(BOB));
}

TEST_HARNESS_MAIN
