/* SPDX-License-Identifier: MIT */
/*
 * An executable is read in two parts. Its image, the bytes to write, lasts for one load. Its
 * program, the symbols and what follows from them, lasts while some DPU holds it.
 */
#ifndef DPU_SHIM_EXECUTABLE_H
#define DPU_SHIM_EXECUTABLE_H

#include <libelf.h>
#include <pthread.h>

#include <dpu.h>
#include <dpu_program.h>

#include "isa/executable.h"
#include "isa/isa.h"
#include "libdpu-shim/base/range.h"
#include "libdpu-shim/base/report.h"
#include "model/core.h"

#define DPU_RETURN_ADDRESS_REGISTER 23

/* Whether @word calls a function in the way that the compiler does. */
static inline bool dpu_decode_call(u64 word, struct dpu_instruction *call)
{
	return dpu_decode(word, call) && call->opcode == DPU_OP_CALL &&
	       call->destination == DPU_DEST_REGISTER && call->rc == DPU_RETURN_ADDRESS_REGISTER;
}

/* What &dpu_program_t has for an address that the program lacks. */
#define DPU_NO_ADDRESS (-1)

/* The first @data_size bytes of @range come from @data, and the rest are zeros. */
struct dpu_segment {
	struct dpu_range range;
	u8 *data;
	u32 data_size;
};

/**
 * struct dpu_image - what a load writes
 * @segments: in the order of the file
 * @nr_segments: their number
 * @context: the registers of a core dump; otherwise its arrays are NULL
 */
struct dpu_image {
	struct dpu_segment *segments;
	size_t nr_segments;
	struct dpu_context_t context;
};

/**
 * struct dpu_program_details - what &dpu_program_t, whose layout is fixed, has no room for
 * @visible: the symbols that transfers can name; &dpu_program_t.symbols points here
 * @strings: holds their names
 * @functions: by instruction, the symbol of @visible that it belongs to, or NULL
 * @lines: the debugging information, or NULL
 * @chip: the chip that the program was built for
 * @layout: for the checks of the simulator; no tasklets if NR_TASKLETS is missing
 * @clock_address: of CLOCKS_PER_SEC, or DPU_NO_ADDRESS
 * @reported: by instruction, a bit for each kind of finding that has been reported there
 * @reported_lock: guards it
 */
struct dpu_program_details {
	dpu_elf_symbols_t visible;
	char *strings;
	const dpu_elf_symbol_t *functions[DPU_MAX_IRAM_SIZE];
	struct dpu_lines *lines;
	const struct dpu_chip *chip;
	struct dpu_program_layout layout;
	s32 clock_address;
	u8 reported[DPU_MAX_IRAM_SIZE];
	pthread_mutex_t reported_lock;
};

static inline struct dpu_program_details *dpu_program_details(const struct dpu_program_t *program)
{
	return container_of(program->symbols, struct dpu_program_details, visible);
}

/* The file at @path, unless there are @bytes; then @path is only a name, and may be NULL. */
struct dpu_source {
	const char *path;
	u8 *bytes;
	size_t size;
};

/* Reads and checks all that does not depend on the rank. After a failure both are empty. */
dpu_error_t dpu_executable_read(const struct dpu_source *source, u32 mram_size,
				struct dpu_program_t *program, struct dpu_image *image);
void dpu_image_clear(struct dpu_image *image);
/* Frees what @program points to, and keeps its reference count. */
void dpu_program_clear(struct dpu_program_t *program);

/* Allocates the arrays of internal state, and the memories in @flags, as @context->info says. */
dpu_error_t dpu_context_allocate(struct dpu_context_t *context, unsigned int flags);

/* For messages: the path, or words to stand for it. */
const char *dpu_program_name(const struct dpu_program_t *program);

/* The steps of dpu_executable_read(). What they leave after a failure is for it to free. */
dpu_error_t dpu_read_symbols(Elf *elf, u32 mram_size, struct dpu_program_t *program);
dpu_error_t dpu_read_segments(Elf *elf, const struct dpu_program_t *program,
			      struct dpu_image *image);
dpu_error_t dpu_lines_keep(Elf *elf, struct dpu_program_details *details);
void dpu_lines_free(struct dpu_lines *lines);
dpu_error_t dpu_invalid_executable(const struct dpu_program_t *program, const char *cause);
/* Empty for a section that has no readable name. */
const char *dpu_section_name(Elf *elf, size_t index);
Elf_Scn *dpu_find_section(Elf *elf, const char *name);

#endif
