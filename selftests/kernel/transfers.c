// SPDX-License-Identifier: GPL-2.0
/* What DPU_RANK_TRANSFER refuses, its limits, and the kinds of memory that it pins. */
#include "selftests/kernel/fixture.h"

#define LENGTH 256

/* The last DPU works on every testbed. One buffer of @length bytes is its only block. */
static int transfer_one(int fd, enum direction direction, void *buffer, u32 length)
{
	struct plain_transfer plain;

	describe_transfer(&plain, direction, BIT_ULL(63), 0, NULL, length);
	plain.blocks[63].address = to_u64(buffer);
	return call(fd, DPU_RANK_TRANSFER, &plain.request);
}

TEST_F(opened, misaligned_and_out_of_range_transfers_are_invalid)
{
	static const struct {
		u32 address, length;
	} ranges[] = {
		{ 4, 8 },
		{ 0, 12 },
		{ DPU_MRAM_SIZE, 8 },
		{ DPU_MRAM_SIZE - 8, 16 },
		{ 0, DPU_MRAM_SIZE + 8 },
		{ -8U, 16 },
		{ 16, -8U },
	};
	u8 *data = allocate(PAGE);
	s64 pinned = pages_ever_pinned();

	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
		for (enum direction direction = FROM_MRAM; direction <= TO_MRAM; direction++)
			EXPECT_EQ_LOG(-EINVAL,
				      transfer(self->rank.fd, direction, self->rank.dpus,
					       ranges[i].address, data, ranges[i].length),
				      "for range %zu", i);
	EXPECT_EQ(pinned, pages_ever_pinned());
	EXPECT_EQ(0, transfer(self->rank.fd, TO_MRAM, self->rank.dpus, DPU_MRAM_SIZE - 8, data, 8));
}

TEST_F(opened, a_list_must_lie_within_the_blocks)
{
	static const struct dpu_rank_block_list lists[] = {
		{ 64, 1 }, { 63, 2 }, { 0, 65 }, { U32_MAX, 2 }, { 2, U32_MAX },
	};
	struct plain_transfer plain;

	describe_transfer(&plain, TO_MRAM, self->rank.dpus, 0, allocate(PAGE), 8);
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		plain.request.lists[63] = lists[i];
		EXPECT_EQ(-EINVAL, call(self->rank.fd, DPU_RANK_TRANSFER, &plain.request));
	}
	plain.request.dpus &= ~BIT_ULL(63);
	EXPECT_EQ(0, call(self->rank.fd, DPU_RANK_TRANSFER, &plain.request));
}

TEST_F(opened, a_transfer_of_nothing_succeeds)
{
	s64 written = counter("bytes_to_mram");

	EXPECT_EQ(0, transfer(self->rank.fd, TO_MRAM, 0, 0, BAD_POINTER, 8));
	EXPECT_EQ(0, transfer(self->rank.fd, TO_MRAM, self->rank.dpus, 0, BAD_POINTER, 0));
	EXPECT_EQ(written, counter("bytes_to_mram"));
}

TEST_F(in_mode, one_bad_block_changes_nothing)
{
	const size_t size = DPU_NR_DPUS * LENGTH;
	struct rank *rank = &self->rank;
	u8 *old = allocate_pattern(size, 1), *found = allocate(size);
	const u64 bad[] = {
		0,     to_u64(allocate(PAGE)) + PAGE - LENGTH + 1, 0xffffffff81000000, BIT_ULL(62),
		-8ULL,
	};
	struct plain_transfer plain;

	ASSERT_EQ(0, rank_copy(rank, TO_MRAM, rank->dpus, 0, old, LENGTH));
	for (enum direction direction = FROM_MRAM; direction <= TO_MRAM; direction++) {
		describe_transfer(&plain, direction, rank->dpus, 0, found, LENGTH);
		for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
			plain.blocks[63].address = bad[i];
			EXPECT_EQ_LOG(-EFAULT, call(rank->fd, DPU_RANK_TRANSFER, &plain.request),
				      "for %#" PRIx64, bad[i]);
		}
		plain.request.blocks = to_u64(BAD_POINTER);
		EXPECT_EQ(-EFAULT, call(rank->fd, DPU_RANK_TRANSFER, &plain.request));
	}
	EXPECT_TRUE(is_filled(found, size, 0));
	ASSERT_EQ(0, rank_copy(rank, FROM_MRAM, rank->dpus, 0, found, LENGTH));
	EXPECT_EQ(0U, differing_dpus(rank->dpus, old, found, LENGTH));
}

TEST_F(opened, read_only_memory_can_be_sent_but_not_filled)
{
	u8 *data = allocate_pattern(PAGE, 1), *found = allocate(PAGE);

	ASSERT_EQ(0, mprotect(data, PAGE, PROT_READ));
	EXPECT_EQ(0, transfer_one(self->rank.fd, TO_MRAM, data, PAGE));
	EXPECT_EQ(-EFAULT, transfer_one(self->rank.fd, FROM_MRAM, data, PAGE));
	EXPECT_EQ(0, transfer_one(self->rank.fd, FROM_MRAM, found, PAGE));
	EXPECT_EQ(0, memcmp(data, found, PAGE));
}

TEST_F(opened, a_read_does_not_reach_pages_shared_by_copy_on_write)
{
	u8 *data = allocate_pattern(PAGE, 1), *buffer = allocate(2 * PAGE);
	pid_t child;

	ASSERT_EQ(0, transfer_one(self->rank.fd, TO_MRAM, data, PAGE));
	/* One page is shared with the child, and the other is the system's page of zeros. */
	memset(buffer, 7, PAGE);
	ASSERT_EQ(0, try_load(buffer + PAGE));
	child = spawn();
	if (!child)
		_exit(transfer_one(self->rank.fd, FROM_MRAM, buffer + PAGE / 2, PAGE) ||
		      memcmp(buffer + PAGE / 2, data, PAGE));
	EXPECT_EQ(0, reap(child));
	EXPECT_TRUE(is_filled(buffer, PAGE, 7));
	EXPECT_TRUE(is_filled(buffer + PAGE, PAGE, 0));
}

TEST_F(opened, shared_memory_and_huge_pages_serve_as_buffers)
{
	const u32 length = 2 * MIB + 8;
	u8 *huge = allocate(6 * MIB), *shared;
	int file = memfd_create("buffer", 0);

	ASSERT_EQ(0, ftruncate(file, length));
	ASSERT_EQ(0, map_window(file, 0, length, &shared));
	ASSERT_EQ(0, madvise(huge, 6 * MIB, MADV_HUGEPAGE));
	huge += 2 * MIB - 3;
	memcpy(huge, allocate_pattern(length, 1), length);
	ASSERT_EQ(0, transfer_one(self->rank.fd, TO_MRAM, huge, length));
	ASSERT_EQ(0, transfer_one(self->rank.fd, FROM_MRAM, shared, length));
	EXPECT_EQ(0, memcmp(huge, shared, length));
}

TEST_F(opened, the_ranks_own_mapping_is_no_buffer)
{
	struct dpu_vendor_matrix matrix = { .length = 8 };
	u8 *window;

	ASSERT_EQ(0, map_window(open_dax(0), 0, DPU_WINDOW_SIZE, &window));
	ASSERT_EQ(0, try_store(window + 2 * MIB));
	for (u64 offset = 0; offset <= 2 * MIB; offset += 2 * MIB) {
		matrix.buffers[63] = to_u64(window + offset);
		EXPECT_EQ(-EFAULT, transfer_one(self->rank.fd, TO_MRAM, window + offset, PAGE));
		EXPECT_EQ(-EFAULT, transfer_one(self->rank.fd, FROM_MRAM, window + offset, PAGE));
		EXPECT_EQ(-EFAULT, call(self->rank.fd, DPU_VENDOR_WRITE_TO_RANK, &matrix));
		EXPECT_EQ(-EFAULT, call(self->rank.fd, DPU_VENDOR_READ_FROM_RANK, &matrix));
	}
}

/* Returns @mapping holding @data, with its pages gone: the driver's copy must fault them in. */
static u8 *place(u8 *mapping, const void *data, size_t size, int fd)
{
	u8 *fresh;

	memcpy(mapping, data, size);
	if (map_window(fd, 0, PAGE, &fresh))
		die("cannot map the rank again");
	return fresh;
}

TEST_F(opened, requests_in_the_ranks_own_mapping_do_not_deadlock)
{
	struct dpu_rank_commands batch = { .size = sizeof(batch), .count = 1 };
	const struct dpu_rank_command command = { .words = { DPU_CI_IDENTITY } };
	const u64 nothing[DPU_NR_CIS] = {};
	struct dpu_rank_info info = { .size = sizeof(info) };
	struct plain_transfer plain;
	int fd = self->rank.fd;
	u8 *page;

	ASSERT_EQ(0, map_window(fd, 0, PAGE, &page));
	EXPECT_EQ(0, call(fd, DPU_RANK_GET_INFO, place(page, &info, sizeof(info), fd)));
	batch.commands = to_u64(place(page, &command, sizeof(command), fd));
	EXPECT_EQ(0, call(fd, DPU_RANK_RUN_COMMANDS, &batch));
	describe_transfer(&plain, FROM_MRAM, self->rank.dpus, 0, allocate(PAGE), 8);
	plain.request.blocks = to_u64(place(page, plain.blocks, sizeof(plain.blocks), fd));
	EXPECT_EQ(0, call(fd, DPU_RANK_TRANSFER, &plain.request));
	EXPECT_EQ(0, call(fd, DPU_VENDOR_COMMIT_COMMANDS, place(page, nothing, 64, fd)));
	EXPECT_EQ(0, call(fd, DPU_VENDOR_UPDATE_COMMANDS, place(page, nothing, 64, fd)));
}

TEST_F(opened, the_limit_on_blocks_is_exact)
{
	struct dpu_rank_info info;
	struct plain_transfer plain;

	describe_transfer(&plain, TO_MRAM, self->rank.dpus, 0, allocate(PAGE), 8);
	plain.request.nr_blocks = U32_MAX;
	EXPECT_EQ(-EMSGSIZE, call(self->rank.fd, DPU_RANK_TRANSFER, &plain.request));

	change_setting(PARAMETERS "max_blocks", "64");
	ASSERT_EQ(0, get_info(self->rank.fd, &info));
	EXPECT_EQ(64U, info.out_max_blocks);
	EXPECT_EQ(64, read_number(RANK0 "limits/max_blocks"));
	plain.request.nr_blocks = 65;
	EXPECT_EQ(-EMSGSIZE, call(self->rank.fd, DPU_RANK_TRANSFER, &plain.request));
	plain.request.nr_blocks = 64;
	EXPECT_EQ(0, call(self->rank.fd, DPU_RANK_TRANSFER, &plain.request));
}

TEST_F(opened, a_bad_block_in_a_later_part_changes_nothing)
{
	const u32 length = MIB + PAGE;
	u8 *old = allocate_pattern(length, 1), *found = allocate(length);
	u8 *short_by_a_page = allocate(MIB);
	struct dpu_rank_info info;

	change_setting(PARAMETERS "max_pinned_mib", "1");
	ASSERT_EQ(0, get_info(self->rank.fd, &info));
	EXPECT_EQ(MIB, info.out_max_pinned_bytes);
	EXPECT_EQ((s64)MIB, read_number(RANK0 "limits/max_pinned_bytes"));

	ASSERT_EQ(0, transfer_one(self->rank.fd, TO_MRAM, old, length));
	EXPECT_EQ(-EFAULT, transfer_one(self->rank.fd, TO_MRAM, short_by_a_page, length));
	EXPECT_EQ(-EFAULT, transfer_one(self->rank.fd, FROM_MRAM, short_by_a_page, length));
	EXPECT_TRUE(is_filled(short_by_a_page, MIB, 0));
	ASSERT_EQ(0, transfer_one(self->rank.fd, FROM_MRAM, found, length));
	EXPECT_EQ(0, memcmp(old, found, length));
}

TEST_HARNESS_MAIN
