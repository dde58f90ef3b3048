/* SPDX-License-Identifier: MIT */
/*
 * The instruction table, as the decoder, the encoder and the formatter see it.
 *
 * A form is one way to write one operation: some fixed bits, and a field for each operand. A word
 * belongs to a form if it has the fixed bits and every field holds a valid value. No word belongs
 * to two forms. Bits that are neither fixed nor in a field are ignored, and written as 0.
 */
#ifndef DPU_ISA_FORM_H
#define DPU_ISA_FORM_H

#include "isa/syntax.h"

enum dpu_field_id {
	F_ABSENT,
	/* Words that are written but take no bits. */
	F_ZERO,
	F_FALSE,
	/* Registers. A split field lies either side of the two bits that mark arithmetic. */
	F_RC,
	F_RC_SPLIT,
	F_SC_SPLIT,
	F_DC,
	F_DC_SPLIT,
	F_RA,
	F_RA_WRITABLE,
	F_RA_CONSTANT,
	F_RA_NOT_ZERO,
	F_RA_IN_B,
	F_SA,
	F_SA_IN_B,
	F_RB,
	F_SB_IN_A,
	F_DB,
	/* Numbers. */
	F_IMM8,
	F_IMM11,
	F_IMM12,
	F_IMM17,
	F_IMM24,
	F_IMM27,
	F_IMM28,
	F_IMM32,
	F_IMM32_TO_ZERO,
	F_IMM32_TO_PAIR,
	F_ATOMIC_BIT,
	F_STORED8,
	F_STORED16,
	F_DMA_LENGTH,
	F_COUNT,
	F_SHIFT,
	F_LOAD_OFFSET,
	F_STORE_OFFSET,
	F_STORE_OFFSET12,
	F_TARGET,
	F_ENDIANNESS,
	/* Conditions that give the result, then those that jump. */
	F_SET,
	F_SET_ADD,
	F_SET_SUB,
	F_IF_ADD,
	F_IF_SUB,
	F_IF_RSUB,
	F_IF_LOGIC,
	F_IF_SHIFT,
	F_IF_SHIFT_IMM,
	F_IF_SHIFT_ADD,
	F_IF_COUNT,
	F_IF_MUL,
	F_IF_DIV_STEP,
	F_IF_RUN,
	F_IF_MOVD,
	F_IF_TIME,
	F_IF_ACQUIRE,
	F_IF_RELEASE,
	NR_FIELDS,
};

/* Which member of struct dpu_instruction a field gives. */
enum dpu_role {
	ROLE_NONE,
	ROLE_RC,
	ROLE_RA,
	ROLE_RB,
	ROLE_IMMEDIATE,
	ROLE_DMA_LENGTH,
	ROLE_SHIFT,
	ROLE_OFFSET,
	ROLE_TARGET,
	ROLE_ENDIANNESS,
	ROLE_SET,
	ROLE_JUMP,
};

struct dpu_bit_range {
	u8 low;
	u8 width;
};

#define DPU_CONDITION_CODES 64

/**
 * struct dpu_field - where an operand lies in a word, and what it may be
 * @role: enum dpu_role
 * @kind: enum dpu_operand_kind
 * @signed_bits: of a signed number, how many bits it must fit in; else 0
 * @ranges: the operand's bits, most significant first, up to an empty range
 * @registers: of a register, a bit for each one allowed. With no @ranges there is only one.
 * @conditions: of a condition, 1 + the enum dpu_condition of each code, or 0 for an invalid one
 */
struct dpu_field {
	u8 role;
	u8 kind;
	u8 signed_bits;
	struct dpu_bit_range ranges[11];
	u32 registers;
	const u8 *conditions;
};

extern const struct dpu_field dpu_fields[NR_FIELDS];

/* Gives the value of the operand in @word, or returns false if it is invalid. */
bool dpu_field_read(const struct dpu_field *field, u64 word, s64 *value);
/* Adds an operand to @word, or returns false if the field cannot hold it. */
bool dpu_field_write(const struct dpu_field *field, s64 value, u64 *word);
/* The least and the greatest number that a field holds. */
void dpu_field_limits(const struct dpu_field *field, s64 *least, s64 *greatest);

struct dpu_form {
	u64 mask;
	u64 value;
	u8 opcode;
	u8 destination;
	u8 nr_fields;
	/* enum dpu_field_id, in the order of the source text */
	u8 fields[DPU_MAX_OPERANDS];
};

/* Calls @visit on each form of @opcode until it returns true, and returns whether it did. */
bool dpu_visit_forms(enum dpu_opcode opcode, bool (*visit)(const struct dpu_form *, void *),
		     void *context);
/* Finds the form of @word and the value of each of its fields. False if it is undefined. */
bool dpu_find_form(u64 word, struct dpu_form *form, s64 values[DPU_MAX_OPERANDS]);
bool dpu_form_is_bounded(const struct dpu_form *form);

/* If @statement is a shorthand, rewrites it as what it stands for. */
void dpu_expand_shorthand(struct dpu_statement *statement);
/* Rewrites @statement as a shorthand, if one assembles to the same word. */
void dpu_abbreviate(struct dpu_statement *statement);
bool dpu_is_shorthand(const char *mnemonic);

extern const char *const dpu_opcode_names[DPU_NR_OPCODES];
extern const char *const dpu_condition_names[DPU_NR_CONDITIONS];

#endif
