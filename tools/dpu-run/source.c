// SPDX-License-Identifier: MIT
/* Showing the lines of source behind a pc. */
#include <ctype.h>
#include <sys/stat.h>

#include "tools/dpu-run/run.h"

#define MAX_SOURCE_SIZE (64 << 20)
#define MAX_SHOWN 200

/* The executable chooses both the path and the file, and neither may drive the terminal. */
static void print_plainly(FILE *stream, const char *text)
{
	for (int i = 0; i < MAX_SHOWN && text[i] && !strchr("\r\n", text[i]); i++)
		fputc(iscntrl((u8)text[i]) ? ' ' : text[i], stream);
}

void source_path(const struct dpu_inspect_line *line, char path[PATH_MAX])
{
	if (*line->file == '/')
		snprintf(path, PATH_MAX, "%s", line->file);
	else
		snprintf(path, PATH_MAX, "%s/%s", line->directory, line->file);
}

static FILE *open_source(const struct dpu_inspect_line *line)
{
	char built[PATH_MAX];
	const char *const candidates[] = { built, line->file };

	source_path(line, built);
	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++) {
		struct stat status;

		if (!stat(candidates[i], &status) && S_ISREG(status.st_mode) && status.st_size &&
		    status.st_size <= MAX_SOURCE_SIZE)
			return fopen(candidates[i], "re");
	}
	return NULL;
}

static void print_text(FILE *stream, FILE *source, u32 number)
{
	char *text = NULL;
	size_t size;

	while (number && getline(&text, &size, source) >= 0)
		number--;
	if (!number) {
		fputs(": ", stream);
		print_plainly(stream, text + strspn(text, " \t"));
	}
	free(text);
}

bool on_same_line(const struct dpu_program_t *program, u32 pc, u32 other_pc)
{
	struct dpu_inspect_line a[MAX_INLINING], b[MAX_INLINING];
	u32 count = dpu_inspect_lines(program, pc, a, MAX_INLINING);

	if (dpu_inspect_lines(program, other_pc, b, MAX_INLINING) != count)
		return false;
	for (u32 i = 0; i < count; i++)
		if (a[i].number != b[i].number || strcmp(a[i].file, b[i].file))
			return false;
	return true;
}

void print_source(FILE *stream, const struct dpu_program_t *program, u32 pc)
{
	struct dpu_inspect_line lines[MAX_INLINING];
	u32 count = dpu_inspect_lines(program, pc, lines, MAX_INLINING);

	for (u32 i = 0; i < count; i++) {
		FILE *source = open_source(&lines[i]);

		fputs(i ? "    inlined at " : "    ", stream);
		print_plainly(stream, lines[i].file);
		fprintf(stream, ":%u", lines[i].number);
		if (source) {
			print_text(stream, source, lines[i].number);
			fclose(source);
		}
		fputc('\n', stream);
	}
}
