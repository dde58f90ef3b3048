// SPDX-License-Identifier: MIT
/* The operations on double, and on long double, which is the same. */
#include "multiply.h"

typedef double real;
typedef u64 word;

#define FRACTION_BITS 52
#define NAME(before, after) __##before##df##after

__dpu_inline word multiply_significands(word x, word y)
{
	u64 low = __umulsidi3(x, y);
	u64 middle = __umulsidi3(x >> 32, y) + (low >> 32);
	u64 other = __umulsidi3(x, y >> 32) + (u32)middle;
	u64 high = __umulsidi3(x >> 32, y >> 32) + (middle >> 32) + (other >> 32);

	return high | (((u32)low | (u32)other) != 0);
}

#include "real.h"

double __extendsfdf2(float number)
{
	u32 bits = __builtin_bit_cast(u32, number), fraction = bits << 9;
	int exponent = bits >> 23 & 0xff;
	word sign = (word)(bits >> 31) << 63;

	if (exponent == 0xff)
		return real_of(sign | INFINITE | (fraction ? QUIET | (word)fraction << 20 : 0));
	if (!exponent) {
		int zeros;

		if (!fraction)
			return real_of(sign);
		zeros = __builtin_clz(fraction);
		fraction = fraction << zeros << 1;
		exponent = -zeros;
	}
	return real_of(sign | (word)(exponent - 127 + BIAS) << FRACTION_BITS |
		       (word)fraction << 20);
}
