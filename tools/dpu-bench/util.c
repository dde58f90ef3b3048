// SPDX-License-Identifier: MIT
#include "tools/dpu-bench/util.h"

#include <ctype.h>
#include <inttypes.h>
#include <sys/mman.h>

static const char units[] = "KMG";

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

/* The library has already logged the cause. */
void require(dpu_error_t error, const char *doing)
{
	if (error != DPU_OK)
		errx(EXIT_FAILURE, "cannot %s: %s", doing, dpu_error_to_string(error));
}

static const char *skip_spaces(const char *text)
{
	return text + strspn(text, " \t\r\n");
}

bool parse_size(const char *text, u64 *size)
{
	const char *unit;
	char *end;

	text = skip_spaces(text);
	if (!isdigit((u8)*text))
		return false;
	*size = strtoull(text, &end, 10);
	if (*size > U32_MAX)
		return false;
	text = skip_spaces(end);
	unit = *text ? strchr(units, toupper((u8)*text)) : NULL;
	if (unit) {
		*size <<= 10 * (unit - units + 1);
		text += tolower((u8)text[1]) == 'i' ? 2 : 1;
	}
	if (tolower((u8)*text) == 'b')
		text++;
	return !*skip_spaces(text);
}

void print_size(FILE *stream, u64 size)
{
	unsigned int scale = 0;

	for (; size && !(size % 1024) && units[scale]; scale++)
		size /= 1024;
	fprintf(stream, "%" PRIu64, size);
	if (scale)
		fputc(units[scale - 1], stream);
}
