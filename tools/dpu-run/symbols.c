// SPDX-License-Identifier: MIT
/* Finding any variable of the program. The library offers only those that are meant for a host. */
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include <dpu_program.h>

#include "isa/executable.h"
#include "isa/isa.h"
#include "tools/dpu-run/run.h"

u32 pc_of(u32 address)
{
	return (address - DPU_IRAM_BASE) / DPU_INSTRUCTION_SIZE;
}

bool find_visible_symbol(const struct dpu_program_t *program, const char *name,
			 struct dpu_symbol_t *symbol)
{
	for (u32 i = 0; i < program->symbols->nr_symbols; i++) {
		const dpu_elf_symbol_t *entry = &program->symbols->map[i];

		if (!strcmp(entry->name, name)) {
			*symbol = (struct dpu_symbol_t){ entry->value, entry->size };
			return true;
		}
	}
	return false;
}

/* The compiler names a function's static variable FUNCTION.VARIABLE. */
static bool is_called(const char *symbol, const char *name)
{
	const char *dot = strchr(symbol, '.');

	return !strcmp(symbol, name) || (dot && dot != symbol && !strcmp(dot + 1, name));
}

/* Returns how many symbols @name could mean. A global one hides the local ones. */
static u32 search_table(Elf *elf, Elf_Scn *table, size_t names, const char *name,
			struct dpu_symbol_t *symbol)
{
	Elf_Data *data = elf_getdata(table, NULL);
	GElf_Sym entry;
	u32 count = 0;

	for (int i = 0; gelf_getsym(data, i, &entry); i++) {
		if (entry.st_shndx == SHN_UNDEF || entry.st_shndx >= SHN_LORESERVE ||
		    !is_called(elf_strptr(elf, names, entry.st_name) ?: "", name))
			continue;
		*symbol = (struct dpu_symbol_t){ entry.st_value, entry.st_size };
		if (GELF_ST_BIND(entry.st_info) != STB_LOCAL)
			return 1;
		count++;
	}
	return count;
}

static u32 search_file(const char *path, const char *name, struct dpu_symbol_t *symbol)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	u32 count = 0;
	Elf *elf;

	if (fd < 0)
		err(EXIT_FAILURE, "cannot read '%s'", path);
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	while (!count && (section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
			count = search_table(elf, section, header.sh_link, name, symbol);
	elf_end(elf);
	close(fd);
	return count;
}

struct dpu_symbol_t find_variable(const struct dpu_program_t *program, const char *name)
{
	struct dpu_symbol_t symbol;
	u32 count;

	if (find_visible_symbol(program, name, &symbol))
		return symbol;
	count = search_file(program->program_path, name, &symbol);
	if (!count)
		errx(EXIT_FAILURE,
		     "%s has no symbol \"%s\"; if the compiler has optimised it away, declare it __host",
		     program->program_path, name);
	if (count > 1)
		errx(EXIT_FAILURE,
		     "%s has %u local symbols \"%s\": write FUNCTION.%s for a function's, or rename one",
		     program->program_path, count, name, name);
	return symbol;
}
