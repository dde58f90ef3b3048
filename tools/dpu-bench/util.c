// SPDX-License-Identifier: MIT
#include "tools/dpu-bench/util.h"

#include <sys/mman.h>

void *reallocate(void *array, size_t count, size_t size)
{
	array = reallocarray(array, count, size);
	if (!array)
		err(EXIT_FAILURE, "cannot allocate %zu times %zu bytes", count, size);
	return array;
}

void *allocate(size_t count, size_t size)
{
	return memset(reallocate(NULL, count, size), 0, count * size);
}

u8 *map_pages(size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (pages == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map %zu bytes", size);
	return pages;
}

double read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}
