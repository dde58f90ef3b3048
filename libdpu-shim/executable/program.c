// SPDX-License-Identifier: MIT
/* Programs: their references, and finding their symbols. */
#include <dpu_inspect.h>

#include "libdpu-shim/executable/executable.h"

void dpu_program_clear(struct dpu_program_t *program)
{
	if (program->symbols) {
		struct dpu_program_details *details = dpu_program_details(program);

		dpu_lines_free(details->lines);
		free(details->visible.map);
		free(details->strings);
		free(details);
	}
	free(program->program_path);
	program->symbols = NULL;
	program->program_path = NULL;
}

void dpu_init_program_ref(struct dpu_program_t *program)
{
	*program = (struct dpu_program_t){};
}

void dpu_take_program_ref(struct dpu_program_t *program)
{
	__atomic_add_fetch(&program->reference_count, 1, __ATOMIC_RELAXED);
}

void dpu_free_program(struct dpu_program_t *program)
{
	if (!program || __atomic_sub_fetch(&program->reference_count, 1, __ATOMIC_ACQ_REL) > 0)
		return;
	dpu_program_clear(program);
	free(program);
}

static dpu_error_t read_to_handle(dpu_elf_file_t *file, const struct dpu_source *source,
				  struct dpu_program_t *program, u32 mram_size)
{
	struct dpu_image *image = malloc(sizeof(*image));
	dpu_error_t error;

	if (!image)
		return dpu_out_of_memory();
	error = dpu_executable_read(source, mram_size, program, image);
	if (error)
		free(image);
	else
		*file = image;
	return error;
}

dpu_error_t dpu_load_elf_program(dpu_elf_file_t *file, const char *path,
				 struct dpu_program_t *program, mram_size_t mram_size)
{
	return read_to_handle(file, &(struct dpu_source){ .path = path }, program, mram_size);
}

dpu_error_t dpu_load_elf_program_from_memory(dpu_elf_file_t *file, const char *path, uint8_t *bytes,
					     size_t size, struct dpu_program_t *program,
					     mram_size_t mram_size)
{
	return read_to_handle(file, &(struct dpu_source){ path, bytes, size }, program, mram_size);
}

void dpu_elf_close(dpu_elf_file_t file)
{
	if (file)
		dpu_image_clear(file);
	free(file);
}

const char *dpu_inspect_chip(const struct dpu_program_t *program)
{
	return dpu_program_details(program)->chip->name;
}

dpu_error_t dpu_get_symbol(struct dpu_program_t *program, const char *name,
			   struct dpu_symbol_t *symbol)
{
	if (!program)
		return dpu_fail(DPU_ERR_NO_PROGRAM_LOADED,
				"there is no program in which to find \"%s\": load one first",
				name);

	for (u32 i = 0; i < program->symbols->nr_symbols; i++) {
		const dpu_elf_symbol_t *entry = &program->symbols->map[i];

		if (entry->name[0] == name[0] && !strcmp(entry->name, name)) {
			*symbol = (struct dpu_symbol_t){ entry->value, entry->size };
			return DPU_OK;
		}
	}
	return dpu_fail(DPU_ERR_UNKNOWN_SYMBOL,
			"%s has no symbol \"%s\" that the host can see (one in WRAM needs __host)",
			dpu_program_name(program), name);
}
