// SPDX-License-Identifier: MIT
/* Where each kind of operand lies in an instruction, and which values it may take. */
#include "isa/form.h"

/* checkpatch-ignore: BRACKET_SPACE,SPACING, for the initialisers that the macros are parts of. */
/* clang-format off */

/* Condition codes come in groups, which keep their places from one instruction to the next. */
#define AT(code, name) [code] = 1 + DPU_CC_##name
#define TWO(code, first, second) AT(code, first), AT((code) + 1, second)
#define CODES(...) ((const u8[DPU_CONDITION_CODES]){ __VA_ARGS__ })

#define SET_ON_ZERO TWO(6, Z, NZ), TWO(10, XZ, XNZ)
#define ON_SOURCE(base) AT((base) + 1, TRUE), TWO((base) + 12, SZ, SNZ), TWO((base) + 14, SPL, SMI)
#define ON_ZERO(base) ON_SOURCE(base), TWO((base) + 2, Z, NZ), TWO((base) + 4, XZ, XNZ)
#define ON_SIGN(base) ON_ZERO(base), TWO((base) + 8, PL, MI)
#define ON_PARITY ON_SIGN(0), TWO(24, E, O), TWO(30, SE, SO)
#define ON_CARRY ON_SIGN(0), TWO(18, OV, NOV), TWO(20, C, NC), TWO(22, NC5, NC6), \
	TWO(24, NC7, NC8), TWO(26, NC9, NC10), TWO(28, NC11, NC12), TWO(30, NC13, NC14)
#define ON_ORDER(base) ON_SIGN(base), TWO((base) + 18, OV, NOV), TWO((base) + 20, LTU, GEU), \
	TWO((base) + 22, LTS, GES), TWO((base) + 24, LES, GTS), TWO((base) + 26, LEU, GTU), \
	TWO((base) + 28, XLES, XGTS), TWO((base) + 30, XLEU, XGTU)

#define BITS(high, low) { low, (high) - (low) + 1 }
#define ONE(bit) BITS(bit, bit)

#define A_BITS BITS(38, 34)
#define B_BITS BITS(33, 32), BITS(19, 17)
#define SPLIT_C_BITS BITS(45, 44), BITS(41, 39)
#define CC4 BITS(27, 24)
#define CC5 BITS(28, 24)
/* The target's bits, which extend a number when there is no jump. The top four run backwards. */
#define BACKWARDS ONE(12), ONE(13), ONE(14), ONE(15)
#define UPPER16 BITS(11, 0), BACKWARDS
#define LOW4 BITS(23, 20)
#define LOW8 BITS(19, 16), LOW4
/* The destination's bits, which extend a number when there is no destination. */
#define SPARE BITS(41, 39)

#define WRITABLE 0x00ffffffU
#define ANY 0xffffffffU

#define REGISTER(what, how, allowed, ...) \
	{ .role = ROLE_##what, .kind = DPU_OPERAND_##how, .registers = allowed, \
	  .ranges = { __VA_ARGS__ } }
#define SIGNED(what, bits, ...) \
	{ .role = ROLE_##what, .kind = DPU_OPERAND_NUMBER, .signed_bits = bits, \
	  .ranges = { __VA_ARGS__ } }
#define UNSIGNED(what, ...) SIGNED(what, 0, __VA_ARGS__)
#define CONDITION(what, codes, ...) \
	{ .role = ROLE_##what, .kind = DPU_OPERAND_CONDITION, .conditions = codes, \
	  .ranges = { __VA_ARGS__ } }

const struct dpu_field dpu_fields[NR_FIELDS] = {
	[F_ZERO]	  = REGISTER(NONE, REGISTER, BIT(DPU_REG_ZERO), { 0, 0 }),
	[F_FALSE]	  = CONDITION(NONE, CODES(AT(0, FALSE)), { 0, 0 }),

	[F_RC]		  = REGISTER(RC, REGISTER, WRITABLE, BITS(43, 39)),
	[F_RC_SPLIT]	  = REGISTER(RC, REGISTER, WRITABLE, SPLIT_C_BITS),
	[F_SC_SPLIT]	  = REGISTER(RC, BOUNDED, WRITABLE, SPLIT_C_BITS),
	[F_DC]		  = REGISTER(RC, PAIR, WRITABLE, BITS(43, 40)),
	[F_DC_SPLIT]	  = REGISTER(RC, PAIR, WRITABLE, BITS(45, 44), BITS(41, 40)),
	[F_RA]		  = REGISTER(RA, REGISTER, ANY, A_BITS),
	[F_RA_WRITABLE]	  = REGISTER(RA, REGISTER, WRITABLE, A_BITS),
	[F_RA_CONSTANT]	  = REGISTER(RA, REGISTER, ~WRITABLE, A_BITS),
	[F_RA_NOT_ZERO]	  = REGISTER(RA, REGISTER, ANY ^ BIT(DPU_REG_ZERO), A_BITS),
	[F_RA_IN_B]	  = REGISTER(RA, REGISTER, WRITABLE, B_BITS),
	[F_SA]		  = REGISTER(RA, BOUNDED, ANY, A_BITS),
	[F_SA_IN_B]	  = REGISTER(RA, BOUNDED, WRITABLE, B_BITS),
	[F_RB]		  = REGISTER(RB, REGISTER, WRITABLE, B_BITS),
	[F_SB_IN_A]	  = REGISTER(RB, BOUNDED, WRITABLE, A_BITS),
	[F_DB]		  = REGISTER(RB, PAIR, WRITABLE, BITS(33, 32), BITS(19, 18)),

	[F_IMM8]	  = SIGNED(IMMEDIATE, 8, LOW8),
	[F_IMM11]	  = SIGNED(IMMEDIATE, 11, SPARE, LOW8),
	[F_IMM12]	  = SIGNED(IMMEDIATE, 12, ONE(44), SPARE, LOW8),
	[F_IMM17]	  = SIGNED(IMMEDIATE, 17, UPPER16, LOW8),
	[F_IMM24]	  = SIGNED(IMMEDIATE, 24, UPPER16, LOW8),
	[F_IMM27]	  = SIGNED(IMMEDIATE, 27, SPARE, UPPER16, LOW8),
	[F_IMM28]	  = SIGNED(IMMEDIATE, 28, ONE(44), SPARE, UPPER16, LOW8),
	[F_IMM32]	  = UNSIGNED(IMMEDIATE, BITS(31, 24), UPPER16, LOW8),
	[F_IMM32_TO_ZERO] = UNSIGNED(IMMEDIATE, BITS(31, 24), UPPER16, ONE(39), BITS(36, 34), LOW4),
	[F_IMM32_TO_PAIR] = UNSIGNED(IMMEDIATE, BITS(31, 24), UPPER16, ONE(44), BITS(36, 34), LOW4),
	[F_ATOMIC_BIT]	  = SIGNED(IMMEDIATE, 16, SPARE, BITS(30, 26), LOW8),
	[F_STORED8]	  = SIGNED(IMMEDIATE, 8, BITS(3, 0), BITS(19, 16)),
	[F_STORED16]	  = SIGNED(IMMEDIATE, 16, BITS(11, 0), BITS(19, 16)),
	[F_DMA_LENGTH]	  = UNSIGNED(DMA_LENGTH, BITS(31, 24)),
	[F_COUNT]	  = UNSIGNED(IMMEDIATE, ONE(28), LOW4),
	[F_SHIFT]	  = UNSIGNED(SHIFT, ONE(28), LOW4),
	[F_LOAD_OFFSET]	  = SIGNED(OFFSET, 24, UPPER16, LOW8),
	[F_STORE_OFFSET]  = SIGNED(OFFSET, 24, UPPER16, ONE(24), SPARE, LOW4),
	[F_STORE_OFFSET12] = SIGNED(OFFSET, 12, BACKWARDS, ONE(24), SPARE, LOW4),
	[F_TARGET]	  = UNSIGNED(TARGET, BITS(15, 0)),
	[F_ENDIANNESS]	  = { .role = ROLE_ENDIANNESS, .kind = DPU_OPERAND_ENDIANNESS,
			      .ranges = { ONE(27) } },

	[F_SET]		  = CONDITION(SET, CODES(SET_ON_ZERO), CC4),
	[F_SET_ADD]	  = CONDITION(SET, CODES(SET_ON_ZERO), CC5),
	[F_SET_SUB]	  = CONDITION(SET, CODES(SET_ON_ZERO, ON_ORDER(32)), ONE(30), CC5),
	[F_IF_ADD]	  = CONDITION(JUMP, CODES(ON_CARRY), CC5),
	[F_IF_SUB]	  = CONDITION(JUMP, CODES(ON_ORDER(0)), ONE(30), CC5),
	[F_IF_RSUB]	  = CONDITION(JUMP, CODES(ON_ORDER(0)), CC5),
	[F_IF_LOGIC]	  = CONDITION(JUMP, CODES(ON_SIGN(0)), CC4),
	[F_IF_SHIFT]	  = CONDITION(JUMP, CODES(ON_PARITY, TWO(28, NSH32, SH32)), ONE(29), CC4),
	[F_IF_SHIFT_IMM]  = CONDITION(JUMP, CODES(ON_PARITY), ONE(29), CC4),
	[F_IF_SHIFT_ADD]  = CONDITION(JUMP, CODES(ON_SOURCE(0)), CC4),
	[F_IF_COUNT]	  = CONDITION(JUMP, CODES(ON_ZERO(0), TWO(8, MAX, NMAX)), CC4),
	[F_IF_MUL]	  = CONDITION(JUMP, CODES(ON_ZERO(0), TWO(30, SMALL, LARGE)), CC5),
	[F_IF_DIV_STEP]	  = CONDITION(JUMP, CODES(AT(0, FALSE), ON_SOURCE(0)), CC4),
	[F_IF_RUN]	  = CONDITION(JUMP, CODES(AT(0, FALSE), ON_ZERO(0)), CC4),
	[F_IF_MOVD]	  = CONDITION(JUMP, CODES(TWO(0, FALSE, TRUE)), CC4),
	[F_IF_TIME]	  = CONDITION(JUMP, CODES(AT(1, TRUE)), CC4),
	[F_IF_ACQUIRE]	  = CONDITION(JUMP, CODES(AT(1, TRUE), TWO(2, Z, NZ)), BITS(25, 24)),
	[F_IF_RELEASE]	  = CONDITION(JUMP, CODES(AT(0, NZ)), BITS(25, 24)),
};

/* clang-format on */

static unsigned int field_width(const struct dpu_field *field)
{
	unsigned int width = 0;

	for (const struct dpu_bit_range *range = field->ranges; range->width; range++)
		width += range->width;
	return width;
}

static u64 gather(const struct dpu_field *field, u64 word)
{
	u64 bits = 0;

	for (const struct dpu_bit_range *range = field->ranges; range->width; range++)
		bits = bits << range->width | (word >> range->low & (BIT_ULL(range->width) - 1));
	return bits;
}

static u64 scatter(const struct dpu_field *field, u64 bits)
{
	unsigned int left = field_width(field);
	u64 word = 0;

	for (const struct dpu_bit_range *range = field->ranges; range->width; range++) {
		left -= range->width;
		word |= (bits >> left & (BIT_ULL(range->width) - 1)) << range->low;
	}
	return word;
}

void dpu_field_limits(const struct dpu_field *field, s64 *least, s64 *greatest)
{
	*least = field->signed_bits ? -(s64)BIT_ULL(field->signed_bits - 1) : 0;
	*greatest = field->signed_bits ? ~*least : (s64)BIT_ULL(field_width(field)) - 1;
}

static bool holds_number(const struct dpu_field *field, s64 value)
{
	s64 least, greatest;

	dpu_field_limits(field, &least, &greatest);
	return value >= least && value <= greatest;
}

bool dpu_field_read(const struct dpu_field *field, u64 word, s64 *value)
{
	u64 bits = gather(field, word), sign;

	*value = bits;
	if (field->conditions) {
		*value = field->conditions[bits] - 1;
		return *value >= 0;
	}
	if (field->registers) {
		if (!field->ranges[0].width)
			*value = __ffs64(field->registers);
		if (field->kind == DPU_OPERAND_PAIR)
			*value *= 2;
		return field->registers & BIT(*value);
	}
	if (!field->signed_bits)
		return true;
	sign = BIT_ULL(field_width(field) - 1);
	*value = (s64)(bits ^ sign) - (s64)sign;
	return holds_number(field, *value);
}

bool dpu_field_write(const struct dpu_field *field, s64 value, u64 *word)
{
	if (field->conditions) {
		const u8 *code = memchr(field->conditions, value + 1, DPU_CONDITION_CODES);

		if (!code)
			return false;
		value = code - field->conditions;
	} else if (field->registers) {
		if (!(field->registers & BIT(value)))
			return false;
		if (field->kind == DPU_OPERAND_PAIR)
			value /= 2;
	} else if (!holds_number(field, value)) {
		return false;
	}
	*word |= scatter(field, value);
	return true;
}
