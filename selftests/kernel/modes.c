// SPDX-License-Identifier: GPL-2.0
/* Choosing a mode, restricting the choice, and what each mode lets a process map. */
#include <sys/uio.h>

#include "selftests/kernel/fixture.h"

TEST_F(opened, only_the_three_modes_can_be_chosen)
{
	EXPECT_EQ(-EINVAL, set_mode(self->rank.fd, DPU_RANK_MODE_NONE));
	EXPECT_EQ(-EOPNOTSUPP, set_mode(self->rank.fd, 4));
	EXPECT_EQ(-EOPNOTSUPP, set_mode(self->rank.fd, 64 + PERF));
	EXPECT_EQ(-EOPNOTSUPP, set_mode(self->rank.fd, U32_MAX));
	EXPECT_EQ(0, read_number(RANK0 "mode"));
}

TEST_F(in_mode, a_mode_is_chosen_once)
{
	struct dpu_rank_info info;

	for (u32 mode = PERF; mode <= HYBRID; mode++) {
		int expected = mode == variant->mode ? 0 : -EBUSY;

		EXPECT_EQ(expected, set_mode(self->rank.fd, mode));
		EXPECT_EQ(expected, write_as(ROOT, (char[]){ '0' + mode, 0 }, RANK0 "mode"));
	}
	EXPECT_EQ(-EBUSY, write_as(ROOT, "0", RANK0 "mode"));
	ASSERT_EQ(0, get_info(self->rank.fd, &info));
	EXPECT_EQ(variant->mode, info.out_mode);
	EXPECT_EQ(variant->mode, read_number(RANK0 "mode"));
}

TEST_F(in_mode, forbidden_mappings_are_refused)
{
	EXPECT_EQ(variant->mode == SAFE ? -EPERM : 0, map_window(self->rank.fd, 0, PAGE, NULL));
	EXPECT_EQ(variant->mode == PERF ? 0 : -EPERM, map_window(open_dax(0), 0, PAGE, NULL));
	EXPECT_EQ(variant->mode, read_number(RANK0 "mode"));
}

TEST_F(in_mode, each_mode_takes_its_own_path)
{
	bool dma = rank_has(&self->rank, DPU_RANK_FEATURE_DMA), safe = variant->mode == SAFE;
	s64 ioctls = counter("ioctls"), commands = counter("commands");
	s64 by_dma = counter("dma_transfers"), by_cpu = counter("cpu_transfers");
	s64 faults = counter("page_faults") + counter("huge_faults");
	s64 pinned = pages_ever_pinned();

	ASSERT_EQ(0, rank_compute(&self->rank));
	EXPECT_EQ(variant->mode != PERF, counter("ioctls") > ioctls);
	EXPECT_EQ(variant->mode != PERF, counter("commands") > commands);
	EXPECT_EQ(safe && dma ? 2 : 0, counter("dma_transfers") - by_dma);
	EXPECT_EQ(safe && !dma ? 2 : 0, counter("cpu_transfers") - by_cpu);
	EXPECT_EQ(safe, pages_ever_pinned() > pinned);
	/* In perf, the commands of the fixture have already brought in the pages that this uses. */
	if (variant->mode != PERF)
		EXPECT_EQ(!safe, counter("page_faults") + counter("huge_faults") > faults);
}

TEST_F(opened, mapping_the_rank_node_chooses_hybrid)
{
	ASSERT_EQ(0, map_window(self->rank.fd, 0, PAGE, NULL));
	EXPECT_EQ(HYBRID, read_number(RANK0 "mode"));
	EXPECT_EQ(-EBUSY, set_mode(self->rank.fd, PERF));
}

TEST_F(opened, mapping_the_dax_node_chooses_perf)
{
	ASSERT_EQ(0, map_window(open_dax(0), 0, PAGE, NULL));
	EXPECT_EQ(PERF, read_number(RANK0 "mode"));
}

TEST_F(opened, a_bad_mapping_is_invalid_and_chooses_no_mode)
{
	const int nodes[] = { self->rank.fd, open_dax(0) };

	for (size_t i = 0; i < ARRAY_SIZE(nodes); i++) {
		EXPECT_EQ(-EINVAL, map_window(nodes[i], 0, DPU_WINDOW_SIZE + PAGE, NULL));
		EXPECT_EQ(-EINVAL, map_window(nodes[i], DPU_WINDOW_SIZE, PAGE, NULL));
		EXPECT_EQ(-EINVAL, map_window(nodes[i], DPU_WINDOW_SIZE - PAGE, 2 * PAGE, NULL));
		EXPECT_EQ(-EINVAL, map_window(nodes[i], BIT_ULL(44), PAGE, NULL));
		EXPECT_EQ(-EINVAL, map_window(nodes[i], -2 * PAGE, PAGE, NULL));
		for (int prot = PROT_READ; prot <= (PROT_READ | PROT_WRITE); prot += PROT_WRITE) {
			EXPECT_EQ(MAP_FAILED, mmap(NULL, PAGE, prot, MAP_PRIVATE, nodes[i], 0));
			EXPECT_EQ(EINVAL, errno);
		}
	}
	EXPECT_EQ(0, read_number(RANK0 "mode"));
}

TEST_F(opened, hybrid_withholds_every_page_that_may_alias_the_control_lines)
{
	static const u64 starts[] = { 0, 2 * MIB, 4096 * MIB, DPU_WINDOW_SIZE - 2 * MIB };
	u8 *window;

	ASSERT_EQ(0, map_window(self->rank.fd, 0, DPU_WINDOW_SIZE, &window));
	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		for (u64 offset = starts[i]; offset < starts[i] + 2 * MIB; offset += PAGE)
			ASSERT_EQ_LOG(offset & 0x20000 ? SIGBUS : 0, try_load(window + offset),
				      "at %#" PRIx64, offset);
	EXPECT_EQ(SIGBUS, try_store(window + DPU_WINDOW_COMMAND));
}

TEST_F(opened, hybrid_withholds_them_however_they_are_mapped)
{
	u8 *at_control, *populated, *moved = allocate(MIB);
	struct iovec local = { allocate(PAGE), 8 }, remote = { NULL, 8 };
	int fd = self->rank.fd, memory;

	ASSERT_EQ(0, map_window(fd, DPU_WINDOW_COMMAND, PAGE, &at_control));
	EXPECT_EQ(SIGBUS, try_load(at_control));

	populated = mmap(NULL, MIB, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, PAGE);
	ASSERT_NE(MAP_FAILED, populated);
	EXPECT_EQ(0, try_load(populated + DPU_WINDOW_COMMAND - 2 * PAGE));
	EXPECT_EQ(SIGBUS, try_load(populated + DPU_WINDOW_COMMAND - PAGE));
	ASSERT_EQ(moved, mremap(populated, MIB, MIB, MREMAP_MAYMOVE | MREMAP_FIXED, moved));
	ASSERT_EQ(0, mprotect(moved + PAGE, MIB - PAGE, PROT_READ | PROT_WRITE));
	EXPECT_EQ(SIGBUS, try_store(moved + DPU_WINDOW_COMMAND - PAGE));
	EXPECT_EQ(0, try_store(moved + 2 * DPU_WINDOW_COMMAND - PAGE));
	EXPECT_EQ(MAP_FAILED, mremap(at_control, PAGE, 2 * PAGE, MREMAP_MAYMOVE));

	become(ROOT);
	remote.iov_base = at_control;
	EXPECT_EQ(-1, process_vm_readv(getpid(), &local, 1, &remote, 1, 0));
	memory = open_file(O_RDWR, "/proc/self/mem");
	ASSERT_LE(0, memory);
	EXPECT_EQ(-1, pwrite(memory, local.iov_base, 8, to_u64(at_control)));
}

TEST_F(idle, root_restricts_the_modes_of_one_rank)
{
	change_setting(RANK0 "allowed_modes", "safe");
	EXPECT_EQ(DPU_VENDOR_CAP_SAFE, read_number(RANK0 "capabilities"));
	EXPECT_EQ(0xb, read_number(RANK1 "capabilities"));
	EXPECT_EQ(-EACCES, write_as(ALICE, "perf", RANK0 "allowed_modes"));

	ASSERT_EQ(0, rank_open(&self->rank, 0));
	EXPECT_EQ(BIT(SAFE), self->rank.info.out_allowed_modes);
	EXPECT_EQ(-EPERM, set_mode(self->rank.fd, PERF));
	EXPECT_EQ(-EPERM, set_mode(self->rank.fd, HYBRID));
	EXPECT_EQ(-EPERM, map_window(self->rank.fd, 0, PAGE, NULL));
	EXPECT_EQ(-EPERM, map_window(open_dax(0), 0, PAGE, NULL));
	EXPECT_EQ(0, rank_enter(&self->rank, SAFE));
	EXPECT_EQ(0, rank_compute(&self->rank));
}

TEST_F(in_mode, a_restriction_does_not_take_back_the_mode_in_use)
{
	change_setting(RANK0 "allowed_modes", variant->mode == SAFE ? "perf" : "safe");
	EXPECT_EQ(0, rank_compute(&self->rank));
}

TEST_F(idle, allowed_modes_takes_lists_as_people_type_them)
{
	static const struct {
		const char *written, *read;
		int capabilities;
	} cases[] = {
		{ "hybrid\n", "hybrid", 0x8 },
		{ "SAFE,Perf", "perf safe", 0x3 },
		{ "  hybrid ,\tsafe,\r\n", "safe hybrid", 0x9 },
		{ "perf perf", "perf", 0x2 },
	};
	static const char *const bad[] = { "fast", "safe fast", "saf", "safely", "none", "1" };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		change_setting(RANK0 "allowed_modes", cases[i].written);
		EXPECT_STREQ(cases[i].read, read_text(RANK0 "allowed_modes"));
		EXPECT_EQ(cases[i].capabilities, read_number(RANK0 "capabilities"));
	}
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ_LOG(-EINVAL, write_as(ROOT, bad[i], RANK0 "allowed_modes"), "for '%s'",
			      bad[i]);
	EXPECT_STREQ("perf", read_text(RANK0 "allowed_modes"));
}

TEST_F(idle, root_chooses_the_mode_of_the_next_owner)
{
	change_setting(RANK0 "mode", "2");
	ASSERT_EQ(0, rank_open(&self->rank, 0));
	EXPECT_EQ(SAFE, (int)self->rank.info.out_mode);
	EXPECT_EQ(-EPERM, map_window(open_dax(0), 0, PAGE, NULL));
	rank_close(&self->rank);
	EXPECT_EQ(0, read_number(RANK0 "mode"));
}

TEST_F(idle, a_mode_chosen_in_advance_does_not_escape_a_later_restriction)
{
	change_setting(RANK0 "mode", "1");
	change_setting(RANK0 "allowed_modes", "safe");
	ASSERT_EQ(0, rank_open(&self->rank, 0));
	EXPECT_EQ(-EPERM, map_window(open_dax(0), 0, PAGE, NULL));
}

TEST_HARNESS_MAIN
