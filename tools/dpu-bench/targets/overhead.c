// SPDX-License-Identifier: MIT
/*
 * Counts what the library costs on a rank of the driver, for `make bench`. Run it as root in the
 * guest, with a region mode and the checksum example. Each line is the mode, a name and a number.
 */
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <dpu_shim.h>

#include "tools/dpu-bench/targets/allocations.h"
#include "tools/dpu-bench/util.h"

#define SYSCALL_TRACEPOINT "/sys/kernel/tracing/events/raw_syscalls/sys_enter/id"
#define NR_TRANSFERS 100
#define MAX_INPUT_SIZE (32 << 20)

struct counts {
	u64 syscalls, allocations, commands;
};

static int syscall_counter;
static const char *mode;

/* The kernel counts, so no call escapes, whichever thread or library makes it. */
static void open_syscall_counter(void)
{
	struct perf_event_attr event = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(event),
		.inherit = 1,
	};
	FILE *file = fopen(SYSCALL_TRACEPOINT, "r");

	if (!file || fscanf(file, "%llu", &event.config) != 1)
		err(EXIT_FAILURE, "cannot read %s", SYSCALL_TRACEPOINT);
	fclose(file);
	syscall_counter = syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
	if (syscall_counter < 0)
		err(EXIT_FAILURE, "cannot count system calls");
}

/* Since the last call, less the read of the counter itself. */
static struct counts count_since(struct dpu_set_t set)
{
	struct dpu_shim_usage usage = { .size = sizeof(usage) };
	static struct counts last;
	struct counts before = last;

	if (read(syscall_counter, &last.syscalls, sizeof(last.syscalls)) < 0)
		err(EXIT_FAILURE, "cannot read the count of system calls");
	last.allocations = nr_allocations;
	require(dpu_shim_get_usage(set, &usage), "count commands");
	last.commands = usage.commands;
	return (struct counts){ last.syscalls - before.syscalls - 1,
				last.allocations - before.allocations,
				last.commands - before.commands };
}

static void print(const char *name, double value)
{
	printf("%s %s %g\n", mode, name, value);
}

static void push_small(struct dpu_set_t set, dpu_xfer_t direction)
{
	static u8 buffer[32];

	require(dpu_prepare_xfer(set, buffer), "prepare a transfer");
	require(dpu_push_xfer(set, direction, "input", 0, sizeof(buffer), DPU_XFER_DEFAULT),
		"transfer");
}

static void count_calls(const char *profile, const char *program)
{
	struct counts start, first, repeated;
	struct dpu_set_t set;

	open_syscall_counter();
	require(dpu_alloc_ranks(1, profile, &set), "allocate a rank");
	require(dpu_load(set, program, NULL), "load the program");
	require(dpu_launch(set, DPU_SYNCHRONOUS), "launch");
	start = count_since(set);
	push_small(set, DPU_XFER_TO_DPU);
	first = count_since(set);
	push_small(set, DPU_XFER_FROM_DPU);
	count_since(set);
	for (int i = 0; i < NR_TRANSFERS; i++)
		push_small(set, i % 2 ? DPU_XFER_FROM_DPU : DPU_XFER_TO_DPU);
	repeated = count_since(set);
	require(dpu_free(set), "free the rank");
	close(syscall_counter);

	print("start_calls", start.syscalls);
	print("start_commands", start.commands);
	print("first_calls", first.syscalls);
	print("system_calls", (double)repeated.syscalls / NR_TRANSFERS);
	print("allocations", (double)repeated.allocations / NR_TRANSFERS);
	print("commands", (double)repeated.commands / NR_TRANSFERS);
}

/* Gives the DPUs more and more to do, until a run lasts a second. */
static void time_waiting(const char *profile, const char *program)
{
	struct dpu_set_t set;
	double wall = 0, cpu = 0;

	require(dpu_alloc(8, profile, &set), "allocate DPUs");
	require(dpu_load(set, program, NULL), "load the program");
	for (u32 size = 1 << 20; wall < 1 && size <= MAX_INPUT_SIZE; size *= 2) {
		require(dpu_copy_to(set, "input_size", 0, &size, sizeof(size)), "set the size");
		wall = read_clock(CLOCK_MONOTONIC);
		cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID);
		require(dpu_launch(set, DPU_SYNCHRONOUS), "launch");
		cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID) - cpu;
		wall = read_clock(CLOCK_MONOTONIC) - wall;
	}
	require(dpu_free(set), "free the DPUs");
	print("wait_seconds", wall);
	print("wait_cpu_seconds", cpu);
}

int main(int argc, char **argv)
{
	char profile[64];

	if (argc != 3)
		errx(EXIT_USAGE, "expected a region mode and the checksum example's executable");
	mode = argv[1];
	snprintf(profile, sizeof(profile), "backend=hw,regionMode=%s", mode);
	count_calls(profile, argv[2]);
	time_waiting(profile, argv[2]);
	return EXIT_SUCCESS;
}
