// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdio.h>

#include "isa/form.h"

static const char *suffix_of(const struct dpu_form *form, const s64 *values)
{
	if (form->destination == DPU_DEST_PAIR_UNSIGNED)
		return ".u";
	if (form->destination == DPU_DEST_PAIR_SIGNED)
		return ".s";
	/* A constant register has no bounded spelling, so the mnemonic must say it. */
	for (unsigned int i = 0; i < form->nr_fields; i++)
		if (form->fields[i] == F_SA && values[i] >= DPU_REG_ZERO)
			return "s";
	return "";
}

bool dpu_disassemble(u64 word, struct dpu_statement *statement)
{
	s64 values[DPU_MAX_OPERANDS];
	struct dpu_form form;
	unsigned int count;

	if (!dpu_find_form(word, &form, values))
		return false;

	count = form.nr_fields;
	if (count && form.fields[count - 1] == F_TARGET && !values[count - 1] &&
	    values[count - 2] == DPU_CC_FALSE)
		count -= 2;

	*statement = (struct dpu_statement){};
	snprintf(statement->mnemonic, sizeof(statement->mnemonic), "%s%s",
		 dpu_opcode_names[form.opcode], suffix_of(&form, values));
	for (unsigned int i = 0; i < count; i++) {
		const struct dpu_field *field = &dpu_fields[form.fields[i]];
		bool is_callee = form.opcode == DPU_OP_CALL && field->role == ROLE_IMMEDIATE &&
				 values[i - 1] == DPU_REG_ZERO;

		if (field->role == ROLE_ENDIANNESS && !values[i])
			continue;
		statement->operands[statement->nr_operands++] = (struct dpu_operand){
			.kind = field->kind,
			.is_target = field->role == ROLE_TARGET || is_callee,
			/* Small negative numbers read better with their sign. */
			.value = values[i] > U32_MAX - INT16_MAX ? (s32)values[i] : values[i],
		};
	}
	dpu_abbreviate(statement);
	return true;
}

void dpu_format_instruction(u64 word, char text[DPU_INSTRUCTION_TEXT_SIZE])
{
	struct dpu_statement statement;
	char *end;

	if (!dpu_disassemble(word, &statement)) {
		sprintf(text, ".quad 0x%012" PRIx64, word);
		return;
	}

	end = stpcpy(text, statement.mnemonic);
	for (unsigned int i = 0; i < statement.nr_operands; i++) {
		char operand[DPU_OPERAND_TEXT_SIZE];

		dpu_format_operand(&statement.operands[i], operand);
		end = stpcpy(stpcpy(end, i ? ", " : " "), operand);
	}
}
