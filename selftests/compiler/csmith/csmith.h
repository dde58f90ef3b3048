/* SPDX-License-Identifier: MIT */
/* Takes the place of Csmith's header, whose checksum would fill much of a DPU's IRAM. */
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define STATIC static
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#define FUNC_NAME(name) (safe_##name)
#define assert(condition)
/* A DPU has no math.h. Only functions that these programs never call need it. */
#define fabs __builtin_fabs
#define fabsf __builtin_fabsf
#define ldexpf __builtin_ldexpf
#define ldexp __builtin_ldexp
#include <float.h>
#include <csmith/safe_math.h>

static uint32_t checksum = 1;

static __attribute__((noinline)) void add_to_checksum(uint64_t value)
{
	checksum = (checksum << 5 | checksum >> 27) + (uint32_t)value;
	checksum = (checksum << 7 | checksum >> 25) ^ value >> 32;
}

static void print_checksum(void)
{
	for (int shift = 0; shift < 32; shift += 4)
		putchar('a' + (checksum >> shift & 15));
	putchar('\n');
}

#define platform_main_begin()
#define crc32_gentab()
#define transparent_crc(value, name, is_verbose) add_to_checksum(value)
#define platform_main_end(crc, is_verbose) print_checksum()
