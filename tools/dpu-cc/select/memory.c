// SPDX-License-Identifier: MIT
/* Addresses, loads and stores. An access is split into pieces that are aligned to their size. */
/* checkpatch-ignore: LINE_SPACING,SPACING, which misread g_auto declarations */
/* checkpatch-ignore: REPEATED_WORD, for a parameter that has the name of its structure */
#include "common/geometry.h"
#include "tools/dpu-cc/select/select.h"

/* An offset has 24 bits, which must also hold the address of a symbol in WRAM. */
#define OFFSET_LIMIT (1 << 22)
#define DMA_LENGTH_SHIFT 24
#define DMA_LENGTH_MASK 255

struct address address_of(struct selector *s, LLVMValueRef pointer, u32 alignment)
{
	return (struct address){ .pointer = value_of(s, pointer).words[0],
				 .alignment = alignment ?: 1,
				 .is_in_mram = ir_is_in_mram(pointer) };
}

struct address address_plus(struct selector *s, struct address address, u32 offset)
{
	address.pointer = compute(s, DPU_OP_ADD, address.pointer, number(offset));
	if (offset)
		address.alignment = MIN(address.alignment, offset & -offset);
	return address;
}

struct operand select_element(struct selector *s, LLVMValueRef gep)
{
	g_autoptr(GArray) terms = g_array_new(false, false, sizeof(struct term));
	u32 offset = ir_split_offset(gep, terms);
	struct operand base = word_of(s, gep, 0), sum = number(0);

	/* A constant base goes last, so that it can be the offset of an access. */
	if (base.kind == OPERAND_REGISTER) {
		sum = base;
		base = number(0);
	}
	for (unsigned int i = 0; i < terms->len; i++) {
		struct term term = g_array_index(terms, struct term, i);
		struct operand index = resize(s, value_of(s, term.index), WORD_BITS, true).words[0];

		sum = compute(s, DPU_OP_ADD, sum,
			      multiply_words(s, index, number(term.stride), WORD_BITS));
	}
	return compute(s, DPU_OP_ADD, sum, compute(s, DPU_OP_ADD, base, number(offset)));
}

static bool is_offset(struct operand constant)
{
	const struct symbol *symbol = constant.symbol;

	return constant.number > -OFFSET_LIMIT && constant.number < OFFSET_LIMIT &&
	       !(symbol && symbol->is_in_mram);
}

static struct insn *access_new(struct selector *s, unsigned int op, struct address address)
{
	const struct insn *sum = made_by(s, address.pointer, DPU_OP_ADD);
	struct operand offset = address.pointer;
	struct insn *insn = insn_new(op);

	if (offset.kind != OPERAND_REGISTER && is_offset(offset)) {
		insn_use(insn, offset.kind == OPERAND_LOCAL ? s->f->frame.base : DPU_REG_ZERO);
	} else if (sum && sum->has_immediate && is_offset(sum->immediate)) {
		insn_use(insn, sum->uses[0]);
		offset = sum->immediate;
	} else {
		insn_use(insn, first_source(s, address.pointer));
		offset = number(0);
	}
	insn_source(insn, offset);
	insn->is_volatile = address.is_volatile;
	return insn;
}

/* A size that is computed travels in the top byte of the WRAM address. */
void emit_dma(struct selector *s, unsigned int op, struct operand wram, struct operand mram,
	      struct operand size)
{
	struct operand words = compute(s, DPU_OP_LSR, size, number(3));
	struct insn *insn = insn_new(op);

	if (!is_number(words)) {
		wram = compute(s, DPU_OP_ADD, in_reg(second_source(s, wram)),
			       compute(s, DPU_OP_LSL, words, number(DMA_LENGTH_SHIFT)));
		words = number(0);
	}
	insn_use(insn, first_source(s, wram));
	insn_use(insn, second_source(s, mram));
	insn_source(insn, number((words.number - 1) & DMA_LENGTH_MASK));
	emit(s, insn);
}

/* The tasklet's own word of WRAM, through which it reaches MRAM, plus @offset. */
static struct operand in_cache(struct selector *s, struct operand offset)
{
	struct operand buffer =
		value_of(s, runtime_global(s->program, "__sw_cache_buffer")).words[0];

	return compute(s, DPU_OP_ADD, compute(s, DPU_OP_ADD, in_reg(DPU_REG_ID8), offset), buffer);
}

static void move_cache(struct selector *s, unsigned int op, struct address address)
{
	emit_dma(s, op, in_cache(s, number(0)), address.pointer, number(DPU_MRAM_ALIGN));
}

static struct address cached_copy(struct selector *s, struct address address)
{
	struct operand offset = number(0);

	if (address.alignment < DPU_MRAM_ALIGN)
		offset = compute(s, DPU_OP_AND, address.pointer, number(DPU_MRAM_ALIGN - 1));
	address.pointer = in_cache(s, offset);
	return address;
}

static void load_piece(struct selector *s, struct address from, u32 size, bool is_signed,
		       struct operand *words)
{
	struct insn *load;
	int low;

	if (from.is_in_mram) {
		move_cache(s, DPU_OP_LDMA, from);
		from = cached_copy(s, from);
	}
	if (size < 8) {
		unsigned int op = size == 4 ? DPU_OP_LW : DPU_OP_LBU + 2 * (size - 1) + is_signed;

		words[0] = emit_result(s, access_new(s, op, from));
		return;
	}
	load = emit(s, access_new(s, DPU_OP_LD, from));
	low = pair_new(s);
	for (int i = 0; i < 2; i++) {
		insn_def(load, low + i);
		words[i] = in_reg(low + i);
	}
}

static void store_piece(struct selector *s, struct address to, u32 size,
			const struct operand *words)
{
	struct operand low = words[0];
	struct insn *store;

	if (to.is_in_mram && size < DPU_MRAM_ALIGN)
		move_cache(s, DPU_OP_LDMA, to);
	store = access_new(s, DPU_OP_SB + __ffs64(size), to.is_in_mram ? cached_copy(s, to) : to);
	if (is_number(low) && size < 4)
		low = extend_word(s, low, 8 * size, true);
	if (fits(low, 16) && (size < 8 || equals(words[1], low.number >> 31))) {
		store->stored = low.number;
	} else if (size < 8) {
		insn_use(store, second_source(s, low));
	} else {
		insn_use(store, pair_of(s, words));
		insn_use(store, store->uses[1] + 1);
	}
	emit(s, store);
	if (to.is_in_mram)
		move_cache(s, DPU_OP_SDMA, to);
}

static u32 piece_size(struct address address, u32 bytes_left)
{
	return MIN(MIN(address.alignment, 8), 1U << (g_bit_storage(bytes_left) - 1));
}

/* @is_signed only says which extension the users would like. */
struct value load_scalar(struct selector *s, struct address from, unsigned int bits, bool is_signed)
{
	struct value value = value_new(bits);
	u32 bytes = DIV_ROUND_UP(bits, 8);

	for (u32 done = 0, size; done < bytes; done += size) {
		struct address at = address_plus(s, from, done);
		struct operand *word = &value.words[done / 4], before = *word;

		size = piece_size(at, bytes - done);
		load_piece(s, at, size, is_signed && done + size == bytes, word);
		*word = compute(s, DPU_OP_ADD, before,
				compute(s, DPU_OP_LSL, *word, number(done % 4 * 8)));
	}
	return value;
}

void store_scalar(struct selector *s, struct address to, struct value value)
{
	u32 bytes = DIV_ROUND_UP(value.bits, 8);

	if (value.bits % 8)
		value = resize(s, value, value.bits, false);
	for (u32 done = 0, size; done < bytes; done += size) {
		struct address at = address_plus(s, to, done);
		const struct operand *words = &value.words[done / 4];
		struct operand part = compute(s, DPU_OP_LSR, *words, number(done % 4 * 8));

		size = piece_size(at, bytes - done);
		store_piece(s, at, size, size == 8 ? words : &part);
	}
}

void store_value(struct selector *s, struct address to, LLVMValueRef value)
{
	g_autoptr(GArray) leaves = ir_leaves(LLVMTypeOf(value));
	struct operand *words = value_of(s, value).words;

	for (unsigned int i = 0; i < leaves->len; i++) {
		struct leaf leaf = g_array_index(leaves, struct leaf, i);

		store_scalar(s, address_plus(s, to, leaf.offset), next_scalar(&words, leaf.bits));
	}
}

static bool is_used_with_sign(LLVMValueRef value)
{
	for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
		LLVMValueRef user = LLVMGetUser(use);

		if (ir_opcode(user) == LLVMSExt ||
		    (ir_opcode(user) == LLVMICmp && LLVMGetICmpPredicate(user) >= LLVMIntSGT))
			return true;
	}
	return false;
}

struct value select_load(struct selector *s, LLVMValueRef load)
{
	struct address from = address_of(s, LLVMGetOperand(load, 0), LLVMGetAlignment(load));
	g_autoptr(GArray) leaves = ir_leaves(LLVMTypeOf(load));
	struct value value = value_for(LLVMTypeOf(load));
	struct operand *next = value.words;

	from.is_volatile = LLVMGetVolatile(load);
	for (unsigned int i = 0; i < leaves->len; i++) {
		struct leaf leaf = g_array_index(leaves, struct leaf, i);
		struct value scalar = load_scalar(s, address_plus(s, from, leaf.offset), leaf.bits,
						  is_used_with_sign(load));

		next = mempcpy(next, scalar.words, scalar.nr_words * sizeof(*next));
	}
	return value;
}

void select_store(struct selector *s, LLVMValueRef store)
{
	struct address to = address_of(s, LLVMGetOperand(store, 1), LLVMGetAlignment(store));

	to.is_volatile = LLVMGetVolatile(store);
	store_value(s, to, LLVMGetOperand(store, 0));
}
