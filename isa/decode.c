// SPDX-License-Identifier: MIT
#include "isa/form.h"

static void set_member(struct dpu_instruction *instruction, enum dpu_role role, s64 value)
{
	switch (role) {
	case ROLE_NONE:
		break;
	case ROLE_RC:
		instruction->rc = value;
		break;
	case ROLE_RA:
		/* Only a reversed subtraction has its immediate in front. */
		if (instruction->rb == DPU_REG_IMMEDIATE)
			instruction->opcode = instruction->opcode == DPU_OP_SUB ? DPU_OP_RSUB :
										  DPU_OP_RSUBC;
		instruction->ra = value;
		break;
	case ROLE_RB:
		instruction->rb = value;
		break;
	case ROLE_IMMEDIATE:
		instruction->rb = DPU_REG_IMMEDIATE;
		instruction->immediate = value;
		break;
	case ROLE_DMA_LENGTH:
		instruction->immediate = value;
		break;
	case ROLE_SHIFT:
		instruction->shift = value;
		break;
	case ROLE_OFFSET:
		instruction->offset = value;
		break;
	case ROLE_TARGET:
		instruction->target = value;
		break;
	case ROLE_ENDIANNESS:
		instruction->big_endian = value;
		break;
	case ROLE_SET:
	case ROLE_JUMP:
		instruction->action = role == ROLE_SET ? DPU_ACTION_SET : DPU_ACTION_JUMP;
		instruction->condition = value;
		break;
	}
}

bool dpu_decode(u64 word, struct dpu_instruction *instruction)
{
	s64 values[DPU_MAX_OPERANDS];
	struct dpu_form form;

	if (!dpu_find_form(word, &form, values))
		return false;

	*instruction = (struct dpu_instruction){
		.opcode = form.opcode,
		.destination = form.destination,
		.ra = DPU_REG_ZERO,
		.rb = DPU_REG_ZERO,
		.bounded = dpu_form_is_bounded(&form),
	};
	for (unsigned int i = 0; i < form.nr_fields; i++)
		set_member(instruction, dpu_fields[form.fields[i]].role, values[i]);
	return true;
}
