// SPDX-License-Identifier: GPL-2.0
/* What an administrator sees: properties, counters and parameters. */
#include <dirent.h>

#include "selftests/kernel/fixture.h"

TEST_F(opened, sysfs_and_the_ioctl_describe_the_same_rank)
{
	const struct dpu_rank_info *info = &self->rank.info;
	bool pci = exists(RANK0 "device/vendor");

	EXPECT_EQ(promised("CHIP_ID"), info->out_chip_id);
	EXPECT_EQ(info->out_chip_id, read_number(RANK0 "dpu_chip_id"));
	EXPECT_NE(0U, info->out_fck_mhz);
	EXPECT_EQ(info->out_fck_mhz, read_number(RANK0 "fck_frequency"));
	EXPECT_EQ(info->out_clock_divider, read_number(RANK0 "clock_division"));
	EXPECT_EQ(info->out_numa_node, read_number(RANK0 "numa_node"));
	EXPECT_EQ(info->out_numa_node, read_number("/sys/class/dpu_dax/dax_dpu0/numa_node"));
	EXPECT_EQ(info->out_max_blocks, read_number(RANK0 "limits/max_blocks"));
	EXPECT_EQ(info->out_max_commands, read_number(RANK0 "limits/max_commands"));
	EXPECT_EQ((s64)info->out_window_size, read_number(RANK0 "limits/window_size"));
	EXPECT_EQ((s64)info->out_max_pinned_bytes, read_number(RANK0 "limits/max_pinned_bytes"));

	EXPECT_EQ(pci ? 0x1fU : 0x38U, info->out_features);
	EXPECT_STREQ(pci ? "dma interrupt coherent split_commands mux_gates_writes" :
			   "split_commands mux_gates_writes threads",
		     read_text(RANK0 "features"));
}

TEST_F(idle, dead_dpus_are_reported_and_left_out)
{
	u64 dead = promised("DEAD_DPUS");
	struct rank *rank = &self->rank;
	u8 *data = allocate(PAGE);
	unsigned int dpu;

	EXPECT_STREQ("0x0000000000000000", read_text(RANK0 "disabled_dpus"));
	EXPECT_EQ(dead, (u64)read_number(RANK1 "disabled_dpus"));
	ASSERT_EQ(0, rank_start(rank, 1, SAFE));
	EXPECT_EQ(dead, rank->info.out_disabled_dpus);
	dpu_for_each_bit(dpu, dead)
		EXPECT_EQ(-EINVAL, transfer(rank->fd, TO_MRAM, BIT_ULL(dpu), 0, data, 8));
	EXPECT_EQ(0, rank_compute(rank));
}

TEST_F(idle, open_leaves_only_the_working_dpus_in_group_0)
{
	struct rank *rank = &self->rank;
	const struct dpu_command *stack_up;

	/* Attaching would set the groups itself. */
	ASSERT_EQ(0, rank_open(rank, 1));
	dpu_link_select(&rank->link, DPU_ALL_DPUS);
	dpu_link_set(&rank->link, DPU_CI_SELECT_GROUP, 0);
	stack_up = dpu_link_query(&rank->link, DPU_CI_SET_STACK_UP);
	ASSERT_EQ(0, dpu_link_flush(&rank->link));
	EXPECT_EQ(~(u64)promised("DEAD_DPUS"), dpu_result_dpus(stack_up));
}

TEST_F(idle, everyone_reads_and_only_root_writes)
{
	static const char *const directories[] = {
		RANK0,
		RANK0 "limits/",
		RANK0 "counters/",
		PARAMETERS,
		"/sys/class/dpu_dax/dax_dpu0/",
	};

	for (size_t i = 0; i < ARRAY_SIZE(directories); i++) {
		DIR *directory = opendir(directories[i]);
		const struct dirent *entry;

		ASSERT_NE(NULL, directory);
		while ((entry = readdir(directory))) {
			if (entry->d_type != DT_REG)
				continue;
			EXPECT_EQ_LOG(-EACCES,
				      write_as(ALICE, "1", "%s%s", directories[i], entry->d_name),
				      "for %s", entry->d_name);
			if (strcmp(entry->d_name, "signal_led") && strcmp(entry->d_name, "revoke"))
				read_text("%s%s", directories[i], entry->d_name);
		}
	}
}

TEST_F(idle, bad_settings_are_refused_and_change_nothing)
{
	static const struct {
		const char *path, *value;
	} cases[] = {
		{ PARAMETERS "scrub", "sometimes" },
		{ PARAMETERS "scrub", "\n" },
		{ PARAMETERS "disable_prefetchers", "2" },
		{ PARAMETERS "max_blocks", "63" },
		{ PARAMETERS "max_blocks", "16777217" },
		{ PARAMETERS "max_pinned_mib", "0" },
		{ PARAMETERS "max_pinned_mib", "6145" },
		{ PARAMETERS "timeout_ms", "9" },
		{ PARAMETERS "timeout_ms", "-1" },
		{ PARAMETERS "max_ranks_per_user", "-1" },
		{ RANK0 "in_service", "2" },
		{ RANK0 "mode", "4" },
		{ RANK0 "mode", "fast" },
		{ RANK0 "debug_mode", "2" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *before = strdup(read_text("%s", cases[i].path));

		EXPECT_EQ_LOG(-EINVAL, write_as(ROOT, cases[i].value, "%s", cases[i].path),
			      "for '%s' in %s", cases[i].value, cases[i].path);
		EXPECT_STREQ(before, read_text("%s", cases[i].path));
	}
	EXPECT_EQ(-EACCES, write_as(ROOT, "1", PARAMETERS "force"));
}

TEST_F(opened, counters_follow_the_work_of_their_own_rank)
{
	s64 ioctls = counter("ioctls"), written = counter("bytes_to_mram");
	s64 transfers = counter("dma_transfers") + counter("cpu_transfers");
	s64 read = counter("bytes_from_mram"), other = read_number(RANK1 "counters/ioctls");
	u8 *data = allocate(DPU_NR_DPUS * 64);
	int fd = self->rank.fd;

	ASSERT_EQ(0, transfer(fd, TO_MRAM, 0x0107, 0, data, 64));
	ASSERT_EQ(0, transfer(fd, FROM_MRAM, 0x0003, 0, data, 24));
	ASSERT_EQ(-EFAULT, transfer(fd, TO_MRAM, 0x0003, 0, BAD_POINTER, 24));
	EXPECT_EQ(ioctls + 3, counter("ioctls"));
	EXPECT_EQ(transfers + 2, counter("dma_transfers") + counter("cpu_transfers"));
	EXPECT_EQ(written + 4 * 64, counter("bytes_to_mram"));
	EXPECT_EQ(read + 2 * 24, counter("bytes_from_mram"));
	EXPECT_EQ(other, read_number(RANK1 "counters/ioctls"));
}

TEST_HARNESS_MAIN
