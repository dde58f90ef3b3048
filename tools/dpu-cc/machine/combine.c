// SPDX-License-Identifier: MIT
/* After allocation, makes one instruction of two neighbours that fill the halves of a pair. */
#include "tools/dpu-cc/machine/machine.h"

static bool is_pair(int low, int high)
{
	return high < REG_STACK && !(high & 1) && low == high + 1;
}

static bool is_move_of(const struct insn *insn, s32 value)
{
	return insn->op == OP_MOVE && !insn->nr_uses && equals(insn->immediate, value);
}

/* Only the frame is known to be aligned for the wider access. */
static bool are_adjacent_in_frame(const struct function *f, const struct insn *low,
				  const struct insn *high)
{
	return low->op == high->op && !low->is_volatile && !high->is_volatile &&
	       low->uses[0] == f->frame.base && high->uses[0] == f->frame.base &&
	       !(low->immediate.number % 8) && equals(high->immediate, low->immediate.number + 4);
}

/* Some operations have no widening form with a long immediate. */
static bool can_widen(const struct insn *insn, enum dpu_destination widening)
{
	bool is_signed = widening == DPU_DEST_PAIR_SIGNED;

	switch (insn->op) {
	case DPU_OP_LW:
		return true;
	case DPU_OP_LBU:
	case DPU_OP_LHU:
	case DPU_OP_EXTUB:
	case DPU_OP_EXTUH:
		return !is_signed;
	case DPU_OP_LBS:
	case DPU_OP_LHS:
	case DPU_OP_EXTSB:
	case DPU_OP_EXTSH:
		return is_signed;
	case DPU_OP_CLZ:
	case DPU_OP_CAO:
		return !is_signed;
	}
	return is_pure(insn) && (insn->op <= DPU_OP_ROL_ADD || insn->op == OP_MOVE) &&
	       (!insn->has_immediate || fits(insn->immediate, insn->op == OP_MOVE ? 32 : 24));
}

static enum dpu_destination widening_by(const struct insn *low, const struct insn *high)
{
	if (is_move_of(high, 0))
		return DPU_DEST_PAIR_UNSIGNED;
	if (is_move_of(high, -1) && low->op == OP_MOVE && !low->nr_uses &&
	    is_number(low->immediate) && low->immediate.number < 0)
		return DPU_DEST_PAIR_SIGNED;
	if (high == low->next && high->op == DPU_OP_ASR && high->has_immediate &&
	    equals(high->immediate, 31) &&
	    (high->uses[0] == low->defs[0] || (is_copy(low) && high->uses[0] == low->uses[0])))
		return DPU_DEST_PAIR_SIGNED;
	return DPU_DEST_NONE;
}

/* Makes @low do the work of @high too, if it can. */
static bool absorb(const struct function *f, struct insn *low, const struct insn *high)
{
	enum dpu_destination widening;

	if (low->op == DPU_OP_SW && low->nr_uses == 2 && high->nr_uses == 2 &&
	    are_adjacent_in_frame(f, low, high) && is_pair(low->uses[1], high->uses[1])) {
		low->op = DPU_OP_SD;
		insn_use(low, high->uses[1]);
		return true;
	}
	if (low->nr_defs != 1 || high->nr_defs != 1 || !is_pair(low->defs[0], high->defs[0]) ||
	    (high->next == low && insn_reads(low, high->defs[0])))
		return false;
	widening = widening_by(low, high);
	if (low->op == DPU_OP_LW && are_adjacent_in_frame(f, low, high)) {
		low->op = DPU_OP_LD;
	} else if (is_copy(low) && is_copy(high) && is_pair(low->uses[0], high->uses[0])) {
		low->op = DPU_OP_MOVD;
		insn_use(low, high->uses[0]);
	} else if (widening && can_widen(low, widening)) {
		low->widening = widening;
	} else {
		return false;
	}
	insn_def(low, high->defs[0]);
	return true;
}

void combine_instructions(struct function *f)
{
	for (struct block *block = f->blocks; block; block = block->next) {
		for (struct insn *insn = block->first; insn && insn->next; insn = insn->next) {
			if (absorb(f, insn, insn->next))
				insn_remove(insn->next);
			else if (absorb(f, insn->next, insn))
				insn_remove(insn);
		}
	}
}
