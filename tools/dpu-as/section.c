// SPDX-License-Identifier: MIT
/* The sections of an executable, their places, and storing bytes in them. */
#include "tools/dpu-as/state.h"

/* In the order of their addresses within each memory. */
static const struct section_kind kinds[NR_SECTIONS] = {
	{ ".text", DPU_AS_IRAM, true },
	{ ".atomic", DPU_AS_ATOMIC, false },
	{ ".data", DPU_AS_WRAM, true },
	{ ".data.__sys_host", DPU_AS_WRAM, true },
	{ ".data.stacks", DPU_AS_WRAM, false },
	{ ".data.sw_cache", DPU_AS_WRAM, false },
	{ ".data.heap_pointer_reset", DPU_AS_WRAM, false },
	{ ".mram.noinit", DPU_AS_MRAM, false },
	{ ".mram", DPU_AS_MRAM, true },
};

/* The names that the vendor's compiler uses, and where its linker puts them. */
static const char *const aliases[][2] = {
	{ ".bss", ".data" },
	{ ".rodata", ".data" },
	{ ".dpu_host", ".data.__sys_host" },
};

static u32 round_up(u32 size, u32 alignment)
{
	return DIV_ROUND_UP(size, alignment) * alignment;
}

/* Any section but that of the atomic bits starts and ends where a DMA can. */
static u32 least_alignment(const struct section *section)
{
	return section->kind->memory == DPU_AS_ATOMIC ? 1 : DPU_MRAM_ALIGN;
}

u32 as_padded_size(const struct section *section)
{
	return round_up(section->size, least_alignment(section));
}

void as_reset_sections(struct dpu_assembly *as)
{
	for (int i = 0; i < NR_SECTIONS; i++) {
		struct section *section = &as->sections[i];

		*section = (struct section){ .kind = &kinds[i], .base = section->base };
		section->alignment = least_alignment(section);
	}
	as->section = &as->sections[0];
	as->nr_pushed = 0;
}

/* .text.main belongs to .text. */
static bool belongs_to(struct name name, const char *group)
{
	int length = strlen(group);

	return name.length >= length && !strncmp(name.text, group, length) &&
	       (name.length == length || name.text[length] == '.');
}

void as_select_section(struct dpu_assembly *as, struct name name)
{
	struct section *best = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
		if (belongs_to(name, aliases[i][0]))
			name = name_of(aliases[i][1]);
	for (int i = 0; i < NR_SECTIONS; i++)
		if (belongs_to(name, kinds[i].name) &&
		    (!best || strlen(kinds[i].name) > strlen(best->kind->name)))
			best = &as->sections[i];
	if (!best)
		as_fail(as, "unknown section '%.*s': the usual ones are %s", name.length, name.text,
			".text, .data, .dpu_host, .mram, .mram.noinit and .atomic");
	as->section = best;
}

unsigned int as_unit(const struct section *section)
{
	return section->kind->memory == DPU_AS_IRAM ? DPU_INSTRUCTION_SIZE : 1;
}

void as_place_sections(struct dpu_assembly *as)
{
	for (struct section *section = as->sections; section < as->sections + NR_SECTIONS;
	     section++) {
		struct image *image = &as->images[section->kind->memory];

		section->base = round_up(image->size, section->alignment);
		image->size = section->base + as_padded_size(section);
	}
	for (struct symbol *symbol = as->symbols; symbol; symbol = symbol->next) {
		const struct section *section = symbol->value.section;

		if (section)
			symbol->value.number += (u64)section->base / as_unit(section);
	}
}

struct value as_here(struct dpu_assembly *as)
{
	struct section *section = as->section;

	return (struct value){ (section->base + section->size) / as_unit(section), section, false };
}

/* Makes room at the end of the section, and returns its address. */
static u32 extend(struct dpu_assembly *as, u64 size)
{
	const struct {
		const char *name, *units;
		u32 size;
	} memories[] = {
		[DPU_AS_IRAM] = { "IRAM", "instructions", as->chip->iram_size },
		[DPU_AS_WRAM] = { "WRAM", "bytes", as->chip->wram_size },
		[DPU_AS_MRAM] = { "MRAM", "bytes", DPU_MRAM_SIZE },
		[DPU_AS_ATOMIC] = { "the atomic memory", "bits", as->chip->nr_atomic_bits },
	}, *memory = &memories[as->section->kind->memory];
	struct section *section = as->section;
	u32 address = section->base + section->size;

	if (size % as_unit(section))
		as_fail(as, ".text holds only whole instructions, of %d bytes each",
			DPU_INSTRUCTION_SIZE);
	if ((address + size) / as_unit(section) > memory->size)
		as_fail(as, "%s is full: %s has %u %s", memory->name, as->chip->name, memory->size,
			memory->units);
	section->size += size;
	return address;
}

static bool all_zero(const u8 *bytes, size_t size)
{
	return !size || (!bytes[0] && !memcmp(bytes, bytes + 1, size - 1));
}

void as_emit(struct dpu_assembly *as, const void *item, size_t size, size_t count)
{
	struct section *section = as->section;
	u32 address = extend(as, size * count);
	struct symbol *symbol = section->open_symbol;

	if (as->pass == 1)
		return;
	if (symbol && !symbol->has_size)
		symbol->size = section->size - section->open_offset;
	if (all_zero(item, size))
		return;
	if (!section->kind->loaded)
		as_fail(as, "%s is not loaded, so it cannot have contents", section->kind->name);

	for (size_t i = 0; i < count; i++)
		memcpy(as->images[section->kind->memory].bytes + address + i * size, item, size);
	if (section->kind->memory == DPU_AS_IRAM)
		for (u32 at = address; at < section->size; at += DPU_INSTRUCTION_SIZE)
			as->lines[at / DPU_INSTRUCTION_SIZE] = as->origin ?: as->statement;
}

void as_align(struct dpu_assembly *as, u32 alignment)
{
	struct section *section = as->section;

	if (alignment & (alignment - 1))
		as_fail(as, "an alignment must be a power of two, not %u", alignment);
	section->alignment = max_t(u32, section->alignment, alignment);
	extend(as, round_up(section->size, alignment) - section->size);
}
