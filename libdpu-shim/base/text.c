// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "libdpu-shim/base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct dpu_text dpu_text_of(const char *string)
{
	if (string && !strncmp(string, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		string += strlen(BYTE_ORDER_MARK);
	return (struct dpu_text){ string, string ? strlen(string) : 0 };
}

struct dpu_text dpu_text_trim(struct dpu_text text)
{
	while (text.length && isspace((unsigned char)text.start[0])) {
		text.start++;
		text.length--;
	}
	while (text.length && isspace((unsigned char)text.start[text.length - 1]))
		text.length--;
	return text;
}

struct dpu_text dpu_text_split(struct dpu_text *rest, const char *separators)
{
	struct dpu_text head = { rest->start, 0 };

	while (head.length < rest->length && !strchr(separators, head.start[head.length]))
		head.length++;
	if (head.length == rest->length) {
		*rest = dpu_text_of(NULL);
	} else {
		rest->start += head.length + 1;
		rest->length -= head.length + 1;
	}
	return dpu_text_trim(head);
}

bool dpu_text_is(struct dpu_text text, const char *word)
{
	return text.length == strlen(word) && !strncasecmp(text.start, word, text.length);
}

void dpu_append(char *buffer, size_t size, const char *format, ...)
{
	size_t used = strlen(buffer);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(buffer + used, size - used, format, arguments);
	va_end(arguments);
}
