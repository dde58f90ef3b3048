// SPDX-License-Identifier: MIT
/*
 * sum[i] = a[i] + b[i], for the first nr_elements, which must be an even number. The tasklets take
 * blocks in turn: each reads its block from MRAM, adds it up in WRAM, and writes it back.
 */
#include <defs.h>
#include <mram.h>
#include <stdint.h>

#define MAX_ELEMENTS (4 << 20)
#define BLOCK_ELEMENTS 128

__mram_noinit uint32_t a[MAX_ELEMENTS], b[MAX_ELEMENTS], sum[MAX_ELEMENTS];
__host uint32_t nr_elements;

static __dma_aligned uint32_t a_blocks[NR_TASKLETS][BLOCK_ELEMENTS];
static __dma_aligned uint32_t b_blocks[NR_TASKLETS][BLOCK_ELEMENTS];

static void add_block(uint32_t first, uint32_t count)
{
	uint32_t *a_block = a_blocks[me()], *b_block = b_blocks[me()];

	mram_read(&a[first], a_block, count * sizeof(*a));
	mram_read(&b[first], b_block, count * sizeof(*b));
	for (uint32_t i = 0; i < count; i++)
		a_block[i] += b_block[i];
	mram_write(a_block, &sum[first], count * sizeof(*sum));
}

int main(void)
{
	const uint32_t stride = NR_TASKLETS * BLOCK_ELEMENTS;

	for (uint32_t first = me() * BLOCK_ELEMENTS; first < nr_elements; first += stride) {
		uint32_t left = nr_elements - first;

		add_block(first, left < BLOCK_ELEMENTS ? left : BLOCK_ELEMENTS);
	}
	return 0;
}
