// SPDX-License-Identifier: MIT
/* Each silent bug is found, with its place. What correct programs do that looks alike is not. */
#include <stdio.h>

#include "selftests/core/rig.h"

#define STACK_TABLE 64
#define SCRATCH 256
/* Thread 1's stack; its neighbour's starts where it ends. */
#define STACK 1024
#define STACK_SIZE 128
#define FINISH "end: stop true, end; "

/* The host has written the first 64 bytes of MRAM. */
static void load_checked(struct rig *rig, const char *program)
{
	static const struct dpu_program_layout layout = {
		.stack_table = STACK_TABLE,
		.scratch = SCRATCH,
	};

	assert_true(dpu_core_observe(rig->core, NULL));
	rig_check(rig);
	rig->nr_findings = 0;
	rig_load(rig, "%s", program);
	dpu_core_write_wram(rig->core, STACK_TABLE / 4 + 2, STACK_SIZE);
	dpu_core_write_wram(rig->core, STACK_TABLE / 4 + 3, STACK);
	dpu_core_program_loaded(rig->core, &layout);
	dpu_core_mram_written(rig->core, 0, 64);
}

static void run_checked(struct rig *rig, const char *program)
{
	load_checked(rig, program);
	dpu_core_boot(rig->core, 1);
	rig_finish(rig);
}

static void expect_finding(struct rig *rig, const char *program, struct dpu_finding expected)
{
	run_checked(rig, program);
	if (rig->nr_findings != 1)
		fail_msg("%u findings in: %s", rig->nr_findings, program);
	assert_int_equal(rig->findings[0].kind, expected.kind);
	assert_int_equal(rig->findings[0].thread, expected.thread);
	assert_int_equal(rig->findings[0].pc, expected.pc);
	assert_int_equal(rig->findings[0].value, expected.value);
	assert_int_equal(dpu_core_faults(rig->core)->halted, expected.kind == DPU_FINDING_DEADLOCK);
}

#define expect_found(rig, program, what, ...) \
	expect_finding(rig, program,          \
		       (struct dpu_finding){ .kind = DPU_FINDING_##what, __VA_ARGS__ })

static void expect_clean(struct rig *rig, const char *program)
{
	run_checked(rig, program);
	if (rig->nr_findings || dpu_core_faults(rig->core)->halted)
		fail_msg("a finding or a fault in: %s", program);
}

#define ENTER "ld d22, id8, 64; "

CORE_TEST(a_stack_overflows)
{
	expect_found(rig, ENTER "add r22, r22, 64; add r22, r22, 72; sd r22, -8, d0",
		     STACK_OVERFLOW, 1, 2, 8);
	expect_found(rig, ENTER "add r22, r22, 120; sw r22, 8, r0", STACK_OVERFLOW, 1, 2, 4);
	expect_found(rig, ENTER "move r0, 40; deeper: add r22, r22, 16; add r0, r0, -1, nz, deeper",
		     STACK_OVERFLOW, 1, 2, 16);
	expect_clean(rig, ENTER "sd r22, 120, d22; add r22, r22, 128; add r22, r22, -128");
	expect_clean(rig, "move r22, 4096; add r22, r22, 4096; sw r22, 0, r0");
}

CORE_TEST(a_dma_address_is_rounded_down)
{
	expect_found(rig, "move r0, 12; ldma zero, r0, 1", MRAM_ROUNDED, 1, 1, 12);
	expect_found(rig, "move r0, 12; sdma zero, r0, 0", MRAM_ROUNDED, 1, 1, 12);
	expect_found(rig, "move r1, 0x01000024; ldma r1, r0, 0", WRAM_ROUNDED, 1, 1, 0x24);
	expect_clean(rig, "move r0, 8; move r1, 0x01000020; ldma r1, r0, 0");
	/* How the compiler reads an int in MRAM; but not through another thread's scratch. */
	expect_clean(rig, "move r0, 12; add r1, id8, 256; ldma r1, r0, 0; lw r2, r1, 4");
	expect_found(rig, "move r0, 12; move r1, 256; ldma r1, r0, 0", MRAM_ROUNDED, 1, 2, 12);
}

#define COPY_LOOP "again: sdma zero, r0, 15; add r0, r0, 128; add r2, r2, -1, nz, again"
#define COPY_FROM(address) "move r0, " #address "; move r2, 100; " COPY_LOOP

CORE_TEST(rounding_is_meant_by_a_thread_that_took_the_remainder)
{
	expect_clean(rig, "move r1, 5003; and r1, r1, 7; " COPY_FROM(5003));
	expect_clean(rig, "move r1, 5004; and zero, r1, 4, z, . + 1; " COPY_FROM(5012));
	/* A word of flags, changed in place: the remainder is that of the index, and comes late. */
	expect_clean(rig, "move r1, 3; add r0, r1, 16; ldma zero, r0, 0; and r2, r1, 7; "
			  "sb r2, 0, 1; sdma zero, r0, 0");
	expect_clean(rig, "move r1, 3; move r0, 8195; sdma zero, r0, 0; and r2, r1, 7; "
			  "ldma zero, r0, 0; and r2, r1, 7; sdma zero, r0, 0");
	expect_found(rig, "move r0, 19; ldma zero, r0, 0; and r2, one, 7", MRAM_ROUNDED, 1, 1, 19);
	expect_found(rig,
		     "move r0, 19; ldma zero, r0, 0; move r1, 20; add r1, r1, -1, nz, .; "
		     "and r2, r0, 7",
		     MRAM_ROUNDED, 1, 1, 19);
	expect_found(rig, "move r1, 5002; and r1, r1, 7; " COPY_FROM(5003), MRAM_ROUNDED, 1, 4,
		     5003);
	expect_found(rig, "move r1, 3; and r1, r1, 7; " COPY_FROM(5003), MRAM_ROUNDED, 1, 4, 5003);
	expect_found(rig, "move r1, 5003; and r1, r1, 1; " COPY_FROM(5003), MRAM_ROUNDED, 1, 4,
		     5003);
}

CORE_TEST(unwritten_mram_is_read)
{
	expect_found(rig, "move r0, 4096; ldma zero, r0, 3", UNWRITTEN_MRAM, 1, 1, 4096);
	expect_found(rig, "move r0, 48; ldma zero, r0, 3; lw r1, zero, 20", UNWRITTEN_MRAM, 1, 1,
		     64);
	expect_found(rig, "move r0, 4096; add r1, id8, 256; ldma r1, r0, 0; lw r2, r1, 0",
		     UNWRITTEN_MRAM, 1, 2, 4096);
	expect_clean(rig, "move r0, 4096; sdma zero, r0, 3; ldma zero, r0, 3; lw r1, zero, 28");
	/* A block that runs past the data, of which the rest is not used, or is replaced first. */
	expect_clean(rig, "move r0, 48; ldma zero, r0, 3; lw r1, zero, 12");
	expect_clean(rig, "move r0, 48; ldma zero, r0, 3; sw zero, 20, 0; lw r1, zero, 20");
	expect_clean(rig, "move r0, 48; ldma zero, r0, 3; ldma zero, r1, 3; lw r1, zero, 20");
	/* How the compiler writes an int in MRAM. */
	expect_clean(rig, "move r0, 4100; add r1, id8, 256; ldma r1, r0, 0; sw r1, 4, 7; "
			  "sdma r1, r0, 0");
	/* How memcpy() writes a last byte. */
	expect_clean(rig, ENTER "move r0, 4096; ldma r22, r0, 0; sb r22, 0, 7; sdma r22, r0, 0");
	expect_found(rig, "move r0, 4096; ldma zero, r0, 0", UNWRITTEN_MRAM, 1, 1, 4096);
}

CORE_TEST(the_host_writes_exactly_what_it_says)
{
	static const u32 addresses[] = { 0x1f0, 0x1f8, 0x600, 0x608 };

	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++) {
		load_checked(rig, "lw r0, zero, 0; ldma zero, r0, 0");
		dpu_core_mram_written(rig->core, 0x1f8, 0x410);
		dpu_core_write_wram(rig->core, 0, addresses[i]);
		rig_launch(rig);
		assert_int_equal(rig->nr_findings, i == 0 || i == 3);
	}
}

#define BOOT_2_AND_3 "jeq id, 3, . + 2; boot id, 1; "
#define LOCK(bit) "acquire zero, " #bit ", nz, .; "
#define UNLOCK(bit) "release zero, " #bit ", nz, . + 1; "
#define INCREMENT "lw r0, zero, 0; add r0, r0, 1; sw zero, 0, r0; "
/* As in a barrier. */
#define SLEEP LOCK(9) "move r0, id; sb zero, 8, r0; " UNLOCK(9) "stop; "

CORE_TEST(a_launch_ends_with_sleepers)
{
	expect_found(rig, BOOT_2_AND_3 "jeq id, 1, end; " SLEEP FINISH, ASLEEP, 2, 7, 0xc);
	expect_clean(rig, BOOT_2_AND_3 "jneq id, 1, sleep; resume id, 1, nz, .; "
				       "resume id, 2, nz, .; jump end; sleep: " SLEEP FINISH);
	/* This program has no other way to finish. */
	expect_clean(rig, BOOT_2_AND_3 SLEEP);
}

CORE_TEST(parked_workers_are_not_left_asleep)
{
	expect_clean(rig, BOOT_2_AND_3 "jeq id, 1, end; sw id4, 0, 1; stop; " FINISH);
	/* They count themselves in, but nobody is told whom to wake. */
	expect_clean(rig,
		     BOOT_2_AND_3 "jeq id, 1, end; " LOCK(9) INCREMENT UNLOCK(9) "stop; " FINISH);
}

CORE_TEST(the_sleepers_of_one_launch_are_not_those_of_the_next)
{
	load_checked(rig, "jz id, end; jeq id, 2, .; " SLEEP FINISH);
	dpu_core_boot(rig->core, 1);
	dpu_core_boot(rig->core, 2);
	dpu_core_run(rig->core, 100);
	assert_false(dpu_core_read_run(rig->core, 1));
	dpu_core_clear_run(rig->core, 2);
	rig_launch(rig);
	assert_int_equal(rig->nr_findings, 0);
}

CORE_TEST(a_lock_is_never_released)
{
	expect_found(rig, LOCK(9) LOCK(9), DEADLOCK, 1, 1, 9);
	rig_expect_fault(rig, DPU_FAULT_BREAKPOINT,
			 (struct dpu_fault_detail){ DPU_CAUSE_DEADLOCK, 1, 1, 9, 0 });
	expect_found(rig, BOOT_2_AND_3 LOCK(9), DEADLOCK, 2, 2, 9);
	expect_found(rig, LOCK(9) "try: move r0, 1; acquire zero, 9, z, . + 2; jump try", DEADLOCK,
		     1, 2, 9);
	/* Thread 1 holds the lock while it waits to wake thread 2, which wants it. */
	expect_found(rig, "jeq id, 2, . + 4; " LOCK(9) "boot id, 1; resume id, 1, nz, .; " LOCK(9),
		     DEADLOCK, 2, 4, 9);
}

CORE_TEST(two_locks_are_taken_in_opposite_orders)
{
	run_checked(rig, "jeq id, 2, other; acquire zero, 1, nz, .; boot id, 1; "
			 "wait: lw r0, zero, 0; jz r0, wait; acquire zero, 2, nz, .; stop; "
			 "other: acquire zero, 2, nz, .; sw zero, 0, 1; acquire zero, 1, nz, .");
	assert_int_equal(rig->nr_findings, 2);
	assert_int_equal(rig->findings[0].pc, 5);
	assert_int_equal(rig->findings[1].pc, 9);
}

CORE_TEST(a_long_wait_for_a_lock_is_no_deadlock)
{
	expect_clean(rig, BOOT_2_AND_3 LOCK(9) "move r0, 20000; add r0, r0, -1, nz, .; " UNLOCK(9));
	/* It gives up after a while. */
	expect_clean(rig, LOCK(9) "move r0, 500; try: acquire zero, 9, z, . + 2; "
				  "add r0, r0, -1, nz, try");

	/* It gives up when the host says so. */
	load_checked(rig, LOCK(9) "try: acquire zero, 9, z, . + 3; lw r0, zero, 0; jz r0, try");
	dpu_core_boot(rig->core, 0);
	dpu_core_run(rig->core, 10000);
	dpu_core_write_wram(rig->core, 0, 1);
	rig_finish(rig);
	rig_expect(rig, "r0=1");
	assert_int_equal(rig->nr_findings, 0);
}

CORE_TEST(a_place_is_reported_once_for_each_program)
{
	run_checked(rig, BOOT_2_AND_3 "move r0, 4; ldma id8, r0, 0; ldma id8, r0, 0");
	rig_launch(rig);
	assert_int_equal(rig->nr_findings, 2);
	dpu_core_program_loaded(rig->core, &(struct dpu_program_layout){});
	rig_launch(rig);
	assert_int_equal(rig->nr_findings, 4);
}

/* Thread 1 boots thread 2, and runs @first. Thread 2 runs @second, which starts at `two`. */
#define TWO(first, second) "jeq id, 2, two; boot id, 1; " first "stop; two: " second
#define DELAY "move r9, 50; add r9, r9, -1, nz, .; "

static void expect_race(struct rig *rig, const char *program, struct dpu_finding expected)
{
	expected.kind = DPU_FINDING_RACE;
	expect_finding(rig, program, expected);
	assert_int_equal(rig->findings[0].writes, expected.writes);
	assert_int_equal(rig->findings[0].other_writes, expected.other_writes);
	assert_int_equal(rig->findings[0].other_thread, expected.other_thread);
	assert_int_equal(rig->findings[0].other_pc, expected.other_pc);
}

/* Thread 1 touches @address at PC 2, and thread 2 does later, at @at. */
#define expect_raced(rig, first, second, at, address, first_writes, second_writes) \
	expect_race(rig, TWO(first, DELAY second),                                 \
		    (struct dpu_finding){ .thread = 2,                             \
					  .pc = at,                                \
					  .value = address,                        \
					  .writes = second_writes,                 \
					  .other_writes = first_writes,            \
					  .other_thread = 1,                       \
					  .other_pc = 2 })

CORE_TEST(a_race_is_reported_with_both_places)
{
	expect_raced(rig, "sw zero, 16, 1; ", "lw r0, zero, 16", 6, 16, true, false);
	expect_raced(rig, "lw r0, zero, 16; ", "sw zero, 16, 1", 6, 16, false, true);
	expect_raced(rig, "sd zero, 16, 1; ", "sb zero, 23, 1", 6, 23, true, true);
	expect_raced(rig, "lw r0, zero, 16; ", "sh zero, 18, 1", 6, 18, false, true);
	expect_raced(rig, "sb zero, 17, 1; sb zero, 18, 1; ", "lbu r0, zero, 17", 7, 17, true,
		     false);
	expect_raced(rig, "ldma zero, r0, 3; ", "lw r0, zero, 28", 6, 28, true, false);
	expect_raced(rig, "sw zero, 12, 1; ", "sdma zero, r0, 3", 6, 12, true, false);
	expect_clean(rig, TWO("lw r0, zero, 16; ", "lw r0, zero, 16; sdma zero, r0, 3"));
	expect_clean(rig, TWO("sb zero, 16, 1; ", "sb zero, 17, 1; sh zero, 18, 1"));
}

CORE_TEST(a_forgotten_mutex_is_a_race)
{
	run_checked(rig, BOOT_2_AND_3 "move r1, 20; again: " INCREMENT "add r1, r1, -1, nz, again");
	assert_int_equal(rig->nr_findings, 1);
	assert_int_equal(rig->findings[0].kind, DPU_FINDING_RACE);
	expect_clean(rig, BOOT_2_AND_3 LOCK(9) INCREMENT UNLOCK(9));
	/* Each takes a lock, but not the same one. */
	run_checked(rig, TWO(LOCK(8) INCREMENT UNLOCK(8), DELAY LOCK(9) INCREMENT UNLOCK(9)));
	assert_int_equal(rig->findings[0].kind, DPU_FINDING_RACE);
}

CORE_TEST(a_write_races_with_any_of_many_readers)
{
	/* Threads 1 to 12 read. All but thread 2 then pass a lock, and thread 12 writes. */
	expect_race(rig,
		    "jeq id, 12, . + 2; boot id, 1; lw r0, zero, 16; "
		    "jeq id, 2, end; jneq id, 12, . + 3; " DELAY LOCK(9)
			    UNLOCK(9) "jneq id, 12, end; sw zero, 16, 1; " FINISH,
		    (struct dpu_finding){ .thread = 12,
					  .pc = 10,
					  .value = 16,
					  .writes = true,
					  .other_thread = 2,
					  .other_pc = 2 });
}

CORE_TEST(waking_and_stopping_order_accesses)
{
	expect_clean(rig, "jeq id, 2, two; " INCREMENT "boot id, 1; stop; two: " INCREMENT);
	expect_clean(rig, TWO(DELAY INCREMENT "resume id, 1, nz, .; ", "stop; " INCREMENT));
	/* Thread 1 goes on only once thread 2 has stopped. */
	expect_clean(rig, TWO("resume id, 1, nz, .; " INCREMENT, INCREMENT "stop"));
	expect_clean(rig, TWO("read_run id, 1, nz, .; " INCREMENT, INCREMENT));
	expect_clean(rig, TWO(DELAY "clr_run id, 1; " INCREMENT, INCREMENT "jump ."));
	/* A resume that finds its thread running tells it nothing. */
	expect_raced(rig, "sw zero, 16, 1; resume id, 1; ", "lw r0, zero, 16", 7, 16, true, false);
}

CORE_TEST(launches_do_not_race_with_each_other)
{
	run_checked(rig, INCREMENT);
	rig_launch(rig);
	rig_expect(rig, "@0=2");
	assert_int_equal(rig->nr_findings, 0);
}

#define PUBLISH "sw zero, 16, 7; sw zero, 20, 1; "
#define USE "; lw r1, zero, 16"

CORE_TEST(waiting_on_a_flag_is_no_race_and_orders_what_it_guards)
{
	static const char *const waits[] = {
		"w: lw r0, zero, 20; jz r0, w",
		/* It counts its polls, in a register or in memory, or gives up at last. */
		"w: add r2, r2, 1; lw r0, zero, 20; jz r0, w",
		"w: lw r0, zero, 20; jnz r0, out; " INCREMENT "jump w; out: nop",
		"move r2, 999; w: lw r0, zero, 20; jnz r0, out; add r2, r2, -1, nz, w; out: nop",
		/* The compiler has peeled off the first pass. */
		"lw r0, zero, 20; jnz r0, out; w: add r2, r2, 1; lw r0, zero, 20; jz r0, w; out: nop",
		/* Without optimisation: a function reads the flag, and keeps it on the stack. */
		"jump w; get: lbu r0, r0, 0; sw zero, 32, r0; lw r0, zero, 32; jump r23; w: move r0, 20; call r23, get; and r0, r0, 1; jneq r0, 1, w",
		"move r2, 1; w: lw r0, zero, 20; jltu r0, r2, w",
		/* Either way leads back to the wait. */
		"move r2, 3; w: lw r0, zero, 20; jz r0, w; add r2, r2, -1, nz, w",
	};
	char program[512];

	for (size_t i = 0; i < ARRAY_SIZE(waits); i++) {
		snprintf(program, sizeof(program), TWO(DELAY PUBLISH, "%s" USE), waits[i]);
		expect_clean(rig, program);
		rig_expect(rig, "t2 r1=7");
		snprintf(program, sizeof(program), TWO(PUBLISH, DELAY "%s" USE), waits[i]);
		expect_clean(rig, program);
	}
}

CORE_TEST(other_reads_of_a_shared_word_do_not_wait)
{
	/* A single test of a flag, a loop's bound, a factor, and a choice made on each pass. */
	expect_raced(rig, "sw zero, 20, 1; ", "lw r0, zero, 20; jz r0, . + 1", 6, 20, true, false);
	expect_raced(rig, "sw zero, 20, 9; ", "w: lw r0, zero, 20; add r2, r2, 1; jltu r2, r0, w",
		     6, 20, true, false);
	expect_raced(rig, "sw zero, 20, 9; ",
		     "w: lw r0, zero, 20; add r1, r1, r0; add r2, r2, 1; jltu r2, 99, w", 6, 20,
		     true, false);
	expect_raced(
		rig, "sw zero, 20, 1; ",
		"w: lw r0, zero, 20; jz r0, . + 2; add r1, r1, 1; add r2, r2, 1; jltu r2, 99, w", 6,
		20, true, false);
	/* A flag does not guard what is written after it. */
	expect_race(rig,
		    TWO("sw zero, 20, 1; sw zero, 16, 7; ",
			DELAY "w: lw r0, zero, 20; jz r0, w" USE),
		    (struct dpu_finding){ .thread = 2,
					  .pc = 9,
					  .value = 16,
					  .other_writes = true,
					  .other_thread = 1,
					  .other_pc = 3 });
}

CORE_TEST(looking_ahead_changes_nothing)
{
	run_checked(rig, "move r1, 3; w: lw r0, zero, 20; jz r0, . + 2; sw zero, 24, 5; " INCREMENT
			 "add r1, r1, -1, nz, w");
	rig_expect(rig, "@0=3 @24=0");
}

struct trace {
	u32 steps[16];
	unsigned int length;
};

static void record(void *context, const struct dpu_core *core, unsigned int thread, u16 pc)
{
	struct trace *trace = context;
	struct dpu_thread_state state;

	dpu_core_thread_state(core, thread, &state);
	assert_in_range(trace->length, 0, ARRAY_SIZE(trace->steps) - 1);
	trace->steps[trace->length++] = 100 * thread + 10 * pc + state.registers[0];
}

CORE_TEST(an_observer_sees_each_instruction_before_it_runs)
{
	static const u32 steps[] = { 400, 412, 411, 420 };
	u64 pc_counts[DPU_MAX_IRAM_SIZE] = {};
	struct trace trace = {};
	struct dpu_core_observer observer = {
		.pc_counts = pc_counts,
		.trace = record,
		.context = &trace,
	};

	rig_load(rig, "move r0, 2; add r0, r0, -1, nz, .");
	assert_true(dpu_core_observe(rig->core, &observer));
	dpu_core_boot(rig->core, 4);
	rig_finish(rig);
	assert_true(dpu_core_observe(rig->core, NULL));
	rig_launch(rig);

	assert_int_equal(trace.length, ARRAY_SIZE(steps));
	assert_memory_equal(trace.steps, steps, sizeof(steps));
	assert_memory_equal(pc_counts, ((u64[]){ 1, 2, 1, 0 }), 4 * sizeof(u64));
}
