// SPDX-License-Identifier: MIT
/* Comparisons, as truth values, as jumps, and as choices between values. */
/* checkpatch-ignore: REPEATED_WORD, for a parameter that has the name of its structure */
#include "tools/dpu-cc/select/select.h"

/* The signed bits of the number that a subtraction can take, when it jumps and when not. */
#define JUMP_IMMEDIATE_BITS 11
#define IMMEDIATE_BITS 24

static const struct {
	u8 plain, exchanged, extended;
} conditions[DPU_NR_CONDITIONS] = {
	[DPU_CC_Z] = { LLVMIntEQ, DPU_CC_Z, DPU_CC_XZ },
	[DPU_CC_NZ] = { LLVMIntNE, DPU_CC_NZ, DPU_CC_XNZ },
	[DPU_CC_LTU] = { LLVMIntULT, DPU_CC_GTU, DPU_CC_LTU },
	[DPU_CC_GEU] = { LLVMIntUGE, DPU_CC_LEU, DPU_CC_GEU },
	[DPU_CC_LEU] = { LLVMIntULE, DPU_CC_GEU, DPU_CC_XLEU },
	[DPU_CC_GTU] = { LLVMIntUGT, DPU_CC_LTU, DPU_CC_XGTU },
	[DPU_CC_LTS] = { LLVMIntSLT, DPU_CC_GTS, DPU_CC_LTS },
	[DPU_CC_GES] = { LLVMIntSGE, DPU_CC_LES, DPU_CC_GES },
	[DPU_CC_LES] = { LLVMIntSLE, DPU_CC_GES, DPU_CC_XLES },
	[DPU_CC_GTS] = { LLVMIntSGT, DPU_CC_LTS, DPU_CC_XGTS },
};

struct test test_word(enum dpu_condition condition, struct operand a, struct operand b)
{
	return (struct test){ condition, word_value(a), word_value(b) };
}

static struct test exchange(struct test test)
{
	return (struct test){ conditions[test.condition].exchanged, test.b, test.a };
}

static bool is_all(struct value value, s32 word)
{
	for (unsigned int i = 0; i < value.nr_words; i++)
		if (!equals(value.words[i], word))
			return false;
	return true;
}

static bool has_sign_extension(const struct selector *s, struct value value)
{
	return known_bits(s, value.words[value.nr_words - 1], true) <= value.bits % WORD_BITS;
}

/* Extending both sides with the sign keeps their unsigned order too. */
struct test comparison(struct selector *s, LLVMIntPredicate predicate, struct value a,
		       struct value b)
{
	bool is_signed = predicate >= LLVMIntSGT ||
			 (has_sign_extension(s, a) && has_sign_extension(s, b));
	struct test test = { .a = resize(s, a, a.bits, is_signed),
			     .b = resize(s, b, b.bits, is_signed) };
	struct operand differences = number(0);
	unsigned int last = a.nr_words - 1;

	while (conditions[test.condition].plain != predicate)
		test.condition++;
	if ((predicate == LLVMIntSLT && is_all(test.b, 0)) ||
	    (predicate == LLVMIntSGT && is_all(test.b, -1)))
		return test_word(test.condition, test.a.words[last], test.b.words[last]);
	if (predicate > LLVMIntNE || !last || (last == 1 && !is_all(test.b, 0)))
		return test;
	for (unsigned int i = 0; i <= last; i++)
		differences = compute(s, DPU_OP_OR, differences,
				      compute(s, DPU_OP_XOR, test.a.words[i], test.b.words[i]));
	return test_word(test.condition, differences, number(0));
}

static bool is_better_exchanged(struct test test)
{
	struct operand a = test.a.words[0], b = test.b.words[0];

	/* The zero flag reaches back only one word. */
	if (test.a.nr_words > 2)
		return conditions[test.condition].extended != test.condition;
	return b.kind == OPERAND_REGISTER && (is_number(a) || is_constant_reg(b.reg));
}

/* Emits all but the last instruction of the subtraction, and returns that. */
static struct insn *start_test(struct selector *s, struct test test, unsigned int immediate_bits)
{
	g_autofree struct insn **chain = g_new(struct insn *, test.a.nr_words);
	unsigned int last = test.a.nr_words - 1;

	if (is_better_exchanged(test))
		test = exchange(test);
	for (unsigned int i = 0; i <= last; i++) {
		struct operand b = test.b.words[i];

		chain[i] = insn_new(i ? DPU_OP_SUBC : DPU_OP_SUB);
		chain[i]->reads_flags = i;
		chain[i]->feeds_flags = i < last;
		insn_use(chain[i], first_source(s, test.a.words[i]));
		insn_source(chain[i], fits(b, i < last ? IMMEDIATE_BITS : immediate_bits) ?
					      b :
					      in_reg(second_source(s, b)));
	}
	for (unsigned int i = 0; i < last; i++)
		emit(s, chain[i]);
	chain[last]->condition = last ? conditions[test.condition].extended : test.condition;
	return chain[last];
}

struct operand truth_of(struct selector *s, struct test test)
{
	return emit_result(s, start_test(s, test, IMMEDIATE_BITS));
}

void branch_if(struct selector *s, struct test test, struct block *yes, struct block *no)
{
	emit(s, start_test(s, test, JUMP_IMMEDIATE_BITS))->jumps = true;
	block_add_successor(s->block, yes);
	block_add_successor(s->block, no);
}

/* A jump can repeat the comparison of single words that made a truth value, at no cost. */
static struct test test_behind(const struct selector *s, struct operand truth)
{
	const struct insn *def = truth.kind == OPERAND_REGISTER ? vreg_of(s->f, truth.reg)->def :
								  NULL;

	if (!def || def->op != DPU_OP_SUB || !def->condition)
		return test_word(DPU_CC_NZ, truth, number(0));
	return test_word(def->condition, in_reg(def->uses[0]),
			 def->has_immediate ? def->immediate : in_reg(def->uses[1]));
}

static bool is_truth(LLVMValueRef value, bool truth)
{
	return LLVMIsAConstantInt(value) && LLVMConstIntGetZExtValue(value) == truth;
}

/* Takes a jump for each side of && and ||, which LLVM writes as and, or and select. */
static bool branch_in_parts(struct selector *s, LLVMValueRef condition, struct block *yes,
			    struct block *no)
{
	LLVMOpcode op = ir_opcode(condition);
	bool is_and = op == LLVMAnd ||
		      (op == LLVMSelect && is_truth(LLVMGetOperand(condition, 2), 0));
	bool is_or = op == LLVMOr ||
		     (op == LLVMSelect && is_truth(LLVMGetOperand(condition, 1), 1));
	struct block *second;

	if (op == LLVMXor && is_truth(LLVMGetOperand(condition, 1), 1)) {
		branch_on(s, LLVMGetOperand(condition, 0), no, yes);
		return true;
	}
	if ((!is_and && !is_or) || !ir_has_one_use(condition))
		return false;
	second = block_new(s->f);
	branch_on(s, LLVMGetOperand(condition, 0), is_and ? second : yes, is_and ? no : second);
	s->block = second;
	branch_on(s, LLVMGetOperand(condition, op == LLVMSelect && !is_and ? 2 : 1), yes, no);
	return true;
}

void branch_on(struct selector *s, LLVMValueRef condition, struct block *yes, struct block *no)
{
	bool is_near = LLVMIsAInstruction(condition) &&
		       LLVMGetInstructionParent(condition) == s->source;

	if (is_near && branch_in_parts(s, condition, yes, no))
		return;
	if (is_near && ir_opcode(condition) == LLVMICmp)
		branch_if(s,
			  comparison(s, LLVMGetICmpPredicate(condition),
				     operand_of(s, condition, 0), operand_of(s, condition, 1)),
			  yes, no);
	else
		branch_if(s, test_behind(s, value_of(s, condition).words[0]), yes, no);
}

/* There is no conditional move, so a choice is a jump to one of two blocks of moves. */
static struct value merge(struct selector *s, struct block *ways[2], struct value a, struct value b)
{
	struct value result = { g_new(struct operand, a.nr_words + 1), a.nr_words, a.bits };
	struct block *join = block_new(s->f);

	for (unsigned int i = 0; i < result.nr_words; i++) {
		int reg = vreg_new(s->f);

		s->block = ways[0];
		copy_to(s, reg, a.words[i]);
		s->block = ways[1];
		copy_to(s, reg, b.words[i]);
		s->block = join;
		result.words[i] = copy_of(s, reg);
		for (int is_signed = 0; is_signed < 2; is_signed++)
			set_known_bits(s, result.words[i],
				       MAX(known_bits(s, a.words[i], is_signed),
					   known_bits(s, b.words[i], is_signed)),
				       is_signed);
	}
	block_add_successor(ways[0], join);
	block_add_successor(ways[1], join);
	s->block = join;
	return result;
}

struct value choose(struct selector *s, struct test test, struct value a, struct value b)
{
	struct block *ways[] = { block_new(s->f), block_new(s->f) };

	branch_if(s, test, ways[0], ways[1]);
	return merge(s, ways, a, b);
}

void select_choice(struct selector *s, LLVMValueRef choice)
{
	struct value a = operand_of(s, choice, 1), b = operand_of(s, choice, 2);
	struct block *ways[2];

	if (a.bits == 1 && (equals(a.words[0], 1) || equals(b.words[0], 0))) {
		bool is_or = equals(a.words[0], 1);

		set_value(s, choice,
			  bitwise(s, is_or ? DPU_OP_OR : DPU_OP_AND, operand_of(s, choice, 0),
				  is_or ? b : a));
		return;
	}
	ways[0] = block_new(s->f);
	ways[1] = block_new(s->f);
	branch_on(s, LLVMGetOperand(choice, 0), ways[0], ways[1]);
	set_value(s, choice, merge(s, ways, a, b));
}
