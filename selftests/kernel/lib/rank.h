/* SPDX-License-Identifier: GPL-2.0 */
/* A rank as a program sees it with no library: ioctls, a mapping, and the code of common/. */
#ifndef SELFTESTS_KERNEL_RANK_H
#define SELFTESTS_KERNEL_RANK_H

#include "common/control.h"
#include "common/copy.h"
#include "selftests/kernel/lib/programs.h"
#include "selftests/kernel/lib/system.h"
#include "uapi/dpu_rank.h"
#include "uapi/dpu_vendor.h"

#define PERF DPU_RANK_MODE_PERF
#define HYBRID DPU_RANK_MODE_HYBRID
#define SAFE DPU_RANK_MODE_SAFE

enum direction {
	FROM_MRAM = 0,
	TO_MRAM = DPU_RANK_TRANSFER_TO_MRAM,
};

/**
 * struct rank - an open rank
 * @fd: its node
 * @info: as it was at open
 * @dpus: those that work
 * @mode: decides the paths that commands and rank_copy() take
 * @window: has a base in the modes that map it
 * @port: the mapped control interfaces
 * @link: for common/control.h, once attached
 * @queue: for @link
 */
struct rank {
	int fd;
	struct dpu_rank_info info;
	u64 dpus;
	enum dpu_rank_mode mode;
	struct dpu_window window;
	struct dpu_port port;
	struct dpu_link link;
	struct dpu_command queue[256];
};

/* These return a file descriptor. */
int open_rank(unsigned int index);
int open_dax(unsigned int index);
/* Returns the errno of opening the rank, and closes it again. */
int try_open_rank(unsigned int index);

int get_info(int fd, struct dpu_rank_info *info);
int set_mode(int fd, u32 mode);
int wait_for_event(int fd, u32 timeout_ms);
/* The events that poll() reports within @timeout_ms. */
int poll_events(int fd, int timeout_ms);
/* A shared, writable mapping. With no @base, it is only tried. */
int map_window(int fd, u64 offset, u64 size, u8 **base);

int rank_open(struct rank *rank, unsigned int index);
/* Chooses @mode, maps what it allows, and attaches the link. */
int rank_enter(struct rank *rank, enum dpu_rank_mode mode);
/* Both of the above. */
int rank_start(struct rank *rank, unsigned int index, enum dpu_rank_mode mode);
void rank_close(struct rank *rank);

static inline bool rank_has(const struct rank *rank, enum dpu_rank_features feature)
{
	return rank->info.out_features & feature;
}

/* A request for DPU_RANK_TRANSFER with room for one block for each DPU. */
struct plain_transfer {
	struct dpu_rank_transfer request;
	struct dpu_rank_block blocks[DPU_NR_DPUS];
};

/* Here and below, DPU n has the @length bytes at @data + n * @length. */
void describe_transfer(struct plain_transfer *transfer, enum direction direction, u64 dpus,
		       u32 address, void *data, u32 length);
/* By ioctl, whatever the mode. */
int transfer(int fd, enum direction direction, u64 dpus, u32 address, void *data, u32 length);
/* By the path of the rank's mode. Neither touches the mux. */
int rank_copy(struct rank *rank, enum direction direction, u64 dpus, u32 address, void *data,
	      u32 length);
int rank_read_wram(struct rank *rank, u64 dpus, u32 address, void *data, u32 length);
/* Those of @dpus whose data differ. */
u64 differing_dpus(u64 dpus, const void *a, const void *b, u32 length);

/* Loads @program and boots @nr_threads of its threads. */
int rank_launch(struct rank *rank, u64 dpus, const struct program *program,
		unsigned int nr_threads);
/* The same, then waits for the end and gives every MRAM back to the host. */
int rank_run(struct rank *rank, u64 dpus, const struct program *program, unsigned int nr_threads);
/* Starts program_spin on the first DPU that works, and lets it end. */
int rank_start_spinning(struct rank *rank);
int rank_stop_spinning(struct rank *rank);

/* Has every DPU invert data of its own. A wrong result is -EBADMSG. */
int rank_compute(struct rank *rank);
/* The same, from open to close. */
int use_rank(unsigned int index, enum dpu_rank_mode mode);

#endif
