/* SPDX-License-Identifier: MIT */
/*
 * These programs must print on a DPU what they print with the host's compiler and C library, but
 * for the order of the lines. Each defines test(), which every tasklet calls at the same time.
 */
#ifndef RUNTIME_PORTABLE_H
#define RUNTIME_PORTABLE_H

#include <stdint.h>
#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

static void test(unsigned int tasklet);

#if defined(__dpu_v1A__) || defined(__dpu_v1B__)
#include <defs.h>

int main(void)
{
	test(me());
	return 0;
}
#else
int main(void)
{
	for (unsigned int tasklet = 0; tasklet < NR_TASKLETS; tasklet++)
		test(tasklet);
	return 0;
}
#endif

static inline uint32_t hash_of(const void *block, size_t size, uint32_t hash)
{
	for (size_t i = 0; i < size; i++)
		hash = 33 * hash + ((const uint8_t *)block)[i];
	return hash;
}

#endif
