// SPDX-License-Identifier: MIT
/* stdlib.h, inttypes.h and errno.h. */
#include <ctype.h>
#include <dpuruntime.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "types.h"

int __errno[DPU_NR_THREADS];

/* The status stays in r0, where the host finds what main() returned. */
__attribute__((naked)) void exit(int status)
{
	__asm__("jump %0" : : "i"(__sys_end));
}

void abort(void)
{
	halt();
}

char *getenv(const char *name)
{
	(void)name;
	return NULL;
}

long atol(const char *text)
{
	u64 size = 0;
	bool negative;

	while (isspace(*text))
		text++;
	negative = *text == '-';
	if (negative || *text == '+')
		text++;
	for (; isdigit(*text); text++)
		size = 10 * size + (*text - '0');
	return negative ? -size : size;
}

int atoi(const char *text)
{
	return atol(text);
}

int abs(int number)
{
	return number < 0 ? -number : number;
}

long labs(long number)
{
	return number < 0 ? -number : number;
}

long long llabs(long long number)
{
	return number < 0 ? -number : number;
}

intmax_t imaxabs(intmax_t number)
{
	return number < 0 ? -number : number;
}

div_t div(int dividend, int divisor)
{
	return (div_t){ .quot = dividend / divisor, .rem = dividend % divisor };
}

ldiv_t ldiv(long dividend, long divisor)
{
	return (ldiv_t){ .quot = dividend / divisor, .rem = dividend % divisor };
}

lldiv_t lldiv(long long dividend, long long divisor)
{
	return (lldiv_t){ .quot = dividend / divisor, .rem = dividend % divisor };
}

imaxdiv_t imaxdiv(intmax_t dividend, intmax_t divisor)
{
	return (imaxdiv_t){ .quot = dividend / divisor, .rem = dividend % divisor };
}
