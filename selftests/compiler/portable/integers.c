// SPDX-License-Identifier: MIT
/* Every operator, on every width and sign. It is compiled with -fwrapv. */
#include "sample.h"

#define OPERATORS(type)                                                         \
	static void of_##type(void)                                             \
	{                                                                       \
		type a = random_number(), b = random_number();                  \
		unsigned int count = random_bits() % (8 * sizeof(a + 0));       \
		record((type)(a + b));                                          \
		record((type)(a - b));                                          \
		record((type)(a * b));                                          \
		record((type)((a & b) ^ (~a | b >> 3)));                        \
		record((type)(a << count));                                     \
		record(a >> count);                                             \
		record((a < b) | (a <= b) << 1 | (a == b) << 2 | (a > 5) << 3); \
		record(a > b ? a : b);                                          \
		record((type)(a / 8 + a % 16));                                 \
		if (b && b != (type)~0UL)                                       \
			record((type)(a / b ^ a % b));                          \
	}

OPERATORS(int8_t)
OPERATORS(uint8_t)
OPERATORS(int16_t)
OPERATORS(uint16_t)
OPERATORS(int32_t)
OPERATORS(uint32_t)
OPERATORS(int64_t)
OPERATORS(uint64_t)

static void wide_products(void)
{
	uint64_t a = random_number(), b = random_number();

	record((int8_t)a * (uint8_t)b);
	record((int16_t)a * (int8_t)b);
	record((uint16_t)a * (int16_t)b);
	record((int64_t)(int16_t)a * (int16_t)b);
	record((uint64_t)(uint16_t)a * (uint16_t)b);
	record((int64_t)(int32_t)a * (int32_t)b);
	record((int64_t)(int32_t)a * (uint32_t)b);
	record((uint64_t)(uint32_t)a * (uint32_t)b);
}

static void constants(void)
{
	uint64_t a = random_number();
	uint32_t word = a;

	record(word * 7 + (word * 1000 ^ word * -3 ^ word * 0x9e3779b9));
	record(a * 10 + (a * -4 ^ a * 0x100000001b3 ^ a * 0xffffffff));
	record(((int32_t)word >> 31) * 0x12345679);
	record((a << 1) + (a >> 31) + (a << 32) + (a >> 33) + ((int64_t)a >> 40));
	record((a + 0x100000000) ^ (5 - a) ^ (a & 0xffff00ffffffff));
	record((a > 0x7fffffffff) + 2 * ((int64_t)a <= -1025) + 4 * (word >= 0x800000));
}

int main(void)
{
	RUN(of_int8_t, 500);
	RUN(of_uint8_t, 500);
	RUN(of_int16_t, 500);
	RUN(of_uint16_t, 500);
	RUN(of_int32_t, 500);
	RUN(of_uint32_t, 500);
	RUN(of_int64_t, 500);
	RUN(of_uint64_t, 500);
	RUN(wide_products, 500);
	RUN(constants, 500);
	return 0;
}
