// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The reference engine, a line at a time. */
#include "common/cache.h"
#include "common/copy-engine.h"

static inline void store_line(u8 *line, u64 words[DPU_NR_CIS], u64 keep)
{
	/* A load between the stores would push half a line out of its write-combining buffer. */
	if (keep) {
		unrolled_for(i, DPU_NR_CIS)
			words[i] |= dpu_load_word(line + i * sizeof(*words)) & keep;
	}
	unrolled_for(i, DPU_NR_CIS)
		dpu_stream_word(line + i * sizeof(*words), words[i]);
}

static void write_line(const struct dpu_strip *strip, u32 offset)
{
	u64 words[DPU_NR_CIS];

	unrolled_for(lane, DPU_NR_CIS)
		words[lane] = dpu_host_word(strip->host[lane], offset);
	dpu_transpose_words(words);
	store_line(strip->lines + DPU_SPAN(offset), words, strip->keep);
}

static void read_line(const struct dpu_strip *strip, u32 offset)
{
	const u8 *line = strip->lines + DPU_SPAN(offset);
	u64 words[DPU_NR_CIS];

	unrolled_for(i, DPU_NR_CIS)
		words[i] = dpu_load_word(line + i * sizeof(*words));
	dpu_transpose_words(words);
	unrolled_for(lane, DPU_NR_CIS)
		if (strip->host[lane])
			memcpy(strip->host[lane] + offset, &words[lane], sizeof(*words));
}

static void broadcast_line(const struct dpu_strip *strip, u32 offset, u64 word)
{
	u64 words[DPU_NR_CIS];

	for (unsigned int i = 0; i < DPU_NR_CIS; i++)
		words[i] = (word >> (8 * i) & 0xff) * 0x0101010101010101ULL & strip->send;
	store_line(strip->lines + DPU_SPAN(offset), words, strip->keep);
}

static void scalar_write(const struct dpu_strip *strips, unsigned int count, u32 from, u32 to)
{
	for (u32 offset = from; offset < to; offset += DPU_MRAM_ALIGN)
		for (unsigned int i = 0; i < count; i++)
			write_line(&strips[i], offset);
}

static void scalar_read(const struct dpu_strip *strips, unsigned int count, u32 from, u32 to)
{
	for (u32 offset = from; offset < to; offset += DPU_MRAM_ALIGN)
		for (unsigned int i = 0; i < count; i++)
			read_line(&strips[i], offset);
}

static void scalar_broadcast(const struct dpu_strip *strips, unsigned int count, u32 from, u32 to)
{
	for (u32 offset = from; offset < to; offset += DPU_MRAM_ALIGN)
		for (unsigned int i = 0; i < count; i++)
			broadcast_line(&strips[i], offset, dpu_host_word(strips->host[0], offset));
}

static void scalar_flush(const u8 *lines, u32 count, u32 stride)
{
	for (u32 i = 0; i < count; i++)
		dpu_flush(lines + i * stride);
}

static void scalar_read_and_flush(const struct dpu_strip *strips, unsigned int count, u32 from,
				  u32 to)
{
	scalar_read(strips, count, from, to);
	for (unsigned int i = 0; i < count; i++)
		scalar_flush(strips[i].lines + DPU_SPAN(from), (to - from) / DPU_MRAM_ALIGN,
			     DPU_RUN_STRIDE);
}

const struct dpu_copy_engine dpu_engine_scalar = {
	.step = DPU_MRAM_ALIGN,
	.move[DPU_MOVE_READ] = scalar_read,
	.move[DPU_MOVE_READ_AND_FLUSH] = scalar_read_and_flush,
	.move[DPU_MOVE_WRITE] = scalar_write,
	.move[DPU_MOVE_BROADCAST] = scalar_broadcast,
	.flush = scalar_flush,
};
