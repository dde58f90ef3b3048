// SPDX-License-Identifier: MIT
/* dpu_debug.h and dpu_custom.h. */
#include <dpu_custom.h>
#include <dpu_debug.h>
#include <dpu_runner.h>

#include "selftests/programs/support.h"

/* Tasklet 3 takes lock 5 and faults at 5, with 77 in r9. Past the fault it stores r9. */
#define FAULTING                                                                           \
	".section .dpu_host; out: .long 0\n"                                               \
	".text; jnz id, 1f; boot id, 3; stop; 1: move r9, 77; acquire zero, 5, true, 2f\n" \
	"2: fault 42; sw zero, out, r9; stop\n"

/* Tasklet 0 has 7 in r9, and loops at 2 and 3 until the host sets `go`. */
#define WAITING                                                                 \
	".section .dpu_host; go: .long 0; ready: .long 0; out: .long 0\n"       \
	".text; move r9, 7; sw zero, ready, 1; 1: lw r0, zero, go; jz r0, 1b\n" \
	"sw zero, out, r9; stop\n"

static struct dpu_set_t faulted_dpu(void)
{
	struct dpu_set_t dpu = nth_dpu(take_dpus(1, NULL), 0);

	load_text(dpu, FAULTING);
	assert_error(dpu_launch(dpu, DPU_SYNCHRONOUS), DPU_ERR_DPU_FAULT);
	return dpu;
}

static void assert_state(struct dpu_set_t dpu, bool should_run, bool should_be_in_fault)
{
	bool running, fault;

	assert_ok(dpu_poll_dpu(dpu.dpu, &running, &fault));
	assert_int_equal(fault, should_be_in_fault);
	if (!fault)
		assert_int_equal(running, should_run);
}

LIBRARY_TEST(a_fault_is_read_into_a_context_whose_lengths_are_unset)
{
	struct dpu_set_t dpu = faulted_dpu();
	struct dpu_context_t context;

	assert_ok(dpu_context_fill_from_rank(&context, dpu_get_rank(dpu.dpu)));
	assert_int_equal(context.info.nr_threads, is_v1b(dpu) ? 16 : 24);
	memset(&context.info, 0, sizeof(context.info));

	assert_ok(dpu_initialize_fault_process_for_dpu(dpu.dpu, &context, 0));
	assert_true(context.bkp_fault && !context.mem_fault && !context.dma_fault);
	assert_int_equal(context.bkp_fault_thread_index, 3);
	assert_int_equal(context.bkp_fault_id, 42);
	assert_int_equal(context.pcs[3], 5);
	assert_int_equal(context.nr_of_running_threads, 1);
	assert_int_equal(context.scheduling[3], 0);
	assert_int_equal(context.scheduling[0], 0xff);

	assert_ok(dpu_extract_context_for_dpu(dpu.dpu, &context));
	assert_int_equal(context.registers[3 * 24 + 9], 77);
	assert_true(context.atomic_register[5] && !context.atomic_register[4]);
	assert_state(dpu, false, true);
	dpu_free_dpu_context(&context);
	dpu_free_dpu_context(NULL);
}

LIBRARY_TEST(a_tasklet_repeats_its_fault_until_it_is_moved_on)
{
	struct dpu_set_t dpu = faulted_dpu();
	struct dpu_context_t context;

	assert_ok(dpu_context_fill_from_rank(&context, dpu_get_rank(dpu.dpu)));
	assert_ok(dpu_initialize_fault_process_for_dpu(dpu.dpu, &context, 0));
	assert_ok(dpu_finalize_fault_process_for_dpu(dpu.dpu, &context));
	assert_error(dpu_sync(dpu), DPU_ERR_DPU_FAULT);

	assert_ok(dpu_initialize_fault_process_for_dpu(dpu.dpu, &context, 0));
	assert_ok(dpu_extract_context_for_dpu(dpu.dpu, &context));
	context.pcs[3]++;
	context.registers[3 * 24 + 9] += 1000;
	assert_ok(dpu_restore_context_for_dpu(dpu.dpu, &context));
	assert_state(dpu, false, true);
	assert_ok(dpu_finalize_fault_process_for_dpu(dpu.dpu, &context));
	assert_ok(dpu_sync(dpu));
	assert_int_equal(read_number(dpu, "out"), 1077);
	dpu_free_dpu_context(&context);
}

LIBRARY_TEST(a_running_dpu_is_read_then_stopped_then_resumed)
{
	struct dpu_set_t dpu = nth_dpu(take_dpus(1, NULL), 0);
	struct dpu_context_t context;
	const dpuword_t go = 1;

	load_text(dpu, WAITING);
	assert_ok(dpu_context_fill_from_rank(&context, dpu_get_rank(dpu.dpu)));
	assert_ok(dpu_boot_dpu(dpu.dpu));
	wait_for(dpu, "ready");
	assert_ok(dpu_extract_pcs_for_dpu(dpu.dpu, &context));
	assert_in_range(context.pcs[0], 2, 3);
	assert_ok(dpu_extract_context_for_dpu(dpu.dpu, &context));
	assert_int_equal(context.registers[9], 7);
	assert_state(dpu, true, false);

	assert_ok(dpu_initialize_fault_process_for_dpu(dpu.dpu, &context, 0));
	assert_state(dpu, false, false);
	assert_ok(dpu_copy_to(dpu, "go", 0, &go, sizeof(go)));
	assert_int_equal(read_number(dpu, "out"), 0);
	assert_ok(dpu_finalize_fault_process_for_dpu(dpu.dpu, &context));
	assert_ok(dpu_sync(dpu));
	assert_int_equal(read_number(dpu, "out"), 7);
	dpu_free_dpu_context(&context);
}

LIBRARY_TEST(a_context_that_makes_no_sense_is_refused_and_changes_nothing)
{
	struct dpu_set_t dpu = faulted_dpu();
	struct dpu_context_t context;

	assert_ok(dpu_context_fill_from_rank(&context, dpu_get_rank(dpu.dpu)));
	context.pcs[1] = 0x8000;
	assert_fails(dpu_restore_context_for_dpu(dpu.dpu, &context), DPU_ERR_INVALID_IRAM_ACCESS,
		     "program counter");
	context.scheduling[1] = 200;
	assert_fails(dpu_finalize_fault_process_for_dpu(dpu.dpu, &context),
		     DPU_ERR_INVALID_THREAD_ID, "turn");
	assert_state(dpu, false, true);
	assert_ok(dpu_extract_pcs_for_dpu(dpu.dpu, &context));
	assert_int_equal(context.pcs[3], 5);
	dpu_free_dpu_context(&context);
}

/* Projects that copy the vendor's private definition of the structure read this member. */
LIBRARY_TEST(a_dpu_starts_with_the_pointer_to_its_rank)
{
	struct dpu_t *dpu = nth_dpu(take_dpus(1, NULL), 0).dpu;

	assert_ptr_equal(*(struct dpu_rank_t **)dpu, dpu_get_rank(dpu));
}

LIBRARY_TEST(a_custom_command_that_asks_for_a_report_says_once_that_there_is_none)
{
	struct dpu_t *dpu = nth_dpu(take_dpus(1, NULL), 0).dpu;

	begin_capture("warning");
	assert_ok(dpu_custom_for_rank(dpu_get_rank(dpu), DPU_COMMAND_ALL_PREEXECUTION, NULL));
	for (int i = 0; i < 2; i++)
		assert_ok(dpu_custom_for_dpu(dpu, DPU_COMMAND_SYSTEM_REPORT, "report"));
	assert_string_equal(
		end_capture(),
		"libdpu: DPU_COMMAND_SYSTEM_REPORT has no effect; use dpu-run --stats or --trace, or dpu_inspect.h\n");
	assert_fails(dpu_custom_for_dpu(dpu, 99, NULL), DPU_ERR_INTERNAL, "no custom command 99");
}
