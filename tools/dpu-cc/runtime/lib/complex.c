// SPDX-License-Identifier: MIT
/* Products and quotients of complex numbers, in which an infinity stays one (C11, annex G). */
#include "types.h"

#define is_infinite(x) __builtin_isinf(x)
#define is_nan(x) __builtin_isnan(x)

struct parts {
	double real, imaginary;
};

static bool has_infinity(struct parts z)
{
	return is_infinite(z.real) || is_infinite(z.imaginary);
}

static bool is_finite(struct parts z)
{
	return __builtin_isfinite(z.real) && __builtin_isfinite(z.imaginary);
}

static bool is_lost(struct parts z)
{
	return is_nan(z.real) && is_nan(z.imaginary);
}

/* A finite number that points the way that @z does. */
static __noinline struct parts direction_of(struct parts z)
{
	if (has_infinity(z))
		return (struct parts){ __builtin_copysign(is_infinite(z.real) ? 1 : 0, z.real),
				       __builtin_copysign(is_infinite(z.imaginary) ? 1 : 0,
							  z.imaginary) };
	return (struct parts){ is_nan(z.real) ? 0 : z.real, is_nan(z.imaginary) ? 0 : z.imaginary };
}

static __noinline struct parts product(struct parts x, struct parts y)
{
	return (struct parts){ x.real * y.real - x.imaginary * y.imaginary,
			       x.real * y.imaginary + x.imaginary * y.real };
}

static struct parts conjugate(struct parts z)
{
	return (struct parts){ z.real, -z.imaginary };
}

static _Complex double scaled(struct parts z, double factor)
{
	return __builtin_complex(z.real * factor, z.imaginary * factor);
}

_Complex double __muldc3(double a, double b, double c, double d)
{
	struct parts x = { a, b }, y = { c, d }, z = product(x, y);

	if (is_lost(z) && (has_infinity(x) || has_infinity(y)))
		return scaled(product(direction_of(x), direction_of(y)), __builtin_inf());
	return __builtin_complex(z.real, z.imaginary);
}

/* Smith's method, which divides by the larger part first so that nothing overflows needlessly. */
static struct parts quotient(struct parts x, struct parts y)
{
	double ratio, divisor;

	if (__builtin_fabs(y.real) < __builtin_fabs(y.imaginary)) {
		x = (struct parts){ x.imaginary, -x.real };
		y = (struct parts){ y.imaginary, -y.real };
	}
	ratio = y.imaginary / y.real;
	divisor = y.real + y.imaginary * ratio;
	return (struct parts){ (x.real + x.imaginary * ratio) / divisor,
			       (x.imaginary - x.real * ratio) / divisor };
}

_Complex double __divdc3(double a, double b, double c, double d)
{
	struct parts x = { a, b }, y = { c, d }, z = quotient(x, y);

	if (is_lost(z)) {
		if (c == 0 && d == 0)
			return scaled(x, __builtin_copysign(__builtin_inf(), c));
		if (has_infinity(x) && is_finite(y))
			return scaled(product(direction_of(x), conjugate(y)), __builtin_inf());
		if (is_finite(x) && has_infinity(y))
			return scaled(product(x, conjugate(direction_of(y))), 0);
	}
	return __builtin_complex(z.real, z.imaginary);
}

_Complex float __mulsc3(float a, float b, float c, float d)
{
	return __muldc3(a, b, c, d);
}

_Complex float __divsc3(float a, float b, float c, float d)
{
	return __divdc3(a, b, c, d);
}
