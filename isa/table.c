// SPDX-License-Identifier: MIT
/*
 * The instruction table. Its forms are a product: a shape says how the sources of a family of
 * operations are encoded, and stands for one form for each member of the family, each destination
 * of its layout, and each action that its conditions offer.
 */
#include "isa/form.h"

#define NR_DESTINATIONS (DPU_DEST_PAIR + 1)
#define MEMBER_CODE_MASK 0xfULL
/* Stands for the widest immediate that the destination and the action leave room for. */
#define F_WIDEST NR_FIELDS

/* An operation, the code that tells it from its family, and the destinations that it lacks. */
struct member {
	u8 opcode;
	u8 code;
	u8 lacks;
};

/* How one kind of destination is encoded. A layout has one for each enum dpu_destination. */
struct placement {
	u64 mask;
	u64 value;
	u8 field;
	u8 immediate;
	u8 immediate_with_jump;
};

/* A shape has a form with no condition unless it has @jump alone. @none is then 0 in the word. */
struct conditions {
	u32 none;
	u8 set;
	u8 jump;
};

struct shape {
	u64 mask;
	u64 value;
	const struct member *family;
	u8 code_shift;
	const struct placement *layout;
	struct conditions conditions;
	bool accesses_memory;
	u8 sources[3];
};

/* clang-format off */

#define OP(name, code) { DPU_OP_##name, code, 0 }
#define OP_U(name, code) { DPU_OP_##name, code, BIT(DPU_DEST_PAIR_SIGNED) }
#define OP_S(name, code) { DPU_OP_##name, code, BIT(DPU_DEST_PAIR_UNSIGNED) }
#define END { DPU_NR_OPCODES, 0, 0 }
#define FAMILY(...) ((const struct member[]){ __VA_ARGS__, END })
#define ONLY(name) FAMILY(OP(name, 0))

static const struct member adds[] = { OP(ADD, 0), OP(ADDC, 1), END };
static const struct member subs[] = { OP(SUB, 0), OP(SUBC, 1), END };
static const struct member logicals[] = {
	OP(HASH, 1), OP(XOR, 8), OP(NXOR, 9), OP(AND, 10), OP(OR, 11), OP(ANDN, 12), OP(ORN, 13),
	OP(NOR, 14), OP(NAND, 15), END
};

static const struct member shifts[] = {
	OP(ROL, 2), OP(LSL, 4), OP(LSLX, 5), OP(LSL1, 6), OP(LSL1X, 7), OP(ASR, 8), OP(ROR, 10),
	OP(LSR, 12), OP(LSRX, 13), OP(LSR1, 14), OP(LSR1X, 15), END
};

static const struct member multiplies[] = {
	OP_U(MUL_UL_UL, 0), OP_U(MUL_UL_UH, 1), OP_U(MUL_UH_UL, 2), OP_U(MUL_UH_UH, 3),
	OP_S(MUL_SL_SL, 4), OP_S(MUL_SL_SH, 5), OP_S(MUL_SH_SL, 6), OP_S(MUL_SH_SH, 7),
	OP_S(MUL_SL_UL, 8), OP_S(MUL_SL_UH, 9), OP_S(MUL_SH_UL, 10), OP_S(MUL_SH_UH, 11), END
};

static const struct member calls[] = {
	{ DPU_OP_CALL, 0, BIT(DPU_DEST_PAIR_UNSIGNED) | BIT(DPU_DEST_PAIR_SIGNED) }, END
};

static const struct member short_loads[] = {
	OP_U(LBU, 0), OP_S(LBS, 1), OP_U(LHU, 2), OP_S(LHS, 3), END
};

static const struct member stores[] = { OP(SB, 0), OP(SH, 1), OP(SW, 2), END };
static const struct member long_stores[] = { OP(SH, 1), OP(SW, 2), OP(SD, 3), END };

/* Bit 39 tells .s from .u. */
#define WIDENED(mask, value, ...) \
	[DPU_DEST_PAIR_UNSIGNED] = { (mask) | BIT_ULL(39), value, __VA_ARGS__ }, \
	[DPU_DEST_PAIR_SIGNED] = { (mask) | BIT_ULL(39), (value) | BIT_ULL(39), __VA_ARGS__ }

static const struct placement arithmetic[NR_DESTINATIONS] = {
	[DPU_DEST_NONE] = { 0xfc0000000000, 0x3c0000000000, F_ZERO, F_IMM27, F_IMM11 },
	[DPU_DEST_REGISTER] = { 0xcc0000000000, 0x0c0000000000, F_RC_SPLIT, F_IMM24, F_IMM8 },
	WIDENED(0xcc0000000000, 0x4c0000000000, F_DC_SPLIT, F_IMM24, F_IMM8),
};

static const struct placement logic[NR_DESTINATIONS] = {
	[DPU_DEST_NONE] = { 0xec0000000000, 0x8c0000000000, F_ZERO, F_IMM28, F_IMM12 },
	[DPU_DEST_REGISTER] = { 0xf00000000000, 0x800000000000, F_RC, F_IMM24, F_IMM8 },
	WIDENED(0xf00000000000, 0x900000000000, F_DC, F_IMM24, F_IMM8),
};

static const struct placement load[NR_DESTINATIONS] = {
	[DPU_DEST_REGISTER] = { .mask = BIT(29), .field = F_RC },
	WIDENED(BIT(29), BIT(29), F_DC, F_ABSENT, F_ABSENT),
};

static const struct placement widened[NR_DESTINATIONS] = {
	WIDENED(0, 0, F_DC, F_ABSENT, F_ABSENT),
};

static const struct placement to_zero[NR_DESTINATIONS] = { [DPU_DEST_NONE].field = F_ZERO };
static const struct placement to_rc[NR_DESTINATIONS] = { [DPU_DEST_REGISTER].field = F_RC };
static const struct placement to_sc[NR_DESTINATIONS] = { [DPU_DEST_REGISTER].field = F_SC_SPLIT };
static const struct placement to_dc[NR_DESTINATIONS] = { [DPU_DEST_PAIR].field = F_DC };

#define PLAIN { 0, F_ABSENT, F_ABSENT }
#define JUMP(field) { 0, F_ABSENT, field }
#define MAY_JUMP(field) { 0x0f000000, F_ABSENT, field }
#define MAY_SET(field) { 0x0f000000, F_SET, field }
#define AS_ADD { 0x1f000000, F_SET_ADD, F_IF_ADD }
#define AS_RSUB { 0x1f000000, F_SET_ADD, F_IF_RSUB }
#define AS_SUB { 0x5f000000, F_SET_SUB, F_IF_SUB }
#define AS_SHIFT(field) { 0x2f000000, F_SET, field }

/* The fixed bits; the family and where its code lies; the layout; the conditions; the sources. */
#define SHAPE(mask, value, family, code_shift, layout, conditions, ...) \
	{ mask, value, family, code_shift, layout, conditions, false, { __VA_ARGS__ } }
#define ACCESS(mask, value, family, code_shift, layout, ...) \
	{ mask, value, family, code_shift, layout, PLAIN, true, { __VA_ARGS__ } }
/* Bit 28 makes the base a bounded pointer. */
#define LOAD(mask, value, family, layout, bounded_layout) \
	ACCESS(mask, value, family, 24, layout, F_RA, F_LOAD_OFFSET), \
	ACCESS((mask) | BIT(29), (value) | BIT(28), family, 24, bounded_layout, F_SA, F_LOAD_OFFSET)
#define STORE(mask, value, family, offset, data) \
	ACCESS(mask, value, family, 25, NULL, F_RA, offset, data), \
	ACCESS(mask, (value) | BIT(28), family, 25, NULL, F_SA, offset, data)

static const struct shape shapes[] = {
	/* A 32-bit immediate leaves no room for a condition. */
	SHAPE(0xf00300000000, 0x000300000000,
	      FAMILY(OP(ADD, 0), OP(ADDC, 1), OP(XOR, 4), OP(OR, 6)),
	      44, to_rc, PLAIN, F_RA, F_IMM32),
	SHAPE(0xf00300000000, 0x200300000000, subs, 44, to_rc, PLAIN, F_IMM32, F_RA),
	SHAPE(0xf00300000000, 0x500300000000, ONLY(AND), 0, to_rc, PLAIN, F_RA_WRITABLE, F_IMM32),
	SHAPE(0xf00300000000, 0x500300000000, ONLY(AND), 0, widened, PLAIN, F_RA_CONSTANT, F_IMM32),
	SHAPE(0xff6000010000, 0x606000000000,
	      FAMILY(OP(ADD, 0), OP(ADDC, 1), OP(XOR, 4), OP(AND, 5), OP(OR, 6)),
	      40, to_zero, PLAIN, F_RA_IN_B, F_IMM32_TO_ZERO),
	SHAPE(0xff6000010000, 0x626000000000, subs, 40, to_zero, PLAIN, F_IMM32_TO_ZERO, F_RA_IN_B),
	SHAPE(0xe06000010000, 0x006000000000, FAMILY(OP(ADD, 0), OP(AND, 1), OP(OR, 2)),
	      45, widened, PLAIN, F_RA_IN_B, F_IMM32_TO_PAIR),

	SHAPE(0x0003e0000000, 0x000300000000, adds, 29, arithmetic, AS_ADD, F_RA, F_WIDEST),
	SHAPE(0x0000e0c10000, 0x000000c00000, adds, 29, arithmetic, AS_ADD, F_RA, F_RB),
	SHAPE(0x0003a0000000, 0x000380000000, subs, 29, arithmetic, AS_SUB, F_RA, F_WIDEST),
	SHAPE(0x0000a0c10000, 0x000080c00000, subs, 29, arithmetic, AS_SUB, F_RA, F_RB),
	SHAPE(0x0003e0000000, 0x000340000000, subs, 29, arithmetic, AS_RSUB, F_WIDEST, F_RA),
	SHAPE(0x0000e0c10000, 0x000040c00000, FAMILY(OP(RSUB, 0), OP(RSUBC, 1)),
	      29, arithmetic, AS_RSUB, F_RA, F_RB),
	SHAPE(0xcc03ff000000, 0x0c0310000000, ONLY(ADD), 0, to_sc, PLAIN, F_SA, F_IMM17),
	SHAPE(0xcc03bf000000, 0x0c0390000000, ONLY(SUB), 0, to_sc, PLAIN, F_SA, F_IMM17),
	SHAPE(0xcc00ffc10000, 0x0c0010c00000, FAMILY(OP(ADD, 0), OP(SUB, 1)),
	      30, to_sc, PLAIN, F_SA_IN_B, F_SB_IN_A),
	SHAPE(0x000020f10000, 0x000000000000, multiplies,
	      20, arithmetic, MAY_SET(F_IF_MUL), F_RA, F_RB),
	SHAPE(0x007f30f10000, 0x006020800000, ONLY(TIME),
	      0, arithmetic, MAY_JUMP(F_IF_TIME), F_ABSENT),
	SHAPE(0x007c30f10000, 0x006420800000, ONLY(TIME_CFG),
	      0, arithmetic, MAY_JUMP(F_IF_TIME), F_RB),

	SHAPE(0x0003f0000000, 0x000300000000, logicals,
	      28, logic, MAY_SET(F_IF_LOGIC), F_RA, F_WIDEST),
	SHAPE(0x0000f0f10000, 0x0000c0000000, logicals, 20, logic, MAY_SET(F_IF_LOGIC), F_RA, F_RB),
	SHAPE(0x0003ff000000, 0x000300000000, calls, 0, logic, PLAIN, F_RA, F_WIDEST),
	SHAPE(0x0000fff10000, 0x0000c0000000, calls, 0, logic, PLAIN, F_RA, F_RB),
	SHAPE(0x0003c00f0000, 0x000340000000, shifts,
	      16, logic, AS_SHIFT(F_IF_SHIFT_IMM), F_RA, F_COUNT),
	SHAPE(0x0000d0f10000, 0x0000d0000000, shifts, 20, logic, AS_SHIFT(F_IF_SHIFT), F_RA, F_RB),
	SHAPE(0x0000e0010000, 0x000000000000,
	      FAMILY(OP(ROL_ADD, 0), OP(LSR_ADD, 1), OP(LSL_ADD, 2), OP(LSL_SUB, 3)),
	      29, logic, MAY_JUMP(F_IF_SHIFT_ADD), F_RB, F_RA, F_SHIFT),
	SHAPE(0x0000c0010000, 0x000080000000, ONLY(CMPB4),
	      0, logic, MAY_SET(F_IF_LOGIC), F_RA, F_RB),
	SHAPE(0x0003f0700000, 0x000330000000,
	      FAMILY(OP(CAO, 0), OP(CLO, 1), OP(CLS, 2), OP(CLZ, 3)),
	      20, logic, MAY_SET(F_IF_COUNT), F_RA),
	SHAPE(0x0003f0700000, 0x000330400000,
	      FAMILY(OP_U(EXTUB, 0), OP_S(EXTSB, 1), OP_U(EXTUH, 2), OP_S(EXTSH, 3)),
	      20, logic, MAY_SET(F_IF_LOGIC), F_RA),
	SHAPE(0x0003f0c00000, 0x000320000000, ONLY(SATS), 0, logic, MAY_SET(F_IF_LOGIC), F_RA),

	SHAPE(0xe080e0030000, 0x800040010000, ONLY(MUL_STEP),
	      0, to_dc, JUMP(F_IF_RUN), F_RA_NOT_ZERO, F_DB, F_SHIFT),
	SHAPE(0xe080e0030000, 0x800060010000, ONLY(DIV_STEP),
	      0, to_dc, JUMP(F_IF_DIV_STEP), F_RA, F_DB, F_SHIFT),
	SHAPE(0xe0fcf0030000, 0x806020010000, FAMILY(OP(MOVD, 0), OP(SWAPD, 1)),
	      31, to_dc, JUMP(F_IF_MOVD), F_DB),

	LOAD(0xf003d7000000, 0x700340000000, short_loads, load, to_rc),
	LOAD(0xf003d6000000, 0x700344000000, ONLY(LW), load, to_rc),
	LOAD(0xf083f6000000, 0x700346000000, ONLY(LD), to_dc, to_dc),
	STORE(0xfc00d6010000, 0x7c0040000000, stores, F_STORE_OFFSET, F_RB),
	STORE(0xfc00d6030000, 0x7c0046010000, ONLY(SD), F_STORE_OFFSET, F_DB),
	STORE(0xfc03f6000000, 0x7c0340000000, ONLY(SB), F_STORE_OFFSET12, F_STORED8),
	STORE(0xfc03f6000000, 0x7c0340000000, long_stores, F_STORE_OFFSET12, F_STORED16),
	ACCESS(0xfc03e6000000, 0x7c0360000000, ONLY(SB_ID),
	       0, NULL, F_RA, F_STORE_OFFSET12, F_STORED8),
	ACCESS(0xfc03e6000000, 0x7c0360000000, FAMILY(OP(SH_ID, 1), OP(SW_ID, 2), OP(SD_ID, 3)),
	       25, NULL, F_RA, F_STORE_OFFSET12, F_STORED16),
	SHAPE(0xff800000ffff, 0x700000000000, FAMILY(OP(LDMA, 0), OP(LDMAI, 1), OP(SDMA, 2)),
	      0, NULL, PLAIN, F_RA, F_RB, F_DMA_LENGTH),

	SHAPE(0xfc0380000000, 0x7c0380000000, ONLY(ACQUIRE),
	      0, NULL, JUMP(F_IF_ACQUIRE), F_RA, F_ATOMIC_BIT),
	SHAPE(0xfc0380000000, 0x7c0380000000, ONLY(RELEASE),
	      0, NULL, JUMP(F_IF_RELEASE), F_RA, F_ATOMIC_BIT),
	SHAPE(0xfd83e0000000, 0x7d0320000000, FAMILY(OP(RESUME, 0), OP(BOOT, 1)),
	      39, NULL, JUMP(F_IF_RUN), F_RA, F_IMM8),
	SHAPE(0xff83e0000000, 0x7c8320000000, ONLY(CLR_RUN), 0, NULL, JUMP(F_IF_RUN), F_RA, F_IMM8),
	SHAPE(0xff83f0000000, 0x7c0330000000, ONLY(READ_RUN),
	      0, NULL, JUMP(F_IF_RUN), F_RA, F_IMM8),
	SHAPE(0xffffe0000000, 0x7ef320000000, ONLY(STOP), 0, NULL, JUMP(F_IF_RUN), F_ABSENT),
	SHAPE(0xffffef000000, 0x7e6320000000, ONLY(FAULT), 0, NULL, PLAIN, F_IMM24),
	SHAPE(0xffffff0fffff, 0x7c6300000000, ONLY(NOP), 0, NULL, PLAIN, F_ABSENT),
	SHAPE(0xff83ff000000, 0x7c0300000000, ONLY(TELL), 0, NULL, PLAIN, F_RA_WRITABLE, F_IMM24),
};

/* clang-format on */

/* A search visits the forms of a member whose fixed bits, where @known, are those of @word. */
struct search {
	u64 word;
	u64 known;
	bool (*visit)(const struct dpu_form *form, void *context);
	void *context;
};

static bool may_match(const struct search *search, u64 mask, u64 value)
{
	return !((search->word ^ value) & mask & search->known);
}

static void add_field(struct dpu_form *form, u8 field)
{
	if (field != F_ABSENT)
		form->fields[form->nr_fields++] = field;
}

/* Completes @form, which has its opcode, its destination and their bits. */
static bool visit_action(const struct search *search, const struct shape *shape,
			 const struct placement *placement, enum dpu_action action,
			 struct dpu_form form)
{
	const struct conditions *conditions = &shape->conditions;
	u8 widest = action == DPU_ACTION_JUMP ? placement->immediate_with_jump :
						placement->immediate;
	bool writes_false = false;

	if (action == DPU_ACTION_NONE)
		form.mask |= conditions->none;
	if (!may_match(search, form.mask, form.value))
		return false;

	if (shape->accesses_memory)
		add_field(&form, F_ENDIANNESS);
	add_field(&form, placement->field);
	for (size_t i = 0; i < ARRAY_SIZE(shape->sources); i++) {
		add_field(&form, shape->sources[i] == F_WIDEST ? widest : shape->sources[i]);
		writes_false |= shape->sources[i] == F_WIDEST && conditions->set;
	}

	if (action == DPU_ACTION_JUMP) {
		add_field(&form, conditions->jump);
		add_field(&form, F_TARGET);
	} else if (action == DPU_ACTION_SET) {
		add_field(&form, conditions->set);
	} else if (writes_false) {
		add_field(&form, F_FALSE);
	}
	return search->visit(&form, search->context);
}

static bool has_action(const struct conditions *conditions, enum dpu_action action)
{
	if (action == DPU_ACTION_NONE)
		return conditions->none || !conditions->jump;
	return action == DPU_ACTION_SET ? conditions->set : conditions->jump;
}

static bool visit_member(const struct search *search, const struct shape *shape,
			 const struct member *member)
{
	static const struct placement nowhere;
	u64 value = shape->value | (u64)member->code << shape->code_shift;

	if (!may_match(search, shape->mask, value))
		return false;

	for (int destination = 0; destination < (shape->layout ? NR_DESTINATIONS : 1);
	     destination++) {
		const struct placement *at = shape->layout ? &shape->layout[destination] : &nowhere;
		const struct dpu_form form = {
			.mask = shape->mask | at->mask,
			.value = value | at->value,
			.opcode = member->opcode,
			.destination = destination,
		};

		if ((shape->layout && at->field == F_ABSENT) || member->lacks & BIT(destination) ||
		    !may_match(search, form.mask, form.value))
			continue;
		for (int action = DPU_ACTION_NONE; action <= DPU_ACTION_JUMP; action++)
			if (has_action(&shape->conditions, action) &&
			    visit_action(search, shape, at, action, form))
				return true;
	}
	return false;
}

/* DPU_NR_OPCODES stands for any. */
static bool visit_shapes(const struct search *search, enum dpu_opcode opcode)
{
	for (const struct shape *shape = shapes; shape < shapes + ARRAY_SIZE(shapes); shape++) {
		u64 common = shape->mask & ~(MEMBER_CODE_MASK << shape->code_shift);

		if (!may_match(search, common, shape->value))
			continue;
		for (const struct member *m = shape->family; m->opcode != DPU_NR_OPCODES; m++)
			if ((opcode == DPU_NR_OPCODES || opcode == m->opcode) &&
			    visit_member(search, shape, m))
				return true;
	}
	return false;
}

bool dpu_visit_forms(enum dpu_opcode opcode, bool (*visit)(const struct dpu_form *, void *),
		     void *context)
{
	const struct search search = { .visit = visit, .context = context };

	return visit_shapes(&search, opcode);
}

struct reading {
	u64 word;
	struct dpu_form *form;
	s64 *values;
};

static bool read_fields(const struct dpu_form *form, void *context)
{
	struct reading *reading = context;

	for (unsigned int i = 0; i < form->nr_fields; i++)
		if (!dpu_field_read(&dpu_fields[form->fields[i]], reading->word,
				    &reading->values[i]))
			return false;
	*reading->form = *form;
	return true;
}

bool dpu_find_form(u64 word, struct dpu_form *form, s64 values[DPU_MAX_OPERANDS])
{
	struct reading reading = { word, form, values };
	const struct search search = { word, U64_MAX, read_fields, &reading };

	return visit_shapes(&search, DPU_NR_OPCODES);
}

bool dpu_form_is_bounded(const struct dpu_form *form)
{
	for (unsigned int i = 0; i < form->nr_fields; i++)
		if (dpu_fields[form->fields[i]].kind == DPU_OPERAND_BOUNDED)
			return true;
	return false;
}
