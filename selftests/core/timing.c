// SPDX-License-Identifier: MIT
/* A thread issues every 11 cycles and the DPU every cycle. A DMA takes 77 or 61, plus bytes / 2. */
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

/* The cycles in which the pipeline fills and drains count too. */
CORE_TEST(a_round_takes_eleven_cycles_or_one_for_each_thread)
{
	assert_int_equal(cycles_of(rig, 4, LOOP(9998)), 110000 + 3);
	assert_int_equal(cycles_of(rig, 11, LOOP(9998)), 110000 + 10);
	assert_int_equal(cycles_of(rig, 16, LOOP(9998)), 160000 + 10);
	assert_int_equal(rig_counts(rig).instructions, 160000);
}

CORE_TEST(transfers_take_turns_on_one_engine)
{
	assert_int_equal(cycles_of(rig, 1, "ldma zero, r0, 255"), 77 + 1024 + 11);
	assert_int_equal(cycles_of(rig, 1, "sdma zero, r0, 0"), 61 + 4 + 11);
	assert_in_range(cycles_of(rig, 8, "ldma zero, r0, 255"), 8 * 1101, 8 * 1101 + 11);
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
