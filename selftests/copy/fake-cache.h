/* SPDX-License-Identifier: MIT */
/*
 * Stands in for common/cache.h: a write-back cache that is as unhelpful as x86 allows.
 *
 * - A line stays cached, clean or dirty, until it is flushed.
 * - A flush takes effect at the next fence. With no fence since the DPUs last wrote, it is taken
 *   to have run before they did, and the line to have been fetched again.
 * - Non-temporal stores reach the DIMM at the next fence, the newest line first.
 * - The window itself cannot be dereferenced.
 */
#ifndef DPU_COMMON_CACHE_H
#define DPU_COMMON_CACHE_H

#include "common/types.h"

#define __dpu_avx2
#define __dpu_avx512

void dpu_fence(void);
void dpu_flush(const u8 *line);
void fake_load(void *to, const u8 *from, size_t size);
void fake_stream(u8 *to, const void *from, size_t size);

#define dpu_flush_overlapped dpu_flush
#define dpu_load_vector(vector, from) fake_load(vector, from, sizeof(*(vector)))
#define dpu_stream_vector(to, vector) fake_stream(to, vector, sizeof(*(vector)))

static inline u64 dpu_load_word(const u8 *from)
{
	u64 word;

	fake_load(&word, from, sizeof(word));
	return word;
}

static inline void dpu_prefetch(const u8 *line)
{
	dpu_load_word(line);
}

static inline void dpu_stream_word(u8 *to, u64 word)
{
	fake_stream(to, &word, sizeof(word));
}

enum fake_operation {
	FAKE_FENCE,
	FAKE_FLUSH,
	FAKE_STREAM,
	FAKE_NR_OPERATIONS,
};

/**
 * struct fake_cache - what a test sets and reads; rig_open() resets it
 * @speculate: after each fence, fetch some of the lines seen so far. On at first.
 * @unfenced: set it when the DPUs have written
 * @sabotage: by operation: skip the one with this number, from 1, or make it an ordinary store
 * @counts: operations so far
 * @command_stores: instructions that stored to the command line
 * @commands: times that the command line reached the DIMM. MRAM writes are dropped after the
 *            first if @command_takes_mram, as by a mux.
 * @command_takes_mram: see @commands
 * @result_reads: times that the result line was fetched from the DIMM
 */
struct fake_cache {
	bool speculate;
	bool unfenced;
	unsigned int sabotage[FAKE_NR_OPERATIONS];
	unsigned int counts[FAKE_NR_OPERATIONS];
	unsigned int command_stores;
	unsigned int commands;
	bool command_takes_mram;
	unsigned int result_reads;
};

extern struct fake_cache fake;

/* Caches the line at @offset, as a prefetcher may at any time. */
void fake_prefetch(u64 offset);
unsigned int fake_cached_lines(void);

#endif
