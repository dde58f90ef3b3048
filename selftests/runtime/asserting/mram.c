// SPDX-License-Identifier: MIT
/* DMA, MRAM pointers and the copies between the memories. Each tasklet has a row of its own. */
#include <attributes.h>
#include <mram.h>
#include <soft_cache.h>
#include <string.h>

#include "test.h"

#define ROW 208
#define LONG_COPY 4120

struct record {
	uint8_t byte;
	uint16_t half;
	uint32_t word;
	uint64_t pair;
};

__mram uint32_t primes[] = { 2, 3, 5, 7 };
__mram_noinit uint8_t rows[NR_TASKLETS][ROW];
__mram_noinit struct record records[NR_TASKLETS];
__host uint8_t long_copy[LONG_COPY];

static __dma_aligned uint8_t models[NR_TASKLETS][ROW], buffers[NR_TASKLETS][ROW];

static void pointers(void)
{
	__mram_ptr struct record *record = &records[me()];
	struct record copy;

	assert(primes[me() % 4] == (me() % 4 ? 1 + 2 * (me() % 4) : 2));
	record->pair = (uint64_t)me() << 40 | 1;
	record->word = 0x12345678;
	record->half = 0xbeef;
	record->byte = me();
	record->half++;
	meet();
	copy = records[NR_TASKLETS - 1 - me()];
	assert(copy.byte == NR_TASKLETS - 1 - me() && copy.half == 0xbef0);
	assert(copy.word == 0x12345678 && copy.pair == ((uint64_t)copy.byte << 40 | 1));
}

/* Changes the row and its model in WRAM in the same way. */
static void random_copy(uint32_t kind, uint32_t *state)
{
	uint32_t to = next_random(state) % 48, from = next_random(state) % 48;
	uint32_t size = next_random(state) % 160;
	uint8_t *model = models[me()], *buffer = buffers[me()];
	__mram_ptr uint8_t *row = rows[me()];

	if (*state & 1 << 20)
		from = (from & ~7) | (to & 7);
	for (uint32_t i = 0; i < ROW; i++)
		buffer[i] = i + *state;
	switch (kind) {
	case 0:
		memcpy(row + to, buffer + from, size);
		memcpy(model + to, buffer + from, size);
		break;
	case 1:
		memmove(row + to, row + from, size);
		memmove(model + to, model + from, size);
		break;
	case 2:
		memcpy(buffer + to, row + from, size);
		for (uint32_t i = 0; i < ROW; i++)
			assert(buffer[i] ==
			       (i - to < size ? model[i - to + from] : (uint8_t)(i + *state)));
		break;
	default:
		memset(row + to, from, size / 2);
		memset(model + to, from, size / 2);
	}
	mram_read(row, buffer, ROW);
	assert(!memcmp(buffer, model, ROW));
}

/* More than two DMAs, to the heap, which starts after every variable. */
static void long_copies(void)
{
	__mram_ptr uint8_t *heap = DPU_MRAM_HEAP_POINTER;

	assert((uintptr_t)heap % 8 == 0 && (uintptr_t)heap >= (uintptr_t)(primes + 4));
	assert((uintptr_t)heap >= (uintptr_t)(rows + NR_TASKLETS));
	for (uint32_t i = 0; i < LONG_COPY; i++)
		long_copy[i] = i + (i >> 8);
	memcpy(heap, long_copy, LONG_COPY);
	memset(long_copy, 0, LONG_COPY);
	memcpy(long_copy + 3, heap + 3, LONG_COPY - 5);
	for (uint32_t i = 0; i < LONG_COPY; i++)
		assert(long_copy[i] == (i - 3 < LONG_COPY - 5 ? (uint8_t)(i + (i >> 8)) : 0));
}

int main(void)
{
	uint32_t state = 0x9e3779b9 + me();

	pointers();
	mram_write(models[me()], rows[me()], ROW);
	for (uint32_t round = 0; round < 24; round++)
		random_copy(round % 4, &state);
	if (me() == 0)
		long_copies();
	return finish();
}
