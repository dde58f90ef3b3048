// SPDX-License-Identifier: MIT
/* A fault explains itself, and stays as it was. */
#include <dpu_config.h>
#include <dpu_runner.h>

#include "selftests/programs/support.h"

/* Tasklet 2 calls `culprit`. Tasklet 1 spins, so a DPU that left its fault would never end. */
#define CALLS_CULPRIT                                                        \
	".set NR_TASKLETS, 3; .data; .quad 0; .text; .globl main, culprit\n" \
	"main: jeq id, 2, 1f; boot id, 1; jeq id, 1, .; stop\n"              \
	"1: call r23, culprit; stop\n"                                       \
	"culprit: "

struct example {
	const char *code;
	enum dpu_inspect_fault fault;
	const char *explanation;
};

static void assert_explained(const struct example *examples, size_t count)
{
	struct dpu_set_t set = take_dpus(1, NULL), dpu = nth_dpu(set, 0);

	for (const struct example *example = examples; example < examples + count; example++) {
		struct dpu_inspect_state seen = { .size = sizeof(seen) };
		char text[512];

		snprintf(text, sizeof(text), CALLS_CULPRIT "%s\n", example->code);
		load_text(set, text);
		assert_fails(dpu_launch(set, DPU_SYNCHRONOUS), DPU_ERR_DPU_FAULT,
			     example->explanation);
		snprintf(text, sizeof(text),
			 "DPU %u.%u.%u, tasklet 2: ", dpu_get_id(dpu.dpu) >> 16 & 0xfff,
			 dpu_get_slice_id(dpu.dpu), dpu_get_member_id(dpu.dpu));
		assert_detail(text);
		assert_detail(", called from main+4");

		/* The chip tells of a fault once, and the second look must still agree. */
		assert_ok(dpu_inspect_get_state(dpu, &seen));
		assert_int_equal(seen.fault, example->fault);
		assert_int_equal(seen.fault_tasklet, 2);
		assert_int_equal(seen.fault_caller, 4);
		assert_contains(seen.explanation, example->explanation);
		assert_ok(dpu_reset_dpu(dpu.dpu));
	}
}

LIBRARY_TEST(the_faults_of_the_runtime_have_names)
{
	static const struct example examples[] = {
		{ "bkp", DPU_INSPECT_FAULT_INSTRUCTION, "breakpoint (fault 0) at culprit+0" },
		{ "fault 1", DPU_INSPECT_FAULT_INSTRUCTION,
		  "heap exhausted (fault 1) at culprit+0" },
		{ "nop; fault 2", DPU_INSPECT_FAULT_INSTRUCTION,
		  "division by zero (fault 2) at culprit+1" },
		{ "nop; label: nop; fault 3", DPU_INSPECT_FAULT_INSTRUCTION,
		  "failed assertion (fault 3) at culprit+2" },
		{ "fault 1234", DPU_INSPECT_FAULT_INSTRUCTION, ": fault 1234 at culprit+0" },
	};

	assert_explained(examples, ARRAY_SIZE(examples));
}

LIBRARY_TEST(a_bad_address_is_given)
{
	static const struct example examples[] = {
		{ "move r0, 0x10000; lw r1, r0, 8", DPU_INSPECT_BAD_ADDRESS,
		  "bad address (4-byte load at 0x10008 is outside the 6" },
		{ "sd id2, 0, d0", DPU_INSPECT_BAD_ADDRESS,
		  "bad address (8-byte store at 0x4 is misaligned) at culprit+0" },
		{ "move r0, 0x80010; lw r1, s0, 0", DPU_INSPECT_BAD_ADDRESS,
		  "bad address (through a bounded pointer) at culprit+1" },
		{ "nop; .quad 0", DPU_INSPECT_UNDEFINED_INSTRUCTION,
		  "undefined instruction 0 at culprit+1" },
	};

	assert_explained(examples, ARRAY_SIZE(examples));
}

LIBRARY_TEST(a_bad_dma_names_the_memory_that_it_left)
{
	static const struct example examples[] = {
		{ "move r0, 0; move r1, 0x3fffff8; ldma r0, r1, 1", DPU_INSPECT_BAD_DMA,
		  "bad DMA (16 bytes at 0x3fffff8 pass the end of the 67108864 bytes of MRAM)" },
		{ "move r0, 0x0200fff8; move r1, 0; sdma r0, r1, 0", DPU_INSPECT_BAD_DMA,
		  "bad DMA (24 bytes at 0xfff8 pass the end of the 6" },
		{ "move r0, 0x8000; move r1, 0; ldmai r0, r1, 0", DPU_INSPECT_BAD_DMA,
		  "bytes of IRAM) at culprit+2" },
	};

	assert_explained(examples, ARRAY_SIZE(examples));
}

LIBRARY_TEST(explaining_leaves_the_fault_and_the_memories_in_place)
{
	struct dpu_set_t set = take_dpus(1, NULL), dpu = nth_dpu(set, 0);
	u32 wram[2][1024];
	u64 iram[2][128], seed = test_seed();
	bool running, fault;

	random_fill(&seed, wram[0], sizeof(wram[0]));
	load_text(set, CALLS_CULPRIT "lw r0, one, 0; .fill 128, 8, 0x123456789abc\n");
	assert_ok(dpu_copy_to_wram_for_dpu(dpu.dpu, 0, wram[0], ARRAY_SIZE(wram[0])));
	assert_ok(dpu_copy_from_iram_for_dpu(dpu.dpu, iram[0], 0, ARRAY_SIZE(iram[0])));
	assert_fails(dpu_launch(set, DPU_SYNCHRONOUS), DPU_ERR_DPU_FAULT, "misaligned");

	assert_ok(dpu_poll_dpu(dpu.dpu, &running, &fault));
	assert_true(fault && !running);
	assert_ok(dpu_copy_from_wram_for_dpu(dpu.dpu, wram[1], 0, ARRAY_SIZE(wram[1])));
	assert_ok(dpu_copy_from_iram_for_dpu(dpu.dpu, iram[1], 0, ARRAY_SIZE(iram[1])));
	assert_memory_equal(wram[0], wram[1], sizeof(wram[0]));
	assert_memory_equal(iram[0], iram[1], sizeof(iram[0]));
	assert_fails(dpu_launch(set, DPU_SYNCHRONOUS), DPU_ERR_DPU_FAULT, "at culprit+0");
}

LIBRARY_TEST(a_few_faults_are_explained_and_the_rest_counted)
{
	struct dpu_set_t set = take_dpus(8, NULL), healthy = nth_dpu(set, 0);
	bool done, fault;

	load_text(set, ".section .dpu_host; bad: .long 1; out: .long 0\n"
		       ".text; lw r0, zero, bad; jz r0, 1f; fault 3; 1: sw zero, out, 7; stop\n");
	write_variable(healthy, "bad", 0);
	assert_ok(dpu_boot_rank(set.list.ranks[0]));
	assert_ok(dpu_status(set, &done, &fault));
	assert_fails(dpu_launch(set, DPU_SYNCHRONOUS), DPU_ERR_DPU_FAULT, "and 4 more");
	assert_ok(dpu_status(healthy, &done, &fault));
	assert_true(done && !fault);
	assert_int_equal(read_number(healthy, "out"), 7);
}
