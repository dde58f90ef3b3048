// SPDX-License-Identifier: MIT
/* dpu_inspect.h, and simCheck in the library. dpu-run.bats has each finding. */
#include <dpu_config.h>

#include "selftests/programs/support.h"

LIBRARY_TEST(a_running_dpu_can_be_inspected_and_carries_on)
{
	struct dpu_set_t set = take_dpus(2, NULL), dpu = nth_dpu(set, 1);
	struct dpu_inspect_state seen = { .size = sizeof(seen) };
	u32 offset;

	load_text(set, ".section .dpu_host; go: .long 0; ready: .long 0; out: .long 0\n"
		       ".text; .globl wait; move r9, 0x1234; sw zero, ready, 1\n"
		       "wait: lw r0, zero, go; jz r0, wait; sw zero, out, r9; stop\n");
	assert_ok(dpu_launch(set, DPU_ASYNCHRONOUS));
	wait_for(dpu, "ready");

	assert_ok(dpu_inspect_get_state(dpu, &seen));
	assert_int_equal(seen.fault, DPU_INSPECT_NO_FAULT);
	assert_int_equal(seen.nr_tasklets, is_v1b(set) ? 16 : 24);
	assert_true(seen.tasklets[0].running && !seen.tasklets[1].running);
	assert_int_equal(seen.tasklets[0].registers[9], 0x1234);
	assert_string_equal(dpu_inspect_function(dpu_get_program(dpu.dpu), seen.tasklets[0].pc,
						 &offset),
			    "wait");
	assert_in_range(offset, 0, 1);

	assert_ok(dpu_copy_to_wram_for_rank(set.list.ranks[0], 0, &(u32){ 1 }, 1));
	assert_ok(dpu_sync(set));
	assert_int_equal(read_number(dpu, "out"), 0x1234);
}

LIBRARY_TEST(a_shorter_structure_is_not_overrun)
{
	struct dpu_set_t set = take_dpus(1, NULL);
	struct dpu_inspect_state seen = { .size = 8, .fault = 99, .fault_tasklet = 99 };

	assert_fails(dpu_inspect_get_state(set, &seen), DPU_ERR_INVALID_DPU_SET, "single DPU");
	assert_ok(dpu_inspect_get_state(nth_dpu(set, 0), &seen));
	assert_int_equal(seen.fault, DPU_INSPECT_NO_FAULT);
	assert_int_equal(seen.fault_tasklet, 99);
}

LIBRARY_TEST(counts_are_of_the_program_alone_and_need_the_simulator)
{
	static u64 executions[DPU_INSPECT_MAX_INSTRUCTIONS];
	const struct dpu_inspect_watch watch = {
		.size = sizeof(watch), .executions = memset(executions, 0, sizeof(executions))
	};
	struct dpu_set_t set = take_dpus(1, NULL), dpu = nth_dpu(set, 0);
	struct dpu_inspect_counts counts = { .size = sizeof(counts) };
	struct dpu_inspect_state seen = { .size = sizeof(seen) };

	if (!is_simulated(set)) {
		assert_fails(dpu_inspect_set_watch(dpu, &watch), DPU_ERR_INTERNAL, "simulator");
		assert_fails(dpu_inspect_get_counts(dpu, &counts), DPU_ERR_INTERNAL, "simulator");
		return;
	}
	load_text(set, "move r0, 10; 1: add r0, r0, -1, nz, 1b; stop\n");
	assert_ok(dpu_inspect_set_watch(dpu, &watch));
	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	assert_ok(dpu_inspect_get_state(dpu, &seen));
	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	assert_ok(dpu_inspect_get_counts(dpu, &counts));
	assert_int_equal(counts.instructions, 24);
	assert_memory_equal(executions, ((u64[]){ 2, 20, 2, 0 }), 4 * sizeof(u64));

	assert_ok(dpu_inspect_set_watch(dpu, NULL));
	assert_ok(dpu_reset_dpu(dpu.dpu));
	assert_ok(dpu_inspect_get_counts(dpu, &counts));
	assert_int_equal(counts.instructions, 0);
}

LIBRARY_TEST(a_finding_is_logged_once_with_its_place)
{
	struct dpu_set_t set = take_dpus(16, "simCheck=true");
	const char *text;

	if (!is_simulated(set))
		skip_because("only the simulator checks");
	load_text(
		set,
		".data; .quad 0; .text; .globl main; main: move r0, 0; move r1, 12; sdma r0, r1, 0; stop\n");
	begin_capture("warning");
	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	text = end_capture();
	assert_contains(text, "tasklet 0: DMA rounds the MRAM address 0xc down to 0x8 at main+2");
	assert_contains(text, "main+2 (test.s:1), in ");
	assert_ptr_equal(strchr(text, '\n'), strrchr(text, '\n'));
}

LIBRARY_TEST(a_race_is_logged_once_with_both_lines)
{
	struct dpu_set_t set = take_dpus(16, "simCheck=true");
	const char *text;

	if (!is_simulated(set))
		skip_because("only the simulator checks");
	load_text(set, ".set NR_TASKLETS, 2; .data; .quad 0; shared: .long 0; .text; .globl main\n"
		       "main: jnz id, 1f; boot id, 1\n"
		       "sw zero, shared, 1; stop\n"
		       "1: nop; nop\n"
		       "sw zero, shared, 2; stop\n");
	begin_capture("warning");
	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	text = end_capture();
	assert_contains(text, "tasklet 1: data race: writes WRAM address 0x8 at main+6 (test.s:5)");
	assert_contains(text, ", which tasklet 0 wrote at main+2 (test.s:3)");
	assert_ptr_equal(strchr(text, '\n'), strrchr(text, '\n'));
}

LIBRARY_TEST(lines_of_source_need_debugging_information)
{
	struct dpu_set_t set = take_dpus(1, NULL);
	struct executable *file = assemble(set, "nop\n\n\nstop\n");
	struct dpu_inspect_line line;
	struct dpu_program_t *program;

	assert_ok(dpu_load_from_memory(set, file->bytes, file->size, &program));
	/* The program must not depend on the caller's bytes. */
	*find_text(file, ".debug_line") = '_';
	assert_int_equal(dpu_inspect_lines(program, 1, &line, 1), 1);
	assert_string_equal(basename(line.file), "test.s");
	assert_int_equal(line.number, 4);
	assert_int_equal(dpu_inspect_lines(program, 1, &line, 0), 0);
	assert_int_equal(dpu_inspect_lines(program, 2, &line, 1), 0);
	assert_int_equal(dpu_inspect_lines(NULL, 1, &line, 1), 0);

	assert_ok(dpu_load_from_memory(set, file->bytes, file->size, &program));
	assert_int_equal(dpu_inspect_lines(program, 1, &line, 1), 0);
}
