/* SPDX-License-Identifier: MIT */
/* The log. A DPU records formats and arguments in MRAM, and the host turns them into text. */
/* checkpatch-ignore: TRAILING_SEMICOLON, since programs leave it out after these macros */
#ifndef __DPU_STDIO_H
#define __DPU_STDIO_H

#include <attributes.h>
#include <stddef.h>

#define EOF (-1)

/* The text of one call stays together. Only the host knows its length, so printf() returns 0. */
int printf(const char *__restrict __format, ...) __attribute__((__format__(__printf__, 1, 2)));
int puts(const char *__line);
int putchar(int __character);

/* Gives the log @size bytes of MRAM in place of 1 MiB. Use it once, at file scope. */
#define STDOUT_BUFFER_INIT(size)                                                                 \
	_Static_assert((size) > 0 && (size) % 8 == 0, "the log's size must be a multiple of 8"); \
	const unsigned int __stdout_buffer_size = (size);                                        \
	__mram_noinit unsigned char __stdout_buffer[size];

#endif
