// SPDX-License-Identifier: MIT
/* Operations on one word, each in the form that needs the fewest instructions. */
#include "tools/dpu-cc/select/select.h"

struct insn *emit(struct selector *s, struct insn *insn)
{
	insn->location = s->location;
	insn_insert(insn, s->block, NULL);
	return insn;
}

struct operand emit_result(struct selector *s, struct insn *insn)
{
	int reg = vreg_new(s->f);

	insn_def(emit(s, insn), reg);
	vreg_of(s->f, reg)->def = insn;
	deduce_known_bits(s, insn);
	return in_reg(reg);
}

const struct insn *made_by(const struct selector *s, struct operand word, unsigned int op)
{
	const struct insn *def;

	if (word.kind != OPERAND_REGISTER)
		return NULL;
	def = vreg_of(s->f, word.reg)->def;
	return def && def->op == op && is_pure(def) && !def->condition ? def : NULL;
}

void copy_to(struct selector *s, int reg, struct operand word)
{
	if (word.kind == OPERAND_LOCAL)
		emit(s, load_new(DPU_OP_ADD, reg, s->f->frame.base, word));
	else
		emit(s, move_new(reg, word));
}

struct operand copy_of(struct selector *s, int reg)
{
	int copy = vreg_new(s->f);

	copy_to(s, copy, in_reg(reg));
	return in_reg(copy);
}

int second_source(struct selector *s, struct operand word)
{
	int reg;

	if (word.kind == OPERAND_REGISTER && !is_constant_reg(word.reg))
		return word.reg;
	reg = vreg_new(s->f);
	copy_to(s, reg, word);
	set_known_bits(s, in_reg(reg), known_bits(s, word, false), false);
	set_known_bits(s, in_reg(reg), known_bits(s, word, true), true);
	return reg;
}

int first_source(struct selector *s, struct operand word)
{
	static const s32 constants[] = { 0, 1, -1, INT32_MIN };

	for (size_t i = 0; i < ARRAY_SIZE(constants); i++)
		if (equals(word, constants[i]))
			return DPU_REG_ZERO + i;
	return word.kind == OPERAND_REGISTER ? word.reg : second_source(s, word);
}

int pair_new(struct selector *s)
{
	int low = vreg_new(s->f);

	make_partners(s->f, low, vreg_new(s->f));
	return low;
}

int pair_of(struct selector *s, const struct operand *words)
{
	int low = pair_new(s);

	copy_to(s, low, words[0]);
	copy_to(s, low + 1, words[1]);
	return low;
}

static bool is_shift(unsigned int op)
{
	return op >= DPU_OP_LSL && op <= DPU_OP_ROR;
}

static bool commutes(unsigned int op)
{
	return op == DPU_OP_ADD || op == DPU_OP_ADDC || op == DPU_OP_AND || op == DPU_OP_OR ||
	       op == DPU_OP_XOR;
}

static bool takes_immediate(unsigned int op, int a, struct operand b)
{
	if (b.kind != OPERAND_CONSTANT || op >= DPU_OP_LSL_ADD)
		return false;
	if (is_shift(op))
		return is_number(b);
	return fits(b, 24) || op == DPU_OP_RSUB || op == DPU_OP_RSUBC ||
	       (commutes(op) && !(op == DPU_OP_AND && is_constant_reg(a)));
}

/* Those that are best as the first source come first. */
static int rank_of(struct operand word)
{
	if (word.kind == OPERAND_REGISTER)
		return !is_constant_reg(word.reg);
	return word.kind == OPERAND_LOCAL ? 2 : word.symbol ? 3 : 4;
}

static void put_in_order(struct operand *a, struct operand *b)
{
	struct operand first = *a;

	if (rank_of(*a) <= rank_of(*b))
		return;
	*a = *b;
	*b = first;
}

/* The instruction has no result and is not emitted, but what its sources need is. */
struct insn *operation_new(struct selector *s, unsigned int op, struct operand a, struct operand b)
{
	struct insn *insn;

	if ((op == DPU_OP_SUB || op == DPU_OP_SUBC) && a.kind == OPERAND_CONSTANT)
		return operation_new(s, op == DPU_OP_SUB ? DPU_OP_RSUB : DPU_OP_RSUBC, b, a);
	if (commutes(op))
		put_in_order(&a, &b);
	insn = insn_new(op);
	insn_use(insn, first_source(s, a));
	insn_source(insn, takes_immediate(op, insn->uses[0], b) ? b : in_reg(second_source(s, b)));
	return insn;
}

static bool fold_numbers(unsigned int op, u32 a, u32 b, struct operand *result)
{
	switch (op) {
	case DPU_OP_AND:
		*result = number(a & b);
		return true;
	case DPU_OP_OR:
		*result = number(a | b);
		return true;
	case DPU_OP_XOR:
		*result = number(a ^ b);
		return true;
	case DPU_OP_LSL:
		*result = number(a << b);
		return true;
	case DPU_OP_LSR:
		*result = number(a >> b);
		return true;
	case DPU_OP_ASR:
		*result = number((s32)a >> b);
		return true;
	default:
		return false;
	}
}

/* Whether the outcome of an operation with a number needs no instruction. */
static bool fold(const struct selector *s, unsigned int op, struct operand a, u32 b,
		 struct operand *result)
{
	unsigned int bits = known_bits(s, a, false);
	u32 possible = BIT_ULL(bits) - 1;

	if (is_number(a) && fold_numbers(op, a.number, b, result))
		return true;
	*result = a;
	switch (op) {
	case DPU_OP_AND:
		if (!(b & possible))
			*result = number(0);
		return !(b & possible) || (b & possible) == possible;
	case DPU_OP_LSL:
		if (a.kind != OPERAND_REGISTER || a.reg < DPU_REG_ID || a.reg + b > DPU_REG_ID8)
			return !b;
		result->reg += b;
		return true;
	case DPU_OP_LSR:
	case DPU_OP_ASR:
		if (b >= bits)
			*result = number(0);
		return !b || b >= bits || (op == DPU_OP_ASR && known_bits(s, a, true) == 1);
	default:
		return !b && (op == DPU_OP_OR || op == DPU_OP_XOR);
	}
}

static struct operand offset_by(struct operand constant, s32 offset)
{
	constant.number += (u32)offset;
	return constant;
}

/* @immediate may be the offset of a local. */
static struct operand add_immediate(struct selector *s, struct operand a, struct operand immediate)
{
	const struct insn *sum = made_by(s, a, DPU_OP_ADD);
	struct insn *insn;

	if (sum && sum->has_immediate && (is_number(immediate) || is_number(sum->immediate))) {
		a = in_reg(sum->uses[0]);
		immediate = is_number(immediate) ? offset_by(sum->immediate, immediate.number) :
						   offset_by(immediate, sum->immediate.number);
	}
	if (equals(immediate, 0))
		return a;
	insn = insn_new(DPU_OP_ADD);
	insn_use(insn, first_source(s, a));
	insn_source(insn, immediate);
	return emit_result(s, insn);
}

/* Emits @base plus or minus @shifted as one instruction, if a constant shift made the latter. */
static bool add_shifted(struct selector *s, unsigned int op, unsigned int shift_op,
			struct operand base, struct operand shifted, struct operand *result)
{
	const struct insn *def = made_by(s, shifted, shift_op);
	struct insn *insn;

	if (!def || !def->has_immediate || base.kind != OPERAND_REGISTER ||
	    is_constant_reg(base.reg))
		return false;
	insn = insn_new(op);
	insn_use(insn, def->uses[0]);
	insn_use(insn, base.reg);
	insn->shift = def->immediate.number;
	*result = emit_result(s, insn);
	return true;
}

static struct operand add(struct selector *s, struct operand a, struct operand b)
{
	struct operand result;

	put_in_order(&a, &b);
	if (is_number(b) && a.kind != OPERAND_REGISTER)
		return offset_by(a, b.number);
	/* The constant comes last, where a load or a store can take it. */
	if (b.kind == OPERAND_LOCAL)
		return add_immediate(s,
				     add(s, in_reg(first_source(s, a)), in_reg(s->f->frame.base)),
				     b);
	if (b.kind == OPERAND_CONSTANT)
		return add_immediate(s, a, b);
	if (add_shifted(s, DPU_OP_LSL_ADD, DPU_OP_LSL, a, b, &result) ||
	    add_shifted(s, DPU_OP_LSL_ADD, DPU_OP_LSL, b, a, &result) ||
	    add_shifted(s, DPU_OP_LSR_ADD, DPU_OP_LSR, a, b, &result) ||
	    add_shifted(s, DPU_OP_LSR_ADD, DPU_OP_LSR, b, a, &result))
		return result;
	return emit_result(s, operation_new(s, DPU_OP_ADD, a, b));
}

/* Whether @high is shifted clear of @low, so that adding them is the same as or. */
static bool lies_above(const struct selector *s, struct operand high, struct operand low)
{
	const struct insn *def = made_by(s, high, DPU_OP_LSL);

	return def && def->has_immediate && (u32)def->immediate.number >= known_bits(s, low, false);
}

static const struct insn *complement_in(const struct selector *s, struct operand word)
{
	const struct insn *def = made_by(s, word, DPU_OP_XOR);

	return def && def->has_immediate && equals(def->immediate, -1) ? def : NULL;
}

struct operand compute(struct selector *s, unsigned int op, struct operand a, struct operand b)
{
	struct operand result;

	if (op == DPU_OP_SUB && is_number(b))
		return add(s, a, number(-(u32)b.number));
	if (op == DPU_OP_ADD || (op == DPU_OP_OR && (lies_above(s, a, b) || lies_above(s, b, a))))
		return add(s, a, b);
	if (commutes(op))
		put_in_order(&a, &b);
	if (is_shift(op) && is_number(b))
		b.number &= WORD_BITS - 1;
	if (is_shift(op) && equals(a, 0))
		return a;
	if ((is_number(b) && fold(s, op, a, b.number, &result)) ||
	    (op == DPU_OP_SUB && add_shifted(s, DPU_OP_LSL_SUB, DPU_OP_LSL, a, b, &result)))
		return result;
	if ((op == DPU_OP_AND || op == DPU_OP_OR) && b.kind == OPERAND_REGISTER &&
	    (complement_in(s, a) || complement_in(s, b))) {
		const struct insn *complement = complement_in(s, a);

		return compute(s, op == DPU_OP_AND ? DPU_OP_ANDN : DPU_OP_ORN,
			       in_reg((complement ?: complement_in(s, b))->uses[0]),
			       complement ? b : a);
	}
	return emit_result(s, operation_new(s, op, a, b));
}

struct operand compute_unary(struct selector *s, unsigned int op, struct operand a)
{
	struct insn *insn = insn_new(op);

	insn_use(insn, first_source(s, a));
	return emit_result(s, insn);
}

struct operand extend_word(struct selector *s, struct operand word, unsigned int bits,
			   bool is_signed)
{
	struct operand spare = number(WORD_BITS - bits);

	if (known_bits(s, word, is_signed) <= bits)
		return word;
	if ((bits == 8 || bits == 16) && !is_number(word))
		return compute_unary(s, DPU_OP_EXTUB + 2 * is_signed + (bits == 16), word);
	if (!is_signed)
		return compute(s, DPU_OP_AND, word, number(BIT(bits) - 1));
	if (bits == 1 && known_bits(s, word, false) == 1)
		return compute(s, DPU_OP_SUB, number(0), word);
	return compute(s, DPU_OP_ASR, compute(s, DPU_OP_LSL, word, spare), spare);
}
