/* SPDX-License-Identifier: MIT */
/*
 * A function as DPU instructions, and the passes that take it from virtual registers to text.
 *
 * Every register has 32 bits. Where an instruction needs a pair, two virtual registers are made
 * partners, and are given the two halves of one. Most virtual registers are written once, by an
 * instruction that dominates their uses; those that merge values are written by several moves.
 * Before allocation, a real register lives only within a block.
 *
 * The flags live only along a chain: adjacent instructions, of which each but the last has
 * @feeds_flags and each but the first @reads_flags. Only loads and stores may be put inside one.
 *
 * Nothing is freed: a program has a few thousand instructions, and the process is short.
 */
#ifndef DPU_CC_MACHINE_H
#define DPU_CC_MACHINE_H

#include "isa/isa.h"
#include "tools/dpu-cc/program/symbol.h"

#define NO_REG (-1)
#define REG_FRAME 21
#define REG_STACK 22
#define REG_RETURN 23
#define FIRST_VIRTUAL 32

/* Sets of real registers. */
#define ARGUMENT_REGS 0x0000ffU
#define CALLER_SAVED_REGS 0x003fffU
#define CALLEE_SAVED_REGS 0x3fc000U

#define STACK_ALIGN 8
/* A function that calls others keeps r22 and r23 at the top of its frame. */
#define LINK_SIZE 8

/* These follow enum dpu_opcode. */
enum {
	OP_MOVE = DPU_NR_OPCODES,
	/* Starts the life of a register whose value does not matter. It takes no room. */
	OP_UNDEFINED,
	OP_ASM,
	OP_JUMP,
	OP_RETURN,
};

enum operand_kind {
	/* @number, plus the address of @symbol if there is one */
	OPERAND_CONSTANT,
	OPERAND_REGISTER,
	/* @number bytes into the local variables: an address, or as an immediate, an offset */
	OPERAND_LOCAL,
	/* An offset of @number from the caller's stack pointer */
	OPERAND_INCOMING,
};

struct operand {
	enum operand_kind kind;
	int reg;
	s32 number;
	struct symbol *symbol;
};

/* What $N stands for. The registers are indexes into the instruction's, or -1. */
struct asm_operand {
	enum {
		ASM_OUTPUT,
		ASM_INPUT,
		ASM_MEMORY,
		ASM_CONSTANT,
		ASM_LABEL
	} kind;
	int low, high;
	struct operand constant;
	unsigned int successor;
};

/* @early has a bit for each result that is written before all inputs have been read. */
struct inline_asm {
	const char *text;
	struct asm_operand *operands;
	unsigned int nr_operands;
	u64 early;
};

/**
 * struct insn - an instruction
 * @op: enum dpu_opcode, or one of the above
 * @defs: the registers written; of a pair, the low half first
 * @uses: the registers read: ra and rb, in the sense of struct dpu_instruction. A store has its
 *	  base, then the halves of its value, or else stores @stored.
 * @immediate: with @has_immediate, takes the place of rb; also an offset, or a DMA's length
 * @condition: with @jumps, leads to the block's first successor; without, gives the result
 * @widening: enum dpu_destination, for .u and .s
 * @has_table: it is a jump whose register picks one of the block's successors
 * @clobbers: real registers that a call or inline assembly leaves undefined
 */
struct insn {
	struct insn *prev, *next;
	struct block *block;
	struct location location;
	unsigned int op;
	int *defs, *uses;
	unsigned int nr_defs, nr_uses;
	struct operand immediate;
	s32 stored;
	u8 shift, condition, widening;
	bool has_immediate, jumps, feeds_flags, reads_flags, is_volatile, has_table;
	u32 clobbers;
	struct inline_asm *assembly;
};

/**
 * struct block - instructions that run in sequence
 * @successors: with a last instruction that @jumps, where it does and where it does not. An
 *		asm goto has the way straight on first. No instruction stands for a plain jump.
 * @is_entered_by_address: its address is a value of the program, so the block must stay
 * @order: the place in reverse postorder
 * @loop: the header of the innermost loop around the block, which may be the block itself
 * @outer_loop: of a header, the header of the next loop out
 * @frequency: how often it is guessed to run for each call
 */
struct block {
	struct block *next;
	struct insn *first, *last;
	struct block **successors;
	unsigned int nr_successors;
	GPtrArray *predecessors;
	struct symbol *label;
	bool is_entered_by_address;

	int order;
	struct block *dominator, *loop, *outer_loop;
	double frequency;
};

/**
 * struct vreg - a virtual register
 * @partner: the other half of its pair, or NO_REG
 * @is_temporary: it carries a spilled value into or out of one instruction
 * @feeds_phi: its value is copied to the next round of a loop, or to another join
 * @leading_zeros, @spare_signs: how many top bits are known to be 0, and to repeat the next one
 * @def: the instruction that writes it; after count_definitions(), NULL if there are several
 */
struct vreg {
	int partner;
	bool is_high, is_temporary, feeds_phi;
	u8 leading_zeros, spare_signs;
	struct insn *def;
};

/**
 * struct frame - a function's part of the stack; frame.c has the layout
 * @base: the register from which it is addressed
 * @is_linked: the function moves the stack pointer, because it calls or may call others
 * @outgoing: bytes of arguments that it passes on the stack
 * @locals: bytes of variables
 * @size: bytes of all that has been placed so far
 */
struct frame {
	int base;
	bool is_linked;
	u32 outgoing, locals, size;
};

/* @blocks starts with the entry. A naked function has no frame, and does its own returning. */
struct function {
	struct program *program;
	struct symbol *symbol;
	struct block *blocks, *last_block;
	unsigned int nr_blocks;
	GArray *vregs;
	struct frame frame;
	bool is_naked;
};

static inline struct operand number(s32 value)
{
	return (struct operand){ .number = value };
}

static inline struct operand in_reg(int reg)
{
	return (struct operand){ .kind = OPERAND_REGISTER, .reg = reg };
}

static inline bool is_number(struct operand operand)
{
	return operand.kind == OPERAND_CONSTANT && !operand.symbol;
}

static inline bool equals(struct operand operand, s32 value)
{
	return is_number(operand) && operand.number == value;
}

/* Whether it is a number that a signed field of @bits holds. */
static inline bool fits(struct operand operand, unsigned int bits)
{
	return is_number(operand) && operand.number >= -(1LL << (bits - 1)) &&
	       operand.number < 1LL << (bits - 1);
}

static inline bool is_virtual(int reg)
{
	return reg >= FIRST_VIRTUAL;
}

static inline bool is_constant_reg(int reg)
{
	return reg >= DPU_REG_ZERO && reg < FIRST_VIRTUAL;
}

static inline unsigned int nr_regs(const struct function *f)
{
	return f->vregs->len;
}

static inline struct vreg *vreg_of(const struct function *f, int reg)
{
	return &g_array_index(f->vregs, struct vreg, reg);
}

/* function.c */
struct function *function_new(struct program *program, struct symbol *symbol);
int vreg_new(struct function *f);
void make_partners(struct function *f, int low, int high);
void count_definitions(struct function *f);
struct block *block_new(struct function *f);
void block_add_successor(struct block *block, struct block *successor);

/* insn.c */
struct insn *insn_new(unsigned int op);
void insn_def(struct insn *insn, int reg);
void insn_use(struct insn *insn, int reg);
/* Gives it a last source, which is a register or an immediate. */
void insn_source(struct insn *insn, struct operand source);
/* Appends it to @block if @next is NULL. */
void insn_insert(struct insn *insn, struct block *block, struct insn *next);
void insn_remove(struct insn *insn);
struct insn *move_new(int to, struct operand from);
struct insn *load_new(unsigned int op, int to, int base, struct operand offset);
struct insn *store_new(unsigned int op, int base, struct operand offset, int from);
struct insn *chain_start(struct insn *insn);
/* The first of the instructions that leave the block, or NULL if it just goes on. */
struct insn *block_exit(const struct block *block);
bool insn_reads(const struct insn *insn, int reg);
bool insn_writes(const struct insn *insn, int reg);
bool is_copy(const struct insn *insn);
bool is_load(const struct insn *insn);
bool is_store(const struct insn *insn);
bool is_arithmetic(const struct insn *insn);
/* Arithmetic that does nothing but compute one register from others. */
bool is_pure(const struct insn *insn);
enum dpu_condition opposite_condition(enum dpu_condition condition);

/* flow.c: drops unreachable blocks, sorts the rest, and finds dominators, loops and frequencies */
void analyze_flow(struct function *f);
bool dominates(const struct block *dominator, const struct block *block);
bool is_in_loop(const struct block *block, const struct block *header);
double edge_frequency(const struct block *block, unsigned int successor);

/* frame.c */
void place_locals(struct function *f);
s32 frame_allocate(struct function *f, u32 size);
void finish_frame(struct function *f);

/* The other passes, in their order. */
void remove_dead_code(struct function *f);
void move_code(struct function *f);
void allocate_registers(struct function *f);
void combine_instructions(struct function *f);
void lay_out_blocks(struct function *f);
void print_function(struct function *f);

/* fuse.c: folds a block's comparison into an earlier instruction, and finds one that can jump */
void fuse_comparison(struct block *block);
struct insn *find_jump_carrier(struct block *block);

#endif
