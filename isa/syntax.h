/* SPDX-License-Identifier: MIT */
/* Instructions as they are written, for the assembler and the disassembler. */
#ifndef DPU_ISA_SYNTAX_H
#define DPU_ISA_SYNTAX_H

#include "isa/isa.h"

#define DPU_MAX_OPERANDS 6
#define DPU_MNEMONIC_SIZE 16
#define DPU_OPERAND_TEXT_SIZE 24
#define DPU_ENCODE_ERROR_SIZE 160

enum dpu_operand_kind {
	DPU_OPERAND_NUMBER,
	DPU_OPERAND_REGISTER,
	DPU_OPERAND_BOUNDED,
	DPU_OPERAND_PAIR,
	DPU_OPERAND_CONDITION,
	DPU_OPERAND_ENDIANNESS,
};

/**
 * struct dpu_operand - one operand
 * @kind: enum dpu_operand_kind
 * @is_target: the number is the index of an instruction
 * @is_symbol: the condition's name is also that of a symbol, so its place decides which is meant
 * @value: a number, a register's number, an enum dpu_condition, or 1 for big-endian
 * @symbol_value: if @is_symbol
 */
struct dpu_operand {
	u8 kind;
	bool is_target;
	bool is_symbol;
	s64 value;
	s64 symbol_value;
};

struct dpu_statement {
	/* In lower case, with its .u or .s */
	char mnemonic[DPU_MNEMONIC_SIZE];
	unsigned int nr_operands;
	struct dpu_operand operands[DPU_MAX_OPERANDS];
};

/* Recognises, in either case, a register, a condition, `!little` or `!big`. */
bool dpu_parse_keyword(const char *text, size_t length, struct dpu_operand *operand);
void dpu_format_operand(const struct dpu_operand *operand, char text[DPU_OPERAND_TEXT_SIZE]);

/* Accepts shorthands. Returns false, with the reason in @error, if no form fits. */
bool dpu_encode(const struct dpu_statement *statement, u64 *word,
		char error[DPU_ENCODE_ERROR_SIZE]);
/* Gives the usual way to write @word, or returns false if it is undefined. */
bool dpu_disassemble(u64 word, struct dpu_statement *statement);

#endif
