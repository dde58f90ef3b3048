// SPDX-License-Identifier: MIT
/* Each line starts with its tasklet, so a call whose text is split or mixed with another shows. */
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "portable.h"

static long sum(int count, ...)
{
	va_list numbers;
	long total = 0;

	va_start(numbers, count);
	while (count--)
		total += count % 2 ? va_arg(numbers, int) : va_arg(numbers, long);
	va_end(numbers);
	return total;
}

static void limits(unsigned int t)
{
	printf("%u %d %d %d %u %ld %lu %lld\n", t, CHAR_BIT, SHRT_MIN, INT_MIN, UINT_MAX, LONG_MIN,
	       ULONG_MAX, LLONG_MAX);
	printf("%u %" PRId8 " %" PRIu8 " %" PRIi16 " %" PRIx16 " %" PRId32 " %" PRIo32 "\n", t,
	       (int8_t)INT8_MIN, (uint8_t)UINT8_MAX, (int16_t)INT16_MIN, (uint16_t)UINT16_MAX,
	       INT32_MIN, UINT32_MAX);
	printf("%u %" PRId64 " %" PRIX64 " %" PRIdMAX " %" PRIuLEAST64 " %" PRIuPTR "\n", t,
	       INT64_MIN, UINT64_C(0xfedcba9876543210), INTMAX_MAX, UINT_LEAST64_MAX, (uintptr_t)t);
	printf("%u %g %g %d %d\n", t, FLT_MAX, DBL_MIN, DBL_MANT_DIG, true);
}

static void test(unsigned int t)
{
	const char unterminated[3] = { 'a', 'b', 'c' };
	int n = -42 - t;

	printf("%u [%d] [%i] [%5d] [%-5d] [%05d] [%+d] [% d] [%.4d]\n", t, n, n, n, n, n, -n, -n,
	       n);
	printf("%u %u %x %#X %#o %c%c\n", t, n, n, n, n, 'a' + t, '%');
	printf("%u %hhd %hhu %hd %hx\n", t, (char)100, (unsigned char)n, (short)n, (short)n);
	printf("%u %ld %llx %zu %td %jd\n", t, n * 10000000000, ULLONG_MAX << t, sizeof(long),
	       (ptrdiff_t)n, (intmax_t)n);
	printf("%u %f %.2e %G %10.3f %-8.1f| %F\n", t, 1.5, -12345.678, DBL_EPSILON, 0.1f, 2.25,
	       3.0);
	printf("%u [%s] [%8s] [%-8s] [%.2s] [%.3s] [%s]\n", t, "%d", "right", "left", "cut",
	       unterminated, "");
	printf("%u [%*d] [%*d] [%.*f] [%.*s] [%*.*s] [%.*d]\n", t, 5, 1, -5, 2, t % 4, 3.14159, 2,
	       unterminated, 110, 0, "none", -1, 7);
	printf("%u%%%%%u%% 100%% %ld\n", t, t, sum(4, n, 1L << 40, 3, -4L));
	limits(t);
	puts("a line with %d in it");
	puts("");
	putchar('\n');
	printf("plain\n");
}
