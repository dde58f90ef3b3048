// SPDX-License-Identifier: MIT
/* Variables: their initial values, their names, their alignment and their lives. */
#include "sample.h"

struct __attribute__((packed)) packed {
	char byte;
	int word;
	short half;
	long wide;
};

struct fields {
	int small : 3;
	unsigned int middle : 21;
	long large : 40;
	unsigned long rest : 17;
};

static struct packed records[3] = { { 1, -2, 3, -4 }, [2].wide = 5 };
static struct fields fields = { -1, 2, -3, 4 };
static const char *const texts[] = { &"a\"b\\c\n\377"[1], "", "// ; /* #" };
static short *volatile inner = &((short[]){ 1, 2, 3 })[2];

/* To the assembler, these are registers, conditions and instructions. */
volatile int r0 = 1, D2 = 2, zero = 3, id = 4, nz = 5, add = 6, small = 7;

static void initial_values(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		for (const volatile char *at = texts[i]; *at; at++)
			record(*at);
	record(*inner + r0 + 2 * D2 + 3 * zero + 4 * id + 5 * nz + 6 * add + 7 * small);
}

static void unaligned_members(void)
{
	struct packed *at = &records[random_bits() % 3];

	record(at->byte + at->half + at->wide / 4 + at->word);
	at->word = random_number();
	at->half = random_number();
	at->wide = random_number();
	records[1] = *at;
}

static void bit_fields(void)
{
	record(fields.small + fields.middle + (long)fields.large + fields.rest);
	fields.small = random_number();
	fields.large = random_number();
	fields.middle += fields.small;
	fields.rest ^= random_number();
}

static noinline void fill(char *bytes, size_t size)
{
	while (size--)
		*bytes++ = random_bits();
}

static noinline void record_all(const char *bytes, size_t size)
{
	while (size--)
		record(*bytes++);
}

static void short_copies(void)
{
	_Alignas(8) char bytes[48];

	fill(bytes, sizeof(bytes));
	memcpy(bytes + 24, bytes, 15);
	memmove(bytes + 4, bytes, 14);
	memmove(bytes + 17, bytes + 18, 5);
	memset(bytes + 40, 0xa5, 7);
	record_all(bytes, sizeof(bytes));
}

/* The inner arrays may share their bytes with each other, but not with the outer one. */
static void scopes(void)
{
	_Alignas(64) char outer[24];
	char *volatile address = outer;

	fill(outer, sizeof(outer));
	for (int i = 0; i < 2; i++) {
		char first[40];

		fill(first, sizeof(first));
		if (i) {
			char second[17];

			fill(second, sizeof(second));
			record_all(second, sizeof(second));
		}
		record_all(first, sizeof(first));
	}
	record_all(outer, sizeof(outer));
	record((uintptr_t)address % 64);
}

/* Most of this frame is beyond the offset that a store of a number can have. */
static void large_frame(void)
{
	volatile long words[600];

	words[0] = -1;
	words[300] = 2;
	words[599] = -3;
	record(words[0] + 3 * words[300] + 5 * words[599]);
}

int main(void)
{
	RUN(initial_values, 1);
	RUN(unaligned_members, 50);
	RUN(bit_fields, 50);
	RUN(short_copies, 5);
	RUN(scopes, 5);
	RUN(large_frame, 1);
	return 0;
}
