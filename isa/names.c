// SPDX-License-Identifier: MIT
/* The words of the assembly language. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "common/geometry.h"
#include "isa/form.h"

#define NAME(symbol, name) #name,

const char *const dpu_opcode_names[DPU_NR_OPCODES] = { DPU_OPCODES(NAME) };
const char *const dpu_condition_names[DPU_NR_CONDITIONS] = { DPU_CONDITIONS(NAME) };

static const char *const constant_names[] = { "zero", "one", "lneg", "mneg",
					      "id",   "id2", "id4",  "id8" };
static const char *const endianness_names[] = { "!little", "!big" };
/* From DPU_OPERAND_REGISTER on. */
static const char register_letters[] = "rsd";

/* Returns the index of the name, or -1. */
static int find_name(const char *const *names, size_t count, const char *text, size_t length)
{
	for (size_t i = 0; i < count; i++)
		if (!strncasecmp(names[i], text, length) && !names[i][length])
			return i;
	return -1;
}

static bool parse_numbered_register(const char *text, size_t length, struct dpu_operand *operand)
{
	const char *letter;

	if (length < 2 || length > 3 || (length == 3 && text[1] == '0'))
		return false;
	letter = strchr(register_letters, tolower((u8)text[0]));
	if (!letter)
		return false;

	*operand = (struct dpu_operand){ .kind = DPU_OPERAND_REGISTER + letter - register_letters };
	for (size_t i = 1; i < length; i++) {
		if (!isdigit((u8)text[i]))
			return false;
		operand->value = 10 * operand->value + text[i] - '0';
	}
	return operand->value < DPU_NR_REGISTERS &&
	       (operand->kind != DPU_OPERAND_PAIR || operand->value % 2 == 0);
}

bool dpu_parse_keyword(const char *text, size_t length, struct dpu_operand *operand)
{
	static const struct {
		const char *const *names;
		u8 count;
		u8 kind;
		u8 first;
	} lists[] = {
		{ constant_names, ARRAY_SIZE(constant_names), DPU_OPERAND_REGISTER, DPU_REG_ZERO },
		{ dpu_condition_names, DPU_NR_CONDITIONS, DPU_OPERAND_CONDITION, 0 },
		{ endianness_names, ARRAY_SIZE(endianness_names), DPU_OPERAND_ENDIANNESS, 0 },
	};

	if (parse_numbered_register(text, length, operand))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		int index = find_name(lists[i].names, lists[i].count, text, length);

		if (index >= 0) {
			*operand = (struct dpu_operand){ .kind = lists[i].kind,
							 .value = lists[i].first + index };
			return true;
		}
	}
	return false;
}

void dpu_format_operand(const struct dpu_operand *operand, char text[DPU_OPERAND_TEXT_SIZE])
{
	const size_t size = DPU_OPERAND_TEXT_SIZE;
	s64 value = operand->value;

	if (operand->kind == DPU_OPERAND_NUMBER)
		snprintf(text, size, value > UINT16_MAX ? "%#" PRIx64 : "%" PRId64, value);
	else if (operand->kind == DPU_OPERAND_CONDITION)
		snprintf(text, size, "%s", dpu_condition_names[value]);
	else if (operand->kind == DPU_OPERAND_ENDIANNESS)
		snprintf(text, size, "%s", endianness_names[value]);
	else if (value >= DPU_REG_ZERO)
		snprintf(text, size, "%s", constant_names[value - DPU_REG_ZERO]);
	else
		snprintf(text, size, "%c%d", register_letters[operand->kind - DPU_OPERAND_REGISTER],
			 (int)value);
}
