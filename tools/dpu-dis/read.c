// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "isa/executable.h"
#include "isa/syntax.h"
#include "tools/dpu-dis/program.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Passes on what libelf gave, unless it failed. */
static void *sound(const char *path, void *result)
{
	if (!result)
		errx(EXIT_FAILURE, "'%s' is damaged: %s", path, elf_errmsg(-1));
	return result;
}

static void *allocate(size_t count, size_t size)
{
	void *array = calloc(count + 1, size);

	if (!array)
		err(EXIT_FAILURE, NULL);
	return array;
}

/* Whether dpu-as would read it as a name, and not as a register. */
static bool is_name(const char *text)
{
	struct dpu_operand keyword;

	for (const char *c = text; *c; c++)
		if (!isalnum((u8)*c) && !strchr("_.$", *c))
			return false;
	return *text && !isdigit((u8)*text) &&
	       (!dpu_parse_keyword(text, strlen(text), &keyword) ||
		keyword.kind == DPU_OPERAND_CONDITION);
}

/* Of several with one name, a global symbol comes first. */
static int compare_names(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return strcmp(a->name, b->name) ?: COMPARE(b->elf.st_info, a->elf.st_info);
}

/* At one address, a symbol with a size comes last: next to what it measures. */
static int compare_places(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->elf.st_shndx != b->elf.st_shndx)
		return COMPARE(a->elf.st_shndx, b->elf.st_shndx);
	if (a->elf.st_value != b->elf.st_value)
		return COMPARE(a->elf.st_value, b->elf.st_value);
	return COMPARE(a->elf.st_size, b->elf.st_size) ?: strcmp(a->name, b->name);
}

static void read_symbols(const char *path, struct program *program, Elf_Scn *scn)
{
	const Elf_Data *data = sound(path, elf_getdata(scn, NULL));
	size_t total = data->d_size / sizeof(Elf32_Sym), count = 0;
	struct symbol *symbols = allocate(total, sizeof(*symbols));

	for (size_t i = 0; i < total; i++) {
		struct symbol symbol;

		memcpy(&symbol.elf, (u8 *)data->d_buf + i * sizeof(Elf32_Sym), sizeof(Elf32_Sym));
		symbol.name = sound(path, elf_strptr(program->elf, elf32_getshdr(scn)->sh_link,
						     symbol.elf.st_name));
		if (ELF32_ST_TYPE(symbol.elf.st_info) <= STT_FUNC && is_name(symbol.name) &&
		    symbol.name[0] != '.')
			symbols[count++] = symbol;
	}

	qsort(symbols, count, sizeof(*symbols), compare_names);
	program->symbols = symbols;
	for (size_t i = 0; i < count; i++)
		if (!i || strcmp(symbols[i].name, symbols[program->nr_symbols - 1].name))
			symbols[program->nr_symbols++] = symbols[i];
	qsort(symbols, program->nr_symbols, sizeof(*symbols), compare_places);
}

static void read_section(const char *path, struct program *program, Elf_Scn *scn, size_t names)
{
	static const char v1b[] = DPU_ATTRIBUTES_HEAD "v1B";
	const Elf32_Shdr *header = sound(path, elf32_getshdr(scn));
	const char *name = sound(path, elf_strptr(program->elf, names, header->sh_name));
	const Elf_Data *data;

	if (header->sh_type == SHT_SYMTAB) {
		if (!program->symbols)
			read_symbols(path, program, scn);
		return;
	}

	data = sound(path, elf_rawdata(scn, NULL));
	if (!strcmp(name, DPU_ATTRIBUTES_SECTION))
		program->v1b = data->d_buf && data->d_size >= sizeof(v1b) &&
			       !memcmp(data->d_buf, v1b, sizeof(v1b));
	if (header->sh_flags & SHF_ALLOC)
		program->sections[program->nr_sections++] = (struct section){
			.name = is_name(name) ? name : "",
			.index = elf_ndxscn(scn),
			.address = header->sh_addr,
			.size = data->d_size,
			.bytes = data->d_buf,
		};
}

static int compare_sections(const void *left, const void *right)
{
	const struct section *a = left, *b = right;

	return COMPARE(a->address, b->address) ?: COMPARE(a->index, b->index);
}

static void check_sections(const char *path, const struct program *program)
{
	u64 end = 0;

	for (size_t i = 0; i < program->nr_sections; i++) {
		const struct section *section = &program->sections[i];
		bool is_code = section->address >= DPU_IRAM_BASE &&
			       section->address < DPU_ATOMIC_BASE;

		if (section->size && section->address < end)
			errx(EXIT_FAILURE, "'%s' is damaged: its sections overlap", path);
		end = max_t(u64, end, (u64)section->address + section->size);
		if (end > U32_MAX || (is_code && (section->address % DPU_INSTRUCTION_SIZE ||
						  section->size % DPU_INSTRUCTION_SIZE)))
			errx(EXIT_FAILURE, "'%s' is damaged: section %zu has a bad address or size",
			     path, section->index);
	}
}

static Elf *open_executable(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	const Elf32_Ehdr *header;
	Elf *elf;

	if (fd < 0)
		err(EXIT_FAILURE, "cannot read '%s'", path);
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (elf_kind(elf) != ELF_K_ELF)
		errx(EXIT_FAILURE, "'%s' is not an ELF file", path);
	header = elf32_getehdr(elf);
	if (!header || header->e_machine != DPU_ELF_MACHINE || header->e_type != ET_EXEC ||
	    header->e_ident[EI_DATA] != ELFDATA2LSB)
		errx(EXIT_FAILURE, "'%s' is an ELF file, but not a DPU executable", path);
	elf_cntl(elf, ELF_C_FDREAD);
	close(fd);
	return elf;
}

void read_program(const char *path, struct program *program)
{
	size_t count, names;

	*program = (struct program){ .elf = open_executable(path) };
	if (elf_getshdrnum(program->elf, &count) || !count ||
	    elf_getshdrstrndx(program->elf, &names))
		errx(EXIT_FAILURE, "'%s' has no table of sections: is it cut short?", path);

	program->sections = allocate(count, sizeof(*program->sections));
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(program->elf, scn));)
		read_section(path, program, scn, names);
	qsort(program->sections, program->nr_sections, sizeof(*program->sections),
	      compare_sections);
	check_sections(path, program);
}

void free_program(struct program *program)
{
	free(program->sections);
	free(program->symbols);
	elf_end(program->elf);
}

static const struct symbol *symbol_of(const struct program *program, size_t index, size_t section)
{
	return index < program->nr_symbols && program->symbols[index].elf.st_shndx == section ?
		       &program->symbols[index] :
		       NULL;
}

const struct symbol *first_symbol(const struct program *program, size_t section, u32 address)
{
	const struct symbol key = { "", { .st_shndx = section, .st_value = address } };
	size_t low = 0, high = program->nr_symbols;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (compare_places(&program->symbols[middle], &key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return symbol_of(program, low, section);
}

const struct symbol *next_symbol(const struct program *program, const struct symbol *symbol)
{
	return symbol_of(program, symbol - program->symbols + 1, symbol->elf.st_shndx);
}
