// SPDX-License-Identifier: MIT
/* Making instructions, and asking what they do. */
#include "tools/dpu-cc/machine/machine.h"

struct insn *insn_new(unsigned int op)
{
	struct insn *insn = g_new0(struct insn, 1);

	insn->op = op;
	return insn;
}

void insn_def(struct insn *insn, int reg)
{
	insn->defs = g_renew(int, insn->defs, insn->nr_defs + 1);
	insn->defs[insn->nr_defs++] = reg;
}

void insn_use(struct insn *insn, int reg)
{
	insn->uses = g_renew(int, insn->uses, insn->nr_uses + 1);
	insn->uses[insn->nr_uses++] = reg;
}

void insn_source(struct insn *insn, struct operand source)
{
	if (source.kind == OPERAND_REGISTER) {
		insn_use(insn, source.reg);
		return;
	}
	insn->immediate = source;
	insn->has_immediate = true;
}

void insn_insert(struct insn *insn, struct block *block, struct insn *next)
{
	insn->block = block;
	insn->next = next;
	insn->prev = next ? next->prev : block->last;
	*(insn->prev ? &insn->prev->next : &block->first) = insn;
	*(next ? &next->prev : &block->last) = insn;
}

/* Its own links stay, so that a loop over the block can go on from it. */
void insn_remove(struct insn *insn)
{
	*(insn->prev ? &insn->prev->next : &insn->block->first) = insn->next;
	*(insn->next ? &insn->next->prev : &insn->block->last) = insn->prev;
}

struct insn *move_new(int to, struct operand from)
{
	struct insn *insn = insn_new(OP_MOVE);

	insn_def(insn, to);
	insn_source(insn, from);
	return insn;
}

struct insn *load_new(unsigned int op, int to, int base, struct operand offset)
{
	struct insn *insn = insn_new(op);

	insn_def(insn, to);
	insn_use(insn, base);
	insn_source(insn, offset);
	return insn;
}

/* With NO_REG for @from, it stores a number. */
struct insn *store_new(unsigned int op, int base, struct operand offset, int from)
{
	struct insn *insn = insn_new(op);

	insn_use(insn, base);
	insn_source(insn, offset);
	if (from != NO_REG)
		insn_use(insn, from);
	return insn;
}

struct insn *chain_start(struct insn *insn)
{
	while (insn->reads_flags) {
		do
			insn = insn->prev;
		while (!insn->feeds_flags);
	}
	return insn;
}

struct insn *block_exit(const struct block *block)
{
	struct insn *last = block->last;

	if (last && (block->nr_successors != 1 || last->op == OP_JUMP))
		return chain_start(last);
	return NULL;
}

bool insn_reads(const struct insn *insn, int reg)
{
	for (unsigned int i = 0; i < insn->nr_uses; i++)
		if (insn->uses[i] == reg)
			return true;
	return false;
}

bool insn_writes(const struct insn *insn, int reg)
{
	for (unsigned int i = 0; i < insn->nr_defs; i++)
		if (insn->defs[i] == reg)
			return true;
	return false;
}

bool is_copy(const struct insn *insn)
{
	return insn->op == OP_MOVE && insn->nr_uses && !is_constant_reg(insn->uses[0]);
}

bool is_load(const struct insn *insn)
{
	return insn->op >= DPU_OP_LBU && insn->op <= DPU_OP_LD;
}

bool is_store(const struct insn *insn)
{
	return insn->op >= DPU_OP_SB && insn->op <= DPU_OP_SD;
}

bool is_arithmetic(const struct insn *insn)
{
	return insn->op <= DPU_OP_MOVD || insn->op == OP_MOVE;
}

bool is_pure(const struct insn *insn)
{
	return is_arithmetic(insn) && insn->nr_defs == 1 && !insn->jumps && !insn->feeds_flags &&
	       !insn->reads_flags;
}

enum dpu_condition opposite_condition(enum dpu_condition condition)
{
	/* The list of conditions has each next to its opposite, but for nc5 and its kin. */
	return condition ^ 1;
}
