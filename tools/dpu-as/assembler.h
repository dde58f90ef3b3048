/* SPDX-License-Identifier: MIT */
/* The assembler, for dpu-as and for tests. Link with $(LIBDPU_AS) and -lelf. */
#ifndef DPU_AS_ASSEMBLER_H
#define DPU_AS_ASSEMBLER_H

#include "common/geometry.h"

struct dpu_as_source {
	const char *path;
	const char *text;
};

/**
 * struct dpu_as_input - what to assemble
 * @path: the source's name, in messages and for finding the files that it includes
 * @text: the source itself; if NULL, it is read from @path
 * @chip: v1A if NULL
 * @include_dirs: NULL, or a list that ends with NULL
 * @definitions: likewise; each is NAME=EXPRESSION, or NAME to make it 1
 * @debug_dir: what the debugging information calls the working directory; if NULL, its path
 * @others: more sources to link with the first, each given in the same way
 * @nr_others: their number
 * @gnu: where dpu-as and the vendor's assembler and linker differ, do as those do
 */
struct dpu_as_input {
	const char *path;
	const char *text;
	const struct dpu_chip *chip;
	const char *const *include_dirs;
	const char *const *definitions;
	const char *debug_dir;
	const struct dpu_as_source *others;
	size_t nr_others;
	bool gnu;
};

enum dpu_as_memory {
	DPU_AS_IRAM,
	DPU_AS_WRAM,
	DPU_AS_MRAM,
	DPU_AS_ATOMIC,
	DPU_AS_NR_MEMORIES,
};

/* The result owns all that the functions below return. Running out of memory ends the process. */
struct dpu_assembly *dpu_assemble(const struct dpu_as_input *input);
void dpu_assembly_free(struct dpu_assembly *as);

/* NULL on success, which the other functions need. Else lines like "FILE:LINE: error: CAUSE". */
const char *dpu_assembly_error(const struct dpu_assembly *as);
/* Lines like "FILE:LINE: warning: CAUSE", or an empty string. They may explain an error. */
const char *dpu_assembly_warnings(const struct dpu_assembly *as);
/* The path of each file that was read or named, then NULL. */
const char *dpu_assembly_source(const struct dpu_assembly *as, unsigned int index);
const void *dpu_assembly_elf(const struct dpu_assembly *as, size_t *size);
/* A memory from address 0, as loading leaves it. An instruction is a u64; @size is in bytes. */
const void *dpu_assembly_image(const struct dpu_assembly *as, enum dpu_as_memory memory,
			       size_t *size);
/*
 * The value that the program sees: an instruction's index, or an offset; -1 if undefined. A global
 * symbol is preferred, and then that of the first source which has one.
 */
s64 dpu_assembly_symbol(const struct dpu_assembly *as, const char *name);

#endif
