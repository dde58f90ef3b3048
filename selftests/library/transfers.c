// SPDX-License-Identifier: MIT
/* The checks and the behaviour of plain transfers. */
#include <dpu_config.h>
#include <dpu_memory.h>

#include "selftests/library/subject.h"

static dpu_error_t push(struct dpu_set_t set, dpu_xfer_t direction, const char *name, size_t length,
			dpu_xfer_flags_t flags)
{
	return dpu_push_xfer(set, direction, name, 0, length, flags);
}

LIBRARY_TEST(copy_from_needs_a_single_dpu)
{
	struct dpu_set_t set = take_dpus(1, NULL);
	u32 word;

	assert_error(dpu_copy_from(set, "absent", 0, &word, 4), DPU_ERR_INVALID_DPU_SET);
	assert_error(dpu_copy_from_symbol(set, ALL_WRAM, 0, &word, 4), DPU_ERR_INVALID_DPU_SET);
}

LIBRARY_TEST(a_name_needs_the_program_of_one_load_and_a_symbol_does_not)
{
	struct dpu_set_t set = take_dpus(2, NULL);
	u32 word = 5;

	assert_error(dpu_copy_to(set, "words", 0, &word, 4), DPU_ERR_NO_PROGRAM_LOADED);
	load_program(set, SUBJECT);
	assert_error(dpu_copy_to(set, "absent", 0, &word, 4), DPU_ERR_UNKNOWN_SYMBOL);
	load_program(nth_dpu(set, 1), SUBJECT);
	assert_error(dpu_copy_to(set, "absent", 0, &word, 4), DPU_ERR_DIFFERENT_DPU_PROGRAMS);

	assert_ok(dpu_copy_to_symbol(set, (struct dpu_symbol_t){ ECHO_SIZE, 4 }, 0, &word, 4));
	assert_int_equal(read_variable(nth_dpu(set, 0), "words"), 5);
	assert_int_equal(read_variable(nth_dpu(set, 1), "words"), 5);
}

LIBRARY_TEST(the_call_itself_refuses_a_bad_request_and_keeps_the_pointers)
{
	struct dpu_set_t set = take_loaded(1, NULL);
	const dpu_xfer_flags_t async = DPU_XFER_ASYNC;
	u32 words[4] = { 9 };

	assert_ok(dpu_prepare_xfer(set, words));
	assert_error(push(set, 2, "absent", 4, async), DPU_ERR_UNKNOWN_SYMBOL);
	assert_error(push(set, 2, "gate", 6, async), DPU_ERR_INVALID_SYMBOL_ACCESS);
	assert_detail("gate, which has 4");
	assert_error(dpu_push_xfer(set, 2, "words", 8, SIZE_MAX - 7, async),
		     DPU_ERR_INVALID_SYMBOL_ACCESS);
	assert_error(dpu_push_xfer(set, 2, "words", U32_MAX - 3, 8, async),
		     DPU_ERR_INVALID_SYMBOL_ACCESS);
	assert_error(push(set, 2, "words", 6, async), DPU_ERR_INVALID_WRAM_ACCESS);
	assert_error(dpu_push_xfer(set, 2, "words", 2, 4, async), DPU_ERR_INVALID_WRAM_ACCESS);
	assert_error(push(set, 2, "main", 4, async), DPU_ERR_INVALID_IRAM_ACCESS);
	assert_error(push(set, 2, "buffer", 8, DPU_XFER_PARALLEL), DPU_ERR_INVALID_MEMORY_TRANSFER);
	assert_error(push(set, DPU_XFER_TO_DPU, "buffer", 4, DPU_XFER_PARALLEL),
		     DPU_ERR_INVALID_PARALLEL_MEMORY_TRANSFER);
	assert_error(dpu_copy_to(set, "buffer", 0, NULL, 8), DPU_ERR_INVALID_MEMORY_TRANSFER);

	assert_ok(push(set, DPU_XFER_TO_DPU, "words", 4, DPU_XFER_DEFAULT));
	assert_int_equal(read_variable(nth_dpu(set, 0), "words"), 9);
}

LIBRARY_TEST(the_end_of_a_memory_and_mram_alignment_fail_the_job)
{
	struct dpu_set_t set = take_loaded(1, NULL);
	const struct dpu_hw_description_t *hw = &dpu_get_description(set.list.ranks[0])->hw;
	u32 wram_end = 4 * hw->memories.wram_size, iram_end = 8 * hw->memories.iram_size;
	u64 words[2] = {};

	assert_ok(dpu_copy_to_symbol(set, ALL_WRAM, wram_end - 8, words, 8));
	assert_ok(dpu_copy_to_symbol(set, ALL_IRAM, iram_end - 8, words, 8));
	assert_ok(dpu_copy_to_symbol(set, ALL_MRAM, DPU_MRAM_SIZE - 8, words, 8));
	assert_error(dpu_copy_to_symbol(set, ALL_WRAM, wram_end - 8, words, 12),
		     DPU_ERR_INVALID_WRAM_ACCESS);
	assert_error(dpu_copy_to_symbol(set, ALL_IRAM, iram_end - 8, words, 16),
		     DPU_ERR_INVALID_IRAM_ACCESS);
	assert_error(dpu_copy_to_symbol(set, ALL_MRAM, DPU_MRAM_SIZE - 8, words, 16),
		     DPU_ERR_INVALID_MRAM_ACCESS);
	assert_detail("67108864");
	assert_error(dpu_copy_to(set, "buffer", 4, words, 8), DPU_ERR_INVALID_MRAM_ACCESS);
	assert_detail("multiples of 8");

	assert_ok(dpu_broadcast_to(set, "buffer", 0, words, 4, DPU_XFER_ASYNC));
	assert_int_equal(kept_error(set), TAGGED(17, DPU_ERR_INVALID_MRAM_ACCESS));
}

LIBRARY_TEST(a_null_buffer_is_refused_and_changes_nothing)
{
	struct dpu_set_t set = take_loaded(1, NULL), dpu = nth_dpu(set, 0);
	const dpu_error_t refused = DPU_ERR_INVALID_MEMORY_TRANSFER;
	struct dpu_rank_t *rank = dpu_get_rank(dpu.dpu);
	u64 word = 7;

	assert_ok(dpu_copy_to_mram(dpu.dpu, 0, (u8 *)&word, 8));
	assert_error(dpu_copy_from(dpu, "words", 0, NULL, 4), refused);
	assert_error(dpu_copy_to_mram(dpu.dpu, 0, NULL, 8), refused);
	assert_error(dpu_copy_from_wram_for_dpu(dpu.dpu, NULL, 0, 1), refused);
	assert_error(dpu_copy_to_wram_for_rank(rank, 0, NULL, 1), refused);
	assert_error(dpu_copy_to_iram_for_rank(rank, 0, NULL, 1), refused);
	word = 0;
	assert_ok(dpu_copy_from_mram(dpu.dpu, (u8 *)&word, 0, 8));
	assert_int_equal(word, 7);
}

LIBRARY_TEST(a_length_of_zero_needs_only_a_good_address)
{
	struct dpu_set_t set = take_loaded(1, NULL);
	u64 word;

	assert_ok(dpu_copy_to(set, "words", 256, &word, 0));
	assert_ok(dpu_copy_from(nth_dpu(set, 0), "main", 0, &word, 0));
	assert_ok(dpu_copy_to(set, "buffer", 8, NULL, 0));
	assert_error(dpu_copy_to(set, "buffer", 4, &word, 0), DPU_ERR_INVALID_MRAM_ACCESS);
	assert_error(dpu_copy_to_symbol(set, ALL_MRAM, DPU_MRAM_SIZE, &word, 0),
		     DPU_ERR_INVALID_MRAM_ACCESS);
}

LIBRARY_TEST(a_broadcast_reaches_every_dpu_and_leaves_the_pointers)
{
	struct dpu_set_t set = take_loaded(70, NULL), dpu;
	u64 sent = 0x0123456789abcdef, found[70] = {};
	u32 i;

	DPU_FOREACH(set, dpu, i)
		assert_ok(dpu_prepare_xfer(dpu, &found[i]));
	assert_ok(dpu_broadcast_to(set, "buffer", 0, &sent, 8, DPU_XFER_PARALLEL));
	assert_ok(push(set, DPU_XFER_FROM_DPU, "buffer", 8, DPU_XFER_DEFAULT));
	for (i = 0; i < ARRAY_SIZE(found); i++)
		assert_int_equal(found[i], sent);
}

LIBRARY_TEST(prepare_overwrites_and_clears_and_a_push_skips_the_rest)
{
	struct dpu_set_t set = take_loaded(3, NULL);
	u32 first = 1, second = 2;

	assert_ok(dpu_prepare_xfer(set, &first));
	assert_ok(dpu_prepare_xfer(nth_dpu(set, 1), &second));
	assert_ok(dpu_prepare_xfer(nth_dpu(set, 2), NULL));
	assert_ok(push(set, DPU_XFER_TO_DPU, "words", 4, DPU_XFER_DEFAULT));
	assert_int_equal(read_variable(nth_dpu(set, 0), "words"), 1);
	assert_int_equal(read_variable(nth_dpu(set, 1), "words"), 2);
	assert_int_equal(read_variable(nth_dpu(set, 2), "words"), 0);
}

LIBRARY_TEST(a_push_clears_the_pointers_of_its_set_unless_told_not_to)
{
	struct dpu_set_t set = take_loaded(2, NULL), first = nth_dpu(set, 0);
	u32 value = 1;

	assert_ok(dpu_prepare_xfer(set, &value));
	assert_ok(push(set, DPU_XFER_TO_DPU, "words", 4, DPU_XFER_NO_RESET));
	value = 2;
	assert_ok(push(first, DPU_XFER_TO_DPU, "words", 4, DPU_XFER_DEFAULT));
	value = 3;
	assert_ok(push(set, DPU_XFER_TO_DPU, "words", 4, DPU_XFER_DEFAULT));
	value = 4;
	assert_ok(push(set, DPU_XFER_TO_DPU, "words", 4, DPU_XFER_DEFAULT));
	assert_int_equal(read_variable(first, "words"), 2);
	assert_int_equal(read_variable(nth_dpu(set, 1), "words"), 3);
}

LIBRARY_TEST(a_transfer_with_its_own_pointers_leaves_the_prepared_ones)
{
	struct dpu_set_t set = take_loaded(4, "dispatchOnAllRanks=true");
	u32 values[] = { 1, 2, 3 }, prepared = 0;
	void *buffers[] = { &values[0], NULL, &values[1], &values[2] };

	assert_ok(dpu_prepare_xfer(nth_dpu(set, 3), &prepared));
	assert_ok(dpu_shim_transfer(set, DPU_XFER_TO_DPU, "words", ALL_MRAM, 0, 4, buffers,
				    DPU_XFER_ASYNC));
	memset(buffers, 0, sizeof(buffers));
	assert_ok(push(set, DPU_XFER_FROM_DPU, "words", 4, DPU_XFER_DEFAULT));
	assert_int_equal(prepared, 3);
	assert_int_equal(read_variable(nth_dpu(set, 1), "words"), 0);
	assert_int_equal(read_variable(nth_dpu(set, 2), "words"), 2);
}

LIBRARY_TEST(parallel_reaches_wram_in_a_run_and_is_ignored_on_one_dpu)
{
	struct dpu_set_t set = take_loaded(1, NULL), dpu = nth_dpu(set, 0);
	u64 word = 0;

	launch_gated(set);
	assert_ok(dpu_prepare_xfer(set, &word));
	assert_ok(push(set, DPU_XFER_FROM_DPU, "gate", 4, DPU_XFER_PARALLEL | DPU_XFER_NO_RESET));
	assert_int_equal(word, 1);
	word = 0;
	assert_ok(push(set, DPU_XFER_TO_DPU, "gate", 4, DPU_XFER_PARALLEL | DPU_XFER_NO_RESET));
	assert_ok(push(dpu, DPU_XFER_TO_DPU, "buffer", 8, DPU_XFER_PARALLEL));
	assert_int_equal(read_variable(dpu, "runs"), 1);
}

LIBRARY_TEST(low_level_mram_access_is_refused_while_any_dpu_of_the_rank_runs)
{
	struct dpu_set_t set = take_loaded(64, NULL), idle = nth_dpu(set, 63);
	u8 bytes[8] = {};

	launch_gated(nth_dpu(set, 0));
	assert_error(dpu_copy_to_mram(idle.dpu, 0, bytes, 8), DPU_ERR_MRAM_BUSY);
	assert_error(dpu_copy_from_mram(idle.dpu, bytes, 0, 8), DPU_ERR_MRAM_BUSY);
	open_gate(nth_dpu(set, 0));
	assert_ok(dpu_sync(set));
	assert_ok(dpu_copy_to_mram(idle.dpu, 0, bytes, 8));
}

/* Two matching mistakes in writing and reading cannot hide from a DPU. */
LIBRARY_TEST(each_dpu_reads_what_the_host_wrote_and_the_reverse)
{
	struct dpu_set_t set = take_loaded(100, NULL);
	u64 generator = test_seed();
	u8 *sent = random_bytes(&generator, 100 * ECHO_SIZE + 1);
	u8 *found = take_memory(100 * ECHO_SIZE + 3);

	assert_ok(push_all(set, DPU_XFER_TO_DPU, ALL_MRAM, 0, sent + 1, ECHO_SIZE));
	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	assert_ok(push_all(set, DPU_XFER_FROM_DPU, ALL_WRAM, 0, found + 3, ECHO_SIZE));
	assert_memory_equal(found + 3, sent + 1, 100 * ECHO_SIZE);
	assert_ok(push_all(set, DPU_XFER_FROM_DPU, ALL_MRAM, BUFFER_SIZE, found, ECHO_SIZE));
	assert_memory_equal(found, sent + 1, 100 * ECHO_SIZE);
}

LIBRARY_TEST(iram_and_wram_take_a_buffer_for_each_dpu)
{
	struct dpu_set_t set = take_dpus(11, NULL);
	u64 generator = test_seed(), *sent = random_bytes(&generator, 11 * 32), found[11 * 4];

	assert_ok(push_all(set, DPU_XFER_TO_DPU, ALL_WRAM, 116, sent, 32));
	assert_ok(push_all(set, DPU_XFER_FROM_DPU, ALL_WRAM, 116, found, 32));
	assert_memory_equal(found, sent, sizeof(found));

	for (size_t i = 0; i < ARRAY_SIZE(found); i++)
		sent[i] &= DPU_INSTRUCTION_MASK;
	assert_ok(push_all(set, DPU_XFER_TO_DPU, ALL_IRAM, 254 * 8, sent, 32));
	assert_ok(push_all(set, DPU_XFER_FROM_DPU, ALL_IRAM, 254 * 8, found, 32));
	assert_memory_equal(found, sent, sizeof(found));
}

#define PART_SIZE 128

/* Writes new bytes to @dpus of a whole rank, by a push or a broadcast, and to @expected. */
static void write_some(struct dpu_set_t set, u64 dpus, bool same, u8 *expected, u64 *generator)
{
	u32 offset = 8 * random_below(generator, PART_SIZE / 8), size = PART_SIZE - offset;
	u8 *fresh = random_bytes(generator, DPU_NR_DPUS * PART_SIZE);
	unsigned int dpu;

	dpu_for_each_bit(dpu, dpus) {
		u8 *buffer = same ? fresh : fresh + dpu * PART_SIZE;

		memcpy(expected + dpu * PART_SIZE + offset, buffer, size);
		assert_ok(dpu_prepare_xfer(nth_dpu(set, dpu), buffer));
	}
	assert_ok(dpu_push_xfer_symbol(set, DPU_XFER_TO_DPU, ALL_MRAM, offset, size, 0));
}

LIBRARY_TEST(a_write_to_some_dpus_of_a_line_spares_the_others)
{
	/* One DPU, a pair, one from each line of a pair, a line less one, all but one. */
	static const u64 cases[] = { BIT_ULL(21), 0x3000, 0x0201, 0x0001010101010101, ~BIT_ULL(9) };
	struct dpu_set_t set = take_loaded(64, NULL);
	u64 generator = test_seed();
	u8 *expected = random_bytes(&generator, DPU_NR_DPUS * PART_SIZE);
	u8 *found = take_memory(DPU_NR_DPUS * PART_SIZE);

	assert_ok(push_all(set, DPU_XFER_TO_DPU, ALL_MRAM, 0, expected, PART_SIZE));
	for (u32 round = 0; round < 24; round++) {
		u64 dpus = random_u64(&generator);

		if (round / 2 < ARRAY_SIZE(cases))
			dpus = cases[round / 2];
		/* Start from each state of the muxes: the host's, the DPUs', and a mixture. */
		if (round % 3 == 1)
			assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
		if (round % 3 == 2)
			write_some(set, BIT_ULL(round), false, expected, &generator);
		write_some(set, dpus, round % 2, expected, &generator);
		assert_ok(push_all(set, DPU_XFER_FROM_DPU, ALL_MRAM, 0, found, PART_SIZE));
		assert_memory_equal(found, expected, DPU_NR_DPUS * PART_SIZE);
	}
}

LIBRARY_TEST(a_write_without_the_mux_switch_is_dropped)
{
	struct dpu_set_t set = take_loaded(8, "disableMuxSwitch=true");
	u64 before = 0x1111111111111111, after = 0x2222222222222222, found;
	dpu_error_t error;

	assert_ok(dpu_copy_to(set, "buffer", 0, &before, 8));
	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	error = dpu_copy_to(set, "buffer", 0, &after, 8);
	/* Hardware loses it in silence. */
	if (usage_of(set).backend != HW) {
		assert_int_equal(error, DPU_ERR_MRAM_BUSY);
		assert_error(dpu_copy_from(nth_dpu(set, 5), "buffer", 0, &found, 8),
			     DPU_ERR_MRAM_BUSY);
	}

	/* A reset gives the MRAM back to the host. */
	assert_ok(dpu_reset_rank(set.list.ranks[0]));
	assert_ok(dpu_copy_from(nth_dpu(set, 5), "buffer", 0, &found, 8));
	assert_int_equal(found, before);
}

/* Large enough for the copy threads, and across several runs of the window. */
static void move_much(const char *profile)
{
	const u32 size = 70008, offset = 0x3ff8;
	struct dpu_set_t set = take_dpus(66, profile);
	u64 generator = test_seed();
	u8 *sent = random_bytes(&generator, 66 * size), *found = take_memory(66 * size);

	assert_ok(push_all(set, DPU_XFER_TO_DPU, ALL_MRAM, offset, sent, size));
	assert_ok(push_all(set, DPU_XFER_FROM_DPU, ALL_MRAM, offset, found, size));
	assert_int_equal(memcmp(found, sent, 66 * size), 0);

	assert_ok(dpu_copy_to_symbol(set, ALL_MRAM, offset, sent + 1, size));
	assert_ok(push_all(set, DPU_XFER_FROM_DPU, ALL_MRAM, offset, found, size));
	for (u32 i = 0; i < 66; i++)
		assert_int_equal(memcmp(found + i * size, sent + 1, size), 0);
}

LIBRARY_TEST(large_transfers_arrive_whole)
{
	move_much(NULL);
}

LIBRARY_TEST(large_transfers_arrive_whole_through_a_window)
{
	move_much("simMemory=window,nrThreadPerPool=64");
}
