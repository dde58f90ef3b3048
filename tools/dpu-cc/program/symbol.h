/* SPDX-License-Identifier: MIT */
/* A program on its way to assembly: its symbols, and the text so far. */
#ifndef DPU_CC_SYMBOL_H
#define DPU_CC_SYMBOL_H

#include "tools/dpu-cc/ir/ir.h"

/**
 * struct symbol - a function, a variable or a label
 * @name: as the assembler reads it
 * @value: the definition, or NULL if that is left to assembly
 * @is_needed: something that is in the program refers to it
 * @is_started: the making of its text has begun
 * @clobbers: the registers that a call may change
 * @callees: the functions that it calls by name
 */
struct symbol {
	const char *name;
	LLVMValueRef value;
	struct location location;
	bool is_label, is_in_mram, is_needed, is_started;
	u32 clobbers, frame_size;
	GPtrArray *callees;
};

/**
 * struct program - one module, as one source for the assembler
 * @headers: the directory of the runtime's headers, whose lines are of no use in a message
 * @assembly_labels: the names that assembly defines, which take the place of weak definitions
 * @symbols: by LLVM's global or basic block
 * @needed: symbols in the order in which they were first referred to
 * @files: the number of each file in the table of lines
 * @line: that of the last instruction
 * @is_partial: it is yet to be linked, so another file may replace what it exports
 */
struct program {
	LLVMModuleRef module;
	const char *headers;
	GHashTable *assembly_labels, *symbols, *files;
	GPtrArray *needed;
	GString *text;
	struct location line;
	unsigned int nr_labels;
	bool is_partial;
};

/* symbol.c */
struct program *program_new(LLVMModuleRef module, const char *headers);
struct symbol *label_new(struct program *program);
struct symbol *symbol_of(struct program *program, LLVMValueRef global);
struct symbol *block_label(struct program *program, LLVMBasicBlockRef block);
/* A function of the runtime, or a variable of the start-up code. */
LLVMValueRef runtime_global(struct program *program, const char *name);
void need_symbol(struct program *program, struct symbol *symbol);
/* Prints @symbol, which may be NULL, plus @offset. The symbol is then needed. */
void print_address(struct program *program, struct symbol *symbol, s32 offset);
/* Says where the next line comes from: for the assembler's errors, and for the table of lines. */
void print_error_location(struct program *program, struct location location);
void print_source_line(struct program *program, struct location location);
void print_symbol_start(struct program *program, const struct symbol *symbol);
void print_symbol_end(struct program *program, const struct symbol *symbol);

/* data.c */
void print_variable(struct program *program, const struct symbol *symbol);

/* generate.c: the text of the needed symbols, and of all that they need in turn */
const char *generate_program(struct program *program);

/* stack.c: warns if calls from @entry are known to need more than @stack_size bytes */
void check_stack(const struct symbol *entry, u32 stack_size);

#endif
