// SPDX-License-Identifier: MIT
/* What the model answers, asked and checked in literal words with none of the host's code. */
#include <unistd.h>

#include "selftests/protocol/rig.h"

#define NO_DATA 0x1100000000000000
#define ONE_BYTE 0x1100000000000002
#define THREADS 0x110000000002003f
#define REGISTERS 0x1100000002ff003f

static u32 ask(struct rig *rig, u64 structure, u64 frame)
{
	u64 result;

	rig_raw(rig, structure);
	result = rig_raw(rig, frame);
	assert_true(result >> 32 == 0xff || result >> 32 == 0x00ff00ff);
	return result & 0xffffffff;
}

static u32 status(struct rig *rig, u8 opcode)
{
	return ask(rig, NO_DATA, 0x3300000000000200 | opcode);
}

static void order(struct rig *rig, u8 opcode)
{
	ask(rig, NO_DATA, 0x330000000002ff00 | opcode);
}

static struct rig *with_member_2(u8 chip_id)
{
	struct rig *rig = rig_create((struct dpu_model_config){ .chip_id = chip_id });

	ask(rig, ONE_BYTE, 0x3300000002ff020a);
	return rig;
}

static void load(struct rig *rig, const u64 *code, u64 count)
{
	for (u64 i = 0; i < count; i++)
		assert_int_equal(
			ask(rig, 0x11000002470000ff, 0x3300000000000000 | i << 48 | code[i]), 0x04);
}

static void await(struct rig *rig, u8 opcode, u32 value)
{
	for (int tries = 0; status(rig, opcode) != value; tries++) {
		assert_true(tries < 100000);
		usleep(200);
	}
}

TEST(colours_alternate_from_a_reset)
{
	struct rig *rig = rig_create((struct dpu_model_config){});

	assert_int_equal(rig_raw(rig, 0x7777777777777777), 0x000103ff0f8fcfef);
	assert_int_equal(rig_raw(rig, 0x01ff000000000000), 0x00ff00ff00000004);
	assert_int_equal(rig_raw(rig, 0x01ff00000000ff08), 0x00ff00ff00000000);
	assert_int_equal(rig_raw(rig, 0x0100000000000000), 0x000000ff0f884422);
	assert_int_equal(rig_raw(rig, 0x1100000000000002), 0x00ff00ff00000000);
	assert_int_equal(rig_raw(rig, 0xff123456789abcde), 0xff123456789abcde);
	assert_int_equal(rig_raw(rig, 0x01ff000000000000), 0x000000ff00000004);
	rig_destroy(rig);
}

TEST(empty_keeps_a_result_on_v1a_and_erases_it_on_v1b)
{
	struct rig *v1a = rig_create((struct dpu_model_config){ .chip_id = 0x04 });
	struct rig *v1b = rig_create((struct dpu_model_config){ .chip_id = 0x44 });

	rig_raw(v1a, 0x01ff000000000000);
	assert_int_equal(rig_raw(v1a, 0), 0x000000ff00000004);
	rig_raw(v1b, 0x01ff000000000000);
	assert_int_equal(rig_raw(v1b, 0), 0);
	assert_int_equal(rig_raw(v1b, 0x01ff000000000000), 0x00ff00ff00000044);
	rig_destroy(v1a);
	rig_destroy(v1b);
}

TEST(an_unknown_word_completes_with_one_wrong_colour_bit)
{
	struct rig *rig = rig_create((struct dpu_model_config){});

	assert_int_equal(rig_raw(rig, 0x5500000000000000), 0x000100ff00000000);
	assert_int_equal(rig_raw(rig, 0x01ff123400000000), 0x00fe00ff00000000);
	assert_int_equal(rig_raw(rig, 0x330000000002ff08), 0x000000ff00000000);
	assert_int_equal(rig_raw(rig, 0x33000000000002e1), 0x00fe00ff00000000);
	rig_destroy(rig);
}

TEST(memories_answer_with_the_selection_and_the_value)
{
	struct rig *rig = with_member_2(0x04);

	assert_int_equal(ask(rig, 0x11009944a00a03ff, 0x33e07fc0deadbeef), 0x04);
	assert_int_equal(ask(rig, THREADS, 0x339944a00a6370c7), 0xdeadbeef);
	assert_int_equal(dpu_core_read_wram(dpu_model_lock_core(rig->model, 2), 0xa57c / 4),
			 0xdeadbeef);
	dpu_model_unlock_core(rig->model, 2);

	order(rig, 0x08);
	assert_int_equal(ask(rig, 0x11000002470100ff, 0x3323112233445566), 0xff);
	ask(rig, ONE_BYTE, 0x3300000002ff070a);
	assert_int_equal(ask(rig, 0x1100000000000003, 0x3300000002400123), 0x66);
	assert_int_equal(ask(rig, 0x1100000000000003, 0x3300000002450123), 0x11);
	rig_destroy(rig);
}

TEST(one_stream_may_select_and_operate)
{
	struct rig *rig = with_member_2(0x04);

	/* Select member 5, and set its stack-up flag. */
	ask(rig, ONE_BYTE, 0x3300000002f2050a);
	order(rig, 0x08);
	assert_int_equal(status(rig, 0xf0), 0x20);
	assert_int_equal(status(rig, 0xf0), 0x00);
	rig_destroy(rig);
}

TEST(groups_last_until_a_reset)
{
	struct rig *rig = with_member_2(0x04);

	ask(rig, ONE_BYTE, 0x3300000002ff010c);
	ask(rig, ONE_BYTE, 0x3300000002ff0009);
	assert_int_equal(ask(rig, 0x11000002470000ff, 0x3300000000000000), 0xfb);
	rig_raw(rig, 0x01ff00000000ff08);
	ask(rig, ONE_BYTE, 0x3300000002ff0009);
	assert_int_equal(ask(rig, 0x11000002470000ff, 0x3300000000000000), 0xff);
	rig_destroy(rig);
}

TEST(notify_bits_give_their_old_value_and_run_nothing)
{
	struct rig *rig = with_member_2(0x04);

	assert_int_equal(ask(rig, THREADS, 0x3398200000e37d82), 0x00);
	assert_int_equal(ask(rig, THREADS, 0x3398300000637c82), 0x04);
	assert_int_equal(status(rig, 0x84), 0x00);
	assert_int_equal(ask(rig, THREADS, 0x3398200000e37c82), 0x04);
	assert_int_equal(ask(rig, THREADS, 0x3398300000637c82), 0x00);
	rig_destroy(rig);
}

TEST(the_mux_gates_the_host_and_survives_a_reset)
{
	struct rig *rig = with_member_2(0x04);
	u8 byte = 1;

	assert_true(dpu_model_write_mram(rig->model, 2, 8, &byte, 1));
	ask(rig, REGISTERS, 0x33a7206062606f6f);
	assert_int_equal(status(rig, 0x10), 0x00);
	/* The same address in the repair registers is not the mux. */
	ask(rig, REGISTERS, 0x33a7406061606068);
	assert_int_equal(status(rig, 0x10), 0x00);
	ask(rig, REGISTERS, 0x33a7206061606068);
	assert_int_equal(status(rig, 0x10), 0x03);

	rig_raw(rig, 0x01ff00000000ff08);
	byte = 2;
	assert_false(dpu_model_write_mram(rig->model, 2, 8, &byte, 1));
	assert_false(dpu_model_read_mram(rig->model, 2, 8, &byte, 1));
	assert_int_equal(byte, 0xa5);

	ask(rig, ONE_BYTE, 0x3300000002ff020a);
	ask(rig, REGISTERS, 0x33a7206060606068);
	assert_true(dpu_model_read_mram(rig->model, 2, 8, &byte, 1));
	assert_int_equal(byte, 1);
	rig_destroy(rig);
}

static u32 drain_one(struct rig *rig)
{
	ask(rig, THREADS, 0x339e200000f37e00);
	order(rig, 0x87);
	return status(rig, 0x14) | status(rig, 0x15) << 6;
}

TEST(a_fault_keeps_the_run_bit_and_a_drain_finds_the_pc)
{
	/* nop; nop; fault 0 */
	static const u64 code[] = { 0x7c6300000000, 0x7c6300000000, 0x7e6320000000 };
	struct rig *rig = with_member_2(0x04);

	load(rig, code, ARRAY_SIZE(code));
	assert_int_equal(ask(rig, THREADS, 0x3398200000e37d30), 0x00);
	await(rig, 0x80, 0x04);
	assert_int_equal(status(rig, 0x84), 0x04);
	assert_int_equal(status(rig, 0xb0), 0x04);
	assert_int_equal(status(rig, 0x12), 3);
	assert_int_equal(status(rig, 0x82), 0x00);

	assert_int_equal(drain_one(rig), 3);
	assert_int_equal(status(rig, 0x84), 0x00);
	order(rig, 0xb2);
	assert_int_equal(status(rig, 0x80), 0x04);
	order(rig, 0x86);
	assert_int_equal(status(rig, 0x80), 0x00);
	rig_destroy(rig);
}

TEST(sampling_latches_the_pc_of_a_running_thread)
{
	/* nop; jump 1 */
	static const u64 code[] = { 0x7c6300000000, 0x8c6300100000 };
	struct rig *rig = with_member_2(0x04);

	load(rig, code, ARRAY_SIZE(code));
	ask(rig, THREADS, 0x3398200000e37d00);
	for (int tries = 0; status(rig, 0x14) != 1; tries++) {
		assert_true(tries < 100000);
		usleep(200);
		ask(rig, 0x11000000029c003f, 0x339e000000637c00);
	}
	assert_int_equal(status(rig, 0x84), 0x04);
	rig_destroy(rig);
}

TEST(poison_steps_one_instruction)
{
	static const u64 code[] = { 0x7c6300000000, 0x7e6320000000 };
	struct rig *rig = with_member_2(0x44);

	load(rig, code, ARRAY_SIZE(code));
	order(rig, 0x87);
	order(rig, 0xb7);
	ask(rig, THREADS, 0x3398200000e37d00);
	order(rig, 0x86);
	assert_int_equal(status(rig, 0x80), 0x04);
	assert_int_equal(status(rig, 0xb4), 0x04);
	assert_int_equal(status(rig, 0xb0), 0x00);
	order(rig, 0x86);
	assert_int_equal(status(rig, 0xb4), 0x00);
	assert_int_equal(status(rig, 0xb0), 0x04);
	assert_int_equal(drain_one(rig), 2);
	rig_destroy(rig);
}

TEST(the_microcontroller_reports_the_clock)
{
	struct rig *rig = rig_create((struct dpu_model_config){});
	/* Message 0x12345678: 03 38 c1 00 00 00 04 00, then four zero bytes. */
	u64 words[8] = { 0xffe1000000c13803, 0xffe2000000000004, 0xff83000000000000,
			 0xff84000000000000, 0xff85000000000000, 0xff86000000000000,
			 0xff87000000000000, 0xff88000000000000 };
	/* 03 b1 00 00 08 00 00 00, then 700 three times, 2 and 8. */
	const u64 expected[8] = { 0xff6100080000b103, 0xff6202bc02bc0000, 0xff430000080202bc,
				  0xff04000000000000, 0xff05000000000000, 0xff06000000000000,
				  0xff07000000000000, 0xff08000000000000 };

	dpu_model_commit(rig->model, words);
	dpu_model_update(rig->model, words);
	assert_memory_equal(words, expected, sizeof(expected));
	rig_destroy(rig);
}

TEST(random_words_harm_nothing)
{
	static const u8 kinds[] = { 0x00, 0x01, 0x11, 0x33, 0x33, 0x33, 0x33, 0x77, 0xff };
	struct rig *rig = rig_create((struct dpu_model_config){ .strict = true });
	u64 generator = test_seed(), words[8], running, faulted;

	rig_reset(rig, DPU_ALL_DPUS);
	for (int i = 0; i < 20000; i++) {
		/* Real commands with a few bits flipped get further than noise does. */
		memcpy(words, rig->sent[random_below(&generator, rig->nr_sent)], sizeof(words));
		for (int ci = 0; ci < 8; ci++)
			words[ci] ^= BIT_ULL(random_below(&generator, 64)) * (ci & 1);
		words[7] = (u64)kinds[i % sizeof(kinds)] << 56 | random_u64(&generator) >> 8;
		dpu_model_commit(rig->model, words);
	}
	rig_reset(rig, DPU_ALL_DPUS);
	assert_ok(dpu_control_poll(&rig->link, &running, &faulted));
	assert_int_equal(running | faulted, 0);
	rig_destroy(rig);
}
