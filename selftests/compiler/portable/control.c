// SPDX-License-Identifier: MIT
/* Switches, loops and gotos. */
#include "sample.h"

static void dense_switch(void)
{
	signed char key = (random_bits() & 15) - 5;

	switch (key) {
	case -3:
		record(1);
		__attribute__((fallthrough));
	case -2:
		record(random_bits());
		break;
	case 0:
	case 1:
		return;
	case 2 ... 4:
		record(key);
		break;
	case 6:
		random_bits();
		break;
	default:
		record(~key);
	}
	record(9);
}

#define CASE(number)                    \
	case number:                    \
		record(key + __LINE__); \
		break

static void sparse_switches(void)
{
	uint64_t key = random_number();

	switch ((int)key) {
		CASE(INT32_MIN);
		CASE(-65536);
		CASE(-1);
		CASE(0);
		CASE(255);
		CASE(4096);
		CASE(INT32_MAX);
	}
	switch (key) {
		CASE(1);
		CASE(0x100000000);
		CASE(0xffffffff);
		CASE(UINT64_MAX);
	}
}

static void computed_goto(void)
{
	static const void *const steps[] = { &&twice, &&more, &&more, &&done };
	uint64_t code = random_bits() | 3UL << 62;
	unsigned int total = 1;

twice:
	total *= 2;
more:
	total += code;
	code >>= 2;
	goto *steps[code & 3];
done:
	record(total);
}

/* Each round reads the values of the one before, so no copy may come too early. */
static void rotating_variables(void)
{
	uint32_t a = random_bits(), b = 1, c = 2, before = 0;

	for (int i = a & 15; i >= 0; i--) {
		before = a;
		a = b;
		b = c;
		c = before + i;
	}
	record(a + 3 * b + 5 * c + 7 * before);
}

static void loop_with_two_entries(void)
{
	unsigned int x = random_bits() & 1023;

	if (x & 1)
		goto second;
	while (x > 3) {
		record(x);
		x -= 3;
second:
		x /= 2;
	}
	record(x);
}

static void conditions(void)
{
	int64_t a = random_number(), b = random_number();
	bool both = a > 0 && (int)b < 0;

	if ((a < b && a & 1) || !(b > 100 || (char)a == (char)b))
		record(both);
	record(both || a == -1 ? a : (uint16_t)b >= 300 ? 1 : b);
}

int main(void)
{
	RUN(dense_switch, 200);
	RUN(sparse_switches, 3000);
	RUN(computed_goto, 100);
	RUN(rotating_variables, 100);
	RUN(loop_with_two_entries, 100);
	RUN(conditions, 500);
	return 0;
}
