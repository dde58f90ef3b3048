// SPDX-License-Identifier: MIT
#include <search.h>
#include <stdarg.h>
#include <stdio.h>

#include "tools/dpu-as/state.h"

static void *must_allocate(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		obstack_alloc_failed_handler();
	return memory;
}

#define obstack_chunk_alloc must_allocate
#define obstack_chunk_free free

static void print_place(struct dpu_assembly *as, const struct statement *statement)
{
	obstack_printf(&as->arena, "%s:%u: ", statement->file->path, statement->line);
}

void as_fail(struct dpu_assembly *as, const char *format, ...)
{
	va_list arguments;

	/* Drop whatever was being gathered. */
	as_finish_image(as);
	if (as->statement)
		print_place(as, as->statement);
	else
		obstack_printf(&as->arena, "%s: ", as->input->path);
	obstack_printf(&as->arena, "error: ");
	va_start(arguments, format);
	obstack_vprintf(&as->arena, format, arguments);
	va_end(arguments);
	if (as->origin && as->origin != as->statement) {
		obstack_1grow(&as->arena, '\n');
		print_place(as, as->origin);
		obstack_printf(&as->arena, "note: in the macro called here");
	}
	as->error = obstack_copy0(&as->arena, "\n", 1);
	longjmp(as->on_error, 1);
}

void *as_allocate(struct dpu_assembly *as, size_t size)
{
	return memset(obstack_alloc(&as->arena, size), 0, size);
}

char *as_print(struct dpu_assembly *as, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	obstack_vprintf(&as->arena, format, arguments);
	va_end(arguments);
	return obstack_copy0(&as->arena, "", 0);
}

/* The caller lowers the depth again. */
void as_enter(struct dpu_assembly *as)
{
	if (++as->depth > MAX_NESTING)
		as_fail(as, "blocks, macros, files or parentheses are nested more than %d deep",
			MAX_NESTING);
}

static void assign_number(struct dpu_assembly *as, const char *name, s64 number)
{
	as_assign(as, name_of(name), (struct value){ .number = number });
}

static void predefine(struct dpu_assembly *as)
{
	static const struct file command_line = { .path = "-D" };
	const char *const *definitions = as->input->definitions;

	assign_number(as, "DPU_V1B", as->chip->v1b);
	assign_number(as, "DPU_NR_THREADS", as->chip->nr_threads);
	assign_number(as, "DPU_NR_ATOMIC_BITS", as->chip->nr_atomic_bits);
	assign_number(as, "DPU_IRAM_SIZE", as->chip->iram_size);
	assign_number(as, "DPU_WRAM_SIZE", as->chip->wram_size);
	assign_number(as, "DPU_MRAM_SIZE", DPU_MRAM_SIZE);

	for (unsigned int i = 0; definitions && definitions[i]; i++) {
		const struct statement statement = { definitions[i], &command_line, i + 1, false };
		struct name name;

		as->statement = &statement;
		as->cursor = statement.text;
		name = as_name(as);
		as_assign(as, name,
			  as_accept(as, '=') ? as_expression(as) : (struct value){ .number = 1 });
		as_expect_end(as);
	}
	as->statement = NULL;
}

/* The host's library needs these two of every program. */
static void define_defaults(struct dpu_assembly *as)
{
	as->statement = NULL;
	if (!as_is_defined(as, name_of("NR_TASKLETS")))
		assign_number(as, "NR_TASKLETS", 1);
	as_symbol(as, name_of("NR_TASKLETS"))->binding = STB_GLOBAL;

	if (!as_is_defined(as, name_of("__sys_used_mram_end"))) {
		as_select_section(as, name_of(".mram"));
		as_align(as, DPU_MRAM_ALIGN);
		as_define_label(as, "__sys_used_mram_end");
		as_symbol(as, name_of("__sys_used_mram_end"))->binding = STB_GLOBAL;
	}
}

static void run_pass(struct dpu_assembly *as, struct block source)
{
	as->pass++;
	as->incomplete = false;
	as->expanded_bytes = 0;
	as->nr_expansions = 0;
	as_reset_sections(as);
	predefine(as);
	as_run(as, source);
	define_defaults(as);
}

static void assemble(struct dpu_assembly *as)
{
	struct block source;

	if (setjmp(as->on_error))
		return;

	source = as_statements(as, as_main_file(as));
	if (source.first == source.end)
		as_fail(as, "the source is empty");
	run_pass(as, source);
	as_place_sections(as);
	for (int memory = 0; memory < DPU_AS_NR_MEMORIES; memory++)
		as->images[memory].bytes = must_allocate(as->images[memory].size + 1);
	do
		run_pass(as, source);
	while (as->incomplete);
	as_write_elf(as);
}

struct dpu_assembly *dpu_assemble(const struct dpu_as_input *input)
{
	struct dpu_assembly *as = must_allocate(sizeof(*as));

	obstack_init(&as->arena);
	as->input = input;
	as->chip = input->chip ?: dpu_chip_from_id(DPU_CHIP_ID_SIMULATOR);
	as->last_symbol = &as->symbols;
	assemble(as);
	return as;
}

static void leave_to_arena(void *symbol __attribute__((unused)))
{
}

void dpu_assembly_free(struct dpu_assembly *as)
{
	for (int memory = 0; memory < DPU_AS_NR_MEMORIES; memory++)
		free(as->images[memory].bytes);
	tdestroy(as->symbol_tree, leave_to_arena);
	obstack_free(&as->arena, NULL);
	free(as);
}

const char *dpu_assembly_error(const struct dpu_assembly *as)
{
	return as->error;
}

const char *dpu_assembly_source(const struct dpu_assembly *as, unsigned int index)
{
	return index < as->nr_files ? as->files[index].path : NULL;
}

const void *dpu_assembly_elf(const struct dpu_assembly *as, size_t *size)
{
	*size = as->elf.size;
	return as->elf.bytes;
}

const void *dpu_assembly_image(const struct dpu_assembly *as, enum dpu_as_memory memory,
			       size_t *size)
{
	*size = as->images[memory].size;
	return as->images[memory].bytes;
}

s64 dpu_assembly_symbol(const struct dpu_assembly *as, const char *name)
{
	return as_is_defined(as, name_of(name)) ? as_find_symbol(as, name_of(name))->value.number :
						  -1;
}
