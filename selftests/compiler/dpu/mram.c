// SPDX-License-Identifier: MIT
/* Each tasklet reaches its own part of MRAM through pointers, and keeps a twin of it in WRAM. */
#include <assert.h>
#include <defs.h>
#include <mram.h>
#include <string.h>

struct item {
	uint8_t byte;
	int16_t half;
	int32_t word;
	int64_t wide;
	struct __attribute__((packed)) {
		char padding[7];
		int32_t straddling;
	};
};

#define COUNT 6

__mram_noinit struct item items[NR_TASKLETS][COUNT];
__mram int initial[3] = { 7, 8, 9 };

#define FILL(item, i)                             \
	do {                                      \
		(item).byte = 200 + (i);          \
		(item).half = ~me() - (i);        \
		(item).word = (i) << 20;          \
		(item).wide = -0x123456789 * (i); \
		(item).straddling = ~(i);         \
	} while (0)

int main(void)
{
	__mram_ptr struct item *volatile own = items[me()];
	struct item twin[COUNT] = {}, copy[COUNT];
	volatile unsigned int size = sizeof(copy);

	memset(own, 0, sizeof(twin));
	for (int i = 0; i < COUNT; i++) {
		FILL(own[i], i);
		FILL(twin[i], i);
	}
	own[0] = own[3];
	twin[0] = twin[3];
	own[1] = twin[4];
	twin[1] = own[4];
	for (int i = 0; i < COUNT; i++)
		assert(own[i].byte == twin[i].byte && own[i].half == twin[i].half &&
		       own[i].word == twin[i].word && own[i].wide == twin[i].wide &&
		       own[i].straddling == twin[i].straddling);
	mram_read(own, copy, size);
	assert(!memcmp(copy, twin, size));
	assert(initial[size / sizeof(copy)] == 8 && initial[2] == 9);
	return 42;
}
