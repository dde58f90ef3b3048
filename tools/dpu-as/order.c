// SPDX-License-Identifier: MIT
/*
 * Chooses between two layouts for a section that a single source fills under several names.
 *
 * A linker keeps each piece whole, and sorts the pieces by name. But source may also rely on its
 * own order, as when code runs on from .text.a into .text.b. So the source is first assembled in
 * its own order, while this file watches for what would mean something else in the other.
 */
#include "tools/dpu-as/state.h"

static void need_source_order(struct section *section, struct place place)
{
	if (!section->order.needs_source_order.file)
		section->order.needs_source_order = place;
}

static bool is_pushed(const struct dpu_assembly *as, const struct piece *piece)
{
	for (unsigned int i = 0; i < as->nr_pushed; i++)
		if (as->piece_stack[i].piece == piece)
			return true;
	return false;
}

/* @piece goes on after bytes of @other. Without a label, it can only continue its own. */
static void resume(struct piece *piece, const struct piece *other)
{
	struct stretches *own = &piece->stretches;
	bool other_stands_alone = is_code(piece->section) ? !other->stretches.runs_on :
							    other->stretches.began_with_label;

	if (!own->label_pending && other_stands_alone)
		piece->section->order.needs_whole_pieces = true;
	else if (own->ran_into.file)
		need_source_order(piece->section, own->ran_into);
	own->ran_into = (struct place){};
}

void as_note_bytes(struct dpu_assembly *as, const void *item, size_t size, size_t count)
{
	struct piece *piece = as->piece;
	struct stretches *own = &piece->stretches;
	struct order *order = &piece->section->order;
	struct piece *last = order->last;
	u64 word = 0;

	if (!size || !count)
		return;
	if (is_code(piece->section) && !piece->rank && as->startup_pc < 0)
		as->startup_pc = as_here(as).number;
	if (piece != last) {
		if (last && last->stretches.runs_on && !is_pushed(as, last))
			last->stretches.ran_into = as_outer_place(as);
		if (own->count++)
			resume(piece, last);
		own->began_with_label = own->label_pending;
		order->has_several |= !!last;
		order->first = order->first ?: piece;
		order->last = piece;
	}

	if (is_code(piece->section) && size == sizeof(word))
		memcpy(&word, item, size);
	own->runs_on = word && piece->section->in_source_order && as_runs_on(word);
	own->label_pending = false;
}

void as_note_fixed_offset(struct dpu_assembly *as)
{
	need_source_order(as->piece->section, as_outer_place(as));
}

void as_note_distance(struct dpu_assembly *as, struct value a, struct value b)
{
	struct section *section = a.piece->section;

	/* The size of a function is better without another section's code in its middle. */
	if (a.piece != b.piece || (a.stretch != b.stretch && !is_code(section)))
		need_source_order(section, as_outer_place(as));
}

static bool keeps_source_order(struct dpu_assembly *as, const struct section *section)
{
	struct place place = section->order.needs_source_order;

	if (place.file)
		as_warn_at(as, place,
			   "this relies on the order of the source, so %s keeps that order; %s",
			   section->kind->name,
			   "the vendor's linker, and --gnu, would group it by section name");
	return place.file;
}

static bool code_keeps_source_order(struct dpu_assembly *as, struct section *section)
{
	const struct symbol *label = as_find_anywhere(as, STARTUP_SYMBOL);
	s64 start = as->startup_pc < 0 && label ? label->value.number : as->startup_pc;
	const struct piece *first = section->order.first;

	if (start > 0 && start < DPU_MAX_IRAM_SIZE) {
		if (!as_reaches(as, start))
			return false;
		need_source_order(section, as->lines[0]);
	}
	for (const struct piece *piece = as->pieces; piece; piece = piece->next) {
		if (piece->section != section || !piece->stretches.count)
			continue;
		if (piece->stretches.ran_into.file)
			need_source_order(section, piece->stretches.ran_into);
		if (start < 0 && piece->rank < first->rank)
			as_warn_at(as, as->lines[0],
				   "the program starts here; the vendor's linker would put .text "
				   "first. Label the start " STARTUP_SYMBOL);
	}
	return keeps_source_order(as, section);
}

bool as_choose_orders(struct dpu_assembly *as)
{
	bool changed = false;

	for (struct section *section = as->sections; section < as->sections + NR_SECTIONS;
	     section++) {
		if (!section->in_source_order || !section->order.has_several)
			continue;
		/* Hosts may know variables by address, so those move only if they must. */
		section->in_source_order = is_code(section) ?
						   code_keeps_source_order(as, section) :
						   keeps_source_order(as, section) ||
							   !section->order.needs_whole_pieces;
		changed |= !section->in_source_order;
	}
	return changed;
}
