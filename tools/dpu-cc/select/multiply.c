// SPDX-License-Identifier: MIT
/* The DPU multiplies only bytes, and does not divide. What is not short here is a call. */
/* checkpatch-ignore: LINE_SPACING, which misreads g_auto declarations */
#include "tools/dpu-cc/select/select.h"

/* The most instructions that stand in for a call, by whether the code is to be small. */
#define MAX_INLINE(s) ((s)->wants_small ? 4U : 9U)

/* A factor of one or two bytes; @nr_bytes is 0 for a longer one. Only the top byte has a sign. */
struct factor {
	struct operand word;
	unsigned int nr_bytes;
	bool is_signed;
};

/* A number as the difference of two masks, with as few bits set as can be. */
struct digits {
	u64 plus, minus;
};

static struct digits digits_of(u64 constant, unsigned int bits)
{
	struct digits digits = {};

	for (unsigned int i = 0; i < bits; i++, constant >>= 1) {
		if (constant % 4 == 3 && i + 1 < bits) {
			digits.minus |= BIT_ULL(i);
			constant++;
		} else if (constant % 2) {
			digits.plus |= BIT_ULL(i);
		}
	}
	return digits;
}

static unsigned int nr_digits(struct digits digits)
{
	return hweight64(digits.plus | digits.minus);
}

static struct value sum_of_shifts(struct selector *s, struct value a, struct digits digits)
{
	struct value sum = value_new(a.bits);
	int bit;

	dpu_for_each_bit(bit, digits.plus)
		sum = add_values(s, sum, shift(s, DPU_OP_LSL, a, number(bit)), false);
	dpu_for_each_bit(bit, digits.minus)
		sum = add_values(s, sum, shift(s, DPU_OP_LSL, a, number(bit)), true);
	return sum;
}

/* Of a product of @bits, only so many bits of a factor matter. */
static struct factor factor_of(const struct selector *s, struct operand word, unsigned int bits)
{
	unsigned int plain = DIV_ROUND_UP(MIN(known_bits(s, word, false), bits), 8);
	unsigned int with_sign = DIV_ROUND_UP(known_bits(s, word, true), 8);
	unsigned int least = MIN(plain, with_sign);

	return (struct factor){ word, least <= 2 ? least : 0, with_sign < plain };
}

static struct operand multiply_bytes(struct selector *s, struct factor a, unsigned int a_byte,
				     struct factor b, unsigned int b_byte)
{
	bool a_signed = a.is_signed && a_byte + 1 == a.nr_bytes;
	bool b_signed = b.is_signed && b_byte + 1 == b.nr_bytes;

	if (b_signed && !a_signed)
		return multiply_bytes(s, b, b_byte, a, a_byte);
	return compute(s, DPU_OP_MUL_UL_UL + 4 * (a_signed + b_signed) + 2 * a_byte + b_byte,
		       a.word, b.word);
}

static struct operand multiply_short(struct selector *s, struct factor a, struct factor b,
				     unsigned int bits)
{
	struct operand sum = number(0);

	for (unsigned int i = 0; i < a.nr_bytes; i++)
		for (unsigned int j = 0; j < b.nr_bytes && 8 * (i + j) < bits; j++)
			sum = compute(s, DPU_OP_ADD, sum,
				      compute(s, DPU_OP_LSL, multiply_bytes(s, a, i, b, j),
					      number(8 * (i + j))));
	return sum;
}

struct operand multiply_words(struct selector *s, struct operand a, struct operand b,
			      unsigned int bits)
{
	struct factor x = factor_of(s, a, bits), y = factor_of(s, b, bits);
	unsigned int cost = 2 * x.nr_bytes * y.nr_bytes - 1;
	struct digits digits = digits_of((u32)b.number, bits);

	if (is_number(a) && is_number(b))
		return number((u32)a.number * b.number);
	if (is_number(a))
		return multiply_words(s, b, a, bits);
	if (is_number(b) && nr_digits(digits) <= MIN(cost, MAX_INLINE(s) - 1) + 1)
		return sum_of_shifts(s, word_value(a), digits).words[0];
	/* The high word of a number that was extended with its sign is 0 or -1. */
	if (known_bits(s, a, true) == 1 || known_bits(s, b, true) == 1)
		return compute(s, DPU_OP_SUB, number(0), compute(s, DPU_OP_AND, a, b));
	if (cost <= MAX_INLINE(s))
		return multiply_short(s, x, y, bits);
	return call_runtime(s, "__mulsi3", WORD_BITS,
			    (struct value[]){ word_value(a), word_value(b) }, 2)
		.words[0];
}

static struct value whole_product(struct selector *s, struct operand a, struct operand b)
{
	if (known_bits(s, a, false) + known_bits(s, b, false) <= WORD_BITS)
		return resize(s, word_value(multiply_words(s, a, b, WORD_BITS)), 64, false);
	return call_runtime(s, "__umulsidi3", 64, (struct value[]){ word_value(a), word_value(b) },
			    2);
}

static struct value multiply_long_hand(struct selector *s, struct value a, struct value b)
{
	struct value sum = value_new(a.bits);

	for (unsigned int i = 0; i < a.nr_words; i++) {
		for (unsigned int j = 0; i + j < a.nr_words; j++) {
			struct value part = value_new(a.bits);

			if (i + j + 1 == a.nr_words)
				part.words[i + j] = multiply_words(s, a.words[i], b.words[j],
								   WORD_BITS);
			else
				memcpy(part.words + i + j,
				       whole_product(s, a.words[i], b.words[j]).words,
				       2 * sizeof(*part.words));
			sum = add_values(s, sum, part, false);
		}
	}
	return sum;
}

/* Whether a value of two words is its low word, extended with the sign. */
static bool is_extended(const struct selector *s, struct value value)
{
	const struct insn *def = made_by(s, value.words[1], DPU_OP_ASR);

	if (equals(value.words[1], 0))
		return known_bits(s, value.words[0], false) < WORD_BITS;
	return def && def->has_immediate && equals(def->immediate, WORD_BITS - 1) &&
	       value.words[0].kind == OPERAND_REGISTER && def->uses[0] == value.words[0].reg;
}

static bool is_constant(struct value value, u64 *constant)
{
	if (value.nr_words > 2 || !is_number(value.words[0]) ||
	    !is_number(value.words[value.nr_words - 1]))
		return false;
	*constant = (u32)value.words[0].number;
	if (value.nr_words == 2)
		*constant |= (u64)value.words[1].number << WORD_BITS;
	return true;
}

struct value multiply(struct selector *s, struct value a, struct value b)
{
	unsigned int bits = MIN(a.bits, WORD_BITS);
	struct value product;
	u64 constant;

	if (a.nr_words > 2)
		return multiply_long_hand(s, a, b);
	if (a.nr_words == 1 ||
	    (is_extended(s, a) && is_extended(s, b) &&
	     known_bits(s, a.words[0], true) + known_bits(s, b.words[0], true) <= WORD_BITS)) {
		product = word_value(multiply_words(s, a.words[0], b.words[0], bits));
		return resize(s, product, a.bits, true);
	}
	if (is_constant(b, &constant) &&
	    3 * nr_digits(digits_of(constant, a.bits)) <= MAX_INLINE(s))
		return sum_of_shifts(s, a, digits_of(constant, a.bits));
	if (known_bits(s, a.words[1], true) == 1 && known_bits(s, b.words[1], true) == 1)
		return multiply_long_hand(s, a, b);
	return call_runtime(s, "__muldi3", a.bits, (struct value[]){ a, b }, 2);
}

/* A shift rounds down, so a negative number is first raised to make it round towards zero. */
static struct value divide_by_power(struct selector *s, LLVMOpcode op, struct value a,
				    unsigned int exponent)
{
	u64 low_bits = BIT_ULL(exponent) - 1;
	struct value raised;

	if (op == LLVMUDiv)
		return shift(s, DPU_OP_LSR, a, number(exponent));
	if (op == LLVMURem)
		return bitwise(s, DPU_OP_AND, a, constant_value(a.bits, low_bits));
	raised = shift(s, DPU_OP_ASR, a, number(a.bits - 1));
	raised = add_values(s, a, shift(s, DPU_OP_LSR, raised, number(a.bits - exponent)), false);
	if (op == LLVMSDiv)
		return shift(s, DPU_OP_ASR, raised, number(exponent));
	return add_values(s, a, bitwise(s, DPU_OP_AND, raised, constant_value(a.bits, ~low_bits)),
			  true);
}

struct value divide(struct selector *s, LLVMOpcode op, struct value a, struct value b)
{
	bool is_signed = op == LLVMSDiv || op == LLVMSRem;
	unsigned int bits = a.bits, whole = a.nr_words * WORD_BITS;
	g_autofree char *name = g_strdup_printf("__%s%s%ci3", is_signed ? "" : "u",
						op == LLVMSDiv || op == LLVMUDiv ? "div" : "mod",
						a.nr_words == 1 ? 's' : 'd');
	struct value result;
	u64 constant;

	if (bits > 64)
		unsupported(s, "a division of more than 64 bits");
	a = resize(s, a, whole, is_signed);
	b = resize(s, b, whole, is_signed);
	if (is_constant(b, &constant) && hweight64(constant) == 1 && constant > 1 &&
	    constant < BIT_ULL(whole - 1))
		result = divide_by_power(s, op, a, __ffs64(constant));
	else
		result = call_runtime(s, name, whole, (struct value[]){ a, b }, 2);
	result.bits = bits;
	return result;
}
