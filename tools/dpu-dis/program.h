/* SPDX-License-Identifier: MIT */
/* An executable, as much of it as the disassembler shows. */
#ifndef DPU_DIS_PROGRAM_H
#define DPU_DIS_PROGRAM_H

#include <libelf.h>

#include "common/types.h"

struct symbol {
	const char *name;
	Elf32_Sym elf;
};

struct section {
	const char *name;
	size_t index;
	u32 address;
	u32 size;
	/* NULL if the file has none. */
	const u8 *bytes;
};

struct program {
	Elf *elf;
	bool v1b;
	/* Those that take memory, by address. They do not overlap. */
	struct section *sections;
	size_t nr_sections;
	/* Those whose names dpu-as accepts, once each, by section and then by address. */
	struct symbol *symbols;
	size_t nr_symbols;
};

/* Ends the process, saying why, if @path is not a sound DPU executable. */
void read_program(const char *path, struct program *program);
void free_program(struct program *program);
/* The first symbol of a section, or of SHN_ABS, at or after @address; NULL if there is none. */
const struct symbol *first_symbol(const struct program *program, size_t section, u32 address);
/* The next one of the same section, or NULL. */
const struct symbol *next_symbol(const struct program *program, const struct symbol *symbol);

void print_program(const struct program *program);

#endif
