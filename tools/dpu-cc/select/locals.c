// SPDX-License-Identifier: MIT
/* Variables on the stack. Those that never live at the same time share their bytes. */
/* checkpatch-ignore: SPACING, which misreads g_auto declarations */
#include "common/geometry.h"
#include "tools/dpu-cc/select/select.h"

/**
 * struct local - a variable of constant size
 * @starts: the markers at which its life begins. With none, it lives throughout.
 * @reached: the set of those markers, of any variable, at which it may be alive
 */
struct local {
	LLVMValueRef alloca;
	u32 size, alignment, offset;
	GPtrArray *starts;
	GHashTable *reached;
};

static bool is_fixed(LLVMValueRef alloca)
{
	LLVMBasicBlockRef block = LLVMGetInstructionParent(alloca);

	return LLVMIsAConstantInt(LLVMGetOperand(alloca, 0)) &&
	       block == LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(block));
}

bool needs_frame_pointer(LLVMValueRef function)
{
	for_each_block(block, function)
		for_each_instruction(instruction, block)
			if ((LLVMIsAAllocaInst(instruction) && !is_fixed(instruction)) ||
			    ir_is_intrinsic(instruction, "stackrestore"))
				return true;
	return false;
}

static u32 alignment_of(LLVMValueRef alloca)
{
	return ir_variable_alignment(alloca, LLVMGetAllocatedType(alloca));
}

/* The stack itself is aligned to 8. More takes spare bytes, and rounding at run time. */
static u32 spare_bytes(u32 alignment)
{
	return MAX(alignment, STACK_ALIGN) - STACK_ALIGN;
}

static struct operand align(struct selector *s, struct operand address, u32 alignment)
{
	if (!spare_bytes(alignment))
		return address;
	address = compute(s, DPU_OP_ADD, address, number(spare_bytes(alignment)));
	return compute(s, DPU_OP_AND, address, number(-alignment));
}

static LLVMValueRef marked_variable(LLVMValueRef marker)
{
	LLVMValueRef pointer = ir_strip_casts(LLVMGetOperand(marker, 1));

	while (ir_opcode(pointer) == LLVMGetElementPtr)
		pointer = ir_strip_casts(LLVMGetOperand(pointer, 0));
	return pointer;
}

static void trace_life(struct local *local, LLVMValueRef from)
{
	LLVMValueRef last = NULL;

	if (!g_hash_table_add(local->reached, from))
		return;
	for (LLVMValueRef at = from; at; last = at, at = LLVMGetNextInstruction(at)) {
		if (ir_is_intrinsic(at, "lifetime.end") && marked_variable(at) == local->alloca)
			return;
		if (ir_is_intrinsic(at, "lifetime.start"))
			g_hash_table_add(local->reached, at);
	}
	for (unsigned int i = 0; i < LLVMGetNumSuccessors(last); i++)
		trace_life(local, LLVMGetFirstInstruction(LLVMGetSuccessor(last, i)));
}

static void find_lives(LLVMValueRef function, GArray *locals)
{
	g_autoptr(GPtrArray) starts = g_ptr_array_new();

	for_each_block(block, function) {
		for_each_instruction(marker, block) {
			if (!ir_is_intrinsic(marker, "lifetime.start"))
				continue;
			/* It could be that of any variable. */
			if (!LLVMIsAAllocaInst(marked_variable(marker)))
				return;
			g_ptr_array_add(starts, marker);
		}
	}
	for (unsigned int i = 0; i < locals->len; i++) {
		struct local *local = &g_array_index(locals, struct local, i);

		for (unsigned int j = 0; j < starts->len; j++) {
			if (marked_variable(starts->pdata[j]) != local->alloca)
				continue;
			g_ptr_array_add(local->starts, starts->pdata[j]);
			trace_life(local, starts->pdata[j]);
		}
	}
}

static bool starts_during(const struct local *local, const struct local *other)
{
	for (unsigned int i = 0; i < local->starts->len; i++)
		if (g_hash_table_contains(other->reached, local->starts->pdata[i]))
			return true;
	return !local->starts->len;
}

/* Takes the lowest offset that is clear of the @count variables that have theirs. */
static void place(struct local *local, const struct local *placed, unsigned int count)
{
	for (unsigned int i = 0; i < count;) {
		const struct local *other = &placed[i++];

		if (local->offset >= other->offset + other->size ||
		    other->offset >= local->offset + local->size ||
		    !(starts_during(local, other) || starts_during(other, local)))
			continue;
		local->offset = round_up(other->offset + other->size,
					 MIN(local->alignment, STACK_ALIGN));
		i = 0;
	}
}

static gint by_falling_size(gconstpointer left, gconstpointer right)
{
	return (int)((const struct local *)right)->size - (int)((const struct local *)left)->size;
}

static void add_local(const struct selector *s, GArray *locals, LLVMValueRef alloca)
{
	u64 size = ir_size(LLVMGetAllocatedType(alloca)) *
		   LLVMConstIntGetZExtValue(LLVMGetOperand(alloca, 0));
	struct local local = { .alloca = alloca,
			       .size = size + spare_bytes(alignment_of(alloca)),
			       .alignment = alignment_of(alloca),
			       .starts = g_ptr_array_new(),
			       .reached = g_hash_table_new(NULL, NULL) };

	if (size > DPU_MAX_WRAM_SIZE)
		fail_at(s->location,
			"a variable of %s needs %llu bytes of stack, but WRAM holds %u",
			s->f->symbol->name, (unsigned long long)size, DPU_MAX_WRAM_SIZE);
	g_array_append_val(locals, local);
}

void select_locals(struct selector *s)
{
	g_autoptr(GArray) locals = g_array_new(false, false, sizeof(struct local));

	for_each_instruction(instruction, LLVMGetEntryBasicBlock(s->function))
		if (LLVMIsAAllocaInst(instruction) && is_fixed(instruction))
			add_local(s, locals, instruction);
	g_array_sort(locals, by_falling_size);
	find_lives(s->function, locals);
	for (unsigned int i = 0; i < locals->len; i++) {
		struct local *local = &g_array_index(locals, struct local, i);
		struct operand address = { .kind = OPERAND_LOCAL };

		place(local, local - i, i);
		address.number = local->offset;
		s->f->frame.locals = MAX(s->f->frame.locals, local->offset + local->size);
		set_value(s, local->alloca, word_value(align(s, address, local->alignment)));
	}
	s->scratch_start = round_up(s->f->frame.locals, STACK_ALIGN);
}

struct operand scratch_new(struct selector *s, u32 *used, u32 size)
{
	struct operand address = { .kind = OPERAND_LOCAL, .number = s->scratch_start + *used };

	*used += round_up(size, STACK_ALIGN);
	s->f->frame.locals = MAX(s->f->frame.locals, s->scratch_start + *used);
	return address;
}

void move_stack_pointer(struct selector *s, struct operand distance)
{
	insn_def(emit(s, operation_new(s, DPU_OP_ADD, in_reg(REG_STACK), distance)), REG_STACK);
}

struct operand select_alloca(struct selector *s, LLVMValueRef alloca)
{
	struct operand count = resize(s, operand_of(s, alloca, 0), WORD_BITS, false).words[0];
	struct operand size = number(ir_size(LLVMGetAllocatedType(alloca))), start;

	size = compute(s, DPU_OP_ADD, multiply_words(s, count, size, WORD_BITS),
		       number(spare_bytes(alignment_of(alloca)) + STACK_ALIGN - 1));
	start = copy_of(s, REG_STACK);
	move_stack_pointer(s, compute(s, DPU_OP_AND, size, number(-STACK_ALIGN)));
	return align(s, start, alignment_of(alloca));
}
