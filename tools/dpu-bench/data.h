/* SPDX-License-Identifier: MIT */
/*
 * The bytes of a transfer are a function of its seed, the DPU and the offset. They are made anew
 * for each check, so no copy of them can go wrong along with the one under test.
 */
#ifndef DPU_BENCH_DATA_H
#define DPU_BENCH_DATA_H

#include "tools/dpu-bench/transfer.h"

/* Memory is filled and checked this many bytes of each DPU at a time. */
#define CHUNK_SIZE (64U << 10)

/* @size bytes of each DPU from @offset in the transfer; in @bytes, one DPU after another. */
struct chunk {
	u32 offset;
	u32 size;
	u8 *bytes;
};

/* Stores @chunk at one end of @transfer, or fetches it from there, outside the timed loop. */
typedef void access_t(struct transfer *transfer, const struct chunk *chunk, bool store);
/* Ends the run unless one end of @transfer holds @expected. */
typedef void verify_t(struct transfer *transfer, const struct chunk *expected, access_t *access);

access_t access_host;
verify_t verify_bytes;
/* An access to @symbol on the DPUs. */
void push_chunk(struct transfer *transfer, const char *symbol, const struct chunk *chunk,
		bool store);

/* @offset is a multiple of 64. */
void generate(u64 seed, u32 dpu, u32 offset, u32 size, u8 *bytes);

/* Stores the transfer's data, or else its complement. */
void fill(struct transfer *transfer, access_t *access, bool complement);
void check(struct transfer *transfer, access_t *access, verify_t *verify);
/* Fills, then checks if VALIDATE_SOURCE says so. */
void fill_source(struct transfer *transfer, access_t *access, verify_t *verify);

__attribute__((noreturn)) void report_mismatch(const struct transfer *transfer, u32 dpu, u32 offset,
					       const char *what, u64 expected, u64 found);

#endif
