// SPDX-License-Identifier: MIT
/* Writes the executable. */
#include <libelf.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/dpu-as/state.h"

/* With the null section, the attributes, the symbols and two tables of names. */
#define MAX_ELF_SECTIONS (NR_SECTIONS + NR_DEBUG_SECTIONS + 5)

static const u32 memory_bases[DPU_AS_NR_MEMORIES] = {
	[DPU_AS_IRAM] = DPU_IRAM_BASE,
	[DPU_AS_MRAM] = DPU_MRAM_BASE,
	[DPU_AS_ATOMIC] = DPU_ATOMIC_BASE,
};

/* All of the file, gathered before libelf sees any of it. Entry 0 is the null section. */
struct plan {
	struct planned_section {
		const char *name;
		Elf32_Shdr header;
		struct image image;
	} sections[MAX_ELF_SECTIONS];
	unsigned int count;
	/* The entry of each of the assembly's sections. */
	unsigned int index[NR_SECTIONS];
};

static Elf32_Shdr *add_section(struct plan *plan, const char *name, u32 type, struct image image)
{
	struct planned_section *section = &plan->sections[plan->count++];

	*section = (struct planned_section){ name, { .sh_type = type, .sh_addralign = 1 }, image };
	return &section->header;
}

/* Other constants are the source's own business. */
static bool is_listed(const struct dpu_assembly *as, const struct symbol *symbol)
{
	if (!symbol->pass || as_is_private(symbol))
		return false;
	if (symbol->binding == STB_LOCAL)
		return symbol->value.piece;
	return as_resolve(as, SHARED_UNIT, symbol->name) == symbol;
}

static const struct section *section_of(const struct symbol *symbol)
{
	return symbol->value.piece ? symbol->value.piece->section : NULL;
}

static bool is_used(const struct dpu_assembly *as, const struct section *section)
{
	for (const struct symbol *symbol = as->symbols; symbol; symbol = symbol->next)
		if (section_of(symbol) == section && is_listed(as, symbol))
			return true;
	return section->extent.measured_size || is_code(section);
}

static void plan_memories(struct dpu_assembly *as, struct plan *plan)
{
	for (int i = 0; i < NR_SECTIONS; i++) {
		const struct section *section = &as->sections[i];
		const struct section_kind *kind = section->kind;
		struct image image = { as->images[kind->memory].bytes + section->extent.base,
				       as_padded_size(section) };
		Elf32_Shdr *header;

		if (!is_used(as, section))
			continue;
		plan->index[i] = plan->count;
		header = add_section(plan, kind->name, kind->loaded ? SHT_PROGBITS : SHT_NOBITS,
				     image);
		header->sh_addr = memory_bases[kind->memory] + section->extent.base;
		header->sh_addralign = section->extent.alignment;
		header->sh_flags = SHF_ALLOC |
				   (kind->memory == DPU_AS_IRAM ? SHF_EXECINSTR : SHF_WRITE);
	}
}

static Elf32_Sym elf_symbol(const struct dpu_assembly *as, const struct plan *plan,
			    const struct symbol *symbol)
{
	const struct section *section = section_of(symbol);
	Elf32_Sym entry = {
		.st_value = symbol->value.number,
		.st_size = symbol->size,
		.st_info = ELF32_ST_INFO(symbol->binding, as_symbol_type(symbol)),
		.st_shndx = SHN_ABS,
	};

	if (section) {
		entry.st_value *= as_unit(section);
		entry.st_value += memory_bases[section->kind->memory];
		entry.st_shndx = plan->index[section - as->sections];
	}
	return entry;
}

/* Appends the entries of the local symbols, or of the others. */
static void list_symbols(struct dpu_assembly *as, const struct plan *plan, bool local)
{
	u32 name = 1;

	for (const struct symbol *symbol = as->symbols; symbol; symbol = symbol->next) {
		bool is_local = symbol->binding == STB_LOCAL;
		Elf32_Sym entry;

		if (!is_listed(as, symbol))
			continue;
		entry = elf_symbol(as, plan, symbol);
		entry.st_name = name;
		name += symbol->name.length + 1;
		if (is_local == local)
			obstack_grow(&as->arena, &entry, sizeof(entry));
	}
}

static void plan_symbols(struct dpu_assembly *as, struct plan *plan)
{
	static const Elf32_Sym null_symbol;
	Elf32_Shdr *header;
	u32 nr_locals;

	obstack_grow(&as->arena, &null_symbol, sizeof(null_symbol));
	list_symbols(as, plan, true);
	nr_locals = obstack_object_size(&as->arena) / sizeof(Elf32_Sym);
	list_symbols(as, plan, false);
	header = add_section(plan, ".symtab", SHT_SYMTAB, as_finish_image(as));
	header->sh_addralign = _Alignof(Elf32_Sym);
	header->sh_entsize = sizeof(Elf32_Sym);
	header->sh_info = nr_locals;
	header->sh_link = plan->count;

	obstack_1grow(&as->arena, '\0');
	for (const struct symbol *symbol = as->symbols; symbol; symbol = symbol->next)
		if (is_listed(as, symbol))
			obstack_grow0(&as->arena, symbol->name.text, symbol->name.length);
	add_section(plan, ".strtab", SHT_STRTAB, as_finish_image(as));
}

static void plan_file(struct dpu_assembly *as, struct plan *plan)
{
	struct debug_section debug[NR_DEBUG_SECTIONS];

	add_section(plan, "", SHT_NULL, (struct image){});
	plan_memories(as, plan);

	obstack_grow(&as->arena, DPU_ATTRIBUTES_HEAD, sizeof(DPU_ATTRIBUTES_HEAD) - 1);
	obstack_grow0(&as->arena, as->chip->name, strlen(as->chip->name));
	add_section(plan, DPU_ATTRIBUTES_SECTION, SHT_PROGBITS, as_finish_image(as));

	as_write_dwarf(as, debug);
	for (int i = 0; i < NR_DEBUG_SECTIONS; i++)
		add_section(plan, debug[i].name, SHT_PROGBITS, debug[i].image);
	plan_symbols(as, plan);

	add_section(plan, ".shstrtab", SHT_STRTAB, (struct image){});
	for (struct planned_section *s = plan->sections; s < plan->sections + plan->count; s++) {
		s->header.sh_name = obstack_object_size(&as->arena);
		obstack_grow0(&as->arena, s->name, strlen(s->name));
	}
	plan->sections[plan->count - 1].image = as_finish_image(as);
}

static bool is_segment(const struct planned_section *section)
{
	return section->header.sh_flags & SHF_ALLOC && section->header.sh_type == SHT_PROGBITS &&
	       section->image.size;
}

static bool create_section(Elf *elf, const struct planned_section *section)
{
	Elf_Scn *scn = elf_newscn(elf);
	Elf_Data *data = elf_newdata(scn);

	if (!data)
		return false;
	*elf32_getshdr(scn) = section->header;
	data->d_buf = section->image.bytes;
	data->d_size = section->image.size;
	data->d_align = section->header.sh_addralign;
	return true;
}

/* Each section with contents is a segment. libelf must choose their offsets first. */
static bool create_segments(Elf *elf, const struct plan *plan)
{
	unsigned int count = 0;
	Elf32_Phdr *segment;

	for (unsigned int i = 0; i < plan->count; i++)
		count += is_segment(&plan->sections[i]);
	segment = elf32_newphdr(elf, count);
	if ((count && !segment) || elf_update(elf, ELF_C_NULL) < 0)
		return false;

	for (unsigned int i = 0; i < plan->count; i++) {
		const Elf32_Shdr *header = elf32_getshdr(elf_getscn(elf, i));

		if (!is_segment(&plan->sections[i]))
			continue;
		*segment++ = (Elf32_Phdr){
			.p_type = PT_LOAD,
			.p_offset = header->sh_offset,
			.p_vaddr = header->sh_addr,
			.p_paddr = header->sh_addr,
			.p_filesz = header->sh_size,
			.p_memsz = header->sh_size,
			.p_flags = PF_R | (header->sh_flags & SHF_EXECINSTR ? PF_X : PF_W),
			.p_align = header->sh_addralign,
		};
	}
	return true;
}

/* Returns the size of the file, or -1. */
static off_t write_plan(Elf *elf, const struct plan *plan)
{
	Elf32_Ehdr *header = elf32_newehdr(elf);

	if (!header)
		return -1;
	header->e_ident[EI_DATA] = ELFDATA2LSB;
	header->e_version = EV_CURRENT;
	header->e_type = ET_EXEC;
	header->e_machine = DPU_ELF_MACHINE;
	header->e_flags = DPU_ELF_FLAGS;
	header->e_entry = DPU_IRAM_BASE;
	header->e_shstrndx = plan->count - 1;

	for (unsigned int i = 1; i < plan->count; i++)
		if (!create_section(elf, &plan->sections[i]))
			return -1;
	return create_segments(elf, plan) ? elf_update(elf, ELF_C_WRITE) : -1;
}

void as_write_elf(struct dpu_assembly *as)
{
	struct plan plan = {};
	off_t size;
	Elf *elf;
	int fd;

	plan_file(as, &plan);

	/* libelf writes only to a file. */
	fd = memfd_create("dpu-as", MFD_CLOEXEC);
	if (fd < 0)
		as_fail(as, "cannot make the executable: %m");
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_WRITE, NULL);
	size = write_plan(elf, &plan);
	elf_end(elf);
	if (size >= 0) {
		as->elf.bytes = obstack_alloc(&as->arena, size);
		as->elf.size = pread(fd, as->elf.bytes, size, 0);
	}
	close(fd);
	if (size < 0 || as->elf.size != (size_t)size)
		as_fail(as, "cannot make the executable: %s", elf_errmsg(-1));
}
