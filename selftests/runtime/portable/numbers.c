// SPDX-License-Identifier: MIT
/* ctype.h and stdlib.h. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "portable.h"

static int (*const classes[])(int) = {
	isalnum, isalpha, isblank, iscntrl, isdigit, isgraph,
	islower, isprint, ispunct, isspace, isupper, isxdigit,
};

static const char *const numerals[] = {
	"", "0", "-", "+7", " \t\n-12x", "1 2", "007", "0x1f", "--3", "2147483647", "-2147483648",
};

static void character(int c)
{
	unsigned int bits = 0;

	for (unsigned int i = 0; i < COUNT(classes); i++)
		bits = 2 * bits + !!classes[i](c);
	printf("%d: %x %d %d\n", c, bits, tolower(c), toupper(c));
}

static void quotients(int a, int b)
{
	div_t narrow = div(a, b);
	ldiv_t wide = ldiv(a * 1000000007L, b);
	lldiv_t wider = lldiv(a * 1000000009LL, b);
	imaxdiv_t widest = imaxdiv(a, b);

	printf("%d %d: %d %d, %ld %ld, %lld %lld, %jd %jd, %d %ld %lld %jd\n", a, b, narrow.quot,
	       narrow.rem, wide.quot, wide.rem, wider.quot, wider.rem, widest.quot, widest.rem,
	       abs(a), labs(wide.quot), llabs(wider.quot), imaxabs(b));
}

static void test(unsigned int tasklet)
{
	for (int c = EOF + tasklet; c < 256; c += NR_TASKLETS)
		character(c);
	for (unsigned int i = tasklet; i < COUNT(numerals); i += NR_TASKLETS)
		printf("%u: %d %ld\n", i, atoi(numerals[i]), atol(numerals[i]));
	printf("%ld\n", atol(tasklet % 2 ? "-9223372036854775808" : "9223372036854775807"));
	quotients(tasklet & 1 ? -100 - (int)tasklet : 100, tasklet & 2 ? -7 : 7);
}
