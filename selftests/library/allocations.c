// SPDX-License-Identifier: MIT
#include "selftests/library/allocations.h"

#include <stdlib.h>

atomic_ulong nr_allocations;

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

void *malloc(size_t size)
{
	nr_allocations++;
	return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	nr_allocations++;
	return __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
	nr_allocations++;
	return __libc_realloc(memory, size);
}
