// SPDX-License-Identifier: MIT
/* Nearly all arithmetic can jump as well, so many tests and jumps need no instruction. */
#include "tools/dpu-cc/machine/machine.h"

/* How far back to look. Further on, little is independent of all that follows it. */
#define WINDOW 16

static bool can_jump(const struct insn *insn)
{
	return is_arithmetic(insn) && !insn->condition && !insn->feeds_flags &&
	       (!insn->has_immediate || fits(insn->immediate, 8));
}

static bool depends_on(const struct insn *later, const struct insn *insn)
{
	if (!is_arithmetic(later) && !is_load(later) && !is_store(later) &&
	    later->op != DPU_OP_LDMA && later->op != DPU_OP_SDMA)
		return true;
	for (unsigned int i = 0; i < insn->nr_defs; i++)
		if (insn_reads(later, insn->defs[i]) || insn_writes(later, insn->defs[i]))
			return true;
	for (unsigned int i = 0; i < insn->nr_uses; i++)
		if (insn_writes(later, insn->uses[i]))
			return true;
	return insn->reads_flags;
}

/* Whether @insn may wait until just before @end, which is NULL for the end of the block. */
static bool can_wait(const struct insn *insn, const struct insn *end)
{
	for (const struct insn *later = insn->next; later != end; later = later->next)
		if (depends_on(later, insn))
			return false;
	return true;
}

/* The test of a register that a comparison with 0 or -1 amounts to, or DPU_CC_FALSE. */
static enum dpu_condition test_made_by(const struct insn *jump)
{
	if (jump->op != DPU_OP_SUB || jump->nr_defs || !jump->has_immediate)
		return DPU_CC_FALSE;
	if (equals(jump->immediate, -1))
		return jump->condition == DPU_CC_GTS ? DPU_CC_PL : DPU_CC_FALSE;
	if (!equals(jump->immediate, 0))
		return DPU_CC_FALSE;
	switch (jump->condition) {
	case DPU_CC_Z:
	case DPU_CC_NZ:
		return jump->condition;
	case DPU_CC_LTS:
		return DPU_CC_MI;
	case DPU_CC_GES:
		return DPU_CC_PL;
	default:
		return DPU_CC_FALSE;
	}
}

/* The condition with which @insn makes @test of @reg, as its result or as its source. */
static enum dpu_condition condition_for(const struct insn *insn, int reg, enum dpu_condition test)
{
	static const u8 of_source[] = {
		[DPU_CC_Z] = DPU_CC_SZ,
		[DPU_CC_NZ] = DPU_CC_SNZ,
		[DPU_CC_PL] = DPU_CC_SPL,
		[DPU_CC_MI] = DPU_CC_SMI,
	};
	bool has_sign = insn->op <= DPU_OP_ROR || insn->op == OP_MOVE;

	if (insn->op == DPU_OP_MOVD || !can_jump(insn))
		return DPU_CC_FALSE;
	if (!insn_writes(insn, reg))
		return insn->nr_uses && insn->uses[0] == reg ? of_source[test] : DPU_CC_FALSE;
	if (insn->defs[0] != reg || (insn->op >= DPU_OP_LSL_ADD && insn->op <= DPU_OP_ROL_ADD))
		return DPU_CC_FALSE;
	return has_sign || test == DPU_CC_Z || test == DPU_CC_NZ ? test : DPU_CC_FALSE;
}

void fuse_comparison(struct block *block)
{
	struct insn *jump = block->last, *insn;
	enum dpu_condition test = jump && jump->jumps ? test_made_by(jump) : DPU_CC_FALSE;

	if (!test)
		return;
	insn = jump->prev;
	for (int i = 0; insn && i < WINDOW; i++, insn = insn->prev) {
		enum dpu_condition condition = condition_for(insn, jump->uses[0], test);

		if (condition && can_wait(insn, jump)) {
			insn_remove(jump);
			insn_remove(insn);
			insn_insert(insn, block, NULL);
			insn->condition = condition;
			insn->jumps = true;
			return;
		}
		if (insn_writes(insn, jump->uses[0]))
			return;
	}
}

struct insn *find_jump_carrier(struct block *block)
{
	struct insn *insn = block->last;

	for (int i = 0; insn && i < WINDOW; i++, insn = insn->prev)
		if (can_jump(insn) && can_wait(insn, NULL))
			return insn;
	return NULL;
}
