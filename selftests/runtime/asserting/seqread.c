// SPDX-License-Identifier: MIT
/* Each tasklet reads MRAM in steps of every size, and sees whole items across the ends of pages. */
#define SEQREAD_CACHE_SIZE 32

#include <alloc.h>
#include <seqread.h>

#include "test.h"

#define SIZE 2048

__mram_noinit uint8_t text[SIZE];

static uint8_t byte_at(uint32_t offset)
{
	return offset ^ offset >> 5;
}

static void assert_at(const uint8_t *item, uint32_t offset, seqreader_t *reader)
{
	assert(seqread_tell((void *)item, reader) == text + offset);
	assert(item[0] == byte_at(offset));
	assert(item[SEQREAD_CACHE_SIZE - 1] == byte_at(offset + SEQREAD_CACHE_SIZE - 1));
}

int main(void)
{
	uint32_t offset = 3 * me();
	seqreader_buffer_t cache;
	seqreader_t reader;
	uint8_t *item;

	if (me() == 0)
		for (uint32_t i = 0; i < SIZE; i++)
			text[i] = byte_at(i);
	/* The cache must find its own alignment. */
	mem_alloc(8);
	cache = seqread_alloc();
	meet();

	item = seqread_init(cache, text + offset, &reader);
	for (uint32_t step = 0; step <= SEQREAD_CACHE_SIZE; step++) {
		assert_at(item, offset, &reader);
		item = seqread_get(item, step, &reader);
		offset += step;
	}
	for (offset = 100 + me(); offset > 11; offset -= 11)
		assert_at(seqread_seek(text + offset, &reader), offset, &reader);
	return finish();
}
