/* SPDX-License-Identifier: MIT */
/*
 * IEEE 754 arithmetic in integers, rounded to the nearest with ties to even, with subnormal numbers
 * and without exception flags. float.c and double.c each include this, after they have defined:
 *
 *   real, word      the type, and the unsigned integer of its size
 *   FRACTION_BITS   the bits after the point
 *   NAME(a, b)      the name that the code generator calls: __ a sf b, or __ a df b
 *   multiply_significands(), the top word of a product
 *
 * Where bits are dropped before rounding, bit 0 is "sticky": it is set if any of them was.
 *
 * checkpatch-ignore: SPACING,FUNCTION_ARGUMENTS, which take NAME() for a function.
 */
#include <macro_utils.h>

#include "types.h"

#define WIDTH (8 * (int)sizeof(word))
#define SIGN ((word)1 << (WIDTH - 1))
#define IMPLICIT_ONE ((word)1 << FRACTION_BITS)
#define INFINITE (SIGN - IMPLICIT_ONE)
#define QUIET (IMPLICIT_ONE >> 1)
#define NOT_A_NUMBER (INFINITE | QUIET)
#define EXPONENT_BITS (WIDTH - 1 - FRACTION_BITS)
#define MAX_EXPONENT ((1 << EXPONENT_BITS) - 1)
#define BIAS (MAX_EXPONENT / 2)

static inline word bits_of(real number)
{
	return __builtin_bit_cast(word, number);
}

static inline real real_of(word bits)
{
	return __builtin_bit_cast(real, bits);
}

static inline int leading_zeros(word value)
{
	return WIDTH == 32 ? __builtin_clz(value) : __builtin_clzl(value);
}

static inline int exponent_of(word bits)
{
	return (u32)(bits >> (WIDTH - 32)) << 1 >> (32 - EXPONENT_BITS);
}

/* With the implicit one at the top of the word. */
static inline word significand_of(word bits)
{
	return bits << EXPONENT_BITS | SIGN;
}

static inline bool is_normal(int exponent)
{
	return (u32)exponent - 1 < MAX_EXPONENT - 1;
}

/* @count is at least 1, and @value is not 0. */
static inline word shift_right_sticky(word value, int count)
{
	if (count >= WIDTH)
		return 1;
	return value >> count | (value << (WIDTH - count) != 0);
}

/* Rounds @significand, which is not 0. @exponent is the biased one of the top bit of its word. */
static __noinline real pack(word significand, int exponent, bool negative)
{
	int zeros = leading_zeros(significand);
	word bits;

	/* The implicit one will be added to the exponent's field, as a carry from rounding will. */
	exponent -= zeros + 1;
	significand <<= zeros;
	if (rarely((u32)exponent >= MAX_EXPONENT - 1)) {
		significand = exponent < 0 ? shift_right_sticky(significand, -exponent) : 0;
		exponent = exponent < 0 ? 0 : MAX_EXPONENT;
	}
	bits = significand >> EXPONENT_BITS;
	bits += ((u32)significand << (32 - EXPONENT_BITS) | ((u32)bits & 1)) > 1U << 31;
	return real_of(bits + ((word)exponent << FRACTION_BITS) + ((word)negative << (WIDTH - 1)));
}

/* Of a finite number that is not 0, normalised even if it is subnormal. */
static inline word unpack(word bits, int *exponent)
{
	word significand = bits << EXPONENT_BITS;
	int zeros;

	if (*exponent)
		return significand | SIGN;
	zeros = leading_zeros(significand);
	*exponent = 1 - zeros;
	return significand << zeros;
}

real NAME(add, 3)(real a, real b)
{
	word x = bits_of(a), y = bits_of(b), large, small;
	int exponent, distance;

	if ((x & ~SIGN) < (y & ~SIGN)) {
		y = bits_of(a);
		x = bits_of(b);
	}
	exponent = exponent_of(x);
	distance = exponent - exponent_of(y);
	if (rarely(exponent == MAX_EXPONENT)) {
		if (x & (IMPLICIT_ONE - 1))
			return real_of(x | QUIET);
		return real_of((x ^ y) == SIGN ? NOT_A_NUMBER : x);
	}

	/* The top bit is left free for a carry. */
	large = significand_of(x) >> 1;
	small = significand_of(y) >> 1;
	if (rarely(distance == exponent)) {
		if (!(y & ~SIGN))
			return real_of(x & ~SIGN ? x : x & y);
		/* A subnormal number has no implicit one, and the scale of exponent 1. */
		small = small << 1 & ~SIGN;
		if (!exponent)
			large = large << 1 & ~SIGN;
	}
	if (distance)
		small = shift_right_sticky(small, distance);
	if (!((x ^ y) & SIGN))
		large += small;
	else if (large != small)
		large -= small;
	else
		return 0;
	return pack(large, exponent + 1, x & SIGN);
}

real NAME(sub, 3)(real a, real b)
{
	return NAME(add, 3)(a, real_of(bits_of(b) ^ SIGN));
}

static inline bool is_zero_or_special(word bits)
{
	return (bits & ~SIGN) - 1 >= INFINITE - 1;
}

/* The product, when either factor is 0, infinite or not a number. */
static inline real special_product(word x, word y)
{
	word sign = (x ^ y) & SIGN, large = x & ~SIGN, small = y & ~SIGN;

	if (large < small) {
		large = y & ~SIGN;
		small = x & ~SIGN;
	}
	if (large < INFINITE)
		return real_of(sign);
	return real_of(large > INFINITE || !small ? large | QUIET : sign | INFINITE);
}

real NAME(mul, 3)(real a, real b)
{
	word x = bits_of(a), y = bits_of(b);
	int x_exponent = exponent_of(x), y_exponent = exponent_of(y);
	bool negative = (x ^ y) & SIGN;

	if (rarely(!is_normal(x_exponent) || !is_normal(y_exponent))) {
		if (is_zero_or_special(x) || is_zero_or_special(y))
			return special_product(x, y);
		x = unpack(x, &x_exponent);
		y = unpack(y, &y_exponent);
	} else {
		x = significand_of(x);
		y = significand_of(y);
	}
	return pack(multiply_significands(x, y), x_exponent + y_exponent - BIAS + 1, negative);
}

real NAME(div, 3)(real a, real b)
{
	word x = bits_of(a), y = bits_of(b), quotient = 0;
	int x_exponent = exponent_of(x), y_exponent = exponent_of(y);
	bool negative = (x ^ y) & SIGN;

	if (rarely(is_zero_or_special(x) || is_zero_or_special(y))) {
		/* Multiply by the reciprocal, of which only the kind and the sign matter. */
		if (!(y & ~SIGN) || (y & ~SIGN) == INFINITE)
			y ^= INFINITE;
		return special_product(x, y);
	}

	/* The first bit may be 0. After it come a whole significand and a bit to round by. */
	x = unpack(x, &x_exponent) >> 1;
	y = unpack(y, &y_exponent) >> 1;
	for (int left = FRACTION_BITS + 3; left; left--) {
		quotient += quotient;
		if (x >= y) {
			x -= y;
			quotient |= 1;
		}
		x += x;
	}
	return pack(quotient << (EXPONENT_BITS - 2) | (x != 0), x_exponent - y_exponent + BIAS,
		    negative);
}

int NAME(unord, 2)(real a, real b)
{
	return (bits_of(a) & ~SIGN) > INFINITE || (bits_of(b) & ~SIGN) > INFINITE;
}

/* Negative, 0 or positive as @a is less than, equal to or greater than @b. */
__dpu_inline int compare(real a, real b, int if_unordered)
{
	word x = bits_of(a), y = bits_of(b);

	if (rarely(NAME(unord, 2)(a, b)))
		return if_unordered;
	if (x == y || !((x | y) & ~SIGN))
		return 0;
	/* With a sign bit set in either, the order of the bits is the reverse of the numbers'. */
	if ((x | y) & SIGN)
		return x > y ? -1 : 1;
	return x < y ? -1 : 1;
}

int NAME(le, 2)(real a, real b)
{
	return compare(a, b, 1);
}

int NAME(ge, 2)(real a, real b)
{
	return compare(a, b, -1);
}

#define SAME_AS(comparison) __attribute__((alias(__STR(NAME(comparison, 2)))))

int NAME(lt, 2)(real a, real b) SAME_AS(le);
int NAME(eq, 2)(real a, real b) SAME_AS(le);
int NAME(ne, 2)(real a, real b) SAME_AS(le);
int NAME(gt, 2)(real a, real b) SAME_AS(ge);

/* Conversions to integers drop the fraction. A number out of range gives the nearest limit. */

u32 NAME(fixuns, si)(real number)
{
	word bits = bits_of(number);
	int power = exponent_of(bits) - BIAS;

	if (bits & SIGN || power < 0)
		return 0;
	return power > 31 ? UINT32_MAX :
			    (u32)(significand_of(bits) >> (WIDTH - 32)) >> (31 - power);
}

u64 NAME(fixuns, di)(real number)
{
	word bits = bits_of(number);
	int power = exponent_of(bits) - BIAS;

	if (bits & SIGN || power < 0)
		return 0;
	return power > 63 ? UINT64_MAX : (u64)significand_of(bits) << (64 - WIDTH) >> (63 - power);
}

s32 NAME(fix, si)(real number)
{
	u32 size = NAME(fixuns, si)(real_of(bits_of(number) & ~SIGN));

	if (bits_of(number) & SIGN)
		return size > INT32_MAX ? INT32_MIN : -(s32)size;
	return size > INT32_MAX ? INT32_MAX : size;
}

s64 NAME(fix, di)(real number)
{
	u64 size = NAME(fixuns, di)(real_of(bits_of(number) & ~SIGN));

	if (bits_of(number) & SIGN)
		return size > INT64_MAX ? INT64_MIN : -(s64)size;
	return size > INT64_MAX ? INT64_MAX : size;
}

static inline real from_32_bits(u32 size, bool negative)
{
	return size ? pack(size, BIAS + WIDTH - 1, negative) : 0;
}

static inline real from_64_bits(u64 size, bool negative)
{
	int zeros;

	if (!size)
		return 0;
	if (WIDTH == 64)
		return pack(size, BIAS + 63, negative);
	zeros = __builtin_clzl(size);
	size <<= zeros;
	return pack((u32)(size >> 32) | ((u32)size != 0), BIAS + 63 - zeros, negative);
}

real NAME(floatunsi, )(u32 integer)
{
	return from_32_bits(integer, false);
}

real NAME(floatsi, )(s32 integer)
{
	return from_32_bits(integer < 0 ? -(u32)integer : (u32)integer, integer < 0);
}

real NAME(floatundi, )(u64 integer)
{
	return from_64_bits(integer, false);
}

real NAME(floatdi, )(s64 integer)
{
	return from_64_bits(integer < 0 ? -(u64)integer : (u64)integer, integer < 0);
}
