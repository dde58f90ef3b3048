/* SPDX-License-Identifier: MIT */
/*
 * Floating point, on every pair of edge cases and on random values. The including file gives the
 * type `real`, the other floating type, an integer `word` of the same size, and FRACTION_BITS.
 */
#include "sample.h"

#define SIGN ((word)1 << (8 * sizeof(word) - 1))
#define LEAST_NORMAL ((word)1 << FRACTION_BITS)
#define INFINITE (SIGN - LEAST_NORMAL)
#define ONE (INFINITE >> 1 & INFINITE)

static const word edges[] = {
	0,
	1,
	3,
	LEAST_NORMAL / 2,
	LEAST_NORMAL - 1,
	LEAST_NORMAL,
	LEAST_NORMAL + 1,
	ONE - (FRACTION_BITS + 1) * LEAST_NORMAL,
	ONE - LEAST_NORMAL,
	ONE - 1,
	ONE,
	ONE + 1,
	ONE + LEAST_NORMAL * 3 / 2,
	ONE + 31 * LEAST_NORMAL - 1,
	ONE + 63 * LEAST_NORMAL,
	INFINITE - 1,
	INFINITE,
	INFINITE + 1,
	SIGN - 1,
};

static real real_of(word bits)
{
	real number;

	memcpy(&number, &bits, sizeof(bits));
	return number;
}

/* Machines differ in which NaN they give. */
static noinline void record_real(real number)
{
	word bits;

	memcpy(&bits, &number, sizeof(bits));
	record((bits & ~SIGN) > INFINITE ? SIGN - 1 : bits);
}

static noinline void operate(real a, real b)
{
	volatile other_real other = a;

	record_real(a + b);
	record_real(a - b);
	record_real(a * b);
	record_real(a / b);
	record_real(-a);
	record_real(other);
	record((a < b) | (a <= b) << 1 | (a > b) << 2 | (a >= b) << 3 | (a == b) << 4);
	record(!(a < b) + 2 * __builtin_islessgreater(a, b) + 4 * __builtin_isunordered(a, b));
	record(!!__builtin_isinf(a) + 2 * !!__builtin_isnan(a) + 4 * !!__builtin_isnormal(a));
	if (a > -0x1p31 && a < 0x1p31)
		record((int32_t)a);
	if (a > -1 && a < 0x1p32)
		record((uint32_t)a);
	if (a >= -0x1p63 && a < 0x1p63)
		record((int64_t)a);
	if (a > -1 && a < 0x1p64)
		record((uint64_t)a);
}

static void edge_cases(void)
{
	for (size_t i = 0; i < 2 * ARRAY_SIZE(edges); i++)
		for (size_t j = 0; j < 2 * ARRAY_SIZE(edges); j++)
			operate(real_of(edges[i / 2] | (i % 2 ? SIGN : 0)),
				real_of(edges[j / 2] | (j % 2 ? SIGN : 0)));
}

static void any_values(void)
{
	real a = real_of(random_bits());

	operate(a, real_of(random_bits()));
}

/* These cancel, carry and round to even far more often. */
static void close_values(void)
{
	word a = ONE + random_number();

	operate(real_of(a), real_of(a + random_number()));
}

static void from_integers(void)
{
	uint64_t integer = random_number();

	record_real((int8_t)integer);
	record_real((int32_t)integer);
	record_real((uint32_t)integer);
	record_real((int64_t)integer);
	record_real(integer);
}

int main(void)
{
	RUN(edge_cases, 1);
	RUN(any_values, 2000);
	RUN(close_values, 2000);
	RUN(from_integers, 2000);
	return 0;
}
