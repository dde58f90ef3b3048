// SPDX-License-Identifier: MIT
/* Arguments and results of every kind, in registers and on the stack. */
#include <stdarg.h>

#include "sample.h"

struct small {
	char bytes[3];
};

struct mixed {
	int word;
	long wide;
};

struct large {
	int words[20];
};

/* Calls through these keep their convention, whatever the optimiser knows. */
#define OPAQUE(function)                                           \
	({                                                         \
		__typeof__(function) *volatile pointer = function; \
		pointer;                                           \
	})

static long many(signed char a, long b, unsigned short c, long d, int e, long f, bool g, long h,
		 int i, short j)
{
	record(a + 3 * c + 5L * e + 7 * g + 9L * i + 11 * j);
	return b ^ d >> 1 ^ f >> 2 ^ h >> 3;
}

static void scalars(void)
{
	long x = random_number(), y = random_number();

	record(OPAQUE(many)(x, y, x, ~y, x >> 8, y >> 3, x & 2, x, y, y));
}

static struct small turn(struct small s)
{
	return (struct small){ { s.bytes[2], s.bytes[0], s.bytes[1] } };
}

static struct large change(struct mixed m, struct large l, unsigned int index)
{
	l.words[index] = m.word ^ m.wide >> 20;
	return l;
}

static void structures(void)
{
	long x = random_number();
	struct small s = OPAQUE(turn)((struct small){ { x, x >> 8, x >> 16 } });
	struct large before = { { x, 2, 3, [19] = 4 } };
	struct large after = OPAQUE(change)((struct mixed){ s.bytes[1], x }, before, x & 15);

	for (int i = 0; i < 20; i++)
		record(before.words[i] + 3L * after.words[i] + s.bytes[i & 1]);
}

static void take(const char *kinds, va_list arguments)
{
	for (; *kinds; kinds++) {
		if (*kinds == 'i')
			record(va_arg(arguments, int));
		else if (*kinds == 'l')
			record(va_arg(arguments, long));
		else if (*kinds == 'd')
			record(va_arg(arguments, double) < 0);
		else if (*kinds == 's')
			record(va_arg(arguments, struct small).bytes[2]);
		else if (*kinds == 'm')
			record(va_arg(arguments, struct mixed).wide);
		else
			record(va_arg(arguments, struct large).words[19]);
	}
}

static void take_twice(const char *kinds, ...)
{
	va_list arguments, again;

	va_start(arguments, kinds);
	va_copy(again, arguments);
	take(kinds, arguments);
	take(kinds, again);
	va_end(again);
	va_end(arguments);
}

static void variadic(void)
{
	long x = random_number();

	take_twice("");
	take_twice("ilsmiLdi", (char)x, x, (struct small){ { 1, 2, x } }, (struct mixed){ 1, ~x },
		   5, (struct large){ { [19] = x } }, -1.5, (int)x);
}

static unsigned int fibonacci(unsigned int n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static void recursion(void)
{
	record(fibonacci(random_bits() & 7));
}

/* Arguments on the stack must go above the array. */
static void variable_arrays(void)
{
	for (int round = 0; round < 50; round++) {
		unsigned int count = (random_bits() & 15) + 1;
		long array[count];

		for (unsigned int i = 0; i < count; i++)
			array[i] = OPAQUE(many)(1, random_bits(), 3, 4, 5, 6, 7, 8, i, 10);
		for (unsigned int i = 0; i < count; i++)
			record(array[i]);
	}
}

/* Once its loops are unrolled, these are more pairs than there are registers. */
static void spills(void)
{
	uint64_t values[14], last = 0;

	for (int i = 0; i < 14; i++)
		values[i] = random_bits();
	for (int round = random_bits() & 7; round; round--) {
		for (int i = 0; i < 14; i++) {
			values[i] += last;
			last = values[i];
		}
	}
	for (int i = 0; i < 14; i++)
		record(values[i]);
}

int main(void)
{
	RUN(scalars, 50);
	RUN(structures, 50);
	RUN(variadic, 50);
	RUN(recursion, 20);
	RUN(variable_arrays, 2);
	RUN(spills, 20);
	return 0;
}
