/* SPDX-License-Identifier: MIT */
/* Pieces of a string that is not ours to change, such as an environment variable. */
#ifndef DPU_SHIM_TEXT_H
#define DPU_SHIM_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* A NULL @start means no text at all, which is not the same as empty text. */
struct dpu_text {
	const char *start;
	size_t length;
};

/* The arguments of "%.*s". */
#define DPU_TEXT(text) (int)(text).length, (text).start

/* @string may be NULL. A byte order mark is left out. */
struct dpu_text dpu_text_of(const char *string);
struct dpu_text dpu_text_trim(struct dpu_text text);
/* Returns, trimmed, what precedes the first separator. @rest becomes what follows it, or none. */
struct dpu_text dpu_text_split(struct dpu_text *rest, const char *separators);
/* Ignores letter case. */
bool dpu_text_is(struct dpu_text text, const char *word);

/* Adds to the string in @buffer, as far as it fits. */
void dpu_append(char *buffer, size_t size, const char *format, ...)
	__attribute__((__format__(__printf__, 3, 4)));

#endif
