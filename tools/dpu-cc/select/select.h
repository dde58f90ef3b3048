/* SPDX-License-Identifier: MIT */
/*
 * Turns a function of LLVM into DPU instructions on virtual registers.
 *
 * A value of any type is a row of 32-bit words, lowest first. In a scalar's last word, the bits
 * beyond its width are arbitrary, except that a truth value is 0 or 1.
 *
 * Each operation is selected on its own, in full. It may look at the instructions that made its
 * sources and do their work too, which leaves those for remove_dead_code().
 */
/* checkpatch-ignore: REPEATED_WORD, for a parameter that has the name of its structure */
#ifndef DPU_CC_SELECT_H
#define DPU_CC_SELECT_H

#include "tools/dpu-cc/machine/machine.h"

/* @bits is 0 for an aggregate. */
struct value {
	struct operand *words;
	unsigned int nr_words, bits;
};

/* Whether @a - @b meets @condition, which is that for a single word. */
struct test {
	enum dpu_condition condition;
	struct value a, b;
};

struct address {
	struct operand pointer;
	u32 alignment;
	bool is_in_mram, is_volatile;
};

/**
 * struct selector - the state while one function is selected
 * @values: struct value, by LLVM's
 * @phi_inputs: struct value, by phi: the registers that each way into its block writes
 * @blocks: the first struct block of each of LLVM's
 * @block: where instructions go
 * @source: LLVM's block that is being selected
 * @variadic: the address of the arguments that follow the named ones
 * @scratch_start: where the variables end, among the locals of the frame
 * @wants_small: the source asked for -Os or -Oz
 */
struct selector {
	struct function *f;
	struct program *program;
	LLVMValueRef function;
	GHashTable *values, *phi_inputs, *blocks;
	struct block *block;
	LLVMBasicBlockRef source;
	struct location location;
	struct operand variadic;
	u32 scratch_start;
	bool wants_small;
};

/* function.c */
struct function *select_function(struct program *program, struct symbol *symbol);
struct value select_operation(struct selector *s, LLVMValueRef operation);
struct block *block_of(struct selector *s, LLVMBasicBlockRef source);
/* Sets the inputs of the phis of @to for the way from the current block of LLVM. */
void feed_phis(struct selector *s, LLVMBasicBlockRef to);
G_NORETURN void unsupported(const struct selector *s, const char *what);

/* value.c */
struct value value_new(unsigned int bits);
struct value value_for(LLVMTypeRef type);
struct value word_value(struct operand word);
struct value constant_value(unsigned int bits, s64 constant);
/* The scalar of @bits that starts at *@words, which then moves past it. */
struct value next_scalar(struct operand **words, unsigned int bits);
struct value value_of(struct selector *s, LLVMValueRef source);
void set_value(struct selector *s, LLVMValueRef source, struct value value);
struct value operand_of(struct selector *s, LLVMValueRef user, unsigned int index);
struct operand word_of(struct selector *s, LLVMValueRef user, unsigned int index);
struct value select_member(struct selector *s, LLVMValueRef operation);

/* word.c: operations on one word, folded where their sources allow */
struct insn *emit(struct selector *s, struct insn *insn);
/* Gives @insn a new register as its result, and emits it. */
struct operand emit_result(struct selector *s, struct insn *insn);
/* The instruction that made @word, if that is a plain @op. */
const struct insn *made_by(const struct selector *s, struct operand word, unsigned int op);
void copy_to(struct selector *s, int reg, struct operand word);
struct operand copy_of(struct selector *s, int reg);
/* The first source of an instruction may be a constant register; the second may not. */
int first_source(struct selector *s, struct operand word);
int second_source(struct selector *s, struct operand word);
/* Copies two words into a new pair, and returns its low half. */
int pair_of(struct selector *s, const struct operand *words);
int pair_new(struct selector *s);
struct insn *operation_new(struct selector *s, unsigned int op, struct operand a, struct operand b);
struct operand compute(struct selector *s, unsigned int op, struct operand a, struct operand b);
struct operand compute_unary(struct selector *s, unsigned int op, struct operand a);
struct operand extend_word(struct selector *s, struct operand word, unsigned int bits,
			   bool is_signed);

/* range.c: how many low bits are known to determine a word, when extended in each way */
unsigned int known_bits(const struct selector *s, struct operand word, bool is_signed);
void set_known_bits(struct selector *s, struct operand word, unsigned int bits, bool is_signed);
void deduce_known_bits(struct selector *s, const struct insn *insn);

/* integer.c */
/* Truncates or extends. With its own width, it makes the spare bits of the last word regular. */
struct value resize(struct selector *s, struct value value, unsigned int bits, bool is_signed);
struct value add_values(struct selector *s, struct value a, struct value b, bool subtracts);
struct value bitwise(struct selector *s, unsigned int op, struct value a, struct value b);
struct value shift(struct selector *s, unsigned int op, struct value value, struct operand count);
struct value count_bits(struct selector *s, unsigned int op, struct value value);

/* multiply.c */
struct operand multiply_words(struct selector *s, struct operand a, struct operand b,
			      unsigned int bits);
struct value multiply(struct selector *s, struct value a, struct value b);
struct value divide(struct selector *s, LLVMOpcode op, struct value a, struct value b);

/* compare.c */
struct test comparison(struct selector *s, LLVMIntPredicate predicate, struct value a,
		       struct value b);
struct test test_word(enum dpu_condition condition, struct operand a, struct operand b);
struct operand truth_of(struct selector *s, struct test test);
void branch_if(struct selector *s, struct test test, struct block *yes, struct block *no);
void branch_on(struct selector *s, LLVMValueRef condition, struct block *yes, struct block *no);
struct value choose(struct selector *s, struct test test, struct value a, struct value b);
void select_choice(struct selector *s, LLVMValueRef choice);

/* branch.c */
/* A new block that leads to @to, on the way from the current block of LLVM. */
struct block *edge_to(struct selector *s, LLVMBasicBlockRef to);
void select_terminator(struct selector *s, LLVMValueRef terminator);
void emit_fault(struct selector *s, unsigned int code);

/* real.c */
struct value select_real(struct selector *s, LLVMValueRef operation);

/* memory.c */
struct address address_of(struct selector *s, LLVMValueRef pointer, u32 alignment);
struct address address_plus(struct selector *s, struct address address, u32 offset);
struct value load_scalar(struct selector *s, struct address from, unsigned int bits,
			 bool is_signed);
void store_scalar(struct selector *s, struct address to, struct value value);
void store_value(struct selector *s, struct address to, LLVMValueRef value);
struct value select_load(struct selector *s, LLVMValueRef load);
void select_store(struct selector *s, LLVMValueRef store);
struct operand select_element(struct selector *s, LLVMValueRef gep);
void emit_dma(struct selector *s, unsigned int op, struct operand wram, struct operand mram,
	      struct operand size);

/* block-copy.c */
void copy_memory(struct selector *s, struct address to, struct address from, struct operand size,
		 bool may_overlap);
void fill_memory(struct selector *s, struct address to, struct operand byte, struct operand size);

/* locals.c */
void select_locals(struct selector *s);
bool needs_frame_pointer(LLVMValueRef function);
/* Room on the stack for the length of one call, of which *@used bytes are taken. */
struct operand scratch_new(struct selector *s, u32 *used, u32 size);
struct operand select_alloca(struct selector *s, LLVMValueRef alloca);
void move_stack_pointer(struct selector *s, struct operand distance);

/* call.c */
void select_parameters(struct selector *s);
void select_return(struct selector *s, LLVMValueRef ret);
struct value select_call(struct selector *s, LLVMValueRef call);
struct value call_runtime(struct selector *s, const char *name, unsigned int result_bits,
			  const struct value *arguments, unsigned int count);

/* builtin.c: returns false for an ordinary call */
bool select_builtin(struct selector *s, LLVMValueRef call, struct value *result);

/* inline-asm.c */
void select_inline_asm(struct selector *s, LLVMValueRef call);

#endif
