// SPDX-License-Identifier: GPL-2.0
/* Batches of commands, and the guard on words for the microcontroller. */
#include <linux/capability.h>

#include "common/mcu.h"
#include "selftests/kernel/fixture.h"

/* The first word of a message. By itself it is not a whole chunk, and the MCU ignores it. */
#define MCU_WORD (DPU_CI_NOP | DPU_MCU_FROM_HOST)

static struct dpu_rank_command *repeat(u64 word, u8 cis, size_t count)
{
	struct dpu_rank_command *commands = allocate(count * sizeof(*commands));
	unsigned int ci;

	for (size_t i = 0; i < count; i++)
		dpu_for_each_bit(ci, cis)
			commands[i].words[ci] = word;
	return commands;
}

static int run(int fd, struct dpu_rank_commands *batch, const void *commands, u32 count)
{
	batch->size = sizeof(*batch);
	batch->commands = to_u64(commands);
	batch->count = count;
	return call(fd, DPU_RANK_RUN_COMMANDS, batch);
}

TEST_F(opened, results_replace_the_commands_in_alternating_colours)
{
	struct dpu_rank_command *commands = repeat(DPU_CI_IDENTITY, DPU_ALL_CIS, 3);
	struct dpu_rank_commands batch = {};
	s64 before = counter("commands");

	ASSERT_EQ(0, run(self->rank.fd, &batch, commands, 3));
	EXPECT_EQ(3U, batch.out_done);
	EXPECT_EQ(0xffU, batch.colour);
	EXPECT_EQ(before + 3, counter("commands"));
	for (int i = 0; i < 3; i++) {
		for (int ci = 0; ci < DPU_NR_CIS; ci++) {
			u64 result = commands[i].words[ci];

			EXPECT_EQ(i == 1 ? 0x00ff00ffU : 0x000000ffU, result >> 32 & 0xffff00ff);
			/* The board may move the bits of this answer. */
			EXPECT_EQ(hweight64(self->rank.info.out_chip_id), hweight64((u32)result));
		}
	}
}

TEST_F(opened, an_empty_word_leaves_its_interface_out)
{
	struct dpu_rank_commands batch = {};

	ASSERT_EQ(0, run(self->rank.fd, &batch, repeat(DPU_CI_IDENTITY, 0x24, 1), 1));
	EXPECT_EQ(0x24U, batch.colour);
	ASSERT_EQ(0, run(self->rank.fd, &batch, repeat(DPU_CI_IDENTITY, 0xff, 1), 1));
	EXPECT_EQ(0xdbU, batch.colour);
	ASSERT_EQ(0, run(self->rank.fd, &batch, repeat(DPU_CI_SOFT_RESET, 0x0f, 1), 1));
	EXPECT_EQ(0xd0U, batch.colour);
}

TEST_F(opened, a_batch_stops_at_a_result_that_never_comes)
{
	struct dpu_rank_command *commands = repeat(DPU_CI_IDENTITY, DPU_ALL_CIS, 4);
	struct dpu_rank_commands batch = {};

	commands[2].expect[5] = 0xff;
	EXPECT_EQ(-ETIMEDOUT, run(self->rank.fd, &batch, commands, 4));
	EXPECT_EQ(2U, batch.out_done);
	EXPECT_EQ(0, dpu_ci_kind(commands[1].words[0]));
	EXPECT_EQ(DPU_CI_IDENTITY, commands[3].words[0]);
	EXPECT_TRUE(state_is("owned"));
}

TEST_F(opened, a_batch_may_be_as_long_as_the_limit_and_no_longer)
{
	u32 limit = self->rank.info.out_max_commands;
	struct dpu_rank_command *commands = repeat(DPU_CI_IDENTITY, DPU_ALL_CIS, limit + 1);
	struct dpu_rank_commands batch = {};

	EXPECT_EQ(-EMSGSIZE, run(self->rank.fd, &batch, commands, limit + 1));
	EXPECT_EQ(-EMSGSIZE, run(self->rank.fd, &batch, commands, U32_MAX));
	EXPECT_EQ(DPU_CI_IDENTITY, commands[0].words[0]);
	ASSERT_EQ(0, run(self->rank.fd, &batch, commands, limit));
	EXPECT_EQ(limit, batch.out_done);
	EXPECT_EQ(0, dpu_ci_kind(commands[limit - 1].words[7]));
}

TEST_F(opened, a_bad_batch_sends_nothing)
{
	struct dpu_rank_command *commands = repeat(DPU_CI_IDENTITY, DPU_ALL_CIS, 1);
	struct dpu_rank_commands batch = {};
	s64 before = counter("commands");

	EXPECT_EQ(-EFAULT, run(self->rank.fd, &batch, BAD_POINTER, 1));
	EXPECT_EQ(-EFAULT, run(self->rank.fd, &batch, commands, PAGE / sizeof(*commands) + 1));
	batch.colour = 0x100;
	EXPECT_EQ(-EINVAL, run(self->rank.fd, &batch, commands, 1));
	EXPECT_EQ(before, counter("commands"));
}

TEST_F(opened, the_mcu_is_guarded_before_a_mode_is_chosen)
{
	struct dpu_rank_commands batch = {};
	s64 before = counter("commands");

	/* The board's wiring may turn any bit of byte 6 into the one that the MCU looks for. */
	for (unsigned int bit = 0; bit < 8; bit++) {
		u64 word = DPU_CI_NOP | BIT_ULL(48 + bit);
		struct dpu_rank_command *commands = repeat(word, BIT(bit), 1);

		EXPECT_EQ(-EPERM, run(self->rank.fd, &batch, commands, 1));
		EXPECT_EQ(-EPERM, call(self->rank.fd, DPU_VENDOR_COMMIT_COMMANDS, commands->words));
	}
	EXPECT_EQ(before, counter("commands"));
	EXPECT_EQ(0, run(self->rank.fd, &batch, repeat(DPU_CI_NOP | 0x1234, DPU_ALL_CIS, 1), 1));
}

TEST_F(opened, a_word_for_the_mcu_refuses_its_whole_batch)
{
	struct dpu_rank_command *commands = repeat(DPU_CI_IDENTITY, DPU_ALL_CIS, 1000);
	struct dpu_rank_commands batch = {};
	s64 before = counter("commands");

	commands[999].words[7] = MCU_WORD;
	EXPECT_EQ(-EPERM, run(self->rank.fd, &batch, commands, 1000));
	EXPECT_EQ(before, counter("commands"));
}

static void keep_only_capability(unsigned int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2] = {};

	if (syscall(SYS_capget, &header, sets))
		die("cannot read capabilities: %m");
	sets[0].effective = BIT(capability);
	sets[1].effective = 0;
	if (syscall(SYS_capset, &header, sets))
		die("cannot set capabilities: %m");
}

TEST_F(in_mode, only_perf_or_raw_io_may_address_the_mcu)
{
	int unprivileged = variant->mode == PERF ? 0 : -EPERM, fd = self->rank.fd;
	const u64 words[DPU_NR_CIS] = { MCU_WORD };
	struct dpu_rank_commands batch = { .colour = self->rank.link.colour };

	EXPECT_EQ(unprivileged, run(fd, &batch, repeat(MCU_WORD, 1, 1), 1));
	EXPECT_EQ(unprivileged, call(fd, DPU_VENDOR_COMMIT_COMMANDS, words));
	keep_only_capability(CAP_SYS_ADMIN);
	EXPECT_EQ(unprivileged, run(fd, &batch, repeat(MCU_WORD, 1, 1), 1));
	keep_only_capability(CAP_SYS_RAWIO);
	EXPECT_EQ(0, run(fd, &batch, repeat(MCU_WORD, 1, 1), 1));
	EXPECT_EQ(0, call(fd, DPU_VENDOR_COMMIT_COMMANDS, words));
}

TEST_HARNESS_MAIN
