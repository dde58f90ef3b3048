// SPDX-License-Identifier: MIT
/* The numbers that compiled programs carry within them. */
#include <dpu_transfer_matrix.h>

#include "selftests/library/subject.h"

#define SIZE(type, bytes) _Static_assert(sizeof(type) == (bytes), #type)
#define AT(type, member, offset) _Static_assert(offsetof(type, member) == (offset), #member)
#define IS(name, value) _Static_assert((name) == (value), #name)

SIZE(struct dpu_set_t, 24);
AT(struct dpu_set_t, kind, 0);
AT(struct dpu_set_t, list.nr_ranks, 8);
AT(struct dpu_set_t, list.ranks, 16);
AT(struct dpu_set_t, dpu, 8);

SIZE(struct dpu_set_rank_iterator_t, 48);
AT(struct dpu_set_rank_iterator_t, set, 0);
AT(struct dpu_set_rank_iterator_t, count, 8);
AT(struct dpu_set_rank_iterator_t, next_idx, 12);
AT(struct dpu_set_rank_iterator_t, has_next, 16);
AT(struct dpu_set_rank_iterator_t, next, 24);

SIZE(struct dpu_set_dpu_iterator_t, 88);
AT(struct dpu_set_dpu_iterator_t, rank_iterator, 0);
AT(struct dpu_set_dpu_iterator_t, count, 48);
AT(struct dpu_set_dpu_iterator_t, next_idx, 52);
AT(struct dpu_set_dpu_iterator_t, has_next, 56);
AT(struct dpu_set_dpu_iterator_t, next, 64);

SIZE(struct dpu_iterator_t, 32);
AT(struct dpu_iterator_t, rank, 0);
AT(struct dpu_iterator_t, count, 8);
AT(struct dpu_iterator_t, next_idx, 12);
AT(struct dpu_iterator_t, has_next, 16);
AT(struct dpu_iterator_t, next, 24);

SIZE(struct dpu_symbol_t, 8);
AT(struct dpu_symbol_t, address, 0);
AT(struct dpu_symbol_t, size, 4);

SIZE(struct dpu_incbin_t, 24);
AT(struct dpu_incbin_t, buffer, 0);
AT(struct dpu_incbin_t, size, 8);
AT(struct dpu_incbin_t, path, 16);

SIZE(struct sg_block_info, 16);
AT(struct sg_block_info, addr, 0);
AT(struct sg_block_info, length, 8);

SIZE(get_block_t, 24);
AT(get_block_t, f, 0);
AT(get_block_t, args, 8);
AT(get_block_t, args_size, 16);

SIZE(struct dpu_transfer_matrix, 528);
AT(struct dpu_transfer_matrix, ptr, 0);
AT(struct dpu_transfer_matrix, sg_ptr, 0);
AT(struct dpu_transfer_matrix, offset, 512);
AT(struct dpu_transfer_matrix, size, 516);
AT(struct dpu_transfer_matrix, type, 520);

SIZE(struct _dpu_description_t, 88);
AT(struct _dpu_description_t, hw.signature.chip_id, 0);
AT(struct _dpu_description_t, hw.timings.carousel, 4);
AT(struct _dpu_description_t, hw.timings.fck_frequency_in_mhz, 8);
AT(struct _dpu_description_t, hw.timings.clock_division, 14);
AT(struct _dpu_description_t, hw.topology.nr_of_control_interfaces, 16);
AT(struct _dpu_description_t, hw.topology.ci_mask, 18);
AT(struct _dpu_description_t, hw.memories.mram_size, 20);
AT(struct _dpu_description_t, hw.memories.wram_size, 24);
AT(struct _dpu_description_t, hw.memories.iram_size, 28);
AT(struct _dpu_description_t, hw.dpu.pcb_transformation, 32);
AT(struct _dpu_description_t, hw.dpu.nr_of_threads, 38);
AT(struct _dpu_description_t, hw.dpu.nr_of_atomic_bits, 40);
AT(struct _dpu_description_t, hw.dpu.nr_of_work_registers_per_thread, 48);
AT(struct _dpu_description_t, type, 52);
AT(struct _dpu_description_t, configuration, 56);
AT(struct _dpu_description_t, refcount, 68);
AT(struct _dpu_description_t, _internals, 72);

IS(DPU_SET_RANKS, 0);
IS(DPU_SET_DPU, 1);
IS(DPU_ASYNCHRONOUS, 0);
IS(DPU_SYNCHRONOUS, 1);
IS(DPU_XFER_TO_DPU, 0);
IS(DPU_XFER_FROM_DPU, 1);
IS(DPU_XFER_NO_RESET, 1);
IS(DPU_XFER_ASYNC, 2);
IS(DPU_XFER_PARALLEL, 4);
IS(DPU_SG_XFER_ASYNC, 2);
IS(DPU_SG_XFER_DISABLE_LENGTH_CHECK, 4);
IS(DPU_CALLBACK_ASYNC, 1);
IS(DPU_CALLBACK_NONBLOCKING, 2);
IS(DPU_CALLBACK_SINGLE_CALL, 4);
IS(DPU_CALLBACK_PARALLEL, 8);
IS(DPU_ALLOCATE_ALL, 0xffffffff);
IS(FUNCTIONAL_SIMULATOR, 0);
IS(HW, 3);
IS(sizeof(dpu_error_t), 4);

static void assert_text(u32 error, const char *expected)
{
	const char *text = dpu_error_to_string(error);

	assert_string_equal(text, expected);
	free((void *)text);
}

TEST(error_numbers_have_their_texts_in_strings_to_free)
{
	assert_text(0, "success");
	assert_text(4, "dpu allocation error");
	assert_text(14, "invalid parallel transfer (should be to/from WRAM)");
	assert_text(23, "dpu is in fault");
	assert_text(29, "undefined symbol");
	assert_text(42, "scatter/gather transfer unsupported symbol (must be a mram symbol)");
	assert_text(43, "unknown error");
	assert_text(0x80000000, "asynchronous operation error");
	assert_text(0x80010017,
		    "asynchronous operation error (launch_rank): dpu is in fault (0x10017)");
	assert_text(0x80140001,
		    "asynchronous operation error (unknown job type): internal error (0x140001)");

	for (int error = 0; error <= 42; error++) {
		const char *text = dpu_error_to_string(error);

		assert_string_not_equal(text, "unknown error");
		free((void *)text);
	}
}

LIBRARY_TEST(a_dpu_starts_with_its_rank)
{
	struct dpu_set_t set = take_dpus(1, NULL);

	assert_ptr_equal(*(void **)nth_dpu(set, 0).dpu, set.list.ranks[0]);
}
