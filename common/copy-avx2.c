// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The AVX2 engine, and the one that moves what it leaves, a word of each lane at a time. */
#include "common/copy-engine.h"

static const struct dpu_copy_engine word_engine;

#define VECTOR_ENGINE dpu_engine_avx2
#define NARROWER_ENGINE word_engine
#define VECTOR_SIZE 32
#define __vector_target __dpu_avx2
#define EACH_CELL(f, x) f(0, x), f(1, x)

#include "common/copy-vector.h"

typedef u32 half_word_vector __attribute__((__vector_size__(VECTOR_SIZE)));

/*
 * @line comes with words 0, 1, 4 and 5 in its first vector. Two zips transpose words 0 to 3 in the
 * low cells and 4 to 7 in the high ones, and each word of the result takes a half from either.
 */
static __vector_inline void transpose_line(word_vector line[2])
{
	word_vector a = line[0], b = line[1];

	unrolled_for(i, 2) {
		word_vector first = shuffle(byte_vector, a, b, EACH_CELL(ZIP_BYTES, 0));

		b = shuffle(byte_vector, a, b, EACH_CELL(ZIP_BYTES, 1));
		a = first;
	}
	line[0] = shuffle(half_word_vector, a, a, 0, 4, 1, 5, 2, 6, 3, 7);
	line[1] = shuffle(half_word_vector, b, b, 0, 4, 1, 5, 2, 6, 3, 7);
}

static __vector_target void word_write(const struct dpu_strip *strips, unsigned int count, u32 from,
				       u32 to)
{
	for (u32 offset = from; offset < to; offset += DPU_MRAM_ALIGN) {
		for (const struct dpu_strip *strip = strips; strip < strips + count; strip++) {
			u64 words[DPU_NR_CIS];
			word_vector line[2];

			unrolled_for(lane, DPU_NR_CIS)
				words[lane] = dpu_host_word(strip->host[lane], offset);
			line[0] = make_vector(words[0], words[1], words[4], words[5]);
			line[1] = make_vector(words[2], words[3], words[6], words[7]);
			transpose_line(line);
			store_lines(lines_at(strip, offset), line, 2, strip->keep);
		}
	}
}

static __vector_target void word_read(const struct dpu_strip *strips, unsigned int count, u32 from,
				      u32 to)
{
	for (u32 offset = from; offset < to; offset += DPU_MRAM_ALIGN) {
		for (const struct dpu_strip *strip = strips; strip < strips + count; strip++) {
			const u8 *source = lines_at(strip, offset);
			word_vector low, high, line[2];

			dpu_load_vector(&low, source);
			dpu_load_vector(&high, source + VECTOR_SIZE);
			line[0] = shuffle(word_vector, low, high, EACH_CELL(ZIP_CELLS, 0));
			line[1] = shuffle(word_vector, low, high, EACH_CELL(ZIP_CELLS, 1));
			transpose_line(line);
			unrolled_for(lane, DPU_NR_CIS)
				if (strip->host[lane])
					memcpy(strip->host[lane] + offset,
					       (u8 *)line + lane * sizeof(u64), sizeof(u64));
		}
	}
}

static void word_read_and_flush(const struct dpu_strip *strips, unsigned int count, u32 from,
				u32 to)
{
	word_read(strips, count, from, to);
	for (u32 offset = from; offset < to; offset += DPU_MRAM_ALIGN)
		for (unsigned int i = 0; i < count; i++)
			dpu_flush_overlapped(lines_at(&strips[i], offset));
}

static __vector_target void word_broadcast(const struct dpu_strip *strips, unsigned int count,
					   u32 from, u32 to)
{
	for (u32 offset = from; offset < to; offset += DPU_MRAM_ALIGN) {
		word_vector spread[2];

		spread_word(spread, strips->host[0], offset);
		for (const struct dpu_strip *strip = strips; strip < strips + count; strip++) {
			word_vector line[2] = { spread[0] & strip->send, spread[1] & strip->send };

			store_lines(lines_at(strip, offset), line, 2, strip->keep);
		}
	}
}

static const struct dpu_copy_engine word_engine = {
	.step = DPU_MRAM_ALIGN,
	.move[DPU_MOVE_READ] = word_read,
	.move[DPU_MOVE_READ_AND_FLUSH] = word_read_and_flush,
	.move[DPU_MOVE_WRITE] = word_write,
	.move[DPU_MOVE_BROADCAST] = word_broadcast,
};
