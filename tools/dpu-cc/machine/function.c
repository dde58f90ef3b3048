// SPDX-License-Identifier: MIT
/* Making functions, blocks and virtual registers. */
#include "tools/dpu-cc/machine/machine.h"

struct function *function_new(struct program *program, struct symbol *symbol)
{
	struct function *f = g_new0(struct function, 1);

	f->program = program;
	f->symbol = symbol;
	f->frame.base = REG_STACK;
	f->vregs = g_array_new(false, false, sizeof(struct vreg));
	while (nr_regs(f) < FIRST_VIRTUAL)
		vreg_new(f);
	return f;
}

int vreg_new(struct function *f)
{
	struct vreg vreg = { .partner = NO_REG };

	g_array_append_val(f->vregs, vreg);
	return nr_regs(f) - 1;
}

void make_partners(struct function *f, int low, int high)
{
	vreg_of(f, low)->partner = high;
	vreg_of(f, high)->partner = low;
	vreg_of(f, high)->is_high = true;
}

void count_definitions(struct function *f)
{
	bool *is_defined = g_new0(bool, nr_regs(f));

	for (struct block *block = f->blocks; block; block = block->next) {
		for (struct insn *insn = block->first; insn; insn = insn->next) {
			for (unsigned int i = 0; i < insn->nr_defs; i++) {
				int reg = insn->defs[i];

				vreg_of(f, reg)->def = is_defined[reg] || !is_virtual(reg) ? NULL :
											     insn;
				is_defined[reg] = true;
			}
		}
	}
	g_free(is_defined);
}

struct block *block_new(struct function *f)
{
	struct block *block = g_new0(struct block, 1);

	block->label = label_new(f->program);
	block->predecessors = g_ptr_array_new();
	*(f->blocks ? &f->last_block->next : &f->blocks) = block;
	f->last_block = block;
	f->nr_blocks++;
	return block;
}

void block_add_successor(struct block *block, struct block *successor)
{
	block->successors = g_renew(struct block *, block->successors, block->nr_successors + 1);
	block->successors[block->nr_successors++] = successor;
}
