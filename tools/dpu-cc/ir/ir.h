/* SPDX-License-Identifier: MIT */
/* Questions about LLVM's code that its C API leaves to the caller, or answers by version. */
#ifndef DPU_CC_IR_H
#define DPU_CC_IR_H

#include <llvm-c/Core.h>

#include "tools/dpu-cc/diagnostic.h"

#define MRAM_SPACE 255
#define WORD_BITS 32

/* A scalar within a type, @offset bytes from its start. */
struct leaf {
	unsigned int bits;
	u32 offset;
};

/* A part of an address: @index times @stride bytes. */
struct term {
	LLVMValueRef index;
	u32 stride;
};

#define for_each_function(function, module)                                  \
	for (LLVMValueRef function = LLVMGetFirstFunction(module); function; \
	     function = LLVMGetNextFunction(function))
#define for_each_block(block, function)                                         \
	for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; \
	     block = LLVMGetNextBasicBlock(block))
#define for_each_instruction(instruction, block)                                     \
	for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction; \
	     instruction = LLVMGetNextInstruction(instruction))

static inline u32 round_up(u32 size, u32 alignment)
{
	return DIV_ROUND_UP(size, alignment) * alignment;
}

static inline unsigned int words_for(unsigned int bits)
{
	return DIV_ROUND_UP(bits, WORD_BITS);
}

/* type.c */
/* 0 for all but integers, pointers, float and double. */
unsigned int ir_bits(LLVMTypeRef type);
u64 ir_size(LLVMTypeRef type);
u32 ir_alignment(LLVMTypeRef type);
/* Of a variable or an alloca. A buffer is fit for DMA whether or not it asks to be. */
u32 ir_variable_alignment(LLVMValueRef variable, LLVMTypeRef type);
bool ir_is_supported(LLVMTypeRef type);
bool ir_is_in_mram(LLVMValueRef pointer);
unsigned int ir_nr_members(LLVMTypeRef type);
LLVMTypeRef ir_member_type(LLVMTypeRef type, unsigned int index);
u32 ir_member_offset(LLVMTypeRef type, unsigned int index);
GArray *ir_leaves(LLVMTypeRef type);
/* Each scalar starts a new word. */
unsigned int ir_nr_words(LLVMTypeRef type);

/* value.c */
const char *ir_name(LLVMValueRef value);
/* Of an instruction or a constant expression; otherwise 0. */
LLVMOpcode ir_opcode(LLVMValueRef value);
LLVMValueRef ir_strip_casts(LLVMValueRef value);
bool ir_has_one_use(LLVMValueRef value);
bool ir_is_local(LLVMValueRef global);
/* The name of the function that @value calls, or "". */
const char *ir_callee_name(LLVMValueRef value);
/* Whether @value calls llvm.NAME, for any types. */
bool ir_is_intrinsic(LLVMValueRef value, const char *name);
unsigned int ir_attribute_kind(const char *name);
/* Of a function or a call. @index is that of LLVM: 0 for the result, 1 for the first argument. */
LLVMAttributeRef ir_attribute(LLVMValueRef holder, LLVMAttributeIndex index, const char *name);
/* Of the pointer that @call has as its argument @index, from 0. */
u32 ir_argument_alignment(LLVMValueRef call, unsigned int index);
LLVMValueRef ir_constant_member(LLVMValueRef constant, unsigned int index);
/* The bits of an integer or a floating-point number, lowest first. The caller frees them. */
u32 *ir_constant_words(LLVMValueRef constant);
/* Returns the constant part of a getelementptr's offset, and appends the others to @terms. */
u32 ir_split_offset(LLVMValueRef gep, GArray *terms);
void ir_inline_asm(LLVMValueRef assembly, char **text, char **constraints);
/* Code that was inlined from a file under @hidden, if any, counts as the line that calls it. */
struct location ir_location(LLVMValueRef value, const char *hidden);
/* Functions, variables and aliases. */
GPtrArray *ir_globals(LLVMModuleRef module);
LLVMValueRef ir_find_global(LLVMModuleRef module, const char *name);

/* assembly.c: a module carries its assembly sources as metadata, so linking gathers them */
struct assembly_source {
	const char *path, *text;
};

/* Sets of names. Without assembling, a name is any word, and a label any word before a colon. */
struct assembly_names {
	GHashTable *mentioned, *labels;
};

void ir_add_assembly(LLVMModuleRef module, struct assembly_source source);
GArray *ir_assembly_sources(LLVMModuleRef module);
/* Those of the sources, and of the assembly within the C. */
struct assembly_names ir_assembly_names(LLVMModuleRef module);

/* optimize.c */
void ir_optimize(LLVMModuleRef module);
/* Marks every function that may be optimised as -Oz would have. */
void ir_prefer_small(LLVMModuleRef module);
/* The last changes before code is generated. */
void ir_prepare(LLVMModuleRef module);

/* order.c: reorders operations so that fewer values wait in registers */
void ir_shorten_lives(LLVMValueRef function);

/* expand.c: rewrites, as plain operations, the intrinsics for which there is no instruction */
void ir_expand_intrinsics(LLVMValueRef function);

#endif
