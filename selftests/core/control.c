// SPDX-License-Identifier: MIT
#include "selftests/core/rig.h"

CORE_TEST(calls_and_jumps)
{
	static const struct rig_case cases[] = {
		{ "nop; call r23, zero, 3; move r0, 1", "r23=2 r0=0" },
		{ "move r1, 1; move r2, 3; call r1, r1, r2; move r0, 1", "r1=3 r0=0" },
		{ "move r1, 5; sub zero, one, 1, false; call zero, r1, -1; move r0, 1",
		  "r0=0 zf=1 cf=1" },
		{ "call r23, f; stop; f: move r0, 9; jump r23", "r0=9 pc=2" },
		{ "move r1, 4099; jump r1; move r0, 1", "r0=0 pc=4" },
		{ "move r1, 1, true, 4098; move r0, 1", "r0=0 pc=3" },
		{ "sub zero, one, 1, false; nop; tell r0, 5", "zf=1 cf=1 pc=4" },
		{ "stop true, 77", "pc=77" },
		{ "stop z, 77", "pc=1" },
		{ "stop sz, 77", "pc=77" },
		{ "sub zero, one, 1, false; stop nz, 77", "pc=77 zf=1" },
	};

	rig_run_cases(rig, cases, ARRAY_SIZE(cases));
}

CORE_TEST(the_pc_wraps_after_the_last_instruction)
{
	u32 last = rig->config.chip->v1b ? 3967 : 4095;

	rig_load(rig, "jz r0, %u", last);
	dpu_core_write_iram(rig->core, last, rig_encode("call r1, zero, 1"));
	rig_launch(rig);
	rig_expect(rig, "r1=0 pc=2");
	dpu_core_write_iram(rig->core, last, rig_encode("move r0, 5"));
	rig_launch(rig);
	rig_expect(rig, "r0=5 pc=2");
}

CORE_TEST(a_program_without_a_jump_still_ends_its_slice)
{
	u64 nop = rig_encode("nop");

	for (u32 pc = 0; pc < rig->config.chip->iram_size; pc++)
		dpu_core_write_iram(rig->core, pc, nop);
	dpu_core_boot(rig->core, 0);
	dpu_core_run(rig->core, 1);
	assert_in_range(rig_counts(rig).instructions, 1, 4096);
}

CORE_TEST(a_thread_that_keeps_waking_another_ends_its_slice)
{
	rig_load(rig, "again: boot one, 0; clr_run one, 0, true, again");
	dpu_core_boot(rig->core, 0);
	dpu_core_run(rig->core, 1);
	assert_in_range(rig_counts(rig).instructions, 1, 4096);
}

CORE_TEST(undefined_instructions_fault)
{
	static const u16 targets[] = { 2, 3, 3967, 3968, 4094 };

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		rig_run(rig, "jump %u", targets[i]);
		rig_expect_fault(rig, DPU_FAULT_MEMORY,
				 (struct dpu_fault_detail){
					 .cause = DPU_CAUSE_UNDEFINED_INSTRUCTION,
					 .pc = targets[i] });
	}
}

CORE_TEST(a_fault_halts_every_thread_until_the_host_clears_it)
{
	u64 instructions;

	rig_run(rig, "jnz id, other; boot zero, 2; wait: lw r0, zero, 0; jz r0, wait; stop; "
		     "other: fault 42; sw zero, 0, 1");
	rig_expect(rig, "fault t2 pc=6 @0=0");
	rig_expect_fault(rig, DPU_FAULT_BREAKPOINT,
			 (struct dpu_fault_detail){ DPU_CAUSE_FAULT_INSTRUCTION, 2, 5, 42, 0 });
	assert_true(dpu_core_read_run(rig->core, 0));

	instructions = rig_counts(rig).instructions;
	dpu_core_run(rig->core, 100);
	assert_int_equal(rig_counts(rig).instructions, instructions);
	dpu_core_faults(rig->core)->halted = false;
	rig_finish(rig);
	rig_expect(rig, "r0=1");
}

#define SKIP ". + 2; move r0, 1"

CORE_TEST(atomic_bits)
{
	static const struct rig_case cases[] = {
		{ "acquire zero, 9, true, . + 1", "zf=1" },
		{ "acquire zero, 9, nz, " SKIP, "r0=1" },
		{ "acquire zero, 9, z, " SKIP, "r0=0" },
		{ "acquire zero, 9, nz, .; acquire one, 8, nz, " SKIP, "r0=0 zf=0" },
		{ "acquire zero, 9, nz, .; release zero, 9, nz, " SKIP, "r0=0 zf=0" },
		{ "release zero, 9, nz, . + 1", "zf=1" },
		{ "acquire zero, 9, nz, .; release zero, 9, nz, . + 1; acquire zero, 9, nz, " SKIP,
		  "r0=1" },
		/* The second byte of the sum is folded into the first. */
		{ "acquire zero, 0x30a, nz, .; acquire zero, 9, nz, " SKIP, "r0=0" },
		{ "acquire one, 0, nz, .; release zero, 256, nz, " SKIP, "r0=0" },
	};

	rig_run_cases(rig, cases, ARRAY_SIZE(cases));
	rig_run(rig, "acquire zero, 200, nz, .");
	assert_int_equal(dpu_core_atomic_bit(rig->core, 200), !rig->config.chip->v1b);
	assert_int_equal(dpu_core_atomic_bit(rig->core, 8), rig->config.chip->v1b);
}

#define AWAIT_1 "read_run one, 0, nz, .; "

CORE_TEST(run_bits)
{
	static const struct rig_case cases[] = {
		{ "move r0, id; move r1, 0x100; jnz id, . + 2; boot r1, 7", "zf=1 t6 r0=6" },
		{ "boot zero, 0, nz, " SKIP, "r0=0 pc=3" },
		{ "boot zero, 64, nz, " SKIP, "r0=0" },
		{ "read_run zero, 5", "zf=1" },
		{ "read_run zero, 0", "zf=0" },
		{ "clr_run id, 0; move r0, 1", "r0=0 pc=1 zf=0" },
		{ "jnz id, .; boot one, 0; clr_run one, 0, nz, " SKIP, "r0=0 t1 pc=0" },
		{ "jz id, main; stop; move r0, 5; stop; main: boot one, 0; " AWAIT_1
		  "resume one, 0",
		  "t1 r0=5 pc=4" },
		{ "jz id, main; add r0, r0, 1; stop; main: boot one, 0; " AWAIT_1 "boot one, 0",
		  "t1 r0=2 pc=3" },
		/* Resuming a thread that still runs leaves no wake-up pending. */
		{ "jz id, main; wait: lw r1, zero, 0; jz r1, wait; stop; move r0, 5; stop; "
		  "main: boot one, 0; resume one, 0; sw zero, 0, 1",
		  "zf=0 t1 r0=0 pc=4" },
	};

	rig_run_cases(rig, cases, ARRAY_SIZE(cases));
}

CORE_TEST(bits_beyond_the_threads_run_nothing)
{
	bool notifies = !rig->config.chip->v1b;

	rig_run(rig, "boot zero, 24; read_run zero, 24");
	rig_expect(rig, "zf=%d", !notifies);
	assert_int_equal(rig_counts(rig).instructions, 3);
	assert_false(dpu_core_resume(rig->core, 63));
	assert_false(dpu_core_running(rig->core));
	assert_int_equal(dpu_core_next_thread(rig->core), -1);
	assert_int_equal(dpu_core_clear_run(rig->core, 63), notifies);
	assert_false(dpu_core_read_run(rig->core, 63));
}

CORE_TEST(steps_follow_the_queue)
{
	static const u8 order[] = { 5, 2, 9, 5, 2 };

	rig_load(rig, "add r0, r0, 1; add r0, r0, 1");
	dpu_core_faults(rig->core)->halted = true;
	dpu_core_boot(rig->core, 5);
	dpu_core_resume(rig->core, 7);
	dpu_core_resume(rig->core, 2);
	dpu_core_boot(rig->core, 9);
	assert_true(dpu_core_boot(rig->core, 5));
	assert_true(dpu_core_clear_run(rig->core, 7));
	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		assert_int_equal(dpu_core_next_thread(rig->core), order[i]);
		dpu_core_step(rig->core);
	}
	rig_expect(rig, "fault t5 r0=2 t2 r0=2 t9 r0=1 t7 r0=0");
	assert_int_equal(dpu_core_pc(rig->core, 9), 1);
}

CORE_TEST(state_outlasts_a_launch)
{
	rig_run(rig,
		"addc r0, r0, 0; acquire zero, 3, z, . + 2; move r1, 9; add zero, lneg, 1, false");
	rig_expect(rig, "r0=0 r1=0");
	rig_launch(rig);
	rig_expect(rig, "r0=1 r1=9");
}

/* The lock is held across many jumps, so that turns end inside it. */
CORE_TEST(a_lock_excludes)
{
	u32 threads = rig->config.chip->nr_threads;

	rig_run(rig,
		"jeq id, %u, . + 2; boot id, 1; move r2, 20; "
		"again: acquire zero, 7, nz, .; lw r0, zero, 0; move r1, 150; add r1, r1, -1, nz, .; "
		"add r0, r0, 1; sw zero, 0, r0; release zero, 7, nz, . + 1; add r2, r2, -1, nz, again",
		threads - 1);
	rig_expect(rig, "@0=%u", 20 * threads);
}

/*
 * Thread 0 wakes the others, which must read a word before it gets as far as changing it. That
 * is a race, but one that cannot be lost on hardware, and published programs have it.
 */
CORE_TEST(threads_leave_a_barrier_in_step)
{
	static const char *const delays[] = {
		"sdma zero, r0, 0",
		"move r1, 200; add r1, r1, -1, nz, .",
	};

	for (size_t i = 0; i < ARRAY_SIZE(delays); i++) {
		rig_run(rig,
			"jnz id, reader; sw zero, 8, 5; move r1, 3; "
			"wake: boot r1, 0; add r1, r1, -1, nz, wake; %s; sw zero, 8, 6; stop; "
			"reader: jump . + 1; jump . + 1; lw r0, zero, 8",
			delays[i]);
		rig_expect(rig, "@8=6 t1 r0=5 t2 r0=5 t3 r0=5");
	}
}

/* Likewise, each thread's write to MRAM must land after that of the thread that woke it. */
CORE_TEST(a_thread_stays_ahead_of_one_that_it_wakes)
{
	rig_run(rig, "jz id, . + 2; move r1, 4; add r1, r1, -1, pl, .; jeq id, 7, . + 2; "
		     "boot id, 1; jump . + 1; jump . + 1; sw_id id8, 0, 0; sdma id8, r0, 0");
	assert_int_equal(rig->config.mram[0], 7);
	assert_int_equal(rig_counts(rig).mram_writes, 8);
}

/* Thread 1 polls a word under a lock, and has nearly all its jumps while it holds that lock. */
CORE_TEST(a_lock_reaches_a_thread_that_waits_for_it)
{
	for (int held = 20; held < 40; held++) {
		rig_run(rig,
			"jnz id, poll; boot one, 0; move r1, 50000; add r1, r1, -1, nz, .; "
			"acquire zero, 7, nz, .; sw zero, 0, 1; release zero, 7, nz, . + 1; stop; "
			"poll: acquire zero, 7, nz, .; lw r0, zero, 0; .rept %d; nop; .endr; "
			"jump . + 1; release zero, 7, nz, . + 1; jz r0, poll",
			held);
		rig_expect(rig, "t1 r0=1");
	}
}

CORE_TEST(threads_that_keep_finishing_transfers_starve_no_other)
{
	rig_run(rig, "jeq id, 15, . + 2; boot id, 1; jnz id, poll; "
		     "move r1, 5000; add r1, r1, -1, nz, .; sw zero, 0, 1; stop; "
		     "poll: .rept 200; nop; .endr; sdma zero, r1, 0; lw r0, zero, 0; jz r0, poll");
	rig_expect(rig, "t15 r0=1");
}

CORE_TEST(a_spin_sees_what_the_host_writes)
{
	rig_load(rig, "wait: lw r0, zero, 8; jz r0, wait");
	dpu_core_boot(rig->core, 0);
	dpu_core_run(rig->core, 1000);
	assert_true(rig_active(rig));
	dpu_core_write_wram(rig->core, 2, 77);
	rig_finish(rig);
	rig_expect(rig, "r0=77");
}

CORE_TEST(the_host_may_change_code_that_is_running)
{
	rig_load(rig, "again: add r0, r0, 1; jump again");
	dpu_core_boot(rig->core, 0);
	dpu_core_run(rig->core, 1000);
	dpu_core_write_iram(rig->core, 1, rig_encode("move r1, 3"));
	rig_finish(rig);
	rig_expect(rig, "r1=3");
}
