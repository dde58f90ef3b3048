// SPDX-License-Identifier: MIT
/* The ways out of a block. */
/* checkpatch-ignore: SPACING, which misreads g_auto declarations */
#include "tools/dpu-cc/runtime/include/dpufault.h"
#include "tools/dpu-cc/select/select.h"

/* Up to so many cases are tried one by one. */
#define MAX_SEQUENCE 3
/* A table needs so many cases, and may have so many entries for each. */
#define MIN_TABLE_CASES 5
#define MAX_TABLE_SPREAD 3

struct arm {
	s32 number;
	struct block *block;
};

struct block *edge_to(struct selector *s, LLVMBasicBlockRef to)
{
	struct block *from = s->block, *edge = block_new(s->f);

	s->block = edge;
	feed_phis(s, to);
	block_add_successor(s->block, block_of(s, to));
	s->block = from;
	return edge;
}

void emit_fault(struct selector *s, unsigned int code)
{
	insn_source(emit(s, insn_new(DPU_OP_FAULT)), number(code));
}

static void add_target(struct selector *s, struct block *target)
{
	target->is_entered_by_address = true;
	block_add_successor(s->block, target);
}

/* The table is a row of jumps that follows the instruction, one for each successor. */
static void jump_through_table(struct selector *s, struct operand word, const struct arm *arms,
			       unsigned int count, struct block *otherwise)
{
	struct operand index = compute(s, DPU_OP_SUB, word, number(arms->number));
	u32 last = (u32)arms[count - 1].number - arms->number;
	struct block *inside = block_new(s->f);
	struct insn *jump = insn_new(OP_JUMP);

	branch_if(s, test_word(DPU_CC_GTU, index, number(last)), otherwise, inside);
	s->block = inside;
	insn_use(jump, first_source(s, index));
	emit(s, jump)->has_table = true;
	for (u32 i = 0, first = arms->number; i <= last; i++)
		block_add_successor(inside,
				    (u32)arms->number == first + i ? arms++->block : otherwise);
}

static void search_arms(struct selector *s, struct operand word, const struct arm *arms,
			unsigned int count, struct block *otherwise)
{
	unsigned int half = count / 2;
	struct block *rest, *upper;

	if (!count) {
		block_add_successor(s->block, otherwise);
		return;
	}
	if (count >= MIN_TABLE_CASES &&
	    (u32)arms[count - 1].number - arms->number < count * MAX_TABLE_SPREAD) {
		jump_through_table(s, word, arms, count, otherwise);
		return;
	}
	rest = block_new(s->f);
	if (count <= MAX_SEQUENCE) {
		branch_if(s, test_word(DPU_CC_Z, word, number(arms->number)), arms->block, rest);
		s->block = rest;
		search_arms(s, word, arms + 1, count - 1, otherwise);
		return;
	}
	upper = block_new(s->f);
	branch_if(s, test_word(DPU_CC_LTS, word, number(arms[half].number)), rest, upper);
	s->block = rest;
	search_arms(s, word, arms, half, otherwise);
	s->block = upper;
	search_arms(s, word, arms + half, count - half, otherwise);
}

static gint by_number(gconstpointer left, gconstpointer right)
{
	const struct arm *a = left, *b = right;

	return (a->number > b->number) - (a->number < b->number);
}

static struct block *shared_edge_to(struct selector *s, GHashTable *edges, LLVMBasicBlockRef to)
{
	if (!g_hash_table_contains(edges, to))
		g_hash_table_insert(edges, to, edge_to(s, to));
	return g_hash_table_lookup(edges, to);
}

static void select_switch(struct selector *s, LLVMValueRef instruction)
{
	g_autoptr(GArray) arms = g_array_new(false, false, sizeof(struct arm));
	g_autoptr(GHashTable) edges = g_hash_table_new(NULL, NULL);
	struct value value = operand_of(s, instruction, 0);

	value = resize(s, value, value.bits, false);
	for (unsigned int i = 1; i < LLVMGetNumSuccessors(instruction); i++) {
		struct value constant = resize(s, operand_of(s, instruction, 2 * i), value.bits,
					       false);
		struct arm arm = { constant.words[0].number,
				   shared_edge_to(s, edges, LLVMGetSuccessor(instruction, i)) };

		if (value.nr_words == 1) {
			g_array_append_val(arms, arm);
		} else {
			struct block *rest = block_new(s->f);

			branch_if(s, comparison(s, LLVMIntEQ, value, constant), arm.block, rest);
			s->block = rest;
		}
	}
	g_array_sort(arms, by_number);
	search_arms(s, value.words[0], (struct arm *)arms->data, arms->len,
		    shared_edge_to(s, edges, LLVMGetSwitchDefaultDest(instruction)));
}

static void select_computed_goto(struct selector *s, LLVMValueRef instruction)
{
	struct insn *jump = insn_new(OP_JUMP);

	for (unsigned int i = 0; i < LLVMGetNumSuccessors(instruction); i++)
		feed_phis(s, LLVMGetSuccessor(instruction, i));
	insn_use(jump, first_source(s, word_of(s, instruction, 0)));
	emit(s, jump);
	for (unsigned int i = 0; i < LLVMGetNumSuccessors(instruction); i++)
		add_target(s, block_of(s, LLVMGetSuccessor(instruction, i)));
}

void select_terminator(struct selector *s, LLVMValueRef terminator)
{
	const struct insn *last = s->block->last;

	switch (ir_opcode(terminator)) {
	case LLVMRet:
		select_return(s, terminator);
		break;
	case LLVMBr:
		if (LLVMIsConditional(terminator)) {
			struct block *yes = edge_to(s, LLVMGetSuccessor(terminator, 0));
			struct block *no = edge_to(s, LLVMGetSuccessor(terminator, 1));

			branch_on(s, LLVMGetCondition(terminator), yes, no);
		} else {
			feed_phis(s, LLVMGetSuccessor(terminator, 0));
			block_add_successor(s->block, block_of(s, LLVMGetSuccessor(terminator, 0)));
		}
		break;
	case LLVMSwitch:
		select_switch(s, terminator);
		break;
	case LLVMIndirectBr:
		select_computed_goto(s, terminator);
		break;
	case LLVMUnreachable:
		/* Undefined behaviour is easier to find if it does not run on into other code. */
		if (!s->f->is_naked &&
		    (!last || (last->op != DPU_OP_CALL && last->op != DPU_OP_FAULT)))
			emit_fault(s, __FAULT_HALT__);
		break;
	default:
		unsupported(s, "unwinding the stack");
	}
}
