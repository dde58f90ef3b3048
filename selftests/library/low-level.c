// SPDX-License-Identifier: MIT
/* The headers below dpu.h. */
#include <dpu_config.h>
#include <dpu_memory.h>
#include <dpu_runner.h>
#include <dpu_transfer_matrix.h>

#include "selftests/library/subject.h"

LIBRARY_TEST(ranks_and_dpus_are_reached_from_sets)
{
	struct dpu_set_t set = take_ranks(2, NULL), dpu = nth_dpu(set, 64 + 8 * 2 + 5);
	struct dpu_rank_t *rank = dpu_rank_from_set(nth_rank(set, 1));

	assert_null(dpu_from_set(set));
	assert_null(dpu_rank_from_set(set));
	assert_null(dpu_rank_from_set(dpu));
	assert_ptr_equal(dpu_from_set(dpu), dpu_get(rank, 2, 5));
	assert_ptr_equal(dpu_get_rank(dpu.dpu), rank);
	assert_null(dpu_get(rank, 8, 0));
	assert_null(dpu_get(rank, 0, 8));

	dpu_lock_rank(rank);
	assert_int_equal(dpu_trylock_rank(rank), 0);
	dpu_unlock_rank(rank);
	dpu_unlock_rank(rank);
}

LIBRARY_TEST(a_description_gives_the_chip_and_can_outlive_its_rank)
{
	struct dpu_set_t set = take_dpus(1, "clockDivision=4");
	dpu_description_t kept = dpu_get_description(set.list.ranks[0]), promised;
	bool v1b = kept->hw.signature.chip_id & 0x40;

	assert_int_equal(kept->type, usage_of(set).backend);
	dpu_acquire_description(kept);
	give_back(set);
	assert_int_equal(kept->hw.timings.clock_division, 4);
	assert_int_equal(kept->hw.memories.mram_size, 64 << 20);
	assert_int_equal(kept->hw.memories.wram_size, v1b ? 15872 : 16384);
	assert_int_equal(kept->hw.memories.iram_size, v1b ? 3968 : 4096);
	assert_int_equal(kept->hw.dpu.nr_of_threads, v1b ? 16 : 24);
	assert_int_equal(kept->hw.dpu.nr_of_notify_bits, v1b ? 0 : 40);

	assert_ok(dpu_get_profile_description("clockDivision=4", &promised));
	assert_memory_equal(&promised->hw, &kept->hw, sizeof(kept->hw));
	dpu_free_description(promised);
	dpu_free_description(kept);

	assert_error(dpu_alloc(1, "clockDivision=5", &set), DPU_ERR_ALLOCATION);
	assert_detail("clockDivision=5");
}

LIBRARY_TEST(a_bare_rank_is_reset_booted_and_polled_by_hand)
{
	struct dpu_rank_t *rank;
	struct dpu_set_t set = dpu_set_from_rank(&rank), slow;
	dpu_run_context_t context;
	bool done, fault;

	assert_ok(dpu_get_rank_of_type("disabledMask=0xffffffffffff00fc", &rank));
	assert_ok(dpu_reset_rank(rank));
	load_program(set, SUBJECT);
	slow = dpu_set_from_dpu(dpu_get(rank, 1, 2));
	write_variable(slow, "gate", 1);
	assert_error(dpu_launch_thread_on_rank(rank, 24, false), DPU_ERR_INVALID_THREAD_ID);
	assert_ok(dpu_launch_thread_on_rank(rank, 3, false));

	context = dpu_get_run_context(rank);
	assert_int_equal(context->nb_dpu_running, 10);
	while (context->nb_dpu_running > 1)
		assert_ok(dpu_poll_rank(rank));
	assert_int_equal(context->dpu_running[1], BIT(2));
	assert_ok(dpu_status_rank(rank, &done, &fault));
	assert_true(!done && !fault);
	assert_ok(dpu_status_dpu(dpu_get(rank, 0, 0), &done, &fault));
	assert_true(done && !fault);

	open_gate(slow);
	assert_ok(dpu_sync(set));
	/* The program's last instruction leaves the thread's PC at its first. */
	assert_ok(dpu_launch_thread_on_dpu(slow.dpu, 3, true));
	assert_int_equal(read_variable(slow, "runs"), 2);
	assert_ok(dpu_free_rank(rank));
	assert_error(dpu_free_rank(rank), DPU_ERR_INVALID_DPU_SET);
}

LIBRARY_TEST(the_status_of_a_launch_needs_no_poll_by_hand)
{
	struct dpu_set_t set = take_loaded(1, NULL);
	bool done = false, fault;

	assert_ok(dpu_launch(set, DPU_ASYNCHRONOUS));
	for (int i = 0; i < 2000 && !done; i++, linger())
		assert_ok(dpu_status_rank(set.list.ranks[0], &done, &fault));
	assert_true(done);
}

LIBRARY_TEST(each_memory_is_counted_in_its_own_unit)
{
	struct dpu_set_t set = take_dpus(2, NULL), dpu = nth_dpu(set, 1);
	const u64 sent[] = { 0x112233445566, 0x778899aabbcc };
	struct dpu_rank_t *rank = set.list.ranks[0];
	u64 found[2];

	assert_ok(dpu_copy_to_iram_for_rank(rank, 10, sent, 2));
	assert_ok(dpu_copy_to_iram_for_dpu(dpu.dpu, 11, sent, 1));
	assert_ok(dpu_copy_from_symbol(dpu, ALL_IRAM, 80, found, 16));
	assert_true(found[0] == sent[0] && found[1] == sent[0]);
	assert_ok(dpu_copy_from_iram_for_dpu(nth_dpu(set, 0).dpu, found, 10, 2));
	assert_memory_equal(found, sent, 16);

	assert_ok(dpu_copy_to_wram_for_rank(rank, 10, (const dpuword_t *)sent, 4));
	assert_ok(dpu_copy_from_symbol(dpu, ALL_WRAM, 40, found, 16));
	assert_memory_equal(found, sent, 16);

	assert_ok(dpu_copy_to_mram(dpu.dpu, 24, (const u8 *)&sent[1], 8));
	assert_ok(dpu_copy_from_symbol(dpu, ALL_MRAM, 24, found, 8));
	assert_int_equal(found[0], sent[1]);

	assert_error(dpu_copy_to_wram_for_rank(rank, 1U << 30, (const dpuword_t *)sent, 1),
		     DPU_ERR_INVALID_WRAM_ACCESS);
	assert_error(dpu_copy_to_mram(dpu_get(rank, 7, 7), 0, (const u8 *)sent, 8),
		     DPU_ERR_DPU_DISABLED);
}

LIBRARY_TEST(a_matrix_is_indexed_by_member_then_ci)
{
	static const struct {
		dpu_error_t (*write)(struct dpu_rank_t *rank, struct dpu_transfer_matrix *matrix);
		dpu_error_t (*read)(struct dpu_rank_t *rank, struct dpu_transfer_matrix *matrix);
		u32 size;
	} memories[] = {
		{ dpu_copy_to_mrams, dpu_copy_from_mrams, 8 },
		{ dpu_copy_to_wram_for_matrix, dpu_copy_from_wram_for_matrix, 2 },
		{ dpu_copy_to_iram_for_matrix, dpu_copy_from_iram_for_matrix, 1 },
	};
	struct dpu_rank_t *rank = take_ranks(1, NULL).list.ranks[0];
	struct dpu_t *odd = dpu_get(rank, 2, 5), *other = dpu_get(rank, 5, 2);

	for (size_t i = 0; i < ARRAY_SIZE(memories); i++) {
		struct dpu_transfer_matrix matrix = { .offset = 16, .size = memories[i].size },
					   copy;
		u64 usual = 0x1000 + i, special = 0x2000 + i, found[2] = {};

		dpu_transfer_matrix_set_all(rank, &matrix, &usual);
		dpu_transfer_matrix_add_dpu(odd, &matrix, &special);
		assert_ptr_equal(matrix.ptr[5 * 8 + 2], &special);
		dpu_transfer_matrix_copy(&copy, &matrix);
		assert_ptr_equal(dpu_transfer_matrix_get_ptr(odd, &copy), &special);
		dpu_transfer_matrix_clear_dpu(odd, &copy);
		assert_null(copy.ptr[5 * 8 + 2]);
		assert_ok(memories[i].write(rank, &matrix));

		dpu_transfer_matrix_clear_all(rank, &matrix);
		matrix.offset = 16;
		matrix.size = memories[i].size;
		dpu_transfer_matrix_add_dpu(odd, &matrix, &found[0]);
		dpu_transfer_matrix_add_dpu(other, &matrix, &found[1]);
		assert_ok(memories[i].read(rank, &matrix));
		assert_true(found[0] == special && found[1] == usual);
	}
}

LIBRARY_TEST(a_matrix_may_hold_blocks)
{
	struct dpu_transfer_matrix matrix = { .size = 8, .type = DPU_SG_XFER_MATRIX };
	struct dpu_t *dpu = nth_dpu(take_dpus(2, NULL), 0).dpu;
	u8 *addresses[2], found[8];
	u32 lengths[2];
	struct sg_xfer_buffer list = { 2, addresses, lengths, 0 };

	assert_error(dpu_transfer_matrix_add_dpu_block(dpu, &matrix, "x", 1), DPU_ERR_INTERNAL);
	matrix.sg_ptr[0] = &list;
	assert_ok(dpu_transfer_matrix_add_dpu_block(dpu, &matrix, "abc", 3));
	assert_ok(dpu_transfer_matrix_add_dpu_block(dpu, &matrix, "defgh", 5));
	assert_error(dpu_transfer_matrix_add_dpu_block(dpu, &matrix, "x", 1),
		     DPU_ERR_SG_TOO_MANY_BLOCKS);
	assert_error(dpu_copy_to_wram_for_matrix(dpu_get_rank(dpu), &matrix),
		     DPU_ERR_SG_NOT_MRAM_SYMBOL);
	assert_ok(dpu_copy_to_mrams(dpu_get_rank(dpu), &matrix));
	assert_ok(dpu_copy_from_mram(dpu, found, 0, 8));
	assert_memory_equal(found, "abcdefgh", 8);
}

LIBRARY_TEST(a_shorter_usage_is_not_overrun)
{
	struct dpu_set_t set = take_ranks(2, NULL);
	struct dpu_shim_usage usage = { .size = offsetof(struct dpu_shim_usage, commands) };

	assert_error(dpu_shim_get_usage(set, &usage), DPU_ERR_INVALID_DPU_SET);
	assert_ok(dpu_shim_get_usage(nth_dpu(set, 0), &usage));
	assert_int_equal(usage.commands, 0);
	assert_true(usage_of(set).commands > 0);
}
