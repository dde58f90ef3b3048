// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "selftests/core/rig.h"

/* Leave ZF and CF both set, and both clear. */
#define SET_FLAGS "sub zero, zero, 0, false; "
#define CLEAR_FLAGS "add zero, one, 0, false; "

struct function {
	const char *mnemonic;
	u32 a;
	u32 b;
	u32 x;
};

static const struct function logic[] = {
	{ "and", 0xff00ff0c, 0x6a, 0x08 },	  { "and", 0xf0, 0x0f, 0 },
	{ "nand", 0xff00ff0c, 0x6a, 0xfffffff7 }, { "andn", 0xff00ff0c, 0x6a, 0x62 },
	{ "or", 0xff00ff0c, 0x6a, 0xff00ff6e },	  { "nor", 0xff00ff0c, 0x6a, 0x00ff0091 },
	{ "orn", 0xff00ff0c, 0x6a, 0x00ff00fb },  { "xor", 0xff00ff0c, 0x6a, 0xff00ff66 },
	{ "nxor", 0xff00ff0c, 0x6a, 0x00ff0099 }, { "xor", 0xfffffffe, 0xfffffffe, 0 },
	{ "hash", 0x00004183, 0, 0x00 },	  { "hash", 0x00004183, 1, 0x01 },
	{ "hash", 0x00123456, 4, 0x62 },	  { "hash", 0x00123456, 5, 0x70 },
	{ "hash", 0x00300801, 13, 0x000 },	  { "hash", 0x00000401, 8, 0x003 },
};

static const struct function shifts[] = {
	{ "lsl", 0x87654321, 4, 0x76543210 },	{ "lsl", 0x80000000, 1, 0 },
	{ "lsl1", 0x87654321, 4, 0x7654321f },	{ "lsl1", 0x87654321, 0, 0x87654321 },
	{ "lslx", 0x87654321, 4, 0x8 },		{ "lslx", 0x87654321, 0, 0 },
	{ "lsl1x", 0x87654321, 8, 0xffffff87 }, { "lsl1x", 0x87654321, 0, 0xffffffff },
	{ "lsr", 0x87654321, 4, 0x08765432 },	{ "lsr", 0x87654321, 31, 1 },
	{ "lsr1", 0x07654321, 4, 0xf0765432 },	{ "lsr1", 0x07654321, 0, 0x07654321 },
	{ "lsrx", 0x87654321, 4, 0x10000000 },	{ "lsrx", 0x87654321, 0, 0 },
	{ "lsr1x", 0x87654321, 8, 0x21ffffff }, { "lsr1x", 0x87654321, 0, 0xffffffff },
	{ "asr", 0x87654321, 4, 0xf8765432 },	{ "asr", 0x77654321, 31, 0 },
	{ "rol", 0x87654321, 4, 0x76543218 },	{ "rol", 0x87654321, 0, 0x87654321 },
	{ "ror", 0x87654321, 4, 0x18765432 },	{ "ror", 0x87654321, 0, 0x87654321 },
};

/* High, then low: the bytes of a are 254 or -2 and 253 or -3; of b, 251 or -5 and 249 or -7. */
#define PRODUCT(mnemonic, x)                        \
	{                                           \
		mnemonic, 0x1234fefd, 0x5678fbf9, x \
	}

static const struct function of_registers[] = {
	PRODUCT("mul_ul_ul", 253 * 249),
	PRODUCT("mul_ul_uh", 253 * 251),
	PRODUCT("mul_uh_ul", 254 * 249),
	PRODUCT("mul_uh_uh", 254 * 251),
	PRODUCT("mul_sl_ul", -3 * 249),
	PRODUCT("mul_sl_uh", -3 * 251),
	PRODUCT("mul_sh_ul", -2 * 249),
	PRODUCT("mul_sh_uh", -2 * 251),
	PRODUCT("mul_sl_sl", 21),
	PRODUCT("mul_sl_sh", 15),
	PRODUCT("mul_sh_sl", 14),
	PRODUCT("mul_sh_sh", 10),
	{ "cmpb4", 0x11223344, 0x11ff3345, 0x01000100 },
	{ "cmpb4", 0x11223344, 0x44332211, 0 },
	{ "lsl", 1, 0x63, 8 },
	{ "lsr", 0x80, 0xffffffe4, 8 },
};

static const struct function unary[] = {
	{ "clz", 0, 0, 32 },
	{ "clz", 0x00010000, 0, 15 },
	{ "clz", 0x80000000, 0, 0 },
	{ "clo", 0xffffffff, 0, 32 },
	{ "clo", 0xfff70000, 0, 12 },
	{ "cls", 0, 0, 31 },
	{ "cls", 0xffffffff, 0, 31 },
	{ "cls", 0xf0000000, 0, 3 },
	{ "cls", 0x40000000, 0, 0 },
	{ "cao", 0x8000f0f1, 0, 10 },
	{ "sats", 0x80000001, 0, 0x7fffffff },
	{ "sats", 0, 0, 0x80000000 },
	{ "extub", 0x12348685, 0, 0x85 },
	{ "extuh", 0x12348685, 0, 0x8685 },
	{ "extsb", 0x12348685, 0, 0xffffff85 },
	{ "extsb", 0x12348675, 0, 0x75 },
	{ "extsh", 0x12348685, 0, 0xffff8685 },
	{ "extsh", 0x12340000, 0, 0 },
};

#define OPERANDS "move r1, %u; move r2, %u; "

/* Plain, discarded, as a test and as a jump; CF must stay as it was. */
static void try_forms(struct rig *rig, const struct function *f, const char *b, const char *plain)
{
	const char *name = f->mnemonic;

	rig_run(rig, OPERANDS SET_FLAGS "%s r0, r1%s%s", f->a, f->b, name, b, plain);
	rig_expect(rig, "r0=%u zf=%d cf=1", f->x, !f->x);
	rig_run(rig, OPERANDS CLEAR_FLAGS "%s zero, r1%s%s", f->a, f->b, name, b, plain);
	rig_expect(rig, "r0=0 zf=%d cf=0", !f->x);
	rig_run(rig, OPERANDS "%s r0, r1%s, z", f->a, f->b, name, b);
	rig_expect(rig, "r0=%d zf=%d", !f->x, !f->x);
	rig_run(rig, OPERANDS "%s r0, r1%s, nz, . + 2; move r3, 1", f->a, f->b, name, b);
	rig_expect(rig, "r0=%u r3=%d", f->x, !f->x);
}

static void try_with_both_sources(struct rig *rig, const struct function *f, const char *plain)
{
	char immediate[16];

	snprintf(immediate, sizeof(immediate), ", %d", (s32)f->b);
	try_forms(rig, f, ", r2", "");
	try_forms(rig, f, immediate, plain);
}

CORE_TEST(logic_operations)
{
	for (size_t i = 0; i < ARRAY_SIZE(logic); i++)
		try_with_both_sources(rig, &logic[i], ", false");
}

CORE_TEST(shifts_and_rotations)
{
	for (size_t i = 0; i < ARRAY_SIZE(shifts); i++)
		try_with_both_sources(rig, &shifts[i], "");
}

CORE_TEST(byte_products_and_wide_counts)
{
	for (size_t i = 0; i < ARRAY_SIZE(of_registers); i++)
		try_forms(rig, &of_registers[i], ", r2", "");
}

CORE_TEST(counts_and_extensions)
{
	for (size_t i = 0; i < ARRAY_SIZE(unary); i++)
		try_forms(rig, &unary[i], "", "");
}

CORE_TEST(sums_and_carries)
{
	static const struct rig_case cases[] = {
		{ "move r2, 7; " SET_FLAGS "add r0, one, r2", "r0=8 zf=0 cf=0" },
		{ "add r0, lneg, 1", "r0=0 zf=1 cf=1" },
		{ "add r0, mneg, 0x80000005", "r0=5 zf=0 cf=1" },
		{ SET_FLAGS "addc r0, one, 5", "r0=7 cf=0" },
		{ CLEAR_FLAGS "addc r0, one, 5", "r0=6 cf=0" },
		{ SET_FLAGS "addc r0, lneg, r2", "r0=0 zf=1 cf=1" },
		/* A carry after a subtraction means that nothing was borrowed. */
		{ "move r1, 7; move r2, 5; sub r0, r1, r2", "r0=2 zf=0 cf=1" },
		{ "move r1, 5; move r2, 7; sub r0, r1, r2", "r0=-2 cf=0" },
		{ "move r1, 5; sub r0, r1, 5, false", "r0=0 zf=1 cf=1" },
		{ "move r1, 7; move r2, 5; " SET_FLAGS "subc r0, r1, r2", "r0=2 cf=1" },
		{ "move r1, 5; move r2, 5; " CLEAR_FLAGS "subc r0, r1, r2", "r0=-1 cf=0" },
		{ "move r1, 7; move r2, 5; rsub r0, r1, r2", "r0=-2 cf=0" },
		{ "move r1, 5; move r2, 7; " CLEAR_FLAGS "rsubc r0, r1, r2", "r0=1 cf=1" },
		{ "move r1, 5; sub r0, 7, r1", "r0=2 cf=1" },
		{ "move r1, 5; " CLEAR_FLAGS "subc r0, 5, r1", "r0=-1 cf=0" },
		/* The forms whose only register is encoded as rb. */
		{ "move r2, 0x70000000; add zero, r2, 0x90000000", "zf=1 cf=1" },
		{ "move r2, 0x70000001; sub zero, 0x70000000, r2", "zf=0 cf=0" },
		{ "move r2, 0x70000000; add.s d4, r2, 0x20000000", "r4=-1 r5=0x90000000" },
		/* The flag follows the sum, not the 0 or 1 that replaces it. */
		{ "add r0, lneg, 1, z", "r0=1 zf=1 cf=1" },
		{ "add r0, one, 1, z", "r0=0 zf=0 cf=0" },
	};

	rig_run_cases(rig, cases, ARRAY_SIZE(cases));
}

CORE_TEST(results_widen_into_pairs)
{
	static const struct rig_case cases[] = {
		{ "move r4, 9; move r2, -3; add.u d4, one, r2", "r4=0 r5=-2" },
		{ "move r2, -3; add.s d4, one, r2", "r4=-1 r5=-2" },
		{ "move r4, 9; move r2, 3; sub.s d4, r2, 1, false", "r4=0 r5=2" },
		{ "move.s d22, -5", "r22=-1 r23=-5" },
		{ "move r4, 9; move.u d4, -5", "r4=0 r5=-5" },
		{ "move r4, 9; sub.s d4, lneg, 0, mi", "r4=0 r5=1" },
		{ "move r4, 0x80; extsb.s d4, r4", "r4=-1 r5=0xffffff80" },
		{ "lsl.s d4, one, 31, mi, . + 2; move r3, 1", "r4=-1 r5=0x80000000 r3=0" },
	};

	rig_run_cases(rig, cases, ARRAY_SIZE(cases));
}

CORE_TEST(shifted_sums_take_zf_from_the_shift)
{
	static const struct rig_case cases[] = {
		{ "move r1, 3; move r2, 100; " SET_FLAGS "lsl_add r0, r2, r1, 4",
		  "r0=148 zf=0 cf=1" },
		{ "move r1, 3; move r2, 48; " CLEAR_FLAGS "lsl_sub r0, r2, r1, 4",
		  "r0=0 zf=0 cf=0" },
		{ "move r2, 100; lsl_add r0, r2, mneg, 1", "r0=100 zf=1" },
		{ "move r2, 100; lsr_add r0, r2, mneg, 28", "r0=108 zf=0" },
		{ "move r2, 100; rol_add r0, r2, mneg, 2", "r0=102 zf=0" },
		{ "move r2, 1; lsl_add r0, r2, mneg, 1, smi, . + 2; move r3, 1", "r0=1 r3=0" },
	};

	rig_run_cases(rig, cases, ARRAY_SIZE(cases));
}

#define PAIRS(high, low) "move r0, " #high "; move r1, " #low "; move r2, 3; move r5, 77; "

CORE_TEST(steps_and_pairs)
{
	static const struct rig_case cases[] = {
		{ PAIRS(5, 10) "mul_step d4, r2, d0, 2", "r4=2 r5=22 zf=0" },
		/* Without an addition the low half keeps its own value. */
		{ PAIRS(4, 10) "mul_step d4, r2, d0, 2", "r4=2 r5=77" },
		{ PAIRS(1, 10) "mul_step d0, r2, d0, 0, z, . + 2; move r3, 1", "r0=0 r1=13 zf=1" },
		{ PAIRS(5, 12) CLEAR_FLAGS "div_step d4, r2, d0, 2", "r4=11 r5=0 zf=0 cf=0" },
		{ PAIRS(5, 11) SET_FLAGS "div_step d4, r2, d0, 2", "r4=10 r5=77 zf=1 cf=1" },
		{ PAIRS(0, 0x80000000) "div_step d0, r2, d0, 0", "r0=1 r1=0x7ffffffd" },
		{ PAIRS(5, 12) "div_step d4, r2, d0, 2, snz, . + 2; move r3, 1", "r3=0" },
		{ PAIRS(5, 12) SET_FLAGS "movd d4, d0", "r4=5 r5=12 zf=1" },
		{ PAIRS(5, 12) "swapd d0, d0, true, . + 2; move r3, 1", "r0=12 r1=5 r3=0" },
	};

	rig_run_cases(rig, cases, ARRAY_SIZE(cases));
}

/* The fast schedule does such a run in one go, and must still count each step. */
CORE_TEST(a_run_of_steps_multiplies)
{
	static const struct {
		u32 multiplier;
		u32 steps;
	} cases[] = { { 0, 1 }, { 1, 1 }, { 2, 2 }, { 1000, 10 }, { 0x80000001, 32 } };
	char steps[32 * 48];
	int length = 0;

	for (int bit = 0; bit < 32; bit++)
		length += sprintf(steps + length, "mul_step d0, r2, d0, %d, z, done; ", bit);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		rig_run(rig, "move r0, %u; move r1, 5; move r2, 0x12345679; %s nop; done:",
			cases[i].multiplier, steps);
		rig_expect(rig, "r0=0 r1=%u zf=1", 5 + cases[i].multiplier * 0x12345679);
		assert_int_equal(rig_counts(rig).instructions, 3 + cases[i].steps + 1);
	}
}

CORE_TEST(constant_registers)
{
	rig_load(rig, "move r0, zero; move r1, one; move r2, lneg; move r3, mneg; "
		      "move r4, id; move r5, id2; move r6, id4; move r7, id8");
	dpu_core_boot(rig->core, 13);
	rig_finish(rig);
	rig_expect(rig, "t13 r0=0 r1=1 r2=-1 r3=0x80000000 r4=13 r5=26 r6=52 r7=104 t0 r1=0");
}
