// SPDX-License-Identifier: MIT
/* Tasklets write neighbouring bytes of MRAM at the same time, and none is lost. */
#include <mram_unaligned.h>

#include "test.h"

#define PIECE 21
#define LONG_COPY 2100
#define ROUNDS 5

__mram uint8_t bytes[24], pieces[24 * PIECE], large[LONG_COPY + 12];
__mram int words[24], counters[2];

static __dma_aligned uint8_t buffer_for_large[LONG_COPY + 24];

static void add_to_int(int *value, void *amount)
{
	*value += *(int *)amount;
}

static void increment_byte(uint8_t *value, void *unused)
{
	(void)unused;
	++*value;
}

static void single_values(void)
{
	int amount = me();

	mram_write_byte_atomic(&bytes[me()], 100 + me());
	mram_write_int_atomic(&words[me()], -amount);
	for (int round = 0; round < ROUNDS; round++) {
		mram_update_int_atomic(&counters[0], add_to_int, &amount);
		mram_update_byte_atomic((__mram_ptr uint8_t *)&counters[1], increment_byte, NULL);
	}
	meet();
	assert(bytes[me()] == 100 + me() && words[me()] == -amount);
	assert(counters[0] == ROUNDS * NR_TASKLETS * (NR_TASKLETS - 1) / 2);
	assert(counters[1] == ROUNDS * NR_TASKLETS);
}

static void adjacent_pieces(void)
{
	__dma_aligned uint8_t buffer[PIECE + 16];
	uint32_t start = PIECE * me(), other = PIECE * (NR_TASKLETS - 1 - me());
	uint8_t *at = buffer + start % 8;

	for (uint32_t i = 0; i < PIECE; i++)
		at[i] = start + i;
	mram_write_unaligned(at, pieces + start, PIECE);
	meet();
	at = mram_read_unaligned(pieces + other, buffer, PIECE);
	for (uint32_t i = 0; i < PIECE; i++)
		assert(at[i] == (uint8_t)(other + i));
}

static void several_dmas(void)
{
	uint8_t *at = buffer_for_large + 5;

	for (uint32_t i = 0; i < LONG_COPY; i++)
		at[i] = 1 + i % 128;
	mram_write_unaligned(at, large + 5, LONG_COPY);
	at = mram_read_unaligned(large + 4, buffer_for_large + 8, LONG_COPY + 2);
	assert(at[0] == 0 && at[LONG_COPY + 1] == 0);
	for (uint32_t i = 0; i < LONG_COPY; i++)
		assert(at[1 + i] == 1 + i % 128);
}

int main(void)
{
	single_values();
	adjacent_pieces();
	if (me() == 0)
		several_dmas();
	return finish();
}
