/* SPDX-License-Identifier: MIT */
/* A route that is set up to run, and the executors that can run it. */
#ifndef DPU_BENCH_TRANSFER_H
#define DPU_BENCH_TRANSFER_H

#include <pthread.h>

#include "common/copy.h"
#include "tools/dpu-bench/plan.h"

/* The size of "buffer" in endpoint.s. */
#define WRAM_BUFFER_SIZE (32 << 10)
/* The most that nrThreadPerPool takes. */
#define MAX_COPY_THREADS 8

/* @lock keeps one transfer from pushing the buffers that another has prepared. */
struct allocation {
	struct dpu_set_t set;
	pthread_mutex_t lock;
	unsigned int users;
};

/**
 * struct transfer - a route with its memory
 * @route: what it does
 * @seed: tells its data from that of other transfers
 * @offset: where its part of each MRAM, or of each WRAM buffer, starts
 * @nr_dpus: that take part
 * @allocation: its ranks, or NULL for a baseline
 * @window: what a baseline has instead
 * @burst: for the floor: the bytes of the window that it fetches ahead, and deals in one turn
 * @host: its host memory, after BYTE_OFFSET; NULL for a program
 * @host_size: of that memory, with BYTE_OFFSET
 * @stride: from the first byte of one DPU to that of the next
 * @block_size: of the pieces that each DPU's bytes are in; all but the last are full
 * @block_stride: from one of them to the next
 * @instructions: of one run of a program, on all the DPUs
 */
struct transfer {
	const struct route *route;
	u64 seed;
	u32 offset;
	u32 nr_dpus;
	struct allocation *allocation;
	u8 *window;
	size_t burst;
	u8 *host;
	size_t host_size;
	size_t stride;
	u32 block_size;
	size_t block_stride;
	u64 instructions;
};

/**
 * struct operations - how an executor runs a transfer
 * @open: fills the source
 * @spoil: overwrites the destination with wrong data
 * @move: the part that is timed
 * @check: ends the run unless each byte of the destination is right
 */
struct operations {
	void (*open)(struct transfer *transfer);
	void (*spoil)(struct transfer *transfer);
	void (*move)(struct transfer *transfer);
	void (*check)(struct transfer *transfer);
};

enum executor_kind {
	EXECUTOR_LIBRARY,
	EXECUTOR_BASELINE,
	EXECUTOR_PROGRAM,
};

/**
 * struct executor - the middle of a route
 * @name: as a route spells it
 * @help: for --help
 * @kind: what it runs on
 * @operations: how
 * @room: the most bytes of each MRAM that it can use
 * @on_simulator: the profile that chooses it on the simulator, or NULL if it has none
 * @on_driver: the same for ranks of the driver
 * @ends: unless it is the library: the memories that it joins, as in "HM MH"
 */
struct executor {
	const char *name;
	const char *help;
	enum executor_kind kind;
	const struct operations *operations;
	u32 room;
	const char *on_simulator;
	const char *on_driver;
	const char *ends;
};

/* Ends with a NULL name. */
extern const struct executor executors[];
/* By enum dpu_simd. */
extern const char *const simd_names[DPU_SIMD_AVX512 + 1];

extern const struct operations library_operations;
extern const struct operations linewise_operations, registers_operations;
extern const struct operations stream_operations, floor_operations;
extern const struct operations checksum_operations, add_operations;

/* One for each route of @test, with its source filled. */
struct transfer *open_transfers(const struct test *test);
void close_transfers(const struct test *test, struct transfer *transfers);

/* Loads the one of two executables that suits the chips. */
void load_program(struct transfer *transfer, struct dpu_incbin_t *v1a, struct dpu_incbin_t *v1b);
/* Moves @size bytes of @symbol for each DPU; their buffers are @stride apart. */
void push(struct transfer *transfer, dpu_xfer_t direction, const char *symbol, u32 offset, u32 size,
	  u8 *buffers, size_t stride);

static inline u8 *host_block(const struct transfer *transfer, u32 dpu, u32 block)
{
	return transfer->host + dpu * transfer->stride + block * transfer->block_stride;
}

static inline bool comes_from_host(const struct transfer *transfer)
{
	return transfer->route->from.memory == MEMORY_HOST;
}

#endif
