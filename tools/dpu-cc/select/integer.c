// SPDX-License-Identifier: MIT
/* Sums, logic and shifts of integers of any width. */
/* checkpatch-ignore: LINE_SPACING, which misreads g_auto declarations */
/* checkpatch-ignore: REPEATED_WORD, for a parameter that has the name of its structure */
#include "tools/dpu-cc/select/select.h"

struct value resize(struct selector *s, struct value value, unsigned int bits, bool is_signed)
{
	struct value result = value_new(bits);
	unsigned int last = value.nr_words - 1;

	memcpy(result.words, value.words,
	       MIN(value.nr_words, result.nr_words) * sizeof(*value.words));
	if (bits < value.bits)
		return result;
	result.words[last] = extend_word(s, value.words[last], value.bits - last * WORD_BITS,
					 is_signed);
	for (unsigned int i = last + 1; is_signed && i < result.nr_words; i++)
		result.words[i] = compute(s, DPU_OP_ASR, result.words[i - 1],
					  number(WORD_BITS - 1));
	return result;
}

struct value add_values(struct selector *s, struct value a, struct value b, bool subtracts)
{
	unsigned int op = subtracts ? DPU_OP_SUB : DPU_OP_ADD, first = 0, last = a.nr_words - 1;
	g_autofree struct insn **chain = g_new(struct insn *, a.nr_words);
	struct value sum = value_new(a.bits);

	/* Nothing is carried out of these words. */
	while (first <= last && (first == last || equals(b.words[first], 0) ||
				 (!subtracts && equals(a.words[first], 0)))) {
		sum.words[first] = compute(s, op, a.words[first], b.words[first]);
		first++;
	}
	/* Moves change the flags, so all constants are loaded before the chain starts. */
	for (unsigned int i = first; i <= last; i++)
		chain[i] = operation_new(s, op + (i > first), a.words[i], b.words[i]);
	for (unsigned int i = first; i <= last; i++) {
		chain[i]->reads_flags = i > first;
		chain[i]->feeds_flags = i < last;
		sum.words[i] = emit_result(s, chain[i]);
	}
	return sum;
}

struct value bitwise(struct selector *s, unsigned int op, struct value a, struct value b)
{
	struct value result = value_new(a.bits);

	/* A mask may as well clear the spare bits. */
	if (op == DPU_OP_AND && is_number(b.words[b.nr_words - 1]))
		b = resize(s, b, b.bits, false);
	for (unsigned int i = 0; i < result.nr_words; i++)
		result.words[i] = compute(s, op, a.words[i], b.words[i]);
	return result;
}

static struct value shift_left_by(struct selector *s, struct value value, unsigned int count)
{
	unsigned int words = count / WORD_BITS, bits = count % WORD_BITS;
	struct value result = value_new(value.bits);

	for (unsigned int i = words; i < value.nr_words; i++) {
		result.words[i] = compute(s, DPU_OP_LSL, value.words[i - words], number(bits));
		if (i > words && bits)
			result.words[i] = compute(s, DPU_OP_ADD, result.words[i],
						  compute(s, DPU_OP_LSR, value.words[i - words - 1],
							  number(WORD_BITS - bits)));
	}
	return result;
}

static struct value shift_right_by(struct selector *s, unsigned int op, struct value value,
				   unsigned int count)
{
	unsigned int words = count / WORD_BITS, bits = count % WORD_BITS, last = value.nr_words - 1;
	struct value result = value_new(value.bits);

	for (unsigned int i = 0, from = words; i <= last; i++, from++) {
		if (from > last && op == DPU_OP_ASR)
			result.words[i] = compute(s, op, value.words[last], number(WORD_BITS - 1));
		else if (from <= last)
			result.words[i] = compute(s, from == last ? op : DPU_OP_LSR,
						  value.words[from], number(bits));
		if (from < last && bits)
			result.words[i] = compute(s, DPU_OP_ADD, result.words[i],
						  compute(s, DPU_OP_LSL, value.words[from + 1],
							  number(WORD_BITS - bits)));
	}
	return result;
}

static struct value shift_by(struct selector *s, unsigned int op, struct value value,
			     unsigned int count)
{
	return op == DPU_OP_LSL ? shift_left_by(s, value, count) :
				  shift_right_by(s, op, value, count);
}

/* Shifts by the low five bits of @count. */
static struct value shift_within_words(struct selector *s, unsigned int op, struct value value,
				       struct operand count)
{
	struct value result = value_new(value.bits);
	unsigned int last = value.nr_words - 1;
	bool is_left = op == DPU_OP_LSL;

	for (unsigned int i = 0; i <= last; i++) {
		result.words[i] = compute(s, is_left || i == last ? op : DPU_OP_LSR, value.words[i],
					  count);
		if (i != (is_left ? 0 : last))
			result.words[i] = compute(s, DPU_OP_OR, result.words[i],
						  compute(s, is_left ? DPU_OP_LSLX : DPU_OP_LSRX,
							  value.words[is_left ? i - 1 : i + 1],
							  count));
	}
	return result;
}

struct value shift(struct selector *s, unsigned int op, struct value value, struct operand count)
{
	if (op != DPU_OP_LSL)
		value = resize(s, value, value.bits, op == DPU_OP_ASR);
	if (is_number(count))
		return shift_by(s, op, value, count.number);
	value = shift_within_words(s, op, value, count);
	for (unsigned int step = WORD_BITS; step < value.bits; step *= 2) {
		struct operand bit = compute(s, DPU_OP_AND, count, number(step));

		if (!equals(bit, 0))
			value = choose(s, test_word(DPU_CC_NZ, bit, number(0)),
				       shift_by(s, op, value, step), value);
	}
	return value;
}

/* @op is CLZ or CAO. */
struct value count_bits(struct selector *s, unsigned int op, struct value value)
{
	struct value result = value_new(value.bits);
	struct operand count;

	value = resize(s, value, value.bits, false);
	count = compute_unary(s, op, value.words[0]);
	for (unsigned int i = 1; i < value.nr_words; i++) {
		struct operand own = compute_unary(s, op, value.words[i]);

		count = compute(s, DPU_OP_ADD, count, op == DPU_OP_CAO ? own : number(WORD_BITS));
		if (op == DPU_OP_CLZ)
			count = choose(s, test_word(DPU_CC_Z, value.words[i], number(0)),
				       word_value(count), word_value(own))
					.words[0];
	}
	if (op == DPU_OP_CLZ)
		count = compute(s, DPU_OP_SUB, count, number(-value.bits % WORD_BITS));
	result.words[0] = count;
	return result;
}
