/* SPDX-License-Identifier: MIT */
/* Any failure ends dpu-bench: with EXIT_USAGE if the input is at fault, else with EXIT_FAILURE. */
#ifndef DPU_BENCH_UTIL_H
#define DPU_BENCH_UTIL_H

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <dpu.h>

#include "tools/lib/number.h"

#define EXIT_USAGE 2

/* Zeroed, or grown to @count elements. */
void *allocate(size_t count, size_t size);
void *reallocate(void *array, size_t count, size_t size);
/* Zeroed pages, which cost nothing until they are touched. */
u8 *map_pages(size_t size);

/* In seconds. */
double read_clock(clockid_t clock);

/* Ends the run if a call has failed; the library has logged why. Inline, as DPU_ASSERT() is. */
static inline void require(dpu_error_t error, const char *doing)
{
	if (error != DPU_OK)
		errx(EXIT_FAILURE, "cannot %s: %s", doing, dpu_error_to_string(error));
}

#endif
