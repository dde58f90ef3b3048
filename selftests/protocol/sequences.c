// SPDX-License-Identifier: MIT
/* Whole sequences against a strict model with permuted wiring. */
#include "common/mcu.h"
#include "selftests/protocol/rig.h"

#define NR_WORDS 77

static u32 read_word(struct rig *rig, unsigned int dpu, u32 index)
{
	void *buffers[64];
	u32 word;

	buffers[dpu] = &word;
	assert_ok(dpu_control_read_wram(&rig->link, BIT_ULL(dpu), index, buffers, 1));
	return word;
}

/* Low nibble: bits 0, 1, 2, 3 go to 1, 2, 3, 0. High nibble: straight. Then the swap. */
TEST(one_wiring_in_literals)
{
	struct dpu_wiring wiring;

	assert_true(dpu_wiring_discover(&wiring, 0xf0844221));
	assert_int_equal(wiring.to_dpu, 0xe439);
	assert_int_equal(wiring.to_cpu, 0x93e4);
	assert_true(wiring.swap);
	assert_int_equal(dpu_wiring_command(&wiring), 0x01003c47479900ff);

	assert_false(dpu_wiring_discover(&wiring, 0));
	assert_false(dpu_wiring_discover(&wiring, 0xffffffff));
	assert_false(dpu_wiring_discover(&wiring, 0x0e884422));
}

TEST(every_wiring_is_discovered_and_undone)
{
	unsigned int boards = 0;

	for (u32 i = 0; i < 0x20000; i++) {
		struct dpu_wiring board, found;

		if (!dpu_wiring_init(&board, i >> 1, i & 1))
			continue;
		boards++;
		assert_true(dpu_wiring_discover(&found, dpu_wiring_to_cpu(&board, 0x0f884422)));
		assert_int_equal(dpu_wiring_to_dpu(&found,
						   dpu_wiring_to_cpu(&board, 0x8040201008040201)),
				 0x8040201008040201);
	}
	assert_int_equal(boards, 24 * 24 * 2);
}

TEST(strict_mram_is_dead_until_a_reset)
{
	struct rig *rig = strict_rig(0x04);
	u64 byte_order[8];

	assert_ok(dpu_control_probe(&rig->link, byte_order));
	assert_int_equal(dpu_model_host_mrams(rig->model), 0);
	rig_reset(rig, DPU_ALL_DPUS);
	assert_int_equal(dpu_model_host_mrams(rig->model), DPU_ALL_DPUS);
	rig_destroy(rig);
}

TEST(another_chip_is_refused)
{
	struct rig *rig = strict_rig(0x44);

	rig->link.chip_id = 0x04;
	assert_int_equal(dpu_control_reset(&rig->link, &rig->config.clock, DPU_ALL_DPUS), -EIO);
	rig_destroy(rig);
}

static void check_memories(struct rig *rig, u64 *generator, u64 enabled)
{
	static u32 wram[64][NR_WORDS], read_back[64][NR_WORDS];
	u64 each = random_u64(generator) & enabled, same = random_u64(generator) & enabled;
	u32 index = random_below(generator, 63488 / 4 - NR_WORDS), common[NR_WORDS];
	u64 code[NR_WORDS], code_back[NR_WORDS];
	void *sources[64], *destinations[64];
	unsigned int dpu;

	random_fill(generator, wram, sizeof(wram));
	random_fill(generator, common, sizeof(common));
	for (dpu = 0; dpu < 64; dpu++) {
		sources[dpu] = wram[dpu];
		destinations[dpu] = read_back[dpu];
	}
	assert_ok(dpu_control_broadcast_wram(&rig->link, enabled, index, NULL, NR_WORDS));
	assert_ok(dpu_control_write_wram(&rig->link, each, index, sources, NR_WORDS));
	assert_ok(dpu_control_broadcast_wram(&rig->link, same, index, common, NR_WORDS));
	assert_ok(dpu_control_read_wram(&rig->link, enabled, index, destinations, NR_WORDS));
	dpu_for_each_bit(dpu, enabled) {
		if (!(each & BIT_ULL(dpu)))
			memset(wram[dpu], 0, sizeof(*wram));
		assert_memory_equal(read_back[dpu], same & BIT_ULL(dpu) ? common : wram[dpu],
				    sizeof(common));
	}

	index = random_below(generator, 3968 - NR_WORDS);
	for (int i = 0; i < NR_WORDS; i++)
		code[i] = random_u64(generator) >> 16;
	assert_ok(dpu_control_write_iram(&rig->link, enabled, index, code, NR_WORDS));
	assert_ok(dpu_control_read_iram(&rig->link, __ffs64(enabled), index, code_back, NR_WORDS));
	assert_memory_equal(code, code_back, sizeof(code));
}

TEST(memories_round_trip_for_any_set_of_dpus)
{
	u64 generator = test_seed();

	for (int round = 0; round < 4; round++) {
		struct rig *rig = strict_rig(round & 1 ? 0x44 : 0x04);
		u64 enabled = round < 2 ? DPU_ALL_DPUS : (random_u64(&generator) | 1) & ~0xff00ULL;

		rig_reset(rig, enabled);
		check_memories(rig, &generator, enabled);
		rig_destroy(rig);
	}
}

TEST(muxes_end_where_they_were_sent)
{
	struct rig *rig = strict_rig(0x04);
	u64 generator = test_seed(), host = DPU_ALL_DPUS;

	rig_reset(rig, DPU_ALL_DPUS);
	for (int round = 0; round < 50; round++) {
		u64 pairs = (random_u64(&generator) & 0x5555555555555555) * 3;
		u64 to_host = (random_u64(&generator) & 0x5555555555555555) * 3 & pairs;

		assert_ok(dpu_control_set_mux(&rig->link, to_host & 0xaaaaaaaaaaaaaaaa,
					      pairs & ~to_host & 0x5555555555555555));
		host = (host & ~pairs) | to_host;
		assert_int_equal(dpu_model_host_mrams(rig->model), host);
	}
	rig_destroy(rig);
}

TEST(attach_finds_the_colour)
{
	for (int round = 0; round < 4; round++) {
		struct rig *rig = strict_rig(round & 1 ? 0x44 : 0x04);
		const u32 word = 0x12345678;

		rig_reset(rig, DPU_ALL_DPUS);
		assert_ok(dpu_control_broadcast_wram(&rig->link, DPU_ALL_DPUS, 9, &word, 1));
		rig->link.colour ^= round < 2 ? 0xff : 0x35;
		assert_ok(dpu_control_attach(&rig->link, 0x0f0f0f0f0f0f0f0f));
		rig_forget_sent(rig);
		assert_int_equal(read_word(rig, 8, 9), word);
		assert_in_range(rig->nr_sent, 1, 4);
		rig_destroy(rig);
	}
}

TEST(shutdown_stops_running_dpus)
{
	struct rig *rig = strict_rig(0x04);
	u64 running, faulted;
	bool kept = false;

	rig_reset(rig, DPU_ALL_DPUS);
	run_program(rig, 0x8001, spin, 1);
	assert_ok(dpu_control_poll(&rig->link, &running, &faulted));
	assert_int_equal(running, 0x8001);
	assert_int_equal(faulted, 0);

	assert_ok(dpu_control_reset_dpus(&rig->link, 0x0001));
	assert_ok(dpu_control_poll(&rig->link, &running, &faulted));
	assert_int_equal(running, 0x8000);

	rig_forget_sent(rig);
	rig->link.colour ^= 0x5a;
	assert_ok(dpu_control_shutdown(&rig->link, &rig->config.clock, DPU_ALL_DPUS, &kept));
	assert_false(kept);
	/* Thread 0 has its run bit cleared, and is not left to the SOFT_RESET. */
	assert_true(rig_was_sent(rig, 1, 0x3398200000e37c00));
	assert_int_equal(rig->sent[rig->nr_sent - 1][0], 0x01ff00000000ff00);
	assert_ok(dpu_control_attach(&rig->link, DPU_ALL_DPUS));
	assert_ok(dpu_control_poll(&rig->link, &running, &faulted));
	assert_int_equal(running | faulted, 0);
	rig_destroy(rig);
}

TEST(shutdown_keeps_a_fault_only_on_request)
{
	static const u64 fault[] = { 0x7e6320000000 };
	struct rig *rig = strict_rig(0x44);
	u64 running, faulted;
	bool kept = false;

	rig_reset(rig, DPU_ALL_DPUS);
	run_program(rig, 0x8000, spin, 1);
	run_program(rig, 0x0001, fault, 1);
	assert_int_equal(dpu_control_wait_briefly(&rig->link, 0x0001), -EIO);
	assert_ok(dpu_control_shutdown(&rig->link, &rig->config.clock, DPU_ALL_DPUS, &kept));
	assert_true(kept);
	assert_ok(dpu_control_poll(&rig->link, &running, &faulted));
	assert_int_equal(running, 0);
	assert_int_equal(faulted, 0x8001);

	assert_ok(dpu_control_shutdown(&rig->link, &rig->config.clock, DPU_ALL_DPUS, NULL));
	assert_ok(dpu_control_attach(&rig->link, DPU_ALL_DPUS));
	assert_ok(dpu_control_poll(&rig->link, &running, &faulted));
	assert_int_equal(running | faulted, 0);
	rig_destroy(rig);
}

/* Takes every atomic bit, and faults if one was held. */
static const u64 take_locks[] = {
	0x006300ff0000, /* add r0, zero, 255 */
	0x7c0383000004, /* acquire r0, 0, nz, 4 */
	0x0c0308ff0001, /* add r0, r0, -1, pl, 1 */
	0x7ef321000000, /* stop true, 0 */
	0x7e6320000000, /* fault 0 */
};

TEST(reset_clears_what_a_program_left)
{
	struct rig *rig = strict_rig(0x04);

	for (int round = 0; round < 2; round++) {
		rig_reset(rig, DPU_ALL_DPUS);
		run_program(rig, DPU_ALL_DPUS, take_locks, ARRAY_SIZE(take_locks));
		assert_ok(dpu_control_wait_briefly(&rig->link, DPU_ALL_DPUS));
		run_program(rig, BIT_ULL(9), take_locks, ARRAY_SIZE(take_locks));
		assert_int_equal(dpu_control_wait_briefly(&rig->link, DPU_ALL_DPUS), -EIO);
	}
	rig_destroy(rig);
}

TEST(scrub_zeroes_registers_and_memories)
{
	static const u64 set_r23[] = { 0x0be300700000, 0x7ef321000000 }; /* add r23, zero, 7 */
	static const u64 save_r23[] = { 0x7c62440e0000, 0x7ef321000000 }; /* sw zero, 0, r23 */
	struct rig *rig = rig_create((struct dpu_model_config){ .chip_id = 0x44 });
	u8 *mram = rig->config.memory + DPU_MRAM_SIZE;
	const u32 word = 0x12345678;
	u64 instruction;

	/* A byte in each 2 KiB that one DMA writes, at another place in each. */
	for (u32 block = 0; block < DPU_MRAM_SIZE / 2048; block++)
		mram[block * 2048 + block % 2048] = 1;
	rig_reset(rig, 0x03);
	run_program(rig, 0x03, set_r23, 2);
	assert_ok(dpu_control_wait_briefly(&rig->link, 0x03));
	run_program(rig, 0x03, save_r23, 2);
	assert_ok(dpu_control_wait_briefly(&rig->link, 0x03));
	assert_int_equal(read_word(rig, 1, 0), 7);
	assert_ok(dpu_control_broadcast_wram(&rig->link, 0x03, 63488 / 4 - 1, &word, 1));
	assert_ok(dpu_control_write_iram(&rig->link, 0x03, 3967, spin, 1));

	rig_reset(rig, 0x03);
	assert_ok(dpu_control_scrub(&rig->link));
	assert_int_equal(dpu_model_host_mrams(rig->model), DPU_ALL_DPUS);
	for (u32 block = 0; block < DPU_MRAM_SIZE / 2048; block++)
		assert_int_equal(mram[block * 2048 + block % 2048], 0);
	assert_int_equal(read_word(rig, 1, 0), 0);
	assert_int_equal(read_word(rig, 1, 63488 / 4 - 1), 0);
	assert_ok(dpu_control_read_iram(&rig->link, 1, 3967, &instruction, 1));
	assert_int_equal(instruction, 0);
	run_program(rig, 0x03, save_r23, 2);
	assert_ok(dpu_control_wait_briefly(&rig->link, 0x03));
	assert_int_equal(read_word(rig, 1, 0), 0);
	rig_destroy(rig);
}

TEST(the_vpd_gives_dead_and_repaired_dpus)
{
	u8 vpd[112 + 2 * 16] = { 'U', 'P', 'M', 'V', 0, 0x40, 0, 0, 112, 0, 0, 0, 2, 0 };
	u64 dpus;

	vpd[16 + 24] = 0x01; /* rank 1: DPU 0 is disabled */
	vpd[16 + 24 + 16 + 7] = 0x80; /* and DPU 63 has an IRAM repair */
	memcpy(vpd + 112, "\1\1\2\3", 4);
	memcpy(vpd + 128, "\1\0\4\5", 4);
	assert_ok(dpu_vpd_unusable(vpd, sizeof(vpd), 1, &dpus));
	assert_int_equal(dpus, 0x8000000000080001);
	assert_ok(dpu_vpd_unusable(vpd, sizeof(vpd), 0, &dpus));
	assert_int_equal(dpus, 0x0000002000000000);

	assert_int_equal(dpu_vpd_unusable(vpd, sizeof(vpd), 4, &dpus), -EINVAL);
	assert_int_equal(dpu_vpd_unusable(vpd, sizeof(vpd) - 1, 0, &dpus), -EINVAL);
	vpd[130] = 8;
	assert_int_equal(dpu_vpd_unusable(vpd, sizeof(vpd), 0, &dpus), -EINVAL);
	memset(vpd + 12, 0xff, 2);
	assert_int_equal(dpu_vpd_unusable(vpd, sizeof(vpd), 0, &dpus), -ENODATA);
}
