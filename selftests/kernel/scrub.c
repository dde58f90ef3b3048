// SPDX-License-Identifier: GPL-2.0
/* One scrub, examined in every kind of memory, of a rank that has dead DPUs. */
#include "selftests/kernel/fixture.h"

#define SAMPLE_SIZE 64
#define NR_SAMPLES 24
#define WRAM_STEP 0x1f00
#define IRAM_STEP 500

enum memory {
	MRAM = BIT(0),
	WRAM = BIT(1),
	IRAM = BIT(2),
	REGISTERS = BIT(3)
};

/* The two ends of MRAM, and a place for each address bit between them. */
static u32 sample_address(unsigned int sample)
{
	if (sample < 4)
		return sample % 2 ? DPU_MRAM_SIZE - sample * SAMPLE_SIZE : sample * 0x1234540;
	return BIT(sample + 2);
}

static const struct dpu_chip *chip_of(const struct rank *rank)
{
	return dpu_chip_from_id(rank->info.out_chip_id);
}

/* Stores to a line reach the MRAM of dead DPUs too, so that gets its share. */
static int leave_secrets(struct rank *rank)
{
	const struct dpu_chip *chip = chip_of(rank);
	u8 *secret = memset(allocate(PAGE), 0x5e, PAGE);
	int err = rank_run(rank, rank->dpus, &program_fill_registers, chip->nr_threads);

	for (unsigned int i = 0; !err && i < NR_SAMPLES; i++)
		err = rank_copy(rank, TO_MRAM, DPU_ALL_DPUS, sample_address(i), secret,
				SAMPLE_SIZE);
	for (int at = chip->wram_size - 4; !err && at >= 0; at -= WRAM_STEP)
		err = dpu_control_broadcast_wram(&rank->link, rank->dpus, at / 4, secret, 1);
	for (int at = chip->iram_size - 1; !err && at >= 0; at -= IRAM_STEP)
		err = dpu_control_write_iram(&rank->link, rank->dpus, at, secret, 1);
	return err;
}

static void must(int err)
{
	if (err)
		die("cannot look into the rank: %s", strerror(-err));
}

static bool registers_hold_secrets(struct rank *rank)
{
	/* A line takes no longer to read than one DPU. */
	u64 dpus = dpu_lines(BIT(5)) & rank->dpus;
	u8 *found = allocate(DPU_NR_DPUS * REGISTER_DUMP_SIZE);

	must(rank_run(rank, dpus, &program_dump_registers, chip_of(rank)->nr_threads));
	must(rank_read_wram(rank, dpus, 0, found, REGISTER_DUMP_SIZE));
	return memmem(found, DPU_NR_DPUS * REGISTER_DUMP_SIZE, "\xff\xff\xff\xff", 4);
}

/* Returns the kinds of memory in which anything of leave_secrets() is left. */
static unsigned int find_secrets(struct rank *rank)
{
	const struct dpu_chip *chip = chip_of(rank);
	unsigned int memories = 0;
	u8 *found;

	for (unsigned int i = 0; i < NR_SAMPLES; i++) {
		found = allocate(PAGE);
		must(rank_copy(rank, FROM_MRAM, DPU_ALL_DPUS, sample_address(i), found,
			       SAMPLE_SIZE));
		memories |= is_filled(found, PAGE, 0) ? 0 : MRAM;
	}
	for (int at = chip->wram_size - 4; at >= 0; at -= WRAM_STEP) {
		found = allocate(PAGE);
		must(rank_read_wram(rank, rank->dpus, at, found, 4));
		memories |= is_filled(found, PAGE, 0) ? 0 : WRAM;
	}
	for (int at = chip->iram_size - 1; at >= 0; at -= IRAM_STEP) {
		for (unsigned int dpu = 7; dpu < DPU_NR_DPUS; dpu += 7) {
			u64 instruction = 0;

			if (rank->dpus & BIT_ULL(dpu))
				must(dpu_control_read_iram(&rank->link, dpu, at, &instruction, 1));
			memories |= instruction ? IRAM : 0;
		}
	}
	return memories | (registers_hold_secrets(rank) ? REGISTERS : 0);
}

TEST_F(idle, a_second_user_reads_zeros)
{
	struct rank *rank = &self->rank;
	s64 scrubs;

	/* Without a scrub everything is still there, so it is the scrub that removes it. */
	change_setting(PARAMETERS "scrub", "never");
	ASSERT_EQ(0, rank_start(rank, 1, PERF));
	ASSERT_EQ(0, leave_secrets(rank));
	rank_close(rank);
	ASSERT_EQ(0, rank_start(rank, 1, PERF));
	ASSERT_EQ(MRAM | WRAM | IRAM | REGISTERS, (int)find_secrets(rank));
	ASSERT_EQ(0, leave_secrets(rank));
	rank_close(rank);

	change_setting(PARAMETERS "scrub", "owner-change");
	scrubs = read_number(RANK1 "counters/scrubs");
	become(BOB);
	ASSERT_EQ(0, rank_start(rank, 1, PERF));
	EXPECT_EQ(scrubs + 1, read_number(RANK1 "counters/scrubs"));
	EXPECT_EQ(0U, find_secrets(rank));
	EXPECT_EQ(0, rank_compute(rank));
}

TEST_HARNESS_MAIN
