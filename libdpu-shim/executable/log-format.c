// SPDX-License-Identifier: MIT
/*
 * Turning a log into text. A record is the conversions of one printf(), a NUL, their arguments
 * packed end to end, and zeros. The DPU wrote all of it, so every read is bounded, and the host's
 * printf() only gets formats that were put together here.
 */
#include <stdarg.h>
#include <stdio.h>

#include <dpu_log_internals.h>

#include "common/types.h"
#include "libdpu-shim/base/report.h"

#define FLAGS "-+ #0'"
#define DIGITS "0123456789"
#define LETTERS "abcdefghijkmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Of a width or a precision. A conversion that passes a limit is printed as it stands. */
#define MAX_DIGITS 4
#define MAX_FLAGS 8

struct reader {
	const char *next;
	const char *end;
	dpu_log_print_fct_t print;
	void *arg;
};

/**
 * struct conversion - such as "%-8.3lx"
 * @text: where it starts in the record
 * @length: up to and including @letter
 * @layout: the length of its start that is flags, width and precision; 0 if that is not valid
 * @letter: any but 'l'
 * @wide: it has an 'l'
 */
struct conversion {
	const char *text;
	int length;
	int layout;
	char letter;
	bool wide;
};

static dpu_error_t bad_log(const char *cause)
{
	return dpu_fail(DPU_ERR_LOG_FORMAT, "the log of the DPU is damaged: %s", cause);
}

static bool skip_some(const char **text, const char *characters, size_t limit)
{
	size_t count = strspn(*text, characters);

	*text += count;
	return count <= limit;
}

static bool parse_conversion(const char *text, struct conversion *conversion)
{
	size_t last = 1 + strcspn(text + 1, LETTERS "%");
	const char *next = text + 1;
	bool valid;

	if (*text != '%' || !text[last] || text[last] == '%')
		return false;

	valid = skip_some(&next, FLAGS, MAX_FLAGS) && skip_some(&next, DIGITS, MAX_DIGITS);
	if (valid && *next == '.') {
		next++;
		valid = skip_some(&next, DIGITS, MAX_DIGITS);
	}
	*conversion = (struct conversion){
		.text = text,
		.length = last + 1,
		.layout = valid && next + strspn(next, "l") == text + last ? next - text : 0,
		.letter = text[last],
		.wide = memchr(text, 'l', last),
	};
	return true;
}

/* For a string with no end, more than is left. */
static size_t argument_size(const struct reader *reader, const struct conversion *conversion)
{
	if (conversion->letter == 's')
		return strnlen(reader->next, reader->end - reader->next) + 1;
	if (conversion->letter == 'c')
		return 1;
	return conversion->wide || strchr("eEfgG", conversion->letter) ? 8 : 4;
}

/* Lowest bit first, as programs written for the vendor's library expect. */
static dpu_error_t print_binary(const struct reader *reader, u32 value)
{
	char digits[33] = {};

	for (unsigned int bit = 0; bit < 32; bit++)
		digits[bit] = '0' + (value >> bit & 1);
	return reader->print(reader->arg, "%s", digits);
}

static dpu_error_t print_argument(const struct reader *reader, const struct conversion *conversion,
				  const char *argument, size_t size)
{
	char format[sizeof("%.llx") + MAX_FLAGS + 2 * MAX_DIGITS];
	bool integer = strchr("diouxX", conversion->letter);
	union {
		unsigned long long bits;
		double real;
	} value = {};

	memcpy(&value, argument, min_t(size_t, size, sizeof(value)));
	snprintf(format, sizeof(format), "%.*s%s%c", conversion->layout, conversion->text,
		 integer && conversion->wide ? "ll" : "", conversion->letter);

	switch (conversion->layout ? conversion->letter : 0) {
	case 's':
		return reader->print(reader->arg, format, argument);
	case 'c':
	case 'd':
	case 'i':
	case 'o':
	case 'u':
	case 'x':
	case 'X':
		if (size == sizeof(value))
			return reader->print(reader->arg, format, value.bits);
		return reader->print(reader->arg, format, (unsigned int)value.bits);
	case 'e':
	case 'E':
	case 'f':
	case 'g':
	case 'G':
		return reader->print(reader->arg, format, value.real);
	case 'p':
		return reader->print(reader->arg, format, (void *)(uintptr_t)value.bits);
	case 'b':
		return print_binary(reader, value.bits);
	default:
		return reader->print(reader->arg, "%.*s", conversion->length, conversion->text);
	}
}

static dpu_error_t print_record(struct reader *reader)
{
	const char *text = reader->next;
	const char *text_end = memchr(text, 0, reader->end - text);
	struct conversion conversion;

	if (!text_end)
		return bad_log("it ends inside a format");
	reader->next = text_end + 1;

	for (; *text; text += conversion.length) {
		dpu_error_t error;
		size_t size;

		if (!parse_conversion(text, &conversion))
			return bad_log("a format is not a list of conversions");
		size = argument_size(reader, &conversion);
		if (size > (size_t)(reader->end - reader->next))
			return bad_log("it ends inside an argument");
		error = print_argument(reader, &conversion, reader->next, size);
		if (error)
			return error;
		reader->next += size;
	}
	return DPU_OK;
}

dpu_error_t dpulog_read_and_display_contents_of(void *bytes, size_t size, dpu_log_print_fct_t print,
						void *arg)
{
	struct reader reader = { .next = bytes, .print = print, .arg = arg };
	dpu_error_t error = DPU_OK;

	if (!size)
		return DPU_OK;
	if (size > INT32_MAX)
		return bad_log("it is larger than any DPU could write");

	reader.end = reader.next + size;
	while (!error && (reader.next = memchr(reader.next, '%', reader.end - reader.next)))
		error = print_record(&reader);
	return error;
}

dpu_error_t dpulog_c_print_fct(void *stream, const char *format, ...)
{
	va_list arguments;
	int written;

	va_start(arguments, format);
	written = vfprintf(stream, format, arguments);
	va_end(arguments);
	return written < 0 ? dpu_fail(DPU_ERR_SYSTEM, "cannot write the log of a DPU: %m") : DPU_OK;
}
