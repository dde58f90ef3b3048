// SPDX-License-Identifier: MIT
#include <ctype.h>

#include "isa/syntax.h"
#include "tools/dpu-as/state.h"

/* Reads a register, a condition or an endianness, if the operand is that and no more. */
static bool parse_keyword(struct dpu_assembly *as, struct dpu_operand *operand)
{
	bool marked = as_accept(as, '?');
	struct name name = { as->cursor, *as->cursor == '!' };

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

	operand->is_symbol = !marked && operand->kind == DPU_OPERAND_CONDITION &&
			     as_resolve(as, as->unit, name);
	return true;
}

/* Returns the value of a number, and an empty one for anything else. */
static struct value parse_operand(struct dpu_assembly *as, struct dpu_operand *operand)
{
	const char *start = as->cursor;
	bool is_keyword = parse_keyword(as, operand);
	struct value value;

	if (is_keyword && !operand->is_symbol)
		return (struct value){};
	as->cursor = start;
	value = as_expression(as);
	if (is_keyword)
		operand->symbol_value = value.number;
	else
		*operand = (struct dpu_operand){ .value = value.number };
	return value;
}

static bool is_jump(u64 word)
{
	struct dpu_instruction instruction;

	return dpu_decode(word, &instruction) &&
	       (instruction.action == DPU_ACTION_JUMP ||
		(instruction.opcode == DPU_OP_CALL && instruction.ra == DPU_REG_ZERO));
}

static void check_section(struct dpu_assembly *as)
{
	const struct section *section = as->piece->section;

	if (!section)
		as_fail(as, "this section is left out of the executable: is .text missing?");
	/* From MRAM, ldmai can bring it to IRAM. */
	if (as->pass > 1 && section->kind->memory == DPU_AS_WRAM)
		as_fail(as, "an instruction cannot go in %s: is .text missing?",
			section->kind->name);
}

void as_instruction(struct dpu_assembly *as, struct name mnemonic)
{
	char error[DPU_ENCODE_ERROR_SIZE];
	struct dpu_statement statement = {};
	bool known = as->pass > 1;
	struct value last = {};
	u64 word = 0;

	if (mnemonic.length >= DPU_MNEMONIC_SIZE)
		as_fail(as, "unknown instruction '%.*s'", mnemonic.length, mnemonic.text);
	for (int i = 0; i < mnemonic.length; i++)
		statement.mnemonic[i] = tolower((u8)mnemonic.text[i]);

	while (statement.nr_operands ? as_accept(as, ',') : as_peek(as)) {
		if (statement.nr_operands == DPU_MAX_OPERANDS)
			as_fail(as, "no instruction has more than %d operands", DPU_MAX_OPERANDS);
		last = parse_operand(as, &statement.operands[statement.nr_operands++]);
		known &= !last.unknown;
	}
	if (as_peek(as))
		as_expected(as, "a comma");
	if (known && !dpu_encode(&statement, &word, error))
		as_fail(as, "%s", error);
	check_section(as);
	if (last.number && !last.piece && as->piece->section->in_source_order && is_jump(word))
		as_note_fixed_offset(as);
	as_emit(as, &word, sizeof(word), 1);
}
