// SPDX-License-Identifier: MIT
/* The block functions of string.h, at every pair of alignments, overlapping both ways. */
#include <stdalign.h>
#include <string.h>

#include "portable.h"

#define SIZE 96

static const uint8_t sizes[] = { 0, 1, 3, 4, 7, 8, 12, 15, 16, 17, 29, 40 };

static void exercise(unsigned int to, unsigned int from, size_t size)
{
	alignas(8) uint8_t block[SIZE];
	uint8_t *moved, *copied, *set, *found;
	uint32_t hash;
	int order;

	for (unsigned int i = 0; i < SIZE; i++)
		block[i] = 5 * i;
	found = memchr(block + to, 256 + 5 * (from + 8), size);
	moved = memmove(block + to, block + from, size);
	hash = hash_of(block, SIZE, 0);
	copied = memcpy(block + SIZE / 2 + to % 8, block + from % 8, size);
	order = memcmp(copied, block + from % 8, size + 1);
	hash = hash_of(block, SIZE, hash);
	set = memset(block + to, -from, size);
	printf("%u %u %zu: %td %td %td %td %d %x\n", to, from, size, found ? found - block : -1,
	       moved - block, copied - block, set - block, (order > 0) - (order < 0),
	       hash_of(block, SIZE, hash));
}

static void test(unsigned int tasklet)
{
	for (unsigned int to = tasklet; to < 9; to += NR_TASKLETS)
		for (unsigned int from = 0; from < 9; from++)
			for (unsigned int i = 0; i < COUNT(sizes); i++)
				exercise(to, from, sizes[i]);
}
