// SPDX-License-Identifier: MIT
#include "selftests/programs/support.h"

#define DEPTH 4

/* Doubles each element of `in` into `out`, and stops at a 0. Both hold 4 elements of 8 bytes. */
#define DOUBLER                                                                                \
	".section .dpu_host\n"                                                                 \
	"in: .quad 0, 0; .long 0, 0, 2, 8; __in_data: .zero 32\n"                              \
	"out: .quad 0, 0; .long 0, 0, 2, 8; __out_data: .zero 32\n"                            \
	".text; next: lw r0, zero, in; 1: lw r1, zero, in + 8; jeq r0, r1, 1b\n"               \
	"and r1, r0, 3; lsl r1, r1, 3; lw r2, r1, __in_data; add r0, r0, 1; sw zero, in, r0\n" \
	"jnz r2, 2f; stop\n"                                                                   \
	"2: lw r0, zero, out + 8; 3: lw r1, zero, out; sub r1, r0, r1; jeq r1, 4, 3b\n"        \
	"and r1, r0, 3; lsl r1, r1, 3; add r2, r2, r2; sw r1, __out_data, r2\n"                \
	"add r0, r0, 1; sw zero, out + 8, r0; jump next\n"

static dpu_error_t push(struct dpu_set_t set, struct dpu_fifo_link_t *link, u64 value)
{
	assert_ok(dpu_fifo_prepare_xfer(set, link, &value));
	return dpu_fifo_push_xfer(set, link, DPU_XFER_DEFAULT);
}

/* Checks that DPU i gives 2 * (1000 * i + n) as its nth element. Returns how many came. */
static u32 collect(struct dpu_set_t set, struct dpu_fifo_link_t *out, u32 received[])
{
	u64 rings[DPU_NR_DPUS][DEPTH];
	struct dpu_set_t dpu;
	u32 index, count = 0;

	DPU_FOREACH(set, dpu, index)
		assert_ok(dpu_fifo_prepare_xfer(dpu, out, rings[index]));
	assert_ok(dpu_fifo_push_xfer(set, out, DPU_XFER_DEFAULT));
	DPU_FOREACH(set, dpu, index)
		for (u32 i = 0; i < get_fifo_size(out, dpu); i++, count++)
			assert_int_equal(*(u64 *)get_fifo_elem(out, dpu, (u8 *)rings[index], i),
					 2 * (1000 * index + ++received[index]));
	return count;
}

LIBRARY_TEST(elements_stream_through_running_dpus_in_order)
{
	enum {
		NR_DPUS = 3,
		NR_ROUNDS = 11,
		BURST = 3
	};
	struct dpu_set_t set = take_dpus(NR_DPUS, NULL), dpu;
	u32 received[NR_DPUS] = {}, index, sent = 0, total = 0;
	struct dpu_fifo_link_t in, out;
	u64 values[NR_ROUNDS + 1][NR_DPUS];

	load_text(set, DOUBLER);
	assert_ok(dpu_link_input_fifo(set, &in, "in"));
	assert_ok(dpu_link_output_fifo(set, &out, "out"));
	assert_ok(dpu_launch(set, DPU_ASYNCHRONOUS));

	for (u32 round = 1; round <= NR_ROUNDS; round++) {
		DPU_FOREACH(set, dpu, index) {
			values[round][index] = 1000 * index + round;
			assert_ok(dpu_fifo_prepare_xfer(dpu, &in, &values[round][index]));
		}
		assert_ok(dpu_fifo_push_xfer(set, &in, DPU_XFER_ASYNC));
		sent += NR_DPUS;
		while ((round % BURST == 0 || round == NR_ROUNDS) && total < sent)
			total += collect(set, &out, received);
	}
	assert_ok(push(set, &in, 0));
	assert_ok(dpu_sync(set));
	assert_int_equal(collect(set, &out, received), 0);
	dpu_fifo_link_free(&in);
	dpu_fifo_link_free(&out);
}

LIBRARY_TEST(a_full_ring_fails_the_push_and_the_others_still_get_theirs)
{
	struct dpu_set_t set = take_dpus(2, NULL), full = nth_dpu(set, 0), other = nth_dpu(set, 1);
	struct dpu_fifo_link_t in;
	u64 ring[DEPTH];

	load_text(set, DOUBLER);
	assert_ok(dpu_link_input_fifo(set, &in, "in"));
	dpu_fifo_set_push_max_retries(&in, set, 2);
	dpu_fifo_set_time_for_push_retries(&in, set, 1);
	for (u64 value = 1; value < DEPTH; value++)
		assert_ok(push(full, &in, value));
	assert_ok(push(set, &in, 4));
	assert_fails(push(set, &in, 5), DPU_ERR_WRAM_FIFO_FULL, "after 2 retries");

	assert_ok(dpu_copy_from(full, "__in_data", 0, ring, sizeof(ring)));
	assert_memory_equal(ring, ((u64[]){ 1, 2, 3, 4 }), sizeof(ring));
	assert_ok(dpu_copy_from(other, "__in_data", 0, ring, sizeof(ring)));
	assert_memory_equal(ring, ((u64[]){ 4, 5, 0, 0 }), sizeof(ring));
	dpu_fifo_link_free(&in);
}

LIBRARY_TEST(a_push_forgets_its_buffers_unless_told_to_keep_them)
{
	struct dpu_set_t set = take_dpus(1, NULL);
	struct dpu_fifo_link_t in;
	u64 value = 9, counters[2];

	load_text(set, DOUBLER);
	assert_ok(dpu_link_input_fifo(set, &in, "in"));
	assert_ok(dpu_fifo_prepare_xfer(set, &in, &value));
	assert_ok(dpu_fifo_push_xfer(set, &in, DPU_XFER_NO_RESET));
	assert_ok(dpu_fifo_push_xfer(set, &in, DPU_XFER_DEFAULT));
	assert_ok(dpu_fifo_push_xfer(set, &in, DPU_XFER_DEFAULT));
	assert_ok(dpu_copy_from(nth_dpu(set, 0), "in", 0, counters, sizeof(counters)));
	assert_int_equal(counters[1], 2);
	dpu_fifo_link_free(&in);
	assert_fails(dpu_fifo_push_xfer(set, &in, DPU_XFER_DEFAULT), DPU_ERR_INVALID_DPU_SET,
		     "not linked");
}

LIBRARY_TEST(a_matrix_moves_elements_too_and_a_count_is_not_trusted)
{
	struct dpu_set_t set = take_dpus(9, NULL), dpu = nth_dpu(set, 7);
	struct dpu_rank_t *rank = set.list.ranks[0];
	struct dpu_transfer_matrix matrix = {};
	struct dpu_fifo_link_t in, back;
	u64 value = 77, ring[DEPTH];

	load_text(set, DOUBLER);
	assert_ok(dpu_link_input_fifo(set, &in, "in"));
	assert_ok(dpu_link_output_fifo(set, &back, "in"));
	dpu_transfer_matrix_add_dpu(dpu.dpu, &matrix, &value);
	assert_ok(dpu_copy_to_wram_fifo(rank, get_rank_fifo(&in, rank), &matrix));
	dpu_transfer_matrix_add_dpu(dpu.dpu, &matrix, ring);
	assert_ok(dpu_copy_from_wram_fifo(rank, get_rank_fifo(&back, rank), &matrix));
	assert_int_equal(get_fifo_size(&back, dpu), 1);
	assert_int_equal(*(u64 *)get_fifo_elem(&back, dpu, (u8 *)ring, 0), 77);

	assert_ok(dpu_copy_to(dpu, "in", 8, &(u64){ 5000 }, sizeof(u64)));
	assert_ok(dpu_copy_from_wram_fifo(rank, get_rank_fifo(&back, rank), &matrix));
	assert_int_equal(get_fifo_size(&back, dpu), DEPTH);
	dpu_fifo_link_free(&in);
	dpu_fifo_link_free(&back);
}

LIBRARY_TEST(a_fifo_must_be_in_wram_and_of_a_possible_shape)
{
	static const u32 shapes[][2] = {
		{ 11, 8 }, { 0, 12 }, { 0, 0 }, { 3, 8 }, { 10, 1U << 31 }
	};
	struct dpu_set_t set = take_dpus(1, NULL);
	struct dpu_fifo_link_t link;

	load_text(set, DOUBLER ".section .mram; far: .zero 32\n");
	assert_fails(dpu_link_input_fifo(set, &link, "none"), DPU_ERR_UNKNOWN_SYMBOL, "none");
	assert_fails(dpu_link_input_fifo(set, &link, "far"), DPU_ERR_INVALID_WRAM_ACCESS, "far");
	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		assert_ok(dpu_copy_to(set, "out", 24, shapes[i], sizeof(shapes[i])));
		assert_fails(dpu_link_output_fifo(set, &link, "out"), DPU_ERR_INVALID_WRAM_ACCESS,
			     "elements of");
	}
}
