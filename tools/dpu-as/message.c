// SPDX-License-Identifier: MIT
/* Errors and warnings. */
#include <stdarg.h>
#include <stdio.h>

#include "tools/dpu-as/state.h"

#define MAX_WARNINGS 20

static char *print_list(struct dpu_assembly *as, const char *format, va_list arguments)
{
	obstack_vprintf(&as->texts, format, arguments);
	return obstack_copy0(&as->texts, "", 0);
}

#define PRINT_ARGUMENTS(as, format)                          \
	({                                                   \
		va_list arguments;                           \
		char *printed;                               \
		va_start(arguments, format);                 \
		printed = print_list(as, format, arguments); \
		va_end(arguments);                           \
		printed;                                     \
	})

char *as_print(struct dpu_assembly *as, const char *format, ...)
{
	return PRINT_ARGUMENTS(as, format);
}

static char *compose(struct dpu_assembly *as, struct place place, const char *kind,
		     const char *text)
{
	if (!place.file)
		return as_print(as, "%s: %s: %s\n", as->input->path, kind, text);
	return as_print(as, "%s:%u: %s: %s\n", place.file->path, place.line, kind, text);
}

void as_fail_at(struct dpu_assembly *as, struct place place, const char *format, ...)
{
	as->error = compose(as, place, "error", PRINT_ARGUMENTS(as, format));
	longjmp(as->on_error, 1);
}

void as_fail(struct dpu_assembly *as, const char *format, ...)
{
	struct place place = as->statement ? as->statement->place : (struct place){};

	as->error = compose(as, place, "error", PRINT_ARGUMENTS(as, format));
	if (as->origin && as->origin != as->statement)
		as->error = as_print(as, "%s%s", as->error,
				     compose(as, as->origin->place, "note",
					     "in the macro called here"));
	longjmp(as->on_error, 1);
}

void as_warn_at(struct dpu_assembly *as, struct place place, const char *format, ...)
{
	char *prefix = compose(as, place, "warning", "");
	bool repeated;

	/* Each pass, and each call of a macro, comes to the same line again. */
	*strrchr(prefix, '\n') = '\0';
	repeated = strstr(as->warnings, prefix);
	obstack_free(&as->texts, prefix);
	if (repeated || as->nr_warnings == MAX_WARNINGS)
		return;
	as->warnings = as_print(as, "%s%s", as->warnings,
				compose(as, place, "warning", PRINT_ARGUMENTS(as, format)));
	as->nr_warnings++;
}

bool as_follows_gnu(struct dpu_assembly *as, const char *what)
{
	if (!as->input->gnu && as->statement)
		as_warn_at(as, as->statement->place, "the vendor's assembler, and --gnu, would %s",
			   what);
	return as->input->gnu;
}
