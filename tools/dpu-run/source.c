// SPDX-License-Identifier: MIT
/* From a pc to a line of source, for a program that was built with debugging information. */
#include <ctype.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "isa/executable.h"
#include "tools/dpu-run/run.h"

#define MAX_SOURCE_SIZE (64 << 20)
#define MAX_SHOWN 200

static Dwarf *dwarf;
static int program_fd = -1;

void source_open(const char *path)
{
	program_fd = open(path, O_RDONLY | O_CLOEXEC);
	dwarf = dwarf_begin(program_fd, DWARF_C_READ);
}

void source_close(void)
{
	dwarf_end(dwarf);
	close(program_fd);
}

static Dwarf_Addr address_of(u32 pc)
{
	return DPU_IRAM_BASE + pc * DPU_INSTRUCTION_SIZE;
}

/* An executable need not have an index of addresses, so each unit is asked. */
static Dwarf_Line *line_at(u32 pc, Dwarf_Die *unit)
{
	Dwarf_CU *next = NULL;

	while (dwarf && !dwarf_get_units(dwarf, next, &next, NULL, NULL, unit, NULL)) {
		Dwarf_Line *line = dwarf_getsrc_die(unit, address_of(pc));

		if (line)
			return line;
	}
	return NULL;
}

/* The executable chooses both the path and the file, and neither may drive the terminal. */
static void print_plainly(FILE *stream, const char *text)
{
	for (int i = 0; i < MAX_SHOWN && text[i] && !strchr("\r\n", text[i]); i++)
		fputc(iscntrl((u8)text[i]) ? ' ' : text[i], stream);
}

static FILE *open_source(Dwarf_Die *unit, const char *path)
{
	Dwarf_Attribute attribute;
	const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	char built[PATH_MAX];
	const char *const candidates[] = { built, path };

	snprintf(built, sizeof(built), "%s/%s", directory && *path != '/' ? directory : "", path);
	for (size_t i = 0; i < ARRAY_SIZE(candidates); i++) {
		struct stat status;

		if (!stat(candidates[i], &status) && S_ISREG(status.st_mode) && status.st_size &&
		    status.st_size <= MAX_SOURCE_SIZE)
			return fopen(candidates[i], "re");
	}
	return NULL;
}

static void print_text(FILE *stream, FILE *source, int number)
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

static void print_line(FILE *stream, const char *label, Dwarf_Die *unit, const char *path,
		       int number)
{
	FILE *source;

	if (!path || number <= 0)
		return;
	fprintf(stream, "    %s", label);
	print_plainly(stream, path);
	fprintf(stream, ":%d", number);
	source = open_source(unit, path);
	if (source) {
		print_text(stream, source, number);
		fclose(source);
	}
	fputc('\n', stream);
}

static void print_call_site(FILE *stream, Dwarf_Die *unit, Dwarf_Die *inlined)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, number;
	Dwarf_Files *files;

	if (!dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) &&
	    !dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &number) &&
	    !dwarf_getsrcfiles(unit, &files, NULL))
		print_line(stream, "inlined at ", unit, dwarf_filesrc(files, file, NULL, NULL),
			   number);
}

/* Every mram_read() is one line of a header; the line that used it is what tells. */
static void print_call_sites(FILE *stream, Dwarf_Die *unit, u32 pc)
{
	Dwarf_Die *innermost = NULL, *scopes = NULL;
	int count = dwarf_getscopes(unit, address_of(pc), &innermost);

	if (count > 0)
		count = dwarf_getscopes_die(innermost, &scopes);
	for (int i = 0; i < count; i++)
		if (dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine)
			print_call_site(stream, unit, &scopes[i]);
	free(scopes);
	free(innermost);
}

void print_source(FILE *stream, const struct dpu_program_t *program, u32 pc)
{
	Dwarf_Line *line;
	Dwarf_Die unit;
	int number = 0;
	u32 offset;

	/* The compiler gives line 0 to code that it has merged; the line before is a good guess. */
	dpu_inspect_function(program, pc, &offset);
	while ((line = line_at(pc, &unit)) && !dwarf_lineno(line, &number) && !number && offset--)
		pc--;
	if (!line)
		return;
	print_line(stream, "", &unit, dwarf_linesrc(line, NULL, NULL), number);
	print_call_sites(stream, &unit, pc);
}
