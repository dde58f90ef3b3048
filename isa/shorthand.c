// SPDX-License-Identifier: MIT
/* Mnemonics that stand for another instruction. Optional operands are the encoder's business. */
#include <stdio.h>

#include "isa/form.h"

/**
 * struct shorthand - a rewriting rule, which works in both directions
 * @name: the shorthand; a final dot stands for .u and .s, which carry over
 * @kinds: a letter for each of its operands: Register or pair, Number, Condition, or X for any
 * @mnemonic: what it stands for
 * @operands: a digit for one of the shorthand's operands, or a letter of fixed_operand()
 * @condition: what the letter C means in @operands
 */
struct shorthand {
	const char *name;
	const char *kinds;
	const char *mnemonic;
	const char *operands;
	u8 condition;
};

/* clang-format off */
#define COMPARE(name, condition) { name, "RXN", "sub", "Z01C2", DPU_CC_##condition }
#define RULE(name, kinds, mnemonic, operands) { name, kinds, mnemonic, operands, DPU_CC_FALSE }

/* Of the rules that fit an instruction, the disassembler takes the first. */
static const struct shorthand shorthands[] = {
	RULE("move", "RN", "or", "0Z1"),
	RULE("move", "RR", "or", "01NC"),
	RULE("move", "RNCN", "or", "0Z123"),
	RULE("move", "RRCN", "or", "01N23"),
	RULE("move.", "RN", "and", "0L1"),
	RULE("move.", "RR", "or", "01NC"),
	RULE("move.", "RNCN", "or", "0Z123"),
	RULE("move.", "RRCN", "or", "01N23"),
	{ "jz", "RN", "sub", "Z0NC1", DPU_CC_Z },
	{ "jnz", "RN", "sub", "Z0NC1", DPU_CC_NZ },
	COMPARE("jeq", Z), COMPARE("jneq", NZ),
	COMPARE("jltu", LTU), COMPARE("jleu", LEU), COMPARE("jgtu", GTU), COMPARE("jgeu", GEU),
	COMPARE("jlts", LTS), COMPARE("jles", LES), COMPARE("jgts", GTS), COMPARE("jges", GES),
	RULE("neg", "RR", "sub", "0N1"),
	RULE("neg", "RRCN", "sub", "0N123"),
	RULE("not", "RR", "xor", "01M"),
	RULE("not", "RCN", "xor", "Z0M12"),
	RULE("not", "RRCN", "xor", "01M23"),
	RULE("jump", "N", "call", "ZZ0"),
	RULE("jump", "R", "call", "Z0N"),
	RULE("jump", "RX", "call", "Z01"),
	RULE("call", "RN", "call", "0Z1"),
	RULE("call", "RR", "call", "01N"),
	RULE("time_cfg", "R", "time_cfg", "Z0"),
	RULE("bkp", "", "fault", "N"),
};

/* clang-format on */

static const struct shorthand *const end = shorthands + ARRAY_SIZE(shorthands);

/* Zero, Lneg, the rule's Condition, Minus one or Nought. */
static struct dpu_operand fixed_operand(const struct shorthand *rule, char letter)
{
	switch (letter) {
	case 'Z':
		return (struct dpu_operand){ .kind = DPU_OPERAND_REGISTER, .value = DPU_REG_ZERO };
	case 'L':
		return (struct dpu_operand){ .kind = DPU_OPERAND_REGISTER, .value = DPU_REG_LNEG };
	case 'C':
		return (struct dpu_operand){ .kind = DPU_OPERAND_CONDITION,
					     .value = rule->condition };
	default:
		return (struct dpu_operand){ .value = letter == 'M' ? -1 : 0 };
	}
}

static bool is_named(const struct shorthand *rule, const char *mnemonic)
{
	size_t length = strlen(rule->name);

	return !strncmp(rule->name, mnemonic, length) &&
	       (rule->name[length - 1] == '.' || !mnemonic[length]);
}

static bool has_kinds(const struct shorthand *rule, const struct dpu_statement *statement)
{
	if (strlen(rule->kinds) != statement->nr_operands)
		return false;
	for (unsigned int i = 0; i < statement->nr_operands; i++) {
		const struct dpu_operand *operand = &statement->operands[i];
		char letter = rule->kinds[i];

		if (letter != 'X' && letter != "NRSRCE"[operand->kind] &&
		    !(letter == 'N' && operand->is_symbol))
			return false;
	}
	return true;
}

/* Gives @to the base of @name and the .u or .s of @from. */
static void rename_as(struct dpu_statement *to, const char *name, const struct dpu_statement *from)
{
	snprintf(to->mnemonic, sizeof(to->mnemonic), "%.*s%s", (int)strcspn(name, "."), name,
		 strchrnul(from->mnemonic, '.'));
}

bool dpu_is_shorthand(const char *mnemonic)
{
	for (const struct shorthand *rule = shorthands; rule < end; rule++)
		if (is_named(rule, mnemonic))
			return true;
	return false;
}

void dpu_expand_shorthand(struct dpu_statement *statement)
{
	for (const struct shorthand *rule = shorthands; rule < end; rule++) {
		struct dpu_statement full = {};

		if (!is_named(rule, statement->mnemonic) || !has_kinds(rule, statement))
			continue;
		rename_as(&full, rule->mnemonic, statement);
		for (const char *c = rule->operands; *c; c++)
			full.operands[full.nr_operands++] = *c <= '9' ?
								    statement->operands[*c - '0'] :
								    fixed_operand(rule, *c);
		*statement = full;
		return;
	}
}

/* Picks the operands of the shorthand out of @full. Whether the rest agree is not checked. */
static bool contract(const struct shorthand *rule, const struct dpu_statement *full,
		     struct dpu_statement *brief)
{
	size_t length = strlen(rule->mnemonic);

	if (strcspn(full->mnemonic, ".") != length ||
	    strncmp(full->mnemonic, rule->mnemonic, length) ||
	    strlen(rule->operands) != full->nr_operands)
		return false;

	rename_as(brief, rule->name, full);
	brief->nr_operands = strlen(rule->kinds);
	for (unsigned int i = 0; i < full->nr_operands; i++)
		if (rule->operands[i] <= '9')
			brief->operands[rule->operands[i] - '0'] = full->operands[i];
	return true;
}

void dpu_abbreviate(struct dpu_statement *statement)
{
	char error[DPU_ENCODE_ERROR_SIZE];
	struct dpu_statement brief;
	u64 word, same;

	for (const struct shorthand *rule = shorthands; rule < end; rule++) {
		if (contract(rule, statement, &brief) && dpu_encode(&brief, &same, error) &&
		    dpu_encode(statement, &word, error) && word == same) {
			*statement = brief;
			return;
		}
	}
}
