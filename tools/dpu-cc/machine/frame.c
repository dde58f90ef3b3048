// SPDX-License-Identifier: MIT
/*
 * The stack grows upwards. A function that calls others moves r22 past its frame, which holds,
 * from the top down: the caller's r22 and r23, outgoing arguments, variables, spilled registers
 * and saved registers. Nothing interrupts a tasklet, so any other function leaves r22 alone and
 * has the same things from r22 upwards. Either way, adding to a frame moves nothing in it.
 *
 * With arrays of variable size r22 moves further, and r21 stays at the top of the fixed frame.
 */
#include "tools/dpu-cc/machine/machine.h"

s32 frame_allocate(struct function *f, u32 size)
{
	struct frame *frame = &f->frame;
	u32 start = round_up(frame->size, size == 4 ? 4 : STACK_ALIGN);

	frame->size = start + size;
	return frame->is_linked ? -frame->size : start;
}

/* A store of a number has a short offset. Where that is too short, it takes a register. */
static void store_from_register(struct function *f, struct insn *store)
{
	int halves[] = { vreg_new(f), vreg_new(f) };

	if (store->op == DPU_OP_SD)
		make_partners(f, halves[0], halves[1]);
	for (int i = 0; i <= (store->op == DPU_OP_SD); i++) {
		struct insn *move = move_new(halves[i],
					     number(i ? store->stored >> 31 : store->stored));

		move->location = store->location;
		insn_insert(move, store->block, store);
		insn_use(store, halves[i]);
	}
}

void place_locals(struct function *f)
{
	s32 start;

	if (f->frame.is_linked)
		f->frame.size = LINK_SIZE + round_up(f->frame.outgoing, STACK_ALIGN);
	start = frame_allocate(f, round_up(f->frame.locals, STACK_ALIGN));
	for (struct block *block = f->blocks; block; block = block->next) {
		for (struct insn *insn = block->first; insn; insn = insn->next) {
			if (insn->immediate.kind == OPERAND_LOCAL)
				insn->immediate = number(start + insn->immediate.number);
			if (is_store(insn) && insn->nr_uses == 1 && !fits(insn->immediate, 12))
				store_from_register(f, insn);
		}
	}
}

static u32 written_registers(const struct function *f)
{
	u32 written = BIT(f->frame.base);

	for (struct block *block = f->blocks; block; block = block->next) {
		for (struct insn *insn = block->first; insn; insn = insn->next) {
			written |= insn->clobbers;
			for (unsigned int i = 0; i < insn->nr_defs; i++)
				written |= BIT(insn->defs[i]);
		}
	}
	return written;
}

static void insert_before(struct insn *next, struct insn *insn)
{
	insn->location = next->location;
	insn_insert(insn, next->block, next);
}

static void save_pair(struct insn *next, int pair, s32 offset)
{
	struct insn *insn = store_new(DPU_OP_SD, REG_STACK, number(offset), pair + 1);

	insn_use(insn, pair);
	insert_before(next, insn);
}

static void restore_pair(struct insn *next, int pair, s32 offset)
{
	struct insn *insn = load_new(DPU_OP_LD, pair + 1, REG_STACK, number(offset));

	insn_def(insn, pair);
	insert_before(next, insn);
}

static void add_prologue(struct function *f, u32 saved, const s32 *offsets)
{
	struct insn *start = insn_new(OP_UNDEFINED);
	int pair;

	start->location = f->symbol->location;
	insn_insert(start, f->blocks, f->blocks->first);
	if (f->frame.is_linked) {
		struct insn *advance = move_new(REG_STACK, in_reg(REG_STACK));

		advance->op = DPU_OP_ADD;
		insn_source(advance, number(f->frame.size));
		save_pair(start, REG_STACK, f->frame.size - LINK_SIZE);
		insert_before(start, advance);
	}
	dpu_for_each_bit(pair, saved)
		save_pair(start, pair, offsets[pair]);
	if (f->frame.base != REG_STACK)
		insert_before(start, move_new(f->frame.base, in_reg(REG_STACK)));
	insn_remove(start);
}

static void add_epilogue(const struct function *f, struct insn *end, u32 saved, const s32 *offsets)
{
	int pair;

	if (f->frame.base != REG_STACK)
		insert_before(end, move_new(REG_STACK, in_reg(f->frame.base)));
	dpu_for_each_bit(pair, saved)
		restore_pair(end, pair, offsets[pair]);
	if (f->frame.is_linked)
		restore_pair(end, REG_STACK, -LINK_SIZE);
}

static bool returns(const struct block *block)
{
	return block->last && block->last->op == OP_RETURN;
}

void finish_frame(struct function *f)
{
	u32 written = written_registers(f), saved = 0;
	s32 offsets[REG_STACK] = {};
	bool ever_returns = false;

	if (f->is_naked)
		return;
	f->symbol->clobbers = written & CALLER_SAVED_REGS;
	for (struct block *block = f->blocks; block; block = block->next)
		ever_returns |= returns(block);
	for (int pair = 0; ever_returns && pair < REG_STACK; pair += 2) {
		if (written & CALLEE_SAVED_REGS & 3U << pair) {
			saved |= BIT(pair);
			offsets[pair] = frame_allocate(f, 8);
		}
	}
	f->frame.size = round_up(f->frame.size, STACK_ALIGN);
	f->symbol->frame_size = f->frame.size;

	for (struct block *block = f->blocks; block; block = block->next) {
		for (struct insn *insn = block->first; insn; insn = insn->next)
			if (insn->immediate.kind == OPERAND_INCOMING)
				insn->immediate = number(insn->immediate.number -
							 (f->frame.is_linked ? f->frame.size : 0));
		if (returns(block))
			add_epilogue(f, block->last, saved, offsets);
	}
	add_prologue(f, saved, offsets);
}
