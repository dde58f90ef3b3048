// SPDX-License-Identifier: MIT
/* Gives addresses to what the first pass has measured, or says why it does not fit. */
#include <inttypes.h>

#include "tools/dpu-as/state.h"

#define NR_LARGEST 5
/* After the start-up section, and before all other code. */
#define ENTRY_RANK 1

struct part {
	const char *name;
	u64 size;
};

static u64 round_up(u64 size, u32 alignment)
{
	return alignment ? DIV_ROUND_UP(size, alignment) * alignment : size;
}

/* Any section but that of the atomic bits starts and ends where a DMA can. */
static u32 least_alignment(const struct section *section)
{
	return section->kind->memory == DPU_AS_ATOMIC ? 1 : DPU_MRAM_ALIGN;
}

u32 as_padded_size(const struct section *section)
{
	return round_up(section->extent.measured_size, least_alignment(section));
}

/* The piece with the start-up label, or else the one with the first instruction of the source. */
static const struct piece *entry_piece(const struct dpu_assembly *as)
{
	const struct symbol *label = as_find_anywhere(as, STARTUP_SYMBOL);

	if (label)
		return label->value.piece;
	return as->startup_pc < 0 && !as->input->gnu ? as->sections[SECTION_TEXT].order.first :
						       NULL;
}

/* Gives the pieces their offsets in the section. */
static void join_pieces(struct dpu_assembly *as, struct section *section)
{
	const struct piece *entry = is_code(section) ? entry_piece(as) : NULL;
	struct extent *whole = &section->extent;

	for (int rank = 0; rank <= LAST_RANK; rank++) {
		for (struct piece *piece = as->pieces; piece; piece = piece->next) {
			if (piece->section != section ||
			    rank != (piece == entry && piece->rank ? ENTRY_RANK : piece->rank))
				continue;
			piece->own.base = round_up(whole->size, piece->own.alignment);
			piece->own.measured_size = piece->own.size;
			whole->size = piece->own.base + piece->own.size;
			whole->alignment = max_t(u32, whole->alignment, piece->own.alignment);
		}
	}
}

static void rank_part(struct part largest[NR_LARGEST], struct part part)
{
	for (int i = 0; i < NR_LARGEST; i++) {
		if (part.size > largest[i].size) {
			struct part smaller = largest[i];

			largest[i] = part;
			part = smaller;
		}
	}
}

static const char *list_largest(struct dpu_assembly *as, enum dpu_as_memory memory)
{
	const struct section *stacks = &as->sections[SECTION_STACKS];
	struct part largest[NR_LARGEST] = {};
	const char *list = "";

	if (memory == DPU_AS_WRAM)
		rank_part(largest, (struct part){ "the tasklets' stacks", stacks->extent.size });
	for (const struct symbol *symbol = as->symbols; symbol; symbol = symbol->next) {
		const struct section *section = symbol->is_label ? symbol->value.piece->section :
								   NULL;

		if (section && section != stacks && section->kind->memory == memory)
			rank_part(largest, (struct part){ symbol->name.text,
							  symbol->size / as_unit(section) });
	}
	for (int i = 0; i < NR_LARGEST && largest[i].size; i++)
		list = as_print(as, "%s%s %s (%" PRIu64 ")", list,
				i ? "," : "; largest:", largest[i].name, largest[i].size);
	return list;
}

static void check_fit(struct dpu_assembly *as, enum dpu_as_memory memory, u64 bytes)
{
	const struct {
		const char *name, *units;
		u32 size;
	} memories[] = {
		[DPU_AS_IRAM] = { "IRAM", "instructions", as->chip->iram_size },
		[DPU_AS_WRAM] = { "WRAM", "bytes", as->chip->wram_size },
		[DPU_AS_MRAM] = { "MRAM", "bytes", DPU_MRAM_SIZE },
		[DPU_AS_ATOMIC] = { "atomic memory", "bits", as->chip->nr_atomic_bits },
	};
	u64 size = memory == DPU_AS_IRAM ? bytes / DPU_INSTRUCTION_SIZE : bytes;

	if (size > memories[memory].size)
		as_fail(as, "the program needs %" PRIu64 " %s, but the %s of %s holds %u%s", size,
			memories[memory].units, memories[memory].name, as->chip->name,
			memories[memory].size, list_largest(as, memory));
}

void as_place_sections(struct dpu_assembly *as)
{
	u64 ends[DPU_AS_NR_MEMORIES] = {};

	for (struct section *section = as->sections; section < as->sections + NR_SECTIONS;
	     section++) {
		struct extent *extent = &section->extent;
		u64 *end = &ends[section->kind->memory];

		if (!section->in_source_order)
			join_pieces(as, section);
		extent->alignment = max_t(u32, extent->alignment, least_alignment(section));
		extent->base = round_up(*end, extent->alignment);
		extent->measured_size = extent->size;
		*end = extent->base + round_up(extent->size, least_alignment(section));
	}
	for (int memory = 0; memory < DPU_AS_NR_MEMORIES; memory++) {
		check_fit(as, memory, ends[memory]);
		as->images[memory].size = ends[memory];
	}

	for (struct piece *piece = as->pieces; piece; piece = piece->next)
		piece->own.base += piece->section->extent.base;
	for (struct symbol *symbol = as->symbols; symbol; symbol = symbol->next) {
		const struct piece *piece = symbol->value.piece;

		if (piece)
			symbol->value.number += piece->extent->base / as_unit(piece->section);
		/* The first pass did not know every symbol's type, on which its end depends. */
		symbol->size = 0;
	}
}
