/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The body of the vector engines. The file that includes it defines:
 *
 *   VECTOR_ENGINE       the name of the engine
 *   NARROWER_ENGINE     that of the next narrower one
 *   VECTOR_SIZE         32 or 64 bytes
 *   __vector_target     the attribute that allows its instructions
 *   EACH_CELL(f, x)     f(i, x) for each 16-byte cell i of a vector, with commas between
 *
 * A step takes one vector from each of the 8 lanes, and makes LINES_PER_STEP lines of them.
 * Write the place of a byte among the 8 vectors as the bits (vector, cell, byte). Zipping each
 * vector with the one 4 further on rotates the bits (vector, byte) left by one if it is done on
 * bytes, and (vector, cell) if it is done on cells; unzipping rotates right. The transposition is
 * a rotation of the whole by 3, and is made of those.
 *
 * The kernel has no <immintrin.h>, so these are the compiler's generic vectors. They are passed
 * by address to functions that are always inlined, and never leave the registers.
 *
 * checkpatch-ignore: SPACING, for a compound literal whose type is a macro's argument.
 */
#ifndef DPU_COMMON_COPY_VECTOR_H
#define DPU_COMMON_COPY_VECTOR_H

#include "common/cache.h"
#include "common/copy-engine.h"

#define NR_CELLS (VECTOR_SIZE / 16)
#define VECTORS_PER_LINE (DPU_LINE_SIZE / VECTOR_SIZE)
#define LINES_PER_STEP (VECTOR_SIZE / DPU_MRAM_ALIGN)

/*
 * Strips take turns, this many bytes of each lane at a time. Buffers are often a power of two
 * apart, and a line from each of 16 would not fit in one set of the cache. A read that does not
 * fetch ahead waits for the window, and gains more from asking for neighbouring lines together.
 */
#define WRITE_BURST 1024
#define READ_BURST DPU_READ_AHEAD
#define UNFETCHED_BURST DPU_LINE_SIZE

#define __vector_inline inline __attribute__((__always_inline__)) __vector_target

typedef u8 byte_vector __attribute__((__vector_size__(VECTOR_SIZE)));
typedef u64 word_vector __attribute__((__vector_size__(VECTOR_SIZE)));
typedef u64 host_vector
	__attribute__((__vector_size__(VECTOR_SIZE), __aligned__(1), __may_alias__));

/* Picks elements of @type, which are numbered through @a and then through @b. */
#if defined(__CHECKER__)
#define shuffle(type, a, b, ...) ((a) ^ (b))
#elif defined(__clang__)
#define shuffle(type, a, b, ...) \
	((word_vector)__builtin_shufflevector((type)(a), (type)(b), __VA_ARGS__))
#else
#define shuffle(type, a, b, ...) \
	((word_vector)__builtin_shuffle((type)(a), (type)(b), (type){ __VA_ARGS__ }))
#endif

#ifdef __CHECKER__
#define make_vector(...) ((word_vector)(__VA_ARGS__))
#else
#define make_vector(...) ((word_vector){ __VA_ARGS__ })
#endif

/* What cell @i of a result is made of. @half chooses the first result of two, or the second. */
#define BYTE_PAIR(n) (n), (n) + VECTOR_SIZE
#define BYTE_PAIRS(n) BYTE_PAIR(n), BYTE_PAIR((n) + 1), BYTE_PAIR((n) + 2), BYTE_PAIR((n) + 3)
#define ZIP_BYTES(i, half) BYTE_PAIRS(16 * (i) + 8 * (half)), BYTE_PAIRS(16 * (i) + 8 * (half) + 4)
#define CELL(n) 2 * (n), 2 * (n) + 1
#define ZIP_CELLS(i, half) CELL((i) % 2 * NR_CELLS + (i) / 2 + NR_CELLS / 2 * (half))
#define UNZIP_CELLS(i, half) CELL(2 * (i) + (half))
#define EIGHT(n) (n), (n), (n), (n), (n), (n), (n), (n)
#define SPREAD(i, first) EIGHT(18 * (i) + (first)), EIGHT(18 * (i) + (first) + 1)

static __vector_inline void zip_bytes(word_vector v[8])
{
	word_vector in[8] = { v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7] };

	unrolled_for(i, 4) {
		v[2 * i] = shuffle(byte_vector, in[i], in[i + 4], EACH_CELL(ZIP_BYTES, 0));
		v[2 * i + 1] = shuffle(byte_vector, in[i], in[i + 4], EACH_CELL(ZIP_BYTES, 1));
	}
}

static __vector_inline void zip_cells(word_vector v[8])
{
	word_vector in[8] = { v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7] };

	unrolled_for(i, 4) {
		v[2 * i] = shuffle(word_vector, in[i], in[i + 4], EACH_CELL(ZIP_CELLS, 0));
		v[2 * i + 1] = shuffle(word_vector, in[i], in[i + 4], EACH_CELL(ZIP_CELLS, 1));
	}
}

static __vector_inline void unzip_cells(word_vector v[8])
{
	word_vector in[8] = { v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7] };

	unrolled_for(i, 4) {
		v[i] = shuffle(word_vector, in[2 * i], in[2 * i + 1], EACH_CELL(UNZIP_CELLS, 0));
		v[i + 4] = shuffle(word_vector, in[2 * i], in[2 * i + 1],
				   EACH_CELL(UNZIP_CELLS, 1));
	}
}

/* The result is opaque, or gcc keeps an offset for each line that follows it, on the stack. */
static inline u8 *lines_at(const struct dpu_strip *strip, u32 offset)
{
	u8 *lines = strip->lines + DPU_SPAN(offset);

	asm("" : "+r"(lines));
	return lines;
}

/* Where vector @i of consecutive words is, from their first line. */
static inline unsigned int place_of(unsigned int i)
{
	return i / VECTORS_PER_LINE * DPU_RUN_STRIDE + i % VECTORS_PER_LINE * VECTOR_SIZE;
}

static __vector_inline void store_lines(u8 *lines, word_vector *v, unsigned int count, u64 keep)
{
	if (keep) {
		unrolled_for(i, count) {
			word_vector old;

			dpu_load_vector(&old, lines + place_of(i));
			v[i] |= old & keep;
		}
	}
	unrolled_for(i, count)
		dpu_stream_vector(lines + place_of(i), &v[i]);
}

static __vector_inline void write_step(const struct dpu_strip *strip, u32 offset)
{
	word_vector v[8];

	unrolled_for(lane, 8) {
		const u8 *host = strip->host[lane];

		v[lane] = (word_vector){ 0 };
		if (host)
			v[lane] = *(const host_vector *)(host + offset);
	}
	unrolled_for(i, 3)
		zip_bytes(v);
	unrolled_for(i, NR_CELLS / 2)
		unzip_cells(v);
	store_lines(lines_at(strip, offset), v, 8, strip->keep);
}

/* Calls @touch on as many lines as one step has, unless @lines is NULL. */
static __vector_inline void touch_step(const u8 *lines, unsigned int step, u32 stride,
				       void (*touch)(const u8 *line))
{
	if (lines)
		unrolled_for(line, LINES_PER_STEP)
			touch(lines + (step * LINES_PER_STEP + line) * stride);
}

/*
 * Half a line of one buffer and then half of another is slower to store than a whole one. Along
 * the way, as many lines are fetched from @fetch and flushed from @flush, @stride apart.
 */
static __vector_inline void read_steps(const struct dpu_strip *strip, u32 offset,
				       unsigned int count, const u8 *fetch, const u8 *flush,
				       u32 stride)
{
	word_vector v[VECTORS_PER_LINE][8];

	unrolled_for(step, count) {
		const u8 *lines = lines_at(strip, offset + step * VECTOR_SIZE);

		touch_step(fetch, step, stride, dpu_prefetch);
		touch_step(flush, step, stride, dpu_flush_overlapped);
		unrolled_for(i, 8)
			dpu_load_vector(&v[step][i], lines + place_of(i));
		unrolled_for(i, NR_CELLS / 2)
			zip_cells(v[step]);
		unrolled_for(i, 4)
			zip_bytes(v[step]);
	}
	unrolled_for(lane, 8) {
		u8 *host = strip->host[lane];

		if (host)
			unrolled_for(step, count)
				((host_vector *)(host + offset))[step] = v[step][lane];
	}
}

/* A read fetches the lines that come @lead bytes later, unless that is 0. */
static __vector_inline void move_burst(const struct dpu_strip *strip, u32 from, u32 to, bool write,
				       u32 lead)
{
	u32 offset = from;

	for (; offset + DPU_LINE_SIZE <= to; offset += DPU_LINE_SIZE) {
		if (strip->prefetch)
			unrolled_for(lane, 8)
				__builtin_prefetch(strip->ahead[lane] + offset);
		if (write)
			unrolled_for(step, VECTORS_PER_LINE)
				write_step(strip, offset + step * VECTOR_SIZE);
		else
			read_steps(strip, offset, VECTORS_PER_LINE,
				   lead ? lines_at(strip, offset + lead) : NULL, NULL,
				   DPU_RUN_STRIDE);
	}
	if (VECTORS_PER_LINE == 1 || offset == to)
		return;
	if (write)
		write_step(strip, offset);
	else
		read_steps(strip, offset, 1, NULL, NULL, 0);
}

static __vector_inline void move_strips(const struct dpu_strip *strips, unsigned int count,
					u32 from, u32 to, bool write)
{
	u32 burst = write ? WRITE_BURST : UNFETCHED_BURST;

	for (u32 start = from; start < to; start += burst)
		for (unsigned int i = 0; i < count; i++)
			move_burst(&strips[i], start, min_t(u32, start + burst, to), write, 0);
}

static __vector_target void vector_read(const struct dpu_strip *strips, unsigned int count,
					u32 from, u32 to)
{
	move_strips(strips, count, from, to, false);
}

static void vector_flush(const u8 *lines, u32 count, u32 stride)
{
#pragma GCC unroll 4
	for (u32 i = 0; i < count; i++, lines += stride)
		dpu_flush_overlapped(lines);
}

/*
 * Fetches run a burst ahead and flushes a burst behind, in the order of the window, which is
 * quicker than strip by strip. No line is fetched that will not be read: past a run lies the half
 * with the control lines.
 */
static __vector_inline void read_bursts(const struct dpu_strip *strips, unsigned int count,
					u32 from, u32 to)
{
	const u8 *fetch = lines_at(strips, min_t(u32, from + READ_BURST, to)), *flush = NULL;
	const u8 *end = lines_at(strips, to), *next = strips->next_lines;
	u32 share = DPU_SPAN(DPU_LINE_SIZE) / count;

	for (u32 start = from, stop; start < to; start = stop) {
		stop = min_t(u32, start + READ_BURST, to);
		for (unsigned int i = 0; i < count; i++) {
			for (u32 offset = start; offset < stop; offset += DPU_LINE_SIZE) {
				if (fetch == end)
					fetch = next ? next + DPU_SPAN(from) : NULL;
				read_steps(&strips[i], offset, VECTORS_PER_LINE, fetch, flush,
					   DPU_RUN_STRIDE / count);
				fetch = fetch ? fetch + share : NULL;
				flush = flush ? flush + share : NULL;
			}
		}
		flush = lines_at(strips, start);
	}
}

static __vector_target void vector_read_and_flush(const struct dpu_strip *strips,
						  unsigned int count, u32 from, u32 to)
{
	u32 end = to - (to - from) % DPU_LINE_SIZE;
	u32 flushed = end - min_t(u32, end - from, READ_BURST);

	if (count == 2)
		read_bursts(strips, 2, from, end);
	else
		read_bursts(strips, 1, from, end);
	if (end < to)
		vector_read(strips, count, end, to);
	vector_flush(lines_at(strips, flushed), (to - flushed) / DPU_MRAM_ALIGN * count,
		     DPU_RUN_STRIDE / count);
}

static __vector_target void vector_write(const struct dpu_strip *strips, unsigned int count,
					 u32 from, u32 to)
{
	move_strips(strips, count, from, to, true);
}

/* The strip is a local, so that its pointers stay in registers. Fetches end in the next block. */
static __vector_inline void move_blocks(const struct dpu_strip *strips, unsigned int count,
					u32 nr_blocks, bool write)
{
	u32 length = strips->blocks[0]->length;

	for (u32 block = 0; block < nr_blocks; block++) {
		for (const struct dpu_strip *from = strips; from < strips + count; from++) {
			struct dpu_strip strip;

			strip.lines = from->lines + DPU_SPAN(block * length);
			strip.keep = from->keep;
			strip.prefetch = from->prefetch;
			unrolled_for(lane, 8) {
				strip.host[lane] = from->blocks[lane][block].data;
				strip.ahead[lane] = from->blocks[lane][block + 1].data;
				/* Spares each step its test for an absent lane. */
				if (!strip.host[lane])
					__builtin_unreachable();
			}
			move_burst(&strip, 0, length, write, min_t(u32, length, DPU_READ_AHEAD));
		}
	}
}

static __vector_target void vector_read_blocks(const struct dpu_strip *strips, unsigned int count,
					       u32 nr_blocks)
{
	move_blocks(strips, count, nr_blocks, false);
}

static __vector_target void vector_write_blocks(const struct dpu_strip *strips, unsigned int count,
						u32 nr_blocks)
{
	move_blocks(strips, count, nr_blocks, true);
}

/* With the same word in all lanes, a line is each of its bytes 8 times, whatever the member. */
static __vector_inline void spread_word(word_vector *line, const u8 *data, u32 offset)
{
	word_vector word = { 0 };

	word |= dpu_host_word(data, offset);
	line[0] = shuffle(byte_vector, word, word, EACH_CELL(SPREAD, 0));
#if VECTORS_PER_LINE == 2
	line[1] = shuffle(byte_vector, word, word, EACH_CELL(SPREAD, 4));
#endif
}

static __vector_inline void broadcast_step(const struct dpu_strip *strip, u32 offset,
					   const word_vector spread[8])
{
	u8 *lines = lines_at(strip, offset);
	u64 send = strip->send, keep = strip->keep;

	unrolled_for(line, LINES_PER_STEP) {
		word_vector v[VECTORS_PER_LINE];

		unrolled_for(i, VECTORS_PER_LINE)
			v[i] = spread[line * VECTORS_PER_LINE + i] & send;
		store_lines(lines + line * DPU_RUN_STRIDE, v, VECTORS_PER_LINE, keep);
	}
}

static __vector_target void vector_broadcast(const struct dpu_strip *strips, unsigned int count,
					     u32 from, u32 to)
{
	for (u32 offset = from; offset < to; offset += VECTOR_SIZE) {
		word_vector spread[8];

		unrolled_for(line, LINES_PER_STEP)
			spread_word(&spread[line * VECTORS_PER_LINE], strips->host[0],
				    offset + line * DPU_MRAM_ALIGN);
		for (unsigned int i = 0; i < count; i++)
			broadcast_step(&strips[i], offset, spread);
	}
}

const struct dpu_copy_engine VECTOR_ENGINE = {
	.step = VECTOR_SIZE,
	.narrower = &NARROWER_ENGINE,
	.move[DPU_MOVE_READ] = vector_read,
	.move[DPU_MOVE_READ_AND_FLUSH] = vector_read_and_flush,
	.move[DPU_MOVE_WRITE] = vector_write,
	.move[DPU_MOVE_BROADCAST] = vector_broadcast,
	.move_blocks[DPU_MOVE_READ] = vector_read_blocks,
	.move_blocks[DPU_MOVE_WRITE] = vector_write_blocks,
	.flush = vector_flush,
};

#endif
