/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Between common/copy.c, which walks blocks and runs and orders flushes and fences, and the
 * engines, which only transpose. Private to common/.
 */
#ifndef DPU_COMMON_COPY_ENGINE_H
#define DPU_COMMON_COPY_ENGINE_H

#include "common/copy.h"

/* The bytes of a window that @size bytes of each MRAM span, within one run. */
#define DPU_SPAN(size) ((size) * (DPU_RUN_STRIDE / DPU_MRAM_ALIGN))

/* A read fetches this many bytes of each lane ahead. Its caller fetches the first ones. */
#define DPU_READ_AHEAD 512

/* A loop that is unrolled, so that an array indexed by @i can live in registers. */
#define unrolled_for(i, count) _Pragma("GCC unroll 8") for (unsigned int i = 0; i < (count); i++)

/**
 * struct dpu_strip - consecutive words of the DPUs of one line, within one run
 * @lines: the first of its cache lines, which are DPU_RUN_STRIDE apart
 * @next_lines: of the first strip, for DPU_MOVE_READ_AND_FLUSH: NULL, or where a move of as many
 *              strips and bytes will start next
 * @host: each lane's bytes, or NULL to send zeros and drop what is read. A broadcast takes the
 *        first lane of its first strip for all.
 * @ahead: if @prefetch, the bytes that each lane will probably want next; never dereferenced
 * @blocks: in place of the two above, for a dpu_move_blocks_t: each lane's list
 * @prefetch: blocks are too short for the CPU to see a stream in them
 * @send: for a broadcast, 0xff in byte c if lane c gets the data
 * @keep: 0xff in byte c if a write preserves lane c
 */
struct dpu_strip {
	u8 *lines;
	const u8 *next_lines;
	u8 *host[DPU_NR_CIS];
	union {
		const u8 *ahead[DPU_NR_CIS];
		const struct dpu_block *blocks[DPU_NR_CIS];
	};
	bool prefetch;
	u64 send;
	u64 keep;
};

enum dpu_move {
	DPU_MOVE_READ,
	/* Also flushes each line once it has been read. Takes one strip, or two that alternate. */
	DPU_MOVE_READ_AND_FLUSH,
	DPU_MOVE_WRITE,
	DPU_MOVE_BROADCAST,
	DPU_NR_MOVES,
};

/* Moves bytes @from up to @to, multiples of the engine's step, of each lane of @count strips. */
typedef void dpu_move_t(const struct dpu_strip *strips, unsigned int count, u32 from, u32 to);

/* Moves @nr_blocks of each lane, all one multiple of the step long. Another must follow them. */
typedef void dpu_move_blocks_t(const struct dpu_strip *strips, unsigned int count, u32 nr_blocks);

/**
 * struct dpu_copy_engine - one implementation of the transposition
 * @step: bytes of each lane moved at a time, a power of two
 * @narrower: the engine for what is left after whole steps; NULL if nothing can be
 * @move: by enum dpu_move
 * @move_blocks: the same; optional
 * @flush: starts to flush @count lines, @stride apart. Only a window's own engine is asked.
 */
struct dpu_copy_engine {
	u32 step;
	const struct dpu_copy_engine *narrower;
	dpu_move_t *move[DPU_NR_MOVES];
	dpu_move_blocks_t *move_blocks[DPU_NR_MOVES];
	void (*flush)(const u8 *lines, u32 count, u32 stride);
};

extern const struct dpu_copy_engine dpu_engine_scalar;
extern const struct dpu_copy_engine dpu_engine_avx2;
extern const struct dpu_copy_engine dpu_engine_avx512;

/* 64 bytes in one store, so that all the chips see one bus transaction. */
void dpu_stream_line_avx512(u8 *to, const void *line);

/* The word at @offset of @data, which has any alignment. NULL stands for zeros. */
static inline u64 dpu_host_word(const u8 *data, u32 offset)
{
	u64 word = 0;

	if (data)
		memcpy(&word, data + offset, sizeof(word));
	return word;
}

/* In each square of 2 x 2 blocks of @width bytes, swaps the two that are off the diagonal. */
static inline void dpu_swap_blocks(u64 words[DPU_NR_CIS], unsigned int width, u64 mask)
{
#pragma GCC unroll 4
	for (unsigned int pair = 0; pair < DPU_NR_CIS / 2; pair++) {
		unsigned int i = pair / width * 2 * width + pair % width;
		u64 difference = (words[i] >> (8 * width) ^ words[i + width]) & mask;

		words[i] ^= difference << (8 * width);
		words[i + width] ^= difference;
	}
}

static inline void dpu_transpose_words(u64 words[DPU_NR_CIS])
{
	dpu_swap_blocks(words, 1, 0x00ff00ff00ff00ffULL);
	dpu_swap_blocks(words, 2, 0x0000ffff0000ffffULL);
	dpu_swap_blocks(words, 4, 0x00000000ffffffffULL);
}

#endif
