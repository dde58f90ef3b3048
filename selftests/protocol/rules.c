// SPDX-License-Identifier: MIT
/* The strict model fails what is not known to work on a DIMM, and our sequences avoid it. */
#include "common/dram.h"
#include "common/mcu.h"
#include "selftests/protocol/rig.h"

#define CHIP_1 0xff00ULL
#define REQUEST_ID 0x12345678

/* Sends a request of one chunk, and returns the first chunk of the answer. */
static struct dpu_mcu_chunk ask_mcu(struct rig *rig, enum dpu_mcu_command command, const char *data)
{
	struct dpu_mcu_chunk chunk = {
		.from_host = true,
		.id = REQUEST_ID,
		.size = 8 + strlen(data),
		.data = { [0] = 3, [2] = command, [6] = strlen(data) },
	};
	u8 sum = 0;
	u64 words[DPU_NR_CIS];

	memcpy(chunk.data + 8, data, strlen(data));
	for (unsigned int i = 0; i < chunk.size; i++)
		sum += chunk.data[i];
	chunk.data[1] = -sum;
	dpu_mcu_pack(&chunk, words);
	dpu_model_commit(rig->model, words);
	for (int reads = 0; reads < 3; reads++)
		dpu_model_update(rig->model, words);
	assert_true(dpu_mcu_unpack(&chunk, words));
	assert_false(chunk.from_host);
	return chunk;
}

static int poll_rank(struct rig *rig)
{
	u64 running, faulted;

	return dpu_control_poll(&rig->link, &running, &faulted);
}

TEST(a_mux_sticks_if_it_is_switched_before_the_set_up)
{
	struct rig *rig = strict_rig(0x04);

	/* An earlier set-up does not count, and neither does half of one. */
	for (int with_dram = 0; with_dram < 2; with_dram++) {
		rig_reset(rig, DPU_ALL_DPUS);
		assert_ok(dpu_control_slow_down(&rig->link));
		assert_ok(dpu_control_attach(&rig->link, DPU_ALL_DPUS));
		if (with_dram)
			dpu_dram_configure(&rig->link, &rig->config.clock);
		assert_int_equal(dpu_control_set_mux(&rig->link, DPU_ALL_DPUS, 0), -ETIMEDOUT);
		assert_int_equal(dpu_model_host_mrams(rig->model), 0);
	}
	rig_reset(rig, DPU_ALL_DPUS);
	assert_int_equal(dpu_model_host_mrams(rig->model), DPU_ALL_DPUS);
	rig_destroy(rig);
}

TEST(a_chip_with_no_dpu_left_must_be_left_out)
{
	struct rig *rig =
		rig_create((struct dpu_model_config){ .strict = true, .dead_dpus = CHIP_1 });
	u64 byte_order[DPU_NR_CIS];

	assert_ok(dpu_control_probe(&rig->link, byte_order));
	assert_int_equal(rig->link.cis, 0xff);
	assert_int_equal(dpu_control_reset(&rig->link, &rig->config.clock, ~CHIP_1), -ETIMEDOUT);

	rig->link.cis = 0xfd;
	rig_forget_sent(rig);
	rig_reset(rig, ~CHIP_1);
	assert_int_equal(dpu_model_host_mrams(rig->model), ~CHIP_1);
	run_program(rig, ~CHIP_1, spin, 1);
	assert_ok(dpu_control_shutdown(&rig->link, &rig->config.clock, ~CHIP_1, NULL));
	for (size_t i = 0; i < rig->nr_sent; i++)
		assert_int_equal(rig->sent[i][1], DPU_CI_EMPTY);
	rig_destroy(rig);
}

TEST(a_probe_leaves_out_the_chips_that_are_silent)
{
	struct rig *rig = strict_rig(0x44);
	u64 byte_order[DPU_NR_CIS];

	dpu_model_set_condition(rig->model, &(struct dpu_model_condition){ .silent_cis = 0x03 });
	assert_ok(dpu_control_probe(&rig->link, byte_order));
	assert_int_equal(rig->link.cis, 0xfc);
	rig_reset(rig, DPU_ALL_DPUS);
	assert_int_equal(rig->link.enabled, ~0xffffULL);

	dpu_model_set_condition(rig->model, &(struct dpu_model_condition){ .silent_cis = 0xff });
	assert_int_equal(dpu_control_probe(&rig->link, byte_order), -EIO);
	rig_destroy(rig);
}

TEST(a_stall_lets_a_reset_finish_and_holds_a_longer_program)
{
	/* 65,536 instructions: move r1, 64 MiB; add r1, r1, -2048; jnz r1, 1; stop */
	static const u64 countdown[] = { 0x60e304000000, 0x0087ff001fff, 0x3c0783000001,
					 DPU_INSN_STOP_AT };
	struct rig *rig = strict_rig(0x04);
	u64 running, faulted;

	dpu_model_set_condition(rig->model, &(struct dpu_model_condition){ .stalled_dpus = true });
	rig_reset(rig, DPU_ALL_DPUS);
	run_program(rig, CHIP_1, countdown, ARRAY_SIZE(countdown));
	for (int turn = 0; turn < 100; turn++)
		rig->link.relax(&rig->link);
	assert_ok(dpu_control_poll(&rig->link, &running, &faulted));
	assert_int_equal(running, CHIP_1);

	dpu_model_set_condition(rig->model, &(struct dpu_model_condition){});
	assert_ok(dpu_control_wait_briefly(&rig->link, CHIP_1));
	rig_destroy(rig);
}

TEST(a_message_to_the_microcontroller_ruins_a_job)
{
	struct rig *rig = strict_rig(0x04);
	const u64 unread[DPU_NR_CIS] = { [5] = DPU_CI_STRUCTURE(0, 0) };

	rig_reset(rig, DPU_ALL_DPUS);
	ask_mcu(rig, DPU_MCU_RANK, "");
	assert_ok(poll_rank(rig));

	dpu_model_commit(rig->model, unread);
	ask_mcu(rig, DPU_MCU_RANK, "");
	assert_int_equal(poll_rank(rig), -ETIMEDOUT);

	rig_reset(rig, DPU_ALL_DPUS);
	run_program(rig, BIT_ULL(0), spin, 1);
	ask_mcu(rig, DPU_MCU_RANK, "");
	assert_int_equal(poll_rank(rig), -ETIMEDOUT);

	/* A shutdown still gets through. */
	assert_ok(dpu_control_shutdown(&rig->link, &rig->config.clock, DPU_ALL_DPUS, NULL));
	assert_ok(dpu_control_attach(&rig->link, DPU_ALL_DPUS));
	rig_destroy(rig);
}

TEST(the_microcontrollers_own_lists_of_defects_are_wrong)
{
	struct rig *rig = strict_rig(0x04);
	struct dpu_mcu_chunk answer = ask_mcu(rig, DPU_MCU_RANK, "");

	/* After the header, the rank's place and some padding. */
	assert_int_equal(answer.size, 16 + sizeof(struct dpu_vpd_rank));
	assert_int_equal(answer.data[16], 0xff);
	rig_destroy(rig);
}

TEST(the_microcontroller_takes_the_name_that_the_vendors_driver_gives_it)
{
	struct rig *rig = strict_rig(0x04);

	/* Byte 2 of an answer is its result. The name follows the part and serial numbers. */
	assert_int_equal(ask_mcu(rig, 0xc6, "\1dpu_rank7").data[2], 0);
	assert_int_equal(ask_mcu(rig, 0xc6, "\7other").data[2], 3);
	assert_memory_equal(ask_mcu(rig, DPU_MCU_IDENTITY, "").data + 8 + 30, "dpu_rank7", 10);
	rig_destroy(rig);
}

TEST(an_acknowledgment_has_the_vendors_words_and_brings_the_next_chunk)
{
	const struct dpu_mcu_chunk ack = { .from_host = true,
					   .id = REQUEST_ID,
					   .size = DPU_MCU_ACK };
	struct rig *rig = rig_create((struct dpu_model_config){});
	struct dpu_mcu_chunk next;
	u64 words[DPU_NR_CIS];

	assert_int_equal(ask_mcu(rig, DPU_MCU_IDENTITY, "").size, 48);
	dpu_mcu_pack(&ack, words);
	assert_int_equal(words[0], 0xfff8000000dead00);
	assert_int_equal(words[7], 0xfff0000000dead07);
	dpu_model_commit(rig->model, words);
	dpu_model_update(rig->model, words);
	assert_true(dpu_mcu_unpack(&next, words));
	assert_int_equal(next.id, REQUEST_ID);
	assert_int_equal(next.size, 8 + 78 - 48);
	rig_destroy(rig);
}

TEST(only_v1a_takes_a_selection_and_a_read_in_one_frame)
{
	for (u8 chip_id = 0x04; chip_id <= 0x44; chip_id += 0x40) {
		struct rig *rig = strict_rig(chip_id);
		const struct dpu_command *status;

		rig_reset(rig, DPU_ALL_DPUS);
		assert_ok(dpu_control_set_mux(&rig->link, 0, DPU_ALL_DPUS));
		status = dpu_link_frame(&rig->link, 0x1100000000000002, 0x330000000210000a);
		assert_ok(dpu_link_flush(&rig->link));
		assert_int_equal(dpu_ci_byte(status->words[0], 0), chip_id == 0x04 ? 0x03 : 0);
		rig_destroy(rig);
	}
}
