// SPDX-License-Identifier: MIT
#include "tools/lib/number.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#define BITS_PER_UNIT 10

static const char units[] = "KMG";

static const char *skip_spaces(const char *text)
{
	while (isspace((u8)*text))
		text++;
	return text;
}

const char *scan_unsigned(const char *text, u64 *value)
{
	char *end;

	text = skip_spaces(text);
	if (!isdigit((u8)*text))
		return NULL;
	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return errno ? NULL : end;
}

bool parse_unsigned(const char *text, u64 *value)
{
	text = scan_unsigned(text, value);
	return text && !*skip_spaces(text);
}

bool parse_signed(const char *text, s64 *value)
{
	bool negative;
	u64 magnitude;

	text = skip_spaces(text);
	negative = *text == '-';
	if (!parse_unsigned(text + (negative || *text == '+'), &magnitude) ||
	    magnitude > (u64)INT64_MAX + negative)
		return false;
	*value = negative ? -magnitude : magnitude;
	return true;
}

bool parse_size(const char *text, u64 *size)
{
	const char *unit;

	text = scan_unsigned(text, size);
	if (!text)
		return false;
	text = skip_spaces(text);
	unit = *text ? strchr(units, toupper((u8)*text)) : NULL;
	if (unit) {
		if (__builtin_mul_overflow(*size, BIT_ULL(BITS_PER_UNIT * (unit - units + 1)),
					   size))
			return false;
		text += tolower((u8)text[1]) == 'i' ? 2 : 1;
	}
	if (tolower((u8)*text) == 'b')
		text++;
	return !*skip_spaces(text);
}

void print_size(FILE *stream, u64 size)
{
	unsigned int scale = 0;

	for (; size && !(size % BIT(BITS_PER_UNIT)) && units[scale]; scale++)
		size >>= BITS_PER_UNIT;
	fprintf(stream, "%" PRIu64, size);
	if (scale)
		fputc(units[scale - 1], stream);
}
