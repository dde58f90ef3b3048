// SPDX-License-Identifier: MIT
/* Each case lists the conditions of its class that hold. All the others must not. */
#include <stdio.h>

#include "selftests/core/rig.h"

#define BASIC "true z nz xz xnz sz snz spl smi"
#define LOGIC BASIC " pl mi"
#define ADD LOGIC " ov nov c nc nc5 nc6 nc7 nc8 nc9 nc10 nc11 nc12 nc13 nc14"
#define SUB LOGIC " ov nov ltu geu lts ges les gts leu gtu xles xgts xleu xgtu"
#define SHIFT_BY_IMMEDIATE LOGIC " e o se so"
#define SHIFT SHIFT_BY_IMMEDIATE " sh32 nsh32"
#define COUNT BASIC " max nmax"
#define MUL BASIC " small large"
#define ZERO "z nz xz xnz"

/* @instruction finds @a in r1 and @b in r2, and CF set. */
struct condition_case {
	const char *instruction;
	const char *class;
	u32 a;
	u32 b;
	bool old_zero;
	const char *holding;
};

static const struct condition_case jumps[] = {
	{ "add r0, r1, r2", ADD, 0xffffffff, 1, true, "true z xz snz smi pl nov c" },
	{ "add r0, r1, r2", ADD, 0x7fffffff, 1, true, "true nz xnz snz spl mi ov nc" },
	{ "add r0, r1, r2", ADD, 0x80000000, 0x80000000, false,
	  "true z xnz snz smi pl ov c nc5 nc6 nc7 nc8 nc9 nc10 nc11 nc12 nc13 nc14" },
	{ "add r0, r1, r2", ADD, 0, 5, true,
	  "true nz xnz sz spl pl nov nc nc5 nc6 nc7 nc8 nc9 nc10 nc11 nc12 nc13 nc14" },
	/* Bits 4, 6, 8, 10 and 12 carry, and then those between them. */
	{ "add r0, r1, r2", ADD, 0x1550, 0x1550, false,
	  "true nz xnz snz spl pl nov nc nc6 nc8 nc10 nc12 nc14" },
	{ "add r0, r1, r2", ADD, 0x2aa0, 0x2aa0, false,
	  "true nz xnz snz spl pl nov nc nc5 nc7 nc9 nc11 nc13" },
	{ "addc r0, r1, 0", ADD, 0xff, 0, false,
	  "true nz xnz snz spl pl nov nc nc9 nc10 nc11 nc12 nc13 nc14" },
	{ "and r0, r1, r2", LOGIC, 0x80000000, 1, true, "true z xz snz smi pl" },
	{ "or r0, r1, -1", LOGIC, 0, 0, true, "true nz xnz sz spl mi" },
	{ "lsl r0, r1, r2", SHIFT, 1, 63, true, "true nz xnz snz spl mi e so sh32" },
	{ "lsr r0, r1, r2", SHIFT, 0x80000000, 95, true, "true nz xnz snz smi pl o se nsh32" },
	{ "lsr r0, r1, 1", SHIFT_BY_IMMEDIATE, 1, 0, true, "true z xz snz spl pl e so" },
	{ "clz r0, r1", COUNT, 0, 0, true, "true nz xnz sz spl max" },
	{ "clz r0, r1", COUNT, 1, 0, true, "true nz xnz snz spl nmax" },
	{ "cls r0, r1", COUNT, 0xffffffff, 0, true, "true nz xnz snz smi max" },
	{ "cao r0, r1", COUNT, 0xffffffff, 0, true, "true nz xnz snz smi max" },
	{ "clo r0, r1", COUNT, 5, 0, true, "true z xz snz spl nmax" },
	{ "mul_ul_ul r0, r1, r2", MUL, 0xffff00ff, 0xff, true, "true nz xnz snz smi small" },
	{ "mul_ul_ul r0, r1, r2", MUL, 5, 0x100, false, "true z xnz snz spl large" },
	{ "mul_ul_ul r0, r1, r2", MUL, 0x8005, 1, false, "true nz xnz snz spl large" },
	{ "mul_step d4, r1, d2, 0", "false " BASIC, 0x80000000, 1, true, "true z xz snz smi" },
	{ "div_step d4, r1, d2, 0", "false true sz snz spl smi", 0, 1, true, "true sz spl" },
	{ "read_run r1, 0", "false " BASIC, 0, 0, true, "true nz xnz sz spl" },
	{ "read_run r1, 0", "false " BASIC, 9, 0, true, "true z xz snz spl" },
	/* The register is the one tested, even though it is subtracted. */
	{ "rsub r0, r1, r2", SUB, 0, 0x80000000, true,
	  "true nz xnz sz spl mi nov geu lts les gtu xles xgtu" },
	{ "sub r0, 0, r1", SUB, 0xffffffff, 0, true,
	  "true nz xnz snz smi pl nov ltu ges gts leu xgts xleu" },
};

/* These are tried as jumps and as tests. */
static const struct condition_case comparisons[] = {
	{ "sub r0, r1, r2", SUB, 5, 5, true, "true z xz snz spl pl nov geu ges les leu xles xleu" },
	{ "sub r0, r1, 5", SUB, 5, 0, false,
	  "true z xnz snz spl pl nov geu ges les leu xgts xgtu" },
	{ "sub r0, r1, r2", SUB, 7, 5, true,
	  "true nz xnz snz spl pl nov geu ges gts gtu xgts xgtu" },
	{ "sub r0, r1, r2", SUB, 0, 5, true,
	  "true nz xnz sz spl mi nov ltu lts les leu xles xleu" },
	{ "sub r0, r1, r2", SUB, 0x80000000, 1, false,
	  "true nz xnz snz smi pl ov geu lts les gtu xles xgtu" },
	{ "sub r0, r1, r2", SUB, 0x7fffffff, 0xffffffff, false,
	  "true nz xnz snz spl mi ov ltu ges gts leu xgts xleu" },
	{ "subc r0, r1, r2", SUB, 5, 5, true,
	  "true z xz snz spl pl nov geu ges les leu xles xleu" },
	{ "subc r0, r1, r2", SUB, 5, 5, false,
	  "true z xnz snz spl pl nov geu ges les leu xgts xgtu" },
	{ "subc r0, r1, r2", SUB, 0xffffffff, 1, true,
	  "true nz xnz snz smi mi nov geu lts les gtu xles xgtu" },
	{ "xor r0, r1, r2", ZERO, 5, 5, true, "z xz" },
	{ "xor r0, r1, r2", ZERO, 5, 5, false, "z xnz" },
	{ "add r0, r1, r2", ZERO, 5, 5, true, "nz xnz" },
};

static bool listed(const char *list, const char *word)
{
	char padded_list[128], padded_word[16];

	snprintf(padded_list, sizeof(padded_list), " %s ", list);
	snprintf(padded_word, sizeof(padded_word), " %s ", word);
	return strstr(padded_list, padded_word);
}

static void try_class(struct rig *rig, const struct condition_case *c, bool jump)
{
	char condition[8];
	int length;

	for (const char *rest = c->class; sscanf(rest, "%7s%n", condition, &length) == 1;
	     rest += length) {
		bool holds = listed(c->holding, condition);

		rig_run(rig, "move r1, %u; move r2, %u; sub zero, one, %d, false; %s, %s%s", c->a,
			c->b, c->old_zero, c->instruction, condition,
			jump ? ", . + 2; move r9, 1" : "");
		rig_expect(rig, jump ? "r9=%d" : "r0=%d", jump ? !holds : holds);
	}
}

CORE_TEST(conditions_that_jump)
{
	for (size_t i = 0; i < ARRAY_SIZE(jumps); i++)
		try_class(rig, &jumps[i], true);
	for (size_t i = 0; i < ARRAY_SIZE(comparisons); i++)
		try_class(rig, &comparisons[i], true);
}

CORE_TEST(conditions_that_give_the_result)
{
	for (size_t i = 0; i < ARRAY_SIZE(comparisons); i++)
		try_class(rig, &comparisons[i], false);
}
