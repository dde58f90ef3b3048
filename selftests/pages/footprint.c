// SPDX-License-Identifier: MIT
/* A whole simulated server fits a laptop, for as long as its DPUs hold the same data. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "selftests/library/fixture.h"

#define MIB (1L << 20)
#define INPUT_SIZE (8 * MIB)
#define SERVER "backend=simulator,simRanks=40"

static long resident_mib(void)
{
	FILE *file = fopen("/proc/self/statm", "r");
	long pages;

	assert_non_null(file);
	assert_int_equal(fscanf(file, "%*d %ld", &pages), 1);
	fclose(file);
	return pages * getpagesize() / MIB;
}

static void assert_grown_by_at_most(long before, long limit)
{
	long growth = resident_mib() - before;

	if (growth > limit)
		fail_msg("%ld MiB more are resident, where %ld should do", growth, limit);
}

static u32 *counting_input(void)
{
	u32 *input = take_memory(INPUT_SIZE);

	for (u32 i = 0; i < INPUT_SIZE / sizeof(*input); i++)
		input[i] = i;
	return input;
}

static void push_one_buffer(struct dpu_set_t set, void *buffer)
{
	struct dpu_set_t dpu;

	DPU_FOREACH(set, dpu)
		assert_ok(dpu_prepare_xfer(dpu, buffer));
	assert_ok(dpu_push_xfer(set, DPU_XFER_TO_DPU, "input", 0, INPUT_SIZE, DPU_XFER_DEFAULT));
}

LIBRARY_TEST(a_broadcast_to_a_server_is_stored_once)
{
	struct dpu_set_t set = take_dpus(DPU_ALLOCATE_ALL, SERVER), dpu;
	u32 *input = counting_input();
	long before;

	assert_int_equal(count_dpus(set), 2560);
	load_program(set, "selftests/pages/reader");
	before = resident_mib();
	assert_ok(dpu_broadcast_to(set, "input", 0, input, 64 << 10, DPU_XFER_DEFAULT));
	assert_grown_by_at_most(before, 4);

	/* The data once, and for each DPU 16 KiB of page table. Once for each rank would be 320. */
	assert_ok(dpu_broadcast_to(set, "input", 0, input, INPUT_SIZE, DPU_XFER_DEFAULT));
	assert_grown_by_at_most(before, 8 + 40 + 16);

	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	DPU_FOREACH(set, dpu) {
		u32 words[4];

		assert_ok(dpu_copy_from(dpu, "input", 0, words, sizeof(words)));
		assert_memory_equal(words, ((u32[]){ INPUT_SIZE / 4 - 2 + 7, 0, 2, 3 }),
				    sizeof(words));
	}
	assert_grown_by_at_most(0, 512);
}

LIBRARY_TEST(so_are_a_program_and_one_buffer_that_is_prepared_for_all)
{
	struct dpu_set_t set = take_ranks(8, SERVER);
	u32 *input = counting_input(), words[2];
	long before = resident_mib();

	/* A copy of its 64 KiB table for each DPU would be 32 MiB. */
	load_program(set, "selftests/pages/reader");
	assert_grown_by_at_most(before, 16);
	push_one_buffer(set, input);
	assert_grown_by_at_most(before, 16 + 8 + 8 + 8);
	assert_ok(dpu_copy_from(nth_dpu(set, 300), "input", 4 * 5000, words, sizeof(words)));
	assert_memory_equal(words, ((u32[]){ 5000, 5001 }), sizeof(words));
}

LIBRARY_TEST(zeros_cost_nothing)
{
	struct dpu_set_t set = take_ranks(1, SERVER), dpu;
	u8 *buffer = take_memory(INPUT_SIZE);
	long before;

	load_program(set, "selftests/pages/reader");
	memset(buffer, 1, INPUT_SIZE);
	assert_ok(dpu_copy_from(nth_dpu(set, 0), "input", 0, buffer, INPUT_SIZE));
	before = resident_mib();
	DPU_FOREACH(set, dpu)
		assert_ok(dpu_copy_to(dpu, "input", 0, buffer, INPUT_SIZE));
	assert_grown_by_at_most(before, 2);
}
