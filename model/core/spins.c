// SPDX-License-Identifier: MIT
/*
 * Finds the loops that wait: short ones that store nothing and carry no register from one pass to
 * the next. A thread gives up its turn in them. A wrong guess either way costs only time.
 */
#include "model/core/code.h"
#include "model/core/memory.h"

#define MAX_SPIN_LENGTH 8

static bool jumps_always(const struct dpu_instruction *insn)
{
	return insn->action == DPU_ACTION_JUMP && insn->condition == DPU_CC_TRUE;
}

static bool can_be_part_of_spin(const struct dpu_instruction *insn)
{
	return insn->opcode <= DPU_OP_MUL_SH_SH || is_load(insn->opcode) ||
	       (insn->opcode >= DPU_OP_ACQUIRE && insn->opcode <= DPU_OP_READ_RUN) ||
	       insn->opcode == DPU_OP_NOP;
}

static u64 registers_written(const struct dpu_instruction *insn)
{
	if (insn->destination == DPU_DEST_NONE)
		return 0;
	return (insn->destination == DPU_DEST_REGISTER ? 1ULL : 3ULL) << insn->rc;
}

/* Where a jump with a fixed target goes; beyond IRAM if there is none. */
static u32 fixed_target(const struct dpu_instruction *insn)
{
	if (insn->action == DPU_ACTION_JUMP)
		return insn->target & DPU_PC_MASK;
	if (insn->opcode == DPU_OP_CALL && insn->destination == DPU_DEST_NONE &&
	    insn->ra == DPU_REG_ZERO && insn->rb == DPU_REG_IMMEDIATE)
		return insn->immediate & DPU_PC_MASK;
	return U32_MAX;
}

static bool closes_spin(const struct dpu_code *code, u32 last)
{
	u32 first = fixed_target(&code->decoded[last].insn);
	u64 inputs = 0, written = 0;

	if (first > last || last - first >= MAX_SPIN_LENGTH)
		return false;
	for (u32 pc = first; pc <= last; pc++) {
		const struct dpu_instruction *insn = &code->decoded[pc].insn;

		if (pc == last && insn->opcode == DPU_OP_CALL)
			break;
		if (!can_be_part_of_spin(insn) || (pc < last && jumps_always(insn)))
			return false;
		inputs |= (BIT_ULL(insn->ra) | BIT_ULL(insn->rb)) & ~written;
		written |= registers_written(insn);
	}
	return !(inputs & written);
}

void dpu_find_spins(struct dpu_code *code)
{
	for (u32 pc = 0; pc < code->length; pc++)
		code->decoded[pc].spins = closes_spin(code, pc);
}
