// SPDX-License-Identifier: MIT
/* The built-in functions that become LLVM's intrinsics, and the idioms that it turns into them. */
#include "sample.h"

static void bits(void)
{
	uint64_t a = random_number() ?: 1;
	uint32_t word = (uint32_t)a ?: 1, other = random_bits(), count = other % 31 + 1;

	record(__builtin_clz(word) + 64 * __builtin_clzl(a));
	record(__builtin_ctz(word) + 64 * __builtin_ctzl(a));
	record(__builtin_popcount(word) + 64 * __builtin_popcountl(a));
	record(__builtin_ffs(other & a) + 64 * __builtin_parityl(a));
	record(__builtin_bswap16(a) + __builtin_bswap32(a) + __builtin_bswap64(a));
	record(word << count | word >> (32 - count));
	record(word >> count | other << (32 - count));
	record(a << count | a >> (64 - count));
}

#define OVERFLOWS(name, left, right, type)                     \
	static void name(void)                                 \
	{                                                      \
		left a = random_number();                      \
		right b = random_number();                     \
		type result;                                   \
		record(__builtin_add_overflow(a, b, &result)); \
		record(result);                                \
		record(__builtin_sub_overflow(a, b, &result)); \
		record(result);                                \
		record(__builtin_mul_overflow(a, b, &result)); \
		record(result);                                \
	}

OVERFLOWS(overflow_8, int8_t, int8_t, int8_t)
OVERFLOWS(overflow_32, int32_t, int32_t, int32_t)
OVERFLOWS(overflow_unsigned, uint32_t, uint32_t, uint32_t)
OVERFLOWS(overflow_64, int64_t, int64_t, int64_t)
OVERFLOWS(overflow_mixed, uint64_t, int64_t, uint32_t)

static void saturation(void)
{
	uint32_t a = random_number(), b = random_number();
	int sum = (int16_t)a + (int16_t)b, difference = (int8_t)a - (int8_t)b;

	record(a + b < a ? UINT32_MAX : a + b);
	record(a > b ? a - b : 0);
	record(sum > INT16_MAX ? INT16_MAX : sum < INT16_MIN ? INT16_MIN : sum);
	record(difference > INT8_MAX ? INT8_MAX : difference < INT8_MIN ? INT8_MIN : difference);
	record(__builtin_abs(sum) + (a > b) - (a < b));
}

/* LLVM replaces this loop with a formula in 65 bits. */
static void closed_form(void)
{
	uint64_t count = random_bits() & 255, sum = 0;

	for (uint64_t i = 0; i < count; i++)
		sum += i;
	record(sum);
}

int main(void)
{
	RUN(bits, 500);
	RUN(overflow_8, 500);
	RUN(overflow_32, 500);
	RUN(overflow_unsigned, 500);
	RUN(overflow_64, 500);
	RUN(overflow_mixed, 500);
	RUN(saturation, 500);
	RUN(closed_form, 50);
	return 0;
}
