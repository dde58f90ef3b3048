// SPDX-License-Identifier: MIT
/*
 * Removes instructions whose results nothing needs. Selection relies on this: it computes each
 * value in full even when all of its users fold it into their own instructions.
 */
#include "tools/dpu-cc/machine/machine.h"

static bool has_effect(const struct insn *insn)
{
	if (insn->jumps || insn->is_volatile || (insn->nr_defs && !is_virtual(insn->defs[0])))
		return true;
	return !is_arithmetic(insn) && !is_load(insn) && insn->op != OP_UNDEFINED;
}

static bool is_needed(const struct insn *insn, const bool *is_read)
{
	for (unsigned int i = 0; i < insn->nr_defs; i++)
		if (is_read[insn->defs[i]])
			return true;
	return has_effect(insn) || (insn->feeds_flags && is_needed(insn->next, is_read));
}

/* Returns whether it found a register to be read that was not known to be. */
static bool mark_sources(struct block *block, bool *is_read)
{
	bool found = false;

	for (struct insn *insn = block->last; insn; insn = insn->prev) {
		if (!is_needed(insn, is_read))
			continue;
		for (unsigned int i = 0; i < insn->nr_uses; i++) {
			found |= !is_read[insn->uses[i]];
			is_read[insn->uses[i]] = true;
		}
	}
	return found;
}

void remove_dead_code(struct function *f)
{
	struct block **blocks = g_new(struct block *, f->nr_blocks);
	bool *is_read = g_new0(bool, nr_regs(f));
	bool found;

	for (struct block *block = f->blocks; block; block = block->next)
		blocks[block->order] = block;
	do {
		found = false;
		for (unsigned int i = f->nr_blocks; i--;)
			found |= mark_sources(blocks[i], is_read);
	} while (found);

	for (struct block *block = f->blocks; block; block = block->next) {
		for (struct insn *insn = block->last; insn; insn = insn->prev) {
			if (is_needed(insn, is_read))
				continue;
			if (insn->reads_flags)
				insn->prev->feeds_flags = false;
			insn_remove(insn);
		}
	}
	g_free(is_read);
	g_free(blocks);
}
