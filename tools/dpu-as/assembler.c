// SPDX-License-Identifier: MIT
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

void *as_allocate(struct dpu_assembly *as, size_t size)
{
	return memset(obstack_alloc(&as->arena, size), 0, size);
}

/* The caller lowers the depth again. */
void as_enter(struct dpu_assembly *as)
{
	if (++as->depth > MAX_NESTING)
		as_fail(as, "blocks, macros, files or parentheses are nested more than %d deep",
			MAX_NESTING);
}

static struct symbol *assign_number(struct dpu_assembly *as, const char *name, s64 number)
{
	return as_assign(as, name_of(name), (struct value){ .number = number });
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
		const struct statement statement = { definitions[i],
						     { &command_line, i + 1 },
						     false };
		struct name name;

		as->statement = &statement;
		as->cursor = statement.text;
		name = as_symbol_name(as);
		as_assign(as, name,
			  as_accept(as, '=') ? as_expression(as) : (struct value){ .number = 1 });
		as_expect_end(as);
	}
	as->statement = NULL;
}

static bool any_unit_defines(struct dpu_assembly *as, struct name name)
{
	for (unsigned int unit = 0; unit < as->nr_units; unit++) {
		const struct symbol *symbol = as_find_in_unit(as, unit, name);

		if (symbol && symbol->pass == as->pass)
			return true;
	}
	return false;
}

/* The host's library needs these two of every program. */
static void define_defaults(struct dpu_assembly *as)
{
	struct name mram_end = name_of("__sys_used_mram_end");

	if (!any_unit_defines(as, name_of("NR_TASKLETS")))
		assign_number(as, "NR_TASKLETS", 1)->binding = STB_GLOBAL;
	if (!any_unit_defines(as, mram_end)) {
		bool joined = as->sections[SECTION_MRAM].in_source_order;

		as_select_section(as, name_of(joined ? ".mram" : ".mram.__sys_end"), NULL);
		as_align(as, DPU_MRAM_ALIGN, 0, U32_MAX);
		as_define_label(as, mram_end)->binding = STB_GLOBAL;
	}
}

static void run_unit(struct dpu_assembly *as, unsigned int unit)
{
	as->unit = unit;
	as->nr_pushed = 0;
	as->has_location = false;
	as->location = (struct place){};
	as->piece = NULL;
	as_select_section(as, name_of(".text"), NULL);
	predefine(as);
	as_run(as, as->units[unit]);
	as->statement = NULL;
	if (as_is_defined(as, name_of("NR_TASKLETS")))
		as_symbol(as, name_of("NR_TASKLETS"))->binding = STB_GLOBAL;
}

static void run_pass(struct dpu_assembly *as)
{
	as->pass++;
	as->incomplete = false;
	as->expanded_bytes = 0;
	as->nr_expansions = 0;
	as_reset_sections(as);
	for (unsigned int unit = 0; unit < as->nr_units; unit++)
		run_unit(as, unit);
	define_defaults(as);
}

static void free_images(struct dpu_assembly *as)
{
	for (int memory = 0; memory < DPU_AS_NR_MEMORIES; memory++)
		free(as->images[memory].bytes);
	memset(as->images, 0, sizeof(as->images));
}

/* Starts afresh, but for the files and the order that each section is to have. */
static void run_passes(struct dpu_assembly *as)
{
	as_forget_symbols(as);
	free_images(as);
	memset(as->lines, 0, sizeof(as->lines));
	for (int i = 0; i < NR_SECTIONS; i++)
		as->sections[i].extent = (struct extent){};
	as->pieces = NULL;
	as->last_piece = &as->pieces;
	as->pass = 0;

	run_pass(as);
	as_link(as);
	as_place_sections(as);
	for (int memory = 0; memory < DPU_AS_NR_MEMORIES; memory++)
		as->images[memory].bytes = must_allocate(as->images[memory].size + 1);
	do
		run_pass(as);
	while (as->incomplete);
}

static void read_units(struct dpu_assembly *as)
{
	const struct dpu_as_input *input = as->input;
	bool empty = true;

	as->nr_units = 1 + input->nr_others;
	as->units = as_allocate(as, as->nr_units * sizeof(*as->units));
	for (unsigned int i = 0; i < as->nr_units; i++) {
		struct dpu_as_source source = i ? input->others[i - 1] :
						  (struct dpu_as_source){ input->path,
									  input->text };

		as->units[i] = as_statements(as, as_source_file(as, source));
		empty &= as->units[i].first == as->units[i].end;
	}
	if (empty)
		as_fail(as, "the source is empty");
}

static void assemble(struct dpu_assembly *as)
{
	if (setjmp(as->on_error))
		return;

	read_units(as);
	for (int i = 0; i < NR_SECTIONS; i++)
		as->sections[i].in_source_order = !as->input->gnu && as->nr_units == 1;
	run_passes(as);
	if (as_choose_orders(as))
		run_passes(as);
	as_check_entry(as);
	as_write_elf(as);
}

struct dpu_assembly *dpu_assemble(const struct dpu_as_input *input)
{
	struct dpu_assembly *as = must_allocate(sizeof(*as));

	obstack_init(&as->arena);
	obstack_init(&as->texts);
	as->input = input;
	as->chip = input->chip ?: dpu_chip_from_id(DPU_CHIP_ID_SIMULATOR);
	as->warnings = "";
	assemble(as);
	return as;
}

void dpu_assembly_free(struct dpu_assembly *as)
{
	free_images(as);
	as_forget_symbols(as);
	obstack_free(&as->arena, NULL);
	obstack_free(&as->texts, NULL);
	free(as);
}

const char *dpu_assembly_warnings(const struct dpu_assembly *as)
{
	return as->warnings;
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
	const struct symbol *symbol = as_find_anywhere(as, name);

	return symbol ? symbol->value.number : -1;
}
