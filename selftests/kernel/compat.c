// SPDX-License-Identifier: GPL-2.0
/* A 32-bit caller. common/ has code for x86-64 alone, so this does without the usual fixtures. */
#include <fcntl.h>

#include "common/ci.h"
#include "selftests/kernel/lib/system.h"
#include "uapi/dpu_rank.h"
#include "uapi/dpu_vendor.h"

#include <kselftest_harness.h>

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT (PATIENCE_MS / 1000)

_Static_assert(sizeof(void *) == 4, "this program must be built with -m32");

FIXTURE(narrow)
{
	int fd;
	struct dpu_rank_info info;
};

FIXTURE_SETUP(narrow)
{
	log_in();
	self->fd = open_file(O_RDWR, "/dev/dpu_rank0");
	self->info.size = sizeof(self->info);
	ASSERT_EQ(0, call(self->fd, DPU_RANK_GET_INFO, &self->info));
}

FIXTURE_TEARDOWN(narrow)
{
	EXPECT_EQ(0, close(self->fd));
}

TEST_F(narrow, requests_have_the_same_layout)
{
	struct dpu_rank_wait wait = { .size = sizeof(wait) };
	struct dpu_rank_command command = { .words = { [7] = DPU_CI_IDENTITY } };
	struct dpu_rank_commands batch = { .size = sizeof(batch), .count = 1 };
	bool interrupts = self->info.out_features & DPU_RANK_FEATURE_INTERRUPT;

	EXPECT_EQ(8ULL << 30, self->info.out_window_size);
	EXPECT_EQ(read_number("/sys/class/dpu_rank/dpu_rank0/limits/max_commands"),
		  self->info.out_max_commands);
	EXPECT_EQ(interrupts ? -ETIMEDOUT : -EOPNOTSUPP, call(self->fd, DPU_RANK_WAIT, &wait));
	batch.commands = to_u64(&command);
	EXPECT_EQ(0, call(self->fd, DPU_RANK_RUN_COMMANDS, &batch));
	EXPECT_EQ(0x80U, batch.colour);
	EXPECT_EQ(0xff, dpu_ci_byte(command.words[7], 4));
}

TEST_F(narrow, a_transfer_shows_in_a_mapping_beyond_4_gib)
{
	/* The last word of member 7 has the last line of MRAM in the window. */
	const u64 page = 0x1fffdf000, line = 0xfc0, ci = 6, dpu = 8 * ci + 7;
	struct dpu_rank_set_mode mode = { .size = sizeof(mode), .mode = DPU_RANK_MODE_HYBRID };
	u8 *data = allocate_pattern(8, 32), *mapping;
	struct dpu_rank_block block = { .address = to_u64(data), .length = 8 };
	struct dpu_rank_transfer transfer = {
		.size = sizeof(transfer),
		.flags = DPU_RANK_TRANSFER_TO_MRAM,
		.mram_address = DPU_MRAM_SIZE - 8,
		.length = 8,
		.dpus = BIT_ULL(dpu),
		.blocks = to_u64(&block),
		.nr_blocks = 1,
	};

	transfer.lists[dpu].count = 1;
	ASSERT_EQ(0, call(self->fd, DPU_RANK_TRANSFER, &transfer));
	ASSERT_EQ(0, call(self->fd, DPU_RANK_SET_MODE, &mode));
	mapping = mmap64(NULL, PAGE, PROT_READ, MAP_SHARED, self->fd, page);
	ASSERT_NE(MAP_FAILED, mapping);
	for (int i = 0; i < 8; i++)
		EXPECT_EQ(data[i], mapping[line + 8 * i + ci]);

	block.address |= BIT_ULL(32);
	EXPECT_EQ(-EFAULT, call(self->fd, DPU_RANK_TRANSFER, &transfer));
}

TEST_F(narrow, the_vendors_ioctls_are_absent)
{
	void *zeros = allocate(PAGE);

	/* As our header numbers them, and as the vendor's does with a 4-byte pointer. */
	for (unsigned int size = 4; size <= 8; size += 4)
		for (unsigned int number = 0; number < 6; number++)
			EXPECT_EQ(-ENOTTY, call(self->fd,
						_IOC(number == 3 ? _IOC_READ : _IOC_WRITE, 'd',
						     number, size),
						zeros));
}

TEST_HARNESS_MAIN
