// SPDX-License-Identifier: MIT
/* Complex products and quotients. Finite results are exact here, whatever the method. */
#include "portable.h"

#define INFINITE __builtin_inf()
#define NOT_A_NUMBER __builtin_nan("")

static const volatile double parts[][2] = {
	{ 1, 1 },
	{ -4, 4 },
	{ 0, 2 },
	{ 8, 0 },
	{ 0, 0 },
	{ INFINITE, 1 },
	{ NOT_A_NUMBER, INFINITE },
	{ NOT_A_NUMBER, 1 },
};

/* C tells apart only these kinds of result. */
static void show(unsigned int i, char symbol, unsigned int j, _Complex double z)
{
	if (__builtin_isinf(__real__ z) || __builtin_isinf(__imag__ z))
		printf("%u %c %u: infinite\n", i, symbol, j);
	else if (__builtin_isnan(__real__ z) || __builtin_isnan(__imag__ z))
		printf("%u %c %u: not a number\n", i, symbol, j);
	else
		printf("%u %c %u: %g %g\n", i, symbol, j, __real__ z + 0, __imag__ z + 0);
}

static void test(unsigned int tasklet)
{
	for (unsigned int i = tasklet; i < COUNT(parts); i += NR_TASKLETS) {
		for (unsigned int j = 0; j < COUNT(parts); j++) {
			_Complex double x = __builtin_complex(parts[i][0], parts[i][1]);
			_Complex double y = __builtin_complex(parts[j][0], parts[j][1]);

			show(i, '*', j, x * y);
			show(i, '/', j, x / y);
			show(i, '*', j, (_Complex float)x * (_Complex float)y);
			show(i, '/', j, (_Complex float)x / (_Complex float)y);
		}
	}
}
