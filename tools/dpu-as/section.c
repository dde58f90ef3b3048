// SPDX-License-Identifier: MIT
/* Choosing a section by its name, and storing bytes in it. */
#include <fnmatch.h>

#include "isa/syntax.h"
#include "tools/dpu-as/state.h"

/* In the order of their addresses within each memory. */
static const struct section_kind kinds[NR_SECTIONS] = {
	[SECTION_TEXT] = { ".text", DPU_AS_IRAM, true },
	[SECTION_ATOMIC] = { ".atomic", DPU_AS_ATOMIC, false },
	[SECTION_DATA] = { ".data", DPU_AS_WRAM, true },
	[SECTION_HOST] = { ".data.__sys_host", DPU_AS_WRAM, true },
	[SECTION_STACKS] = { ".data.stacks", DPU_AS_WRAM, false },
	[SECTION_CACHE] = { ".data.sw_cache", DPU_AS_WRAM, false },
	[SECTION_HEAP] = { ".data.heap_pointer_reset", DPU_AS_WRAM, false },
	[SECTION_MRAM_NOINIT] = { ".mram.noinit", DPU_AS_MRAM, false },
	[SECTION_MRAM] = { ".mram", DPU_AS_MRAM, true },
};

#define LEFT_OUT NR_SECTIONS

/* Where the vendor's linker puts a name. The first that matches counts. */
static const struct rule {
	const char *pattern;
	enum section_index section;
	int rank;
} rules[] = {
	{ STARTUP_SECTION, SECTION_TEXT, 0 },
	{ ".text", SECTION_TEXT, 2 },
	{ ".text.*", SECTION_TEXT, 3 },
	{ ".atomic?(.*)", SECTION_ATOMIC, 0 },
	{ "@(.dpu_host|.data.__sys_host)?(.*)", SECTION_HOST, 0 },
	{ ".data.stacks?(.*)", SECTION_STACKS, 0 },
	{ ".data.sw_cache?(.*)", SECTION_CACHE, 0 },
	{ ".data.heap_pointer_reset?(.*)", SECTION_HEAP, 0 },
	{ ".data.__sys_zero", SECTION_DATA, 0 },
	{ ".data.immediate_memory?(.*)", SECTION_DATA, 1 },
	{ ".rodata?(.*)", SECTION_DATA, 2 },
	{ ".bss?(.*)", SECTION_DATA, 3 },
	{ ".data.__sys_keep", SECTION_DATA, 4 },
	{ ".data?(.*)", SECTION_DATA, 5 },
	{ ".mram.noinit?(.*)", SECTION_MRAM_NOINIT, 0 },
	{ ".mram.__sys_end", SECTION_MRAM, LAST_RANK },
	{ ".mram?(.*)", SECTION_MRAM, 0 },
	{ ".@(debug_*|note*|llvm*|comment|eh_frame|stack_sizes)", LEFT_OUT, 0 },
};

void as_reset_sections(struct dpu_assembly *as)
{
	for (int i = 0; i < NR_SECTIONS; i++) {
		struct section *section = &as->sections[i];

		section->kind = &kinds[i];
		section->extent.size = 0;
		section->extent.open_symbol = NULL;
		section->order = (struct order){};
	}
	for (struct piece *piece = as->pieces; piece; piece = piece->next) {
		piece->own.size = 0;
		piece->own.open_symbol = NULL;
		piece->stretches = (struct stretches){};
	}
	as->startup_pc = -1;
}

static struct rule rule_for(struct dpu_assembly *as, const char *name, const char *flags)
{
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (!fnmatch(rules[i].pattern, name, FNM_EXTMATCH))
			return rules[i];
	if (!flags)
		as_fail(as, "unknown section '%s': the usual ones are %s", name,
			".text, .data, .dpu_host, .mram, .mram.noinit and .atomic");
	if (!strchr(flags, 'a'))
		return (struct rule){ .section = LEFT_OUT };
	/* The host can name the variables of any section that is not called .data. */
	return (struct rule){ name, strchr(flags, 'x') ? SECTION_TEXT : SECTION_HOST, LAST_RANK };
}

static struct piece *new_piece(struct dpu_assembly *as, struct rule rule)
{
	struct piece *piece = as_allocate(as, sizeof(*piece));

	piece->extent = &piece->own;
	if (rule.section == LEFT_OUT)
		return piece;
	piece->section = &as->sections[rule.section];
	if (piece->section->in_source_order)
		piece->extent = &piece->section->extent;
	/* Without --gnu, the first variable of the source is the one at the null pointer. */
	if (as->input->gnu || rule.section != SECTION_DATA)
		piece->rank = rule.rank;
	*as->last_piece = piece;
	as->last_piece = &piece->next;
	return piece;
}

void as_select_section(struct dpu_assembly *as, struct name name, const char *flags)
{
	struct symbol *entry = as_symbol(as, name);

	if (!entry->piece)
		entry->piece = new_piece(as, rule_for(as, entry->name.text, flags));
	as->previous_piece = as->piece;
	as->piece = entry->piece;
}

unsigned int as_unit(const struct section *section)
{
	return is_code(section) ? DPU_INSTRUCTION_SIZE : 1;
}

struct value as_here(struct dpu_assembly *as)
{
	struct piece *piece = as->piece;

	if (!piece->section)
		as_fail(as, "this section is left out of the executable, so it has no addresses");
	return (struct value){
		.number = (piece->extent->base + piece->extent->size) / as_unit(piece->section),
		.piece = piece,
		.stretch = piece->stretches.count - (piece->section->order.last == piece),
	};
}

static bool all_zero(const u8 *bytes, size_t size)
{
	return !size || (!bytes[0] && !memcmp(bytes, bytes + 1, size - 1));
}

static void append(struct dpu_assembly *as, const void *item, size_t size, size_t count)
{
	const struct section *section = as->piece->section;
	struct extent *extent = as->piece->extent;
	u64 address = extent->base + extent->size;

	if (size * count % as_unit(section))
		as_fail(as, ".text holds only whole instructions, of %d bytes each",
			DPU_INSTRUCTION_SIZE);
	extent->size += size * count;
	if (as->pass == 1)
		return;
	if (extent->size > extent->measured_size)
		as_fail(as,
			"a size here or earlier depends on a symbol that another file replaces");
	if (all_zero(item, size))
		return;
	if (!section->kind->loaded)
		as_fail(as, "%s is not loaded, so it cannot have contents", section->kind->name);

	for (size_t i = 0; i < count; i++)
		memcpy(as->images[section->kind->memory].bytes + address + i * size, item, size);
	for (; is_code(section) && address < extent->base + extent->size;
	     address += DPU_INSTRUCTION_SIZE)
		as->lines[address / DPU_INSTRUCTION_SIZE] = as->has_location ? as->location :
									       as_outer_place(as);
}

void as_emit(struct dpu_assembly *as, const void *item, size_t size, size_t count)
{
	struct extent *extent = as->piece->extent;
	struct symbol *symbol = extent->open_symbol;

	/* Data with no alignment of its own gets that of a DMA, as a section's start has. */
	if (!extent->alignment && size && count &&
	    as->piece->section->kind->memory != DPU_AS_ATOMIC)
		extent->alignment = DPU_MRAM_ALIGN;
	as_note_bytes(as, item, size, count);
	append(as, item, size, count);
	if (symbol && (!symbol->has_size || as->pass == 1))
		symbol->size = extent->size - extent->open_offset;
}

void as_align(struct dpu_assembly *as, u32 alignment, u8 filler, u32 limit)
{
	static const struct dpu_statement nop = { .mnemonic = "nop" };
	struct extent *extent = as->piece->extent;
	u32 padding = -extent->size & (alignment - 1);
	char error[DPU_ENCODE_ERROR_SIZE];
	u64 word;

	if (alignment & (alignment - 1))
		as_fail(as, "an alignment must be a power of two, not %u", alignment);
	extent->alignment = max_t(u32, extent->alignment, alignment);
	if (padding > limit)
		return;
	if (is_code(as->piece->section) && dpu_encode(&nop, &word, error))
		append(as, &word, sizeof(word), padding / sizeof(word));
	else
		append(as, &filler, 1, padding);
}
