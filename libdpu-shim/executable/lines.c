// SPDX-License-Identifier: MIT
/*
 * From a pc to lines of source. Few programs ever need that, so a load only copies the debugging
 * information, and the first question parses it.
 */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <pthread.h>

#include <dpu_inspect.h>

#include "libdpu-shim/executable/executable.h"

/**
 * struct dpu_lines - the debugging information of a program
 * @lock: libdw fills its caches as it reads
 * @elf: over @file, from the first question on
 * @dwarf: likewise; NULL if libdw refuses it
 * @size: of @file
 * @file: the executable, with zeros in place of what is loaded
 */
struct dpu_lines {
	pthread_mutex_t lock;
	Elf *elf;
	Dwarf *dwarf;
	size_t size;
	char file[] __attribute__((__aligned__(8)));
};

static void keep(struct dpu_lines *lines, const char *file, u64 offset, u64 size)
{
	if (offset + size <= lines->size)
		memcpy(lines->file + offset, file + offset, size);
}

dpu_error_t dpu_lines_keep(Elf *elf, struct dpu_program_details *details)
{
	Elf_Scn *section = NULL;
	size_t size;
	const char *file = elf_rawfile(elf, &size);
	GElf_Ehdr head;
	GElf_Shdr header;

	if (!dpu_find_section(elf, ".debug_line") || !gelf_getehdr(elf, &head))
		return DPU_OK;
	/* The contents of MRAM can be large; pages that are never written take no memory. */
	details->lines = calloc(1, sizeof(*details->lines) + size);
	if (!details->lines)
		return dpu_out_of_memory();
	pthread_mutex_init(&details->lines->lock, NULL);
	details->lines->size = size;

	keep(details->lines, file, 0, sizeof(Elf32_Ehdr));
	keep(details->lines, file, head.e_shoff, head.e_shnum * sizeof(Elf32_Shdr));
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) && !(header.sh_flags & SHF_ALLOC))
			keep(details->lines, file, header.sh_offset, header.sh_size);
	return DPU_OK;
}

void dpu_lines_free(struct dpu_lines *lines)
{
	if (!lines)
		return;
	dwarf_end(lines->dwarf);
	elf_end(lines->elf);
	pthread_mutex_destroy(&lines->lock);
	free(lines);
}

static Dwarf_Addr address_of(u32 pc)
{
	return DPU_IRAM_BASE + (u64)pc * DPU_INSTRUCTION_SIZE;
}

/* An executable need not have an index of addresses, so each unit is asked. */
static Dwarf_Line *row_at(Dwarf *dwarf, u32 pc, Dwarf_Die *unit)
{
	Dwarf_CU *next = NULL;

	while (!dwarf_get_units(dwarf, next, &next, NULL, NULL, unit, NULL)) {
		Dwarf_Line *row = dwarf_getsrc_die(unit, address_of(pc));

		if (row)
			return row;
	}
	return NULL;
}

static bool make_line(Dwarf_Die *unit, const char *file, u32 number, struct dpu_inspect_line *line)
{
	Dwarf_Attribute attribute;

	*line = (struct dpu_inspect_line){
		.directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute)) ?: ".",
		.file = file,
		.number = number,
	};
	return file && number;
}

static bool read_call_site(Dwarf_Die *unit, Dwarf_Die *scope, struct dpu_inspect_line *line)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, number;
	Dwarf_Files *files;

	return dwarf_tag(scope) == DW_TAG_inlined_subroutine &&
	       !dwarf_formudata(dwarf_attr(scope, DW_AT_call_file, &attribute), &file) &&
	       !dwarf_formudata(dwarf_attr(scope, DW_AT_call_line, &attribute), &number) &&
	       !dwarf_getsrcfiles(unit, &files, NULL) &&
	       make_line(unit, dwarf_filesrc(files, file, NULL, NULL), number, line);
}

/* Every mram_read() is one line of a header; the line that used it is what tells. */
static u32 read_call_sites(Dwarf_Die *unit, u32 pc, struct dpu_inspect_line *lines, u32 room)
{
	Dwarf_Die *innermost = NULL, *scopes = NULL;
	int depth = dwarf_getscopes(unit, address_of(pc), &innermost);
	u32 count = 0;

	if (depth > 0)
		depth = dwarf_getscopes_die(innermost, &scopes);
	for (int i = 0; i < depth && count < room; i++)
		count += read_call_site(unit, &scopes[i], &lines[count]);
	free(scopes);
	free(innermost);
	return count;
}

/* @offset is that of @pc in its function. */
static u32 read_lines(Dwarf *dwarf, u32 pc, u32 offset, struct dpu_inspect_line *lines, u32 room)
{
	Dwarf_Line *row;
	Dwarf_Die unit;
	int number = 0;

	/* Compilers give line 0 to code that they have merged; the line before is a good guess. */
	while ((row = row_at(dwarf, pc, &unit)) && !dwarf_lineno(row, &number) && !number &&
	       offset--)
		pc--;
	if (!row || !make_line(&unit, dwarf_linesrc(row, NULL, NULL), number, lines))
		return 0;
	return 1 + read_call_sites(&unit, pc, lines + 1, room - 1);
}

uint32_t dpu_inspect_lines(const struct dpu_program_t *program, uint32_t pc,
			   struct dpu_inspect_line *lines, uint32_t room)
{
	struct dpu_lines *kept = program ? dpu_program_details(program)->lines : NULL;
	u32 offset, count = 0;

	if (!kept || !room || pc >= DPU_MAX_IRAM_SIZE)
		return 0;
	dpu_inspect_function(program, pc, &offset);

	pthread_mutex_lock(&kept->lock);
	if (!kept->elf) {
		kept->elf = elf_memory(kept->file, kept->size);
		kept->dwarf = kept->elf ? dwarf_begin_elf(kept->elf, DWARF_C_READ, NULL) : NULL;
	}
	if (kept->dwarf)
		count = read_lines(kept->dwarf, pc, offset, lines, room);
	pthread_mutex_unlock(&kept->lock);
	return count;
}
