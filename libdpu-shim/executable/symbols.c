// SPDX-License-Identifier: MIT
/* The symbol table: what transfers can name, what the runtime offers, and the functions. */
#include <gelf.h>

#include <dpu_inspect.h>

#include "libdpu-shim/executable/executable.h"

#define MAX_SYMBOLS (1U << 20)

struct symbol {
	dpu_elf_symbol_t entry;
	u32 position;
	u16 section;
	bool function;
};

struct table {
	struct symbol *symbols;
	size_t count;
};

/* Of two symbols with one name, programs expect the one in the earlier section. */
static int by_section(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return a->section - b->section ?: (int)(a->position - b->position);
}

/* Keeps the symbols that have a name and a definition. */
static dpu_error_t read_table(Elf *elf, const struct dpu_program_t *program, struct table *table)
{
	struct dpu_program_details *details = dpu_program_details(program);
	Elf_Scn *symtab = dpu_find_section(elf, ".symtab");
	Elf_Scn *strtab = dpu_find_section(elf, ".strtab");
	Elf_Data *symbols, *names;
	size_t count;

	if (!symtab || !strtab)
		return dpu_fail(DPU_ERR_ELF_NO_SUCH_SECTION, "%s has no %s: do not strip it",
				dpu_program_name(program), symtab ? ".strtab" : ".symtab");
	symbols = elf_getdata(symtab, NULL);
	names = elf_rawdata(strtab, NULL);
	if (!symbols || !symbols->d_buf || symbols->d_type != ELF_T_SYM || !names || !names->d_buf)
		return dpu_invalid_executable(program, "its symbol table cannot be read");
	count = symbols->d_size / sizeof(Elf32_Sym);
	if (count > MAX_SYMBOLS)
		return dpu_fail(DPU_ERR_ELF_INVALID_FILE, "%s has %zu symbols, and the limit is %u",
				dpu_program_name(program), count, MAX_SYMBOLS);

	details->strings = calloc(1, names->d_size + 1);
	table->symbols = calloc(count + 1, sizeof(*table->symbols));
	if (!details->strings || !table->symbols)
		return dpu_out_of_memory();
	memcpy(details->strings, names->d_buf, names->d_size);

	for (size_t i = 0; i < count; i++) {
		GElf_Sym raw;

		if (!gelf_getsym(symbols, i, &raw) || raw.st_name >= names->d_size)
			return dpu_invalid_executable(program, "a symbol has no readable name");
		if (!details->strings[raw.st_name] || raw.st_shndx == SHN_UNDEF)
			continue;
		table->symbols[table->count++] = (struct symbol){
			.entry = { details->strings + raw.st_name, raw.st_value, raw.st_size },
			.position = i,
			.section = raw.st_shndx,
			.function = GELF_ST_TYPE(raw.st_info) == STT_FUNC,
		};
	}
	qsort(table->symbols, table->count, sizeof(*table->symbols), by_section);
	return DPU_OK;
}

static dpu_elf_symbol_t *find(const struct table *table, const char *name)
{
	for (size_t i = 0; i < table->count; i++)
		if (!strcmp(table->symbols[i].entry.name, name))
			return &table->symbols[i].entry;
	return NULL;
}

static s32 value_or(const struct table *table, const char *name, s32 otherwise)
{
	const dpu_elf_symbol_t *symbol = find(table, name);

	return symbol ? (s32)symbol->value : otherwise;
}

static void find_log(const struct table *table, struct dpu_program_t *program)
{
	const dpu_elf_symbol_t *buffer = find(table, "__stdout_buffer");
	const dpu_elf_symbol_t *state = find(table, "__stdout_buffer_state");

	program->printf_buffer_address = buffer ? (s32)buffer->value : DPU_NO_ADDRESS;
	program->printf_buffer_size = buffer ? buffer->size : 0;
	program->printf_write_pointer_address = state ? (s32)state->value : DPU_NO_ADDRESS;
	program->printf_buffer_has_wrapped_address = DPU_NO_ADDRESS;
	if (state)
		program->printf_buffer_has_wrapped_address = state->value + 4;
}

static void find_runtime(const struct table *table, struct dpu_program_t *program)
{
	struct dpu_program_details *details = dpu_program_details(program);
	const struct {
		const char *name;
		s32 *address;
	} wanted[] = {
		{ "CLOCKS_PER_SEC", &details->clock_address },
		{ "mcount", &program->mcount_address },
		{ "ret_mcount", &program->ret_mcount_address },
		{ "thread_profiling", &program->thread_profiling_address },
		{ "perfcounter_end_value", &program->perfcounter_end_value_address },
		{ "__open_print_sequence", &program->open_print_sequence_addr },
		{ "__close_print_sequence", &program->close_print_sequence_addr },
	};

	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++)
		*wanted[i].address = value_or(table, wanted[i].name, DPU_NO_ADDRESS);

	details->layout.stack_table = value_or(table, "__sys_thread_stack_table_ptr", 0);
	details->layout.scratch = value_or(table, "__sw_cache_buffer", 0);
	details->layout.nr_tasklets = value_or(table, "NR_TASKLETS", 0);
	program->nr_threads_enabled = details->layout.nr_tasklets;
}

static void size_heap(const struct table *table, u32 mram_size)
{
	dpu_elf_symbol_t *heap = find(table, DPU_MRAM_HEAP_POINTER_NAME);
	u32 used;

	if (!heap)
		return;
	used = heap->value & ~DPU_MRAM_BASE;
	heap->size = used < mram_size ? mram_size - used : 0;
}

/* Of the variables in WRAM, the host sees only those that are declared for it. */
static bool is_visible(Elf *elf, u16 section)
{
	const char *name;

	if (section >= SHN_LORESERVE)
		return false;
	name = dpu_section_name(elf, section);
	return strncmp(name, ".data", strlen(".data")) || !strcmp(name, ".data.__sys_host");
}

static u64 instruction_of(const dpu_elf_symbol_t *symbol)
{
	return ((u64)symbol->value - DPU_IRAM_BASE) / DPU_INSTRUCTION_SIZE;
}

/* Spreads each symbol up to the next one, past the labels inside a function that has a size. */
static void spread_functions(const dpu_elf_symbol_t *functions[DPU_MAX_IRAM_SIZE])
{
	const dpu_elf_symbol_t *current = NULL;
	u64 end = 0;

	for (u32 pc = 0; pc < DPU_MAX_IRAM_SIZE; pc++) {
		if (functions[pc] && pc >= end) {
			current = functions[pc];
			end = pc + current->size / DPU_INSTRUCTION_SIZE;
		}
		functions[pc] = current;
	}
}

static dpu_error_t keep_visible(Elf *elf, const struct table *table,
				struct dpu_program_details *details)
{
	dpu_elf_symbols_t *visible = &details->visible;
	bool shown = false;

	visible->map = calloc(table->count + 1, sizeof(*visible->map));
	if (!visible->map)
		return dpu_out_of_memory();

	for (size_t i = 0; i < table->count; i++) {
		const struct symbol *symbol = &table->symbols[i];
		u64 pc = instruction_of(&symbol->entry);

		if (!i || symbol->section != symbol[-1].section)
			shown = is_visible(elf, symbol->section);
		if (!shown)
			continue;
		if (pc < DPU_MAX_IRAM_SIZE && (symbol->function || !details->functions[pc]))
			details->functions[pc] = &visible->map[visible->nr_symbols];
		visible->map[visible->nr_symbols++] = symbol->entry;
	}
	spread_functions(details->functions);
	return DPU_OK;
}

dpu_error_t dpu_read_symbols(Elf *elf, u32 mram_size, struct dpu_program_t *program)
{
	struct dpu_program_details *details = calloc(1, sizeof(*details));
	struct table table = {};
	dpu_error_t error;

	if (!details)
		return dpu_out_of_memory();
	pthread_mutex_init(&details->reported_lock, NULL);
	program->symbols = &details->visible;

	error = read_table(elf, program, &table);
	if (!error) {
		find_log(&table, program);
		find_runtime(&table, program);
		size_heap(&table, mram_size);
		error = keep_visible(elf, &table, details);
	}
	free(table.symbols);
	return error;
}

const char *dpu_inspect_function(const struct dpu_program_t *program, uint32_t pc, uint32_t *offset)
{
	const dpu_elf_symbol_t *function = NULL;

	if (program && pc < DPU_MAX_IRAM_SIZE)
		function = dpu_program_details(program)->functions[pc];
	*offset = function ? pc - instruction_of(function) : pc;
	return function ? function->name : "IRAM";
}
