// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stdio.h>

#include "isa/form.h"

/* The search for the first form that fits a statement. */
struct fitting {
	const struct dpu_statement *statement;
	/* As the user wrote it. */
	const char *mnemonic;
	/* What .u or .s asks for, else DPU_DEST_NONE. */
	u8 widening;
	/* The mnemonic asks for a bounded form, whatever letter its registers have. */
	bool bounded;
	u64 word;
	char *error;
};

/* The operands that may be left out, with what they then are. */
static const struct dpu_operand little_endian = { .kind = DPU_OPERAND_ENDIANNESS };
static const struct dpu_operand never = { .kind = DPU_OPERAND_CONDITION, .value = DPU_CC_FALSE };
static const struct dpu_operand nothing = { .kind = DPU_OPERAND_NUMBER };

static bool has_kind(const struct fitting *fitting, const struct dpu_operand *operand, u8 kind)
{
	if (kind == DPU_OPERAND_BOUNDED && operand->kind == DPU_OPERAND_REGISTER)
		return fitting->bounded || operand->value >= DPU_REG_ZERO;
	return operand->kind == kind || (kind == DPU_OPERAND_NUMBER && operand->is_symbol);
}

/* How many of the form's last operands may be left out: `false`, `false, 0`, or the 0 of sw_id. */
static unsigned int nr_optional(const struct dpu_form *form)
{
	u8 last = form->nr_fields ? form->fields[form->nr_fields - 1] : F_ABSENT;
	u64 unused = 0;

	if (last == F_TARGET)
		return 2 * dpu_field_write(&dpu_fields[form->fields[form->nr_fields - 2]],
					   DPU_CC_FALSE, &unused);
	return last == F_FALSE || (form->opcode >= DPU_OP_SB_ID && form->opcode <= DPU_OP_SD_ID);
}

/* Gives each field its operand, or returns false if their number or their kinds differ. */
static bool pair_operands(const struct fitting *fitting, const struct dpu_form *form,
			  const struct dpu_operand **operands)
{
	const struct dpu_statement *statement = fitting->statement;
	unsigned int used = 0, omitted = 0;

	for (unsigned int i = 0; i < form->nr_fields; i++) {
		u8 kind = dpu_fields[form->fields[i]].kind;

		if (used < statement->nr_operands &&
		    has_kind(fitting, &statement->operands[used], kind)) {
			operands[i] = &statement->operands[used++];
		} else if (kind == DPU_OPERAND_ENDIANNESS) {
			operands[i] = &little_endian;
		} else if (used == statement->nr_operands) {
			operands[i] = kind == DPU_OPERAND_CONDITION ? &never : &nothing;
			omitted++;
		} else {
			return false;
		}
	}
	return used == statement->nr_operands && (!omitted || omitted == nr_optional(form));
}

/* A number may be written signed or unsigned: -1 and 0xffffffff are the same 32 bits. */
static s64 as_field_sees(const struct dpu_form *form, const struct dpu_field *field, s64 value)
{
	unsigned int bits = 32;
	s64 least, greatest, span;

	if (field->role == ROLE_IMMEDIATE) {
		if (form->opcode == DPU_OP_SD || form->opcode == DPU_OP_SD_ID)
			return value;
		if (form->opcode == DPU_OP_SB || form->opcode == DPU_OP_SB_ID)
			bits = 8;
		if (form->opcode == DPU_OP_SH || form->opcode == DPU_OP_SH_ID)
			bits = 16;
	}
	span = BIT_ULL(bits);
	dpu_field_limits(field, &least, &greatest);
	if (least < 0 && value >= span / 2 && value < span)
		return value - span;
	if (greatest == span - 1 && value < 0 && value >= -span / 2)
		return value + span;
	return value;
}

static void explain(const struct fitting *fitting, const struct dpu_field *field,
		    const struct dpu_operand *operand)
{
	char text[DPU_OPERAND_TEXT_SIZE];
	s64 least, greatest;

	dpu_format_operand(operand, text);
	dpu_field_limits(field, &least, &greatest);
	if (field->kind == DPU_OPERAND_NUMBER)
		snprintf(fitting->error, DPU_ENCODE_ERROR_SIZE,
			 "%s is out of range: this form of '%s' takes %" PRId64 " to %" PRId64,
			 text, fitting->mnemonic, least, greatest);
	else
		snprintf(fitting->error, DPU_ENCODE_ERROR_SIZE,
			 "this form of '%s' cannot take the %s '%s' there", fitting->mnemonic,
			 field->kind == DPU_OPERAND_CONDITION ? "condition" : "register", text);
}

/* Whether the destination is written `zero` exactly when the form discards its result. */
static bool destination_agrees(const struct dpu_form *form, const struct dpu_operand **operands)
{
	if (!form->nr_fields || form->fields[0] == F_ENDIANNESS)
		return true;
	if (form->fields[0] == F_ZERO)
		return operands[0]->value == DPU_REG_ZERO;
	return dpu_fields[form->fields[0]].role != ROLE_RC || operands[0]->value != DPU_REG_ZERO;
}

static bool write_fields(struct fitting *fitting, const struct dpu_form *form,
			 const struct dpu_operand **operands)
{
	fitting->word = form->value;
	for (unsigned int i = 0; i < form->nr_fields; i++) {
		const struct dpu_field *field = &dpu_fields[form->fields[i]];
		struct dpu_operand operand = *operands[i];
		s64 value = operand.value;

		if (field->kind == DPU_OPERAND_NUMBER) {
			if (operand.is_symbol)
				operand = (struct dpu_operand){ .value = operand.symbol_value };
			value = as_field_sees(form, field, operand.value);
		}
		if (dpu_field_write(field, value, &fitting->word))
			continue;
		/* The first near miss says most, but the form with `false` gives way to others. */
		if (!fitting->error[0] && form->fields[i] != F_FALSE)
			explain(fitting, field, &operand);
		return false;
	}
	return true;
}

static bool try_form(const struct dpu_form *form, void *context)
{
	const struct dpu_operand *operands[DPU_MAX_OPERANDS];
	struct fitting *fitting = context;
	bool widens = form->destination == DPU_DEST_PAIR_UNSIGNED ||
		      form->destination == DPU_DEST_PAIR_SIGNED;

	return fitting->widening == (widens ? form->destination : DPU_DEST_NONE) &&
	       (!fitting->bounded || dpu_form_is_bounded(form)) &&
	       pair_operands(fitting, form, operands) && destination_agrees(form, operands) &&
	       write_fields(fitting, form, operands);
}

static int find_opcode(const char *name, size_t length)
{
	for (int opcode = 0; opcode < DPU_NR_OPCODES; opcode++)
		if (!strncmp(dpu_opcode_names[opcode], name, length) &&
		    !dpu_opcode_names[opcode][length])
			return opcode;
	return -1;
}

static bool is_bounded(const struct dpu_form *form, void *context __attribute__((unused)))
{
	return dpu_form_is_bounded(form);
}

/* Returns the opcode, or -1. */
static int parse_mnemonic(struct fitting *fitting)
{
	const char *mnemonic = fitting->statement->mnemonic;
	size_t length = strcspn(mnemonic, ".");
	int opcode = find_opcode(mnemonic, length);

	if (!strcmp(mnemonic + length, ".u"))
		fitting->widening = DPU_DEST_PAIR_UNSIGNED;
	else if (!strcmp(mnemonic + length, ".s"))
		fitting->widening = DPU_DEST_PAIR_SIGNED;
	else if (mnemonic[length])
		return -1;
	if (opcode >= 0 || !length || mnemonic[length - 1] != 's')
		return opcode;

	fitting->bounded = true;
	opcode = find_opcode(mnemonic, length - 1);
	return opcode >= 0 && dpu_visit_forms(opcode, is_bounded, NULL) ? opcode : -1;
}

static void explain_kinds(const struct dpu_statement *statement, char *error)
{
	static const char *const kinds[] = { "number", "register",  "bounded pointer",
					     "pair",   "condition", "endianness" };
	int length = sprintf(error, "no form of '%s' takes (", statement->mnemonic);

	for (unsigned int i = 0; i < statement->nr_operands; i++)
		length += sprintf(error + length, "%s%s", i ? ", " : "",
				  kinds[statement->operands[i].kind]);
	sprintf(error + length, ")");
}

bool dpu_encode(const struct dpu_statement *statement, u64 *word, char error[DPU_ENCODE_ERROR_SIZE])
{
	struct dpu_statement full = *statement;
	struct fitting fitting = { .statement = &full,
				   .mnemonic = statement->mnemonic,
				   .error = error };
	int opcode;

	error[0] = '\0';
	dpu_expand_shorthand(&full);
	opcode = parse_mnemonic(&fitting);
	if (opcode >= 0 && dpu_visit_forms(opcode, try_form, &fitting)) {
		*word = fitting.word;
		return true;
	}

	if (opcode < 0 && !dpu_is_shorthand(full.mnemonic))
		sprintf(error, "unknown instruction '%s'", statement->mnemonic);
	else if (!error[0])
		explain_kinds(statement, error);
	return false;
}
