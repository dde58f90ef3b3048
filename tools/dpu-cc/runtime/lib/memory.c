// SPDX-License-Identifier: MIT
/* Blocks of WRAM. A load or store must be aligned to its size, so the addresses decide the size. */
#include <string.h>

#include "types.h"

/* Copies whole items of @type from the start, while any are left. */
#define COPY_UP(type, to, from, end)                                               \
	do {                                                                       \
		const u8 *last = (to) + round_down((end) - (to), sizeof(type));    \
		for (; (to) != last; (to) += sizeof(type), (from) += sizeof(type)) \
			*(type *)(to) = *(const type *)(from);                     \
	} while (0)

/* It goes upwards, which memmove() relies on. */
static __noinline void *__copy_up(void *destination, const void *source, size_t size)
{
	u32 misalignment = (uintptr_t)destination | (uintptr_t)source;
	u8 *to = destination, *end = to + size;
	const u8 *from = source;

	if (misalignment % 8 == 0)
		COPY_UP(u64, to, from, end);
	if (misalignment % 4 == 0)
		COPY_UP(u32, to, from, end);
	COPY_UP(u8, to, from, end);
	return destination;
}

void *memcpy(void *to, const void *from, size_t size) alias_of(__copy_up);

void *memmove(void *to, const void *from, size_t size)
{
	if ((uintptr_t)to - (uintptr_t)from >= size)
		return __copy_up(to, from, size);

	if (((uintptr_t)to | (uintptr_t)from | size) % 4 == 0)
		for (; size; size -= 4)
			*(u32 *)(to + size - 4) = *(const u32 *)(from + size - 4);
	for (; size; size--)
		((u8 *)to)[size - 1] = ((const u8 *)from)[size - 1];
	return to;
}

void *memset(void *destination, int byte, size_t size)
{
	u8 *to = destination, *end = to + size;

	if (size >= 2 * sizeof(u64)) {
		u8 *last = (u8 *)round_down((uintptr_t)end, sizeof(u64));
		u32 pattern = (u8)byte;

		pattern |= pattern << 8;
		pattern |= pattern << 16;
		while ((uintptr_t)to % sizeof(u64))
			*to++ = byte;
		do {
			*(u64 *)to = (u64)pattern << 32 | pattern;
			to += sizeof(u64);
		} while (to != last);
	}
	while (to != end)
		*to++ = byte;
	return destination;
}

int memcmp(const void *a, const void *b, size_t size)
{
	for (const u8 *x = a, *y = b, *end = x + size; x != end; x++, y++)
		if (*x != *y)
			return *x - *y;
	return 0;
}

void *memchr(const void *block, int byte, size_t size)
{
	for (const u8 *at = block; size; size--, at++)
		if (*at == (u8)byte)
			return (void *)at;
	return NULL;
}
