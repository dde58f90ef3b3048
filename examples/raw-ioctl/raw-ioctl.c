// SPDX-License-Identifier: MIT
/*
 * The kernel interface with no library: send a command, write MRAM through an ioctl, and read it
 * back through a mapping.
 *
 * Usage: raw-ioctl [/dev/dpu_rankN]
 */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "uapi/dpu_rank.h"

#define IDENTITY 0x01ff000000000000ULL

static const char message[16] = "Hello from MRAM";

/* Each of the 8 chips has its own control interface, and gets its own word. */
static void identify(int rank)
{
	struct dpu_rank_command command = { .words[0] = IDENTITY };
	struct dpu_rank_commands batch = {
		.size = sizeof(batch),
		.commands = (uintptr_t)&command,
		.count = 1,
		.colour = 0, /* as open() leaves it */
	};

	if (ioctl(rank, DPU_RANK_RUN_COMMANDS, &batch))
		err(1, "DPU_RANK_RUN_COMMANDS");
	printf("chip 0 answers 0x%016llx\n", command.words[0]);
}

/* open() has given every MRAM to the host, so there is no mux to switch. */
static void write_mram(int rank, unsigned int dpu)
{
	struct dpu_rank_block block = { .address = (uintptr_t)message, .length = sizeof(message) };
	struct dpu_rank_transfer transfer = {
		.size = sizeof(transfer),
		.flags = DPU_RANK_TRANSFER_TO_MRAM,
		.mram_address = 0,
		.length = sizeof(message),
		.dpus = 1ULL << dpu,
		.blocks = (uintptr_t)&block,
		.nr_blocks = 1,
	};

	transfer.lists[dpu].count = 1;
	if (ioctl(rank, DPU_RANK_TRANSFER, &transfer))
		err(1, "DPU_RANK_TRANSFER");
}

/*
 * Near the start of MRAM, each 8 bytes of a DPU are in one cache line, 128 bytes after the last.
 * The chips take turns byte by byte. The DIMM is not coherent, so flush a line before reading it.
 */
static void read_mram(const char *window, unsigned int dpu, char *text, size_t size)
{
	size_t chip = dpu / 8, member = dpu % 8;
	const char *first_line = window + 0x40000 * (member % 4) + 64 * (member / 4);

	for (size_t i = 0; i < size; i++) {
		const char *line = first_line + 128 * (i / 8);

		asm volatile("clflush %0; mfence" : : "m"(*line) : "memory");
		text[i] = line[8 * (i % 8) + chip];
	}
}

int main(int argc, char **argv)
{
	const char *path = argc > 1 ? argv[1] : "/dev/dpu_rank0";
	struct dpu_rank_set_mode mode = { .size = sizeof(mode), .mode = DPU_RANK_MODE_HYBRID };
	struct dpu_rank_info info = { .size = sizeof(info) };
	int rank = open(path, O_RDWR | O_CLOEXEC);
	char text[sizeof(message)];
	unsigned int dpu;
	char *window;

	if (rank < 0)
		err(1, "%s", path);
	if (ioctl(rank, DPU_RANK_GET_INFO, &info))
		err(1, "DPU_RANK_GET_INFO");
	if (!~info.out_disabled_dpus)
		errx(1, "%s has no working DPU", path);
	dpu = 63 - __builtin_clzll(~info.out_disabled_dpus);

	if (ioctl(rank, DPU_RANK_SET_MODE, &mode))
		err(1, "DPU_RANK_SET_MODE");
	window = mmap(NULL, info.out_window_size, PROT_READ, MAP_SHARED, rank, 0);
	if (window == MAP_FAILED)
		err(1, "mmap");

	identify(rank);
	write_mram(rank, dpu);
	read_mram(window, dpu, text, sizeof(text));
	if (memcmp(text, message, sizeof(message)))
		errx(1, "DPU %u does not hold what was written", dpu);
	printf("DPU %u holds \"%s\"\n", dpu, text);

	/* The rank is ours until both are gone. */
	munmap(window, info.out_window_size);
	close(rank);
	return 0;
}
