// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>

#include "tools/dpu-cc/diagnostic.h"

static G_GNUC_PRINTF(3, 0) void report(struct location where, const char *severity,
				       const char *format, va_list arguments)
{
	fputs(where.file ?: program_invocation_short_name, stderr);
	if (where.line)
		fprintf(stderr, ":%u", where.line);
	fprintf(stderr, ": %s: ", severity);
	vfprintf(stderr, format, arguments);
	fputc('\n', stderr);
}

void fail_at(struct location where, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(where, "error", format, arguments);
	va_end(arguments);
	exit(EXIT_FAILURE);
}

void warn_at(struct location where, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(where, "warning", format, arguments);
	va_end(arguments);
}
