// SPDX-License-Identifier: MIT
/* What calls cost, in counts that do not depend on the machine's speed. */
#include <pthread.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "selftests/library/subject.h"
#include "selftests/library/allocations.h"

#define NR_REPEATS 10
#define SMALL_SIZE 32

/* The vendor's exchange commits, reads until it has a result, and reads once more. */
#define VENDOR_IOCTLS_PER_COMMAND 3

/* Marks the start and the end of what is counted, without a system call. */
#define mark() __asm__ volatile("int3" ::: "memory")

struct cost {
	u64 system_calls;
	u64 allocations;
	u64 commands;
	struct dpu_shim_usage usage;
};

/* Shared with the child that is being counted. */
static struct cost *cost;
static u8 data[DPU_NR_DPUS][SMALL_SIZE];

static void start_counting(u64 commands_so_far)
{
	cost->commands = commands_so_far;
	nr_allocations = 0;
	mark();
}

static void stop_counting(struct dpu_set_t set)
{
	mark();
	cost->allocations = nr_allocations;
	cost->usage = usage_of(set);
	cost->commands = cost->usage.commands - cost->commands;
}

/* A traced system call stops twice: on its way in, and on its way out. */
static u64 trace(pid_t child)
{
	bool counting = false;
	u64 stops = 0;
	int status;

	while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
		int signal = WSTOPSIG(status);

		if (signal == SIGTRAP)
			counting = !counting;
		stops += signal == (SIGTRAP | 0x80);
		ptrace(PTRACE_SETOPTIONS, child, NULL, PTRACE_O_TRACESYSGOOD);
		ptrace(counting ? PTRACE_SYSCALL : PTRACE_CONT, child, NULL,
		       (signal & ~0x80) == SIGTRAP ? 0 : signal);
	}
	assert_int_equal(status, 0);
	return stops / 2;
}

static struct cost measure(void (*scenario)(void))
{
	struct cost result;
	pid_t child;

	cost = mmap(NULL, sizeof(*cost), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	child = fork();
	assert_true(child >= 0);
	if (!child) {
		/* A failed assertion must end this process, not go on to its next test. */
		setenv("CMOCKA_TEST_ABORT", "1", 1);
		assert_int_equal(ptrace(PTRACE_TRACEME, 0, NULL, NULL), 0);
		scenario();
		_exit(fixture_teardown(NULL));
	}
	cost->system_calls = trace(child);
	result = *cost;
	munmap(cost, sizeof(*cost));
	print_message("# %s: %lu system calls, %lu allocations, %lu commands\n",
		      dpu_shim_mode_name(result.usage.mode), result.system_calls,
		      result.allocations, result.commands);
	return result;
}

static void transfer_both_ways(struct dpu_set_t set)
{
	assert_ok(push_all(set, DPU_XFER_TO_DPU, ALL_MRAM, 0, data, SMALL_SIZE));
	assert_ok(push_all(set, DPU_XFER_FROM_DPU, ALL_MRAM, 0, data, SMALL_SIZE));
	assert_ok(dpu_copy_to(set, "buffer", 0, data, SMALL_SIZE));
}

static void repeat_small_transfers(void)
{
	struct dpu_set_t set = take_loaded(DPU_NR_DPUS, NULL);

	transfer_both_ways(set);
	start_counting(usage_of(set).commands);
	for (int i = 0; i < NR_REPEATS; i++)
		transfer_both_ways(set);
	stop_counting(set);
}

static void transfer_first(void)
{
	struct dpu_set_t set = take_loaded(DPU_NR_DPUS, NULL);

	start_counting(usage_of(set).commands);
	transfer_both_ways(set);
	stop_counting(set);
}

TEST(an_allocation_leaves_no_mux_to_switch)
{
	assert_int_equal(measure(transfer_first).commands, 0);
}

TEST(a_repeated_small_transfer_needs_no_allocation_command_or_spare_system_call)
{
	struct cost found = measure(repeat_small_transfers);

	assert_int_equal(found.allocations, 0);
	assert_int_equal(found.commands, 0);
	assert_int_equal(found.system_calls,
			 found.usage.mode == DPU_SHIM_MODE_SAFE ? 3 * NR_REPEATS : 0);
}

static void repeat_wram_writes(void)
{
	struct dpu_set_t set = take_loaded(DPU_NR_DPUS, NULL);

	write_variable(set, "words", 0);
	start_counting(usage_of(set).commands);
	for (int i = 0; i < NR_REPEATS; i++)
		write_variable(set, "words", i);
	stop_counting(set);
}

static bool has_command_ioctls(const struct cost *found)
{
	return !strcmp(found->usage.control_path, "ioctl");
}

TEST(a_repeated_word_of_wram_is_one_command)
{
	struct cost found = measure(repeat_wram_writes);

	assert_int_equal(found.allocations, 0);
	assert_int_equal(found.commands, NR_REPEATS);
	if (found.usage.backend == HW)
		assert_int_equal(found.system_calls, has_command_ioctls(&found) ? NR_REPEATS : 0);
}

/* The worst case: every mux is with its DPU, and one mux serves a DPU that must be spared. */
static void write_awkward_dpus_after_a_run(void)
{
	struct dpu_set_t set = take_loaded(DPU_NR_DPUS, NULL);

	transfer_both_ways(set);
	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	assert_ok(dpu_prepare_xfer(nth_dpu(set, 0), data[0]));
	assert_ok(dpu_prepare_xfer(nth_dpu(set, 9), data[9]));
	start_counting(usage_of(set).commands);
	assert_ok(dpu_push_xfer(set, DPU_XFER_TO_DPU, "buffer", 0, SMALL_SIZE, DPU_XFER_DEFAULT));
	stop_counting(set);
}

TEST(a_transfer_takes_at_most_three_system_calls)
{
	struct cost found = measure(write_awkward_dpus_after_a_run);

	assert_in_range(found.system_calls, 0, 3);
	assert_int_not_equal(found.commands, 0);
}

static void allocate_load_and_launch(void)
{
	struct dpu_set_t set;

	start_counting(0);
	set = take_dpus(DPU_NR_DPUS, NULL);
	load_program(set, "examples/vector-add/vector-add");
	assert_ok(dpu_launch(set, DPU_SYNCHRONOUS));
	stop_counting(set);
}

TEST(commands_travel_in_batches)
{
	struct cost found = measure(allocate_load_and_launch);
	u64 unbatched = VENDOR_IOCTLS_PER_COMMAND * found.commands;

	print_message("# %lu ioctls carried them, in place of %lu\n", found.usage.command_ioctls,
		      unbatched);
	assert_int_equal(found.usage.command_ioctls > 0, has_command_ioctls(&found));
	/* The simulator's system calls are for its own threads and memory. */
	if (found.usage.backend == HW)
		assert_in_range(found.system_calls, 0, unbatched / 20);
}

static u64 milliseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void *open_gate_in_a_second(void *set)
{
	sleep(1);
	open_gate(*(struct dpu_set_t *)set);
	return NULL;
}

LIBRARY_TEST(a_waiting_thread_sleeps)
{
	struct dpu_set_t set = take_loaded(1, NULL);
	u64 commands, wall, cpu, polls;
	pthread_t opener;

	launch_gated(set);
	commands = usage_of(set).commands;
	wall = milliseconds(CLOCK_MONOTONIC);
	cpu = milliseconds(CLOCK_THREAD_CPUTIME_ID);
	assert_int_equal(pthread_create(&opener, NULL, open_gate_in_a_second, &set), 0);
	assert_ok(dpu_sync(set));
	cpu = milliseconds(CLOCK_THREAD_CPUTIME_ID) - cpu;
	wall = milliseconds(CLOCK_MONOTONIC) - wall;
	pthread_join(opener, NULL);
	polls = (usage_of(set).commands - commands) / 2;
	print_message("# %lu polls and %lu ms of CPU in %lu ms\n", polls, cpu, wall);

	/* They start close together, and slow down to one in 10 ms. */
	assert_in_range(polls, 1, 250 + wall / 10);
}
