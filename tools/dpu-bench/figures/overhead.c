// SPDX-License-Identifier: MIT
/*
 * Counts what the library costs on a rank of the driver, for `make bench`. Run it as root in the
 * guest, with a region mode and the checksum example. Each line is the mode, a name and a number.
 */
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <dpu_shim.h>

#include "common/geometry.h"
#include "tools/dpu-bench/util.h"

#define SYSCALL_TRACEPOINT "/sys/kernel/tracing/events/raw_syscalls/sys_enter/id"
#define NR_TRANSFERS 100
#define NR_ROUNDS 5
#define ROUND_SIZE 512
#define ROUND_MICROSECONDS 50000
#define MAX_INPUT_SIZE (32 << 20)

struct counts {
	u64 syscalls, commands;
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
	require(dpu_shim_get_usage(set, &usage), "count commands");
	last.commands = usage.commands;
	return (struct counts){ last.syscalls - before.syscalls - 1,
				last.commands - before.commands };
}

static void print(const char *name, double value)
{
	printf("%s %s %g\n", mode, name, value);
}

static void push(struct dpu_set_t set, dpu_xfer_t direction, struct dpu_symbol_t symbol)
{
	static u8 buffers[DPU_NR_DPUS][ROUND_SIZE];
	struct dpu_set_t dpu;
	u32 i;

	DPU_FOREACH(set, dpu, i)
		require(dpu_prepare_xfer(dpu, buffers[i]), "prepare a transfer");
	require(dpu_push_xfer_symbol(set, direction, symbol, 0, symbol.size, DPU_XFER_DEFAULT),
		"transfer");
}

/* A wait is polled for as long as it lasts, so the fewest commands of several rounds count. */
static u64 count_round(struct dpu_set_t set, struct dpu_symbol_t input)
{
	u64 fewest = U64_MAX;

	for (int i = 0; i < NR_ROUNDS; i++) {
		count_since(set);
		push(set, DPU_XFER_TO_DPU, input);
		require(dpu_launch(set, DPU_ASYNCHRONOUS), "launch");
		usleep(ROUND_MICROSECONDS);
		push(set, DPU_XFER_FROM_DPU, input);
		fewest = min_t(u64, fewest, count_since(set).commands);
	}
	return fewest;
}

static void count_calls(const char *profile, const char *path)
{
	const struct dpu_symbol_t spare_wram = { .address = 60 << 10, .size = 64 };
	struct dpu_program_t *program;
	struct dpu_symbol_t input;
	struct dpu_set_t set;

	open_syscall_counter();
	require(dpu_alloc_ranks(1, profile, &set), "allocate a rank");
	print("allocation", count_since(set).commands);
	require(dpu_load(set, path, &program), "load the program");
	require(dpu_get_symbol(program, "input", &input), "find the input");
	input.size = ROUND_SIZE;

	count_since(set);
	push(set, DPU_XFER_TO_DPU, spare_wram);
	push(set, DPU_XFER_FROM_DPU, spare_wram);
	print("wram", count_since(set).commands / 2.0);
	print("round", count_round(set, input));
	for (int i = 0; i < NR_TRANSFERS; i++)
		push(set, i % 2 ? DPU_XFER_FROM_DPU : DPU_XFER_TO_DPU, input);
	print("system_calls", (double)count_since(set).syscalls / NR_TRANSFERS);
	require(dpu_free(set), "free the rank");
	close(syscall_counter);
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
	print("waiting_percent", 100 * cpu / wall);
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
