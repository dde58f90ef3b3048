// SPDX-License-Identifier: MIT
/* The instruction table. */
#include <inttypes.h>

#include "isa/form.h"
#include "selftests/assembler/assemble.h"

#define NR_FORMS 973

/* A word of each shape, put together from the bits of the encoding without using the table. */
static const struct {
	u64 word;
	const char *text;
} literals[] = {
	{ 0x008b12876345, "add r1, r2, 0x12345678" },
	{ 0x21f300460000, "sub r3, 100, id" },
	{ 0x52ebffefffff, "move.s d4, -2" },
	{ 0x6462801e0000, "xor zero, r23, 0x80000001" },
	{ 0x5b65fe825dcb, "or.u d22, r9, 0xfedcba98" },
	{ 0x2c8b3abf0fff, "addc r17, r2, -5, nc9, 4095" },
	{ 0x3e070a000000, "add zero, r1, -67108864, xz" },
	{ 0x0c88dfc60000, "sub r1, r2, r3, xgtu" },
	{ 0x6ce77670000c, "subc.s d16, 7, one, lts, 12" },
	{ 0x0e9840ce0000, "rsub r5, r6, r7" },
	{ 0x0c8b10000ff0, "add s1, s2, -65536" },
	{ 0x2fa550c00000, "sub s23, s8, s9" },
	{ 0x4d901faa0003, "mul_sh_ul.s d2, r4, r5, large, 3" },
	{ 0x1ce020800000, "time r9" },
	{ 0x5c6421820002, "time_cfg.u d8, r1, true, 2" },
	{ 0x9c6fff000001, "nand zero, mneg, -2048, smi, 1" },
	{ 0x8088c7160000, "hash r1, r2, r3, nz" },
	{ 0x8b9300460000, "call r23, r4, 100" },
	{ 0x80f4c0040000, "call r1, id2, r2" },
	{ 0x808b7ff80007, "asr r1, r2, 31, so, 7" },
	{ 0x9008fd760009, "lsl1x.u d0, r2, r3, sh32, 9" },
	{ 0x80f870140000, "lsl_sub r1, r2, id4, 17" },
	{ 0x808880060000, "cmpb4 r1, r2, r3" },
	{ 0x808b39200005, "cls r1, r2, nmax, 5" },
	{ 0x939f30700000, "extsh.s d6, r7" },
	{ 0x8c0729000002, "sats zero, r1, mi, 2" },
	{ 0x800852f90008, "mul_step d0, r2, d4, 31, z, 8" },
	{ 0x8b7d6e150009, "div_step d22, id8, d10, 1, spl, 9" },
	{ 0x8162a1090006, "swapd d2, d20, true, 6" },
	{ 0x71db6bafffff, "lhs.s !big, d2, r22, -6" },
	{ 0x708b54cff7ff, "lw r1, s2, 0x7ffffc" },
	{ 0x797f46808000, "ld d18, id8, 264" },
	{ 0x7c064a0a0800, "sh !big, r1, -8388608, r21" },
	{ 0x7c8e560d0000, "sd s3, 16, d22" },
	{ 0x7c0740001008, "sb r1, -2048, -128" },
	{ 0x7ffb65cfe7ff, "sw_id id4, 2044, 32767" },
	{ 0x7004ff040001, "ldmai r1, r2, 255" },
	{ 0x7e0783000003, "acquire r1, -32768, nz, 3" },
	{ 0x7c63808c0004, "release zero, 200, nz, 4" },
	{ 0x7df324100002, "boot id, 1, xz, 2" },
	{ 0x7c8721ff0003, "clr_run r1, -1, true, 3" },
	{ 0x7c0b33500006, "read_run r2, 5, nz, 6" },
	{ 0x7ef32100000a, "stop true, 10" },
	{ 0x7e6320300000, "fault 3" },
	{ 0x7c6300000000, "nop" },
	{ 0x7c0700200000, "tell r1, 2" },
};

TEST(literal_words_assemble_and_print)
{
	for (size_t i = 0; i < ARRAY_SIZE(literals); i++) {
		char text[DPU_INSTRUCTION_TEXT_SIZE];

		assert_int_equal(assemble_word(literals[i].text), literals[i].word);
		dpu_format_instruction(literals[i].word, text);
		assert_string_equal(text, literals[i].text);
	}
}

static struct dpu_instruction decoded(const char *text)
{
	struct dpu_instruction instruction;

	assert_true(dpu_decode(assemble_word(text), &instruction));
	return instruction;
}

TEST(irregular_operands_are_normalised)
{
	struct dpu_instruction i = decoded("subc.s d16, -7, one, lts, 12");

	assert_int_equal(i.opcode, DPU_OP_RSUBC);
	assert_true(i.destination == DPU_DEST_PAIR_SIGNED && i.rc == 16);
	assert_true(i.ra == DPU_REG_ONE && i.rb == DPU_REG_IMMEDIATE && i.immediate == -7U);
	assert_true(i.action == DPU_ACTION_JUMP && i.condition == DPU_CC_LTS && i.target == 12);

	i = decoded("sub zero, 0x80000001, r23");
	assert_true(i.opcode == DPU_OP_RSUB && i.destination == DPU_DEST_NONE);
	assert_true(i.ra == 23 && i.immediate == 0x80000001 && i.action == DPU_ACTION_NONE);

	i = decoded("sub s23, s8, s9");
	assert_true(i.opcode == DPU_OP_SUB && i.bounded && i.ra == 8 && i.rb == 9);

	i = decoded("lsl_add r1, r2, r3, 4");
	assert_true(i.rb == 2 && i.ra == 3 && i.shift == 4);

	i = decoded("sh !big, r1, -2, 5");
	assert_true(i.big_endian && i.offset == -2 && i.immediate == 5);
}

TEST(zero_is_undefined_and_the_top_bytes_are_ignored)
{
	char text[DPU_INSTRUCTION_TEXT_SIZE];
	struct dpu_instruction instruction;

	assert_false(dpu_decode(0, &instruction));
	dpu_format_instruction(0, text);
	assert_string_equal(text, ".quad 0x000000000000");
	dpu_format_instruction(0xffff7c6300000000, text);
	assert_string_equal(text, "nop");
}

struct forms {
	unsigned int count;
	struct dpu_form all[NR_FORMS];
};

static bool collect(const struct dpu_form *form, void *context)
{
	struct forms *forms = context;

	assert_true(forms->count < NR_FORMS);
	forms->all[forms->count++] = *form;
	return false;
}

static int collect_forms(void **state)
{
	static struct forms forms;

	forms.count = 0;
	for (int opcode = 0; opcode < DPU_NR_OPCODES; opcode++)
		dpu_visit_forms(opcode, collect, &forms);
	*state = &forms;
	return 0;
}

static u64 bits_of(const struct dpu_field *field)
{
	u64 bits = 0;

	for (const struct dpu_bit_range *range = field->ranges; range->width; range++)
		bits |= (BIT_ULL(range->width) - 1) << range->low;
	return bits;
}

TEST_WITH(there_are_973_forms_and_no_bit_has_two_uses, collect_forms, NULL)
{
	const struct forms *forms = *state;

	assert_int_equal(forms->count, NR_FORMS);
	for (const struct dpu_form *form = forms->all; form < forms->all + NR_FORMS; form++) {
		u64 used = form->mask;

		assert_int_equal(form->value & ~form->mask, 0);
		for (unsigned int i = 0; i < form->nr_fields; i++) {
			assert_int_equal(used & bits_of(&dpu_fields[form->fields[i]]), 0);
			used |= bits_of(&dpu_fields[form->fields[i]]);
		}
	}
}

/* The fields of two forms that are not numbers, and so can be invalid. */
struct constraints {
	unsigned int count;
	const struct dpu_field *fields[2 * DPU_MAX_OPERANDS];
};

static void add_constraints(struct constraints *constraints, const struct dpu_form *form)
{
	for (unsigned int i = 0; i < form->nr_fields; i++)
		if (dpu_fields[form->fields[i]].kind != DPU_OPERAND_NUMBER)
			constraints->fields[constraints->count++] = &dpu_fields[form->fields[i]];
}

/* Whether some setting of the @open bits makes valid every field that lies wholly @within. */
static bool satisfiable(const struct constraints *constraints, u64 word, u64 open, u64 within)
{
	u64 setting = 0;

	do {
		bool valid = true;
		s64 value;

		for (unsigned int i = 0; valid && i < constraints->count; i++)
			valid = bits_of(constraints->fields[i]) & ~within ||
				dpu_field_read(constraints->fields[i], word | setting, &value);
		if (valid)
			return true;
		setting = (setting - open) & open;
	} while (setting);
	return false;
}

/* Two forms exclude each other if their fixed bits do, or if no value of some field suits both. */
static bool exclusive(const struct dpu_form *a, const struct dpu_form *b)
{
	struct constraints constraints = {};
	u64 fixed = a->mask | b->mask;

	if ((a->value ^ b->value) & a->mask & b->mask)
		return true;
	add_constraints(&constraints, a);
	add_constraints(&constraints, b);
	for (unsigned int i = 0; i < constraints.count; i++) {
		u64 bits = bits_of(constraints.fields[i]);

		if (!satisfiable(&constraints, a->value | b->value, bits & ~fixed, bits | fixed))
			return true;
	}
	return false;
}

TEST_WITH(no_word_belongs_to_two_forms, collect_forms, NULL)
{
	const struct dpu_form *all = ((const struct forms *)*state)->all;

	for (int i = 0; i < NR_FORMS; i++) {
		assert_false(exclusive(&all[i], &all[i]));
		for (int j = 0; j < i; j++)
			if (!exclusive(&all[i], &all[j]))
				fail_msg("%012" PRIx64 " and %012" PRIx64 " overlap", all[i].value,
					 all[j].value);
	}
}

/* Small values are likely, since shorthands depend on them. */
static u64 random_word_of(const struct dpu_form *form, u64 *seed)
{
	u64 word = form->value;

	for (unsigned int i = 0; i < form->nr_fields; i++) {
		const struct dpu_field *field = &dpu_fields[form->fields[i]];
		s64 value;
		u64 bits;

		do
			bits = random_below(seed, 4) ? random_u64(seed) : -random_below(seed, 2);
		while (!dpu_field_read(field, bits, &value));
		assert_true(dpu_field_write(field, value, &word));
	}
	return word;
}

TEST_WITH(every_form_survives_printing_and_assembling, collect_forms, NULL)
{
	const struct dpu_form *all = ((const struct forms *)*state)->all;
	u64 seed = test_seed();

	for (int round = 0; round < 8 * NR_FORMS; round++) {
		u64 word = random_word_of(&all[round % NR_FORMS], &seed);
		char text[DPU_INSTRUCTION_TEXT_SIZE];

		dpu_format_instruction(word, text);
		assert_int_not_equal(text[0], '.');
		if (assemble_word(text) != word)
			fail_msg("%012" PRIx64 " prints as '%s'", word, text);
	}
}

TEST(any_word_prints_as_the_same_instruction)
{
	u64 seed = test_seed();

	for (int round = 0; round < 5000; round++) {
		u64 word = random_u64(&seed) & DPU_INSTRUCTION_MASK;
		struct dpu_instruction before = {}, after = {};
		char text[DPU_INSTRUCTION_TEXT_SIZE];

		dpu_format_instruction(word, text);
		assert_int_equal(dpu_decode(word, &before),
				 dpu_decode(assemble_word(text), &after));
		assert_memory_equal(&before, &after, sizeof(before));
	}
}

TEST(shorthands_stand_for_their_instructions)
{
	static const char *const pairs[][2] = {
		{ "lw r0, r1, 4", "lw !little, r0, r1, 4" },
		{ "lbss r0, r1, 4", "lbs r0, s1, 4" },
		{ "sds r1, 8, d2", "sd s1, 8, d2" },
		{ "subs r0, r1, r2", "sub s0, s1, s2" },
		{ "sw_id r1, 4", "sw_id !little, r1, 4, 0" },
		{ "boot id, 1", "boot id, 1, false, 0" },
		{ "stop", "stop false, 0" },
		{ "div_step d0, r2, d0, 3", "div_step d0, r2, d0, 3, false, 0" },
		{ "nor r0, r1, 5", "nor r0, r1, 5, false" },
		{ "move r0, 5", "or r0, zero, 5" },
		{ "move.s d0, -5", "and.s d0, lneg, -5" },
		{ "move r0, id", "or r0, id, 0, false" },
		{ "move.u d0, r3", "or.u d0, r3, 0, false" },
		{ "move r0, r1, z, 9", "or r0, r1, 0, z, 9" },
		{ "move.s d0, 5, true, 9", "or.s d0, zero, 5, true, 9" },
		{ "neg r0, r1", "sub r0, 0, r1" },
		{ "neg r0, r1, mi, 9", "sub r0, 0, r1, mi, 9" },
		{ "not r0, r1", "xor r0, r1, -1" },
		{ "not r0, r1, z, 9", "xor r0, r1, -1, z, 9" },
		{ "not r1, ?z, 9", "xor zero, r1, -1, z, 9" },
		{ "jeq r0, r1, 9", "sub zero, r0, r1, z, 9" },
		{ "jneq r0, 5, 9", "sub zero, r0, 5, nz, 9" },
		{ "jltu r0, r1, 9", "sub zero, r0, r1, ltu, 9" },
		{ "jleu r0, r1, 9", "sub zero, r0, r1, leu, 9" },
		{ "jgtu r0, r1, 9", "sub zero, r0, r1, gtu, 9" },
		{ "jgeu r0, r1, 9", "sub zero, r0, r1, geu, 9" },
		{ "jlts r0, r1, 9", "sub zero, r0, r1, lts, 9" },
		{ "jles r0, r1, 9", "sub zero, r0, r1, les, 9" },
		{ "jgts r0, r1, 9", "sub zero, r0, r1, gts, 9" },
		{ "jges r0, r1, 9", "sub zero, r0, r1, ges, 9" },
		{ "jz r0, 9", "sub zero, r0, 0, z, 9" },
		{ "jnz r0, 9", "sub zero, r0, 0, nz, 9" },
		{ "jump 9", "call zero, zero, 9" },
		{ "jump r23", "call zero, r23, 0" },
		{ "jump r1, 9", "call zero, r1, 9" },
		{ "call r23, 9", "call r23, zero, 9" },
		{ "call r23, r1", "call r23, r1, 0" },
		{ "time_cfg r1", "time_cfg zero, r1" },
		{ "bkp", "fault 0" },
		{ "sb r0, 0, 255", "sb r0, 0, -1" },
		{ "add r0, r0, 0xffffffff, z, 9", "add r0, r0, -1, z, 9" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		if (assemble_word(pairs[i][0]) != assemble_word(pairs[i][1]))
			fail_msg("'%s' is not '%s'", pairs[i][0], pairs[i][1]);
}
