// SPDX-License-Identifier: MIT
/*
 * The words that the host sends. Host and model share their constants, so a wrong one would
 * cancel out: everything here is a literal.
 */
#include "selftests/protocol/rig.h"

#define ALL 0xff
#define NO_DATA 0x1100000000000000
#define ONE_BYTE 0x1100000000000002
#define REGISTERS 0x1100000002ff003f
#define THREADS 0x110000000002003f
#define SELECT_ALL 0x330000000002ff08
#define FLUSH 0x33a6000000000000

static u64 select_dpu(u64 member)
{
	return 0x3300000002ff000a | member << 8;
}

static u64 swap_nibbles(u64 byte)
{
	return (byte & 0xf) << 4 | byte >> 4;
}

static void expect_registers(struct rig *rig, u64 file, u64 address, const u8 *values, size_t count)
{
	for (size_t i = 0; i < count; i++, address++)
		expect_sent(rig, ALL,
			    0x33a7006060606060 | file << 40 | (values[i] & 0xf) << 24 |
				    (values[i] >> 4) << 16 | (address & 0xf) << 8 | address >> 4);
}

#define expect_dma(rig, address, ...)                                           \
	do {                                                                    \
		const u8 values_[] = { __VA_ARGS__ };                           \
		expect_registers(rig, 0x20, address, values_, sizeof(values_)); \
	} while (0)

static void expect_chip_setup(struct rig *rig)
{
	expect_sent(rig, ALL, 0x01ff00000000ff00, 0x0100000000000000, 0x0100e4e4e4e40000,
		    0x01ff00000000ff08, 0x0100e4e4e4e40000, 0x01ff000000000000, 0x01ff000000ff0007);
	expect_sent(rig, ALL, NO_DATA, SELECT_ALL, 0x01ff000000ffff06, ONE_BYTE, 0x3300000002ff0604,
		    0x3300000002ff0305, NO_DATA, 0x330000000002ff07, 0x01ff0000ff000006,
		    0x01ff0000ff00ff03, 0x11000000020000bf, 0x33f6000000000006, NO_DATA,
		    0x330000000002fff7);
}

static void expect_sram_setup(struct rig *rig)
{
	static const u8 no_defect[] = { 0x00, 0xff, 0xff, 0xff, 0xff, 0x02 };

	for (int member = 0; member < 8; member++)
		expect_sent(rig, ALL, ONE_BYTE, select_dpu(member), 0x110000000000000a,
			    0x330002ffff91ff90, 0x330002ffff93ff92, 0x330002ff40960097,
			    0x110002ff00a5017f, 0x3300000000000100);
	for (int member = 0; member < 8; member++) {
		expect_sent(rig, ALL, ONE_BYTE, select_dpu(member), REGISTERS);
		for (int bank = 0; bank < 4; bank++) {
			expect_registers(rig, 0x40, 64 * bank, no_defect, sizeof(no_defect));
			expect_sent(rig, ALL, FLUSH);
		}
	}
}

/* At 700 MHz and divider 2: h = 35, A = 17, P = 9, R = 21, T = 54, timing word 0x1591f3b2640. */
static void expect_dram_setup(struct rig *rig)
{
	expect_sent(rig, ALL, NO_DATA, SELECT_ALL, REGISTERS);
	expect_dma(rig, 0x20, 0x40, 0x26, 0x3b, 0x1f, 0x59, 0x01);
	expect_sent(rig, ALL, 0x33a7206067606063, FLUSH);
	expect_dma(rig, 0x10, 0xe4, 0xe4, 0xe4, 0xe4, 0x00);
	expect_sent(rig, ALL, FLUSH);
	expect_dma(rig, 0xc0, 0x00, 0x39, 1, 1, 0x33, 0x39, 1, 3, 0x31, 0x00, 2, 3, 0x31, 0x00, 1,
		   2);
	expect_dma(rig, 0xd0, 0x31, 0x08, 2, 4, 0x33, 0x39, 1, 3, 0x31, 0x39, 3, 4, 0x3c, 0x3e, 1,
		   3);
	expect_dma(rig, 0xe0, 0x09, 0x03, 0x03, 0x0b, 2, 17, 9, 2, 1, 1, 1, 1, 2);
	expect_dma(rig, 0xfc, 54, 0x01, 0x06);
	for (int i = 0; i < 8; i++)
		expect_sent(rig, ALL, ONE_BYTE, select_dpu(i ^ 4), REGISTERS, 0x33a7206061606368,
			    FLUSH);
}

static void expect_thread_setup(struct rig *rig, int run_bits, int threads)
{
	expect_sent(rig, ALL, NO_DATA, SELECT_ALL, 0x330000000000029c, 0x330000000002ffb6,
		    0x330000000002ffb2, 0x3300000000000282, 0x33000000000002f4, 0x330000000002ff86,
		    0x33000000000002b0, THREADS);
	for (int bit = 0; bit < run_bits; bit++)
		expect_sent(rig, ALL, 0x3398200000e37c00 | swap_nibbles(bit));
	expect_sent(rig, ALL, 0x11000002ff0000bf, 0x33a4000000000004);
	for (int member = 0; member < 8; member++)
		expect_sent(rig, ALL, ONE_BYTE, select_dpu(member), NO_DATA, 0x3300000000000216);
	expect_sent(rig, ALL, SELECT_ALL, 0x33000000000002f2, 0x33000000000002f2);

	/* The program is ours, and reset_clears_what_a_program_left() checks what it does. */
	expect_sent(rig, ALL, 0x11000002470000ff);
	rig->nr_checked += 5;
	expect_sent(rig, ALL, 0x33057ef321000000, THREADS);
	for (int thread = 0; thread < threads; thread++)
		expect_sent(rig, ALL, 0x3398200000e37d00 | swap_nibbles(thread));
	expect_sent(rig, ALL, NO_DATA);
	do
		expect_sent(rig, ALL, 0x3300000000000284, 0x3300000000000280);
	while (rig->sent[rig->nr_checked][0] != REGISTERS);
}

static void expect_mux_writes(struct rig *rig, u8 cis, u64 to_dpu)
{
	expect_sent(rig, cis, REGISTERS, 0x33a7206060606068 | to_dpu << 24, 0x33a7206060606168,
		    0x33a7206060606268 | to_dpu << 24, 0x33a7206060606468 | to_dpu << 24, FLUSH,
		    0x33a7206062606f6f, FLUSH);
}

/* Up to the structure of the selection that follows. */
static void expect_rank_switch(struct rig *rig, u64 to_dpu)
{
	expect_mux_writes(rig, ALL, to_dpu);
	if (rig->config.chip_id == 0x44) {
		for (int member = 0; member < 8; member++)
			expect_sent(rig, ALL, ONE_BYTE, select_dpu(member), NO_DATA,
				    0x3300000000000210);
		return;
	}
	expect_sent(rig, ALL, ONE_BYTE);
	for (int member = 0; member < 8; member++)
		expect_sent(rig, ALL, 0x330000000210000a | member << 8);
	expect_sent(rig, ALL, NO_DATA);
}

static void check_reset(u8 chip_id, int run_bits, int threads)
{
	struct rig *rig = rig_create((struct dpu_model_config){ .chip_id = chip_id });

	rig_reset(rig, DPU_ALL_DPUS);
	expect_chip_setup(rig);
	expect_sram_setup(rig);
	expect_dram_setup(rig);
	expect_thread_setup(rig, run_bits, threads);
	expect_rank_switch(rig, 0);
	expect_sent(rig, ALL, SELECT_ALL, ONE_BYTE, 0x3300000002ff000c);
	expect_no_more(rig);
	rig_destroy(rig);
}

TEST(reset_sends_every_step_in_order)
{
	check_reset(0x04, 64, 24);
	check_reset(0x44, 16, 16);
}

/* At 900 MHz and divider 4: R = 13, A = 23, P = 12, T = 71. */
TEST(reset_follows_the_clock_and_the_chip)
{
	struct rig *rig =
		rig_create((struct dpu_model_config){ .chip_id = 0x02, .clock = { 900, 4 } });

	rig_reset(rig, DPU_ALL_DPUS);
	assert_true(rig_was_sent(rig, 0, 0x01ff00000000ff04));
	assert_true(rig_was_sent(rig, 0, 0x01ff000000ffff02));
	assert_true(rig_was_sent(rig, 0, 0x01ff0000ff00ff01));
	assert_true(rig_was_sent(rig, 0, 0x33a72060676d6462)); /* 24 = d7 */
	assert_true(rig_was_sent(rig, 0, 0x33a720606360626c)); /* c2 = 03 */
	assert_true(rig_was_sent(rig, 0, 0x33a720606461606e)); /* e0 = 14 */
	assert_true(rig_was_sent(rig, 0, 0x33a720606761656e)); /* e5 = 17 */
	assert_true(rig_was_sent(rig, 0, 0x33a720606c60666e)); /* e6 = 0c */
	assert_true(rig_was_sent(rig, 0, 0x33a7206067646c6f)); /* fc = 47 */
	rig_destroy(rig);
}

TEST(probe_sends_the_first_contact)
{
	struct rig *rig = rig_create((struct dpu_model_config){ .chip_id = 0x44 });
	u64 byte_order[8];

	rig->link.chip_id = 0;
	assert_ok(dpu_control_probe(&rig->link, byte_order));
	expect_sent(rig, ALL, 0x7777777777777777, 0x01ff00000000ff04, 0x0100000000000000,
		    0x0100e4e4e4e40000, 0x01ff00000000ff04, 0x01ff000000000000);
	expect_no_more(rig);
	assert_int_equal(rig->link.chip_id, 0x44);
	assert_int_equal(byte_order[7], 0x000103ff0f8fcfef);
	rig_destroy(rig);
}

TEST(shutdown_of_an_idle_rank_polls_it_and_slows_its_clock)
{
	struct rig *rig = rig_create_ready((struct dpu_model_config){});

	assert_ok(dpu_control_shutdown(&rig->link, &rig->config.clock, DPU_ALL_DPUS, NULL));
	expect_sent(rig, ALL, 0x01ff000000000000, NO_DATA, SELECT_ALL, ONE_BYTE, 0x3300000002ff000c,
		    NO_DATA, 0x3300000000000284, 0x3300000000000280, 0x01ff00000000ff00);
	expect_no_more(rig);
	rig_destroy(rig);
}

TEST(load_sends_one_write_for_each_word)
{
	struct rig *rig = rig_create_ready((struct dpu_model_config){});
	const u64 code[] = { 0x112233445566, 0x7ef321000000 };
	const u32 data[] = { 0xdeadbeef, 0x01020304 };

	assert_ok(dpu_control_write_iram(&rig->link, DPU_ALL_DPUS, 0x1ff, code, 2));
	expect_sent(rig, ALL, 0x11000002470100ff, 0x33ff112233445566, 0x11000002470200ff,
		    0x33007ef321000000);

	/* Stores to 0xa57c and 0xa580 are 7fe044c0a00a and 7c604500a00a. */
	assert_ok(dpu_control_broadcast_wram(&rig->link, DPU_ALL_DPUS, 0xa57c / 4, data, 2));
	expect_sent(rig, ALL, 0x11009944a00a03ff, 0x33e07fc0deadbeef, 0x11009945a00a03ff,
		    0x33607c0001020304);
	expect_no_more(rig);
	rig_destroy(rig);
}

TEST(reads_address_one_dpu)
{
	struct rig *rig = rig_create_ready((struct dpu_model_config){});
	u32 word;
	void *buffers[64] = { [8 * 2 + 5] = &word };
	u64 instruction;

	/* The load from 0xa5fc is 706344cfa00a. */
	assert_ok(dpu_control_read_wram(&rig->link, BIT_ULL(8 * 2 + 5), 0xa5fc / 4, buffers, 1));
	expect_sent(rig, 0x04, 0x3300000002ff050a, THREADS, 0x339944a00a6370cf);
	assert_ok(dpu_control_read_iram(&rig->link, 8 * 2 + 5, 0x123, &instruction, 1));
	expect_sent(rig, 0x04, 0x1100000000000003, 0x3300000002400123, 0x3300000002410123,
		    0x3300000002420123, 0x3300000002430123, 0x3300000002440123, 0x3300000002450123);
	expect_no_more(rig);
	rig_destroy(rig);
}

TEST(launch_switches_the_mux_once_then_boots)
{
	struct rig *rig = rig_create_ready((struct dpu_model_config){});

	assert_ok(dpu_control_launch(&rig->link, DPU_ALL_DPUS, 0, false));
	expect_rank_switch(rig, 1);
	expect_sent(rig, ALL, SELECT_ALL, THREADS, 0x3398200000e37d00);
	assert_ok(dpu_control_launch(&rig->link, DPU_ALL_DPUS, 0x12, true));
	expect_sent(rig, ALL, 0x3398200000637d21);
	expect_no_more(rig);
	rig_destroy(rig);
}

/* A write and a read of MRAM need only the mux. docs/protocol.md quotes these counts. */
TEST(a_round_takes_43_commands_on_v1a_and_87_on_v1b)
{
	static const u64 stop[] = { 0x7ef321000000 };

	for (u8 chip_id = 0x04; chip_id <= 0x44; chip_id += 0x40) {
		struct rig *rig = rig_create_ready((struct dpu_model_config){ .chip_id = chip_id });
		u64 running, faulted;

		assert_ok(dpu_control_write_iram(&rig->link, DPU_ALL_DPUS, 0, stop, 1));
		for (int round = 0; round < 2; round++) {
			rig_forget_sent(rig);
			assert_ok(dpu_control_launch(&rig->link, DPU_ALL_DPUS, 0, false));
			assert_ok(dpu_control_poll(&rig->link, &running, &faulted));
			assert_ok(dpu_control_set_mux(&rig->link, DPU_ALL_DPUS, 0));
		}
		assert_int_equal(rig->nr_sent, chip_id == 0x04 ? 43 : 87);
		rig_destroy(rig);
	}
}

TEST(a_mux_switch_takes_the_pair_along_and_nothing_else)
{
	struct rig *rig = rig_create_ready((struct dpu_model_config){});

	assert_ok(dpu_control_set_mux(&rig->link, BIT_ULL(0), BIT_ULL(8 * 1 + 3)));
	expect_sent(rig, 0x02, select_dpu(2));
	expect_mux_writes(rig, 0x02, 1);
	expect_sent(rig, 0x02, ONE_BYTE, select_dpu(3));
	expect_mux_writes(rig, 0x02, 1);
	expect_sent(rig, 0x02, ONE_BYTE, 0x330000000210020a, 0x330000000210030a);
	expect_no_more(rig);
	assert_int_equal(dpu_model_host_mrams(rig->model), 0xfffffffffffff3ff);

	assert_int_equal(dpu_control_set_mux(&rig->link, BIT_ULL(0), BIT_ULL(1)), -EINVAL);
	expect_no_more(rig);
	rig_destroy(rig);
}

TEST(a_partly_enabled_chip_is_selected_by_group)
{
	struct rig *rig = rig_create_ready((struct dpu_model_config){});
	u64 running, faulted;

	assert_ok(dpu_control_set_enabled(&rig->link, 0x7f7f7f7f7f7f7f7f));
	expect_sent(rig, ALL, 0x3300000002ff000c, select_dpu(7), 0x3300000002ff010c);
	assert_ok(dpu_control_poll(&rig->link, &running, &faulted));
	expect_sent(rig, ALL, 0x3300000002ff0009, NO_DATA, 0x3300000000000284, 0x3300000000000280);
	expect_no_more(rig);
	rig_destroy(rig);
}

TEST(debug_words)
{
	struct rig *rig = rig_create_ready((struct dpu_model_config){});

	dpu_link_replace(&rig->link, DPU_INSN_STOP);
	dpu_link_run_bit(&rig->link, DPU_INSN_READ_RUN, 23);
	assert_ok(dpu_link_flush(&rig->link));
	expect_sent(rig, ALL, THREADS, 0x339e200000f37e00, 0x3398300000637c71);
	rig_destroy(rig);
}
