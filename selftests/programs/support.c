// SPDX-License-Identifier: MIT
#include "selftests/programs/support.h"

#include <unistd.h>

#include "tools/dpu-as/assembler.h"

#define MAX_WAIT_MILLISECONDS 60000

static const struct dpu_chip *chip_of(struct dpu_set_t set)
{
	return dpu_chip_from_id(
		dpu_get_description(dpu_get_rank(nth_dpu(set, 0).dpu))->hw.signature.chip_id);
}

bool is_v1b(struct dpu_set_t set)
{
	return chip_of(set)->v1b;
}

bool is_simulated(struct dpu_set_t set)
{
	return usage_of(set).backend == FUNCTIONAL_SIMULATOR;
}

struct executable *assemble(struct dpu_set_t set, const char *source)
{
	const struct dpu_as_input input = { .path = "test.s",
					    .text = source,
					    .chip = chip_of(set) };
	struct dpu_assembly *assembly = dpu_assemble(&input);
	struct executable *file;
	const void *bytes;
	size_t size;

	if (dpu_assembly_error(assembly))
		fail_msg("%s", dpu_assembly_error(assembly));
	bytes = dpu_assembly_elf(assembly, &size);
	file = take_memory(sizeof(*file) + size);
	file->size = size;
	memcpy(file->bytes, bytes, size);
	dpu_assembly_free(assembly);
	return file;
}

struct dpu_program_t *load_text(struct dpu_set_t set, const char *source)
{
	struct executable *file = assemble(set, source);
	struct dpu_program_t *program;

	assert_ok(dpu_load_from_memory(set, file->bytes, file->size, &program));
	return program;
}

Elf32_Ehdr *elf_header(struct executable *file)
{
	return (Elf32_Ehdr *)file->bytes;
}

Elf32_Phdr *elf_segment(struct executable *file, u32 address)
{
	Elf32_Phdr *segment = (Elf32_Phdr *)(file->bytes + elf_header(file)->e_phoff);
	Elf32_Phdr *end = segment + elf_header(file)->e_phnum;

	while (segment->p_vaddr != address)
		assert_true(++segment < end);
	return segment;
}

Elf32_Sym *elf_symbol(struct executable *file, const char *name)
{
	Elf32_Shdr *sections = (Elf32_Shdr *)(file->bytes + elf_header(file)->e_shoff), *table;
	Elf32_Sym *symbol, *end;
	const char *names;

	for (table = sections; table->sh_type != SHT_SYMTAB;)
		assert_true(++table < sections + elf_header(file)->e_shnum);
	names = (char *)file->bytes + sections[table->sh_link].sh_offset;
	symbol = (Elf32_Sym *)(file->bytes + table->sh_offset);
	end = symbol + table->sh_size / sizeof(*symbol);

	while (strcmp(names + symbol->st_name, name))
		assert_true(++symbol < end);
	return symbol;
}

char *find_text(struct executable *file, const char *text)
{
	char *found = memmem(file->bytes, file->size, text, strlen(text) + 1);

	assert_non_null(found);
	return found;
}

static struct dpu_symbol_t symbol_of(struct dpu_set_t dpu, const char *name)
{
	struct dpu_symbol_t symbol;

	assert_ok(dpu_get_symbol(dpu_get_program(dpu.dpu), name, &symbol));
	return symbol;
}

u64 read_number(struct dpu_set_t dpu, const char *name)
{
	u64 value = 0;

	assert_ok(dpu_copy_from(dpu, name, 0, &value,
				min_t(u32, symbol_of(dpu, name).size, sizeof(value))));
	return value;
}

void wait_for(struct dpu_set_t dpu, const char *name)
{
	u32 index = symbol_of(dpu, name).address / sizeof(u32), value = 0;

	for (int waited = 0; !value; waited++) {
		assert_true(waited < MAX_WAIT_MILLISECONDS);
		usleep(1000);
		assert_ok(dpu_copy_from_wram_for_dpu(dpu.dpu, &value, index, 1));
	}
}
