/* SPDX-License-Identifier: MIT */
/* For programs that print the same on the host and on a DPU: seeded inputs, and checksums. */
#ifndef SAMPLE_H
#define SAMPLE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define noinline __attribute__((noinline))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

static uint64_t seed = 88172645463325252UL, checksum;

static noinline uint64_t random_bits(void)
{
	seed ^= seed << 13;
	seed ^= seed >> 7;
	seed ^= seed << 17;
	return seed;
}

/* Of any length and sign, and often next to a power of two. */
static noinline __attribute__((unused)) uint64_t random_number(void)
{
	uint64_t kind = random_bits(), number = random_bits() >> (kind & 63);

	if (kind & 64)
		number = (1UL << (kind & 63)) + (number & 3) - 2;
	return kind & 128 ? -number : number;
}

static noinline void record(uint64_t value)
{
	checksum = (checksum << 7 | checksum >> 57) + (checksum >> 3) + value;
}

/* Prints a checksum of what @part records in so many rounds. */
#define RUN(part, rounds) run_part(#part, part, rounds)

static noinline void run_part(const char *name, void (*part)(void), unsigned int rounds)
{
	checksum = 1;
	while (rounds--)
		part();
	printf("%s %lx\n", name, checksum);
}

#endif
