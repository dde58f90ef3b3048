/* SPDX-License-Identifier: MIT */
/*
 * Numbers as people type them in options, settings and files. Integers are decimal, or hexadecimal
 * after 0x. Letter case and surrounding white space do not matter. Each function fails on a number
 * that does not fit its result; the caller checks its own range and words the error.
 */
#ifndef DPU_TOOLS_NUMBER_H
#define DPU_TOOLS_NUMBER_H

#include <stdio.h>

#include "common/types.h"

/* Reads an integer with no sign from the start of @text. Returns what follows it, or NULL. */
const char *scan_unsigned(const char *text, u64 *value);

/* These take the whole of @text. */
bool parse_unsigned(const char *text, u64 *value);
bool parse_signed(const char *text, s64 *value);
/* Bytes. The number may be followed by K, M or G (powers of 1024), and by B or iB. */
bool parse_size(const char *text, u64 *size);

/* The shortest exact spelling that parse_size() takes: 4096 gives 4K. */
void print_size(FILE *stream, u64 size);

#endif
