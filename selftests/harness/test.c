// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "selftests/harness/test.h"

#define MAX_TESTS 1024

static struct CMUnitTest tests[MAX_TESTS];
static size_t nr_tests;

void test_register(const struct CMUnitTest *test)
{
	if (nr_tests == MAX_TESTS)
		abort();
	tests[nr_tests++] = *test;
}

uint64_t test_seed(void)
{
	const char *seed = getenv("TEST_SEED");

	return seed ? strtoull(seed, NULL, 0) : 1;
}

/* SplitMix64. */
uint64_t random_u64(uint64_t *generator)
{
	uint64_t z = *generator += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}

uint64_t random_below(uint64_t *generator, uint64_t limit)
{
	return random_u64(generator) % limit;
}

void random_fill(uint64_t *generator, void *buffer, size_t size)
{
	for (size_t done = 0; done < size; done += 8) {
		uint64_t word = random_u64(generator);

		memcpy((char *)buffer + done, &word, size - done < 8 ? size - done : 8);
	}
}

int main(int argc, char **argv)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	return _cmocka_run_group_tests(argv[0], tests, nr_tests, NULL, NULL) != 0;
}
