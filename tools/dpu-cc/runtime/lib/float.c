// SPDX-License-Identifier: MIT
/* The operations on float. */
#include "multiply.h"

typedef float real;
typedef u32 word;

#define FRACTION_BITS 23
#define NAME(before, after) __##before##sf##after

/* Each factor has 24 bits, at the top of its word: 16 high ones and 8 low ones. */
__dpu_inline word multiply_significands(word x, word y)
{
	u32 x_high = x >> 16, y_high = y >> 16, x_low = x >> 8, y_low = y >> 8, low, middle;

	__builtin_mul_ul_ul_rrr(low, x_low, y_low);
	middle = multiply_8_16(x_low, y_high) + multiply_8_16(y_low, x_high) + (low >> 8);
	return (multiply_16_16(x_high, y_high) + (middle >> 8)) | (((middle | low) & 0xff) != 0);
}

#include "real.h"

float __truncdfsf2(double number)
{
	u64 bits = __builtin_bit_cast(u64, number), fraction = bits << 12;
	int exponent = bits >> 52 & 0x7ff;
	u32 sign = bits >> 32 & SIGN;

	if (exponent == 0x7ff)
		return real_of(sign | INFINITE | (fraction ? QUIET | fraction >> 41 : 0));
	/* A subnormal double rounds to 0, with or without an implicit one. */
	return pack(SIGN | (u32)(fraction >> 33) | (fraction << 31 != 0), exponent - 1023 + BIAS,
		    sign);
}
