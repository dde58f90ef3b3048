// SPDX-License-Identifier: MIT
/* The timing of docs/simulator.md, and the measurements on DIMMs that it must come close to. */
#include <stdio.h>

#include "selftests/core/rig.h"

/* With a `stop` after it, n + 2 instructions. */
#define LOOP(n) "move r9, " #n "; add r9, r9, -1, nz, .; "

static u64 cycles_of(struct rig *rig, unsigned int threads, const char *program)
{
	rig_load(rig, "%s", program);
	for (unsigned int thread = 0; thread < threads; thread++)
		dpu_core_boot(rig->core, thread);
	rig_finish(rig);
	return rig_counts(rig).cycles;
}

CORE_TEST(one_thread_takes_eleven_cycles_an_instruction)
{
	assert_int_equal(cycles_of(rig, 1, LOOP(9998)), 110000);
	assert_int_equal(rig_counts(rig).instructions, 10000);
	rig_launch(rig);
	assert_int_equal(rig_counts(rig).cycles, 220000);
}

CORE_TEST(a_round_takes_eleven_cycles_or_one_for_each_thread)
{
	assert_int_equal(cycles_of(rig, 4, LOOP(9998)), 110000);
	assert_int_equal(cycles_of(rig, 11, LOOP(9998)), 110000);
	assert_int_equal(cycles_of(rig, 16, LOOP(9998)), 160000);
	assert_int_equal(rig_counts(rig).instructions, 160000);
}

CORE_TEST(transfers_take_turns_on_one_engine)
{
	assert_int_equal(cycles_of(rig, 1, "ldma zero, r0, 0"), 77 + 4 + 11);
	assert_int_equal(cycles_of(rig, 1, "sdma zero, r0, 0"), 61 + 4 + 11);
	assert_int_equal(cycles_of(rig, 1, "ldma zero, r0, 31"), 77 + 128 + 11);
	/* 2 * 38.1 + 2048 * 0.545 */
	assert_int_equal(cycles_of(rig, 1, "ldma zero, r0, 255"), 1192 + 11);
	assert_int_equal(cycles_of(rig, 8, "sdma zero, r0, 255"), 8 * 1192 + 11);
}

#define assert_within_5_percent(value, measured) \
	assert_float_equal((value), (measured), 0.05 * (measured))

#define PASSES 200

/* Of a loop around @copies of @instruction. */
static double cycles_per_pass(struct rig *rig, unsigned int threads, unsigned int copies,
			      const char *instruction)
{
	char program[160];

	snprintf(program, sizeof(program),
		 "move r1, %u; again: .rept %u; %s; .endr; add r1, r1, -1, nz, again", PASSES,
		 copies, instruction);
	return (double)cycles_of(rig, threads, program) / PASSES;
}

CORE_TEST(a_busy_dma_engine_has_the_measured_rate)
{
	static const u32 sizes[] = { 8, 64, 256, 512, 1024, 1032, 2048 };
	char read[32];

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		snprintf(read, sizeof(read), "ldma zero, r0, %u", sizes[i] / 8 - 1);
		for (unsigned int threads = 4; threads <= 16; threads *= 2)
			assert_within_5_percent(cycles_per_pass(rig, threads, 1, read) / threads,
						(sizes[i] > 1024 ? 76.2 : 38.1) + 0.545 * sizes[i]);
	}
}

CORE_TEST(the_mram_address_makes_no_difference)
{
	assert_int_equal(cycles_of(rig, 4, ".rept 50; ldma zero, r0, 7; add r0, r0, 64; .endr"),
			 cycles_of(rig, 4, ".rept 50; ldma zero, r0, 7; add r0, r0, 65536; .endr"));
}

CORE_TEST(instructions_take_the_measured_time)
{
	static const struct {
		const char *instruction;
		double cycles;
	} rows[] = {
		{ "add r4, r6, r8", 20.8 },	   { "sub r10, r6, r8", 20.8 },
		{ "lsl_add r4, r6, r8, 2", 20.8 }, { "add r4, r4, r5", 11.0 },
		{ "add r4, r5, r7", 11.0 },	   { "add r4, r5, r6", 11.0 },
		{ "lw r4, r6, 0", 11.0 },	   { "sw r6, 0, r4", 11.0 },
		{ "ld d4, r6, 0", 11.0 },	   { "sd r6, 0, d4", 11.0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		assert_within_5_percent(cycles_per_pass(rig, 1, 8, rows[i].instruction) / 9,
					rows[i].cycles);
}

/* Each is followed by a stop, which takes one slot. */
CORE_TEST(only_three_different_registers_of_one_parity_take_a_second_slot)
{
	assert_int_equal(cycles_of(rig, 1, "xor r5, r7, r23"), 3 * 11);
	assert_int_equal(cycles_of(rig, 16, "add r0, r2, r4, z, . + 1"), 3 * 16);
	assert_int_equal(rig_counts(rig).instructions, 2 * 16);
	assert_int_equal(cycles_of(rig, 1, "add r4, r4, r6"), 2 * 11);
	assert_int_equal(cycles_of(rig, 1, "add r4, r6, r6"), 2 * 11);
	assert_int_equal(cycles_of(rig, 1, "add r4, id, r6"), 2 * 11);
	assert_int_equal(cycles_of(rig, 1, "sub zero, r2, r6, z, . + 1"), 2 * 11);
}

static u32 counter_after_short_loop(struct rig *rig, unsigned int threads, unsigned int request)
{
	char program[160];

	snprintf(program, sizeof(program),
		 "move r0, %u; time_cfg r0; move r1, 1000; again: add r2, r2, 1; "
		 "add r1, r1, -1, nz, again; time r0; sw zero, 0, r0",
		 request);
	cycles_of(rig, threads, program);
	return 16 * dpu_core_read_wram(rig->core, 0);
}

CORE_TEST(a_short_loop_gives_the_measured_counter_readings)
{
	for (unsigned int threads = 1; threads <= 4; threads++) {
		assert_within_5_percent(counter_after_short_loop(rig, threads, 3), 22128);
		assert_within_5_percent(counter_after_short_loop(rig, threads, 5), 2016 * threads);
	}
}

CORE_TEST(other_threads_go_on_during_a_transfer)
{
	assert_in_range(cycles_of(rig, 2, "jz id, dma; " LOOP(197) "stop; dma: ldma zero, r0, 255"),
			2200, 2202);
}

CORE_TEST(a_thread_that_is_woken_starts_no_earlier)
{
	assert_in_range(cycles_of(rig, 1, LOOP(97) "jnz id, . + 2; boot one, 0"), 2200, 2201);
}

/* Each reading comes 1,600 instructions, or 17,600 cycles, after the request or reading before. */
#define CONFIGURE(request) "move r8, " #request "; time_cfg r7, r8; "
#define READ(rc) LOOP(1598) "time " #rc "; "
#define WAIT LOOP(1597)

CORE_TEST(the_counter_counts_in_sixteens)
{
	static const struct rig_case cases[] = {
		{ READ(r0), "r0=0" },
		{ CONFIGURE(3) READ(r0) READ(r1), "r0=1100 r1=2200" },
		{ CONFIGURE(5) READ(r0), "r0=100" },
		{ CONFIGURE(5) WAIT CONFIGURE(1) READ(r0), "r7=100 r0=100" },
		{ CONFIGURE(5) WAIT CONFIGURE(0) READ(r0), "r0=200" },
		{ CONFIGURE(5) WAIT CONFIGURE(2) READ(r0), "r0=1200" },
		{ CONFIGURE(5) WAIT CONFIGURE(6) READ(r0), "r0=100" },
		{ CONFIGURE(5) WAIT CONFIGURE(7) READ(r0), "r0=0" },
		{ CONFIGURE(5) LOOP(1598) "time.u d0, true, . + 2; move r3, 1",
		  "r0=0 r1=100 r3=0" },
		{ CONFIGURE(5) "add zero, one, 0, false; time r0", "r0=0 zf=0 cf=0" },
	};

	rig_run_cases(rig, cases, ARRAY_SIZE(cases));
}

CORE_TEST(the_counter_takes_in_every_thread)
{
	rig_run(rig, "jnz id, other; " CONFIGURE(5) "boot one, 0; stop; other: " READ(r0));
	rig_expect(rig, "t1 r0=100");
}

CORE_TEST(v1b_runs_two_counters_at_once)
{
	rig_run(rig, CONFIGURE(15) WAIT CONFIGURE(12) READ(r0) CONFIGURE(10) READ(r1));
	/* To v1A those requests mean: reset and stop, count instructions, count cycles. */
	rig_expect(rig, rig->config.chip->v1b ? "r0=100 r1=1100" : "r0=100 r1=1200");
}

/* Every store comes before any load. */
TEST(the_exact_schedule_runs_one_instruction_of_each_thread_in_turn)
{
	struct rig *rig = rig_create(RIG_EXACT);

	cycles_of(rig, 3, "sw_id zero, 0, 0; lw r0, zero, 0");
	rig_expect(rig, "r0=2 t1 r0=2 t2 r0=2");
	rig_destroy(rig);
}
