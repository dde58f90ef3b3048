// SPDX-License-Identifier: GPL-2.0
/* Each sequence runs with its first fallible step failing, then its second, until none is left. */
#include "selftests/kernel/fixture.h"

#define FAIL_NTH DEBUGFS "fail_nth"

/* Returns 0 or the errno of its first failure, and undoes what it did. */
typedef int sequence_fn(struct rank *rank);

static void sweep(struct __test_metadata *_metadata, sequence_fn *sequence, struct rank *rank)
{
	/* Counting allocations takes seconds, so it is for the boots with the long tests. */
	bool find_leaks = promised("EFFORT") > 1;
	unsigned int nth = 0;
	s64 allocations;
	bool failed;

	/* The first run may fill caches. */
	ASSERT_EQ(0, sequence(rank));
	allocations = find_leaks ? driver_allocations() : 0;
	do {
		char number[16];
		int result;

		snprintf(number, sizeof(number), "%u", ++nth);
		change_setting(FAIL_NTH, number);
		result = sequence(rank);
		become(ROOT);
		failed = !read_number(FAIL_NTH);
		become(ALICE);
		change_setting(FAIL_NTH, "0");

		ASSERT_EQ_LOG(failed ? -ENOMEM : 0, result, "at step %u", nth);
		ASSERT_EQ_LOG(0, pinned_pages(), "at step %u", nth);
	} while (failed);
	TH_LOG("%u steps", nth - 1);
	EXPECT_LT(1U, nth);
	/* Some objects are freed after a grace period. */
	if (find_leaks)
		EXPECT_TRUE(eventually(driver_allocations() <= allocations));
}

TEST_F(idle, a_leak_would_be_seen)
{
	s64 allocations;

	ASSERT_EQ(0, rank_open(&self->rank, 0));
	allocations = driver_allocations();
	rank_close(&self->rank);
	EXPECT_GT(allocations, driver_allocations());
}

static int probe(struct rank *rank __attribute__((unused)))
{
	int err = bind_rank();

	if (err && (exists(RANK0) || exists("/sys/class/dpu_dax/dax_dpu0")))
		die("a failed bind left a device behind");
	if (!err)
		unbind_rank();
	/* Older kernels report every failed probe as ENODEV. */
	return err == -ENODEV && !kernel_is_at_least(5, 14) ? -ENOMEM : err;
}

TEST_F(idle, probe_unwinds)
{
	unbind_rank();
	sweep(_metadata, probe, NULL);
	ASSERT_EQ(0, bind_rank());
	EXPECT_EQ(0, use_rank(0, SAFE));
}

static int open_and_close(struct rank *rank __attribute__((unused)))
{
	int err = try_open_rank(0);

	if (!state_is("free") || read_number(RANK0 "usage_count"))
		die("the rank is not free again");
	return err;
}

TEST_F(idle, open_unwinds)
{
	sweep(_metadata, open_and_close, NULL);
	EXPECT_EQ(0, use_rank(0, SAFE));
}

static int map_both_nodes(struct rank *rank)
{
	int dax = open_dax(0), err = dax;

	if (dax >= 0) {
		err = map_window(dax, 0, DPU_WINDOW_SIZE, NULL);
		close(dax);
	}
	return err ?: map_window(rank->fd, 0, DPU_WINDOW_SIZE, NULL);
}

TEST_F(opened, mmap_unwinds)
{
	ASSERT_EQ(0, set_mode(self->rank.fd, PERF));
	sweep(_metadata, map_both_nodes, &self->rank);
	EXPECT_EQ(0, rank_enter(&self->rank, PERF) ?: rank_compute(&self->rank));
}

static int transfer_in_both_abis(struct rank *rank)
{
	const u32 length = PAGE + 8;
	u8 *data = allocate_pattern(DPU_NR_DPUS * length, now_ms());
	u8 *found = allocate(DPU_NR_DPUS * length);
	struct dpu_vendor_matrix matrix = { .length = length };
	const u64 dpus = 0x8000000000010003;
	size_t dpu;
	int err;

	dpu_for_each_bit(dpu, dpus)
		matrix.buffers[dpu_matrix_index(dpu)] = to_u64(found + dpu * length);
	err = transfer(rank->fd, TO_MRAM, dpus, 0, data, length);
	err = err ?: call(rank->fd, DPU_VENDOR_READ_FROM_RANK, &matrix);
	return err ?: differing_dpus(dpus, data, found, length) ? -EBADMSG : 0;
}

TEST_F(opened, transfers_unwind)
{
	sweep(_metadata, transfer_in_both_abis, &self->rank);
}

static int identify(struct rank *rank)
{
	dpu_link_word(&rank->link, DPU_CI_IDENTITY);
	return dpu_link_flush(&rank->link);
}

TEST_F(opened, commands_unwind)
{
	sweep(_metadata, identify, &self->rank);
	EXPECT_EQ(0, rank_enter(&self->rank, SAFE) ?: rank_compute(&self->rank));
}

TEST_HARNESS_MAIN
