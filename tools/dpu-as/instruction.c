// SPDX-License-Identifier: MIT
#include <ctype.h>

#include "isa/syntax.h"
#include "tools/dpu-as/state.h"

/* Reads a register, a condition or an endianness, if the operand is that and no more. */
static bool parse_keyword(struct dpu_assembly *as, struct dpu_operand *operand)
{
	bool marked = as_accept(as, '?');
	struct name name = { as->cursor, *as->cursor == '!' };
	const struct symbol *symbol;

	name.length += as_name_length(name.text + name.length);
	as->cursor += name.length;
	if ((as_peek(as) && *as->cursor != ',') ||
	    !dpu_parse_keyword(name.text, name.length, operand) ||
	    (marked && operand->kind != DPU_OPERAND_CONDITION)) {
		as->cursor = name.text;
		if (marked)
			as_expected(as, "a condition");
		return false;
	}

	symbol = as_find_symbol(as, name);
	operand->is_symbol = !marked && symbol && symbol->pass;
	return true;
}

/* Returns whether the operand's value is known. */
static bool parse_operand(struct dpu_assembly *as, struct dpu_operand *operand)
{
	const char *start = as->cursor;
	bool is_keyword = parse_keyword(as, operand);
	struct value value;

	if (is_keyword && !operand->is_symbol)
		return true;
	as->cursor = start;
	value = as_expression(as);
	if (is_keyword)
		operand->symbol_value = value.number;
	else
		*operand = (struct dpu_operand){ .value = value.number };
	return !value.unknown;
}

void as_instruction(struct dpu_assembly *as, struct name mnemonic)
{
	char error[DPU_ENCODE_ERROR_SIZE];
	struct dpu_statement statement = {};
	bool known = as->pass > 1;
	u64 word = 0;

	if (mnemonic.length >= DPU_MNEMONIC_SIZE)
		as_fail(as, "unknown instruction '%.*s'", mnemonic.length, mnemonic.text);
	for (int i = 0; i < mnemonic.length; i++)
		statement.mnemonic[i] = tolower((u8)mnemonic.text[i]);

	while (statement.nr_operands ? as_accept(as, ',') : as_peek(as)) {
		if (statement.nr_operands == DPU_MAX_OPERANDS)
			as_fail(as, "no instruction has more than %d operands", DPU_MAX_OPERANDS);
		known &= parse_operand(as, &statement.operands[statement.nr_operands++]);
	}
	if (as_peek(as))
		as_expected(as, "a comma");
	if (known && !dpu_encode(&statement, &word, error))
		as_fail(as, "%s", error);
	/* From MRAM, ldmai can bring it to IRAM. */
	if (known && as->section->kind->memory == DPU_AS_WRAM)
		as_fail(as, "an instruction cannot go in %s: is .text missing?",
			as->section->kind->name);
	as_emit(as, &word, sizeof(word), 1);
}
