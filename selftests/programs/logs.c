// SPDX-License-Identifier: MIT
/* Reading the log of a DPU. formats.c has the conversions. */
#include <dpu_log.h>
#include <dpu_log_internals.h>

#include "selftests/programs/support.h"

/* Logs printf("n=%02x\n", 10), and then runs until `hold` is 0. */
#define PRINTS                                                                  \
	".data; __stdout_buffer_state: .quad 0\n"                               \
	"record: .ascii \"%s%02x%s\\0n=\\0\"; .byte 10, 0, 0, 0, 10; .zero 7\n" \
	".section .dpu_host; hold: .long 0; ready: .long 0\n"                   \
	".section .mram.noinit; __stdout_buffer: .zero 64\n"                    \
	".text; move r0, record; move r1, __stdout_buffer; sdma r0, r1, 2\n"    \
	"sw zero, __stdout_buffer_state, 24; sw zero, ready, 1\n"               \
	"1: lw r0, zero, hold; jnz r0, 1b; stop\n"

#define STATE_WORD 0
#define HOLD_WORD 8

static char text[256];

static dpu_error_t read_log(struct dpu_set_t dpu, bool heading)
{
	FILE *stream = fmemopen(memset(text, 0, sizeof(text)), sizeof(text), "w");
	dpu_error_t error = heading ? dpu_log_read(dpu, stream) :
				      dpulog_read_for_dpu(dpu.dpu, stream);

	fclose(stream);
	return error;
}

/* The last of @count, after a run. */
static struct dpu_set_t printing_dpu(u32 count)
{
	struct dpu_set_t set = take_dpus(count, NULL);

	load_text(set, PRINTS);
	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	return nth_dpu(set, count - 1);
}

static void assert_heading_then(struct dpu_set_t dpu, const char *rest)
{
	char expected[sizeof(text)];

	sprintf(expected, "=== DPU#0x%x ===\n%s",
		dpu_get_rank_id(dpu_get_rank(dpu.dpu)) << 16 | dpu_get_slice_id(dpu.dpu) << 8 |
			dpu_get_member_id(dpu.dpu),
		rest);
	assert_string_equal(text, expected);
}

LIBRARY_TEST(a_log_is_read_with_or_without_a_heading_and_stays)
{
	struct dpu_set_t dpu = printing_dpu(10);

	assert_ok(read_log(dpu, true));
	assert_heading_then(dpu, "n=0a\n");
	assert_ok(read_log(dpu, false));
	assert_string_equal(text, "n=0a\n");
}

LIBRARY_TEST(a_rank_has_no_log)
{
	struct dpu_set_t set = take_dpus(1, NULL);

	load_text(set, PRINTS);
	assert_fails(read_log(set, true), DPU_ERR_INVALID_DPU_SET, "single DPU");
	assert_string_equal(text, "");
}

LIBRARY_TEST(no_program_or_no_printf_is_a_missing_context_after_the_heading)
{
	struct dpu_set_t set = take_dpus(1, NULL), dpu = nth_dpu(set, 0);

	assert_fails(read_log(dpu, true), DPU_ERR_LOG_CONTEXT_MISSING, "no program");
	assert_heading_then(dpu, "");
	load_text(set, ".data; __stdout_buffer_state: .quad 0; .text; stop\n");
	assert_fails(read_log(dpu, true), DPU_ERR_LOG_CONTEXT_MISSING, "never prints");
	assert_heading_then(dpu, "");
}

LIBRARY_TEST(a_log_that_wrapped_gives_no_text)
{
	struct dpu_set_t dpu = printing_dpu(10);

	assert_ok(dpu_copy_to_wram_for_dpu(dpu.dpu, STATE_WORD, (u32[]){ 24, 1 }, 2));
	assert_fails(read_log(dpu, false), DPU_ERR_LOG_BUFFER_TOO_SMALL, "64 bytes");
	assert_string_equal(text, "");
}

LIBRARY_TEST(the_length_that_a_dpu_claims_is_not_trusted)
{
	struct dpu_set_t dpu = printing_dpu(10);

	assert_ok(dpu_copy_to_wram_for_dpu(dpu.dpu, STATE_WORD, &(u32){ 65 }, 1));
	assert_fails(read_log(dpu, false), DPU_ERR_LOG_FORMAT, "65 bytes used of 64");
	assert_ok(dpu_copy_to_wram_for_dpu(dpu.dpu, STATE_WORD, &(u32){ 13 }, 1));
	assert_fails(read_log(dpu, false), DPU_ERR_LOG_FORMAT, "inside an argument");
	assert_string_equal(text, "n=");
}

LIBRARY_TEST(while_the_rank_runs_only_an_empty_log_can_be_read)
{
	struct dpu_set_t set = take_dpus(3, NULL), printed = nth_dpu(set, 0),
			 running = nth_dpu(set, 1);

	load_text(set, PRINTS);
	assert_ok(dpu_launch(printed, DPU_SYNCHRONOUS));
	write_variable(running, "hold", 1);
	assert_ok(dpu_launch(running, DPU_ASYNCHRONOUS));
	wait_for(running, "ready");

	assert_fails(read_log(printed, false), DPU_ERR_MRAM_BUSY, "MRAM");
	assert_ok(read_log(nth_dpu(set, 2), false));
	assert_string_equal(text, "");

	assert_ok(dpu_copy_to_wram_for_dpu(running.dpu, HOLD_WORD, &(u32){ 0 }, 1));
	assert_ok(dpu_sync(set));
	assert_ok(read_log(running, false));
	assert_string_equal(text, "n=0a\n");
}

static dpu_error_t fail_second_call(void *calls, const char *format __attribute__((unused)), ...)
{
	return ++*(int *)calls == 2 ? DPU_ERR_DRIVER : DPU_OK;
}

LIBRARY_TEST(a_failure_to_print_ends_the_read)
{
	struct dpu_set_t dpu = printing_dpu(10);
	FILE *unwritable = fopen("/dev/null", "r");
	int calls = 0;

	assert_int_equal(dpulog_read_for_dpu_(dpu.dpu, fail_second_call, &calls), DPU_ERR_DRIVER);
	assert_int_equal(calls, 2);
	assert_fails(dpu_log_read(dpu, unwritable), DPU_ERR_SYSTEM, "cannot write");
	fclose(unwritable);
}
