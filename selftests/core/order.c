// SPDX-License-Identifier: MIT
/*
 * Programs whose results depend on the threads issuing in turn. A schedule that lets one thread run
 * for a while gets each of them wrong.
 */
#include "selftests/core/rig.h"

#define LOCK "acquire zero, 5, nz, .; "
#define UNLOCK "release zero, 5, nz, . + 1; "
#define WORK(register) "add " #register ", " #register ", -1, nz, .; "

static void run_in_step(struct rig *rig, unsigned int threads, const char *program)
{
	rig_load(rig, "%s", program);
	for (unsigned int thread = 0; thread < threads; thread++)
		dpu_core_boot(rig->core, thread);
	rig_finish(rig);
}

/* Thread 0 works longer than the others, so they are asleep when it tries once to wake each. */
CORE_TEST(a_wake_up_that_comes_later_is_not_lost)
{
	run_in_step(rig, 4,
		    "move r0, 9000; jz id, waker; " WORK(
			    r0) "stop; sw id4, 0, 1; stop; "
				"waker: add r0, r0, 3; " WORK(
					r0) "resume zero, 1; resume zero, 2; resume zero, 3");
	rig_expect(rig, "@4=1 @8=1 @12=1");
}

/* Thread 0 stores in round 20,003. Thread t loads in round 19,995 + t, so 8 is the first to see. */
CORE_TEST(a_store_is_seen_from_its_own_slot_on)
{
	run_in_step(rig, 16,
		    "jnz id, reader; move r0, 20000; " WORK(
			    r0) "sw zero, 0, 1; stop; "
				"reader: add r0, id, 19992; " WORK(
					r0) "lw r1, zero, 0; sw id4, 0, r1");
	for (u32 thread = 1; thread < 16; thread++)
		assert_int_equal(dpu_core_read_wram(rig->core, thread), thread >= 8);
}

/* In each pass all the threads load before any stores, so the sixteen add only one. */
CORE_TEST(a_forgotten_mutex_loses_updates)
{
	run_in_step(rig, 16,
		    "move r1, 1000; again: lw r0, zero, 0; add r0, r0, 1; sw zero, 0, r0; "
		    "add r1, r1, -1, nz, again");
	rig_expect(rig, "@0=1000");
}

/* A pass takes a transfer of 81 cycles and a round of 16. A poll takes three rounds of 15 or 16. */
CORE_TEST(waiters_that_count_their_polls_do_not_stretch_time)
{
	struct dpu_thread_state timer, waiter;

	run_in_step(rig, 16,
		    "jnz id, wait; move r0, 3; time_cfg r0; move r1, 1600; move r2, 8; "
		    "again: ldma r2, r3, 0; add r1, r1, -1, nz, again; time r0; sw zero, 0, 1; "
		    "stop; wait: add r1, r1, 1; lw r0, zero, 0; jz r0, wait");
	dpu_core_thread_state(rig->core, 0, &timer);
	dpu_core_thread_state(rig->core, 9, &waiter);
	assert_in_range(16 * timer.registers[0], 1600 * 95, 1600 * 101);
	assert_in_range(16 * timer.registers[0] / waiter.registers[1], 3 * 15, 3 * 16);
}

/*
 * The lock goes round the threads in turn, so the producer waits at most once for each of the
 * others. None holds it for more than 7 rounds of 16 cycles.
 */
CORE_TEST(a_producer_gets_its_turn_among_pollers)
{
	run_in_step(rig, 16,
		    "move r2, 8; jnz id, poll; produce: ldma r2, r3, 0; " LOCK
		    "lw r0, zero, 0; add r0, r0, 1; sw zero, 0, r0; " UNLOCK
		    "jneq r0, 100, produce; stop; poll: " LOCK
		    "lw r0, zero, 0; lw r1, zero, 4; jeq r0, r1, . + 3; add r1, r1, 1; "
		    "sw zero, 4, r1; " UNLOCK "jneq r1, 100, poll");
	rig_expect(rig, "@0=100 @4=100");
	assert_in_range(rig_counts(rig).cycles, 100 * 81, 101 * (100 + 16 * 7 * 16));
}

/*
 * The lock is a word that an atomic bit guards, as in the SDK's virtual mutex. To give it back
 * takes at most one trip of that bit round the threads, each of which holds it for 4 rounds.
 */
CORE_TEST(a_lock_in_wram_changes_hands_promptly)
{
	run_in_step(rig, 16,
		    "move r4, 10; move r2, 8; take: " LOCK "lw r0, zero, 4; sw zero, 4, 1; " UNLOCK
		    "jnz r0, take; ldma r2, r3, 0; lw r1, zero, 0; add r1, r1, 1; sw zero, 0, r1; "
		    "sdma r2, r3, 0; " LOCK "sw zero, 4, 0; " UNLOCK "add r4, r4, -1, nz, take");
	rig_expect(rig, "@0=160 @4=0");
	assert_in_range(rig_counts(rig).cycles, 160 * (81 + 65), 160 * (400 + 16 * 4 * 16));
}

/* Thread 1 would get far beyond its slot, if the fault of thread 0 did not hold it there. */
CORE_TEST(a_fault_finds_the_other_threads_where_they_are)
{
	run_in_step(rig, 2,
		    "jnz id, count; move r0, 298; " WORK(
			    r0) "fault 1; "
				"count: add r0, r0, 1; sw zero, 0, r0; jump count");
	/* The fault is in round 301. The 299 rounds from the second are 99 2/3 passes. */
	rig_expect(rig, "fault t1 r0=100 pc=6 @0=100");
	assert_int_equal(rig_counts(rig).instructions, 2 * 300 + 1);
}
