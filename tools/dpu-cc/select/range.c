// SPDX-License-Identifier: MIT
/* What is known of a word's high bits. It saves extensions, and picks the shortest product. */
#include "tools/dpu-cc/select/select.h"

/* Enough for the number of any thread. */
#define ID_BITS 5

static unsigned int length_of(u32 word)
{
	return word ? g_bit_storage(word) : 0;
}

unsigned int known_bits(const struct selector *s, struct operand word, bool is_signed)
{
	const struct vreg *vreg;

	if (is_number(word))
		return is_signed ? length_of(word.number ^ word.number >> 31) + 1 :
				   length_of(word.number);
	if (word.kind != OPERAND_REGISTER)
		return WORD_BITS;
	if (word.reg >= DPU_REG_ID && word.reg <= DPU_REG_ID8)
		return ID_BITS + word.reg - DPU_REG_ID + is_signed;
	vreg = vreg_of(s->f, word.reg);
	if (is_signed)
		return WORD_BITS - MAX(vreg->spare_signs, vreg->leading_zeros - 1);
	return WORD_BITS - vreg->leading_zeros;
}

void set_known_bits(struct selector *s, struct operand word, unsigned int bits, bool is_signed)
{
	struct vreg *vreg = vreg_of(s->f, word.reg);

	*(is_signed ? &vreg->spare_signs : &vreg->leading_zeros) = WORD_BITS -
								   CLAMP(bits, 1, WORD_BITS);
}

static unsigned int unsigned_bits(const struct insn *insn, int a, int b)
{
	int count = insn->has_immediate ? insn->immediate.number : 0;

	switch (insn->op) {
	case DPU_OP_LBU:
	case DPU_OP_EXTUB:
		return 8;
	case DPU_OP_LHU:
	case DPU_OP_EXTUH:
	case DPU_OP_MUL_UL_UL ... DPU_OP_MUL_UH_UH:
		return 16;
	case DPU_OP_CLZ ... DPU_OP_CAO:
		return 6;
	case DPU_OP_AND:
		return MIN(a, b);
	case DPU_OP_OR:
	case DPU_OP_XOR:
		return MAX(a, b);
	case DPU_OP_ADD:
		return MAX(a, b) + 1;
	case DPU_OP_LSL:
		return insn->has_immediate ? a + count : WORD_BITS;
	case DPU_OP_LSL_ADD:
		return MAX(a + insn->shift, b) + (b > insn->shift);
	case DPU_OP_LSR:
		return MAX(a - count, 0);
	case DPU_OP_ASR:
		return a < WORD_BITS ? MAX(a - count, 0) : a;
	default:
		return WORD_BITS;
	}
}

static unsigned int signed_bits(const struct insn *insn, int a, int b)
{
	switch (insn->op) {
	case DPU_OP_LBS:
	case DPU_OP_EXTSB:
		return 8;
	case DPU_OP_LHS:
	case DPU_OP_EXTSH:
	case DPU_OP_MUL_SL_UL ... DPU_OP_MUL_SH_SH:
		return 16;
	case DPU_OP_AND:
	case DPU_OP_OR:
	case DPU_OP_XOR:
		return MAX(a, b);
	case DPU_OP_ADD:
	case DPU_OP_SUB:
	case DPU_OP_RSUB:
		return MAX(a, b) + 1;
	case DPU_OP_ASR:
		return MAX(a - (insn->has_immediate ? insn->immediate.number : 0), 1);
	default:
		return WORD_BITS;
	}
}

void deduce_known_bits(struct selector *s, const struct insn *insn)
{
	struct operand result = in_reg(insn->defs[0]), a = in_reg(insn->uses[0]);
	struct operand b = insn->nr_uses > 1 ? in_reg(insn->uses[1]) : insn->immediate;

	if (insn->condition) {
		set_known_bits(s, result, 1, false);
		return;
	}
	set_known_bits(s, result,
		       unsigned_bits(insn, known_bits(s, a, false), known_bits(s, b, false)),
		       false);
	set_known_bits(s, result, signed_bits(insn, known_bits(s, a, true), known_bits(s, b, true)),
		       true);
}
