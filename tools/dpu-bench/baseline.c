// SPDX-License-Identifier: MIT
/*
 * What the library's transfers are compared with. Each works on memory of its own.
 *
 * "linewise" has the order of work of the vendor's library: one member after another, one cache
 * line at a time, with the address computed for each. The words of the lanes that have a buffer
 * are gathered in a line of memory, which is then transposed with vectors. A write is
 * non-temporal and ends with a fence; a read flushes all its lines, reads them and flushes them
 * again, with fences between.
 *
 * "registers" is the best that we could make of that order: the words go straight into vector
 * registers, and every lane is taken to have a buffer.
 *
 * "stream" only copies, which no transposition can beat.
 *
 * "floor" is its counterpart for a read. It makes the flushes, fences and loads that the library
 * does, and deals the lines of each member to its eight buffers as they are. With nothing to
 * transpose, a shorter burst than the library's may be quicker, so it first finds the best one.
 */
#include <float.h>
#include <immintrin.h>

#include "common/cache.h"
#include "tools/dpu-bench/data.h"

/* Three rounds of interleaving the two halves of a line, a byte at a time, transpose it. */
static inline __dpu_avx2 void transpose(__m256i *low, __m256i *high)
{
	for (int round = 0; round < 3; round++) {
		__m256i a = _mm256_unpacklo_epi8(*low, *high),
			b = _mm256_unpackhi_epi8(*low, *high);

		*low = _mm256_permute2x128_si256(a, b, 0x20);
		*high = _mm256_permute2x128_si256(a, b, 0x31);
	}
}

/* Inlined, so that @staged costs nothing at run time. */
#define __specialised inline __attribute__((always_inline)) __dpu_avx2

static __specialised void write_line(u8 *line, u8 *const lanes[], u32 address, u64 *words,
				     bool staged)
{
	__m256i low, high;

#pragma GCC unroll 8
	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++)
		if (!staged || lanes[ci])
			memcpy(&words[ci], lanes[ci] + address, sizeof(*words));
	if (staged) {
		low = _mm256_loadu_si256((__m256i *)words);
		high = _mm256_loadu_si256((__m256i *)words + 1);
	} else {
		low = _mm256_setr_epi64x(words[0], words[1], words[2], words[3]);
		high = _mm256_setr_epi64x(words[4], words[5], words[6], words[7]);
	}
	transpose(&low, &high);
	_mm256_stream_si256((__m256i *)line, low);
	_mm256_stream_si256((__m256i *)line + 1, high);
}

static __specialised void read_line(const u8 *line, u8 *const lanes[], u32 address, u64 *words,
				    bool staged)
{
	__m256i halves[2];

	for (unsigned int i = 0; staged && i < DPU_NR_CIS; i++)
		words[i] = dpu_load_word(line + i * sizeof(*words));
	halves[0] = _mm256_loadu_si256(staged ? (__m256i *)words : (__m256i *)line);
	halves[1] = _mm256_loadu_si256((staged ? (__m256i *)words : (__m256i *)line) + 1);
	transpose(&halves[0], &halves[1]);
#pragma GCC unroll 8
	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++)
		if (!staged || lanes[ci])
			memcpy(lanes[ci] + address, (u8 *)halves + ci * sizeof(u64), sizeof(u64));
}

static void flush_member(u8 *window, unsigned int member, u32 size)
{
	dpu_fence();
	for (u32 address = 0; address < size; address += DPU_MRAM_ALIGN)
		dpu_flush_overlapped(window + dpu_window_offset(member, address));
	dpu_fence();
}

static __specialised void move_lines(const struct transfer *transfer, bool staged)
{
	u32 size = transfer->route->size;
	u8 *window = transfer->window;

	for (unsigned int member = 0; member < DPU_NR_MEMBERS; member++) {
		u64 words[DPU_NR_CIS] = { 0 };
		u8 *lanes[DPU_NR_CIS];

		for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++)
			lanes[ci] = transfer->host + dpu_number(ci, member) * transfer->stride;
		if (comes_from_host(transfer)) {
			for (u32 at = 0; at < size; at += DPU_MRAM_ALIGN)
				write_line(window + dpu_window_offset(member, at), lanes, at, words,
					   staged);
			dpu_fence();
			continue;
		}
		flush_member(window, member, size);
		for (u32 at = 0; at < size; at += DPU_MRAM_ALIGN)
			read_line(window + dpu_window_offset(member, at), lanes, at, words, staged);
		flush_member(window, member, size);
	}
}

static __dpu_avx2 void linewise_move(struct transfer *transfer)
{
	move_lines(transfer, true);
}

static __dpu_avx2 void registers_move(struct transfer *transfer)
{
	move_lines(transfer, false);
}

static __dpu_avx2 void stream_move(struct transfer *transfer)
{
	const __m256i *from = (const __m256i *)transfer->host;
	size_t count = transfer->stride * DPU_NR_DPUS / sizeof(*from);
	__m256i *to = (__m256i *)transfer->window;

	for (size_t i = 0; i < count; i += 2) {
		__m256i low = _mm256_loadu_si256(from + i), high = _mm256_loadu_si256(from + i + 1);

		_mm256_stream_si256(to + i, low);
		_mm256_stream_si256(to + i + 1, high);
	}
	dpu_fence();
}

/* Members m and m + 4 fill alternate lines of a run, so a pair's lines are contiguous. */
#define NR_PAIRS (DPU_NR_MEMBERS / 2)
#define PAIR_SPAN(size) ((size_t)(size) * (DPU_RUN_STRIDE / DPU_MRAM_ALIGN))
/* The lines that give each buffer of a pair one line. */
#define ROW PAIR_SPAN(DPU_LINE_SIZE)
#define MAX_BURST (8 * ROW)
#define NR_TRIALS 5

static __specialised void touch_lines(const u8 *lines, size_t size, void (*touch)(const u8 *))
{
#pragma GCC unroll 16
	for (size_t done = 0; done < size; done += DPU_LINE_SIZE)
		touch(lines + done);
}

/* The buffer of the @nth line of a row. */
static u8 *buffer_of(const struct transfer *transfer, unsigned int pair, unsigned int nth)
{
	return transfer->host + dpu_number(nth / 2, pair + nth % 2 * NR_PAIRS) * transfer->stride;
}

static __specialised void deal_lines(u8 *const buffers[], u32 offset, const u8 *lines, size_t size)
{
#pragma GCC unroll 16
	for (size_t nth = 0; nth < size / DPU_LINE_SIZE; nth++) {
		__m256i low, high;

		dpu_load_vector(&low, lines + nth * DPU_LINE_SIZE);
		dpu_load_vector(&high, lines + nth * DPU_LINE_SIZE + sizeof(low));
		_mm256_storeu_si256((__m256i *)(buffers[nth] + offset), low);
		_mm256_storeu_si256((__m256i *)(buffers[nth] + offset) + 1, high);
	}
}

/* Each half of the buffers takes a whole burst in its turn. */
static __dpu_avx2 void read_pair(const struct transfer *transfer, unsigned int pair, u32 address,
				 size_t span)
{
	const u8 *lines = transfer->window + dpu_window_offset(pair, address), *next_pair = NULL;
	size_t whole = span - span % ROW, lead = min_t(size_t, transfer->burst, whole), dealt = 0;
	u8 *buffers[ROW / DPU_LINE_SIZE];

	if (pair + 1 < NR_PAIRS)
		next_pair = transfer->window + dpu_window_offset(pair + 1, address);
	for (unsigned int nth = 0; nth < ARRAY_SIZE(buffers); nth++)
		buffers[nth] = buffer_of(transfer, pair, nth) + address;
	for (size_t start = 0, stop; start < whole; start = stop) {
		stop = min_t(size_t, start + lead, whole);
		for (size_t half = 0; half < ROW; half += ROW / 2) {
			for (size_t row = start; row < stop; row += ROW, dealt += ROW / 2) {
				size_t ahead = dealt + lead;

				if (ahead < whole)
					touch_lines(lines + ahead, ROW / 2, dpu_prefetch);
				else if (next_pair)
					touch_lines(next_pair + ahead - whole, ROW / 2,
						    dpu_prefetch);
				if (start)
					touch_lines(lines + dealt - lead, ROW / 2,
						    dpu_flush_overlapped);
				deal_lines(buffers + half / DPU_LINE_SIZE, row / PAIR_SPAN(1),
					   lines + row + half, ROW / 2);
			}
		}
	}
	deal_lines(buffers, whole / PAIR_SPAN(1), lines + whole, span - whole);
	touch_lines(lines + whole - lead, span - whole + lead, dpu_flush_overlapped);
}

static __dpu_avx2 void floor_move(struct transfer *transfer)
{
	u32 size = transfer->route->size;

	for (u32 address = 0; address < size; address += DPU_RUN_SIZE) {
		size_t span = PAIR_SPAN(dpu_run_part(address, size - address));

		dpu_fence();
		for (unsigned int pair = 0; pair < NR_PAIRS; pair++)
			touch_lines(transfer->window + dpu_window_offset(pair, address), span,
				    dpu_flush_overlapped);
		dpu_fence();
		/* A pair fetches the start of the next, which is too late if both are short. */
		for (unsigned int pair = 0; pair < (span > ROW ? 1 : NR_PAIRS); pair++)
			touch_lines(transfer->window + dpu_window_offset(pair, address),
				    min_t(size_t, span, transfer->burst), dpu_prefetch);
		for (unsigned int pair = 0; pair < NR_PAIRS; pair++)
			read_pair(transfer, pair, address, span);
	}
	dpu_fence();
}

static double time_floor(struct transfer *transfer, size_t burst)
{
	double start = read_clock(CLOCK_MONOTONIC);

	transfer->burst = burst;
	floor_move(transfer);
	return read_clock(CLOCK_MONOTONIC) - start;
}

/* Where floor_move() leaves a byte of an MRAM. Buffers are padded to whole lines. */
static u8 *floor_byte(const struct transfer *transfer, unsigned int dpu, u32 address)
{
	unsigned int member = dpu_member_of(dpu), word = address % DPU_LINE_SIZE / DPU_MRAM_ALIGN;

	return buffer_of(transfer, member % NR_PAIRS, 2 * word + member / NR_PAIRS) +
	       (address & -DPU_LINE_SIZE) + address % DPU_MRAM_ALIGN * DPU_NR_CIS + dpu_ci_of(dpu);
}

static void access_floor(struct transfer *transfer, const struct chunk *chunk, bool store)
{
	u8 *bytes = chunk->bytes;

	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++) {
		for (u32 done = 0; done < chunk->size; done++, bytes++) {
			u8 *host = floor_byte(transfer, dpu, chunk->offset + done);

			*(store ? host : bytes) = *(store ? bytes : host);
		}
	}
}

static void access_window(struct transfer *transfer, const struct chunk *chunk, bool store)
{
	bool flat = transfer->route->executor->operations == &stream_operations;

	for (unsigned int dpu = 0; dpu < DPU_NR_DPUS; dpu++) {
		u8 *copy = transfer->window + dpu * transfer->stride + chunk->offset;
		u8 *bytes = chunk->bytes + dpu * chunk->size;

		if (flat)
			memcpy(store ? copy : bytes, store ? bytes : copy, chunk->size);
		else if (store)
			dpu_lane_write(transfer->window, dpu, chunk->offset, bytes, chunk->size);
		else
			dpu_lane_read(transfer->window, dpu, chunk->offset, bytes, chunk->size);
	}
}

static access_t *destination(const struct transfer *transfer)
{
	if (transfer->route->executor->operations == &floor_operations)
		return access_floor;
	return comes_from_host(transfer) ? access_window : access_host;
}

static void baseline_open(struct transfer *transfer)
{
	fill_source(transfer, comes_from_host(transfer) ? access_host : access_window,
		    verify_bytes);
}

static void floor_open(struct transfer *transfer)
{
	double least = DBL_MAX;
	size_t best = ROW;

	baseline_open(transfer);
	for (unsigned int trial = 0; trial < NR_TRIALS; trial++) {
		for (size_t burst = ROW; burst <= MAX_BURST; burst *= 2) {
			double seconds = time_floor(transfer, burst);

			if (seconds < least) {
				least = seconds;
				best = burst;
			}
		}
	}
	transfer->burst = best;
}

static void baseline_spoil(struct transfer *transfer)
{
	fill(transfer, destination(transfer), true);
}

static void baseline_check(struct transfer *transfer)
{
	check(transfer, destination(transfer), verify_bytes);
}

const struct operations linewise_operations = { baseline_open, baseline_spoil, linewise_move,
						baseline_check };
const struct operations registers_operations = { baseline_open, baseline_spoil, registers_move,
						 baseline_check };
const struct operations stream_operations = { baseline_open, baseline_spoil, stream_move,
					      baseline_check };
const struct operations floor_operations = { floor_open, baseline_spoil, floor_move,
					     baseline_check };
