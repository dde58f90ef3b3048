// SPDX-License-Identifier: MIT
/* Bytes that others control, made fit to print. */
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>

#include "tools/dpu-info/info.h"

#define MAX_FILE_SIZE (256 << 10)
#define BYTES_PER_LINE 32

json_t *new_text(const char *format, ...)
{
	va_list arguments;
	json_t *string;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		err(EXIT_FAILURE, NULL);
	va_end(arguments);

	for (char *c = text; *c; c++)
		if (!isprint((u8)*c) && *c != '\n' && *c != '\t')
			*c = '?';
	string = json_string(text);
	free(text);
	return string;
}

static json_t *new_dump(const char *bytes, size_t size)
{
	static char dump[3 * MAX_FILE_SIZE];
	char *end = dump;

	for (size_t i = 0; i < size; i++)
		end += sprintf(end, "%s%02x", i && i % BYTES_PER_LINE == 0 ? "\n" : "",
			       (u8)bytes[i]);
	return json_string(dump);
}

json_t *read_file(const char *path)
{
	static char bytes[MAX_FILE_SIZE];
	FILE *file = fopen(path, "r");
	size_t size = file ? fread(bytes, 1, sizeof(bytes), file) : 0;
	int cause = !file || ferror(file) ? errno : 0;

	if (file)
		fclose(file);
	if (cause)
		return new_text("[%s]", strerror(cause));
	if (memchr(bytes, 0, size))
		return new_dump(bytes, size);
	while (size && isspace((u8)bytes[size - 1]))
		size--;
	return new_text("%.*s", (int)size, bytes);
}

void print_lines(const char *indent, const char *text)
{
	while (*text) {
		int length = strcspn(text, "\n");

		printf("%s%.*s\n", indent, length, text);
		text += length + !!text[length];
	}
}
