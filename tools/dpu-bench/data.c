// SPDX-License-Identifier: MIT
#include "tools/dpu-bench/data.h"

#include <inttypes.h>

#include "tools/dpu-bench/settings.h"

#define WORDS_PER_LINE (DPU_LINE_SIZE / sizeof(u64))

/* The finaliser of SplitMix64. */
static u64 scramble(u64 x)
{
	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	return x ^ x >> 31;
}

/* The kinds are those of FILL_COMPRESS, in order; without it, all lines are of the first. */
static unsigned int kind_of_line(u64 key)
{
	unsigned int draw = scramble(~key) % 100;

	for (unsigned int kind = NR_LINE_KINDS - 1; kind; draw -= settings.percentages[kind--])
		if (draw < settings.percentages[kind])
			return kind;
	return 0;
}

static void generate_line(u64 key, u64 words[WORDS_PER_LINE])
{
	static const u64 masks[NR_LINE_KINDS] = { U64_MAX, 0x00ff00ff00ff00ff, 0x0000ffff0000ffff,
						  0x00000000ffffffff, U64_MAX };
	unsigned int kind = kind_of_line(key);

	for (unsigned int i = 0; i < WORDS_PER_LINE; i++)
		words[i] = scramble(key + i) & masks[kind];
	if (kind == NR_LINE_KINDS - 1)
		memset(words + WORDS_PER_LINE / 2, 0, DPU_LINE_SIZE / 2);
}

void generate(u64 seed, u32 dpu, u32 offset, u32 size, u8 *bytes)
{
	if (settings.pattern_size) {
		for (u32 i = 0; i < size; i++)
			bytes[i] = settings.pattern[(offset + i) % settings.pattern_size];
		return;
	}
	for (u32 done = 0; done < size; done += DPU_LINE_SIZE) {
		u64 words[WORDS_PER_LINE];

		generate_line(seed << 48 | (u64)dpu << 28 | (offset + done), words);
		memcpy(bytes + done, words, min_t(u32, size - done, sizeof(words)));
	}
}

/* Starts from a zeroed @chunk, and frees its memory after the last. */
static bool next_chunk(const struct transfer *transfer, struct chunk *chunk)
{
	const struct route *route = transfer->route;

	chunk->offset += chunk->size;
	chunk->size = min_t(u32, route->size - chunk->offset, CHUNK_SIZE);
	if (!chunk->size) {
		free(chunk->bytes);
		return false;
	}
	if (!chunk->bytes)
		chunk->bytes = allocate(transfer->nr_dpus, chunk->size);
	for (u32 dpu = 0; dpu < transfer->nr_dpus; dpu++)
		generate(transfer->seed, route->shape == SHAPE_BROADCAST ? 0 : dpu, chunk->offset,
			 chunk->size, chunk->bytes + (size_t)dpu * chunk->size);
	return true;
}

void fill(struct transfer *transfer, access_t *access, bool complement)
{
	for (struct chunk chunk = { 0 }; next_chunk(transfer, &chunk);) {
		u64 *words = (u64 *)chunk.bytes;

		for (size_t i = 0; complement && i < chunk.size / 8UL * transfer->nr_dpus; i++)
			words[i] = ~words[i];
		access(transfer, &chunk, true);
	}
}

void check(struct transfer *transfer, access_t *access, verify_t *verify)
{
	for (struct chunk chunk = { 0 }; next_chunk(transfer, &chunk);)
		verify(transfer, &chunk, access);
}

void fill_source(struct transfer *transfer, access_t *access, verify_t *verify)
{
	fill(transfer, access, false);
	if (settings.validate_source)
		check(transfer, access, verify);
}

void report_mismatch(const struct transfer *transfer, u32 dpu, u32 offset, const char *what,
		     u64 expected, u64 found)
{
	fflush(stdout);
	fprintf(stderr, "%s: mismatch in ", program_invocation_short_name);
	print_route(stderr, transfer->route);
	fprintf(stderr, ": DPU %u, offset %u: %s is 0x%02" PRIx64 ", expected 0x%02" PRIx64 "\n",
		dpu, offset, what, found, expected);
	exit(EXIT_FAILURE);
}

void verify_bytes(struct transfer *transfer, const struct chunk *expected, access_t *access)
{
	size_t total = (size_t)transfer->nr_dpus * expected->size;
	struct chunk found = *expected;

	found.bytes = allocate(total, 1);
	access(transfer, &found, false);
	if (memcmp(found.bytes, expected->bytes, total)) {
		size_t i = 0;

		while (found.bytes[i] == expected->bytes[i])
			i++;
		report_mismatch(transfer, i / found.size, found.offset + i % found.size, "the byte",
				expected->bytes[i], found.bytes[i]);
	}
	free(found.bytes);
}

void access_host(struct transfer *transfer, const struct chunk *chunk, bool store)
{
	u32 end = chunk->offset + chunk->size, block_size = transfer->block_size;
	u8 *bytes = chunk->bytes;

	for (u32 dpu = 0; dpu < transfer->nr_dpus; dpu++) {
		for (u32 offset = chunk->offset, part; offset < end;
		     offset += part, bytes += part) {
			u32 within = offset % block_size;
			u8 *host = host_block(transfer, dpu, offset / block_size) + within;

			part = min_t(u32, end - offset, block_size - within);
			memcpy(store ? host : bytes, store ? bytes : host, part);
		}
	}
}

void push_chunk(struct transfer *transfer, const char *symbol, const struct chunk *chunk,
		bool store)
{
	push(transfer, store ? DPU_XFER_TO_DPU : DPU_XFER_FROM_DPU, symbol,
	     transfer->offset + chunk->offset, chunk->size, chunk->bytes, chunk->size);
}
